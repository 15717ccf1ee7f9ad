"""What a monitor remembers of the latest texts, and the two ways to be a near-copy of one."""

from __future__ import annotations

import math
from functools import reduce
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.seeds import seed_from
from skadvtext.monitor._fingerprints import PrintIndex, fingerprint
from skadvtext.monitor._routine import Routine
from skadvtext.monitor._words import Rarity, WordIndex, Words, shared, words_of

# A bucket keeps its latest texts alone, so that no traffic can make a look-up slow.
_TEXTS_PER_BUCKET, _TEXTS_PER_WORD = 4, 6
# The evidence, in nats, in the words that two near-copies share.
_ENOUGH_EVIDENCE = 9.0
# A text with less than this share of words of its own is not compared as a whole.
_OWN_SHARE = 2 / 3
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


def trace_of(text: str, folded: str, sender: Any, routine: Routine) -> Trace:
    own = routine.without(words := words_of(folded))
    whole = fingerprint(folded) if len(own) >= _OWN_SHARE * len(words) else None
    return Trace(np.uint64(seed_from(text)), np.uint64(seed_from(sender)), whole, own)


class _Overlap(NamedTuple):
    """What a text shares with an earlier one."""

    total: float
    place: int
    #: What each of its words shows by being in the other too, and the places of those that are.
    evidence: NDArray[np.float64]
    shared: NDArray[np.intp]


class Copies(NamedTuple):
    #: The places of the texts that are like it as a whole.
    whole: list[int]
    by_words: list[_Overlap]

    @property
    def places(self) -> list[int]:
        return list(dict.fromkeys(self.whole + [one.place for one in self.by_words]))

    def score(self, n_needed: int) -> float:
        """Weigh the words that the closest copies all share with the text.

        The tries of a search share the same words, and texts on one topic each share others. So the
        evidence counts by how much of each overlap is common to them all.
        """
        if len(self.by_words) < n_needed:
            return 0.0
        closest = nlargest(n_needed, self.by_words, key=lambda one: one.total)
        n_common = len(reduce(np.intersect1d, [one.shared for one in closest]))
        evidence = np.min([one.evidence for one in closest], axis=0).sum() + _FOR_PHRASES * n_common
        return float(evidence * (n_common / np.mean([len(one.shared) for one in closest])) ** 2)


class Memory:
    def __init__(self, window: int, min_copies: int) -> None:
        self.digests, self.senders = np.zeros((2, window), dtype=np.uint64)
        self.n_seen = np.zeros(1, dtype=np.int64)
        self.prints = PrintIndex(window, max(_TEXTS_PER_BUCKET, min_copies + 1))
        self.words = WordIndex(window, max(_TEXTS_PER_WORD, min_copies + 1))
        self.rarity = Rarity()

    def observe(self, trace: Trace, similarity: float, n_needed: int) -> tuple[float, bool | None]:
        """Return a text's score, and whether it was kept as a copy: None for an exact repeat."""
        copies = self.copies(trace, similarity)
        if trace.digest in self.digests[copies.places]:
            return 0.0, None
        is_many = len(set(self.digests[copies.whole].tolist())) >= n_needed
        self.add(trace, bool(copies.places))
        return math.inf if is_many else copies.score(n_needed), bool(copies.places)

    def copies(self, trace: Trace, similarity: float) -> Copies:
        """Return the near-copies of a text, and the text itself if it is a repeat."""
        whole = []
        if trace.fingerprint is not None:
            places = self._own(self.prints.candidates(trace.fingerprint, trace.sender), trace)
            is_copy = self.prints.similarities(trace.fingerprint, places) >= similarity
            whole = places[is_copy].tolist()
        weights = np.maximum(self.rarity(trace.words) - _FOR_PHRASES, 0)
        places = self.words.candidates(trace.words, weights, trace.sender, _ENOUGH_EVIDENCE / 2)
        best = self._own(places, trace)[: 2 * self.words.buckets.shape[1]].tolist()
        overlaps = [self._overlap(trace, weights, place) for place in best]
        alike = {
            int(self.digests[one.place]): one for one in overlaps if one.total >= _ENOUGH_EVIDENCE
        }
        return Copies(whole, list(alike.values()))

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

    def _overlap(self, trace: Trace, weights: NDArray[Any], place: int) -> _Overlap:
        """A word shows nothing a second time."""
        other, evidence = self.words.words(place), np.zeros(len(weights))
        places = shared(trace.words, other)
        firsts = places[np.unique(trace.words[places], return_index=True)[1]]
        by_chance = math.log(max(math.sqrt(len(trace.words) * len(other)) / _USUAL_WORDS, 1))
        evidence[firsts] = np.maximum(weights[firsts] - by_chance, 0)
        return _Overlap(float(evidence.sum()), place, evidence, firsts)
