"""A text as it has been read so far, with the way back to the original.

Each step of reading sees only the result of the one before. Its repairs are lifted to the original,
where one that touches an earlier repair takes that one in.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from skadvtext._utils.repairs import Repair, apply_repairs

#: From the earlier repairs of a stretch and the new ones, the plausibility and kind of them all.
Combine = Callable[[Sequence[Repair], Sequence[Repair]], tuple[float, str]]


class Draft:
    def __init__(self, original: str, repairs: Sequence[Repair] = ()) -> None:
        self.original, self.repairs = original, repairs
        self.text = apply_repairs(original, repairs) if repairs else original
        lost = (one.end - one.start - len(one.replacement) for one in repairs)
        #: How much further on the original is than `text`, before each repair and after the last.
        self._shifts = [0, *accumulate(lost)]
        self._starts = [one.start - by for one, by in zip(repairs, self._shifts, strict=False)]
        self._ends = [one.end - by for one, by in zip(repairs, self._shifts[1:], strict=True)]

    def then(self, repairs: Iterable[Repair], combine: Combine) -> Draft:
        """Return the draft after repairs of `text`, which are in order and apart."""
        groups: list[list[Repair]] = []
        reached = 0
        for repair in repairs:
            start, end = self._widened(repair.start, repair.end)
            if not groups or start >= reached:
                groups.append([])
            groups[-1].append(repair)
            reached = end
        if not groups:
            return self
        taken = {at for one in groups for at in self._touched(one[0].start, one[-1].end)}
        kept = [repair for at, repair in enumerate(self.repairs) if at not in taken]
        return Draft(self.original, sorted(kept + [self.lift(one, combine) for one in groups]))

    def lift(self, repairs: Sequence[Repair], combine: Combine) -> Repair:
        """Make some repairs of `text` into one repair of the original."""
        touched = self._touched(repairs[0].start, repairs[-1].end)
        start, end = self._widened(repairs[0].start, repairs[-1].end)
        inner = [one._replace(start=one.start - start, end=one.end - start) for one in repairs]
        return Repair(
            *self.original_span(repairs[0].start, repairs[-1].end),
            apply_repairs(self.text[start:end], inner),
            *combine(self.repairs[touched.start : touched.stop], repairs),
        )

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the span of the original that a span of `text` was read from."""
        touched = self._touched(start, end)
        start, end = self._widened(start, end)
        return start + self._shifts[touched.start], end + self._shifts[touched.stop]

    def within(self, start: int, end: int) -> Sequence[Repair]:
        """Return the repairs that a span of `text` touches."""
        touched = self._touched(start, end)
        return self.repairs[touched.start : touched.stop]

    def _touched(self, start: int, end: int) -> range:
        first = bisect_right(self._ends, start)
        return range(first, max(first, bisect_left(self._starts, end)))

    def _widened(self, start: int, end: int) -> tuple[int, int]:
        if not (touched := self._touched(start, end)):
            return start, end
        return min(start, self._starts[touched[0]]), max(end, self._ends[touched[-1]])
