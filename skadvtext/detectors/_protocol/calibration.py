"""Which texts set a detector's threshold, and by which rule."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_number
from skadvtext._utils.rows import check_rows
from skadvtext.detectors._protocol import thresholds
from skadvtext.detectors._protocol.both_sides import strongest
from skadvtext.detectors._protocol.sample import FEWEST_CLEAN_TEXTS, Sample
from skadvtext.models import Floats

if TYPE_CHECKING:
    from skadvtext.detectors._protocol.base import BaseDetector

Detector = TypeVar("Detector", bound="BaseDetector")


def fpr_for(detector: BaseDetector, y: NDArray[np.int_]) -> float | None:
    return detector.fpr or (None if y.any() else thresholds.DEFAULT_FPR)


def chosen_threshold(
    detector: BaseDetector, scores: Floats, sample: Sample, at_fpr: Callable[[float], float]
) -> float:
    if not isinstance(given := getattr(detector, detector._threshold_parameter), str):
        return float(given)
    if fpr := fpr_for(detector, sample.y):
        return at_fpr(fpr)
    counted = in_proportion(strongest(scores, detector.n_sides), scores, sample.y)
    return thresholds.best_f1_threshold(scores[counted], sample.y[counted])


def in_proportion(places: NDArray[np.int_], scores: Floats, y: Any) -> NDArray[np.int_]:
    """Let the places that have a score stand in, by turns, for those of their class without."""
    places = places.copy()
    for own in (y[places] == 0, y[places] == 1):
        is_known = ~np.isnan(scores[places])
        if (own & is_known).any():
            places[own & ~is_known] = np.resize(places[own & is_known], np.sum(own & ~is_known))
    return places[~np.isnan(scores[places])]


def are_learned(detector: BaseDetector, texts: Sequence[str]) -> NDArray[np.bool_]:
    """Return whether one of the detector's models is a student that learned from each text."""
    return np.any([one.core.has_learned(texts) for one in detector.models_in_use()], axis=0)


def check_enough_unseen(detector: BaseDetector, y: NDArray[np.int_], n_clean: int) -> None:
    is_automatic = isinstance(getattr(detector, detector._threshold_parameter), str)
    fpr = fpr_for(detector, y) if is_automatic else None
    if n_clean < (needed := max(thresholds.rows_needed(fpr or 1), FEWEST_CLEAN_TEXTS)):
        raise ValueError(
            f"The threshold needs at least {needed} clean texts that the student did not learn "
            f"from, but got {n_clean} sample(s). A student learns from three in four of its texts. "
            "Give more texts or new ones, or raise fpr."
        )


def to_recalibrate(
    detector: Detector, X: Any, fpr: float | None
) -> tuple[Detector, float, list[str] | None]:
    """Check the arguments of `recalibrate`."""
    fitted = detector.as_fitted()
    fpr = (fitted.fpr_ or fitted.fpr or thresholds.DEFAULT_FPR) if fpr is None else fpr
    check_number(fpr, "fpr", "(0, 1)")
    rows = getattr(fitted, "clean_scores_", ()) if X is None else check_rows(X)
    if X is None and not len(rows):
        raise ValueError("This detector has kept no scores of clean text. Give some as X.")
    if X is not None:
        rows = list(compress(rows, ~are_learned(fitted, rows)))
    texts = None if X is None else fitted.editable_texts(list(rows))
    thresholds.check_enough_clean(len(rows), fpr)
    return fitted, fpr, texts
