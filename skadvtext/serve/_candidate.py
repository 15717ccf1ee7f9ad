"""Run a second guard on what was checked, after the reply has gone.

It has a process of its own, with the lowest priority, so that it delays no reply. What it can't
keep up with goes on without its verdict.
"""

from __future__ import annotations

import asyncio
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from multiprocessing import get_context, parent_process
from pathlib import Path
from typing import Any

from skadvtext.serve._current import Loaded, harmless, load_warm, log, version_of
from skadvtext.serve._journal import Entry
from skadvtext.serve._metrics import Metrics
from skadvtext.serve._settings import Settings, service_folder, shared_settings
from skadvtext.serve._shapes import verdict_of
from skadvtext.serve._threads import in_thread

_TEXTS_IN_A_BATCH, _COMPARED = 64, ("action", "reason", "score")
# In seconds: how long a text waits for it, and how often that is checked.
_LONGEST_WAIT, _PAUSE = 0.6, 0.05
# And how often its file is looked at, and how long that may take to load.
_BETWEEN_LOOKS, _LONGEST_LOAD = 0.5, 300


class Candidate:
    def __init__(
        self, settings: Settings, metrics: Metrics, then: Callable[[list[Entry]], None]
    ) -> None:
        self._timeout, self._metrics, self._then = settings.timeout, metrics, then
        #: Each text with its entry and the time at which it came; and those being examined.
        self._waiting, self._taken = deque[tuple[Any, Entry, float]](), list[Entry]()
        self.digest: str | None = None
        #: Why it gives no verdicts, if it doesn't.
        self.problem: str | None = "The candidate is loading."

    def add(self, rows: list[Any], entries: list[Entry]) -> None:
        now = time.monotonic()
        self._waiting.extend((row, entry, now) for row, entry in zip(rows, entries, strict=True))

    async def work(self) -> None:
        try:
            while True:
                pool = await in_thread(get_context("spawn").Pool, 1, _step_back)
                try:
                    await self._work_with(pool)
                finally:
                    pool.terminate()
        finally:
            self._pass_on([*self._taken, *(entry for _, entry, _ in self._waiting)])

    async def _work_with(self, pool: Any) -> None:
        """Return if it hangs, or its process has died."""
        looked_at = -_BETWEEN_LOOKS
        while True:
            if time.monotonic() - looked_at > _BETWEEN_LOOKS:  # with no texts, it reads its file
                if not await self._ask(pool, 0, _LONGEST_LOAD):
                    return
                looked_at = time.monotonic()
            if self._waiting and not await self._ask(pool, _TEXTS_IN_A_BATCH, self._timeout):
                return
            await asyncio.sleep(_PAUSE * (len(self._waiting) < _TEXTS_IN_A_BATCH))

    async def _ask(self, pool: Any, n_texts: int, patience: float) -> bool:
        self._pass_on_late()
        taken = [self._waiting.popleft() for _ in range(min(n_texts, len(self._waiting)))]
        self._taken = [entry for _, entry, _ in taken]
        call = in_thread(pool.apply_async(_examine, [[row for row, *_ in taken]]).get, patience)
        while not (await asyncio.wait([call], timeout=_PAUSE))[0]:
            self._pass_on_late()
        if call.exception():
            self._note(None, "The candidate hangs.", [])
        else:
            self._note(*call.result())
        return not call.exception()

    def _note(self, digest: str | None, problem: str | None, verdicts: list[Entry]) -> None:
        if problem and problem != self.problem:
            log.error(problem)
        self.digest, self.problem = digest, problem
        for entry, verdict in zip(self._taken, verdicts, strict=False):
            entry |= {"candidate": digest} | {f"candidate_{k}": verdict[k] for k in _COMPARED}
            if entry["is_unchecked"] and verdict["action"] == "pass":
                entry["candidate_action"] = "review"
        self._pass_on(self._taken)
        self._taken = []

    def _pass_on_late(self) -> None:
        late, latest = [], time.monotonic() - _LONGEST_WAIT
        while self._waiting and self._waiting[0][2] < latest:
            late.append(self._waiting.popleft()[1])
        self._pass_on(late)

    def _pass_on(self, entries: list[Entry]) -> None:
        self._metrics.count_candidate(entries)
        self._then(entries)


def load_candidate(settings: Settings, folder: Path) -> Loaded:
    own = replace(settings, path=str(settings.candidate))
    return load_warm(own, folder, own.path, is_kept=False)


def _step_back() -> None:
    """Start the candidate's process. It ends with its worker, even one that is killed."""

    def end_with_the_worker() -> None:
        parent_process().join()  # type: ignore[union-attr]
        os.kill(os.getpid(), signal.SIGTERM)

    getattr(os, "nice", int)(19)
    warnings.simplefilter("ignore")  # a target's may quote a text
    threading.Thread(target=end_with_the_worker, daemon=True).start()


@lru_cache(maxsize=1)
def _loaded(version: Any) -> Loaded | str:
    try:
        return load_candidate(shared_settings(), service_folder())
    except Exception as error:
        return f"The candidate was not taken up: {harmless(error)}"


def _examine(rows: list[Any]) -> tuple[str | None, str | None, list[Entry]]:
    """Return the candidate's digest, its problem if it has one, and its verdicts."""
    if isinstance(loaded := _loaded(version_of(str(shared_settings().candidate))), str):
        return None, loaded, []
    try:
        findings = loaded.estimator.examine(rows) if rows else []
    except Exception as error:
        return loaded.digest, f"The candidate failed with {type(error).__name__}.", []
    return loaded.digest, None, list(map(verdict_of, findings))
