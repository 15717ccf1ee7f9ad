"""Add to findings what each signal gave to the score."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from skadvtext.detectors._protocol.corrector import detector_and_threshold, unwrapped
from skadvtext.detectors._protocol.findings import Finding


def explainer_of(estimator: Any) -> Any:
    if not hasattr(detector := detector_and_threshold(estimator)[0], "explain"):
        raise ValueError(
            f"{type(detector).__name__} has one score and no signals, so there is nothing to "
            "explain. TamperDetector and StudentDetector have them."
        )
    return detector


def findings_of(estimator: Any, rows: list[Any], is_explained: bool) -> list[Finding]:
    findings: list[Finding] = unwrapped(estimator).examine(rows)
    if not (is_explained and rows):
        return findings
    parts = explainer_of(estimator).explain(rows).to_dict("records")
    return [replace(one, signals=own) for one, own in zip(findings, parts, strict=True)]
