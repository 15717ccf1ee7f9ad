"""The two repairers of format 1."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import pairwise

from skadvtext.perturb import log_frequency, match_case
from skadvtext.repair import LOG_BILLION, Repair, Repairer, content_words, origins
from skadvtext.text import Word, split_words

_MOST_SUSPECTS = 200
# In the units of `log_frequency`: about one use in ten million words.
_RAREST_ORIGIN = 4.5


@dataclass(frozen=True)
class WordOriginRepairer(Repairer):
    """A word may be one edit from another, or a rarer WordNet synonym of it."""

    def propose(self, text: str) -> Iterator[Repair]:
        for word in rarest_words(split_words(text)):
            oddness = LOG_BILLION - log_frequency(word.text)
            for origin in origins(word.text):
                replacement = match_case(origin.word, word.text)
                likelihood = log_frequency(replacement) - LOG_BILLION
                plausibility = oddness + likelihood + origin.log_chance
                yield Repair(word.start, word.end, replacement, plausibility, origin.kind)


@dataclass(frozen=True)
class SplitWordRepairer(Repairer):
    """A space may have cut a word in two, if the whole is commoner than a part."""

    def propose(self, text: str) -> Iterator[Repair]:
        for first, second in pairwise(split_words(text)):
            both = text[first.start : second.end]
            word = both.replace(" ", "", 1)
            rarer_part = min(map(log_frequency, both.split(" ", 1)))
            if word.isalpha() and log_frequency(word) > max(_RAREST_ORIGIN, rarer_part):
                parts = log_frequency(first.text) + log_frequency(second.text) - LOG_BILLION
                plausibility = log_frequency(word) - parts - math.log(4 * len(word) + 4)
                yield Repair(first.start, second.end, word, plausibility, "spaced")


def rarest_words(words: Sequence[Word]) -> list[Word]:
    """Return the words to examine, in the text's order: in a long text, only the rarest."""
    chosen = nsmallest(_MOST_SUSPECTS, content_words(words), key=lambda w: log_frequency(w.text))
    return sorted(chosen, key=lambda word: word.start)
