"""Draw the texts whose true class would tell a guard most, from a stream of any length.

The threshold is decided among the highest scores, so a text's chance falls with its rank. It
depends on nothing else, which is why `fit` needs only the decisions and not the chances.
"""

from __future__ import annotations

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.seeds import digest

# A text's chance is in proportion to 1 / (its rank + this), or + this share of all the texts.
_HEAD, _HEAD_SHARE = 30, 0.005
# Ranks change as texts come, so this many times the sample are kept until the end.
_SPARE = 4


class Sampler:
    def __init__(self, size: int, seed: int) -> None:
        self.size, self.seed = size, seed
        self._scores, self._lots = array("d"), array("d")
        self._held: dict[float, tuple[float, Any]] = {}
        self._ranked: NDArray[np.float64] = np.empty(0)
        self._worst_held = np.inf

    def add(self, key: str, score: float, item: Any) -> None:
        """Offer an item. Of those with one key, only the first can be drawn."""
        lot = int.from_bytes(digest(f"{self.seed} {key}")[:6]) / 2**48
        self._scores.append(score)
        self._lots.append(lot)
        if self._priority(score, lot) <= self._worst_held:
            self._held.setdefault(lot, (score, item))
        if len(self._held) > max(2 * _SPARE * self.size, len(self._scores) / 50):
            self._held = {lot: self._held[lot] for lot in self._best(_SPARE * self.size)}
            priorities = (self._priority(one, lot) for lot, (one, _) in self._held.items())
            self._worst_held = max(priorities, default=-np.inf)

    def drawn(self) -> list[Any]:
        """Return the sample in a random order, so that its first part is a sample too."""
        lots = sorted(self._best(self.size), key=lambda lot: digest(str(lot)))
        return [self._held[lot][1] for lot in lots]

    def _best(self, n: int) -> list[float]:
        _, firsts = np.unique(np.array(self._lots), return_index=True)
        self._ranked = np.sort(np.array(self._scores)[firsts])
        return sorted(self._held, key=lambda lot: self._priority(self._held[lot][0], lot))[:n]

    def _priority(self, score: float, lot: float) -> float:
        """The lowest are drawn. Equal scores share the rank in their middle."""
        n, ranked = len(self._ranked), self._ranked
        rank = n - (ranked.searchsorted(score) + ranked.searchsorted(score, "right")) / 2
        return float(lot * (rank + max(_HEAD, _HEAD_SHARE * n)))
