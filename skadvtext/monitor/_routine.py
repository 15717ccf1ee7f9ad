"""The wording that honest texts have in common: templates, signatures, and what is quoted."""

from __future__ import annotations

import numpy as np

from skadvtext.monitor._words import WordIndex, Words, shared

_MOST_WORDINGS, _WORDINGS_PER_WORD = 10_000, 8
_ANYONE = np.uint64(0)
# A text has a wording if it has this share of its words: the others may be a slot's.
_ENOUGH, _MOST_TRIED = 0.7, 6


class Routine(WordIndex):
    def __init__(self) -> None:
        super().__init__(_MOST_WORDINGS, _WORDINGS_PER_WORD)
        self.n_wordings = np.zeros(1, dtype=np.int64)

    def learn(self, wording: Words) -> None:
        if len(wording):
            self.add(wording, _ANYONE, int(self.n_wordings[0]) % _MOST_WORDINGS)
            self.n_wordings += 1

    def without(self, words: Words) -> Words:
        """Return the words of a text that belong to no routine wording."""
        if not self.n_wordings[0]:
            return words
        is_kept, ones = np.ones(len(words), dtype=bool), np.ones(len(words))
        for place in self.candidates(words, ones, _ANYONE, min(2, len(words) / 2))[:_MOST_TRIED]:
            wording = self.words(place)
            if len(places := shared(words, wording)) >= _ENOUGH * min(len(wording), len(words)):
                is_kept[places] = False
        return words[is_kept]
