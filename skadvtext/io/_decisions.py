"""Read what moderators decided, and keep a detector's own verdicts from passing for that."""

from __future__ import annotations

import math
import os
import re
import warnings
from collections.abc import Iterator
from typing import Any

from skadvtext._utils.files import FilePath
from skadvtext.io._tables.cells import is_blank, read_flag
from skadvtext.io._tables.header import normalize
from skadvtext.io._tables.table import Table

DECISIONS = ("missed", "cleared", "right")
_DOWNLOAD = re.compile(rb'\W*row": ?\d+, ?"decision"')
_ONLY_FROM_SCAN = {"corrected_label", "suspect_words", "repaired_text", "repaired_second"}
_HOW_TO_REVIEW = (
    "Give reviewed rows to fit as --reviewed, with the file that the report downloads, or as "
    "--missed and --cleared."
)


def is_from_scan(table: Table) -> bool:
    names = [normalize(column) for column in table.columns]
    has_scores = "score adversarial label" in " ".join(names)
    return "adversarial" in names and (has_scores or not _ONLY_FROM_SCAN.isdisjoint(names))


def is_download(path: FilePath) -> bool:
    """Return whether a file starts as the decisions that a report downloads do."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as stream:
        return bool(_DOWNLOAD.match(stream.read(64)))


def check_is_traffic(table: Table) -> None:
    """Refuse, as a file to learn from, the output of `scan` or of its report."""
    if [normalize(column) for column in table.columns[:2]] == ["row", "decision"]:
        raise ValueError(
            f"{table.name} holds decisions from a report, not traffic. Give the file that was "
            f"scanned, and add --reviewed {table.name}."
        )
    if not is_from_scan(table):
        return
    cause = f"{table.name} is the output of scan, whose 'adversarial' column holds the detector's"
    if not _has_edited_flags(table):
        raise ValueError(
            f"{cause} own flags, not the truth. Give the file that was scanned. {_HOW_TO_REVIEW}"
        )
    warnings.warn(
        f"{cause} own flags. Some have been edited, so all are taken as checked. {_HOW_TO_REVIEW}",
        stacklevel=2,
    )


def decisions_in(table: Table) -> Iterator[str | None]:
    """Yield each row's decision, or None where it has none."""
    if (column := table.find("decision")) is None:
        raise ValueError(
            f"{table.name} has no column 'decision'. --reviewed takes the file that the report "
            "downloads. Give plain lists of texts as --missed and --cleared."
        )
    for line, row in table.rows():
        decision = None if is_blank(cell := row.get(column)) else normalize(cell)
        if decision not in (None, *DECISIONS):
            raise ValueError(
                f"Line {line} of {table.name} has the decision {cell!r:.80}, which must be one of: "
                f"{', '.join(DECISIONS)}."
            )
        yield decision


def has_decisions(table: Table) -> bool:
    column = table.find("decision")
    return bool(column) and any(
        normalize(row.get(str(column))) in DECISIONS for _, row in table.rows()
    )


def _has_edited_flags(table: Table) -> bool:
    """Return whether no threshold on the scores would give the flags."""
    lowest_flagged, highest_passed = math.inf, -math.inf
    flags, scores = table.find("adversarial") or "", table.find("score") or ""
    for _, row in table.rows():
        if (score := _number(row.get(scores))) is None:
            continue
        if read_flag(row.get(flags)):
            lowest_flagged = min(lowest_flagged, score)
        else:
            highest_passed = max(highest_passed, score)
    return lowest_flagged < highest_passed


def _number(cell: Any) -> float | None:
    try:
        return float(str(cell).replace(",", "."))
    except ValueError:
        return None
