"""Choose a threshold from scores. A score above it is flagged."""

from __future__ import annotations

import math
import warnings

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.parameters import ceil_share
from skadvtext.models import Floats

DEFAULT_FPR = 0.05


def midpoints(scores: Floats) -> Floats:
    """Return a threshold between each two neighbouring distinct scores, in rising order."""
    levels = np.unique(scores)
    middles = levels[:-1] / 2 + levels[1:] / 2
    # Between adjacent floats the middle may round up, and then wouldn't separate them.
    return np.where(middles < levels[1:], middles, levels[:-1])


def count_above(scores: Floats, thresholds: Floats) -> NDArray[np.int_]:
    return len(scores) - np.searchsorted(np.sort(scores), thresholds, side="right")


def best_f1_threshold(scores: Floats, y: NDArray[np.int_]) -> float:
    """Return the midpoint with the best F1; of equals, the one that flags least."""
    thresholds = midpoints(scores)[::-1]
    if not len(thresholds):
        warnings.warn(
            "Every text got the same score, so nothing will be flagged. Check that the model "
            "reads these texts, and that their words have candidates.",
            stacklevel=2,
        )
        return float(scores[0])
    caught, flagged = count_above(scores[y == 1], thresholds), count_above(scores, thresholds)
    return float(thresholds[np.argmax(2 * caught / (flagged + y.sum()))])


def rows_needed(fpr: float) -> int:
    """Return the fewest clean texts from which a false-positive rate can be promised."""
    return max(1, math.ceil(round(1 / fpr, 9)) - 1)


def check_enough_clean(n_clean: int, fpr: float) -> None:
    if n_clean < rows_needed(fpr):
        raise ValueError(
            f"A threshold for fpr={fpr} needs at least {rows_needed(fpr)} clean texts, but got "
            f"{n_clean} sample(s). Give more, raise fpr, or set the threshold to a number."
        )


def fpr_threshold(clean_scores: Floats, fpr: float, highest: float) -> float:
    """Return the conformal quantile, which new clean text exceeds with probability <= `fpr`."""
    n = len(clean_scores)
    rank = min(n, max(1, ceil_share(1 - fpr, n + 1)))
    threshold = float(np.sort(clean_scores)[rank - 1])
    if threshold >= highest:
        below = int(np.sum(clean_scores < highest))
        workable = math.ceil(round((1 - below / (n + 1)) * 1000, 6)) / 1000
        advice = f"The smallest workable fpr is {workable}." if below else "No fpr would work."
        warnings.warn(
            f"With fpr={fpr} nothing can be flagged: {n - below} of {n} clean texts have the "
            f"highest possible score. {advice}",
            stacklevel=2,
        )
    return threshold
