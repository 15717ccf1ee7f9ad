"""The one query path: distinct texts only, a bounded cache, and a count."""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice, product
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.ragged import Ints
from skadvtext._utils.seeds import digest

Question = TypeVar("Question")
Compute = Callable[[Any], Iterable[Any]]
Replies = dict[Hashable, Any]

_MAX_BYTES = 256 * 2**20
_LONGEST_PLAIN_KEY = 200
# A key and the cache's record of it, on average, where the key is a text and where it is a number.
_ENTRY_BYTES, _NUMBERED_ENTRY_BYTES = 280, 120
_TEXTS_PER_CALL = 8192
# A text is one query, whether its label, its logits or both are asked for.
_SAME_QUERY = {"labels": "logits", "logits": "labels", "log_odds": "labels"}


class KeyedTexts(Sequence[Any]):
    """Texts that can be told apart, and picked from, without being made into strings."""

    @abstractmethod
    def cache_keys(self) -> list[Any]: ...

    @abstractmethod
    def take(self, places: Ints) -> Self: ...


class ReplyCache:
    """Remember a model's replies by kind and text.

    Replies go into a recent half. When that is full it becomes the older half, and what the older
    half held is dropped, unless it has been used since.
    """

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
        with self._entries_lock:
            self._recent = defaultdict[str, Replies](dict)
            self._older = defaultdict[str, Replies](dict)
            self._recent_bytes = 0

    def fetch(self, kind: str, texts: Sequence[str], compute: Compute) -> list[Any]:
        """Return one reply per text, calling `compute` on those that are new."""
        replies: list[Any] = []
        for start in range(0, len(texts), _TEXTS_PER_CALL):
            with self.lock:
                replies += self.fetch_batch(kind, texts[start : start + _TEXTS_PER_CALL], compute)
        return replies

    def fetch_batch(self, kind: str, texts: Sequence[str], compute: Compute) -> list[Any]:
        """As `fetch`, in one call, for a caller that decides itself how many may run at once."""
        keys = _keys_of(texts)
        replies = self._look_up(kind, keys)
        if new := {keys[at]: at for at, reply in enumerate(replies) if reply is None}:
            found = dict(zip(new, compute(some_of(texts, list(new.values()))), strict=True))
            self._keep(kind, found, counted=True)
            return list(map(found.get, keys, replies))
        return replies

    def fetch_by_repr(
        self, kind: str, questions: Sequence[Question], compute: Callable[[list[Question]], Any]
    ) -> list[Any]:
        """As `fetch`, for questions that are more than one text."""
        keys = list(map(repr, questions))
        by_key = dict(zip(keys, questions, strict=True))
        return self.fetch(kind, keys, lambda new: compute([by_key[key] for key in new]))

    def at_hand(self, kind: str, texts: Sequence[str]) -> list[Any]:
        """Return each text's reply, or None if there is none yet."""
        return self._look_up(kind, _keys_of(texts))

    def known(self, kind: str, texts: Sequence[str]) -> dict[str, Any]:
        """Return the replies that are at hand, by text."""
        replies = zip(texts, self.at_hand(kind, texts), strict=True)
        return {text: reply for text, reply in replies if reply is not None}

    def remember(self, kind: str, texts: Sequence[str], replies: Sequence[Any]) -> None:
        """Keep replies that came as a by-product of another query, and so don't count."""
        self._keep(kind, dict(zip(_keys_of(texts), replies, strict=True)), counted=False)

    def forget(self, texts: Sequence[str]) -> None:
        with self._entries_lock:
            for key, half in product(_keys_of(texts), self._halves):
                for replies in half.values():
                    replies.pop(key, None)

    def _look_up(self, kind: str, keys: list[Hashable]) -> list[Any]:
        with self._entries_lock:
            recent, older = self._recent[kind], self._older[kind]
            replies = list(map(recent.get, keys))
            used_again = {key: older[key] for key in older.keys() & keys if key not in recent}
        if not used_again:
            return replies
        self._keep(kind, used_again, counted=False)
        return list(map(used_again.get, keys, replies))

    def _keep(self, kind: str, replies: Replies, *, counted: bool) -> None:
        if not replies:
            return
        size, half = _size(*next(iter(replies.items()))), self.max_bytes // 2
        with self._entries_lock:
            if counted:
                twins = (entries[_SAME_QUERY.get(kind, "")] for entries in self._halves)
                asked = set().union(*(one.keys() & replies.keys() for one in twins))
                self.n_queries += len(replies) - len(asked)
            waiting, left = iter(replies.items()), len(replies)
            while left:
                if self._recent_bytes + size > half:
                    self._older, self._recent = self._recent, defaultdict(dict)
                    self._recent_bytes = 0
                fitting = min(left, max(1, (half - self._recent_bytes) // size))
                self._recent[kind].update(islice(waiting, fitting))
                self._recent_bytes += fitting * size
                left -= fitting

    @property
    def _halves(self) -> tuple[dict[str, Replies], ...]:
        return self._recent, self._older


def some_of(texts: Sequence[Any], places: Sequence[int] | Ints) -> Sequence[Any]:
    if isinstance(texts, KeyedTexts):
        return texts.take(np.asarray(places, np.int64))
    return [texts[at] for at in places]


def _keys_of(texts: Sequence[Any]) -> list[Hashable]:
    return texts.cache_keys() if isinstance(texts, KeyedTexts) else list(map(_key, texts))


def _key(text: str | tuple[str, str]) -> Hashable:
    if isinstance(text, tuple):
        return b"".join(map(digest, text))
    return text if len(text) <= _LONGEST_PLAIN_KEY else digest(text)


def _size(key: Hashable, reply: Any) -> int:
    entry = _NUMBERED_ENTRY_BYTES if type(key) is int else _ENTRY_BYTES
    return entry + (len(reply) if type(reply) is bytes else 0)


def pack(rows: NDArray[np.float64]) -> list[bytes]:
    """Store rows as bytes, which are smaller than arrays and don't keep their batch alive."""
    rows = np.ascontiguousarray(rows, dtype=np.float64)
    packed: list[bytes] = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel().tolist()
    return packed


def unpack(rows: list[bytes]) -> NDArray[np.float64]:
    return np.frombuffer(bytearray().join(rows)).reshape(len(rows), -1)
