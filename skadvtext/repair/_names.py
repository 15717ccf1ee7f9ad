"""Names that no word list has: pick them out of one text, and find them again in any disguise."""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby

import regex

from skadvtext.repair._base import Repair, apply_repairs
from skadvtext.repair._skeleton import bone
from skadvtext.repair._unspaced import get_segmenter
from skadvtext.repair._vocabulary import terms
from skadvtext.repair._words import get_lexicon
from skadvtext.text import UNSPACED, Word

# The log-probability of a word that is too ordinary to be a name.
_ORDINARY = -13.0
# A shorter name would be found by chance: as a word, and among other letters.
_SHORTEST, _SHORTEST_INSIDE, _LONGEST, _MOST_WORDS = 4, 7, 30, 3
# A word with no mark of a name is none if this share of the passed texts has it.
_USUAL_SHARE = 0.002
_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]++", regex.V1)
_UNSPACED_RUN = regex.compile(f"[{UNSPACED}]{{{_SHORTEST - 1},}}+")
_SENTENCE_START, _DOMAIN = regex.compile(r"(?r)(?:^|[.!?])\W*+"), re.compile(r"\.[a-z]{2}")
_LAST_NUMBER = re.compile(r"\d*$")
_PRIVATE_USE, _N_PRIVATE = 0xF0000, 0xFFFE


def names_in(
    text: str,
    repairs: Sequence[Repair],
    codes: tuple[str, ...],
    shares: Mapping[str, float],
    lower_case: Collection[str],
) -> set[str]:
    """Return what is likeliest to be a name in a text.

    `shares` has each word's share of the passed texts, most of which write some in `lower_case`.
    """
    plain, known = apply_repairs(text, repairs), get_lexicon(codes).known
    hidden = {word for repair in repairs for word in terms(repair.replacement)}
    words = [word for word in _WORD.finditer(plain) if not word[0].isdigit()]
    coined = {word[0].lower() for word in words if word[0].lower() in hidden or _is_coined(word)}
    marked = coined | {word[0].lower() for word in words if _has_capital(word)}
    spelled = [word[0].lower() for word in words]
    rare = {word for word in spelled if known.get(word, -99) < _ORDINARY and _is_distinct(word)}
    unusual = {word for word in rare if shares.get(word, 0) < _USUAL_SHARE}
    slang = {word for word in rare - unusual if word in lower_case}  # whose capitals only shout
    runs = (list(run) for is_marked, run in groupby(spelled, marked.__contains__) if is_marked)
    phrases = (" ".join(run) for run in runs if 1 < len(run) <= _MOST_WORDS)
    return (
        rare & coined
        or (rare & marked) - slang
        or unusual
        or {phrase for phrase in phrases if len(phrase) > _SHORTEST_INSIDE}
        or _rarest_stretch(plain, codes)
    )


def find_names(text: str, names: Collection[str]) -> Iterator[Word]:
    """Yield each stretch of a folded text that is one of the names, however it is spelled."""
    symbols = "".join(map(_symbol, text))
    squeezed = _squeezed(symbols)
    for name in names:
        letters, number, pattern = _form(name)
        for found in pattern.finditer(symbols) if letters in squeezed else ():
            written = text[found.start() : found.end()]
            # In a skeleton, digits pass for letters, but a name's number is its own.
            if "".join(filter(str.isdigit, written)).endswith(number):
                yield Word(written, *found.span())


def _is_coined(word: regex.Match[str]) -> bool:
    return not word[0].isalpha() or bool(_DOMAIN.match(word.string, word.end()))


def _has_capital(word: regex.Match[str]) -> bool:
    is_first = bool(_SENTENCE_START.match(word.string, 0, word.start()))
    return any(map(str.isupper, word[0][is_first:]))


def _is_distinct(word: str) -> bool:
    is_word = sum(map(str.isalpha, word)) >= _SHORTEST - 1 and len(word) <= _LONGEST
    return is_word and len(_form(word)[0]) >= _SHORTEST and word != "https"


def _rarest_stretch(text: str, codes: tuple[str, ...]) -> set[str]:
    """Where nothing marks the ends of words, a name is the least likely few characters."""
    stretches = [
        run[at : at + _SHORTEST]
        for run in _UNSPACED_RUN.findall(text)
        for at in range(max(1, len(run) - _SHORTEST + 1))
    ]
    segmenter = get_segmenter(codes, frozenset())
    return {max(stretches, key=segmenter.cost)} if segmenter and stretches else set()


@lru_cache(maxsize=20_000)
def _form(name: str) -> tuple[str, str, re.Pattern[str]]:
    """Return a name's symbols, its number, and the pattern of them all, repeated or set apart."""
    letters = _squeezed("".join(map(_symbol, name)))
    first, *rest = map(re.escape, letters)
    pattern = f"{first}(?<!{first}.){first}*+" + "".join(f"(?: {{0,3}}{one})++" for one in rest)
    if len(letters) < _SHORTEST_INSIDE and not _UNSPACED_RUN.match(name):
        pattern = rf"(?<!\S){pattern.removesuffix('+')}(?!\S)"
    return letters, "".join(_LAST_NUMBER.findall(name)), re.compile(pattern)


@lru_cache(maxsize=50_000)
def _symbol(character: str) -> str:
    """Return one character for its part of a skeleton, so that offsets stay as they are."""
    part = bone(character) or " "
    return part if len(part) == 1 else chr(_PRIVATE_USE + zlib.crc32(part.encode()) % _N_PRIVATE)


def _squeezed(symbols: str) -> str:
    return "".join(symbol for symbol, _ in groupby(symbols.replace(" ", "")))
