"""Sort texts into groups of near-copies, as they come."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext.monitor._fingerprints import PrintIndex, fingerprint
from skadvtext.repair import skeleton

# Stricter than the monitor's, since one decision is made for a whole group.
_SIMILARITY, _DEPTH, _FIRST_ROOM = 0.6, 3, 1024
_ANYONE = np.uint64(0)


class CopyFinder:
    """Number the groups. A text is compared with each one's first, so no group drifts."""

    def __init__(self, firsts: Iterable[NDArray[np.uint32]] = ()) -> None:
        self.firsts = list(firsts)
        self._index = PrintIndex(max(_FIRST_ROOM, 2 * len(self.firsts)), _DEPTH)
        for number, hashes in enumerate(self.firsts):
            self._index.add(hashes, _ANYONE, number)

    def __reduce__(self) -> tuple[Any, ...]:
        return CopyFinder, (self.firsts,)

    def group_of(self, text: str) -> int:
        """Return the number of a text's group, which is the next one if it is like no other."""
        hashes = fingerprint(skeleton(text) or text)
        places = self._index.candidates(hashes, _ANYONE)
        similarities = self._index.similarities(hashes, places)
        if self.firsts and similarities.max() >= _SIMILARITY:
            return int(places[similarities.argmax()])
        if len(self.firsts) == len(self._index.prints):
            self._index = CopyFinder(self.firsts)._index
        self._index.add(hashes, _ANYONE, len(self.firsts))
        self.firsts.append(hashes)
        return len(self.firsts) - 1
