"""The unpadded inputs of many texts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from skadvtext._utils.ragged import Ints, bounds_of, lengths_of, ranges


@dataclass(frozen=True, eq=False)
class Encoded:
    #: "input_ids" and perhaps "token_type_ids", in which each text has a stretch.
    columns: Mapping[str, Ints]
    starts: Ints
    lengths: Ints

    @classmethod
    def of(cls, **columns: Sequence[Sequence[int]]) -> Self:
        lengths = lengths_of(columns["input_ids"])
        flat = {name: np.fromiter(chain(*rows), np.int64) for name, rows in columns.items()}
        return cls(flat, bounds_of(lengths)[:-1], lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, places: Ints) -> Encoded:
        return Encoded(self.columns, self.starts[places], self.lengths[places])

    def flat(self, name: str = "input_ids") -> Ints:
        """Return the texts' values, end to end."""
        return self.columns[name][ranges(self.starts, self.lengths)]

    def equals(self, other: Encoded) -> bool:
        return (
            self.columns.keys() == other.columns.keys()
            and np.array_equal(self.lengths, other.lengths)
            and all(np.array_equal(self.flat(name), other.flat(name)) for name in self.columns)
        )

    def replaced(self, places: Ints, other: Encoded) -> Encoded:
        """Return a copy that has the texts of `other` in those places."""
        starts, lengths = self.starts.copy(), self.lengths.copy()
        starts[places] = other.starts + len(self.columns["input_ids"])
        lengths[places] = other.lengths
        columns = {name: np.append(own, other.columns[name]) for name, own in self.columns.items()}
        return Encoded(columns, starts, lengths)
