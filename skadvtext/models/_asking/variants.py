"""A question is a text with edits.

Nearly all that a method asks about is a variant of a text that it already has. `Variants` holds
many of them in arrays. It reads as a sequence of strings, which is how most models take it. A
transformer splices token ids instead, and never makes the strings.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.pairs import Side, like, row_of
from skadvtext._utils.ragged import Bools, Ints, bounds_of, lengths_of, ranges
from skadvtext.text import Word

#: The start, the end and the replacement of each edit, from left to right.
Edits = tuple[tuple[int, int, str], ...]
#: One text with its edits. Plain tuples cost the garbage collector nothing.
Variant = tuple[str, Edits]

_NONE = np.empty(0, np.int64)


def edits_of(replacements: Mapping[Word, str]) -> Edits:
    edits = [(word.start, word.end, new) for word, new in replacements.items()]
    return tuple(sorted(edits, key=itemgetter(0)))


@dataclass(frozen=True, eq=False)
class Variants(Sequence[str]):
    """Variants of some texts. The edits of each stand together, from left to right."""

    texts: Sequence[str]
    #: For each variant, the number of its text, and how many edits it has.
    rows: Ints
    counts: Ints
    #: For each edit, the span that it replaces, and the string that it puts there.
    starts: Ints
    ends: Ints
    news: NDArray[np.object_]

    @classmethod
    def unedited(cls, texts: Sequence[str]) -> Self:
        counts = np.zeros(len(texts), np.int64)
        return cls(texts, np.arange(len(texts)), counts, _NONE, _NONE, np.empty(0, object))

    @classmethod
    def one_edit_each(
        cls, texts: Sequence[str], rows: Ints, starts: Ints, ends: Ints, news: Iterable[str]
    ) -> Self:
        counts = np.ones(len(rows), np.int64)
        return cls(texts, rows, counts, starts, ends, np.fromiter(news, object, len(rows)))

    @classmethod
    def of(cls, variants: Sequence[Variant]) -> Self:
        numbers: dict[str, int] = {}
        rows = np.array([numbers.setdefault(text, len(numbers)) for text, _ in variants], np.int64)
        edits = [edits for _, edits in variants]
        table = np.fromiter(chain.from_iterable(chain.from_iterable(edits)), object).reshape(-1, 3)
        starts, ends = table[:, :2].astype(np.int64).T
        return cls(list(numbers), rows, lengths_of(edits), starts, ends, table[:, 2])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        chosen = self.take(np.atleast_1d(np.arange(len(self))[place]))
        return chosen if isinstance(place, slice) else next(iter(chosen))

    def __iter__(self) -> Iterator[str]:
        edits = zip(self.starts.tolist(), self.ends.tolist(), self.news.tolist(), strict=True)
        for row, count in zip(self.rows.tolist(), self.counts.tolist(), strict=True):
            text, pieces, position = self.texts[row], list[str](), 0
            for start, end, new in islice(edits, count):
                pieces += text[position:start], new
                position = end
            yield like(text, "".join(pieces) + text[position:]) if count else text

    def __add__(self, other: Variants) -> Variants:
        return Variants(
            [*self.texts, *other.texts],
            np.concatenate([self.rows, other.rows + len(self.texts)]),
            np.concatenate([self.counts, other.counts]),
            np.concatenate([self.starts, other.starts]),
            np.concatenate([self.ends, other.ends]),
            np.concatenate([self.news, other.news]),
        )

    @cached_property
    def bounds(self) -> Ints:
        """Where each variant's edits start, and then where the last one's end."""
        return bounds_of(self.counts)

    def take(self, places: Ints) -> Variants:
        counts = self.counts[places]
        at = ranges(self.bounds[places], counts)
        edits = self.starts[at], self.ends[at], self.news[at]
        return Variants(self.texts, self.rows[places], counts, *edits)

    def written_out(self, chosen: Bools) -> Variants:
        """Return the same variants, of which the chosen ones have become texts with no edits."""
        places = np.arange(len(self))
        strings = Variants.unedited(list(self.take(places[chosen])))
        places[chosen] = len(self) + np.arange(len(strings))
        return (self + strings).take(places)


def in_parts(variants: Variants | Iterable[Variant], characters: int) -> Iterator[Variants]:
    """Yield the variants in order, in parts that would hold about so many characters as strings."""
    if isinstance(variants, Variants):
        parts = np.cumsum(sizes_of(variants.texts)[variants.rows]) // characters
        if len(parts) and parts[-1] == 0:
            yield variants
        elif len(parts):
            cuts = np.flatnonzero(np.diff(parts)) + 1
            yield from map(variants.take, np.split(np.arange(len(parts)), cuts))
        return
    pending, held = [], 0
    for one in variants:
        pending.append(one)
        held += _size(one[0])
        if held > characters:
            yield Variants.of(pending)
            pending, held = [], 0
    if pending:
        yield Variants.of(pending)


def sizes_of(texts: Sequence[Any]) -> Ints:
    """Count the characters of each text, or of its whole pair."""
    if len(texts) and isinstance(texts[0], Side | tuple):
        return np.fromiter(map(_size, texts), np.int64, len(texts))
    return lengths_of(texts)


def _size(text: Any) -> int:
    row = text if type(text) is str else row_of(text)
    return len(row[0]) + len(row[1]) if isinstance(row, tuple) else len(row)
