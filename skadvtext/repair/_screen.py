"""Find, without reading them, the few tokens of a text that are worth reading.

Reading an odd word costs as much as twenty answers of a linear classifier, and most odd words are
names and slang. A token is worth it where it is near a telling word, or is written as no honest
word is. Each token is judged once, so that most texts cost a look-up for each of theirs.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from operator import add
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from skadvtext.repair._languages import UNSPACED, UNSPACED_SCRIPTS
from skadvtext.repair._skeleton import skeleton
from skadvtext.repair._words import BARRIER, Lexicon, without_ordinary

# What a token is: ordinary; one letter; worth reading; or in need of the fold or of its neighbours.
_PLAIN, _LETTER, _ODD, _WHOLE = "pLOW"
_SPACED = re.compile(f"{_LETTER}[{_LETTER}{_ODD}]{{2,}}")
_TOKENS_REMEMBERED, _LONGEST_REMEMBERED = 100_000, 60

_EDGES = ".,!?:;\"'()[]-\u2026\u201c\u201d\u2018\u2019\xab\xbb\u060c\u061f\u2013\u2014\xbf\xa1"
_DECORATION = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u200d]"
_OUTER_EMOJI = regex.compile(rf"^{_DECORATION}++|(?<!{_DECORATION}){_DECORATION}++$")
_NO_LETTER = regex.compile(r"[\p{P}\p{Sm}\p{Sc}\x20-\x40\x5b-\x60\x7b-\x7e]++")
_BETWEEN_WORDS = re.compile(rf"[{re.escape(_EDGES)}/&\\{BARRIER}]+")
_AMOUNT = re.compile(r"[$\xa3\u20ac+~<>]?\d+(?:[%+$\u20ac]|x\d+|[a-z]{1,2})?")
_NUMBERED = re.compile(r"([^\W\d_]+)\d+")
_HAS_UNSPACED = regex.compile(f"[{UNSPACED}]")
_TRIPLED = re.compile(r"(.)\1\1")
_SAME_SOUNDS = str.maketrans("cqzv", "kksu", "hy")
# Log-probabilities: a word that is taken as written, and one that may be a part of a compound.
_COMMON, _FAIRLY_COMMON = -11.5, -14.5
# A listed word is taken for a slip only of one that is this many nats commoner.
_COMMONER = 3.0
_SHORTEST_WORD, _SHORTEST_MISSPELT, _LONGEST_WORD, _SEVERAL_WORDS = 3, 4, 30, 10


class _Token(NamedTuple):
    word: str
    kind: str


class _Remembered(dict[str, _Token]):
    """A cache whose hits run at the speed of a dictionary."""

    def __init__(self, judge: Callable[[str], _Token]) -> None:
        self.judge = judge

    def __missing__(self, token: str) -> _Token:
        if len(self) >= _TOKENS_REMEMBERED:
            self.clear()
        judged = self.judge(token)
        if len(token) <= _LONGEST_REMEMBERED:
            self[token] = judged
        return judged


class Screen:
    def __init__(self, lexicon: Lexicon, telling: Collection[str]) -> None:
        self.known = lexicon.known
        self.telling = frozenset(word for word in telling if len(word) >= _SHORTEST_WORD)
        self._reads_unspaced = any(one.script in UNSPACED_SCRIPTS for one in lexicon.languages)
        alphabets = ["".join(sorted(one.alphabet)) for one in lexicon.languages]
        self._one_alphabet = re.compile("|".join(f"[{one}]*" for one in ["a-z", *alphabets] if one))
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        self._by_deletion: dict[str, list[str]] = defaultdict(list)
        for word in self.telling:
            self._by_sound[_sound(word)].append(word)
            for shorter in _deletions(word) if len(word) >= _SHORTEST_MISSPELT else ():
                self._by_deletion[shorter].append(word)
        self._tokens = _Remembered(self._judge)

    def __call__(self, text: str) -> str:
        """Return the text with all that is not worth reading blanked, or "" if that is all."""
        tokens = text.split(" ")
        words, kinds = zip(*map(self._tokens.__getitem__, tokens), strict=True)
        pattern = "".join(kinds)
        if _WHOLE in pattern:
            return text
        kept = {at for at, kind in enumerate(kinds) if kind == _ODD} if _ODD in pattern else set()
        kept.update(at for run in _SPACED.finditer(pattern) for at in range(*run.span()))
        kept.update(self._broken(words))
        if not kept:
            return ""
        return " ".join(one if at in kept else BARRIER * len(one) for at, one in enumerate(tokens))

    def _broken(self, words: tuple[str, ...]) -> Iterator[int]:
        """Yield the places of two or three tokens that make a telling word, and are no phrase."""
        pairs = list(map(add, words, words[1:]))
        for n, joined in ((2, pairs), (3, list(map(add, pairs, words[2:])))):
            for at, word in enumerate(joined) if not self.telling.isdisjoint(joined) else ():
                if word in self.telling and all(pieces := words[at : at + n]):
                    rarest = min(self.known.get(piece, -99) for piece in pieces)
                    yield from range(at, at + n) if rarest < self.known.get(word, 0) else ()

    def _judge(self, token: str) -> _Token:
        word = token.strip(_EDGES).lower()
        if word.isascii() and word.isalpha():
            return _Token(word, self._kind_of_word(word))
        if not token.isprintable():
            parts = re.split("[\t\n\r\xa0]", token)
            if len(parts) > 1:  # the tokens around a line break are screened as a text
                return _Token("", _WHOLE if self(" ".join(parts)) else _PLAIN)
        if not token.isascii():
            if self._reads_unspaced and _HAS_UNSPACED.search(token):
                return _Token("", _WHOLE)
            word = _OUTER_EMOJI.sub("", word).strip(_EDGES) if not _is_enclosed(word) else word
        if not self._one_alphabet.fullmatch(_NO_LETTER.sub("", word)):
            return _Token("", _WHOLE)
        if word.isalpha():
            return _Token(word, self._kind_of_word(word))
        return _Token(word, self._kind_with_signs(word, token))

    def _kind_of_word(self, word: str) -> str:
        if len(word) == 1 or not word.strip(word[0]):
            return _LETTER
        return _ODD if self._is_near(word) else _PLAIN

    def _kind_with_signs(self, word: str, token: str) -> str:
        if len(word) <= 2 and sum(map(str.isalnum, word)) <= 1:
            return _LETTER
        if word in self.telling or not any(map(str.isalpha, word)):
            return _PLAIN
        if word[0] == "@" or _AMOUNT.fullmatch(word):  # unless they are leet
            return _ODD if _sound(word) in self._by_sound else _PLAIN
        pieces = [one for one in _BETWEEN_WORDS.split(without_ordinary(token).lower()) if one]
        if len(pieces) > 1 and self._is_broken(pieces, token):
            return _ODD
        return _PLAIN if all(map(self._is_plain_piece, pieces)) else _ODD

    def _is_broken(self, pieces: list[str], token: str) -> bool:
        """Return whether punctuation may part or mask the letters of one word."""
        if pieces[-1] in ("s", "t", "m", "d", "ll", "re", "ve") and len(pieces) == 2:
            is_contraction = "'" in token or "\u2019" in token or "\\" in token
            if is_contraction:
                return False
        joined = "".join(pieces)
        is_one_by_one = sum(len(piece) == 1 for piece in pieces) > _SHORTEST_WORD
        is_masked = joined in self._by_deletion or token.count("!") > token.endswith("!") * 9
        return is_one_by_one or is_masked or _sound(joined) in self._by_sound

    def _is_plain_piece(self, piece: str) -> bool:
        if piece.isalpha():
            return not self._is_near(piece)
        if piece[0] == "@" or _AMOUNT.fullmatch(piece) or not any(map(str.isalnum, piece)):
            return True
        if _sound(piece) in self._by_sound:
            return False
        numbered = _NUMBERED.fullmatch(piece)
        return numbered is not None and not any(map(self._is_near, (piece, numbered[1])))

    def _is_near(self, word: str) -> bool:
        """Return whether a word may be a misspelt telling word, or hold one among others."""
        written = self.known.get(word, -99.0)
        if written > _COMMON or word in self.telling or len(word) < _SHORTEST_WORD:
            return False
        if len(word) > _LONGEST_WORD:
            return True
        alike = self._by_sound.get(_sound(word), [])
        slips = (one for key in _deletions(word) for one in self._by_deletion.get(key, ()))
        near = alike + [one for one in slips if OSA.distance(one, word) == 1]
        if any(self.known.get(one, 0) > written + _COMMONER for one in near):
            return True
        return written < _FAIRLY_COMMON and self._holds_telling_word(word)

    def _holds_telling_word(self, word: str) -> bool:
        known, telling = self.known, self.telling
        if _TRIPLED.search(word):
            word = _TRIPLED.sub(r"\1", word)
        for at in range(1, len(word)):
            head, tail = word[:at], word[at:]
            other = tail if head in telling else head if tail in telling else None
            if other and (known.get(other, -99) > _COMMON or len(word) >= _SEVERAL_WORDS):
                return True
        inner = range(1, len(word) - _SHORTEST_MISSPELT) if len(word) >= _SEVERAL_WORDS else ()
        return any(word[at : at + n] in telling for at in inner for n in range(4, 9))


def _sound(word: str) -> str:
    """Return a skeleton that the usual other spellings of a sound share."""
    return skeleton(word.replace("ph", "f").replace("x", "ks").translate(_SAME_SOUNDS))


def _deletions(word: str) -> list[str]:
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word)))]


def _is_enclosed(word: str) -> bool:
    """Some letters in boxes and circles are emoji too."""
    return any("\U0001f110" <= one <= "\U0001f189" or one in "\u24dc\u2139" for one in word)
