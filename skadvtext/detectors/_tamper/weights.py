"""Weigh signals so that TamperDetector also catches attacks that it has not seen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from skadvtext.detectors._tamper.settings import Settings
from skadvtext.models import Floats

_REPAIR_SIGNALS = ("repair_flips", "repair_weakens")


def fit_weights(
    signals: Floats,
    y: NDArray[np.int_],
    names: Sequence[str],
    usual_weights: Mapping[str, float],
    settings: Settings,
) -> tuple[Floats, float]:
    """Return the weights and intercept of a logistic regression that keeps every sign.

    scikit-learn's has no bounds. Without them, a signal could come to count in a text's favour.
    """
    mixing, usual = np.eye(len(names)), np.array([usual_weights.get(name, 0.0) for name in names])
    for name in (name for name in settings.hedge if name in names):
        mixing[names.index(name), list(map(names.index, _REPAIR_SIGNALS))] = settings.hedge[name]
    if y.all() or not y.any():
        return mixing @ usual, settings.intercept_without_attacks
    inputs, signs = np.column_stack([signals @ mixing, np.ones(len(y))]), 2 * y - 1

    def loss(parameters: Floats) -> tuple[float, Floats]:
        rightness, strayed = signs * (inputs @ parameters), np.append(parameters[:-1] - usual, 0)
        value = -log_expit(rightness).sum() + settings.pull * strayed @ strayed / 2
        return value, settings.pull * strayed - (signs * expit(-rightness)) @ inputs

    # Some of the usual weight always stays, for the tricks that these attacks don't use.
    bounds = [*((weight / 4, None) for weight in usual), (None, None)]
    best = minimize(loss, np.append(usual, 0), jac=True, bounds=bounds, tol=1e-12).x
    return mixing @ best[:-1], float(best[-1])
