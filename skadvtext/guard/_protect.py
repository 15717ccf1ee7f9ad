"""Read `protect`: the labels that attackers want to escape."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from skadvtext.models import Model, match_labels


def protected_labels(protect: Any, model: Model, seen: Sequence[Any]) -> list[Any]:
    """Return the labels in `protect` as the target, which gave the labels `seen`, spells them."""
    if protect is None:
        return []
    labels = np.atleast_1d(np.array(list(protect) if isinstance(protect, set) else protect, object))
    if not len(labels):
        raise ValueError("protect is an empty list. Name the label to protect, or pass None.")
    try:
        matches = match_labels(labels.tolist(), model, seen, "The labels in protect,")
    except ValueError:
        if model.classes_ is not None:
            raise
        # Clean texts need never show the label that a filter blocks, so it can't be checked.
        matches = dict(zip(labels, labels, strict=True))
        if seen and isinstance(labels[0], str) != isinstance(seen[0], str):
            warnings.warn(
                f"protect={protect!r} is not of the kind of the target's labels, such as "
                f"{seen[0]!r}. List them as CallableModel(function, classes=...).",
                stacklevel=2,
            )
    return list(dict.fromkeys(matches.values()))
