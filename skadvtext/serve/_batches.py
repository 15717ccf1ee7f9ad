"""Examine the texts of the requests that are waiting together, so that the target's batches fill.

Nothing waits for company: a batch is whatever came in while the last one was examined.
"""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from skadvtext.detectors import Finding
from skadvtext.serve._current import Current, Loaded, cause_of, log
from skadvtext.serve._metrics import Metrics
from skadvtext.serve._threads import in_thread
from skadvtext.text import fields_of

_TEXTS_IN_A_BATCH, _CHARACTERS_IN_A_BATCH = 64, 200_000
#: A finding, and the digest of the guard that gave it.
Answer = tuple[Finding, str]


class NoVerdict(Exception):  # noqa: N818
    def __init__(self, status: int, cause: str) -> None:
        self.status, self.cause = status, cause


class _Job(NamedTuple):
    texts: list[Any]
    n_characters: int
    findings: asyncio.Future[list[Answer]]


class Batches:
    def __init__(self, current: Current, metrics: Metrics, timeout: float) -> None:
        self._current, self._metrics, self._timeout = current, metrics, timeout
        self._waiting, self._has_work = deque[_Job](), asyncio.Event()
        #: Why the last batch failed, if it did.
        self.failure: str | None = None

    async def examine(self, texts: list[Any]) -> list[Answer]:
        """A long request goes in parts, one after another, so that short ones get their turn."""
        findings: list[Answer] = []
        for part, n_characters in _parts(texts):
            job = _Job(part, n_characters, asyncio.get_running_loop().create_future())
            self._waiting.append(job)
            self._has_work.set()
            try:
                findings += await job.findings
            except asyncio.CancelledError:
                self._waiting = deque(one for one in self._waiting if one is not job)
                raise
        return findings

    async def work(self) -> None:
        while True:
            await self._has_work.wait()
            await self._current.is_ready.wait()
            jobs = self._next_jobs()
            if not self._waiting:
                self._has_work.clear()
            await self._answer(jobs)

    def _next_jobs(self) -> list[_Job]:
        jobs, n_texts, n_characters = [], 0, 0
        while (
            self._waiting and n_texts < _TEXTS_IN_A_BATCH and n_characters < _CHARACTERS_IN_A_BATCH
        ):
            jobs.append(job := self._waiting.popleft())
            n_texts, n_characters = n_texts + len(job.texts), n_characters + job.n_characters
        return jobs

    async def _answer(self, jobs: list[_Job]) -> None:
        if not (jobs := [job for job in jobs if not job.findings.done()]):
            return
        try:
            findings = iter(await self._examined([text for job in jobs for text in job.texts]))
        except NoVerdict as error:
            self.failure = error.cause
            for job in jobs:
                if len(jobs) > 1 and self._current.is_ready.is_set():  # one text may be to blame
                    await self._answer([job])
                elif not job.findings.done():
                    job.findings.set_exception(NoVerdict(error.status, error.cause))
            return
        self.failure = None
        for job in jobs:
            own = [next(findings) for _ in job.texts]
            if not job.findings.done():
                job.findings.set_result(own)

    async def _examined(self, texts: list[Any]) -> list[Answer]:
        call = in_thread(self._counted, loaded := self._current.loaded, texts)
        await asyncio.wait([call], timeout=self._timeout)
        if not call.done():
            self._current.give_up_on(call, loaded)
            raise NoVerdict(504, f"The target gave no answer in {self._timeout:g} seconds.")
        if error := call.exception():
            if (cause := cause_of(error)) != self.failure:
                log.error(cause)
            raise NoVerdict(502, cause)
        return [(finding, loaded.digest) for finding in call.result()]

    def _counted(self, loaded: Loaded, texts: list[Any]) -> list[Finding]:
        before = loaded.detector.model_.n_queries_
        findings: list[Finding] = loaded.estimator.examine(texts)
        self._metrics.count_batch(loaded, findings, loaded.detector.model_.n_queries_ - before)
        return findings


def _parts(texts: list[Any]) -> Iterator[tuple[list[Any], int]]:
    part, n_characters = [], 0
    for at, row in enumerate(texts, start=1):
        part.append(row)
        n_characters += sum(len(text) for _, text in fields_of(row))
        if (
            at == len(texts)
            or len(part) == _TEXTS_IN_A_BATCH
            or n_characters > _CHARACTERS_IN_A_BATCH
        ):
            yield part, n_characters
            part, n_characters = [], 0
