"""Everything that a fitted detector can say about each text, in one record."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sklearn.utils.validation import check_is_fitted

from skadvtext.detectors._base import BaseDetector, CorrectsMixin, Suggestion, SuggestsMixin
from skadvtext.detectors._corrector import PredictionCorrector

_SUSPECTS = 3


@dataclass(frozen=True)
class Finding:
    """`corrected_label` and `suspects` are None where the method has none to give."""

    text: str
    score: float
    adversarial: bool
    label: Any
    corrected_label: Any
    suspects: list[Suggestion] | None


def detector_and_threshold(estimator: Any) -> tuple[BaseDetector, float]:
    """A corrector flags what it would correct."""
    if not isinstance(estimator, BaseDetector | PredictionCorrector):
        raise TypeError(f"Expected a fitted detector or corrector, not {type(estimator).__name__}.")
    check_is_fitted(estimator)
    if isinstance(estimator, PredictionCorrector):
        return estimator.detector_, estimator.lambda_mis_
    return estimator, estimator.threshold_


def examine(estimator: Any, X: Any) -> list[Finding]:
    """Score every text; locate words and correct the label only where it is flagged."""
    detector, threshold = detector_and_threshold(estimator)
    texts = detector._check(X)
    scores = detector._scores(texts).tolist()
    labels = detector._map(detector.model_._labels, texts, "Predicting")
    flagged = [text for text, score in zip(texts, scores, strict=True) if score > threshold]
    corrections = suspects = None
    if isinstance(detector, CorrectsMixin):
        corrections = dict(zip(flagged, detector._corrections(flagged), strict=True))
    if isinstance(detector, SuggestsMixin):
        suspects = dict(zip(flagged, detector._suggestions(flagged, _SUSPECTS), strict=True))
    return [
        Finding(
            text,
            score,
            score > threshold,
            label,
            None if corrections is None else corrections.get(text, label),
            None if suspects is None else _convincing(suspects.get(text, [])),
        )
        for text, score, label in zip(texts, scores, labels, strict=True)
    ]


def _convincing(suggestions: list[Suggestion]) -> list[Suggestion]:
    """Keep the best word, and the runners-up that have at least half its evidence."""
    return suggestions[:1] + [
        other for other in suggestions[1:] if other.score >= suggestions[0].score / 2 > 0
    ]
