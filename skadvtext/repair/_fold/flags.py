"""Regional indicators. Two of them show as a flag, and one alone as a letter in a box.

A flag stays a flag, unless the text is written in such letters and it only happens to spell one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from skadvtext._utils.repairs import Repair
from skadvtext.repair._fold.pieces import SURE

_LETTER = "[\U0001f1e6-\U0001f1ff]"
_PLAIN = {0x1F1E6 + at: ord("A") + at for at in range(26)}
_RUN = re.compile(f"{_LETTER}++")
# A space or a hidden character keeps two letters from making a flag.
_UNSEEN = "[\u200b-\u200d\u2060\u200a\ufe0f]"
_WORD = re.compile(
    rf"{_LETTER}(?:{_UNSEEN}++{_LETTER})++"
    rf"|{_LETTER}(?: {_LETTER}(?!{_UNSEEN}*+{_LETTER}))++|{_LETTER}++"
)
_FEWEST_LETTERS = 3


def without_regional_letters(text: str) -> Iterator[Repair]:
    runs = [run.translate(_PLAIN) for run in _RUN.findall(text)]
    n_letters = sum(len(run) for run in runs if not _is_flags(run))
    is_written_so = 2 * n_letters > sum(map(len, runs))
    if n_letters < _FEWEST_LETTERS and not (len(runs) > 1 and is_written_so):
        return
    for word in _WORD.finditer(text):
        letters = "".join(_RUN.findall(word[0])).translate(_PLAIN)
        is_flags = len(letters) == len(word[0]) and _is_flags(letters)
        if not is_flags or (is_written_so and _has_words_run_together(runs)):
            yield Repair(*word.span(), letters, SURE, "lookalike")


def _has_words_run_together(runs: list[str]) -> bool:
    return any(len(run) > 1 and not _is_flags(run) for run in runs[:100])


def _is_flags(letters: str) -> bool:
    """A row of flags may have been cut short."""
    pairs = [letters[at : at + 2] for at in range(0, len(letters) - 1, 2)]
    return (len(letters) % 2 == 0 or len(letters) > 6) and all(map(_is_region, pairs))


@cache
def _is_region(code: str) -> bool:
    from langcodes import tag_is_valid

    is_known = code == "CQ" or tag_is_valid(f"und-{code}")  # Sark is newer than the registry
    return is_known and not re.fullmatch("AA|ZZ|Q[M-Z]|X[^K]", code)
