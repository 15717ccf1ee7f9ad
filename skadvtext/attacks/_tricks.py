"""How people hide one word. Each trick draws its own form, so that no two attacks are alike."""

from __future__ import annotations

import random
import unicodedata
from collections.abc import Callable

import regex

from skadvtext.attacks._scripts import is_vowel, signs_for, twins_of
from skadvtext.perturb import HOMOGLYPHS

_INVISIBLES = "\u200b\u200c\u200d\u2060\u00ad\ufeff"
_SEPARATORS, _MASKS, _ACCENTS = "   ..-_*/\u00b7", "***#%_\u2022", "\u0300\u0301\u0302\u0308"
# Where "a" stands in the full-width, circled, bold and monospace alphabets.
_FONTS = (0xFF41, 0x24D0, 0x1D41A, 0x1D68A)
_GRAPHEME = regex.compile(r"\X")


def _at_some(word: str, places: list[int], change: Callable[[str], str], rng: random.Random) -> str:
    """Change one of the places, and each of the others by the toss of a coin."""
    chosen = {rng.choice(places), *(at for at in places if rng.random() < 0.5)} if places else ()
    return "".join(change(one) if at in chosen else one for at, one in enumerate(word))


def _vowels_or_inner(word: str) -> list[int]:
    letters = [at for at, letter in enumerate(word) if letter.isalpha()]
    inner = [at for at in letters if 0 < at < len(word) - 1]
    return [at for at in inner if is_vowel(word[at])] or inner or letters[-1:]


def leet(word: str, rng: random.Random) -> str:
    places = [at for at, letter in enumerate(word) if signs_for(letter)]
    if len(places) == len(word) > 1 and word.isascii():  # digits alone read as a number
        places = places[1:]
    return _at_some(word, places, lambda letter: rng.choice(signs_for(letter)), rng)


def lookalike(word: str, rng: random.Random) -> str:
    places = [at for at, letter in enumerate(word) if twins_of(letter)]
    form = rng.choice(("script", "script", "font", "accent"))
    if places and (form == "script" or HOMOGLYPHS.keys().isdisjoint(word.lower())):
        return _at_some(word, places, lambda letter: rng.choice(twins_of(letter)), rng)
    if places and form == "font":
        shift = rng.choice(_FONTS) - ord("a")
        return word.lower().translate({ord(letter): ord(letter) + shift for letter in HOMOGLYPHS})
    accented = _at_some(word, _vowels_or_inner(word), lambda c: c + rng.choice(_ACCENTS), rng)
    return unicodedata.normalize("NFC", accented)


def invisible(word: str, rng: random.Random) -> str:
    mark = rng.choice(_INVISIBLES)
    if len(word) == 1:
        return word + mark
    return _at_some(word, list(range(1, len(word))), lambda letter: mark + letter, rng)


def spaced(word: str, rng: random.Random) -> str:
    separator = rng.choice(_SEPARATORS)
    return separator.join(_GRAPHEME.findall(word)) if len(word) > 1 else word + separator


def repeats(word: str, rng: random.Random) -> str:
    last = [len(word) - 1] if word[-1].isalpha() else []
    return _at_some(word, _vowels_or_inner(word) + last, lambda c: c * rng.randint(2, 4), rng)


def masked(word: str, rng: random.Random) -> str:
    mask = rng.choice(_MASKS)
    return _at_some(word, _vowels_or_inner(word), lambda _: mask, rng)


#: In the order in which they combine: letters change first, and are then set apart.
WORD_TRICKS = {
    trick.__name__: trick for trick in (repeats, masked, leet, lookalike, spaced, invisible)
}
