"""A window that processes share, as a stream in Redis or Valkey.

Each monitor adds the traces of its texts to the stream, and takes the others' into its own index
before it judges a text. So a new process starts with the whole window.
"""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from skadvtext.monitor._fingerprints import N_HASHES
from skadvtext.monitor._memory import Trace

_KEY, _SCHEMES = "skadvtext:monitor:1", ("redis", "rediss", "unix")
_READ_AT_ONCE = 2000
# In seconds: how long an answer may take, and how long a server that failed is left alone.
_PATIENCE, _PAUSE = 0.5, 2.0
_HEAD = np.dtype([("digest", "<u8"), ("sender", "<u8"), ("is_copy", "?"), ("is_whole", "?")])

#: A trace, and whether its text was a near-copy of another.
Entry = tuple[Trace, bool]


def check_store(address: Any) -> None:
    with suppress(ValueError):  # for a port that is no number, in words that may quote a password
        parts = urlsplit(address if isinstance(address, str) else "")
        if address is None or (parts.scheme in _SCHEMES and parts.port != 0):
            return
    raise ValueError("store must be None, or an address such as 'redis://localhost:6379/0'.")


def without_secrets(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class Store:
    def __init__(self, address: str) -> None:
        check_store(address)
        try:
            import redis
        except ImportError as error:
            raise ImportError(
                "A monitor's store needs the extra 'serve': pip install '.[serve]'."
            ) from error
        self.address, self._error = address, redis.RedisError
        self._client: Any = redis.Redis.from_url(
            address,
            protocol=2,
            socket_timeout=_PATIENCE,
            socket_connect_timeout=_PATIENCE,
            retry=redis.retry.Retry(redis.backoff.NoBackoff(), 0),
        )
        self._name, self._last, self._failed_at = uuid.uuid4().bytes, b"-", -_PAUSE

    def news(self) -> Iterator[Entry]:
        """Yield what others have added since the last call."""
        while True:
            with self._reaching():
                entries = self._client.xrange(_KEY, self._last, count=_READ_AT_ONCE)
            for place, fields in entries:
                self._last = b"(" + place
                if fields[b"from"] != self._name:
                    yield _unpacked(fields[b"trace"])
            if len(entries) < _READ_AT_ONCE:
                return

    def add(self, entries: Sequence[Entry], window: int) -> None:
        with self._reaching():
            together = self._client.pipeline(transaction=False)
            for entry in entries:
                together.xadd(_KEY, {"from": self._name, "trace": _packed(*entry)}, maxlen=window)
            together.execute()

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        name = f"The monitor's store at {without_secrets(self.address)}"
        if time.monotonic() - self._failed_at < _PAUSE:
            raise ConnectionError(f"{name} has just failed.")
        try:
            yield
        except self._error as error:
            self._failed_at = time.monotonic()
            raise ConnectionError(f"{name} failed: {error}") from error


def _packed(trace: Trace, is_copy: bool) -> bytes:
    whole = [] if trace.fingerprint is None else [trace.fingerprint]
    head = np.array((trace.digest, trace.sender, is_copy, bool(whole)), _HEAD)
    return head.tobytes() + np.concatenate([*whole, trace.words]).astype("<u4").tobytes()


def _unpacked(data: bytes) -> Entry:
    [head], hashes = (
        np.frombuffer(data, _HEAD, 1),
        np.frombuffer(data, "<u4", offset=_HEAD.itemsize),
    )
    n = N_HASHES * bool(head["is_whole"])
    trace = Trace(head["digest"], head["sender"], hashes[:n] if n else None, hashes[n:])
    return trace, bool(head["is_copy"])
