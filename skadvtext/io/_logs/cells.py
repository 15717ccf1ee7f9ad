"""Read the cells of a log that hold how an attack ended, its name, and a prediction."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from skadvtext.io._tables.cells import read_flag, read_label
from skadvtext.io._tables.header import normalize
from skadvtext.io._tables.table import Table

STATUSES = {
    **dict.fromkeys(("successful", "success", "succeeded", "maximized"), "succeeded"),
    **dict.fromkeys(("failed", "fail", "failure", "unsuccessful"), "failed"),
    **dict.fromkeys(("skipped", "skip"), "skipped"),
}
TRUTH_COLUMNS = ("ground_truth_output", "label", "true_label", "ground_truth", "original_label")
_STATUS_COLUMNS = ("result_type", "status", "attack_status", "result", "outcome", "success")
_NAME_COLUMNS = ("attack_name", "attack", "recipe", "kind")
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_SCORES = re.compile(
    rf"(?:tensor\(|array\()?\[+\s*+((?>{_NUMBER})(?:[\s,]++(?>{_NUMBER}))++)\s*\]+\)?"
)


class Endings:
    """How each row's attack ended, and its name, by whichever columns a table has for them."""

    def __init__(self, table: Table) -> None:
        self._table = table.name
        self._status, self._name = table.find(*_STATUS_COLUMNS), table.find(*_NAME_COLUMNS)
        self.has_status = bool(self._status)

    def of(self, line: int, row: Mapping[str, Any]) -> tuple[str, str]:
        name = str(row.get(self._name or "") or "").strip()
        if not self._status:  # a column "attack" may hold either
            return (
                (STATUSES[normalize(name)], "")
                if normalize(name) in STATUSES
                else ("succeeded", name)
            )
        cell = row.get(self._status)
        if normalize(self._status) == "success" and (flag := read_flag(cell)) is not None:
            return "succeeded" if flag else "failed", name
        if normalize(cell) not in STATUSES:
            raise ValueError(
                f"Line {line} of {self._table} has the {normalize(self._status)} {cell!r:.80}, not "
                "Successful, Failed or Skipped."
            )
        return STATUSES[normalize(cell)], name


def read_prediction(cell: Any) -> Any:
    """Return a label, or for a list of the classes' scores the place of the highest."""
    if found := _SCORES.fullmatch(str(cell).strip()):
        scores = list(map(float, re.findall(_NUMBER, found[1])))
        return scores.index(max(scores))
    return read_label(cell)
