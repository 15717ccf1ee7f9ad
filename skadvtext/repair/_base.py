"""A guess at what a stretch of text said before, and what makes such guesses."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from skadvtext.repair._failures import UNREAD, Unread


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


class Repairer(ABC):
    """A source of guesses at what a text said before. Subclass it and write `propose`.

    Attributes
    ----------
    is_slow : bool
        Set it to True in a class that has guesses for most words of most texts. A detector then
        consults it only where there is other cause for doubt.

    Examples
    --------
    >>> import re
    >>> class Backwards(Repairer):
    ...     def propose(self, text):
    ...         for match in re.finditer(r"\\bezirp\\b", text):
    ...             yield Repair(*match.span(), "prize", 8.0, "backwards")
    >>> [repair.replacement for repair in Backwards().propose("claim your ezirp")]
    ['prize']
    """

    is_slow = False

    @abstractmethod
    def propose(self, text: str) -> Iterable[Repair]:
        """Yield guesses, in any order. They may overlap, and must depend on `text` alone."""

    def __sklearn_clone__(self) -> Self:
        return self


def checked_repairs(repairer: Repairer, text: str) -> Iterator[Repair]:
    if (proposed := repairer.propose(text)) is UNREAD:
        raise Unread
    for repair in proposed:
        if not (
            isinstance(repair, Repair)
            and 0 <= repair.start <= repair.end <= len(text)
            and isinstance(repair.replacement, str)
            and math.isfinite(repair.plausibility)
        ):
            raise ValueError(
                f"{type(repairer).__name__}.propose gave {repair!r} for a text of {len(text)} "
                "characters. It must yield Repairs, with a span inside the text, a string as the "
                "replacement and a finite plausibility."
            )
        yield repair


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
