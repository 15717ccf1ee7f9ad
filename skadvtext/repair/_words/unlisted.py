"""Readings that need no word list, since the word behind a disguise may be a name or slang.

Each undoes one plain trick in the plainest way, and adds or changes nothing else.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice, product

import regex

from skadvtext._utils.repairs import Repair
from skadvtext.repair._fold import TATWEEL
from skadvtext.repair._words.lexicon import scripts_of
from skadvtext.repair._words.spans import plain_words
from skadvtext.repair._words.tricks import Tricks

_ONE_BY_ONE = regex.compile(r"[\p{L}\d]([^\p{L}\d]{1,3})[\p{L}\d](?:\1[\p{L}\d]){2,}\d*+")
_SIGNS_INSIDE = regex.compile(r"\p{L}++(?:[^\p{L}\p{M}\s]\p{L}++)++")
_LAST_NUMBER = regex.compile(r"(?i)(?<!\d)\d++(?:[dkmx]\d*+)?$")
_STRETCH = regex.compile(r"(\p{L})\1{2,}")
_LATIN_IN_ARABIC = regex.compile(
    r"[a-zA-Z]?\p{Arabic}++(?:[a-zA-Z2-9]{1,2}+\p{Arabic}++)*+[a-zA-Z]?"
)
_UNITS = regex.compile(r"(?i)[stkgcd]h|.")
_FEWEST_LETTERS, _MOST_SPELLINGS = 3, 32
# Headlines are stretched too, and no less far than disguises, so the length is no evidence.
_STRETCHED = 2.5

#: The cost of the edits, the word, and the trick.
Unlisted = tuple[float, str, str]


def unlisted_readings(core: str, tricks: Tricks, costs: Mapping[str, float]) -> Iterator[Unlisted]:
    if sum(map(str.isalpha, core)) < _FEWEST_LETTERS:
        return
    if apart := _ONE_BY_ONE.fullmatch(core):
        word = core.replace(apart[1], "")
        yield costs["same_separator"] * len(word), word, "spaced"
    if "ARABIC" in scripts_of(core):
        yield from _in_arabic(core, tricks, costs)
    else:
        yield from _with_vowels(core, tricks, costs)


def unstretched(text: str) -> Iterator[Repair]:
    """The word lists ignore the line that stretches an Arabic word, but a classifier may not."""
    for word in plain_words(text) if "\N{ARABIC TATWEEL}" in text else ():
        if (plain := TATWEEL.sub("", word.text)) != word.text:
            yield Repair(word.start, word.end, plain, _STRETCHED, "repeats")


def _with_vowels(core: str, tricks: Tricks, costs: Mapping[str, float]) -> Iterator[Unlisted]:
    """Codes have digits among their letters too, so only the signs for vowels are read."""
    stem = _LAST_NUMBER.sub("", core)
    if not _SIGNS_INSIDE.fullmatch(stem):
        return
    options = [
        [sign] if sign.isalpha() else [v for v in tricks.usual_letters(sign) if v in tricks.vowels]
        for sign in stem
    ]
    edits = costs["usual_sign"] * sum(not sign.isalpha() for sign in stem)
    for word in map("".join, islice(product(*options), _MOST_SPELLINGS)):
        if len(scripts_of(word)) == 1:
            yield edits, (word.upper() if stem.isupper() else word) + core[len(stem) :], "leet"


def _in_arabic(core: str, tricks: Tricks, costs: Mapping[str, float]) -> Iterator[Unlisted]:
    """Arabic joins so much to a word that many are unlisted, and it seldom doubles a letter."""
    plain, n_stretches = _STRETCH.subn(r"\1", core)
    if n_stretches and len(plain) >= _FEWEST_LETTERS:
        yield costs["first_repeat"] * n_stretches, plain, "repeats"
    if _LATIN_IN_ARABIC.fullmatch(core):
        units = _UNITS.findall(core)
        options = [tricks.typed_for(unit) if unit.isascii() else [unit] for unit in units]
        if n_typed := sum(map(str.isascii, units)):
            for word in map("".join, islice(product(*options), _MOST_SPELLINGS)):
                yield costs["transliteration"] * n_typed, word, "lookalike"
