"""Check `y`, which says whether a text was attacked and is easily mixed up with its class."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.fuzz import ratio
from scipy.stats import fisher_exact
from sklearn.utils.validation import column_or_1d

from skadvtext._utils.rows import check_rows
from skadvtext.models import Model, check_labels, known_classes

_FEWEST_ROWS_TO_SUSPECT = 8
_SUSPICIOUS_AGREEMENT, _BY_CHANCE = 0.9, 0.001
_ONLY_BINARY = "Only binary classification is supported"
# An attack shares most of its characters with its original; out of 100, as rapidfuzz counts.
_SIMILARITY_OF_A_PAIR = 70
_CHARACTERS_COMPARED = 2000


def check_training_rows(X: Any) -> list[Any]:
    rows = check_rows(X)
    if not rows:
        raise ValueError("X is empty: fit needs at least one text.")
    return rows


def check_y(y: Any, n_texts: int) -> NDArray[np.int_]:
    """Return `y` as 0 and 1. None means that every text is clean."""
    if y is None:
        return np.zeros(n_texts, dtype=int)
    values = check_labels(y, n_texts, "y")
    column_or_1d(np.asarray(y), warn=True)
    for row, value in enumerate(values):
        if isinstance(value, str):
            raise ValueError(
                f"y must be 0/1 or bool, with 1 for adversarial, but y[{row}] is the string "
                f"{value!r}. Convert it, as in np.asarray(y) == 'adversarial'."
            )
        if value not in (0, 1):
            continuous = isinstance(value, float) and not value.is_integer()
            kind = "Unknown label type: continuous" if continuous else _ONLY_BINARY
            raise ValueError(
                f"{kind}. y must be 0/1 or bool, with 1 for adversarial, but y[{row}] is "
                f"{value!r}. The task's own classes don't go in y."
            )
    if all(values):
        raise ValueError("y has one class, 1 (adversarial). Add clean texts, with y = 0.")
    return np.array(values, dtype=int)


def _rows_after_their_original(texts: list[Any], y: NDArray[np.int_]) -> list[int]:
    rows = (np.flatnonzero(np.diff(y) == 1) + 1).tolist()
    return [row for row in rows if _are_alike(texts[row - 1], texts[row])]


def _are_alike(one: Any, other: Any) -> bool:
    if isinstance(one, tuple):
        return all(map(_are_alike, one, other))
    return ratio(one[:_CHARACTERS_COMPARED], other[:_CHARACTERS_COMPARED]) >= _SIMILARITY_OF_A_PAIR


def warn_if_attacks_miss(texts: list[str], y: NDArray[np.int_], labels: list[Any]) -> None:
    """Notice a log made against another model, in which each attack follows its original."""
    fooled = [labels[row] != labels[row - 1] for row in _rows_after_their_original(texts, y)]
    if len(fooled) >= _FEWEST_ROWS_TO_SUSPECT and np.mean(fooled) < _SUSPICIOUS_AGREEMENT:
        warnings.warn(
            f"Only {np.mean(fooled):.0%} of the attacks fool this model, so they seem to have "
            "been made against another. Keep those that do with AttackSet.against(model).",
            stacklevel=4,
        )


def warn_if_task_labels(
    model: Model, texts: list[str], y: NDArray[np.int_], labels: list[Any]
) -> None:
    if len(y) < _FEWEST_ROWS_TO_SUSPECT:
        return
    position = {label: index for index, label in enumerate(known_classes(model, labels))}
    predicted = np.array([position[label] for label in labels])
    repeats = predicted == y
    is_plain = min(repeats[y == 0].mean(), repeats[y == 1].mean()) > 0.5
    # A weak target repeats task labels less often, but still more than chance would. So may it on
    # attacks that all aim at one class, but those stand beside their originals.
    counts = [[np.sum((y == a) & ((predicted == 1) == b)) for b in (0, 1)] for a in (0, 1)]
    is_related = fisher_exact(counts, "greater").pvalue < _BY_CHANCE
    is_paired = 4 * len(_rows_after_their_original(texts, y)) > np.sum(np.diff(y) == 1)
    if (is_plain and repeats.mean() >= _SUSPICIOUS_AGREEMENT) or (is_related and not is_paired):
        warnings.warn(
            f"y repeats the target's predictions on {repeats.mean():.0%} of the rows, so it "
            "seems to hold task labels. y must be 1 for an adversarial text and 0 for a clean "
            "one. If all the texts are clean, call fit(X) without y.",
            stacklevel=4,
        )
