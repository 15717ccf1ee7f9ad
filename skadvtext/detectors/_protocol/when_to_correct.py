"""Choose a corrector's two thresholds, which share one allowance for spoiled answers."""

from __future__ import annotations

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skadvtext.detectors._protocol.thresholds import count_above, midpoints
from skadvtext.models import Floats

_MOST_LEADS_TRIED = 100
# Common forms hold against a search and the score doesn't, which no fixed set of attacks shows. So
# under a cap they go first, unless that costs this share of the rows.
_FOR_STURDINESS = 0.02


class Way(NamedTuple):
    """One way to correct: each row's cause to take it, and whether the label is then right."""

    scores: Floats
    is_right: NDArray[np.bool_]

    def after(self, was_right: NDArray[np.bool_], threshold: float) -> NDArray[np.bool_]:
        return np.where(self.scores > threshold, self.is_right, was_right)


def best_thresholds(
    was_right: NDArray[np.bool_], by_score: Way, by_forms: Way, max_loss: float | None
) -> tuple[float, float]:
    """Return the lowest thresholds with the best accuracy, if that beats never correcting."""
    thresholds, leads = np.append(np.inf, midpoints(by_score.scores)), _leads(by_forms, was_right)
    tallies = [_tally(was_right, by_score, by_forms, thresholds, lead) for lead in leads]
    fixed, losses = np.swapaxes(tallies, 0, 1)
    gains, slack = fixed - losses, 0.0
    if max_loss is not None:
        allowed = losses <= round(max_loss * was_right.sum(), 9)
        if gains[allowed].max() == 0 < gains.max():
            warnings.warn(
                f"Nothing will be corrected: every threshold that helps spoils at least "
                f"{losses[gains > 0].min() / was_right.sum():.1%} of the right answers, more than "
                f"max_clean_loss={max_loss}.",
                stacklevel=3,
            )
        gains[~allowed], slack = -1, _FOR_STURDINESS * len(was_right)
    best = gains.max(axis=1)
    good = np.flatnonzero((best >= best.max() - slack) & (best > 0))
    row = good[-1] if slack and len(good) else best.argmax()
    return float(thresholds[gains[row].argmax()]), float(leads[row])


def crowd_the_top(
    was_right: NDArray[np.bool_], by_score: Way, is_top: NDArray[np.bool_], max_loss: float | None
) -> bool:
    """Return whether correcting the texts with the highest score would already break the cap."""
    spoiled = np.sum(is_top & was_right & ~by_score.is_right)
    return max_loss is not None and bool(spoiled > round(max_loss * was_right.sum(), 9))


def split_threshold(threshold: float, scores: Floats, with_backing: Floats) -> tuple[float, float]:
    """Turn a threshold on score plus backing into one on each."""
    top = float(scores.max())
    if not top <= threshold < with_backing.max():
        return threshold, 0.0
    return (top + float(scores[scores < top].max(initial=0))) / 2, max(threshold - top, 0.5)


def _leads(by_forms: Way, was_right: NDArray[np.bool_]) -> list[float]:
    """Return never, and then ever lower thresholds that stop just short of one more loss."""
    changed = np.isfinite(by_forms.scores)
    if not (changed & by_forms.is_right & ~was_right).any():
        return [np.inf]
    spoiling = np.unique(by_forms.scores[changed & was_right])[::-1]
    step = len(spoiling) // _MOST_LEADS_TRIED + 1
    return [np.inf, *spoiling[::step].tolist(), 0.0]


def _tally(
    was_right: NDArray[np.bool_], by_score: Way, by_forms: Way, thresholds: Floats, lead: float
) -> list[NDArray[np.int_]]:
    """Return, for each threshold, how many answers are fixed and how many spoiled."""
    taken, counts = by_forms.scores > lead, []
    for before in (False, True):
        rows = was_right == before
        by_rewrite = np.sum(rows & taken & (by_forms.is_right != before))
        turned = by_score.scores[rows & ~taken & (by_score.is_right != before)]
        counts.append(by_rewrite + count_above(turned, thresholds))
    return counts
