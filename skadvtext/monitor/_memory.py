"""What a monitor remembers of the latest texts, and the two ways to be a near-copy of one."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.seeds import seed_from
from skadvtext.monitor._fingerprints import PrintIndex
from skadvtext.monitor._words import Rarity, WordIndex, Words, shared

# A bucket keeps its latest texts alone, so that no traffic can make a look-up slow.
_TEXTS_PER_BUCKET, _TEXTS_PER_WORD = 4, 6
# The evidence, in nats, in the words that two texts share, and in those that several do.
_ENOUGH_EVIDENCE, _ENOUGH_IN_COMMON = 9.0, 11.0
# What each word loses since words come in phrases, and the length beyond which each loses more,
# since long texts share many by chance.
_FOR_PHRASES, _USUAL_WORDS = 2.0, 40
_COPIES_PER_COUNT = 3
_NOBODY = np.uint64(seed_from(""))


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

    def copies(self, trace: Trace, similarity: float, n_needed: int = 1) -> list[int]:
        """Return the places of near-copies of a text, and of the text itself if it is a repeat.

        Shared words count only as far as `n_needed` of the copies have the same ones. The queries
        of a search have, and texts on one topic each share others.
        """
        found = []
        if trace.fingerprint is not None:
            places = self._own(self.prints.candidates(trace.fingerprint, trace.sender), trace)
            is_copy = self.prints.similarities(trace.fingerprint, places) >= similarity
            found = places[is_copy].tolist()
        weights = np.maximum(self.rarity(trace.words) - _FOR_PHRASES, 0)
        places = self.words.candidates(trace.words, weights, trace.sender, _ENOUGH_EVIDENCE / 2)
        best = self._own(places, trace)[: 2 * self.words.buckets.shape[1]].tolist()
        evidence = {place: self._evidence(trace, weights, place) for place in best}
        alike = [place for place in best if evidence[place].sum() >= _ENOUGH_EVIDENCE]
        if len(alike) >= n_needed > 1 and trace.digest not in self.digests[alike]:
            in_common = np.sort([evidence[place] for place in alike], axis=0)[-n_needed]
            if in_common.sum() < _ENOUGH_IN_COMMON:
                del alike[1:]
        return list(dict.fromkeys(found + alike))

    def add(self, trace: Trace, is_copy: bool) -> int:
        place = int(self.n_seen[0]) % len(self.digests)
        self.digests[place], self.senders[place] = trace.digest, trace.sender
        if trace.fingerprint is None:
            self.prints.prints[place] = 0
        else:
            self.prints.add(trace.fingerprint, trace.sender, place)
        self.words.add(trace.words, trace.sender, place)
        # A search must not make its own words common, but a new topic must.
        is_counted = not is_copy or trace.digest % np.uint64(_COPIES_PER_COUNT) == 0
        if is_counted and trace.sender == _NOBODY:  # no sender may sway another's verdicts
            self.rarity.count(trace.words)
        self.n_seen += 1
        return place

    def _own(self, places: NDArray[Any], trace: Trace) -> NDArray[Any]:
        return places[(self.senders[places] == trace.sender) & (places < self.n_seen[0])]

    def _evidence(self, trace: Trace, weights: NDArray[Any], place: int) -> NDArray[Any]:
        """Return what each word of a text shows by being in another too; nothing a second time."""
        other, evidence = self.words.words(place), np.zeros(len(weights))
        places = shared(trace.words, other)
        places = places[np.unique(trace.words[places], return_index=True)[1]]
        by_chance = math.log(max(math.sqrt(len(trace.words) * len(other)) / _USUAL_WORDS, 1))
        evidence[places] = np.maximum(weights[places] - by_chance, 0)
        return evidence
