"""Separators put inside the words of Chinese, Japanese or Korean.

Only the separators are dropped, and only where the characters are far likelier together than apart.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

import regex

from skadvtext._utils.repairs import Repair
from skadvtext.repair._unspaced.segmenter import LONGEST_WORD

# Korean letters that stand alone are laughter and faces.
_CHARACTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uac00-\ud7a3]"
_SEPARATOR = r"[^\p{L}\p{N}\U000e0100-\U000e01ef\ufe00-\ufe02\n\r\x1f]{1,3}+"
# Signs that change from place to place, or digits; and one digit inside a Korean word.
_MIXED = regex.compile(
    rf"{_CHARACTER}(?:(?:[!-~]{{1,2}}+(?<![a-zA-Z]{{1,2}})){_CHARACTER}){{2,{LONGEST_WORD}}}"
)
_DIGIT = regex.compile(r"(?<![\w])([\uac00-\ud7a3]{1,3})\d([\uac00-\ud7a3]{1,4})")
_ONE_BY_ONE = regex.compile(
    rf"{_CHARACTER}(?P<separator>{_SEPARATOR}){_CHARACTER}(?:(?P=separator){_CHARACTER}){{1,60}}"
)
_ONE = regex.compile(rf"(?<={_CHARACTER}){_SEPARATOR}(?={_CHARACTER})")
_BEFORE = regex.compile(rf"(?r){_CHARACTER}{{0,{LONGEST_WORD}}}")
_AFTER = regex.compile(rf"{_CHARACTER}{{0,{LONGEST_WORD}}}")
_HANGUL = regex.compile(r"\p{Hangul}")
# What honest writers put between words, clauses and the items of a list.
_SENTENCE_MARKS = regex.compile(
    r"[\s,!?:;\"'()\[\]<>~\u00b7\u2010-\u2027\u3001-\u3011\u30fb\uff01\uff08\uff09\uff0c\uff1a\uff1b"
    r"\uff1f\uff5e]|\.\."
)


def without_separators(
    text: str, cost_of: Callable[[str], float], costs: Mapping[str, float]
) -> Iterator[Repair]:
    def joined(start: int, end: int, separator: str) -> Repair:
        before, after = _BEFORE.match(text, 0, start)[0], _AFTER.match(text, end)[0]
        first, *middle, last = pieces = text[start:end].split(separator)
        apart = sum(map(cost_of, [before + first, *middle, last + after]))
        gain = apart - cost_of(before + "".join(pieces) + after)
        if _SENTENCE_MARKS.search(separator):
            gain -= costs["sentence_mark"]
        else:  # nobody writes so, whether or not the list has the word
            gain += costs["separator"] * len(middle)
        return Repair(start, end, "".join(pieces), gain - costs["spaced"], "spaced")

    position = 0
    while run := _ONE_BY_ONE.search(text, position):
        start, end = run.span()
        if run["separator"].isspace() and _HANGUL.search(run[0]):
            start, end = _lone_syllables(text, start, end, len(run["separator"]) + 1)
        if end - start > 2 * len(run["separator"]) + 1:
            yield joined(start, end, run["separator"])
        position = run.end() - 1  # a word of two characters may part one run from the next
    for found in (*_MIXED.finditer(text), *_DIGIT.finditer(text)):
        pieces = regex.findall(f"{_CHARACTER}++", found[0])
        whole = "".join(pieces)
        signs = set(regex.findall("[!-~]++", found[0]))
        if len(signs) > 1 or signs.pop().isdigit():
            gain = sum(map(cost_of, pieces)) - cost_of(whole) - costs["spaced"]
            yield Repair(
                found.start(),
                found.end(),
                whole,
                gain - costs["separator"] * (found.re is _DIGIT),
                "spaced",
            )
    for found in _ONE.finditer(text):
        is_korean = _HANGUL.search(text, found.start() - 1, found.end() + 1)
        if not (is_korean and _SENTENCE_MARKS.search(found[0])):
            yield joined(found.start() - 1, found.end() + 1, found[0])


def _lone_syllables(text: str, start: int, end: int, step: int) -> tuple[int, int]:
    """Korean has spaces between words, so those that bound a run are no part of it."""
    start += step * bool(_BEFORE.match(text, 0, start)[0])
    return start, end - step * bool(_AFTER.match(text, end)[0])
