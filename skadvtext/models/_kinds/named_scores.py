"""Put scores that come with their classes' names into the order of the classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

_ROUNDING = 0.02


def named_rows(reply: Any) -> list[dict[Any, Any]] | None:
    """Read a frame, dicts, or lists of ``{"label", "score"}``. Return None for any other reply."""
    if hasattr(reply, "columns"):
        return [dict(zip(reply.columns, row, strict=True)) for row in reply.to_numpy().tolist()]
    if not isinstance(reply, list | tuple) or not reply:
        return None
    rows = [[row] if _is_entry(row) else row for row in reply]
    if all(isinstance(row, Mapping) and _are_scores(row) for row in rows):
        return list(map(dict, rows))
    if all(isinstance(row, list | tuple) and row and all(map(_is_entry, row)) for row in rows):
        return [{entry["label"]: entry["score"] for entry in row} for row in rows]
    return None


def winners(rows: list[dict[Any, Any]], known: Iterable[Any]) -> list[Any]:
    """Return each row's best label, if its scores can be shares of one choice among the classes.

    A moderation service scores each label by itself, and the best of those may be unlikely too.
    """
    n_classes = max(2, len({*known, *(name for row in rows for name in row)}))
    for row in rows:
        total, best = sum(row.values()), max(row.values())
        # The classes that a row leaves out can hold no more than its least.
        most = total + (n_classes - len(row)) * min(row.values())
        if best < 0 or total > 1 + _ROUNDING or most < 1 - _ROUNDING:
            raise ValueError(
                f"The model returned {row!r:.200}, which is no choice of one class. If each label "
                "has its own probability or flag, use ThresholdAdapter(CallableModel(function, "
                "output='multilabel'), label). If they are logits, set output='logits'. If there "
                "are more classes, list them all as classes=[...]."
            )
    return [max(row, key=row.__getitem__) for row in rows]


def names_any(row: Mapping[Any, Any], classes: Sequence[Any]) -> bool:
    """A frame's own numbers for its columns name nothing."""
    is_numbered = list(row) == list(range(len(row)))
    return not is_numbered and not set(map(_plain, row)).isdisjoint(map(_plain, classes))


def in_order(row: Mapping[Any, Any], classes: Sequence[Any], output: str) -> list[Any]:
    scores, names = {_plain(name): score for name, score in row.items()}, list(map(_plain, classes))
    if len(scores) == 1 and len(names) == 2 and output == "probabilities":
        scores = dict.fromkeys(names, 1 - next(iter(scores.values()))) | scores
    if scores.keys() != set(names):
        raise ValueError(
            f"The model returned scores for {list(row)!r:.200}, but its classes are "
            f"{list(classes)!r:.200}. It must score each of them: list them all as classes=[...], "
            "and ask the service for every label."
        )
    return [scores[name] for name in names]


def _is_entry(value: Any) -> bool:
    return isinstance(value, Mapping) and {"label", "score"} <= value.keys()


def _are_scores(row: Mapping[Any, Any]) -> bool:
    return bool(row) and all(isinstance(score, Real | np.bool_) for score in row.values())


def _plain(name: Any) -> str:
    return str(name).casefold()
