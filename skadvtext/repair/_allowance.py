"""Bound the time that one text can cost, by choosing which stretches of it are read.

Reading a token that no word list has costs as much as a thousand that are ordinary, so without a
bound the sender would set the price. Tokens are counted and nothing is timed: a text gets the same
verdict on any machine.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from skadvtext.repair._skeleton import skeleton
from skadvtext.repair._words import COMMON, Span, get_lexicon
from skadvtext.text import UNSPACED

# A text this short is read whole, whatever is in it.
_ALWAYS_READ = 1000
# The allowance holds for a text up to this length, and grows in proportion beyond it.
_FULL_LENGTH = 100_000
# Prices, in odd tokens: of a lone character, a rare word, and each byte of a long token.
_LONE, _RARE, _PER_BYTE = 0.1, 0.03, 0.12
_SHORTEST_PART, _SHORTEST_TELLING = 2, 4
_BLOCK = re.compile(r"(?s).{1,200}(?:(?<=\s)|\Z)|.{1,200}")
_UNSPACED_RUN = regex.compile(f"[{UNSPACED}]{{2,}}+")
_PUNCTUATION = re.compile(r"[-/.,:;!?()\[\]\"\u2013\u2014\u2026\u201c\u201d\xab\xbb\u060c\u061f]+")


@dataclass(frozen=True)
class Allowance:
    #: How many distinct odd tokens may be read.
    size: float
    language: tuple[str, ...]
    telling: Collection[str]

    def covers(self, text: str) -> bool:
        return len(text) <= _ALWAYS_READ or self._price(text) <= self._for_length(len(text))

    def stretches(self, text: str) -> list[Span]:
        """Return the spans to read: all of the text, or its most hopeful blocks."""
        if self.covers(text):
            return [(0, len(text))]
        blocks = [found.span() for found in _BLOCK.finditer(text)]
        joined: list[Span] = []
        for at in sorted(self.chosen([text[start:end] for start, end in blocks])):
            start, end = blocks[at]
            joined.append((joined.pop()[0] if joined and joined[-1][1] == start else start, end))
        return joined

    def chosen(self, texts: Sequence[str]) -> list[int]:
        """Return the places of as many texts as half of the allowance covers.

        Those with the skeletons of telling words go first, and then those nearest to either end.
        """
        left = self._for_length(sum(map(len, texts))) / 2  # short texts are read more closely
        hopes = [
            (-self._n_telling(one), min(at, len(texts) - 1 - at)) for at, one in enumerate(texts)
        ]
        places = []
        for at in sorted(range(len(texts)), key=hopes.__getitem__):
            if left <= 0:
                break
            places.append(at)
            left -= self._price(texts[at]) + _RARE * len(texts[at].split())
        return places

    def _for_length(self, length: int) -> float:
        return self.size * max(1, length / _FULL_LENGTH)

    def _price(self, text: str) -> float:
        spaced = text if text.isascii() else _UNSPACED_RUN.sub(" ", text)
        counts = Counter(spaced.split()).items()
        return sum(self._price_of(token, n) for token, n in counts)

    def _price_of(self, token: str, n: int) -> float:
        known = self._known
        if len(token) == 1:
            return _LONE * n * (known.get(token.lower(), COMMON) < -5)
        plain = token.replace("\u2019", "'").lower()
        parts = [part.strip("'") for part in _PUNCTUATION.split(plain) if part.strip("'")]
        likelihoods = [COMMON if part.isdecimal() else known.get(part) for part in parts]
        if None in likelihoods or sum(len(part) < _SHORTEST_PART for part in parts) > 1:
            # A reading is remembered for the next time, but the fold starts anew.
            again = _RARE if token.isascii() else _RARE * len(token)
            return max(1, _PER_BYTE * len(token.encode(errors="replace"))) + again * (n - 1)
        return _RARE * sum(one <= COMMON for one in likelihoods if one) + _LONE * (not parts)

    def _n_telling(self, text: str) -> int:
        return len(self._skeletons.intersection(map(skeleton, text.split())))

    @cached_property
    def _known(self) -> dict[str, float]:
        return get_lexicon(self.language).known

    @cached_property
    def _skeletons(self) -> frozenset[str]:
        return frozenset(
            one for one in map(skeleton, self.telling) if len(one) >= _SHORTEST_TELLING
        )
