"""Metrics, audits, comparisons, plots and reports."""

from skadvtext.evaluation._audit import audit, run_trials, summarise
from skadvtext.evaluation._audit_page import audit_page, audit_verdict
from skadvtext.evaluation._compare import compare
from skadvtext.evaluation._dataset import Dataset, by_name
from skadvtext.evaluation._defences import DEFENCES, compare_defences, try_defences
from skadvtext.evaluation._displays import AccuracyCostDisplay, ScoreDistributionDisplay
from skadvtext.evaluation._pages import save_page
from skadvtext.evaluation._quality import attack_quality
from skadvtext.evaluation._queue import Queue
from skadvtext.evaluation._report import Report
from skadvtext.evaluation._shelf import Shelf
from skadvtext.evaluation._splits import split_by_original
from skadvtext.evaluation._wide import wide_table

__all__ = [
    "AccuracyCostDisplay",
    "Dataset",
    "Report",
    "ScoreDistributionDisplay",
    "attack_quality",
    "audit",
    "compare",
    "compare_defences",
    "wide_table",
]
