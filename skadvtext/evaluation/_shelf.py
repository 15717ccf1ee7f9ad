"""Keep the rows of one verdict that are worth listing, in groups, and in bounded memory."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from skadvtext.monitor import CopyFinder

#: What the page shows of one text. Its "whole" is the text itself, to go back with a decision.
Row = dict[str, Any]

# A text is kept whole if it is short, or while the long ones have no more characters than this.
_SHORT, _FOR_LONG_TEXTS = 2000, 5_000_000


@dataclass
class Group:
    """Near-copies: the first of them, their highest score, and how many there were."""

    rows: list[Row]
    score: float
    size: int = 0


class Shelf:
    """The groups with the highest scores. Large ones are thinned first: no flood hides others."""

    def __init__(self, most_rows: int) -> None:
        self.most_rows, self.n_texts = most_rows, 0
        self._groups: list[Group] = []
        self._finder = CopyFinder()
        self._n_rows = self._n_long_characters = 0
        self._floor: float | None = None

    def add(self, score: float, plain: str, make_row: Callable[[], Row]) -> None:
        self.n_texts += 1
        if self._floor is not None and score <= self._floor:
            return
        if (number := self._finder.group_of(plain)) == len(self._groups):
            self._groups.append(Group([], score))
        group, row = self._groups[number], make_row()
        if self._n_long_characters + _long_characters(row) > _FOR_LONG_TEXTS:
            row["whole"] = None
        group.rows.append(row)
        group.score, group.size = max(group.score, score), group.size + 1
        self._n_rows += 1
        self._n_long_characters += _long_characters(row)
        if self._n_rows > 2 * self.most_rows:
            self._thin_out()

    def best(self, n_rows: int) -> list[Group]:
        return list(self._best_by_number(n_rows).values())

    def _best_by_number(self, n_rows: int) -> dict[int, Group]:
        ranked = sorted(enumerate(self._groups), key=lambda one: -one[1].score)[:n_rows]
        sizes = [len(group.rows) for _, group in ranked]
        caps = range(1, max(sizes, default=0) + 1)
        cap = bisect_right(caps, n_rows, key=lambda cap: sum(min(size, cap) for size in sizes))
        return {number: replace(group, rows=group.rows[:cap]) for number, group in ranked}

    def _thin_out(self) -> None:
        best = self._best_by_number(self.most_rows)
        if len(best) < len(self._groups):
            self._floor = min(group.score for group in best.values())
            self._finder = CopyFinder(self._finder.firsts[number] for number in sorted(best))
        self._groups = [best[number] for number in sorted(best)]
        rows = [row for group in self._groups for row in group.rows]
        self._n_rows, self._n_long_characters = len(rows), sum(map(_long_characters, rows))


def _long_characters(row: Row) -> int:
    length = sum(map(len, (row.get("whole") or {}).values()))
    return length if length > _SHORT else 0
