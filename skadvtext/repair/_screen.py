"""Find, without reading them, the few tokens of a text that are worth reading.

Reading an odd word costs as much as a hundred answers of a linear classifier, and most odd words
are names and slang. A token is worth it where it is near a telling word, or is written as no honest
word is. Each token is judged once, so that most texts cost a look-up for each of theirs.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex
from anyascii import anyascii

from skadvtext.perturb import match_case
from skadvtext.repair._base import Repair
from skadvtext.repair._fold import is_some_spelling
from skadvtext.repair._languages import UNSPACED, UNSPACED_SCRIPTS
from skadvtext.repair._nearness import COMMON, SHORTEST_WORD, Nearness
from skadvtext.repair._words import BARRIER, scripts_of, without_ordinary

# A token is ordinary; one letter; one sign; an odd piece of a telling word; a word that is near
# one; worth reading; or of a kind that the fold may change, and otherwise ordinary or odd.
_PLAIN, _LETTER, _SIGN, _PIECE, _NEAR, _ODD, _FOREIGN, _FOREIGN_AND_ODD = "pLsPNOfF"
_SPACED = f"{_SIGN}?{_LETTER}[{_LETTER}{_SIGN}{_ODD}]{{2,}}"
_NOTABLE = re.compile(f"{_SPACED}|[{_PIECE}{_NEAR}{_ODD}{_FOREIGN}{_FOREIGN_AND_ODD}]")
_TOKENS_REMEMBERED, _LONGEST_REMEMBERED, _LONGEST_WORD = 100_000, 60, 60
# The log-probability under which a word may be a piece of another.
_ODD_PIECE = -10.5
# A longer word after @ is a name, and not leet.
_LONGEST_LEET = 8

_NEIGHBOURS = ((-2, 0), (-1, 0), (-1, 1), (0, 1), (0, 2))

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
_EMOJIS, _LATIN = regex.compile(rf"{_EMOJI}[\ufe0f\u200d]*+", regex.V1), re.compile("[a-zA-Z]")
_HAS_UNSPACED = regex.compile(f"[{UNSPACED}]")
_CONTRACTION = re.compile(r"([^\W\d_]+)['\u2019](?i:[stmd]|ll|re|ve|all)")
_MENTION_OR_AMOUNT = re.compile(r"@\w+|\W*\d[\d\W]*(?:[a-z]{1,2}|x\d+)?")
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
    def __init__(self, near: Nearness, synonyms: Mapping[str, Sequence[Repair]]) -> None:
        """`synonyms` holds the telling words that some rare ones may stand for."""
        self.near, self.known, self.synonyms = near, near.known, synonyms
        languages = near.reader.lexicon.languages
        self._reads_unspaced = any(one.script in UNSPACED_SCRIPTS for one in languages)
        alphabets = ["a-z", *("".join(sorted(one.alphabet)) for one in languages if one.alphabet)]
        self._one_alphabet = re.compile("|".join(f"[{letters}]*" for letters in alphabets))
        self._pieces = {piece for word in near.telling for piece in self._odd_pieces(word)}
        self._ordinary = {
            word for word in near.far_words() if word.strip(word[0])
        } - synonyms.keys()
        self._kinds = _Remembered(self._judge)
        self._guesses = lru_cache(_TOKENS_REMEMBERED)(self._guess)

    def __call__(self, text: str) -> Sighting | None:
        tokens = (text if text.isprintable() else _BREAKS.sub(" ", text)).split(" ")
        kinds = "".join(map(self._kinds.__getitem__, tokens))
        if not _NOTABLE.search(kinds):
            return None
        odd, near = set[int](), list[tuple[int, Repair]]()
        for found in _NOTABLE.finditer(kinds):
            if found[0] in (_PIECE, _NEAR):
                near += self._joined(tokens, at := found.start())
                if found[0] == _NEAR:
                    near += [(at, guess) for guess in self._guesses(tokens[at].strip(_EDGES))]
            elif found[0] != _FOREIGN:
                odd.update(range(*found.span()))
        is_foreign = _FOREIGN in kinds or _FOREIGN_AND_ODD in kinds
        if not (odd or near or is_foreign):
            return None
        blanked = (one if at in odd else BARRIER * len(one) for at, one in enumerate(tokens))
        return Sighting(" ".join(blanked) if odd else "", _placed(near, tokens), is_foreign)

    def _guess(self, core: str) -> list[Repair]:
        guesses = self.near.guesses(core)
        for one in self.synonyms.get(core.lower(), ()):
            spelled = match_case(one.replacement, core)
            guesses.append(one._replace(end=len(core), replacement=spelled))
        return guesses

    def _odd_pieces(self, word: str) -> Iterator[str]:
        """Two ordinary words may make a telling one by chance, so a piece must be rarer than it."""
        bar = min(self.known[word], _ODD_PIECE)
        parts = (word[at:end] for at in range(len(word)) for end in range(at + 2, len(word) + 1))
        return (part for part in parts if self.known.get(part, bar - 1) < bar)

    def _joined(self, tokens: list[str], at: int) -> Iterator[tuple[int, Repair]]:
        """Yield each telling word that a token makes with its neighbours, by its first token."""
        for first, last in _NEIGHBOURS:
            run = tokens[at + first : at + last + 1] if at + first >= 0 else []
            if "".join(run).strip(_EDGES).lower() in self.near.telling and run[0].strip(_EDGES):
                written = " ".join(run).strip(_EDGES)
                guesses = self.near.joined(written, written.split()) if " " in written else []
                yield from ((at + first, guess) for guess in guesses)

    def _judge(self, token: str) -> str:
        core = token.strip(_EDGES)
        word = core.lower()
        if word in self._ordinary and word.isascii():
            return _PIECE if word in self._pieces else _PLAIN
        if word[:1] in "#@" and word[1:].isalnum() and word.isascii() and len(word) > _LONGEST_LEET:
            return _PLAIN
        if not (word.isascii() and word.isprintable()) and self._is_foreign(word):
            return _FOREIGN_AND_ODD if self._is_odd_stranger(core) else _FOREIGN
        if len(word) <= 1 or not word.strip(word[0]):
            return _LETTER if word.isalnum() else _SIGN
        if not word.isalpha():
            return _ODD if word[0] != "#" and self._has_odd_signs(core, word) else _PLAIN
        if self._is_unusual(word):
            if len(word) > _LONGEST_WORD or self._has_odd_capital(core):
                return _ODD
            if self._guesses(core):
                return _NEAR
        return _PIECE if word in self._pieces else _PLAIN

    def _is_unusual(self, word: str) -> bool:
        is_rare = self.known.get(word, COMMON) <= COMMON and word not in self.near.telling
        return is_rare and len(word) >= SHORTEST_WORD and word not in self._ordinary

    def _is_foreign(self, word: str) -> bool:
        if self._reads_unspaced and _HAS_UNSPACED.search(word):
            return True
        letters = word if word.isalpha() else _NO_LETTER.sub("", word)
        return not self._one_alphabet.fullmatch(letters)

    def _is_odd_stranger(self, core: str) -> bool:
        """Most words with a strange letter are names, which are like nothing that tells."""
        if "#" in core or len(core) > _LONGEST_WORD or len(scripts_of(core)) > 1:
            return "#" not in core
        if _LATIN.search(core) and not _is_spelled_somewhere(core):
            return True
        plain = "".join(filter(str.isprintable, anyascii(core)))
        return self.near.may_be_leet(core) or self._judge(plain) in (_NEAR, _ODD, _LETTER)

    def _has_odd_capital(self, core: str) -> bool:
        return "I" in core and bool(_PASSES_FOR_L.search(core)) and self.near.may_be_leet(core)

    def _has_odd_signs(self, core: str, word: str) -> bool:
        near = self.near
        if word in near.telling or word.startswith(("http://", "https://")):
            return False
        if _MENTION_OR_AMOUNT.fullmatch(word):  # unless it is leet, as "4ds" and "@ds" may be
            return self._is_leet(core)
        if contraction := _CONTRACTION.fullmatch(core):
            return word[-1] != "t" and self._is_odd_run(contraction[1])
        bare = without_ordinary(core)
        runs = _RUN.findall(bare)
        if _MASKED.search(bare) and any(len(run) <= SHORTEST_WORD for run in runs):
            return True
        if len(runs) > 1 and BARRIER not in bare:
            is_one_by_one = sum(len(run) == 1 for run in runs) > SHORTEST_WORD
            letters = "".join(runs).lower()
            if is_one_by_one or near.may_be_masked(core, letters, "punctuation_as_mask"):
                return True
            if self._is_leet(core):
                return True
        return any(map(self._is_odd_run, runs))

    def _is_odd_run(self, run: str) -> bool:
        if run.isalpha():
            guesses = self._guesses(run) if self._is_unusual(run.lower()) else ()
            return any(guess.plausibility > 0 and guess.kind != "synonym" for guess in guesses)
        letters = run.lower().strip("0123456789")
        if len(letters) == len(run) - 1 and self.near.may_be_masked(run, letters, "rare_sign"):
            return True
        is_ordinary = _ORDINARY_RUN.fullmatch(run) or not any(map(str.isalpha, run))
        return not is_ordinary or self._is_leet(run)

    def _is_leet(self, core: str) -> bool:
        return len(core) >= SHORTEST_WORD and core.lower().islower() and self.near.may_be_leet(core)


def _is_spelled_somewhere(core: str) -> bool:
    is_bare = all(one.isalpha() or one.isascii() or one in _EDGES for one in _EMOJIS.sub("", core))
    return is_bare and is_some_spelling(core, "latin")


def _placed(guesses: list[tuple[int, Repair]], tokens: list[str]) -> list[Repair]:
    """Turn guesses that start where some tokens' letters do into repairs of the text."""
    starts, placed = [0, *accumulate(len(token) + 1 for token in tokens)] if guesses else [], []
    for at, guess in dict.fromkeys(guesses):
        start = starts[at] + len(tokens[at]) - len(tokens[at].lstrip(_EDGES))
        placed.append(guess._replace(start=start, end=start + guess.end))
    return placed
