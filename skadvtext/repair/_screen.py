"""Find, without reading them, the few tokens of a text that are worth reading.

Reading an odd word costs as much as a hundred answers of a linear classifier, and most odd words
are names and slang. A token is worth it where it is near a telling word, or is written as no honest
word is. Each token is judged once, so that most texts cost a look-up for each of theirs.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate
from typing import NamedTuple

import regex
from anyascii import anyascii

from skadvtext.repair._base import Repair
from skadvtext.repair._languages import UNSPACED, UNSPACED_SCRIPTS
from skadvtext.repair._nearness import COMMON, SHORTEST_WORD, Nearness
from skadvtext.repair._words import BARRIER, WordReader, scripts_of, without_ordinary

# A token is ordinary; one letter; one sign; an odd piece of a telling word; a word that is near
# one; worth reading; or of a kind that the fold may change, and otherwise ordinary or odd.
_PLAIN, _LETTER, _SIGN, _PIECE, _NEAR, _ODD, _FOREIGN, _FOREIGN_AND_ODD = "pLsPNOfF"
_SPACED = f"{_SIGN}?{_LETTER}(?:{_SIGN}*[{_LETTER}{_SIGN}{_ODD}]){{2,}}"
_NOTABLE = re.compile(f"{_SPACED}|[{_PIECE}{_NEAR}{_ODD}{_FOREIGN}{_FOREIGN_AND_ODD}]")
_TOKENS_REMEMBERED, _LONGEST_REMEMBERED, _LONGEST_WORD, _MOST_PIECES = 100_000, 60, 30, 3

_EDGES = ".,!?:;\"'()[]-\u2026\u201c\u201d\u2018\u2019\xab\xbb\u060c\u061f\u2013\u2014\xbf\xa1"
_BREAKS = re.compile("[\t\n\r\xa0]")
# Some letters in boxes and circles are emoji too.
_EMOJI = (
    r"[[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u2500-\u2775]"
    r"--[\u2139\u24c2\U0001f110-\U0001f189]]"
)
_NO_LETTER = regex.compile(
    rf"(?:[\p{{P}}\p{{Sm}}\p{{Sc}}\x21-\x40\x5b-\x60\x7b-\x7e]|{_EMOJI}[\ufe0f\u200d]*+)++",
    regex.V1,
)
_HAS_UNSPACED = regex.compile(f"[{UNSPACED}]")
_CONTRACTION = re.compile(r"([^\W\d_]+)['\u2019](?i:[stmd]|ll|re|ve|all)")
_AMOUNT = re.compile(r"\W*\d[\d\W]*(?:[a-z]{1,2}|x\d+)?")
# Letters with the signs that may be leet among them, and those of such runs that are ordinary.
_RUN = re.compile(r"(?:[^\W_]|[@$\u20ac\xa2]|!(?=[a-z\d]))+")
_ORDINARY_RUN = re.compile(r"\d*[^\W\d_]{3,}\d*|[^\W\d_]{0,2}\d+[^\W\d_]{0,2}|\w*@\w{4,}|[@$]\w+")
_MASKED = re.compile(r"[^\W_][*#%\u2022]{2,}|[^\W_][*#%_\u2022]+[^\W_]")
_PASSES_FOR_L = re.compile(r"[a-z]I")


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
    def __init__(self, reader: WordReader, telling: Collection[str], preference: float) -> None:
        self.known, self.near = reader.lexicon.known, Nearness(reader, telling, preference)
        languages = reader.lexicon.languages
        self._reads_unspaced = any(one.script in UNSPACED_SCRIPTS for one in languages)
        alphabets = ["a-z", *("".join(sorted(one.alphabet)) for one in languages if one.alphabet)]
        self._one_alphabet = re.compile("|".join(f"[{letters}]*" for letters in alphabets))
        self._pieces = {piece for word in self.near.telling for piece in self._odd_pieces(word)}
        self._kinds = _Remembered(self._judge)

    def __call__(self, text: str) -> Sighting | None:
        tokens = (text if text.isprintable() else _BREAKS.sub(" ", text)).split(" ")
        kinds = "".join(map(self._kinds.__getitem__, tokens))
        if not _NOTABLE.search(kinds):
            return None
        odd, near = set[int](), list[int]()
        for found in _NOTABLE.finditer(kinds):
            if found[0] in (_PIECE, _NEAR):
                odd.update(self._broken(tokens, found.start()))
                near += [found.start()] * (found[0] == _NEAR)
            elif found[0] != _FOREIGN:
                odd.update(range(*found.span()))
        is_foreign = _FOREIGN in kinds or _FOREIGN_AND_ODD in kinds
        if not (odd or near or is_foreign):
            return None
        starts = [0, *accumulate(len(token) + 1 for token in tokens)]
        blanked = (one if at in odd else BARRIER * len(one) for at, one in enumerate(tokens))
        guesses = [one for at in near for one in self._near(tokens[at], starts[at])]
        return Sighting(" ".join(blanked) if odd else "", guesses, is_foreign)

    def _near(self, token: str, start: int) -> Iterator[Repair]:
        start += len(token) - len(token.lstrip(_EDGES))
        for guess in self.near.guesses(token.strip(_EDGES)):
            yield guess._replace(start=start, end=start + guess.end)

    def _odd_pieces(self, word: str) -> Iterator[str]:
        """Two ordinary words may make a telling one by chance, so a piece must be rarer than it."""
        bar = min(self.known.get(word, COMMON), COMMON / 1.3)
        parts = (word[at:end] for at in range(len(word)) for end in range(at + 2, len(word) + 1))
        return (part for part in parts if self.known.get(part, bar - 1) < bar)

    def _broken(self, tokens: list[str], at: int) -> Iterator[int]:
        """Yield the places of the tokens that make a telling word with one of them."""
        offset = max(0, at - _MOST_PIECES + 1)
        words = [token.strip(_EDGES).lower() for token in tokens[offset : at + _MOST_PIECES]]
        for first in range(at - offset + 1):
            for last in range(max(at - offset, first + 1), min(first + _MOST_PIECES, len(words))):
                if all(run := words[first : last + 1]) and "".join(run) in self.near.telling:
                    yield from range(offset + first, offset + last + 1)

    def _judge(self, token: str) -> str:
        core = token.strip(_EDGES)
        word = core.lower()
        if word.isascii() and self.known.get(word, COMMON) > COMMON and len(word) > 1:
            return _PIECE if word in self._pieces else _PLAIN
        if not (word.isascii() and word.isprintable()) and self._is_foreign(word):
            return _FOREIGN_AND_ODD if self._is_odd_stranger(core) else _FOREIGN
        if len(word) <= 1 or not word.strip(word[0]):
            return _LETTER if word.isalnum() else _SIGN
        if not word.isalpha():
            return _ODD if self._has_odd_signs(core, word) else _PLAIN
        if self.known.get(word, COMMON) <= COMMON:
            if len(word) > _LONGEST_WORD or self._has_odd_capital(core):
                return _ODD
            if self.near.guesses(core):
                return _NEAR
        return _PIECE if word in self._pieces else _PLAIN

    def _is_foreign(self, word: str) -> bool:
        if self._reads_unspaced and _HAS_UNSPACED.search(word):
            return True
        letters = word if word.isalpha() else _NO_LETTER.sub("", word)
        return not self._one_alphabet.fullmatch(letters)

    def _is_odd_stranger(self, core: str) -> bool:
        """Most words with a strange letter are names, which are like nothing that tells."""
        if len(core) > _LONGEST_REMEMBERED or len(scripts_of(core)) > 1:
            return "#" not in core
        plain = anyascii(core)
        return (
            len(core) == 1
            or self.near.sounds_telling(core)
            or self._judge(plain if plain.isprintable() else "") in (_NEAR, _ODD)
        )

    def _has_odd_capital(self, core: str) -> bool:
        return "I" in core and bool(_PASSES_FOR_L.search(core)) and self.near.sounds_telling(core)

    def _has_odd_signs(self, core: str, word: str) -> bool:
        near = self.near
        if word[0] == "#" or word in near.telling or word.startswith(("http://", "https://")):
            return False
        if word[0] == "@" or _AMOUNT.fullmatch(word):
            return self._is_leet(word)
        if contraction := _CONTRACTION.fullmatch(core):
            return word[-1] != "t" and bool(near.guesses(contraction[1]))
        bare = without_ordinary(core)
        runs = _RUN.findall(bare)
        if _MASKED.search(bare) and any(len(run) < SHORTEST_WORD + 1 for run in runs):
            return True
        if len(runs) > 1 and BARRIER not in bare:
            is_one_by_one = sum(len(run) == 1 for run in runs) > SHORTEST_WORD
            letters = "".join(runs).lower()
            is_masked = len(letters) >= SHORTEST_WORD and near.lacks_a_letter(letters)
            if is_one_by_one or is_masked or self._is_leet(word):
                return True
        return any(map(self._is_odd_run, runs))

    def _is_odd_run(self, run: str) -> bool:
        if run.isalpha():
            return any(guess.plausibility > 0 for guess in self.near.guesses(run))
        is_ordinary = _ORDINARY_RUN.fullmatch(run) or not any(map(str.isalpha, run))
        letters = run.lower().strip("0123456789")
        has_digit_for_letter = len(letters) == len(run) - 1 and self.near.lacks_a_letter(letters)
        return has_digit_for_letter or self._is_leet(run.lower()) or not is_ordinary

    def _is_leet(self, word: str) -> bool:
        has_letters = len(word) >= SHORTEST_WORD and any(map(str.isalpha, word))
        return has_letters and self.near.sounds_telling(word)
