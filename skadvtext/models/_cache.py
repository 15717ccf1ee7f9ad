"""The one query path: distinct texts only, a bounded cache, and a count."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from skadvtext._seeds import digest

Question = TypeVar("Question")

_MAX_BYTES = 256 * 2**20
_LONGEST_PLAIN_KEY = 200
_ENTRY_BYTES = 300  # a key and its dictionary slot, on average
_TEXTS_PER_CALL = 8192

_Entries = defaultdict[str, dict[str | bytes, Any]]


class ReplyCache:
    """Remember a model's replies by kind and text, dropping the least recently used.

    Entries live in two generations. When the young one is half of the budget the old one
    is dropped, which approximates LRU at the cost of a plain dictionary look-up.
    """

    def __init__(self, max_bytes: int = _MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self.n_queries = 0
        # Held while the model runs: tokenizers, hooks and users' functions aren't thread-safe.
        self.lock = threading.RLock()
        self.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        return ReplyCache, (self.max_bytes,)

    def clear(self) -> None:
        with self.lock:
            self._young: _Entries = defaultdict(dict)
            self._old: _Entries = defaultdict(dict)
            self._young_bytes = 0

    def fetch(
        self, kind: str, texts: Sequence[str], compute: Callable[[list[str]], Iterable[Any]]
    ) -> list[Any]:
        """Return one reply per text, calling `compute` on those that are new."""
        replies: list[Any] = []
        for start in range(0, len(texts), _TEXTS_PER_CALL):
            with self.lock:
                replies += self._fetch(kind, texts[start : start + _TEXTS_PER_CALL], compute)
        return replies

    def fetch_by_repr(
        self, kind: str, questions: Sequence[Question], compute: Callable[[list[Question]], Any]
    ) -> list[Any]:
        """As `fetch`, for questions that are more than one text."""
        keys = list(map(repr, questions))
        by_key = dict(zip(keys, questions, strict=True))
        return self.fetch(kind, keys, lambda new: compute([by_key[key] for key in new]))

    def remember(self, kind: str, texts: Sequence[str], replies: Sequence[Any]) -> None:
        """Keep replies that came as a by-product of another query."""
        with self.lock:
            self._store(kind, dict(zip(_keys(texts), replies, strict=True)))

    def _fetch(
        self, kind: str, texts: Sequence[str], compute: Callable[[list[str]], Iterable[Any]]
    ) -> list[Any]:
        keys, young, old = _keys(texts), self._young[kind], self._old[kind]
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in young}
        found = {key: old[key] for key in missing if key in old} if old else {}
        for key in found:
            del missing[key]
        if missing:
            found.update(zip(missing, compute(list(missing.values())), strict=True))
            self.n_queries += len(missing)
        replies = [found[key] if key in found else young[key] for key in keys]
        self._store(kind, found)
        return replies

    def _store(self, kind: str, entries: dict[str | bytes, Any]) -> None:
        sample = next(iter(entries.values()), None)
        size = _ENTRY_BYTES + (len(sample) if isinstance(sample, bytes) else 0)
        self._young[kind].update(entries)
        self._young_bytes += size * len(entries)
        if self._young_bytes > self.max_bytes // 2:
            self._old, self._young, self._young_bytes = self._young, defaultdict(dict), 0


def _keys(texts: Sequence[str]) -> list[str | bytes]:
    return [text if len(text) <= _LONGEST_PLAIN_KEY else digest(text) for text in texts]


def pack(rows: NDArray[np.float64]) -> list[bytes]:
    """Store rows as bytes, which are smaller than arrays and don't keep their batch alive."""
    return [row.tobytes() for row in np.ascontiguousarray(rows, dtype=np.float64)]


def unpack(rows: list[bytes]) -> NDArray[np.float64]:
    return np.frombuffer(bytearray().join(rows)).reshape(len(rows), -1)
