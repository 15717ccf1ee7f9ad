"""The service's monitor, which never holds a verdict up for long, nor makes one fail."""

from __future__ import annotations

import asyncio
import os
from contextlib import suppress
from copy import copy
from typing import Any

from skadvtext.detectors import Finding
from skadvtext.io import editable_text, load_monitor, monitor_for
from skadvtext.monitor import ProbeMonitor
from skadvtext.serve._current import Loaded, log, version_of
from skadvtext.serve._metrics import Metrics
from skadvtext.serve._settings import Settings

# In seconds. Catching up keeps an idle worker's first request quick, and its health true.
_BETWEEN_CATCHING_UP = 1.0
# A store that is only slow must not cost a request its verdict.
_SHARE_OF_THE_TIMEOUT = 1 / 6
#: Whether a text is one more of a search, and its sender's strikes.
Mark = tuple[bool | None, int | None]


class Watch:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._settings, self._metrics = settings, metrics
        self._monitor: ProbeMonitor | None = None
        self.is_store_down = self.is_file_refused = False
        self._seen: Any = None

    async def start(self, loaded: Loaded) -> None:
        fitted = await asyncio.to_thread(self._newly_fitted)
        # A copy has written all of its memory, which the first requests would otherwise wait for.
        self._monitor = copy(monitor_for(loaded.estimator, fitted))
        self._monitor.store = self._settings.store
        await self._observe([], None, [])

    async def keep_up(self) -> None:
        while self._monitor:
            await asyncio.sleep(_BETWEEN_CATCHING_UP)
            if self._settings.store:
                await self._observe([], None, [])
            if self._settings.monitor_file and (new := await asyncio.to_thread(self._newly_fitted)):
                await asyncio.to_thread(self._monitor.take_over, new)
                log.info("Worker %d has taken up the monitor's file.", os.getpid())

    async def marks(
        self, loaded: Loaded, findings: list[Finding], senders: list[Any] | None
    ) -> tuple[str, list[Mark]]:
        """Unfitted and with no senders, a monitor would mark every template, so it is then off."""
        if senders is None and not (self._settings.store or self._settings.monitor_file):
            return "off", [(None, None)] * len(findings)
        texts = [editable_text(one.text, loaded.detector.fields_) for one in findings]
        marks, stopped = None, [one.flagged or one.is_blocked for one in findings]
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.timeout * _SHARE_OF_THE_TIMEOUT):
                marks = await self._observe(texts, senders and list(map(str, senders)), stopped)
        if marks is None:
            self._metrics.count("unmonitored", len(findings))
            return "left out", [(None, None)] * len(findings)
        self._metrics.count("probing", sum(bool(probing) for probing, _ in marks))
        return "on", marks

    def _newly_fitted(self) -> ProbeMonitor | None:
        """Return the monitor of the file, if that has changed and is sound."""
        if not (path := self._settings.monitor_file) or version_of(path) == self._seen:
            return None
        self._seen, self.is_file_refused = version_of(path), False
        try:
            return load_monitor(path)
        except (OSError, ValueError) as error:
            log.error("The monitor's file was not taken up: %s", error)
            self.is_file_refused = True
            return None

    async def _observe(
        self, texts: list[str], senders: list[str] | None, stopped: list[bool]
    ) -> list[Mark] | None:
        if self._monitor is None:
            return None
        try:
            marks = await asyncio.to_thread(_marks, self._monitor, texts, senders, stopped)
        except Exception as error:
            if not self.is_store_down:
                is_ours = isinstance(error, ConnectionError)
                cause = error if is_ours else f"The monitor failed with {type(error).__name__}."
                log.error("%s Until it is back, the monitor is left out.", cause)
            self.is_store_down = True
            return None
        self.is_store_down = False
        return marks


def _marks(
    monitor: ProbeMonitor, texts: list[str], senders: list[str] | None, stopped: list[bool]
) -> list[Mark]:
    probing = monitor.observe(texts, senders).tolist()
    strikes = monitor.count_strikes(senders, stopped).tolist() if senders else [None] * len(texts)
    # All who are nameless would share their strikes.
    named = map(bool, senders or [""] * len(texts))
    return [
        (one, n if is_named else None)
        for one, n, is_named in zip(probing, strikes, named, strict=True)
    ]
