"""The words that are ordinary in one user's traffic: given, or learned from clean texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from skadvtext.repair._base import Repairer
from skadvtext.repair._words import edges

#: A spelling is familiar once this many distinct clean texts have it.
FAMILIAR_FROM = 3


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
        spans = {text[one.start : one.end] for one in repairer.propose(text)}
        counts.update({span[slice(*edges(span))].casefold() for span in spans})
    return counts


def familiar_spellings(counts: Counter[str], fewest: int = FAMILIAR_FROM) -> frozenset[str]:
    return frozenset(spelling for spelling, count in counts.items() if count >= fewest)
