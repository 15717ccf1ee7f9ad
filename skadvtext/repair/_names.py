"""Names that no word list has: pick them out of one text, and find them again in any disguise."""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

import regex

from skadvtext._utils.repairs import apply_repairs, best_apart
from skadvtext.repair._disguise import DisguiseRepairer
from skadvtext.repair._skeleton import bone
from skadvtext.repair._terms import terms
from skadvtext.repair._unspaced import get_segmenter
from skadvtext.repair._words import get_lexicon
from skadvtext.text import UNSPACED, Word

# A shorter name would be found by chance: as a word, and among other letters.
_SHORTEST, _SHORTEST_INSIDE, _LONGEST = 4, 7, 30
# Where more words than these look like names, none stands out. No more of a text is searched.
_MOST_NAMES, _SEARCHED = 3, 3000
# In a longer text, capitals are as likely those of a heading or of code.
_SHORT_TEXT = 500
# A name may look like a slip, or like several words, so only these tricks are undone to find it.
_PLAIN_TRICKS = ("invisible", "lookalike", "leet", "spaced", "traditional")
# The plausibility from which an unlisted word is taken for a misspelling of a listed one.
_MISSPELT = 3.0
_SHORTEST_STEM, _LONGEST_AFFIX = 5, 3
_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]++", regex.V1)
_UNSPACED_RUN = regex.compile(f"[{UNSPACED}]{{{_SHORTEST - 1},}}+")
_BEFORE_LONE_LETTERS = re.compile(r"(?<=\w\w)[-_](?=\w[ .]\w[ .])")
_NUMBERED, _NUMBER_AFTER = (
    regex.compile(r"\p{L}{4,}\d{2,4}|\p{L}{4,}\d\p{L}"),
    re.compile(r" \d+\b"),
)
_SENTENCE_START, _DOMAIN = regex.compile(r"(?r)(?:^|[.!?])\W*+"), re.compile(r"\.[a-z]{2}")
_LAST_NUMBER, _TAG = re.compile(r"\d*$"), re.compile(r"<[/!]?\w[^<>]*>")
_PRIVATE_USE, _N_PRIVATE = 0xF0000, 0xFFFE


def names_in(text: str, codes: tuple[str, ...]) -> dict[str, bool]:
    """Return what is likeliest to be a name in a text, and whether each is evidently coined.

    No word of the language is one, nor a misspelling of such a word.
    """
    text, known = _BEFORE_LONE_LETTERS.sub(" ", text[:_SEARCHED]), get_lexicon(codes).known
    text = _TAG.sub(" ", text)
    repairs = best_apart(_reader(codes, _PLAIN_TRICKS).propose(text))
    hidden = {word for repair in repairs for word in terms(repair.replacement)}
    plain = apply_repairs(text, repairs)
    has_few_capitals = len(plain) <= _SHORT_TEXT and not plain.isupper()
    coined, marked, others = set[str](), set[str](), set[str]()
    for found in _WORD.finditer(plain):
        word = found[0].lower()
        if word in hidden and (number := _NUMBER_AFTER.match(plain, found.end())):
            word += number[0].strip() * (word not in known)
        if word in known or not _is_distinct(word):
            continue
        is_shouted = has_few_capitals and found[0].isupper() and word.isalpha()
        if found[0].lower() in hidden or _NUMBERED.fullmatch(word) or is_shouted:
            coined.add(word)
        elif word.isalpha() and (_is_marked(found) or not _is_derived(word, known)):
            (marked if _is_marked(found) else others).add(word)
    with_numbers = {word for word in coined if not word.isalpha()}
    for words in (with_numbers, coined, marked, others):
        if len(words) > 3 * _MOST_NAMES:
            return {}
        if names := sorted(word for word in words if not _is_misspelt(word, codes)):
            return {name: name in coined for name in names if len(names) <= _MOST_NAMES}
    return dict.fromkeys(_rarest_stretch(plain, codes), False)


def find_names(text: str, names: Collection[str]) -> Iterator[Word]:
    """Yield each stretch of a folded text that is one of the names, however it is spelled."""
    return (word for _, word in found_names(text, names))


def found_names(text: str, names: Collection[str]) -> Iterator[tuple[str, Word]]:
    symbols = "".join(map(_symbol, text))
    squeezed = _squeezed(symbols)
    for name in names:
        letters, number, pattern = _form(name)
        for found in pattern.finditer(symbols) if letters in squeezed else ():
            written = text[found.start() : found.end()]
            # In a skeleton, digits pass for letters, but a name's number is its own.
            if "".join(filter(str.isdigit, written)).endswith(number):
                yield name, Word(written, *found.span())


@cache
def _reader(codes: tuple[str, ...], tricks: tuple[str, ...] | None = None) -> DisguiseRepairer:
    options: dict[str, Any] = {"tricks": tricks} if tricks else {}
    return DisguiseRepairer(codes, min_plausibility=0.0, **options)


def _is_misspelt(word: str, codes: tuple[str, ...]) -> bool:
    guesses = _reader(codes).propose(word) if not _NUMBERED.fullmatch(word) else ()
    return any(guess.plausibility > _MISSPELT for guess in guesses)


def _is_derived(word: str, known: Collection[str]) -> bool:
    """Slang is in no list either, but is mostly a listed word with a few letters at one end."""
    lengths = range(max(len(word) - _LONGEST_AFFIX, _SHORTEST_STEM), len(word))
    return any(word[:n] in known or word[-n:] in known for n in lengths)


def _is_marked(word: regex.Match[str]) -> bool:
    """Return whether it has a capital that no sentence calls for, or a domain's ending."""
    is_first = bool(_SENTENCE_START.match(word.string, 0, word.start()))
    return any(map(str.isupper, word[0][is_first:])) or bool(_DOMAIN.match(word.string, word.end()))


def _is_distinct(word: str) -> bool:
    is_word = sum(map(str.isalpha, word)) >= _SHORTEST - 1 and len(word) <= _LONGEST
    return is_word and word[0].isalpha() and len(_form(word)[0]) >= _SHORTEST and word != "https"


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
