"""Metrics, comparisons, plots and reports."""

from skadvtext.evaluation._compare import compare
from skadvtext.evaluation._displays import AccuracyCostDisplay, ScoreDistributionDisplay
from skadvtext.evaluation._report import Report

__all__ = ["AccuracyCostDisplay", "Report", "ScoreDistributionDisplay", "compare"]
