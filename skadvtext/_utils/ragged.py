"""Rows of unequal length, laid end to end in one array."""

from __future__ import annotations

from collections.abc import Collection, Sized

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def lengths_of(rows: Collection[Sized]) -> Ints:
    return np.fromiter(map(len, rows), np.int64, len(rows))


def bounds_of(lengths: Ints) -> Ints:
    """Return where each row starts, and then where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return ``range(start, start + length)`` for each row, end to end."""
    starts, lengths = starts[lengths > 0], lengths[lengths > 0]
    bounds = bounds_of(lengths)
    steps = np.ones(bounds[-1], np.int64)
    steps[bounds[:-1]] = starts
    steps[bounds[1:-1]] -= (starts + lengths - 1)[:-1]
    return np.cumsum(steps, out=steps)


def row_sums(values: NDArray[np.generic], bounds: Ints) -> Ints:
    """Add up each row, which may be empty. Sums wrap around at 64 bits."""
    totals = bounds_of(values.astype(np.int64, copy=False))[bounds]
    return totals[1:] - totals[:-1]
