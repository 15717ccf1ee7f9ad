"""The one query path: distinct texts only, a bounded cache, and a count."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from skadvtext._utils.seeds import digest

Question = TypeVar("Question")
Compute = Callable[[list[str]], Iterable[Any]]

_MAX_BYTES = 256 * 2**20
_LONGEST_PLAIN_KEY = 200
_ENTRY_BYTES = 500  # a key and the cache's records of it, on average
_TEXTS_PER_CALL = 8192
# A text is one query, whether its label, its logits or both are asked for.
_SAME_QUERY = {"labels": "logits", "logits": "labels", "log_odds": "labels"}


class ReplyCache:
    """Remember a model's replies by kind and text, dropping the least recently used."""

    def __init__(self, max_bytes: int = _MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self.n_queries = 0
        # Held while the model runs: tokenizers, hooks and users' functions aren't thread-safe.
        self.lock = threading.RLock()
        self._entries_lock = threading.Lock()
        self.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        return ReplyCache, (self.max_bytes,)

    def clear(self) -> None:
        self._entries: LRUCache[tuple[str, str | bytes], Any] = LRUCache(self.max_bytes, _size)

    def fetch(self, kind: str, texts: Sequence[str], compute: Compute) -> list[Any]:
        """Return one reply per text, calling `compute` on those that are new."""
        replies: list[Any] = []
        for start in range(0, len(texts), _TEXTS_PER_CALL):
            with self.lock:
                replies += self.fetch_batch(kind, texts[start : start + _TEXTS_PER_CALL], compute)
        return replies

    def fetch_batch(self, kind: str, texts: Sequence[str], compute: Compute) -> list[Any]:
        """As `fetch`, in one call, for a caller that decides itself how many may run at once."""
        found = self.known(kind, texts)
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            replies = list(compute(new))
            found.update(zip(new, replies, strict=True))
            self.remember(kind, new, replies, counted=True)
        return [found[text] for text in texts]

    def fetch_by_repr(
        self, kind: str, questions: Sequence[Question], compute: Callable[[list[Question]], Any]
    ) -> list[Any]:
        """As `fetch`, for questions that are more than one text."""
        keys = list(map(repr, questions))
        by_key = dict(zip(keys, questions, strict=True))
        return self.fetch(kind, keys, lambda new: compute([by_key[key] for key in new]))

    def known(self, kind: str, texts: Sequence[str]) -> dict[str, Any]:
        """Return the replies that are at hand."""
        with self._entries_lock:
            entries = self._entries
            return {text: entries[key] for text in texts if (key := (kind, _key(text))) in entries}

    def remember(
        self, kind: str, texts: Sequence[str], replies: Sequence[Any], *, counted: bool = False
    ) -> None:
        """Keep replies. Those that are not `counted` came as a by-product of another query."""
        with self._entries_lock:
            entries, twin = self._entries, _SAME_QUERY.get(kind, "")
            for key, reply in zip(map(_key, texts), replies, strict=True):
                self.n_queries += counted and (twin, key) not in entries
                entries[kind, key] = reply


def _key(text: str | tuple[str, str]) -> str | bytes:
    if isinstance(text, tuple):
        return b"".join(map(digest, text))
    return text if len(text) <= _LONGEST_PLAIN_KEY else digest(text)


def _size(reply: Any) -> int:
    return _ENTRY_BYTES + (len(reply) if type(reply) is bytes else 0)


def pack(rows: NDArray[np.float64]) -> list[bytes]:
    """Store rows as bytes, which are smaller than arrays and don't keep their batch alive."""
    return [row.tobytes() for row in np.ascontiguousarray(rows, dtype=np.float64)]


def unpack(rows: list[bytes]) -> NDArray[np.float64]:
    return np.frombuffer(bytearray().join(rows)).reshape(len(rows), -1)
