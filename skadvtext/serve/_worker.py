"""One worker: from a request's texts to their verdicts, and what is kept of them afterwards."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from skadvtext._utils.pairs import USUAL_NAMES
from skadvtext._utils.rows import check_rows
from skadvtext.detectors import Finding
from skadvtext.io import partly_read
from skadvtext.serve._batches import Batches, NoVerdict
from skadvtext.serve._candidate import Candidate
from skadvtext.serve._current import Current, quiet_libraries
from skadvtext.serve._journal import Entry, Journal, now
from skadvtext.serve._metrics import Metrics
from skadvtext.serve._settings import Settings
from skadvtext.serve._shapes import verdict_of
from skadvtext.serve._watch import Mark, Watch

# A worker takes no request until it is warm, or until these seconds have passed.
_LONGEST_START = 120


class Worker:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings, self.current = settings, Current(settings, folder)
        self.metrics = Metrics(folder, self.current)
        self.batches = Batches(self.current, self.metrics, settings.timeout)
        self.watch, self._is_warm = Watch(settings, self.metrics), asyncio.Event()
        self._journal: Journal | None = None
        if settings.journal:
            self._journal = Journal(settings.journal, settings.journal_days, self.metrics)
        self._keep = self._journal.add if self._journal else lambda entries: None
        self._candidate = (
            Candidate(settings, self.metrics, self._keep) if settings.candidate else None
        )

    @asynccontextmanager
    async def running(self, app: Any) -> AsyncIterator[None]:
        quiet_libraries()
        jobs = [self.current.watch(), self.batches.work(), self._monitor()]
        jobs += [self._candidate.work()] if self._candidate else []
        tasks = list(map(asyncio.create_task, jobs))
        with suppress(TimeoutError):
            await asyncio.wait_for(self._is_warm.wait(), _LONGEST_START)
        yield
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=self._settings.timeout)
        if self._journal:
            self._journal.close()

    async def verdicts(
        self, texts: list[Any], senders: list[Any] | None, *, is_cut: bool = False
    ) -> dict[str, Any]:
        if not self._is_warm.is_set():
            raise NoVerdict(503, "The detector is not loaded yet.")
        try:
            rows = check_rows(texts, "texts")
            if rows:
                self.current.loaded.detector.check_kind(not isinstance(texts[0], str), "texts")
        except (TypeError, ValueError) as error:
            raise NoVerdict(422, ascii(str(error))[1:-1]) from None
        if senders is not None and len(senders) != len(rows):
            raise NoVerdict(422, f"There are {len(rows)} texts, but {len(senders)} senders.")
        starts = [_start_of(row, self._settings.longest_text) for row in rows]
        answers = await self.batches.examine(starts)
        findings = [
            partly_read(one) if is_cut or part != row else one
            for (one, _), part, row in zip(answers, starts, rows, strict=True)
        ]
        state, marks = await self.watch.marks(self.current.loaded, findings, senders)
        verdicts, guards = list(map(self._verdict, findings, marks)), [one for _, one in answers]
        for (guard, action), n in Counter(
            zip(guards, (one["action"] for one in verdicts), strict=True)
        ).items():
            self.metrics.count("texts", n, action, guard=guard)
        if self._journal or self._candidate:
            entries = list(map(_entry, findings, verdicts, guards, senders or [None] * len(rows)))
            self._candidate.add(starts, entries) if self._candidate else self._keep(entries)
        return {"findings": verdicts, "monitor": state, "guard": [self.current.digest, *guards][-1]}

    def _verdict(self, finding: Finding, mark: Mark) -> dict[str, Any]:
        (probing, n_strikes), most = mark, self._settings.strikes
        verdict = verdict_of(finding) | {"probing": probing, "strikes": n_strikes}
        if finding.action == "pass" and most and (n_strikes or 0) >= most:
            self.metrics.count("held")
            verdict |= {"action": "review", "reason": "strikes"}
        return verdict

    def health(self) -> tuple[dict[str, Any], int]:
        """A target that fails leaves it healthy, or no request would come to show a recovery."""
        if not self._is_warm.is_set():
            return {"status": "starting"}, 503
        is_ready = self.current.is_ready.is_set()
        warnings = [
            self.current.refusal and "The detector's file was not taken up. The log says why.",
            self.current.has_stale_target
            and "The filter has changed on disk. The old one serves until the guard is written.",
            self.current.loaded.has_another_target
            and "The filter is not the one that the guard was fitted on. Run fit --update.",
            self.batches.failure,
            self._journal and self._journal.problem,
            self._candidate and self._candidate.problem,
            self.watch.is_file_refused and "The monitor's file was not taken up. The log says why.",
            self.watch.is_store_down and "The monitor's store is down.",
            self.metrics.drift and "The share of flags is far from that at fit.",
        ]
        return {
            "status": "ok" if is_ready else "the target hangs",
            "detector": self.current.loaded.digest,
            **({"candidate": self._candidate.digest} if self._candidate else {}),
            "warnings": list(filter(None, warnings)),
        }, 200 if is_ready else 503

    async def _monitor(self) -> None:
        await self.current.is_ready.wait()
        await self.watch.start(self.current.loaded)
        self.metrics.start_at_zero(self.current.digest)
        self._is_warm.set()
        await self.watch.keep_up()


def _entry(finding: Finding, verdict: dict[str, Any], guard: str, sender: Any) -> Entry:
    row = finding.text
    texts = {"text": row} if isinstance(row, str) else dict(zip(USUAL_NAMES, row, strict=True))
    entry = {"time": now(), "sender": sender, **texts, "guard": guard, **verdict}
    if entry["repaired_text"] == row:
        del entry["repaired_text"]
    # A candidate is compared with the guard's own action, before any strikes.
    return entry | {"guard_action": finding.action, "is_unchecked": finding.is_unchecked}


def _start_of(row: Any, length: int) -> Any:
    if isinstance(row, str):
        return row[:length]
    return row.with_text(0, row[0][: length // 2]).with_text(1, row[1][: length // 2])
