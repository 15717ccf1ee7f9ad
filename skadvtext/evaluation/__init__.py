"""Metrics, audits, comparisons, plots and reports."""

from skadvtext.evaluation._audit import audit, run_trials, summarise
from skadvtext.evaluation._audit_page import audit_page, audit_verdict
from skadvtext.evaluation._compare import by_name, compare
from skadvtext.evaluation._defences import DEFENCES, compare_defences, try_defences
from skadvtext.evaluation._displays import AccuracyCostDisplay, ScoreDistributionDisplay
from skadvtext.evaluation._pages import save_page
from skadvtext.evaluation._queue import Queue
from skadvtext.evaluation._report import Report
from skadvtext.evaluation._shelf import Shelf
from skadvtext.evaluation._splits import split_by_original
from skadvtext.evaluation._wide import wide_table

__all__ = [
    "AccuracyCostDisplay",
    "Report",
    "ScoreDistributionDisplay",
    "audit",
    "compare",
    "compare_defences",
    "wide_table",
]
