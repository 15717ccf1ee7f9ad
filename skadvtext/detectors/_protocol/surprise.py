"""Put signals on one scale, by how each is spread among clean texts, and weigh them.

A signal counts by its surprise: minus the log of the share of clean texts that reach it. A text
that falls short by ``d`` counts as ``exp(-d)`` of one that does. So the surprise keeps growing past
the highest clean value, and where all clean texts have 0, it is the signal itself.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from skadvtext.models import Floats

#: The unit of the signals that are logits.
LOGIT_UNIT = 0.3
#: The share of labels that are taken to be slips, so that a few can't move a detector.
SLIPS = 0.05
# How strongly the logarithms of learned weights are pulled to the usual ones, and how far they go.
_PULL, _MOST_STRAYED = 4.0, 1.2


class Tail:
    """How many of some texts reach each value of a signal."""

    def __init__(self, values: Floats, counts: Floats) -> None:
        values, counts = values[~np.isnan(values)], counts[~np.isnan(values)]
        self.values, places = np.unique(values, return_inverse=True)
        at_each = np.bincount(places, counts)
        self.count = float(at_each.sum())
        self.log_above = np.append(np.log(np.cumsum(at_each[::-1])[::-1]), -np.inf)
        self.log_below = np.append(-np.inf, np.logaddexp.accumulate(self.values + np.log(at_each)))

    def log_count(self, values: Floats) -> Floats:
        at = np.searchsorted(self.values, values)
        return np.logaddexp(self.log_above[at], self.log_below[at] - values)

    def surprise(self, values: Floats) -> Floats:
        return np.log(self.count) - self.log_count(values)


def fit_weights(usual: Floats, surprises: Floats, y: NDArray[np.int_]) -> Floats:
    """Return the weights of a logistic regression that stays near to the usual ones.

    Its overall steepness is free, since only their ratios matter. Unlike scikit-learn's, it keeps
    each weight positive, and allows for a few wrong labels.
    """
    if y.all() or not y.any():
        return usual
    signs = 2 * y - 1

    def loss(parameters: Floats) -> tuple[float, Floats]:
        strayed, (steepness, offset) = parameters[:-2], parameters[-2:]
        parts = surprises * usual * np.exp(strayed + steepness - 1)
        right = expit(signs * (parts.sum(axis=1) + offset - 2))
        said = SLIPS + (1 - 2 * SLIPS) * right
        slopes = -signs * (1 - 2 * SLIPS) * right * (1 - right) / said
        gradient = np.append(slopes @ parts, [slopes @ parts.sum(axis=1), slopes.sum()])
        pulls = np.append(np.full(len(usual), _PULL), [1, 0.1]) * parameters
        return pulls @ parameters / 2 - np.log(said).sum(), gradient + pulls

    bounds = [*[(-_MOST_STRAYED, _MOST_STRAYED)] * len(usual), (-5, 5), (None, None)]
    found = minimize(loss, np.zeros(len(usual) + 2), jac=True, bounds=bounds, tol=1e-12)
    return usual * np.exp(found.x[:-2])
