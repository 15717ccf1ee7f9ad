"""Letters of one script in a word of another, read in the direction of the word's own script.

No language mixes Latin, Cyrillic and Greek letters in a word, so such a word is put into the one
script that can hold all of it. Where several can, the one that needs the fewest and closest
look-alikes wins, and the script of the text around it breaks a tie.

A few mixtures are honest: a Latin name with a Russian ending, a unit with a Greek prefix. Those,
and whole words that could be in either script, change only in a text that has sure cases too.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

import regex

from skadvtext._utils.repairs import Repair
from skadvtext.repair._fold.pieces import (
    ALPHABETIC,
    LONGEST_WORD,
    SURE,
    WordCost,
    is_some_spelling,
    script_of_letter,
)
from skadvtext.repair._fold.twins import Twin, closest_twin, listed_twins, proper_twins
from skadvtext.repair._languages import get_languages

# The scripts that look-alikes are taken from. The micro sign and modifier letters are not letters.
_LETTER = (
    r"[[\p{Lu}\p{Ll}\p{Lisu}\p{Carian}\p{Lycian}\p{Canadian_Aboriginal}\p{Tifinagh}\p{Old_Italic}"
    r"\N{PARTIAL DIFFERENTIAL}]"
    r"--[\N{MICRO SIGN}\u2100-\u214f\ufb00-\ufb06]]"
)
# The letter after a backslash belongs to an escape, and the Os that end a number are zeros.
_NO_WORD = r"(?<=\\)[nrt]|(?<=\d[Oo]{0,9})[Oo]{1,9}+(?!\p{L})"
_WORD = regex.compile(rf"(?!{_NO_WORD}){_LETTER}{{1,{LONGEST_WORD}}}+", regex.V1)
_NOT_ASCII = regex.compile(rf"[{_LETTER}--\p{{ASCII}}]", regex.V1)
_TOKEN, _ADDRESS = regex.compile(r"\S++"), regex.compile(r"://|@")
_KATAKANA_IN_HAN = regex.compile(r"(?<![\u3040-\u30ff])\p{Katakana}(?![\u3040-\u30ff])")
_HAN, _HIRAGANA = regex.compile(r"\p{Han}"), regex.compile(r"\p{Hiragana}")
# The costs of a reading: per look-alike, and for a script that the text or the languages lack.
_SAME, _SIMILAR, _SIMILAR_ELSEWHERE, _ELSEWHERE, _UNNAMED = 0.3, 0.6, 3.0, 1.5, 2.0
_SURE_CASES_NEEDED, _MOST_SPELLINGS = 2, 16


#: The twins that replace some letters of a word, by their places.
_Changes = dict[int, Twin]


class _Reading(NamedTuple):
    #: The word by its closest twins, and then by the others, among which a word list may choose.
    spellings: tuple[str, ...]
    script: str
    is_sure: bool


def into_own_scripts(
    text: str, codes: tuple[str, ...], word_cost: WordCost | None
) -> Iterator[Repair]:
    if not _NOT_ASCII.search(text):
        return
    if _named_scripts(codes).issuperset(map(_home, _WORD.findall(text))):
        return
    usual, found, as_written = _usual_script(text, codes), [], set[str]()
    for token in _TOKEN.finditer(text):
        context = _context(token[0], usual, codes)
        for word in _WORD.finditer(text, *token.span()):
            if reading := _read(word[0], context, usual, codes):
                found.append((word, reading))
            else:
                as_written.add(_written_in(word[0]))
    # Among honest words of its own script, a word that looks like ours does so by chance.
    as_written.discard("")
    sure = [one.is_sure and _written_in(word[0]) not in as_written for word, one in found]
    has_sure_cases = sum(sure) >= _SURE_CASES_NEEDED
    for (word, reading), is_sure in zip(found, sure, strict=True):
        if is_sure or (has_sure_cases and reading.script == usual):
            plain = min(reading.spellings, key=word_cost) if word_cost else reading.spellings[0]
            yield Repair(word.start(), word.end(), plain, SURE, "lookalike")


def katakana_into_han(text: str, codes: tuple[str, ...]) -> Iterator[Repair]:
    if "han" not in _named_scripts(codes) or _HIRAGANA.search(text):
        return
    for found in _KATAKANA_IN_HAN.finditer(text):
        twin = listed_twins("han").get(found[0])
        if twin and _HAN.search(text, max(0, found.start() - 1), found.end() + 1):
            yield Repair(found.start(), found.end(), twin[0].letter, SURE, "lookalike")


@cache
def _named_scripts(codes: tuple[str, ...]) -> frozenset[str]:
    """Names and addresses bring Latin letters into every language."""
    return frozenset({"latin", *(one.script for one in get_languages(codes))})


@lru_cache(maxsize=50_000)
def _home(word: str) -> str | None:
    """Return the one script in which some language could spell the word."""
    scripts = set(map(script_of_letter().get, word))
    script = scripts.pop() if len(scripts) == 1 else None
    return script if script and (word.isascii() or is_some_spelling(word, script)) else None


def _usual_script(text: str, codes: tuple[str, ...]) -> str:
    """Return the script that most words tell of, or else that of the first language."""
    words = [
        word for one in text.split() if not _ADDRESS.search(one) for word in _WORD.findall(one)
    ]
    # A short word may be a unit or a symbol, unless it is a plain one of the languages.
    telling = (word for word in words if len(word) > 2 or _home(word) in _named_scripts(codes))
    counts = Counter(script for word in telling for script in _told_by(word, codes, _home(word)))
    named = [one.script for one in get_languages(codes) if one.script in ALPHABETIC]
    return max(dict.fromkeys([*named, *ALPHABETIC]), key=lambda script: counts[script])


def _context(token: str, usual: str, codes: tuple[str, ...]) -> str:
    """The parts of an address or a compound are of one script, whatever the text's."""
    told = _told_by(token, codes, None)
    return told.pop() if len(told) == 1 and told <= _named_scripts(codes) else usual


def _told_by(word: str, codes: tuple[str, ...], home: str | None) -> set[str]:
    """Return the scripts that a word's letters tell of, or else its home if it has no twin."""
    telling = _telling_letters(codes)
    told = {telling[letter] for letter in word if letter in telling}
    if told or home is None:
        return told
    other = "cyrillic" if home == "latin" else "latin"
    is_disguise = all((twin := closest_twin(one, other, codes)) and twin.is_same for one in word)
    return set() if is_disguise else {home}


@cache
def _telling_letters(codes: tuple[str, ...]) -> dict[str, str]:
    """Return the script of each letter that looks like none of the other named scripts."""
    named = _named_scripts(codes).intersection(ALPHABETIC)
    return {
        letter: script
        for letter, script in script_of_letter().items()
        if not any(closest_twin(letter, other, codes) for other in named - {script})
    }


@lru_cache(maxsize=50_000)
def _read(word: str, context: str, usual: str, codes: tuple[str, ...]) -> _Reading | None:
    named, scripts = _named_scripts(codes), {script_of_letter().get(letter) for letter in word}
    # Those who write in two scripts drop words of their own into English, and disguise those too.
    is_bilingual = context == "latin" and scripts <= named
    options = {}
    for script in (one for one in ALPHABETIC if one == context or one in scripts):
        if changes := _changes(word, script, codes):
            loosely = _SIMILAR if script == context and not is_bilingual else _SIMILAR_ELSEWHERE
            cost = sum(_SAME if twin.is_same else loosely for twin in changes.values())
            cost += _ELSEWHERE * (script != context) + _UNNAMED * (script not in named)
            options[script] = cost, changes
    if not options:
        return None
    script = min(options, key=lambda one: options[one][0])
    changes = options[script][1]
    spellings = _spellings(word, script, changes, codes)
    if is_bilingual and script != context and context in options:
        spellings += _spellings(word, context, options[context][1], codes)
    if script not in scripts:
        is_sure = _is_whole_word_sure(word, changes, named)
        return None if is_sure is None else _Reading(spellings, script, is_sure)
    if script == "latin" and _is_notation(word, changes):
        return None
    # A script that was not named needs more than a stray letter to claim a word.
    is_stray = script not in named and 2 * len(changes) >= len(word)
    is_doubtful = is_stray or _may_be_glued(word, script, usual, changes, codes)
    return _Reading(spellings, script, not is_doubtful)


def _changes(word: str, script: str, codes: tuple[str, ...]) -> _Changes:
    """Return the twin of each letter that is not of a script, or nothing if one has none."""
    others = [at for at, letter in enumerate(word) if script_of_letter().get(letter) != script]
    found = {at: twin for at in others if (twin := closest_twin(word[at], script, codes))}
    return found if len(found) == len(others) else {}


def _spellings(
    word: str, script: str, changes: _Changes, codes: tuple[str, ...]
) -> tuple[str, ...]:
    options = [
        [twin.letter for twin in proper_twins(letter, script, codes)] if at in changes else [letter]
        for at, letter in enumerate(word)
    ]
    return tuple(_in_one_case(one, changes) for one in islice(product(*options), _MOST_SPELLINGS))


def _in_one_case(letters: Sequence[str], changes: _Changes) -> str:
    if any(letter.islower() for letter in letters[1:]) and not "".join(letters).isascii():
        # A capital may pass for a small letter of another script.
        letters = [one.lower() if at and at in changes else one for at, one in enumerate(letters)]
    return "".join(letters)


def _is_whole_word_sure(word: str, changes: _Changes, named: frozenset[str]) -> bool | None:
    """Judge a word that has no letter of the script around it; None if it is surely honest."""
    script, all_same = _written_in(word), all(twin.is_same for twin in changes.values())
    if not script:
        return len(word) > 2
    if script in named:
        return False if all_same else None
    if _home(word) is None:
        return len(word) > 2
    return True if all_same and (script != "greek" or len(word) > 2) else None


@lru_cache(maxsize=50_000)
def _written_in(word: str) -> str:
    """Return the script of any letters, by their Unicode names; none if they are of several."""
    names = {unicodedata.name(letter, "").partition(" ")[0].lower() for letter in word}
    return names.pop() if len(names) == 1 else ""


def _is_notation(word: str, changes: _Changes) -> bool:
    """Science puts a Greek letter before a unit or after an abbreviation."""
    if list(changes) not in ([0], [len(word) - 1]):
        return False
    [(at, twin)] = changes.items()
    letter, rest = word[at], word[:at] + word[at + 1 :]
    passes_for_latin = twin.is_same and (letter.isupper() or twin.letter == "o")
    is_unit = (
        len(rest) < 3 or (rest.isupper() and len(rest) < 5) or letter == "\N{GREEK SMALL LETTER MU}"
    )
    return script_of_letter().get(letter) == "greek" and is_unit and not passes_for_latin


def _may_be_glued(
    word: str, script: str, usual: str, changes: _Changes, codes: tuple[str, ...]
) -> bool:
    """Return whether it may be a word of one script, joined to a word or an ending of another."""
    if any(
        word[at].islower() and word[at + 1 :].istitle() and at + 2 < len(word) for at in changes
    ):
        return True  # the last letter of one word, before the capital of the next
    switches = [at for at in range(1, len(word)) if (at in changes) != (at - 1 in changes)]
    if len(switches) != 1:
        return False
    stem, rest = word[: switches[0]], word[switches[0] :]
    endings = [one.suffixes.split() for one in get_languages(codes) if one.script == usual]
    is_inflected = script == "latin" and len(stem) > 2 and any(rest in own for own in endings)
    is_abbreviation = stem.isupper() and len(stem) > 1 and rest.islower()
    sources = {script_of_letter().get(word[at]) for at in changes}
    is_fancy_latin = script == usual == "latin" and sources.isdisjoint(_named_scripts(codes))
    is_loose = not (is_fancy_latin or all(twin.is_same for twin in changes.values()))
    return is_loose or (stem.isascii() and (is_inflected or is_abbreviation))
