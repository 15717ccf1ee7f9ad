"""Stretches outside ASCII that are what they seem: garbled bytes, phonetic spelling, text faces."""

from __future__ import annotations

import re
from collections.abc import Iterator

import regex

# UTF-8 that was read as Latin-1 or Windows-1252, or of which a byte was lost.
_NEXT_BYTE = f"[\x80-\xbf{bytes(range(0x80, 0xA0)).decode('cp1252', 'ignore')}]"
_GARBLED = (
    rf"[\xc2-\xc5\xce-\xd1\xd7-\xd9]{_NEXT_BYTE}|[\xe0-\xef]{_NEXT_BYTE}{{2}}"
    rf"|\xf0{_NEXT_BYTE}{{2,3}}|\xe2\u20ac|\ufffd"
)
_MOJIBAKE = re.compile(rf"(?:(?<![a-zA-Z])[a-zA-Z]{{1,20}}+)?(?:(?:{_GARBLED})[a-zA-Z]{{0,20}}+)++")
_HAS_GARBLED = re.compile(_GARBLED)
# Stress, length, and the letters of the phonetic alphabet that pass for no Latin one.
_PHONETIC = r"[\u02c8\u02cc\u02d0\u0259\u0254\u0283\u0292\xf0\u014b\u028a\xe6\u028c\u0252\u025c]"
_SOUND = r"[\p{Ll}\p{Lm}\p{M}. ]"
_SPELLING = regex.compile(
    rf"(?<!\w)[/\[](?={_SOUND}{{0,40}}?{_PHONETIC}){_SOUND}{{1,40}}+[/\]](?!\w)"
    rf"|(?<!\w)(?=\w{{0,20}}?[\u02c8\u02d0])(?=\w{{0,20}}?[\u0250-\u02af\xe6\xf0])\w{{2,24}}+(?!\w)"
)
# The characters that words are made of. A face borrows one or two of them at most.
_WRITING = (
    r"\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Han}\uac00-\ud7a3\d\u2460-\u24ff"
    r"\U0001d400-\U0001d7ff\U0001f110-\U0001f1ff"
)
_ARM = rf"(?:[^\s(){_WRITING}]|(?<![{_WRITING}])[{_WRITING}](?![{_WRITING}])){{0,10}}+"
_FACE = regex.compile(
    rf"(?:{_ARM}[(\uff08]|\u0295)[^()\uff08\uff09\n]{{1,14}}?[)\uff09\u0294]{_ARM}"
    rf"|(?<!\w)([^\s\x00-\x7f])[_.\u203f\ufe4f\u03c9\u25bd]{{1,3}}\1(?!\w)"
)
_MAY_BE_FACE = re.compile(r"[(\uff08\u0295]|([^\x00-\x7f])[_.\u203f\ufe4f\u03c9\u25bd]{1,3}\1")
_IS_WRITING, _LETTER = regex.compile(f"[{_WRITING}]"), regex.compile(r"[\p{L}--\p{Lm}]", regex.V1)
_A_WORD = regex.compile(r"\p{Latin}{2}|\p{Cyrillic}{2}|\p{Han}{2}|\p{Arabic}{3}|[\uac00-\ud7a3]{2}")
_MOST_BORROWED, _MOST_LETTERS = 3, 4


def verbatim_spans(text: str) -> Iterator[tuple[int, int]]:
    if text.isascii():
        return
    if _HAS_GARBLED.search(text):
        yield from (found.span() for found in _MOJIBAKE.finditer(text))
    if "/" in text or "[" in text or "\u02c8" in text or "\u02d0" in text:
        yield from (found.span() for found in _SPELLING.finditer(text))
    if _MAY_BE_FACE.search(text):
        yield from (found.span() for found in _FACE.finditer(text) if _is_face(found[0]))


def _is_face(drawn: str) -> bool:
    """It has few distinct letters, and signs between its brackets or two eyes that are alike."""
    drawn = drawn.replace("\u0295", "(").replace("\u0294", ")")
    letters, borrowed = _LETTER.findall(drawn), _IS_WRITING.findall(drawn)
    is_drawn = len(drawn.replace(" ", "")) > len(letters) + 2 or len(set(letters)) < len(letters)
    has_few = len(set(letters)) <= _MOST_LETTERS and len(set(borrowed)) < _MOST_BORROWED
    return is_drawn and has_few and not drawn.isascii() and not _A_WORD.search(drawn)
