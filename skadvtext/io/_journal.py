"""The findings of an unfinished scan: a line that names the scan, then one for each row."""

from __future__ import annotations

import json
import os
import tempfile
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from skadvtext._utils.files import FilePath, naming
from skadvtext._utils.pairs import Pair
from skadvtext._utils.repairs import Repair, in_field
from skadvtext.detectors import Finding, Suggestion


def journal_path(output: FilePath) -> str | None:
    """Return where an unfinished scan is kept; standard output has no such place."""
    return None if output == "-" else f"{os.fspath(output)}.partial"


@contextmanager
def only_scan(output: FilePath) -> Iterator[None]:
    """Refuse an output that another process is scanning to. The system frees a dead one's lock."""
    if (path := journal_path(output)) is None:
        yield
        return
    try:
        held = FileLock(f"{path}.lock", timeout=0).acquire()
    except Timeout:
        raise ValueError(
            f"Another scan is writing {os.fspath(output)}. Wait for it, or name another --output."
        ) from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):
                Path(f"{path}.lock").unlink()


class Journal:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self.n_rows = 0

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self._file.write(_line(json.dumps(_entry(finding)).encode(), self.n_rows))
            self.n_rows += 1
        self._file.flush()

    def findings(self, texts: Iterable[Any]) -> Iterator[Finding]:
        self._file.seek(0)
        self._file.readline()
        for text, line in zip(texts, self._file, strict=True):
            yield _finding(text, json.loads(line.partition(b" ")[2]))

    def keep_what_is_sound(self) -> None:
        end = self._file.tell()
        for line in self._file:
            if line != _line(line.partition(b" ")[2].rstrip(b"\n"), self.n_rows):
                if line.endswith(b"\n"):  # the last may have been cut short, as by any crash
                    warnings.warn(
                        f"{self._name} is damaged after row {self.n_rows:,}, so the rows from "
                        "there on are scanned again.",
                        stacklevel=2,
                    )
                break
            end, self.n_rows = end + len(line), self.n_rows + 1
        self._file.seek(end)
        self._file.truncate()


@contextmanager
def open_journal(path: str | None, scan: str, resume: bool) -> Iterator[Journal]:
    """`scan` tells the texts, the detector and the model from all others."""
    first, exists = (
        f"unfinished skadvtext scan 4 {scan}\n".encode(),
        bool(path and os.path.exists(path)),
    )
    if path and exists and not resume:
        warnings.warn(f"Starting again; --resume would have continued {path}.", stacklevel=2)
        os.remove(path)
    name, is_continued = path or f"a temporary file in {tempfile.gettempdir()}", exists and resume
    private = partial(os.open, mode=0o600)  # it holds messages, whoever may read the output
    mode = "r+b" if is_continued else "w+b"
    with (
        naming(name),
        open(path, mode, opener=private) if path else tempfile.TemporaryFile() as file,
    ):
        journal = Journal(file, name)
        if not is_continued:
            file.write(first)
            file.flush()
        elif file.readline(len(first)) == first:
            journal.keep_what_is_sound()
        else:
            raise ValueError(
                f"{path} is damaged, or is from a scan of other texts, or with another detector or "
                "model. Run without --resume to start again."
            )
        yield journal


def _line(entry: bytes, row: int) -> bytes:
    """The checksum covers the row's number, so a line that is lost or moved is noticed too."""
    return b"%08x %s\n" % (zlib.crc32(entry, row), entry)


def _entry(finding: Finding) -> tuple[Any, ...]:
    """A repair in a pair is followed by its field."""
    repairs: Any = finding.repairs and [
        one if one.field is None else (*one, one.field) for one in finding.repairs
    ]
    return astuple(replace(finding, repairs=repairs))[1:-1]  # the action follows from the rest


def _finding(text: Any, entry: list[Any]) -> Finding:
    score, flagged, label, corrected, suggestions, repairs, repaired, *rest = entry
    suggestions = suggestions and [Suggestion(*one) for one in suggestions]
    repairs = repairs and [in_field(Repair(*one[:5]), *one[5:]) for one in repairs]
    repaired = Pair.of(repaired, text.form) if isinstance(repaired, list) else repaired
    return Finding(text, score, flagged, label, corrected, suggestions, repairs, repaired, *rest)
