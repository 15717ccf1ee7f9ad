"""Refuse a request before it costs anything: for its token, its host, its size or a full queue."""

from __future__ import annotations

import asyncio
import hmac
import re
import time
from collections.abc import Callable, Mapping
from itertools import islice

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skadvtext.serve._batches import NoVerdict
from skadvtext.serve._current import log
from skadvtext.serve._metrics import Metrics
from skadvtext.serve._settings import (
    LARGEST_BODY,
    MOST_BYTES_HELD,
    MOST_TEXTS,
    Settings,
    is_loopback,
)

# They tell nothing of any text, and probes and browsers ask for them with no token.
_OPEN = ("/health", "/docs", "/openapi.json")
_HEADERS: Mapping[int, dict[str, str]] = {
    401: {"WWW-Authenticate": "Bearer"},
    503: {"Retry-After": "1"},
}
_TOO_LARGE = 413, f"A request may have {LARGEST_BODY // 2**20} MiB."
_FULL = 503, "The queue is full. Try again."
# A string, or a sign that begins another value. A request of pairs with senders has 7 for each.
_JSON_TOKEN = re.compile(rb'(?s)"(?:[^"\\]++|\\.)*+"?|[\[{,]')
_MOST_TOKENS = 10 * MOST_TEXTS


def refusal(status: int, cause: str) -> JSONResponse:
    return JSONResponse({"error": cause}, status, _HEADERS.get(status))


def _check_shape(body: bytearray) -> None:
    """Each value of JSON takes time and memory, so they are counted before it is parsed."""
    if b"\0" in body:
        raise NoVerdict(422, "The request must be JSON in UTF-8.")
    if len(body) > _MOST_TOKENS and any(islice(_JSON_TOKEN.finditer(body), _MOST_TOKENS, None)):
        raise NoVerdict(422, f"The request has too many values: at most {MOST_TEXTS} texts.")


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app, self._settings, self._metrics = app, settings, metrics
        self._n_requests = self._n_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            self._check_sender(scope["path"], headers := Headers(scope=scope))
            if scope["method"] != "POST":
                return await self._app(scope, receive, send)
            await self._within_limits(scope, headers, receive, noting, lambda: status)
        except NoVerdict as error:
            if not status:
                await refusal(error.status, error.cause)(scope, receive, noting)
        except Exception as error:  # the reply is sent, and the server would log the error's words
            log.error("A request failed with %s.", type(error).__name__)
        if status:
            self._metrics.count_request(status, time.perf_counter() - started)
        return None

    def _check_sender(self, path: str, headers: Headers) -> None:
        if (token := self._settings.token) is None:
            # A web page can make a browser call loopback, but only under its own name or origin.
            host = headers.get("host", "localhost")
            name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
            if not is_loopback(name) or headers.get("origin", host).rpartition("/")[2] != host:
                raise NoVerdict(403, "With no token, it answers only to the names of loopback.")
        elif path not in _OPEN:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if not (
                hmac.compare_digest(given.encode("latin-1"), token.encode())
                and scheme.lower() == "bearer"
            ):
                raise NoVerdict(401, "Send the header 'Authorization: Bearer TOKEN'.")

    async def _within_limits(
        self,
        scope: Scope,
        headers: Headers,
        receive: Receive,
        send: Send,
        is_answered: Callable[[], int],
    ) -> None:
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            raise NoVerdict(*_TOO_LARGE)
        if self._n_requests >= self._settings.max_queue:
            raise NoVerdict(*_FULL)
        body, is_whole = bytearray(), False

        async def again() -> Message:
            return {"type": "http.request", "body": bytes(body)}

        async def end_if_the_client_leaves() -> None:
            await receive()  # after the body, nothing else comes
            if not (is_answered() or deadline.expired()):
                deadline.reschedule(0)

        self._n_requests += 1
        try:
            async with asyncio.timeout(self._settings.timeout) as deadline:
                while not is_whole:
                    if (message := await receive())["type"] == "http.disconnect":
                        return
                    body += (chunk := message.get("body", b""))
                    self._n_bytes, is_whole = (
                        self._n_bytes + len(chunk),
                        not message.get("more_body"),
                    )
                    if len(body) > LARGEST_BODY or self._n_bytes > MOST_BYTES_HELD:
                        raise NoVerdict(*_TOO_LARGE if len(body) > LARGEST_BODY else _FULL)
                if scope["path"] == "/check":
                    _check_shape(body)
                leaving = asyncio.create_task(end_if_the_client_leaves())
                try:
                    await self._app(scope, again, send)
                finally:
                    leaving.cancel()
        except TimeoutError:
            if deadline.when() == 0:
                return
            seconds = f"{self._settings.timeout:g} seconds"
            if not is_whole:
                raise NoVerdict(408, f"The request took over {seconds} to arrive.") from None
            raise NoVerdict(
                504, f"No verdict came in {seconds}: the target is slow or hangs."
            ) from None
        finally:
            self._n_requests, self._n_bytes = self._n_requests - 1, self._n_bytes - len(body)
