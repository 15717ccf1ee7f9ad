"""From the rows of the texts at `fit` to a judge, its weights, and scores that are out of fold."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skadvtext.guard._honesty import Honesty, estimate_honesty
from skadvtext.guard._judge import Judge, Rows, fit_weights
from skadvtext.guard._signals import Row
from skadvtext.models import Floats

#: More texts than these would cost time and memory, and teach little more.
MOST_TEXTS_STUDIED = 20_000


class Calibration(NamedTuple):
    judge: Judge
    weights: Floats
    #: Each text's score, by a judge and weights that were fitted without its fold.
    scores: Floats


def honesty_of(names: Sequence[str], rows: Sequence[Row], is_raw: bool) -> Honesty:
    """Unless the traffic is raw, someone has said that its texts are honest."""
    table, shares, n_disguised = Rows.of(rows, len(names)), np.ones(len(rows)), 0
    if is_raw:
        shares, n_disguised = estimate_honesty(names, table, [row.disguises for row in rows])
    if "taught" in names:
        shares[table.signals[:, names.index("taught")] > 0] = 0
    return Honesty(shares, n_disguised)


def calibrate(
    names: Sequence[str],
    rows: Sequence[Row],
    y: NDArray[np.int_],
    honesty: Floats,
    folds: NDArray[np.int_],
) -> Calibration:
    """The rows are of distinct texts, in a random order."""
    table = Rows.of(rows, len(names))
    honesty = honesty * (np.cumsum(honesty > 0) <= MOST_TEXTS_STUDIED)
    surprises, scores = np.empty(table.signals.shape), np.empty(len(rows))
    held_out = [folds == fold for fold in np.unique(folds)]
    for own in held_out:
        surprises[own] = Judge.of(names, table, honesty * ~own).surprises(table.take(own))
    for own in held_out:
        scores[own] = (surprises[own] * fit_weights(names, surprises[~own], y[~own])).sum(axis=1)
    return Calibration(Judge.of(names, table, honesty), fit_weights(names, surprises, y), scores)
