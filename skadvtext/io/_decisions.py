"""Read what moderators decided, and keep a detector's own verdicts from passing for that."""

from __future__ import annotations

import math
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from skadvtext._utils.files import FilePath
from skadvtext._utils.pairs import USUAL_NAMES
from skadvtext._utils.rows import is_missing
from skadvtext.guard import fingerprint
from skadvtext.io._tables.cells import is_blank, read_flag, read_label
from skadvtext.io._tables.header import normalize
from skadvtext.io._tables.table import Table
from skadvtext.text import fields_of

DECISIONS = ("missed", "cleared", "right")
#: From some texts, their labels and their lines, to whether each is to be stopped.
Stops = Callable[[list[Any], list[Any], list[int]], list[bool]]
_LABEL_COLUMNS = ("label", "true_label", "decision", "verdict", "class")
_TIME_COLUMNS = ("reviewed_at", "decided_at", "time", "timestamp", "date")
_DOWNLOAD = re.compile(rb'\W*row": ?\d+, ?"decision"')
_DAY_FIRST = re.compile(r"^(\d\d?)\. ?(\d\d?)\. ?(\d{4})\.?,?")
_ONLY_FROM_SCAN = {"corrected_label", "suspect_words", "repaired_text", "repaired_second"}
_HOW_TO_REVIEW = (
    "Give reviewed rows to fit as --reviewed, with the file that the report downloads, or as "
    "--missed and --cleared."
)


class Decision(NamedTuple):
    text: Any
    decision: str
    #: Whether the text should be stopped, if that is known.
    stop: bool | None
    #: Whether it was drawn as one of a sample, and not looked for.
    sample: bool = False
    #: In ISO 8601 or, if it can be read in several ways or none, as it was written.
    time: str | None = None
    #: The names that a moderator chose for it to teach.
    names: list[str] | None = None
    row: int = 0
    columns: Any = None
    #: What tells the sample that it is in from other samples.
    draw: str | None = None

    def line(self) -> dict[str, Any]:
        """Return it as the report downloads it."""
        texts = [str(text) for _, text in fields_of(self.text)]
        named = dict(zip(("text",) if len(texts) == 1 else USUAL_NAMES, texts, strict=True))
        rest = {name: one for name, one in self._asdict().items() if one is not None}
        del rest["text"]
        return {"row": self.row, "decision": self.decision, **named, **rest}


def is_from_scan(table: Table) -> bool:
    names = [normalize(column) for column in table.columns]
    has_scores = "score adversarial label" in " ".join(names)
    return "adversarial" in names and (has_scores or not _ONLY_FROM_SCAN.isdisjoint(names))


def is_from_report(table: Table) -> bool:
    return [normalize(column) for column in table.columns[:2]] == ["row", "decision"]


def is_download(path: FilePath) -> bool:
    """Return whether a file starts as the decisions that a report downloads do."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as stream:
        return bool(_DOWNLOAD.match(stream.read(64)))


def check_is_traffic(table: Table) -> None:
    """Refuse, as a file to learn from, the output of `scan` or of its report."""
    if is_from_report(table):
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


def decisions_in(table: Table, texts: Iterable[Any]) -> Iterator[Decision]:
    """Yield the decision of each row that has one."""
    columns = {name: table.find(name) for name in Decision._fields[1:]}
    for (line, row), text in zip(table.rows(), texts, strict=True):
        cells = {name: row.get(column) if column else None for name, column in columns.items()}
        if is_blank(cells["decision"]):
            continue
        if (kind := normalize(cells["decision"])) not in DECISIONS:
            raise ValueError(
                f"Line {line} of {table.name} has the decision {cells['decision']!r:.80}, which "
                f"must be one of: {', '.join(DECISIONS)}."
            )
        # Earlier downloads don't say which verdict was right.
        stop = read_flag(cells["stop"]) if kind == "right" else kind == "missed"
        yield Decision(
            text,
            kind,
            None if stop is None else bool(stop),
            bool(read_flag(cells["sample"])),
            _time(cells["time"]),
            _names(cells["names"]),
            cells["row"] if isinstance(cells["row"], int) else line,
            cells["columns"] if isinstance(cells["columns"], dict) else {},
            None if is_blank(cells["draw"]) else str(cells["draw"]),
        )


def labelled_in(table: Table, texts: list[Any], given: str | None, stops: Stops) -> list[Decision]:
    """Return the decisions of a table of texts and their true labels. They are no sample."""
    # What scan writes as the label is the target's guess.
    usual = ["input_label"] if is_from_scan(table) else _LABEL_COLUMNS
    column = table.require(given, "--label-column") if given else table.find(*usual)
    if column is None or (table.find("served_action") and not given):
        raise ValueError(
            f"{table.name} has no column 'decision' or 'label' that a moderator wrote. --reviewed "
            "takes the file that the report downloads, or a table of texts and their true labels, "
            "whose column --label-column names. Give plain lists as --missed and --cleared."
        )
    time = table.find(*_TIME_COLUMNS) or ""
    rows = [
        (text, label, line, _time(row.get(time)))
        for (line, row), text in zip(table.rows(), texts, strict=True)
        if (label := read_label(row.get(column))) is not None
    ]
    if not rows:
        return []
    texts, labels, lines, times = map(list, zip(*rows, strict=True))
    return [
        Decision(text, "missed" if stop else "cleared", stop, time=when, row=line)
        for text, stop, line, when in zip(
            texts, stops(texts, labels, lines), lines, times, strict=True
        )
    ]


def latest(decisions: Iterable[Decision]) -> dict[str, Decision]:
    """Return each text's last decision: by its time or, where one has none, by its place."""
    kept: dict[str, Decision] = {}
    for new in decisions:
        old = kept.setdefault(key := fingerprint(new.text), new)
        stands = old if new.stop is None or _is_older(new, old) else new
        drawn = new if new.sample else old
        kept[key] = stands._replace(sample=drawn.sample, draw=drawn.draw)
    return kept


def _is_older(new: Decision, old: Decision) -> bool:
    if not (new.time and old.time) or new.time == old.time:
        return False
    if not (unclear := [one.time for one in (new, old) if pd.isna(_iso(one.time))]):
        return bool(_iso(new.time) < _iso(old.time))
    if (new.stop, new.names) != (old.stop, old.names):
        raise ValueError(
            f"Rows {old.row} and {new.row} decide one text differently, and the time "
            f"{unclear[0]!r:.40} doesn't tell which is the later. Write it as 2026-03-04 10:02."
        )
    return False


def _time(cell: Any) -> str | None:
    """With dots, the day comes first everywhere. With slashes, that depends on the country."""
    if is_blank(cell) or is_missing(cell):
        return None
    time = _iso(_DAY_FIRST.sub(r"\3-\2-\1", written := str(cell).strip()))
    return written if pd.isna(time) else time.isoformat()


def _iso(time: str | None) -> Any:
    return pd.to_datetime(time, utc=True, errors="coerce", format="ISO8601")


def _names(cell: Any) -> list[str] | None:
    if isinstance(cell, str):  # from a spreadsheet
        return re.findall(r"[^\s,'\"\[\]][^,'\"\[\]]*", cell) if cell.strip() else None
    return list(map(str, cell)) if isinstance(cell, list) else None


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
