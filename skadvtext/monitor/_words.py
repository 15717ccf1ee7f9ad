"""The words that two texts share, in the same order, whatever else either of them holds."""

from __future__ import annotations

import zlib
from functools import lru_cache
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from skadvtext.repair import skeleton
from skadvtext.text import WITHOUT_SPACES

#: A hash for each word. Its lowest bits hold the word's length, which is a first guess at rarity.
Words = NDArray[np.uint32]

MOST_WORDS = 10_000
_TOKEN = regex.compile(rf"[{WITHOUT_SPACES}]|[^\s{WITHOUT_SPACES}]{{1,60}}")
_LENGTH_BITS = 3
# By its length, the share of texts taken to have a word, and how many texts that guess is worth.
_PRIOR_SHARES, _PRIOR_TEXTS = np.array([1, 0.2, 0.15, 0.08, 0.02, 0.005, 0.002, 0.002]), 200
_N_COUNTERS, _HALVED_AT, _RAREST = 2**18, 50_000, 7.0
_WORDS_PER_TEXT, _BUCKETS_PER_TEXT = 32, 6
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def words_of(folded: str) -> Words:
    """Return the words by their skeletons, which leet, case and stretching leave the same."""
    tokens = folded.split() if folded.isascii() else _TOKEN.findall(folded)
    if len(tokens) > MOST_WORDS:
        del tokens[MOST_WORDS // 2 : -MOST_WORDS // 2]
    return np.array([key for token in tokens if (key := _hash(token[:60]))], dtype=np.uint32)


@lru_cache(maxsize=50_000)
def _hash(token: str) -> int:
    bones = token if token.isdecimal() else skeleton(token)
    length = min(len(bones), 2**_LENGTH_BITS - 1)
    return (zlib.crc32(bones.encode()) >> _LENGTH_BITS << _LENGTH_BITS | length) if bones else 0


def shared(words: Words, other: Words) -> NDArray[np.intp]:
    """Return the places in `words` of the longest sequence that `other` has too."""
    blocks = LCSseq.editops(words.tolist(), other.tolist()).as_matching_blocks()
    return np.array([at for one in blocks for at in range(one.a, one.a + one.size)], dtype=np.intp)


class Rarity:
    """How few of the recent texts have each word."""

    def __init__(self) -> None:
        #: The last counts the texts.
        self.counts = np.zeros(_N_COUNTERS + 1, dtype=np.uint16)

    def __call__(self, words: Words) -> NDArray[np.float64]:
        """Return minus the log of each word's share."""
        prior = _PRIOR_TEXTS * _PRIOR_SHARES[words % 2**_LENGTH_BITS]
        # A word that two texts share was counted for the first of them.
        others = np.maximum(self.counts[_counters(words)], 1) - 1
        shares = (others + prior) / (int(self.counts[-1]) + _PRIOR_TEXTS)
        return np.minimum(-np.log(shares), _RAREST)

    def count(self, words: Words) -> None:
        self.counts[_counters(words)] += 1  # once for a word, however often it is there
        self.counts[-1] += 1
        if self.counts[-1] >= _HALVED_AT:
            self.counts //= 2


def _counters(words: Words) -> Words:
    return (words >> _LENGTH_BITS) % _N_COUNTERS


class WordIndex:
    """The words of the latest texts, in a ring, and the latest texts that have each word."""

    def __init__(self, window: int, depth: int) -> None:
        self.ring = np.zeros(window * _WORDS_PER_TEXT + 4 * MOST_WORDS, dtype=np.uint32)
        #: Where each text's words start and end, counted as if the ring had no end.
        self.bounds = np.zeros((window, 2), dtype=np.int64)
        self.n_words = np.zeros(1, dtype=np.int64)
        self.buckets = np.zeros((max(window * _BUCKETS_PER_TEXT, 2**14), depth), dtype=np.uint32)

    def candidates(
        self, words: Words, weights: NDArray[Any], sender: np.uint64, least: float
    ) -> NDArray[np.intp]:
        """Return the places of the texts that may share words of this weight, best first."""
        slots, first = np.unique(self._slots(words, sender), return_index=True)
        listed = self.buckets[slots]
        places, inverse = np.unique(listed.ravel(), return_inverse=True)
        totals = np.bincount(inverse, np.repeat(weights[first], listed.shape[1]), len(places))
        found = np.flatnonzero((totals >= least) & (places > 0))
        best_first = places[found[np.argsort(-totals[found], kind="stable")]]
        return (best_first.astype(np.intp) - 1) % len(self.bounds)

    def words(self, place: int) -> Words:
        start, end = self.bounds[place].tolist()
        if start < self.n_words[0] - len(self.ring):  # long texts have taken its room
            return self.ring[:0]
        return self.ring.take(np.arange(start, min(end, start + MOST_WORDS)), mode="wrap")

    def add(self, words: Words, sender: np.uint64, place: int) -> None:
        start = int(self.n_words[0])
        self.bounds[place] = start, start + len(words)
        self.ring[np.arange(start, start + len(words)) % len(self.ring)] = words
        self.n_words += len(words)
        slots = self._slots(words, sender)
        listed = self.buckets[slots]
        listed[:, 1:], listed[:, 0] = listed[:, :-1].copy(), place + 1  # 0 is an empty entry
        self.buckets[slots] = listed

    def _slots(self, words: Words, sender: np.uint64) -> NDArray[np.uint64]:
        mixed = (words.astype(np.uint64) ^ sender) * _MIXER
        return (mixed >> np.uint64(32)) % np.uint64(len(self.buckets))
