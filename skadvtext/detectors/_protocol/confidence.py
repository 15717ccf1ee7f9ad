"""How sure a classifier is of its label, in the forms that several methods use."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, softmax

from skadvtext.models import Floats


def margins(logits: Floats, columns: ArrayLike) -> Floats:
    """Return how far a class's logit is above the best other. Give one class, or one a row."""
    is_own = np.arange(logits.shape[1]) == np.reshape(columns, (-1, 1))
    return np.where(is_own, logits, 0).sum(axis=1) - np.where(is_own, -np.inf, logits).max(axis=1)


def log_odds_against(logits: Floats) -> Floats:
    """Return ``log((1 - max p) / max p)``, which stays exact where ``1 - max p`` rounds to 0."""
    ordered = np.sort(logits, axis=1)
    return logsumexp(ordered[:, :-1], axis=1) - ordered[:, -1]


def share_against(probabilities: Floats, logits: Floats) -> Floats:
    """Return ``1 - p_y``, where y wins in `logits`, as a sum that doesn't round to 0."""
    is_own = np.arange(logits.shape[1]) == logits.argmax(axis=1, keepdims=True)
    return np.where(is_own, 0, probabilities).sum(axis=1)


def mean_probabilities(logits: Floats, n_texts: int) -> Floats:
    """Average over the copies of each text, whose rows stand together."""
    return softmax(logits, axis=1).reshape(n_texts, -1, logits.shape[1]).mean(axis=1)
