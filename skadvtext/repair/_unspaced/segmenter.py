"""How unlikely a run of characters is, cut into words in the likeliest way.

A disguise breaks a word into characters that are each a rare word or none, so the run costs more
than it would with the word whole. That difference is the evidence for every guess in these scripts.
"""

from __future__ import annotations

from functools import lru_cache

import regex

from skadvtext.repair._languages import UNSPACED_SCRIPTS, frequency_bands, get_languages
from skadvtext.repair._words.lexicon import OWN_WORD
from skadvtext.text import UNSPACED

LONGEST_WORD = 6
_UNLISTED_CHARACTER = 17.0
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]++")


class Segmenter:
    def __init__(self, costs: dict[str, float]) -> None:
        #: Minus the log-probability of each word.
        self.costs = costs

    def cost(self, run: str) -> float:
        return self.before(run)[-1]

    def before(self, run: str) -> list[float]:
        """Return the cost of each beginning of the run, from the empty one to the whole."""
        costs, best = self.costs, [0.0]
        for end in range(1, len(run) + 1):
            cheapest = best[-1] + costs.get(run[end - 1], _UNLISTED_CHARACTER)
            for start in range(max(0, end - LONGEST_WORD), end - 1):
                if (cost := costs.get(run[start:end])) is not None:
                    cheapest = min(cheapest, best[start] + cost)
            best.append(cheapest)
        return best

    def after(self, run: str) -> list[float]:
        """Return the cost of each ending of the run, from the whole to the empty one."""
        costs, best = self.costs, [0.0] * (len(run) + 1)
        for start in range(len(run) - 1, -1, -1):
            best[start] = best[start + 1] + costs.get(run[start], _UNLISTED_CHARACTER)
            for end in range(start + 2, min(len(run), start + LONGEST_WORD) + 1):
                if (cost := costs.get(run[start:end])) is not None:
                    best[start] = min(best[start], best[end] + cost)
        return best


@lru_cache(maxsize=4)
def get_segmenter(codes: tuple[str, ...], vocabulary: frozenset[str]) -> Segmenter | None:
    """Return one for the languages among `codes` that need it, if there are any."""
    languages = [one for one in get_languages(codes) if one.script in UNSPACED_SCRIPTS]
    costs = {word: -OWN_WORD for word in vocabulary if _IS_UNSPACED.fullmatch(word)}
    for language in languages:
        for likelihood, words in frequency_bands(language.word_list):
            own = filter(_IS_UNSPACED.fullmatch, words)
            costs.update((word, -likelihood) for word in own if costs.get(word, 99) > -likelihood)
    return Segmenter(costs) if languages else None
