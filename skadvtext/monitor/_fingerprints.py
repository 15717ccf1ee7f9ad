"""MinHash over character 4-grams: the share of equal positions estimates two texts' Jaccard."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.seeds import seed_from

N_HASHES, _GRAM, _GRAMS_AT_ONCE = 96, 4, 4096
# Derived from fixed seeds, since pickled fingerprints must mean the same in every release.
_FACTORS = np.array([seed_from("gram", at) | 1 for at in range(_GRAM)], dtype=np.uint64)
_MULTIPLIERS = np.array([seed_from("hash", at) % 2**32 | 1 for at in range(N_HASHES)], np.uint32)
# Texts that agree in all three hashes of any band are compared in full. At a similarity of 0.5,
# that finds 99% of pairs.
_HASHES_PER_BAND, _N_BANDS = 3, N_HASHES // 3
_BAND_FACTORS = np.array([seed_from("band", at) | 1 for at in range(N_HASHES)], dtype=np.uint64)
_BANDS = np.arange(_N_BANDS)


def fingerprint(text: str) -> NDArray[np.uint32]:
    plain = " ".join(text.casefold().split()).ljust(_GRAM)
    codes = np.frombuffer(plain.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.uint64)
    n = len(codes) - _GRAM + 1
    mixed = sum(codes[at : at + n] * _FACTORS[at : at + 1] for at in range(_GRAM))
    grams = (((mixed ^ (mixed >> np.uint64(29))) * _FACTORS[:1]) >> np.uint64(32)).astype(np.uint32)
    blocks = range(0, n, _GRAMS_AT_ONCE)
    smallest = [(grams[at : at + _GRAMS_AT_ONCE, None] * _MULTIPLIERS).min(axis=0) for at in blocks]
    return np.minimum.reduce(smallest)


class PrintIndex:
    """The fingerprints of the latest texts, in a ring."""

    def __init__(self, window: int, depth: int) -> None:
        self.prints = np.zeros((window, N_HASHES), dtype=np.uint16)
        # Each bucket lists places in the ring, latest first. A stale entry is only a wasted look.
        self.buckets = np.zeros((_N_BANDS, max(window, 1024), depth), dtype=np.uint32)

    def candidates(self, hashes: NDArray[np.uint32], sender: np.uint64) -> NDArray[np.uint32]:
        return np.unique(self.buckets[self._slots(hashes, sender)]) % np.uint32(len(self.prints))

    def similarities(self, hashes: NDArray[np.uint32], places: NDArray[Any]) -> NDArray[Any]:
        return (self.prints[places] == (hashes >> 8).astype(np.uint16)).sum(axis=1) / N_HASHES

    def add(self, hashes: NDArray[np.uint32], sender: np.uint64, place: int) -> None:
        slots = self._slots(hashes, sender)
        listed = self.buckets[slots]
        listed[:, 1:], listed[:, 0] = listed[:, :-1].copy(), place
        self.buckets[slots], self.prints[place] = listed, (hashes >> 8).astype(np.uint16)

    def _slots(self, hashes: NDArray[np.uint32], sender: np.uint64) -> tuple[Any, Any]:
        keys = (hashes * _BAND_FACTORS).reshape(_N_BANDS, _HASHES_PER_BAND).sum(axis=1) + sender
        return _BANDS, (keys >> np.uint64(24)) % np.uint64(self.buckets.shape[1])
