"""Give up on a connection whose request's headers never end. uvicorn would wait for ever."""

from __future__ import annotations

import asyncio
import json
from typing import Any

from uvicorn.protocols.http.auto import AutoHTTPProtocol

from skadvtext.serve._settings import shared_settings

_BODY = json.dumps({"error": "The request's headers took too long to arrive."})
_REPLY = (
    "HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-type: application/json\r\n"
    f"content-length: {len(_BODY)}\r\n\r\n{_BODY}"
).encode()


class ImpatientProtocol(AutoHTTPProtocol):  # type: ignore[misc,valid-type]
    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._wait_for_headers(True)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._wait_for_headers(self.cycle is None or self.cycle.response_complete)

    def connection_lost(self, error: Exception | None) -> None:
        self._wait_for_headers(False)
        super().connection_lost(error)

    def _wait_for_headers(self, is_waiting: bool) -> None:
        if is_waiting and not self._deadline:
            self._deadline = self.loop.call_later(shared_settings().timeout, self._give_up)
        elif self._deadline and not is_waiting:
            self._deadline.cancel()
            self._deadline = None

    def _give_up(self) -> None:
        if not self.transport.is_closing():
            self.transport.write(_REPLY)
            self.transport.close()
