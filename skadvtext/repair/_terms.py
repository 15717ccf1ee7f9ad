"""The words of a text, as the telling ones are kept."""

from __future__ import annotations

import re

import regex

from skadvtext.text import UNSPACED

_ASCII_SPACES = {point: " " for point in range(128) if not chr(point).isalnum()}
# Marks and the scripts without spaces are in these ranges. Elsewhere, the faster `re` will do.
_NEEDS_UNICODE = re.compile("[\u0300-\u036f\u0483-\u0489\u0590-\u1fff\u2e80-\ud7ff\uf900-\ufdff]")
_SIMPLE_WORD = re.compile(r"[^\W_]+")
_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]++", regex.V1)
_UNSPACED_RUN = regex.compile(f"[{UNSPACED}]++")
_LONGEST_TERM = 4


def terms(text: str) -> list[str]:
    """Return a text's words in lower case or, in a script without spaces, what may be its words."""
    text = text.lower()
    if text.isascii():
        return text.translate(_ASCII_SPACES).split()
    if not _NEEDS_UNICODE.search(text):
        return _SIMPLE_WORD.findall(text)
    return _WORD.findall(text) + [
        run[at : at + n]
        for run in _UNSPACED_RUN.findall(text)
        for n in range(2, _LONGEST_TERM + 1)
        for at in range(len(run) - n + 1)
    ]
