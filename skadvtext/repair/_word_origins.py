"""Run programs' attacks backwards: what an English word may have been before it was changed."""

from __future__ import annotations

import math
import string
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from skadvtext.perturb import (
    ENGLISH_STOP_WORDS,
    HOMOGLYPHS,
    general_english,
    inflections,
    log_frequency,
    synonyms,
    usual_form,
)
from skadvtext.text import Word, normalized

LOG_BILLION = math.log(1e9)
_LOOK_ALIKES = str.maketrans({glyph: letter for letter, glyph in HOMOGLYPHS.items()})
# In the units of `log_frequency`: about one use in ten million words.
_RAREST_ORIGIN = 4.5
_LONGEST_RESPELLED = 25
_MOST_ORIGINS = 24


class Origin(NamedTuple):
    """A word, and the log-probability that an attack on it would give the word that we see."""

    word: str
    log_chance: float
    kind: str


def content_words(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if usual_form(word.text) not in ENGLISH_STOP_WORDS]


@lru_cache(maxsize=100_000)
def origins(word: str) -> tuple[Origin, ...]:
    """Return the likeliest origins of a word, by their frequency times their chance."""
    found = {origin.word: origin for origin in (*_spellings(word), *synonym_origins(word))}
    others = [origin for origin in found.values() if usual_form(origin.word) != usual_form(word)]
    ranked = sorted(others, key=lambda one: -log_frequency(one.word) - one.log_chance)
    return tuple(ranked[:_MOST_ORIGINS])


def synonym_origins(word: str) -> list[Origin]:
    """WordNet gives bare lemmas, so "tempt" may come from "charming" as well as from "charm"."""
    lemmas = dict.fromkeys(lemma.lower() for lemma in (word, *synonyms(word)))
    forms = dict.fromkeys(form for lemma in lemmas for form in inflections(lemma))
    return [
        Origin(form, -math.log(len(synonyms(form)) + 1), "synonym")
        for form in forms
        if log_frequency(form) >= _RAREST_ORIGIN
        and (form in lemmas or not {word, word.lower()}.isdisjoint(synonyms(form)))
    ]


def _spellings(word: str) -> list[Origin]:
    plain = "".join(
        character
        for character in normalized("NFKC", word.translate(_LOOK_ALIKES)).lower()
        if unicodedata.category(character) != "Cf"
    )
    if len(plain) > _LONGEST_RESPELLED:
        return []
    # There are few ways to swap or drop a letter, and many to add or change one.
    few, many = -math.log(4 * len(plain) + 4), -math.log(100 * len(plain) + 100)
    chances = {}
    for at in range(len(plain) + 1):
        head, tail = plain[:at], plain[at:]
        chances[head + tail[1:]] = many
        for letter in string.ascii_lowercase:
            chances[head + letter + tail[1:]] = many
            chances[head + letter + tail] = few
        chances[head + tail[1:2] + tail[:1] + tail[2:]] = few
    chances[plain] = 0.0
    known = general_english()
    return [
        Origin(spelling, chance, "typo")
        for spelling, chance in chances.items()
        if len(spelling) > 1 and known.get(spelling, 0.0) >= _RAREST_ORIGIN
    ]
