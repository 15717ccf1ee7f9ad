"""The words of some languages, with their frequencies, indexed by how they begin.

The lists are wordfreq's. Each spells its words in its own way: Turkish has two kinds of i, Arabic
has no vowel marks, and Serbian is in Latin letters. A **key** is a word as a list would spell it.
"""

from __future__ import annotations

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import regex

from skadvtext.repair._languages import UNSPACED_SCRIPTS, Language, frequency_bands, get_languages
from skadvtext.text import UNSPACED

# A disguise is of a word that readers know: one in ten million words, or commoner.
_RAREST_ORIGINAL, _RAREST_SHUFFLED = math.log(1e-7), math.log(2e-7)
#: The log-probability of a word from the user's vocabulary.
OWN_WORD = math.log(2e-5)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:'\p{L}++)?")
_IS_UNSPACED, _LETTER = regex.compile(f"[{UNSPACED}]"), regex.compile(r"[\p{L}\p{M}]")
_USES_OF_A_LETTER, _COMMON_ENOUGH_FOR_LETTERS = 40, math.log(3e-6)
_WORDS_TO_TELL_BY, _CLEARLY_BETTER, _UNLISTED = 100, 5.0, 1e-8


class _Index(NamedTuple):
    #: Every word's log-probability; that of the possible originals; that of each beginning's best.
    known: dict[str, float]
    originals: dict[str, float]
    beginnings: dict[str, float]
    #: The letters that may follow each beginning.
    next_letters: dict[str, str]
    alphabet: frozenset[str]


class Lexicon:
    """A word that is ordinary in any of the languages is ordinary."""

    def __init__(self, codes: tuple[str, ...], vocabulary: frozenset[str]) -> None:
        self.codes, self.languages, self._own = codes, get_languages(codes), vocabulary
        self.known, self.originals, self.beginnings, self.next_letters, self.alphabet = _index(
            codes
        )
        self._lists = list(dict.fromkeys(language.word_list for language in self.languages))
        first = self.languages[0]
        rivals = {one.word_list for one in self.languages if one.script == first.script}
        self._rivals = sorted(rivals) if len(rivals) > 1 else []
        if vocabulary:
            keys = (key for word in vocabulary for key in self._keys(word))
            own = {key: max(OWN_WORD, self.known.get(key, OWN_WORD)) for key in keys}
            self.known, self.originals = self.known | own, self.originals | own
            self.beginnings, self.next_letters = dict(self.beginnings), dict(self.next_letters)
            for word, likelihood in own.items():
                for start in (word[:end] for end in range(1, len(word) + 1)):
                    if start not in self.beginnings:
                        self.next_letters[start[:-1]] = (
                            self.next_letters.get(start[:-1], "") + start[-1]
                        )
                    self.beginnings[start] = max(likelihood, self.beginnings.get(start, likelihood))
            self.alphabet |= set(_LETTER.findall("".join(own)))
        self._next: dict[str, list[tuple[str, float]]] = {}
        self.letter_keys = lru_cache(20_000)(self._keys)
        self._likeliest_key = lru_cache(50_000)(self._choose_key)

    @cached_property
    def by_letters(self) -> dict[str, tuple[str, ...]]:
        """The words that a reader would know with their inner letters out of order."""
        found = defaultdict(list)
        for word, likelihood in self.originals.items():
            if likelihood > _RAREST_SHUFFLED and len(word) > 3:
                found[shuffle_key(word)].append(word)
        return {key: tuple(words) for key, words in found.items()}  # which the collector skips

    @cached_property
    def endings(self) -> set[str]:
        found, longest = {""}, set(self.originals)
        while longest:
            found |= longest
            longest = {word[1:] for word in longest} - found
        return found

    def key(self, word: str) -> str:
        """Return a word as the list in which it is commonest spells it."""
        return word.lower() if word.isascii() and "I" not in word else self._likeliest_key(word)

    def cost(self, word: str) -> float | None:
        """Return minus the log-probability of a word that is listed."""
        likelihood = self.known.get(self.key(word))
        return None if likelihood is None else -likelihood

    def language_of(self, text: str) -> str | None:
        """Return the list that fits a text clearly best, where several share a script."""
        if not self._rivals:
            return None
        words = [word[0] for word in islice(_WORD.finditer(text), _WORDS_TO_TELL_BY)]
        fits = sorted((sum(_likelihood(w, name) for w in words), name) for name in self._rivals)
        return fits[-1][1] if fits[-1][0] - fits[-2][0] > _CLEARLY_BETTER else None

    def foreignness(self, words: str, word_list: str | None) -> float:
        """Return how many nats rarer some words are in one list than where they are commonest."""
        if word_list is None:
            return 0.0
        best = ((word, self.known.get(self.key(word))) for word in words.split())
        listed = ((word, own) for word, own in best if own and word.casefold() not in self._own)
        return sum(max(0, own - _likelihood(word, word_list)) for word, own in listed)

    def is_foreign(self, span: str) -> bool:
        """Return whether a span is written wholly in the ordinary letters of one other script."""
        letters = [one for one in span.casefold() if one.isalpha()]
        if not letters or not self.alphabet.isdisjoint(letters):
            return False
        scripts = scripts_of(span)
        is_ordinary = max(letters) < "\u1d00" or bool(_IS_UNSPACED.match(letters[0]))
        return len(scripts) == 1 and "LATIN" not in scripts and is_ordinary

    def continuations(self, beginning: str) -> list[tuple[str, float]]:
        """Return each beginning that is a letter longer, with its likeliest word's, best first."""
        if beginning not in self._next:
            letters = self.alphabet.intersection(self.next_letters.get(beginning, ""))
            found = [(beginning + one, self.beginnings[beginning + one]) for one in letters]
            self._next[beginning] = sorted(found, key=lambda pair: (-pair[1], pair[0]))
        return self._next[beginning]

    def is_turkish(self, key: str) -> bool:
        """Return whether a word is commonest in Turkish, whose capital of i has a dot."""
        return "tr" in self.codes and self.foreignness(key, "tr") < 0.1

    def _keys(self, word: str) -> tuple[str, ...]:
        from wordfreq.preprocess import preprocess_text

        # Serbian's words are indexed in both scripts, so none is transliterated.
        names = ["en" if name == "sh" else name for name in self._lists]
        return tuple(dict.fromkeys(preprocess_text(word, name) for name in names))  # type: ignore[arg-type]

    def _choose_key(self, word: str) -> str:
        return max(self._keys(word), key=lambda key: self.known.get(key, -math.inf))


@lru_cache(maxsize=100_000)
def _likelihood(word: str, word_list: str) -> float:
    from wordfreq import get_frequency_dict
    from wordfreq.preprocess import preprocess_text

    key = preprocess_text(word, word_list)  # type: ignore[arg-type]
    return math.log(get_frequency_dict(word_list).get(key, _UNLISTED))


def shuffle_key(word: str) -> str:
    return word[:1] + "".join(sorted(word[1:-1])) + word[-1:]


def scripts_of(span: str) -> set[str]:
    if span.isascii():
        return {"LATIN"} if any(map(str.isalpha, span)) else set()
    return {unicodedata.name(one, "").partition(" ")[0] for one in span if one.isalpha()}


@lru_cache(maxsize=4)
def get_lexicon(codes: tuple[str, ...], vocabulary: frozenset[str] = frozenset()) -> Lexicon:
    return Lexicon(codes, vocabulary)


@lru_cache(maxsize=4)
def _index(codes: tuple[str, ...]) -> _Index:
    known: dict[str, float] = {}
    alphabet: set[str] = set()
    for language in get_languages(codes):
        letters: Counter[str] = Counter()
        for likelihood, words in _bands(language):
            known.update((w, likelihood) for w in words if known.get(w, -math.inf) < likelihood)
            if likelihood > _COMMON_ENOUGH_FOR_LETTERS:
                letters.update("".join(words))
        alphabet |= {one for one, n in letters.items() if n >= _USES_OF_A_LETTER}
        alphabet |= language.alphabet & letters.keys()
    common = (pair for pair in known.items() if pair[1] >= _RAREST_ORIGINAL)
    ranked = sorted((pair for pair in common if _WORD.fullmatch(pair[0])), key=lambda p: -p[1])
    beginnings, next_letters = {"": 0.0}, dict[str, str]()
    for word, likelihood in ranked:
        while word not in beginnings:
            beginnings[word], last, word = likelihood, word[-1], word[:-1]
            next_letters[word] = next_letters.get(word, "") + last
    used = frozenset(filter(_LETTER.match, alphabet))
    return _Index(known, dict(ranked), beginnings, next_letters, used)


def _bands(language: Language) -> Iterator[tuple[float, list[str]]]:
    """Yield each log-probability with its words, commonest first."""
    from wordfreq.transliterate import SR_LATN_TABLE

    pairs = ((latin, chr(code)) for code, latin in SR_LATN_TABLE.items())
    cyrillic = {latin: own for latin, own in pairs if own in language.alphabet}
    letters = regex.compile("|".join(sorted(cyrillic, key=len, reverse=True)))
    for likelihood, words in frequency_bands(language.word_list):
        if language.script in UNSPACED_SCRIPTS:  # their own words have another reader
            words = [word for word in words if not _IS_UNSPACED.search(word)]
        if language.listed_in_latin:
            words = words + [letters.sub(lambda one: cyrillic[one[0]], word) for word in words]
        yield likelihood, words
