"""What decisions on a sample say of all the passed traffic: the chance that each text is bad.

That chance is a curve which falls with a text's rank. A hundred decisions leave it uncertain, so
many curves are drawn from its posterior. Their median says how far each text counts as honest, and
their spread gives the intervals.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit
from scipy.stats import rankdata

from skadvtext.detectors import SLIPS
from skadvtext.models import Floats

Flags = NDArray[np.bool_]

#: Fewer decisions than these are only examples.
FEWEST_IN_A_SAMPLE = 20

# Texts of like rank share a cell, and the curve is straight between its knots.
_N_CELLS, _N_KNOTS, _HEAD = 40, 7, 10
_N_CURVES, _THINNED, _WARM_UP = 300, 10, 300
_INTERVAL, _HARDLY_ANY_SLIPS = 0.9, 0.002
# The prior log-odds that doubt adds, as by an evident disguise that honest senders seldom use.
_DOUBT = 4.0
# How far, in log-odds, the flagged texts or the others may be off any smooth curve.
_OFF_THE_CURVE = 0.5
# Jeffreys' prior: what was never counted may still turn up.
_UNSEEN = 0.5


@dataclass(frozen=True, eq=False)
class Review:
    n_decisions: int
    #: Each text's cell: twice its band of ranks, plus 1 if it was doubted before the review.
    cells: NDArray[np.int_]
    #: For each curve, the chance that a text of each cell is bad. The first set of curves allows
    #: for slips. The second doesn't, and widens the intervals, since nobody knows which is right.
    chances: NDArray[np.float32]
    #: For each text, 1 if it was decided to be bad, 0 if honest, and -1 if nobody has said.
    said: NDArray[np.int8] | None = None
    #: For each cell, what is left of its chance after people went looking for bad texts.
    left: Floats | float = 1.0

    @classmethod
    def of(
        cls, scores: Floats, is_doubted: Flags, in_sample: Flags, is_decided: Flags, is_bad: Flags
    ) -> Review:
        heights = -np.log(rankdata(-scores) + _HEAD)
        heights -= heights.min()
        bands = np.minimum(heights * _N_CELLS / max(heights.max(), 1e-9), _N_CELLS - 1).astype(int)
        cells = 2 * bands + is_doubted
        sizes = np.maximum(np.bincount(cells), 1)
        n_seen, n_bad = (np.bincount(cells, one) for one in (in_sample, in_sample & is_bad))
        curve = _curve(*(np.bincount(cells, one) / sizes for one in (heights, is_doubted)))

        def curves(slips: float) -> list[Floats]:
            def log_likelihood(normals: Floats) -> float:
                called_bad = slips + (1 - 2 * slips) * curve(normals)
                return float(n_bad @ np.log(called_bad) + (n_seen - n_bad) @ np.log1p(-called_bad))

            draws, last = _posterior(log_likelihood, _N_KNOTS + 3), _WARM_UP + _THINNED * _N_CURVES
            return list(map(curve, islice(draws, _WARM_UP, last, _THINNED)))

        chances = np.array([curves(SLIPS), curves(_HARDLY_ANY_SLIPS)], np.float32)
        bad = np.median(chances[0], axis=0)[cells]
        n_expected, n_open, n_found = (
            np.bincount(bands, one)
            for one in (bad * ~in_sample, bad * ~is_decided, is_decided & ~in_sample & is_bad)
        )
        left = np.clip((n_expected - n_found) / np.maximum(n_open, 1e-9), 0, 1)
        said = np.where(is_decided, is_bad, -1).astype(np.int8)
        return cls(int(in_sample.sum()), cells, chances, said, np.repeat(left, 2)[: len(sizes)])

    def take(self, texts: list[int]) -> Review:
        return replace(self, cells=self.cells[texts], said=self._said[texts])

    def honesty(self, in_sample: Flags) -> Floats:
        """Return how far each text counts as honest, from 0 to 1."""
        bad, is_bad = np.median(self.chances[0], axis=0).astype(float), self._said == 1
        if_honest = (1 - bad[self.cells]) * np.where(is_bad, SLIPS, 1 - SLIPS)
        if_bad = bad[self.cells] * np.where(is_bad, 1 - SLIPS, SLIPS)
        by_decision = np.where(in_sample, if_honest / (if_honest + if_bad), ~is_bad)
        return np.where(self._said >= 0, by_decision, 1 - (bad * self.left)[self.cells])

    def estimates(self, is_flagged: Flags) -> pd.DataFrame:
        """Return what as many new texts would show, by making up such a batch for each curve.

        A decided text counts as it was decided. Only for the others does a curve stand in.
        """
        rng, n_cells = np.random.default_rng(0), self.chances.shape[-1]
        sides = np.array([is_flagged, ~is_flagged])
        n_open = [np.bincount(self.cells, one & (self._said < 0), n_cells) for one in sides]
        n_honest, n_bad = ((sides & (self._said == said)).sum(axis=1) for said in (0, 1))
        chances = np.repeat(self.chances.reshape(-1, n_cells), 3, axis=0)[:, None] * self.left
        chances = expit(logit(chances) + rng.normal(0, _OFF_THE_CURVE, (len(chances), 2, 1)))
        means = rng.gamma(n_open, size=(len(chances), 2, n_cells))
        honest, bad = (
            rng.poisson((means * shares).sum(axis=2) + rng.gamma(n + _UNSEEN, size=(len(means), 2)))
            for shares, n in ((1 - chances, n_honest), (chances, n_bad))
        )
        made_up, counted = _shares(honest.T, bad.T), _shares(n_honest, n_bad)
        shares = pd.DataFrame({name: pd.Series(a) / n for name, (a, n) in made_up.items()})
        quantiles = shares.quantile([0.5, (1 - _INTERVAL) / 2, (1 + _INTERVAL) / 2])
        counts = pd.DataFrame(counted, index=["counted", "of"]).T
        return quantiles.set_axis(["estimate", "low", "high"]).T.join(counts)

    @property
    def _said(self) -> NDArray[np.int8]:
        return np.full(len(self.cells), -1, np.int8) if self.said is None else self.said


def _shares(honest: NDArray[np.int_], bad: NDArray[np.int_]) -> dict[str, tuple[Any, Any]]:
    """Return the two counts of each share, from those of the flagged texts and of the others."""
    return {
        "false_alarms": (honest[0], honest.sum(axis=0)),
        "right_flags": (bad[0], bad[0] + honest[0]),
        "let_through": (bad.sum(axis=0), (bad + honest).sum(axis=0)),
    }


def _curve(heights: Floats, is_doubted: Floats) -> Callable[[Floats], Floats]:
    """Return the function from standard normals to each cell's chance, which is the prior."""
    step = max(heights.max(), 1e-9) / _N_KNOTS
    climbed = np.clip(heights[:, None] - step * np.arange(_N_KNOTS), 0, step)

    def curve(normals: Floats) -> Floats:
        at_bottom, for_doubt, steepness = normals[:3]
        slopes = np.exp(0.7 * steepness + 1.0 * normals[3:] - 0.3)
        return expit(
            -4.5 + 2 * at_bottom + (_DOUBT + 1.5 * for_doubt) * is_doubted + climbed @ slopes
        )

    return curve


def _posterior(log_likelihood: Callable[[Floats], float], n: int) -> Iterator[Floats]:
    """Elliptical slice sampling (Murray, Adams and MacKay, 2010), which has no step to tune."""
    rng, point = np.random.default_rng(0), np.zeros(n)
    while True:
        level, other = log_likelihood(point) - rng.exponential(), rng.standard_normal(n)
        angle = high = rng.uniform(0, 2 * np.pi)
        low = high - 2 * np.pi
        while log_likelihood(moved := point * np.cos(angle) + other * np.sin(angle)) < level:
            low, high = (angle, high) if angle < 0 else (low, angle)
            angle = rng.uniform(low, high)
        yield (point := moved)
