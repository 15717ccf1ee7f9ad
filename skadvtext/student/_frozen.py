"""The student that is not tuned: a ridge regression on the vectors of a sentence encoder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import RidgeClassifierCV

from skadvtext.models import Floats, Model, language

_PENALTIES = np.logspace(-2, 1, 7)
# A ridge regression aims at -1 and 1, which this puts on the usual scale of logits.
_TO_LOGITS = 3.0


def fit_ridge(vectors: Floats, y: NDArray[np.int_]) -> tuple[Floats, float]:
    """Return the weights, with the intercepts last, and how often a text left out is right."""
    ridge = RidgeClassifierCV(_PENALTIES, scoring="neg_mean_squared_error", store_cv_results=True)
    left_out = ridge.fit(vectors, y).cv_results_[..., list(_PENALTIES).index(ridge.alpha_)]
    weights = np.column_stack([np.atleast_2d(ridge.coef_), ridge.intercept_]).T
    if len(ridge.classes_) == 2:
        weights, left_out = (np.column_stack([-one, one]) / 2 for one in (weights, left_out))
    return _TO_LOGITS * weights, float(np.mean(left_out.argmax(axis=1) == y))


def vectors(encoder: str, revision: str | None, texts: Sequence[Any], target: Model) -> Floats:
    # The E5 family was trained with this word before each text.
    start = "query: " if "e5-" in encoder.lower() else ""
    begun = [(start + one[0], one[1]) if isinstance(one, tuple) else start + one for one in texts]
    return language.beside(target, lambda some: language.vectors(encoder, revision, some))(begun)
