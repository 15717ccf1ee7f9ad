"""Find, without reading them, the few tokens of a text that are worth reading.

Reading an odd word costs as much as a hundred answers of a linear classifier, and most odd words
are names and slang. A token is worth it where it is near a telling word, or is written as no honest
word is. Each token is judged once, so that most texts cost a look-up for each of theirs.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

import regex

from skadvtext.repair._kinds import BARRIER, KEY_ENDING, without_ordinary
from skadvtext.repair._screen.tokens import (
    EDGES,
    FOREIGN,
    FOREIGN_AND_ODD,
    LETTER,
    NEAR,
    ODD,
    PIECE,
    SIGN,
    SYNONYM,
    TANGLED,
    Judge,
)
from skadvtext.repair._words import Span, unbroken

_SPACED = f"{SIGN}?{LETTER}[{LETTER}{SIGN}{ODD}]{{2,}}"
_NOTABLE = re.compile(f"{_SPACED}|[{PIECE}{NEAR}{SYNONYM}{TANGLED}{ODD}{FOREIGN}{FOREIGN_AND_ODD}]")
_RARE = re.compile(f"[{NEAR}{SYNONYM}]")
_TOKENS_REMEMBERED, _LONGEST_REMEMBERED = 100_000, 60
_BREAKS = regex.compile(f"{KEY_ENDING}|[\t\n\r\xa0]")


class Sighting(NamedTuple):
    #: The text, with the tokens blanked that are not worth reading; empty if none is.
    worth_reading: str
    #: Whether it has a character that the fold may change, or that only all of the text explains.
    is_foreign: bool
    #: The spans of the words that may be synonyms of telling ones.
    rare_words: list[Span]


class _Remembered(dict[str, str]):
    """A cache whose hits run at the speed of a dictionary."""

    def __init__(self, judge: Callable[[str], str]) -> None:
        self.judge = judge

    def __missing__(self, token: str) -> str:
        if len(self) >= _TOKENS_REMEMBERED:
            self.clear()
        kind = self.judge(token)
        if len(token) <= _LONGEST_REMEMBERED:
            self[token] = kind
        return kind


class Screen:
    def __init__(self, judge: Judge) -> None:
        self.index, self._kinds = judge.index, _Remembered(judge)

    def __call__(self, text: str) -> Sighting | None:
        tokens = (text if text.isprintable() else _BREAKS.sub(_blank, text)).split(" ")
        kinds = "".join(map(self._kinds.__getitem__, tokens))
        if not _NOTABLE.search(kinds):
            return None
        odd = set[int]()
        for found in _NOTABLE.finditer(kinds):
            if found[0] in (PIECE, NEAR, SYNONYM):
                odd.update(self._other_pieces(tokens, found.start()))
            if found[0] not in (PIECE, SYNONYM, FOREIGN, TANGLED):
                odd.update(range(*found.span()))
        is_foreign = FOREIGN in kinds or FOREIGN_AND_ODD in kinds
        if not (odd or is_foreign or SYNONYM in kinds or TANGLED in kinds):
            return None
        starts = list(accumulate((len(token) + 1 for token in tokens), initial=0))
        rare = [_core(tokens[one.start()], starts[one.start()]) for one in _RARE.finditer(kinds)]
        if not odd:
            return Sighting("", is_foreign, rare)
        # What kind a token is may depend on its neighbours, which are about to be blanked.
        odd |= {at - 1 for at in odd if at and tokens[at - 1].isupper() and kinds[at] == ODD}
        kept = without_ordinary(text) if ODD in kinds or FOREIGN_AND_ODD in kinds else text
        blanked = (
            kept[start : start + len(token)] if at in odd else BARRIER * len(token)
            for at, (token, start) in enumerate(zip(tokens, starts, strict=False))
        )
        return Sighting(" ".join(blanked), is_foreign, rare)

    def _other_pieces(self, tokens: list[str], at: int) -> Iterator[int]:
        """Yield the places of the neighbours with which a token makes a telling word."""
        for first, last in self.index.pieces.get(unbroken(tokens[at].strip(EDGES).lower()), ()):
            run = tokens[at + first : at + last + 1] if at + first >= 0 else []
            if unbroken("".join(run).strip(EDGES).lower()) in self.index.telling and len(run) > 1:
                yield from range(at + first, at + first + len(run))


def _core(token: str, start: int) -> Span:
    return start + len(token) - len(token.lstrip(EDGES)), start + len(token.rstrip(EDGES))


def _blank(found: regex.Match[str]) -> str:
    return " " * len(found[0])
