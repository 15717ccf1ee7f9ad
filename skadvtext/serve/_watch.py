"""The service's monitor, which never holds a verdict up for long, nor makes one fail."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from copy import copy
from typing import Any

from skadvtext.io import editable_text, monitor_for
from skadvtext.monitor import ProbeMonitor
from skadvtext.serve._current import Loaded, log
from skadvtext.serve._metrics import Metrics
from skadvtext.serve._settings import Settings

# In seconds. Catching up keeps an idle worker's first request quick, and its health true.
_BETWEEN_CATCHING_UP = 1.0
# A store that is only slow must not cost a request its verdict.
_SHARE_OF_THE_TIMEOUT = 1 / 6


class Watch:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._settings, self._metrics = settings, metrics
        self._monitor: ProbeMonitor | None = None
        self.is_store_down = False

    async def start(self, loaded: Loaded) -> None:
        load = self._settings.load_monitor
        # A copy has written all of its memory, which the first requests would otherwise wait for.
        self._monitor = copy(monitor_for(loaded.estimator, load and load()))
        self._monitor.store = self._settings.store
        await self._observe([], None)

    async def keep_up(self) -> None:
        while self._settings.store:
            await asyncio.sleep(_BETWEEN_CATCHING_UP)
            await self._observe([], None)

    async def marks(
        self, loaded: Loaded, rows: list[Any], senders: list[Any] | None
    ) -> tuple[str, list[bool | None]]:
        """Unfitted and with no senders, a monitor would mark every template, so it is then off."""
        if senders is None and not (self._settings.store or self._settings.load_monitor):
            return "off", [None] * len(rows)
        texts = [editable_text(row, loaded.detector.fields_) for row in rows]
        marks = None
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.timeout * _SHARE_OF_THE_TIMEOUT):
                marks = await self._observe(texts, senders and list(map(str, senders)))
        if marks is None:
            self._metrics.unmonitored.inc(len(rows))
            return "left out", [None] * len(rows)
        self._metrics.probing.inc(int(marks.sum()))
        return "on", marks.tolist()

    async def _observe(self, texts: list[str], senders: list[str] | None) -> Any:
        if self._monitor is None:
            return None
        try:
            marks = await asyncio.to_thread(self._monitor.observe, texts, senders)
        except Exception as error:
            if not self.is_store_down:
                is_ours = isinstance(error, ConnectionError)
                cause = error if is_ours else f"The monitor failed with {type(error).__name__}."
                log.error("%s Until it is back, the monitor is left out.", cause)
            self.is_store_down = True
            return None
        self.is_store_down = False
        return marks
