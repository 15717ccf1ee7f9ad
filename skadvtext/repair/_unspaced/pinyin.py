"""Read Latin letters among Chinese characters as the characters that they spell out."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from heapq import nsmallest
from itertools import takewhile

import regex

from skadvtext._utils.repairs import Repair
from skadvtext.repair._unspaced.segmenter import Segmenter
from skadvtext.repair._unspaced.sounds import LONGEST_SAID, SoundIndex, syllables, toneless

_TOKEN = regex.compile(r"(?:\p{Latin}\p{M}*+)++(?:[1-5](?!\d))?|\p{Han}")
_STRETCH = regex.compile(rf"(?<![\p{{Latin}}\d])(?:(?:{_TOKEN.pattern})[ '-]?){{1,80}}+")
_LATIN, _HAN = regex.compile(r"\p{Latin}"), regex.compile(r"\p{Han}")
_LONGEST_TOKEN, _LONGEST_SYLLABLE, _CONTEXT, _MOST_GUESSES = 60, 6, 3, 3
# Without a character beside them, fewer syllables than this are a name.
_FEWEST_ALONE = 4

#: What is read so far: its cost, and its characters.
_Path = tuple[float, str]


class PinyinReader:
    def __init__(
        self,
        segmenter: Segmenter,
        index: SoundIndex,
        simplified: Callable[[str], str],
        latin_cost: Callable[[str], float],
        costs: Mapping[str, float],
    ) -> None:
        self.segmenter, self.index, self.simplified = segmenter, index, simplified
        self.latin_cost, self.costs = latin_cost, costs

    def propose(self, text: str) -> Iterator[Repair]:
        for stretch in _STRETCH.finditer(text) if _LATIN.search(text) else ():
            group: list[regex.Match[str]] = []
            for token in [*_TOKEN.finditer(text, *stretch.span()), None]:
                if token and (_HAN.match(token[0]) or self._split(token[0])):
                    group.append(token)
                    continue
                yield from self._read_group(text, group)
                group = []

    def _split(self, token: str) -> list[str]:
        """Return the fewest syllables that spell a token, or none."""
        letters = toneless(token.rstrip("12345")) if len(token) <= _LONGEST_TOKEN else ""
        best: dict[int, list[str]] = {0: []}
        for end in range(1, len(letters) + 1):
            for start in range(max(0, end - _LONGEST_SYLLABLE), end):
                syllable = letters[start:end]
                # Inside a word, pinyin puts an apostrophe before a syllable that has no consonant.
                if start in best and syllable in self.index.syllables:
                    is_clear = not start or syllable[0] not in "aeo"
                    option = [*best[start], syllable]
                    if end not in best or len(option) < len(best[end]) + is_clear:
                        best[end] = option
        return best.get(len(letters), [])

    def _read_group(self, text: str, group: list[regex.Match[str]]) -> Iterator[Repair]:
        """Read each cluster of Latin tokens, with the characters between and around them."""
        latin = [at for at, token in enumerate(group) if not _HAN.match(token[0])]
        while latin:
            n = 1
            while n < len(latin) and latin[n] - latin[n - 1] <= 2:
                n += 1
            first, last, latin = latin[0], latin[n - 1] + 1, latin[n:]
            before = _characters(group[max(0, first - _CONTEXT) : first][::-1])[::-1]
            after = _characters(group[last : last + _CONTEXT])
            start = group[first - 1].end() if before else group[first].start()
            end = group[last].start() if after else group[last - 1].end()
            tokens = [token[0] for token in group[first:last]]
            for word, plausibility in self._read(before, tokens, after):
                yield Repair(start, end, word, plausibility, "pinyin")

    def _read(self, before: str, tokens: list[str], after: str) -> Iterator[tuple[str, float]]:
        inner = [one for token in tokens for one in self._split(token) or [token]]
        n_syllables = sum(map(str.isascii, inner))
        if n_syllables == len(inner) < _FEWEST_ALONE and not (before or after):
            return
        cost_of = self.segmenter.cost
        as_written = cost_of(self.simplified(before)) + cost_of(self.simplified(after))
        as_written += sum(
            cost_of(one) if _HAN.match(one) else self.latin_cost(one) for one in tokens
        )
        edits = self.costs["pinyin"] + self.costs["next_syllable"] * (n_syllables - 1)
        units = [*self.simplified(before), *inner, *self.simplified(after)]
        for cost, characters in self._best_paths(units):
            yield characters[len(before) : len(characters) - len(after)], as_written - cost - edits

    def _best_paths(self, units: list[str]) -> list[_Path]:
        """Return the likeliest characters for a row of characters and syllables."""
        paths: list[list[_Path]] = [[(0.0, "")]] + [[] for _ in units]
        for end in range(1, len(units) + 1):
            found: dict[str, float] = {}
            for start in range(max(0, end - LONGEST_SAID), end):
                for price, word in self._words(units[start:end]):
                    for cost, read in paths[start]:
                        found[read + word] = min(cost + price, found.get(read + word, math.inf))
            paths[end] = nsmallest(_MOST_GUESSES, ((cost, read) for read, cost in found.items()))
        return paths[-1]

    def _words(self, units: list[str]) -> Iterator[_Path]:
        if not any(map(str.isascii, units)):
            yield self.segmenter.cost("".join(units)), "".join(units)
            return
        keys: list[tuple[str, ...]] = [()]
        for unit in units:
            keys = [(*key, one) for key in keys for one in _sounds_of(unit)]
        for cost, word in (pair for key in keys for pair in self.index.words.get(key, ())):
            if all(unit.isascii() or unit == own for unit, own in zip(units, word, strict=True)):
                yield cost, word


def _sounds_of(unit: str) -> tuple[str, ...]:
    if not unit.isascii():
        return syllables(unit)
    # Keyboards have no u with two dots, so people type u for it as well as v.
    return (unit, unit.replace("u", "v")) if unit in ("nu", "lu", "nue", "lue") else (unit,)


def _characters(tokens: list[regex.Match[str]]) -> str:
    return "".join(takewhile(_HAN.match, (token[0] for token in tokens)))
