"""The service's journal: the names of its files, and how they are read as one table."""

from __future__ import annotations

import heapq
import json
import os
import re
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any

from skadvtext._utils.files import FilePath
from skadvtext._utils.pairs import USUAL_NAMES
from skadvtext.io._tables.table import IS_CUT, Row, Table

_FILE = re.compile(r"journal-(\d{4}-\d\d-\d\d)-.+\.jsonl")
# What else a line has is the guard's own verdict, which must not pass for a true label.
_COLUMNS = {
    "time": "time",
    "sender": "sender",
    "guard": "guard",
    "action": "served_action",
    "candidate_action": "candidate_action",
}


def journal_file(folder: FilePath, day: date) -> Path:
    """Each worker has its own, also where several machines share the folder."""
    return Path(folder, f"journal-{day}-{socket.gethostname()}-{os.getpid()}.jsonl")


def journal_files(path: FilePath) -> dict[Path, str]:
    """Return the files of a journal, or the one that `path` is, in order, each with its day."""
    paths = sorted(Path(path).iterdir()) if os.path.isdir(path) else [Path(path)]
    return {one: found[1] for one in paths if (found := _FILE.fullmatch(one.name))}


@contextmanager
def open_service_journal(path: FilePath) -> Iterator[Table]:
    """A table is read several times while the service goes on writing, so it is of a copy."""
    files, seen, n_broken = journal_files(path), set[str](), 0
    with tempfile.TemporaryDirectory() as folder:
        with open(spool := Path(folder, "rows"), "w", encoding="ascii") as copy:
            for entry in _in_order(files):
                if not entry:
                    n_broken += 1
                    continue
                row = {new: entry.get(old) for old, new in _COLUMNS.items()}
                row |= {name: entry[name] for name in ("text", *USUAL_NAMES) if name in entry}
                seen.update(name for name, cell in row.items() if cell is not None)
                print(json.dumps(row | {IS_CUT: entry.get("is_unchecked")}), file=copy)

        def rows() -> Iterator[Row]:
            with open(spool, encoding="ascii") as copy:
                yield from enumerate(map(json.loads, copy), start=1)

        texts = ["text"] if "first" not in seen else list(USUAL_NAMES)
        verdicts = [name for name in list(_COLUMNS.values())[2:] if name in seen]
        left_out = f"{n_broken} line(s) that are cut short or damaged" if n_broken else ""
        yield Table(
            os.fspath(path), "a journal", ["time", "sender", *texts, *verdicts], rows, left_out
        )


def _in_order(files: dict[Path, str]) -> Iterator[dict[str, Any]]:
    for _, paths in groupby(files, files.__getitem__):
        with ExitStack() as stack:
            streams = []
            for path in paths:
                with suppress(FileNotFoundError):  # the service has just deleted it, for its age
                    streams.append(stack.enter_context(open(path, "rb")))
            entries = (map(_entry, filter(bytes.strip, stream)) for stream in streams)
            yield from heapq.merge(*entries, key=lambda entry: str(entry.get("time", "")))


def _entry(line: bytes) -> dict[str, Any]:
    """A worker that is killed, or a disk that is full, leaves half a line."""
    with suppress(ValueError, RecursionError):
        if isinstance(entry := json.loads(line), dict) and entry.keys() & {"text", "first"}:
            return entry
    return {}
