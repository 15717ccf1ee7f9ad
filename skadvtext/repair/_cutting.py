"""Cut letters that have run together into their likeliest words."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple


class Gap(NamedTuple):
    """What a stretch that no word explains costs, in nats, and which characters it may have."""

    opening: float
    each: float
    allows: Callable[[int], bool] | None = None


class Cut(NamedTuple):
    start: int
    end: int
    #: The key of its word, or None for a gap.
    word: str | None


def cheapest_cut(
    key: str,
    beginnings: Container[str],
    cost_of: Callable[[str, int], float | None],
    gaps: Sequence[Gap] = (),
    overlaps: bool = False,
) -> tuple[float, list[Cut]]:
    """`cost_of` gets a piece of `key` and its start, and gives None if that is no word.

    With `overlaps`, one letter may end a word and begin the next, as in the skeleton of "to opt".
    """
    best: list[tuple[float, int, str | None]] = [(0.0, 0, None), *[(math.inf, 0, None)] * len(key)]
    open_gaps = [(math.inf, 0)] * len(gaps)
    for at in range(len(key)):
        spent, _, last_word = best[at]
        for n, (opening, each, allows) in enumerate(gaps):
            cost, start = min(open_gaps[n], (spent + opening, at))
            open_gaps[n] = cost, _ = (cost + each if not allows or allows(at) else math.inf), start
            if cost < best[at + 1][0]:
                best[at + 1] = cost, start, None
        for start in () if spent == math.inf else (at, at - 1) if overlaps and last_word else (at,):
            for end in range(at + 1, len(key) + 1):
                if (piece := key[start:end]) not in beginnings:
                    break
                if (own := cost_of(piece, start)) is not None and spent + own < best[end][0]:
                    best[end] = spent + own, at, piece
    cuts, end = list[Cut](), len(key)
    while end:
        cuts.append(Cut(best[end][1], end, best[end][2]))
        end = cuts[-1].start
    return best[-1][0], cuts[::-1]
