"""A guess at what a stretch of text said before, and how such guesses are applied."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Repair(NamedTuple):
    """A guess that ``text[start:end]`` was made from `replacement`.

    Attributes
    ----------
    start, end : int
        The span in the text.
    replacement : str
        What it said before; empty for a stretch that was added.
    plausibility : float
        The log-odds that the span was made from the replacement, rather than honestly written.
    kind : str
        The trick that it undoes, such as "leet".
    field : int or None
        In a finding on a pair, the text that it is in: 0 or 1. It is not an item of the tuple.
    """

    start: int
    end: int
    replacement: str
    plausibility: float
    kind: str

    @property
    def field(self) -> int | None:
        return None


class _InFirst(Repair):
    __slots__ = ()
    field = 0

    def __repr__(self) -> str:
        return f"{repr(Repair(*self))[:-1]}, field={self.field})"


class _InSecond(_InFirst):
    __slots__ = ()
    field = 1


def in_field(repair: Repair, field: int | None = None) -> Repair:
    """A sixth item would break the programs that unpack five."""
    return repair if field is None else (_InFirst, _InSecond)[field](*repair)


def best_apart(repairs: Iterable[Repair]) -> list[Repair]:
    """Return, in the text's order, each repair that overlaps none that is more plausible."""
    kept, taken = [], set[int]()
    for repair in sorted(repairs, key=lambda repair: -repair.plausibility):
        places = range(repair.start, max(repair.end, repair.start + 1))
        if taken.isdisjoint(places):
            taken.update(places)
            kept.append(repair)
    return sorted(kept)


def apply_repairs(text: str, repairs: Iterable[Repair]) -> str:
    """Return the text with repairs applied, which must not overlap."""
    pieces, position = [], 0
    for repair in sorted(repairs):
        pieces += [text[position : repair.start], repair.replacement]
        position = repair.end
    return "".join(pieces) + text[position:]
