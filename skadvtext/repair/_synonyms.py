"""Real words that a program put in another's place."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from heapq import nlargest, nsmallest
from pathlib import Path
from typing import Any, NamedTuple

from skadvtext._utils.repairs import Repair
from skadvtext.perturb import (
    log_frequency,
    match_case,
    neighbor_list,
    parts_of_speech,
    read_word_lists,
    synonyms,
    usual_form,
)
from skadvtext.repair._failures import fails_alone
from skadvtext.repair._languages import check_languages
from skadvtext.repair._repairer import Repairer
from skadvtext.repair._vocabulary import check_vocabulary
from skadvtext.repair._word_origins import (
    LOG_BILLION,
    Origin,
    content_words,
    origins,
    synonym_origins,
)
from skadvtext.repair._words import get_lexicon, plain_words
from skadvtext.text import Word

# In the units of `log_frequency`: a word that no list has is about as rare as the rarest listed.
_UNLISTED, _USUAL = 2.0, 10.0
# A long text has far more of both than could ever be asked about.
_MOST_SUSPECTS, _MOST_GUESSES = 24, 200
# No list counts compounds. One is taken to be this much rarer than its rarest part.
_RARER_THAN_A_PART = 5.0
_COMPOUND = re.compile(r"(?<![\w#@/-])[a-zA-Z]{1,25}(?:-[a-zA-Z]{1,25}){1,3}(?![\w-])")


class Swap(NamedTuple):
    """A word that may have been put in another's place."""

    word: Word
    origin: str
    #: The log-probability that an attack on the origin gives the word.
    log_chance: float
    kind: str
    #: By how many nats the word is rarer than its origin.
    rarer: float

    @property
    def plausibility(self) -> float:
        return self.rarer + self.log_chance

    def repair(self) -> Repair:
        text, start, end = self.word
        kind = "slip" if self.kind == "typo" else self.kind
        return Repair(start, end, match_case(self.origin, text), self.plausibility, kind)


@dataclass(frozen=True)
class SynonymRepairer(Repairer):
    """Guess that an English word was a commoner WordNet synonym, or a word one letter away.

    Parameters
    ----------
    language : str or list of str, default="en"
        Language codes. A word is as rare as it is in the one where it is commonest.
    vocabulary : collection of str, optional
        Words to leave alone.

    Examples
    --------
    >>> "wonderful" in {repair.replacement for repair in SynonymRepairer().propose("so rattling")}
    True
    """

    language: str | tuple[str, ...] = "en"
    vocabulary: Collection[str] | None = field(default=None, repr=False)

    is_slow = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", check_languages(self.language))
        object.__setattr__(self, "vocabulary", check_vocabulary(self.vocabulary))

    @fails_alone
    def propose(self, text: str) -> Iterator[Repair]:
        likeliest = nlargest(_MOST_GUESSES, self.swaps(text), key=lambda s: (s.plausibility, s))
        return (swap.repair() for swap in likeliest)

    def swaps(self, text: str) -> Iterator[Swap]:
        # Each word's origins in turn.
        known = get_lexicon(self.language).known
        for word in suspects(text):
            if (form := usual_form(word.text)) not in (self.vocabulary or ()):
                rarest = min(known.get(part, -math.inf) for part in form.split("-")) + LOG_BILLION
                written = max(rarest - _RARER_THAN_A_PART * ("-" in form), _UNLISTED)
                for origin, log_chance, kind in self._origins(word):
                    yield Swap(word, origin, log_chance, kind, log_frequency(origin) - written)

    def _origins(self, word: Word) -> Collection[Origin]:
        return _compound_origins(word.text) if "-" in word.text else origins(word.text)


@dataclass(frozen=True)
class NeighborRepairer(SynonymRepairer):
    """Guess that an English word was one of which it is a counter-fitted neighbour.

    These are the replacements of TextFooler and the genetic attacks. The list of Jia et al. (2019)
    is downloaded on first use. The parameters are those of :class:`SynonymRepairer`.
    """

    def _origins(self, word: Word) -> Collection[Origin]:
        return self._reversed.get(word.text.lower(), ())

    @cached_property
    def _reversed(self) -> dict[str, list[Origin]]:
        return _reversed_list(neighbor_list())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_reversed"}


@lru_cache(maxsize=1)  # several repairers ask about one text in turn
def suspects(text: str) -> list[Word]:
    """Return the words that may have been put in: in a long text, the rarest that are no names."""
    compounds = [Word(found[0], *found.span()) for found in _COMPOUND.finditer(text)]
    words = content_words(plain_words(text)) + [one for one in compounds if synonyms(one.text)]
    if len(words) > _MOST_SUSPECTS:
        words = nsmallest(_MOST_SUSPECTS, words, key=lambda word: _commonness(word.text))
    return sorted(words, key=lambda word: word.start)


@lru_cache(maxsize=100_000)
def _commonness(word: str) -> float:
    is_name = not word.islower() and not parts_of_speech(word.lower())
    return log_frequency(word) + _USUAL * is_name


@lru_cache(maxsize=10_000)
def _compound_origins(word: str) -> list[Origin]:
    return [origin for origin in synonym_origins(word) if origin.word != word.lower()]


@lru_cache(maxsize=1)
def _reversed_list(path: Path) -> dict[str, list[Origin]]:
    found = defaultdict(list)
    for word, neighbors in read_word_lists(path).items():
        for neighbor in neighbors if log_frequency(word) else ():
            found[neighbor].append(Origin(word, -math.log(len(neighbors)), "synonym"))
    return dict(found)
