"""Variants as runs of chunks: their cache keys and their token ids, with no string made."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from skadvtext._utils.pairs import as_asked, as_sides, field_of
from skadvtext._utils.ragged import Bools, Ints, bounds_of, ranges, row_sums
from skadvtext.models._asking.cache import KeyedTexts
from skadvtext.models._asking.variants import Variants
from skadvtext.models._torch.tokens.chunks import (
    CHARACTERS,
    HASH,
    IS_SOUND,
    IS_WHOLE,
    SIZE,
    START,
    ChunkTable,
)

# Drawn anew in each process, so that no sender can write two texts that share a key.
_SALT = np.uint64(secrets.randbits(64))
_GOLDEN, _MIXERS = np.uint64(0x9E3779B97F4A7C15), (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)


class Layout:
    """The chunks of the variants' texts, and the chunk that each edit swaps for another.

    A *string* is a single text, or one of the two of a pair.
    """

    def __init__(self, variants: Variants, table: ChunkTable) -> None:
        self.variants, self.table = variants, table
        used, rows = np.unique(variants.rows, return_inverse=True)
        texts = as_sides([variants.texts[row] for row in used.tolist()])
        asked = as_asked(texts)
        self.n_fields = 2 if isinstance(asked[0], tuple) else 1
        numbers, counts = table.split([*chain(*asked)] if self.n_fields > 1 else asked)
        #: Each chunk's record, and where each string's chunks start.
        self.old, self.firsts = table.records(numbers), bounds_of(counts)
        #: For each variant, its strings and the field that its edits are in.
        self.strings = rows[:, None] * self.n_fields + np.arange(self.n_fields)
        self.fields = np.array([field_of(text) or 0 for text in texts])[rows]

        edited = np.repeat(rows * self.n_fields + self.fields, variants.counts)
        first, offsets = self.firsts[edited], bounds_of(self.old[:, CHARACTERS])
        starts, ends = variants.starts + offsets[first], variants.ends + offsets[first]
        found = np.searchsorted(offsets, starts, "right")
        #: For each edit, the place of its chunk, and the record of what that becomes.
        self.places = places = np.minimum(found, self.firsts[edited + 1]) - 1
        spans = (starts - offsets[places]).tolist(), (ends - offsets[places]).tolist()
        olds = map(table.chunks.__getitem__, numbers[places].tolist())
        edits = zip(olds, *spans, variants.news.tolist(), strict=True)
        news = [old[:start] + new + old[end:] for old, start, end, new in edits]
        self.new = table.records(table.numbers(news))

        is_swap = (ends <= offsets[places + 1]) & (self.new[:, IS_WHOLE] > 0)
        is_swap &= (starts > offsets[places]) | (places == first)
        owners = np.repeat(np.arange(len(variants)), variants.counts)
        is_swap[1:] &= (places[1:] != places[:-1]) | (owners[1:] != owners[:-1])
        #: The variants whose edits move the borders of chunks, or meet in one.
        self.is_recut: Bools = row_sums(~is_swap, variants.bounds) > 0

    def keys(self) -> Ints:
        """Add up a random number for each chunk in its place, as in Zobrist hashing.

        Equal strings have equal keys, however they were made.
        """
        counts = np.diff(self.firsts)
        kinds = np.arange(len(counts)) % self.n_fields + self.n_fields
        positions = ranges(kinds << 32, counts)
        old = _mixed(self.old[:, HASH], positions)
        changes = _mixed(self.new[:, HASH], positions[self.places]) - old[self.places]
        unedited = row_sums(old, self.firsts)[self.strings].sum(axis=1)
        return unedited + row_sums(changes, self.variants.bounds)

    def tokens(self, chosen: Ints) -> tuple[Ints, Ints, Bools]:
        """Return some variants' ids end to end, each string's length, and which are sound."""
        strings, n_edits = self.strings[chosen], self.variants.counts[chosen]
        edits = ranges(self.variants.bounds[chosen], n_edits)
        places, new = self.places[edits], self.new[edits]
        records = np.concatenate([self.old, new])
        pool = self.table.tokens(ranges(records[:, START], records[:, SIZE]))
        offsets = bounds_of(records[:, SIZE])

        # Each string is a kept stretch of the pool, and for each edit a new one and a kept one.
        counts = np.zeros(strings.shape, np.int64)
        counts[np.arange(len(chosen)), self.fields[chosen]] = n_edits
        bounds = bounds_of(2 * counts.ravel() + 1)
        swaps = 2 * np.arange(len(edits)) + np.repeat(np.arange(counts.size), counts.ravel()) + 1
        starts, ends = np.empty((2, bounds[-1]), np.int64)
        starts[bounds[:-1]] = offsets[self.firsts[strings.ravel()]]
        ends[swaps - 1], starts[swaps + 1] = offsets[places], offsets[places + 1]
        starts[swaps], ends[swaps] = offsets[len(self.old) : -1], offsets[len(self.old) + 1 :]
        ends[bounds[1:] - 1] = offsets[self.firsts[strings.ravel() + 1]]

        unsound = row_sums(1 - self.old[:, IS_SOUND], self.firsts)[strings].sum(axis=1)
        unsound += row_sums(1 - new[:, IS_SOUND], bounds_of(n_edits))
        lengths = row_sums(ends - starts, bounds).reshape(strings.shape)
        return pool[ranges(starts, ends - starts)], lengths, unsound == 0


@dataclass(frozen=True, eq=False)
class Spliced(KeyedTexts):
    """Some variants of a layout. They become strings only if they are read as a sequence."""

    layout: Layout
    chosen: Ints

    @classmethod
    def of(cls, variants: Variants, table: ChunkTable) -> Self:
        layout = Layout(variants, table)
        if layout.is_recut.any():
            layout = Layout(variants.written_out(layout.is_recut), table)
        return cls(layout, np.arange(len(variants)))

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, place: Any) -> Any:
        return list(self)[place]

    def __iter__(self) -> Iterator[Any]:
        return iter(as_asked(self.layout.variants.take(self.chosen)))

    def cache_keys(self) -> list[Any]:
        return self.layout.keys()[self.chosen].tolist()

    def take(self, places: Ints) -> Self:
        return replace(self, chosen=self.chosen[places])


def _mixed(hashes: Ints, positions: Ints) -> Ints:
    """SplitMix64's finaliser, after which every bit of the result depends on every bit given."""
    bits = (hashes.view(np.uint64) ^ _SALT) + positions.view(np.uint64) * _GOLDEN
    for shift, factor in zip((30, 27), _MIXERS, strict=True):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return (bits ^ (bits >> np.uint64(31))).view(np.int64)
