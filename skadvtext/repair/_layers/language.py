"""Tell language from what a key, a hash or a wrong guess decodes to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import regex

from skadvtext.repair._languages import UNSPACED_SCRIPTS, frequency_bands, get_languages
from skadvtext.repair._words.lexicon import OWN_WORD
from skadvtext.text import UNSPACED

WORD = re.compile(r"[^\W\d_]+")
# What a string of random letters costs, in nats. A listed word is evidence by what it saves.
_UNLISTED_WORD, _UNLISTED_LETTER = 4.0, 2.6
_WORDS_PER_LIST = 40_000
_FLUENT_PER_LETTER, _FLUENT_WORD = 0.35, 2.5
_WORDLIKE = regex.compile(r"(?<!\S)(?=\S{0,4}\p{L})\S{1,24}+(?!\S)")
_PLAIN_WORD = regex.compile(
    r"(?<!\S)[\"'(]?+[\p{L}\p{M}\p{N}'\u2019$@*-]{1,24}+[.,:!?\"')]*+(?!\S)"
)
_MAY_BE_JUNK = re.compile(
    r"(?<!\S)(?![#@]|https?:)[!-~]{24,}+|&#\w++;|(?:(?<!\w)(?=\w?\d)\w{2,4}+\W{1,2}+){8,}+"
)
_SHORTEST_UNLISTED, _IN_PROSE = 14, 0.7
_UNSPACED = regex.compile(f"[{UNSPACED}]{{3}}")


class Words:
    """The commonest words of some languages. English is among them, as it is in most traffic."""

    def __init__(self, codes: tuple[str, ...], vocabulary: frozenset[str]) -> None:
        self.codes, self.vocabulary = codes, vocabulary

    @cached_property
    def costs(self) -> dict[str, float]:
        """Minus the log-probability of each word, commonest first."""
        spaced = (one for one in get_languages(self.codes) if one.script not in UNSPACED_SCRIPTS)
        listed = [(-OWN_WORD, word.lower()) for word in self.vocabulary]
        for name in {"en", *(one.word_list for one in spaced)}:
            listed += islice(_ranked(name), _WORDS_PER_LIST)
        costs: dict[str, float] = {}
        for cost, word in sorted(listed):
            costs.setdefault(word, cost)
        return costs

    @cached_property
    def beginnings(self) -> set[str]:
        found, longest = set[str](), set(self.costs)
        while longest:
            found |= longest
            longest = {word[:-1] for word in longest} - found
        return found

    def saving(self, word: str) -> float:
        """Return how many nats likelier a word is than so many random letters."""
        return self._savings.get(word.lower(), 0.0)

    @cached_property
    def _savings(self) -> dict[str, float]:
        return {
            word: max(_UNLISTED_WORD + _UNLISTED_LETTER * len(word) - cost, 0.0)
            for word, cost in self.costs.items()
            if len(word) > 1
        }

    def fluency(self, text: str) -> float:
        return sum(filter(None, map(self._savings.get, map(str.lower, WORD.findall(text)))))

    def is_fluent(self, text: str) -> bool:
        n_letters = sum(map(str.isalpha, text))
        return self.fluency(text) > max(_FLUENT_PER_LETTER * n_letters, _FLUENT_WORD)

    def junk(self, text: str) -> int:
        """Return how many characters are in long tokens, or rows of bytes, that are no language."""
        return sum(len(run) for run in _MAY_BE_JUNK.findall(text) if not self.is_fluent(run))

    def is_like_language(self, text: str) -> bool:
        """The words of a decoded text may be disguised, or of a language that was not named."""
        if len(list(islice(_WORDLIKE.finditer(text), 2))) < 2:
            is_credential = text.count(":") == 1 and len(text.split()) == 1
            return bool(_UNSPACED.search(text)) or (self.is_fluent(text) and not is_credential)
        return len(text) >= _SHORTEST_UNLISTED or self.is_fluent(text)


def is_prose(text: str, fewest_words: int) -> bool:
    """Return whether a text is mostly words, and not code."""
    words = _PLAIN_WORD.findall(text)
    n_with_letters = sum(1 for word in words if WORD.search(word))
    is_spaced = n_with_letters >= fewest_words and len(words) >= _IN_PROSE * len(text.split())
    return is_spaced or len(_UNSPACED.findall(text)) > 2


def best_runs(gains: Sequence[float], bar: float, dip: float) -> Iterable[tuple[int, int]]:
    """Yield the first and one past the last place of each run whose gains add up to over `bar`.

    It ends where it has lost `dip`. It takes in the places beside it that neither gain nor lose:
    names, numbers and disguises.
    """
    first = end = 0
    total = best = 0.0
    for at, gain in enumerate([*gains, -float("inf")]):
        total += gain
        if total >= best:
            best, end = total, at + 1
        elif total < max(0, best - dip):
            if best > bar:
                yield first, end
            first = end = at + 1
            total = best = 0.0


def _ranked(word_list: str) -> Iterator[tuple[float, str]]:
    for likelihood, words in frequency_bands(word_list):
        yield from ((-likelihood, word) for word in words)
