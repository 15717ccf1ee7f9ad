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

from skadvtext.repair._base import Repair
from skadvtext.repair._screen.tokens import (
    EDGES,
    FOREIGN,
    FOREIGN_AND_ODD,
    LETTER,
    NEAR,
    ODD,
    PIECE,
    SIGN,
    TANGLED,
    Judge,
)
from skadvtext.repair._words import BARRIER, KEY_ENDING

_SPACED = f"{SIGN}?{LETTER}[{LETTER}{SIGN}{ODD}]{{2,}}"
_NOTABLE = re.compile(f"{_SPACED}|[{PIECE}{NEAR}{TANGLED}{ODD}{FOREIGN}{FOREIGN_AND_ODD}]")
_TOKENS_REMEMBERED, _LONGEST_REMEMBERED = 100_000, 60
_BREAKS = regex.compile(f"{KEY_ENDING}|[\t\n\r\xa0]")


class Sighting(NamedTuple):
    #: The text, with the tokens blanked that are not worth reading; empty if none is.
    odd: str
    #: The telling words that some plain words are near.
    near: list[Repair]
    #: Whether it has a character that the fold may change, or that only all of the text explains.
    is_foreign: bool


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
        self.judge, self.near, self._kinds = judge, judge.near, _Remembered(judge)

    def __call__(self, text: str) -> Sighting | None:
        tokens = (text if text.isprintable() else _BREAKS.sub(_blank, text)).split(" ")
        kinds = "".join(map(self._kinds.__getitem__, tokens))
        if not _NOTABLE.search(kinds):
            return None
        odd, near = set[int](), list[tuple[int, Repair]]()
        for found in _NOTABLE.finditer(kinds):
            if found[0] in (PIECE, NEAR):
                near += self._joined(tokens, at := found.start())
                if found[0] == NEAR:
                    near += [(at, guess) for guess in self.judge.guesses(tokens[at].strip(EDGES))]
            elif found[0] not in (FOREIGN, TANGLED):
                odd.update(range(*found.span()))
        is_foreign = FOREIGN in kinds or FOREIGN_AND_ODD in kinds
        if not (odd or near or is_foreign or TANGLED in kinds):
            return None
        blanked = (one if at in odd else BARRIER * len(one) for at, one in enumerate(tokens))
        return Sighting(" ".join(blanked) if odd else "", _placed(near, tokens), is_foreign)

    def _joined(self, tokens: list[str], at: int) -> Iterator[tuple[int, Repair]]:
        """Yield each telling word that a token makes with its neighbours, by its first token."""
        for first, last in sorted(self.judge.pieces.get(tokens[at].strip(EDGES).lower(), ())):
            run = tokens[at + first : at + last + 1] if at + first >= 0 else []
            if "".join(run).strip(EDGES).lower() in self.near.telling and run[0].strip(EDGES):
                written = " ".join(run).strip(EDGES)
                guesses = self.near.joined(written, written.split()) if " " in written else []
                yield from ((at + first, guess) for guess in guesses)


def _blank(found: regex.Match[str]) -> str:
    return " " * len(found[0])


def _placed(guesses: list[tuple[int, Repair]], tokens: list[str]) -> list[Repair]:
    """Turn guesses that start where some tokens' letters do into repairs of the text."""
    starts, placed = [0, *accumulate(len(token) + 1 for token in tokens)] if guesses else [], []
    for at, guess in dict.fromkeys(guesses):
        start = starts[at] + len(tokens[at]) - len(tokens[at].lstrip(EDGES))
        placed.append(guess._replace(start=start, end=start + guess.end))
    return placed
