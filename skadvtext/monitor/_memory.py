"""What a monitor remembers of the latest texts, and the two ways to be a near-copy of one."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skadvtext.monitor._fingerprints import PrintIndex
from skadvtext.monitor._words import Rarity, WordIndex, Words, shared

# A bucket keeps its latest texts alone, so that no traffic can make a look-up slow.
_TEXTS_PER_BUCKET, _TEXTS_PER_WORD = 4, 6
# The evidence, in nats, that shared words must give; what each loses since words come in phrases;
# and the length beyond which each loses more, since long texts share many by chance.
_ENOUGH_EVIDENCE, _FOR_PHRASES, _USUAL_WORDS = 10.0, 2.0, 40


class Trace(NamedTuple):
    """What is kept of one text."""

    digest: np.uint64
    sender: np.uint64
    #: None for a text that is largely routine, and so is like many others as a whole.
    fingerprint: NDArray[np.uint32] | None
    words: Words


class Memory:
    def __init__(self, window: int, min_copies: int) -> None:
        self.digests, self.senders = np.zeros((2, window), dtype=np.uint64)
        self.n_seen = np.zeros(1, dtype=np.int64)
        self.prints = PrintIndex(window, max(_TEXTS_PER_BUCKET, min_copies + 1))
        self.words = WordIndex(window, max(_TEXTS_PER_WORD, min_copies + 1))
        self.rarity = Rarity()

    def copies(self, trace: Trace, similarity: float) -> list[int]:
        """Return the places of near-copies of a text, and of the text itself if it is a repeat."""
        found = []
        if trace.fingerprint is not None:
            places = self._own(self.prints.candidates(trace.fingerprint, trace.sender), trace)
            is_copy = self.prints.similarities(trace.fingerprint, places) >= similarity
            found = places[is_copy].tolist()
        weights = np.maximum(self.rarity(trace.words) - _FOR_PHRASES, 0)
        places = self.words.candidates(trace.words, weights, trace.sender, _ENOUGH_EVIDENCE / 2)
        for place in self._own(places, trace)[: 2 * self.words.buckets.shape[1]].tolist():
            if place not in found and self._evidence(trace, weights, place) >= _ENOUGH_EVIDENCE:
                found.append(place)
        return found

    def add(self, trace: Trace, is_copy: bool) -> int:
        place = int(self.n_seen[0]) % len(self.digests)
        self.digests[place], self.senders[place] = trace.digest, trace.sender
        if trace.fingerprint is None:
            self.prints.prints[place] = 0
        else:
            self.prints.add(trace.fingerprint, trace.sender, place)
        self.words.add(trace.words, trace.sender, place)
        if not is_copy:  # or a search would make its own words common
            self.rarity.count(trace.words)
        self.n_seen += 1
        return place

    def _own(self, places: NDArray[Any], trace: Trace) -> NDArray[Any]:
        return places[(self.senders[places] == trace.sender) & (places < self.n_seen[0])]

    def _evidence(self, trace: Trace, weights: NDArray[Any], place: int) -> float:
        other = self.words.words(place)
        places = shared(trace.words, other)
        distinct = dict(zip(trace.words[places].tolist(), weights[places].tolist(), strict=True))
        by_chance = math.log(max(math.sqrt(len(trace.words) * len(other)) / _USUAL_WORDS, 1))
        return sum(max(weight - by_chance, 0) for weight in distinct.values())
