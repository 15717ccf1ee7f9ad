"""Write what was checked to the journal, in a thread, so that no request waits for the disk."""

from __future__ import annotations

import json
import os
import threading
import time
from collections import deque
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from skadvtext.io import journal_file, journal_files
from skadvtext.serve._current import log
from skadvtext.serve._metrics import Metrics

#: One text that was checked, with its finding.
Entry = dict[str, Any]

# In seconds: between two writes; from which a disk is slow; and between two looks for old files.
_PAUSE, _SLOW, _BETWEEN_SWEEPS = 0.2, 2.0, 600
# What waits for a slow disk. Each entry counts for its texts, and for so many characters more.
_MOST_CHARACTERS_WAITING, _FOR_AN_ENTRY = 64 * 2**20, 1000


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def make_folder(folder: str) -> None:
    Path(folder).mkdir(0o700, parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK | os.X_OK):
        raise PermissionError(f"No permission to write the journal in {folder}.")


class Journal:
    def __init__(self, folder: str, n_days: int, metrics: Metrics) -> None:
        self._folder, self._n_days, self._metrics = folder, n_days, metrics
        self._waiting = deque[tuple[Entry, int]]()
        # Each is changed by one thread alone, so they need no lock.
        self._size_added = self._size_done = 0
        self._failure: str | None = None
        self._writing_since, self._swept_at = float("inf"), -float("inf")
        self._is_closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_writing, daemon=True)
        self._thread.start()

    @property
    def problem(self) -> str | None:
        if time.monotonic() - self._writing_since > _SLOW:
            return "The journal's disk is slow. Texts wait, and are left out if too many do."
        return self._failure

    def add(self, entries: list[Entry]) -> None:
        for entry in entries:
            size = _FOR_AN_ENTRY + sum(len(one) for one in entry.values() if type(one) is str)
            if self._size_added - self._size_done > _MOST_CHARACTERS_WAITING:
                self._metrics.count("unjournalled")
            else:
                self._size_added += size
                self._waiting.append((entry, size))

    def close(self) -> None:
        self._is_closing.set()
        self._thread.join(5 * _SLOW)

    def _keep_writing(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._is_closing.wait(_PAUSE)
            self._writing_since = time.monotonic()
            if self._writing_since - self._swept_at > _BETWEEN_SWEEPS:
                self._sweep()
            taken = [self._waiting.popleft() for _ in range(len(self._waiting))]
            for day, own in groupby((one for one, _ in taken), lambda one: one["time"][:10]):
                self._write(date.fromisoformat(day), list(own))
            self._size_done += sum(size for _, size in taken)
            self._writing_since = float("inf")

    def _write(self, day: date, entries: list[Entry]) -> None:
        lines = "".join(json.dumps(one, default=str) + "\n" for one in entries).encode()
        try:
            make_folder(self._folder)
            private = partial(os.open, mode=0o600)
            with open(journal_file(self._folder, day), "a+b", opener=private) as file:
                # A failed write, or a killed worker that had this number, leaves half a line.
                if size := file.tell():
                    file.seek(size - 1)
                file.write(b"\n" * (size > 0 and file.read(1) != b"\n") + lines)
        except OSError as error:
            self._metrics.count("unjournalled", len(entries))
            failure = f"The journal can't be written, and leaves texts out: {error.strerror}."
            if failure != self._failure:
                log.error(failure)
            self._failure = failure
        else:
            self._failure = None

    def _sweep(self) -> None:
        self._swept_at = time.monotonic()
        oldest = str(datetime.now(UTC).date() - timedelta(self._n_days))
        with suppress(OSError):
            for path in (one for one, day in journal_files(self._folder).items() if day < oldest):
                with suppress(OSError):  # another worker was first
                    path.unlink()
