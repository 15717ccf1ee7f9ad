"""Bound the time that one text can cost, by choosing which stretches of it are read.

Reading a token that no word list has costs as much as a thousand that are ordinary, so without a
bound the sender would set the price. Tokens are counted and nothing is timed: a text gets the same
verdict on any machine.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

import regex

from skadvtext.repair._kinds import without_ordinary
from skadvtext.repair._skeleton import skeleton
from skadvtext.repair._words import COMMON, get_lexicon, scripts_of
from skadvtext.text import UNSPACED

# A text this short is read whole, whatever is in it.
_ALWAYS_READ = 250
# The allowance holds for a text up to this length, and grows in proportion beyond it.
_FULL_LENGTH = 100_000
# Prices, in odd tokens: of a lone character, a rare word, and each byte of a long token.
_LONE, _RARE, _PER_BYTE = 0.1, 0.03, 0.12
_SHORTEST_PART, _SHORTEST_TELLING = 2, 4
_TOKENS_REMEMBERED, _LONGEST_REMEMBERED = 50_000, 60
_SIGN_IN_A_WORD = regex.compile(
    r"\p{L}\*|\*\p{L}|\p{L}[\d@$!|#%+\p{Cf}]++\p{L}|(?:\p{L}\p{P}){2}\p{L}"
)
_BLOCK = re.compile(r"(?s).{1,100}(?:(?<=\s)|\Z)|.{1,100}")
_UNSPACED_RUN = regex.compile(f"[{UNSPACED}]{{2,}}+")
_PUNCTUATION = re.compile(r"[-/.,:;!?()\[\]\"\u2013\u2014\u2026\u201c\u201d\xab\xbb\u060c\u061f]+")


class _Price(NamedTuple):
    first: float
    again: float = 0.0
    has_signs: bool = False


@dataclass(frozen=True)
class Allowance:
    #: How many distinct odd tokens may be read.
    size: float
    language: tuple[str, ...]
    telling: Collection[str]

    def covers(self, text: str) -> bool:
        return len(text) <= _ALWAYS_READ or self._price(text, len(text)) <= self._for_length(
            len(text)
        )

    def within(self, text: str) -> str:
        """Return the text or, if it costs too much, its most hopeful blocks with the rest blank."""
        if self.covers(text):
            return text
        blocks = _BLOCK.findall(text)
        chosen = set(self.chosen(blocks))
        return "".join(one if at in chosen else " " * len(one) for at, one in enumerate(blocks))

    def chosen(self, texts: Sequence[str]) -> list[int]:
        """Return the places of as many texts as half of the allowance covers.

        Those with the skeletons of telling words go first, and then those nearest to either end.
        """
        length = sum(map(len, texts))
        left = self._for_length(length) / 2  # short texts are read more closely
        hopes = [
            (-self._n_telling(one), min(at, len(texts) - 1 - at)) for at, one in enumerate(texts)
        ]
        places = []
        for at in sorted(range(len(texts)), key=hopes.__getitem__):
            if left <= 0:
                break
            places.append(at)
            left -= self._price(texts[at], length) + _RARE * len(texts[at].split())
        return places

    def _for_length(self, length: int) -> float:
        return self.size * max(1, length / _FULL_LENGTH)

    def _price(self, text: str, length: int) -> float:
        """A token with signs in it is the dearest to read, so a shorter text may have fewer."""
        for_signs = math.sqrt(max(_FULL_LENGTH / max(length, 1), 1))
        spaced = text if text.isascii() else _UNSPACED_RUN.sub(" ", text)
        counts = Counter(spaced.split())
        prices = map(_prices(self.language), counts)
        return sum(
            first * (for_signs if has_signs else 1) + again * (n - 1)
            for (first, again, has_signs), n in zip(prices, counts.values(), strict=True)
        )

    def _n_telling(self, text: str) -> int:
        return len(self._skeletons.intersection(map(skeleton, text.split())))

    @cached_property
    def _skeletons(self) -> frozenset[str]:
        return frozenset(
            one for one in map(skeleton, self.telling) if len(one) >= _SHORTEST_TELLING
        )


@cache
def _prices(codes: tuple[str, ...]) -> Callable[[str], _Price]:
    anew = partial(_price_of, get_lexicon(codes).known)
    remembered = lru_cache(_TOKENS_REMEMBERED)(anew)
    return lambda token: (remembered if len(token) <= _LONGEST_REMEMBERED else anew)(token)


def _price_of(known: Mapping[str, float], token: str) -> _Price:
    if len(token) == 1:
        price = _LONE * (known.get(token.lower(), COMMON) < -5)
        return _Price(price, price)
    plain = token.replace("\u2019", "'").lower()
    parts = [part.strip("'") for part in _PUNCTUATION.split(plain) if part.strip("'")]
    likelihoods = [COMMON if part.isdecimal() else known.get(part) for part in parts]
    if None in likelihoods or sum(len(part) < _SHORTEST_PART for part in parts) > 1:
        # A reading is remembered for the next time, but the fold starts anew.
        again = _RARE if token.isascii() else _RARE * len(token)
        first = max(1, _PER_BYTE * len(token.encode(errors="replace")))
        return _Price(first, again, _has_signs(token))
    return _Price(_RARE * sum(one <= COMMON for one in likelihoods if one) + _LONE * (not parts))


def _has_signs(token: str) -> bool:
    """Addresses and keys have signs too, but are never read."""
    if token.isascii():
        return bool(
            _SIGN_IN_A_WORD.search(token) and _SIGN_IN_A_WORD.search(without_ordinary(token))
        )
    return len(scripts_of(token)) > 1 or bool(_SIGN_IN_A_WORD.search(token))
