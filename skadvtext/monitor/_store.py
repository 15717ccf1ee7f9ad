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
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np

from skadvtext.monitor._fingerprints import N_HASHES
from skadvtext.monitor._memory import Trace
from skadvtext.monitor._strikes import MOST_STRIKES, RECENT

_KEY, _SCHEMES = "skadvtext:monitor:1", ("redis", "rediss", "unix")
_READ_AT_ONCE = 2000
# In seconds: how long an answer may take, and how long a server that failed is left alone.
_PATIENCE, _PAUSE = 0.5, 2.0
_SECONDS_KEPT = 7 * 24 * 3600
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
    query = urlencode([one for one in parse_qsl(parts.query) if "password" not in one[0].lower()])
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}{query and '?'}{query}"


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
        self._client: Any = _client_for(redis, address)
        self._last, self._failed_at = b"-", -_PAUSE
        # The marks on what this store has added and not yet read back. A forked copy draws its own.
        self._own_marks = set[bytes]()
        self._is_known_to_write = False

    def news(self) -> Iterator[Entry]:
        """Yield what others have added since the last call."""
        if not self._is_known_to_write:  # a server that is full, or a replica, still reads
            with self._reaching():
                self._client.xadd(f"{_KEY}:none", {"": ""}, nomkstream=True)  # it adds nothing
            self._is_known_to_write = True
        while True:
            with self._reaching():
                entries = self._client.xrange(_KEY, self._last, count=_READ_AT_ONCE)
            for place, fields in entries:
                self._last = b"(" + place
                if fields[b"from"] not in self._own_marks:
                    yield _unpacked(fields[b"trace"])
            if len(entries) < _READ_AT_ONCE:
                return self._own_marks.clear()

    def add(self, entries: Sequence[Entry], window: int) -> None:
        self._own_marks.add(mark := uuid.uuid4().bytes)
        with self._reaching():
            together = self._client.pipeline(transaction=False)
            for entry in entries:
                together.xadd(_KEY, {"from": mark, "trace": _packed(*entry)}, maxlen=window)
            together.xtrim(_KEY, minid=int(1000 * (time.time() - _SECONDS_KEPT)), approximate=False)
            together.expire(_KEY, _SECONDS_KEPT)
            together.execute()

    def count_strikes(self, senders: Sequence[bytes], are_stopped: Sequence[bool]) -> list[int]:
        now, places = time.time(), []
        with self._reaching():
            together = self._client.pipeline()
            for sender, is_stopped in zip(senders, are_stopped, strict=True):
                key = f"{_KEY}:strikes:{sender.hex()}"
                if is_stopped:
                    together.zadd(key, {uuid.uuid4().bytes: now})
                    together.zremrangebyrank(key, 0, -MOST_STRIKES - 1)
                    together.expire(key, RECENT)
                places.append(len(together))
                together.zcount(key, f"({now - RECENT}", "+inf")
            replies = together.execute()
        return [replies[at] for at in places]

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        name = f"The monitor's store at {without_secrets(self.address)}"
        if time.monotonic() - self._failed_at < _PAUSE:
            raise ConnectionError(f"{name} has just failed.")
        try:
            yield
        except self._error as error:
            self._failed_at, self._is_known_to_write = time.monotonic(), False
            # After a failover, the address leads to another server than this connection does.
            self._client.connection_pool.disconnect()
            raise ConnectionError(f"{name} failed: {type(error).__name__}.") from error


def _client_for(redis: Any, address: str) -> Any:
    """The library takes any option in an address, and would fail on it only at the first call."""
    try:
        client = redis.Redis.from_url(
            address,
            protocol=2,
            socket_timeout=_PATIENCE,
            socket_connect_timeout=_PATIENCE,
            retry=redis.retry.Retry(redis.backoff.NoBackoff(), 0),
        )
        options = client.connection_pool.connection_kwargs
        client.connection_pool.connection_class(**options)
        if options.get("decode_responses") or str(options["protocol"]) != "2":
            raise ValueError("it must leave decode_responses and protocol as they are")
    except (TypeError, ValueError, redis.RedisError) as error:
        raise ValueError(
            f"The store's address {without_secrets(address)} has an option that can't be used "
            f"({error}). For TLS, begin it with rediss://."
        ) from error
    return client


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
