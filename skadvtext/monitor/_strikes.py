"""Count each sender's recent texts that were stopped, in this process or in a store."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence

from cachetools import LRUCache

#: How long a strike counts, in seconds, and how many are counted.
RECENT, MOST_STRIKES = 3600, 100


class Strikes:
    def __init__(self, most_senders: int) -> None:
        self._times: LRUCache[bytes, deque[float]] = LRUCache(most_senders)

    def count(self, senders: Sequence[bytes], are_stopped: Sequence[bool]) -> list[int]:
        now, counts = time.time(), []
        for sender, is_stopped in zip(senders, are_stopped, strict=True):
            if is_stopped:
                self._times.setdefault(sender, deque(maxlen=MOST_STRIKES)).append(now)
            counts.append(sum(then > now - RECENT for then in self._times.get(sender, ())))
        return counts
