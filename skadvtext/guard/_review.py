"""What decisions on a sample say of all the passed traffic: the chance that each text is bad.

That chance is a curve which falls with a text's rank. A hundred decisions leave it uncertain, so
many curves are drawn from its posterior. Their median says how far each text counts as honest, and
their spread gives the intervals.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit
from scipy.stats import rankdata

from skadvtext.guard._judge import SLIPS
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


@dataclass(frozen=True, eq=False)
class Review:
    n_decisions: int
    #: Each text's cell: twice its band of ranks, plus 1 if it was doubted before the review.
    cells: NDArray[np.int_]
    #: For each curve, the chance that a text of each cell is bad. The first set of curves allows
    #: for slips. The second doesn't, and widens the intervals, since nobody knows which is right.
    chances: NDArray[np.float32]

    @classmethod
    def of(cls, scores: Floats, is_doubted: Flags, in_sample: Flags, is_bad: Flags) -> Review:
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
        return cls(int(in_sample.sum()), cells, chances)

    def take(self, texts: list[int]) -> Review:
        return replace(self, cells=self.cells[texts])

    def honesty(self, in_sample: Flags, is_decided: Flags, is_bad: Flags) -> Floats:
        """Return how far each text counts as honest, from 0 to 1."""
        cells, is_example = self.cells, is_decided & ~in_sample
        bad = np.median(self.chances[0], axis=0).astype(float)
        # Where someone went looking for bad texts, fewer are left among the rest.
        n_expected, n_open, n_found = (
            np.bincount(cells // 2, one)
            for one in (bad[cells] * ~in_sample, bad[cells] * ~is_decided, is_example & is_bad)
        )
        share_left = np.clip((n_expected - n_found) / np.maximum(n_open, 1e-9), 0, 1)
        if_honest = (1 - bad[cells]) * np.where(is_bad, SLIPS, 1 - SLIPS)
        if_bad = bad[cells] * np.where(is_bad, 1 - SLIPS, SLIPS)
        by_decision = np.where(in_sample, if_honest / (if_honest + if_bad), ~is_bad)
        return np.where(is_decided, by_decision, 1 - bad[cells] * share_left[cells // 2])

    def estimates(self, is_flagged: Flags) -> pd.DataFrame:
        """Return what as many new texts would show, by making up such a batch for each curve."""
        rng, n_cells = np.random.default_rng(0), self.chances.shape[-1]
        counts = [np.bincount(self.cells, one, n_cells) for one in (is_flagged, ~is_flagged)]
        chances = np.repeat(self.chances.reshape(-1, n_cells), 3, axis=0)[:, None].astype(float)
        texts = rng.poisson(rng.gamma(counts, size=(len(chances), 2, n_cells)))
        bad = rng.binomial(texts, chances).sum(axis=2)
        honest = texts.sum(axis=2) - bad
        parts = {
            "false_alarms": (honest[:, 0], honest[:, 1]),
            "right_flags": (bad[:, 0], honest[:, 0]),
            "let_through": (bad.sum(axis=1), honest.sum(axis=1)),
        }
        shares = pd.DataFrame({name: pd.Series(a) / (a + b) for name, (a, b) in parts.items()})
        quantiles = shares.quantile([0.5, (1 - _INTERVAL) / 2, (1 + _INTERVAL) / 2])
        return quantiles.set_axis(["estimate", "low", "high"]).T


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
