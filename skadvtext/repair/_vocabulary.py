"""The words that are ordinary in one user's traffic: given, or learned from clean texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from skadvtext._utils.repairs import Repair
from skadvtext.repair._repairer import Repairer
from skadvtext.repair._unspaced import get_segmenter
from skadvtext.repair._words import edges, get_lexicon

#: A spelling is familiar once this many distinct clean texts have it.
FAMILIAR_FROM = 3


@lru_cache(maxsize=2)
def known_words(codes: tuple[str, ...]) -> dict[str, float]:
    """Return the log-probability of each word that a disguise may hide."""
    words = get_lexicon(codes).originals
    if segmenter := get_segmenter(codes, frozenset()):
        return words | {word: -cost for word, cost in segmenter.costs.items() if len(word) > 1}
    return words


def check_vocabulary(vocabulary: Any) -> frozenset[str]:
    """Return the case-folded words of a collection of words or phrases."""
    listed = [] if vocabulary is None else vocabulary
    listed = (
        list(listed) if isinstance(listed, Iterable) and not isinstance(listed, str) else [None]
    )
    if not all(isinstance(entry, str) for entry in listed):
        raise ValueError(
            f"vocabulary must be a list of words, such as ['Xbox', 'lol'], not {vocabulary!r:.80}."
        )
    return frozenset(word for entry in listed for word in entry.casefold().split())


def count_odd_spellings(repairer: Repairer, texts: Iterable[str]) -> Counter[str]:
    """Count the distinct texts that have each spelling which the repairer would change."""
    counts: Counter[str] = Counter()
    for text in dict.fromkeys(texts):
        counts.update({spelling_of(guess, text) for guess in repairer.propose(text)})
    return counts


def spelling_of(guess: Repair, text: str) -> str:
    span = text[guess.start : guess.end]
    return span[slice(*edges(span))].casefold()


def familiar_spellings(counts: Counter[str], fewest: int = FAMILIAR_FROM) -> frozenset[str]:
    return frozenset(spelling for spelling, count in counts.items() if count >= fewest)
