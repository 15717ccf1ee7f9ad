"""The plainest rival of a guard: a character n-gram model of the filter's own answers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from skadvtext.models import Floats
from skadvtext.repair import check_languages
from skadvtext.text import fields_of

_MOST_CHARACTERS, _N_FOLDS = 3000, 5
# One character of these says as much as several letters.
_DENSE_LANGUAGES = ("zh", "ja", "ko")


def self_trained_scores(
    traffic: list[Any], is_blocked: NDArray[np.bool_], texts: list[Any] | None, language: Any
) -> Floats | None:
    """Score `texts` or, out of fold, the traffic itself. Return None if there is too little."""
    if min(is_blocked.sum(), np.sum(~is_blocked)) < _N_FOLDS:
        return None
    orders = (1, 4) if check_languages(language)[0].startswith(_DENSE_LANGUAGES) else (2, 5)
    vectorizer = TfidfVectorizer(
        analyzer="char_wb", ngram_range=orders, min_df=2, sublinear_tf=True
    )
    rows, model = vectorizer.fit_transform(map(_beginning, traffic)), LogisticRegression(C=10)
    if texts is None:
        folds = StratifiedKFold(_N_FOLDS, shuffle=True, random_state=0)
        return cross_val_predict(model, rows, is_blocked, cv=folds, method="decision_function")
    return model.fit(rows, is_blocked).decision_function(
        vectorizer.transform(map(_beginning, texts))
    )


def _beginning(row: Any) -> str:
    return " ".join(text[:_MOST_CHARACTERS] for _, text in fields_of(row))
