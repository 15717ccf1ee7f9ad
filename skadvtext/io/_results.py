"""A finding as the cells that `scan` gives."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from skadvtext.detectors import (
    CorrectsMixin,
    Finding,
    SuggestsMixin,
    detector_and_threshold,
    explainer_of,
)
from skadvtext.io._repair import repaired_columns
from skadvtext.text import fields_of


def partly_read(finding: Finding) -> Finding:
    """Return the finding for a text of which the detector got only a part, and so can't pass."""
    return replace(finding, truncated=True, is_unchecked=True)


def results_of(finding: Finding) -> dict[str, Any]:
    repaired = [text for _, text in fields_of(finding.repaired_text)]
    return {
        "score": finding.score,
        "adversarial": int(finding.flagged),
        "label": finding.label,
        "corrected_label": finding.corrected_label,
        "suspect_words": [suspect.word for suspect in finding.suspects],
        **dict(zip(repaired_columns(len(repaired)), repaired, strict=True)),
        "truncated": int(finding.truncated),
        "reason": finding.reason,
        "action": finding.action,
        **{f"signal_{name}": part for name, part in (finding.signals or {}).items()},
    }


def result_columns(estimator: Any, *, probing: bool, explain: bool = False) -> list[str]:
    """A new column goes last, since some readers count them."""
    detector, _ = detector_and_threshold(estimator)
    added = ["score", "adversarial", "label"]
    added += ["corrected_label"] * isinstance(detector, CorrectsMixin)
    added += ["suspect_words"] * isinstance(detector, SuggestsMixin)
    repairs = getattr(detector, "repairs_text", False)
    return (
        added
        + [*repaired_columns(2 if detector.fields_ else 1), "truncated"] * repairs
        + ["probing"] * probing
        + ["reason"] * repairs
        + ["action"]
        + [f"signal_{name}" for name in (explainer_of(estimator).explain([]) if explain else ())]
    )


def editable_text(row: Any, fields: tuple[int, ...]) -> str:
    """Return what a sender can change of a text or a pair, which is what a monitor watches."""
    return " ".join(text for field, text in fields_of(row) if field in (None, *fields))
