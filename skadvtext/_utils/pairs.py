"""Sentence pairs, in the form that lets a method for single texts work on them.

A method gets the text that an attacker can edit as a `Side`: a string that remembers its pair.
Each variant is made `like` it, and the model is asked about the pair. The two texts are never
joined, so no edit and no character in them can move the border.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, Self, TypeVar

from skadvtext._utils.parameters import check_choice

Result = TypeVar("Result")

_FIELDS = {"second": (1,), "first": (0,), "both": (1, 0)}
_CURRENT: ContextVar[str | None] = ContextVar("side", default=None)
#: What the two texts are called where they have no names of their own.
USUAL_NAMES = ("first", "second")


class Form(NamedTuple):
    """How some pairs came, so that a pipeline can get them in the same way."""

    names: tuple[Any, ...] = ()
    #: The type of their frame or array; None for a list.
    container: Any = None


class Pair(tuple[str, str]):
    """Two texts. It is equal to the plain tuple."""

    form = Form()

    @classmethod
    def of(cls, texts: Iterable[str], form: Form) -> Self:
        pair = cls(texts)
        pair.form = form
        return pair

    def with_text(self, field: int, text: str) -> Pair:
        return Pair.of((self[0], text) if field else (text, self[1]), self.form)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.form.names)) or USUAL_NAMES


class Side(str):
    """One text of a pair. It is equal only to the same side of an equal pair."""

    pair: Pair
    field: int

    def __new__(cls, pair: Pair, field: int) -> Self:
        side = super().__new__(cls, pair[field])
        side.pair, side.field = pair, field
        return side

    def __reduce__(self) -> tuple[Any, ...]:
        return Side, (self.pair, self.field)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Side) and (self.pair, self.field) == (other.pair, other.field)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.pair, self.field))

    @property
    def other(self) -> Side:
        return Side(self.pair, 1 - self.field)


def like(origin: str, text: str) -> str:
    """Return `text`, in the place that `origin` has in its pair, if it is in one."""
    if type(origin) is not Side:
        return text
    return Side(origin.pair.with_text(origin.field, str(text)), origin.field)


def row_of(text: str) -> Any:
    """Return the row that a user gave: the text, or its pair."""
    return text.pair if type(text) is Side else text


def field_of(text: str) -> int | None:
    return text.field if type(text) is Side else None


def editable_fields(rows: Sequence[Any], editable: str) -> tuple[int, ...]:
    """Return the fields that an attacker can edit; none if the rows are single texts."""
    check_choice(editable, "editable", _FIELDS)
    return _FIELDS[editable] if len(rows) and isinstance(rows[0], Pair) else ()


def sides_of(rows: Sequence[Any], fields: Sequence[int]) -> list[str]:
    """Return each row's texts in those fields, row after row. Single texts stay as they are."""
    return [Side(row, field) for row in rows for field in fields] if fields else list(rows)


def as_sides(texts: Sequence[Any]) -> Sequence[Any]:
    """Put plain strings into the current pair, if `one_by_one` has set one."""
    if (side := _CURRENT.get()) is None:
        return texts
    return [like(side, text) if type(text) is str else text for text in texts]


def as_asked(texts: Sequence[Any]) -> list[Any]:
    """Return the rows that a model is asked about."""
    return [text.pair if type(text) is Side else text for text in as_sides(texts)]


def one_by_one(function: Callable[[list[str]], Iterable[Result]], sides: list[str]) -> list[Result]:
    """Run code that knows nothing of pairs: any string that it asks about joins the current one."""
    results: list[Result] = []
    for side in sides:
        token = _CURRENT.set(side)
        try:
            results.extend(function([side]))
        finally:
            _CURRENT.reset(token)
    return results
