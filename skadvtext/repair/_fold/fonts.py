"""Letters and digits in another font: bold, full-width, circled, boxed, small capitals, keycaps.

Unicode gives most of these a plain form, but applying all of NFKC would also spoil units, powers
and the punctuation of Chinese. So only letters and digits are folded, and those that also serve as
symbols (a list's bullet, the real numbers, a blood group's emoji) only where they have company.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from functools import lru_cache, partial
from string import ascii_uppercase, digits

import regex

from skadvtext._utils.repairs import Repair
from skadvtext.repair._fold.pieces import SURE, word_by_word

_ALWAYS = (
    r"\U0001ccd6-\U0001ccf9\U0001d400-\U0001d7ff\U0001fbf0-\U0001fbf9"
    r"\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
)
# Unicode 16's outlined capitals and digits, which Python's own table may lack.
_OUTLINED = {chr(0x1CCD6 + at): plain for at, plain in enumerate(ascii_uppercase + digits)}
_SYMBOLS = (
    r"[\u2102-\u2149&&\p{Decomposition_Type=Font}]\u2460-\u2487\u249c-\u24ff\u2776-\u2793"
    r"\U0001f110-\U0001f129\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189"
)
# Phonetics, abbreviations and Arabic keyboards use one or two of these in a word, but no more.
_SMALL = r"\u0262\u026a\u0274\u0280\u028f\u0299\u029c\u029f\u1d00-\u1d22\ua730\ua731\ua7af"
_RAISED = r"[\p{L}&&[\p{Decomposition_Type=Super}\p{Decomposition_Type=Sub}]]"
_POSITIONAL = r"[\p{L}&&[\ufb50-\ufbff\ufe80-\ufefc]]"
_KEYCAP = r"[0-9]\ufe0f?\u20e3"


def _compile(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.V1)


_ANY = _compile(rf"[{_ALWAYS}{_SYMBOLS}{_SMALL}{_RAISED}{_POSITIONAL}\u20e3]")
_IS_ALWAYS = _compile(rf"[{_ALWAYS}]")
_IS_SYMBOL = _compile(rf"[{_SYMBOLS}][\ufe0e\ufe0f]*+|{_KEYCAP}")
_IS_SMALL = _compile(rf"[{_SMALL}]")
_IS_RAISED, _IS_POSITIONAL = _compile(_RAISED), _compile(_POSITIONAL)
_CYRILLIC = _compile(r"[\u0400-\u04ff]{2}")
_STYLED = rf"(?:[{_ALWAYS}{_SYMBOLS}{_SMALL}][\ufe0e\ufe0f]?|{_KEYCAP})"
_AFTER_STYLED, _BEFORE_STYLED = _compile(rf"(?<={_STYLED}\W)"), _compile(rf"\W{_STYLED}")
# Radicals, half-width kana and Korean typed as separate jamo have one plain form each.
_EAST_ASIAN = _compile(
    r"[\u2f00-\u2fd5\u2e9f\u2ef3]|[\uff66-\uff9f]{1,60}+|[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?"
    r"|[\u3280-\u32b0\u32d0-\u32fe\u326e-\u327b]{2,60}+"
)
_NAMED_LETTER = regex.compile(r"LATIN (?:CAPITAL LETTER|(SMALL LETTER|LETTER SMALL CAPITAL)) (\w)$")
_FEWEST_RAISED = 3


def without_fonts(text: str) -> Iterator[Repair]:
    if not _ANY.search(text):
        return iter(())
    return word_by_word(text, partial(_plain_word, bool(_CYRILLIC.search(text))))


def without_east_asian_forms(text: str) -> Iterator[Repair]:
    for found in _EAST_ASIAN.finditer(text):
        plain = unicodedata.normalize("NFKC", found[0])
        if plain.isalpha():  # a voicing mark alone is part of a face
            yield Repair(found.start(), found.end(), plain, SURE, "lookalike")


def _plain_word(is_cyrillic: bool, found: regex.Match[str]) -> str:
    word, text = found[0], found.string
    if not _ANY.search(word):
        return word
    has_neighbour = _AFTER_STYLED.match(text, found.start()) or _BEFORE_STYLED.match(
        text, found.end()
    )
    kinds = [_IS_ALWAYS]
    if has_neighbour or not _IS_SYMBOL.fullmatch(word):
        kinds.append(_IS_SYMBOL)
    # Among Cyrillic letters, small capitals stand for those.
    if (has_neighbour or len(_IS_SMALL.findall(word)) > 1) and not is_cyrillic:
        kinds.append(_IS_SMALL)
    if len(_IS_RAISED.findall(word)) >= _FEWEST_RAISED:
        kinds.append(_IS_RAISED)
    if len(_IS_POSITIONAL.findall(word)) > 1:
        kinds.append(_IS_POSITIONAL)
    for kind in kinds:
        word = kind.sub(lambda one: plain_form(one[0][0]), word)
    return word


@lru_cache(maxsize=4096)
def plain_form(character: str) -> str:
    """Return the letter or number that a styled character stands for."""
    plain = _OUTLINED.get(character) or unicodedata.normalize("NFKC", character).strip("()")
    if plain != character:
        return plain
    if named := _NAMED_LETTER.search(unicodedata.name(character, "")):
        return named[2].lower() if named[1] else named[2]
    number = unicodedata.numeric(character, None)
    return character if number is None else str(int(number))
