"""Find the words that a span may stand for, by a beam search over its characters' readings."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from skadvtext.repair._words.lexicon import Lexicon
from skadvtext.repair._words.tricks import ANY_LETTER, ANY_VOWEL, WORD_END, WORD_TRICKS, Tricks

_BEAM_WIDTH, _BEAM_DEPTH = 24, 16.0
# Any string can be cut into rare or short words, so each of several must be a common one.
_RAREST_OF_SEVERAL = {1: -5.0, 2: -8.0, 3: -11.5}
_RAREST_LONGER = -14.5
_LOOSE_TRICKS = ("sound_alike", "typo")
# Kept beside the bits of the tricks. A reading may drop one letter, and so never a word.
_DROPS_A_LETTER = 1 << len(WORD_TRICKS)
_NUMBER, _SHORTEST_NUMBER = 10.0, 3

#: How many characters, their letters, the cost, the trick's bit, and the cost of starting it.
_Step = tuple[int, str, float, int, float]
#: The best state for each beginning of the current word: its cost if it ends in the commonest word
#: that begins so, the cost so far, the beginning, the tricks used, the finished words, and where
#: the first of them began.
_Beam = dict[str, tuple[float, float, str, int, str, int]]


class Decoding(NamedTuple):
    """``span[start:end]`` read as `words`. The cost is minus the log-probability of it all."""

    cost: float
    words: str
    start: int
    end: int
    trick: str


class Decoder:
    def __init__(
        self, lexicon: Lexicon, tricks: Tricks, names: Sequence[str], costs: Mapping[str, float]
    ) -> None:
        self.lexicon, self.tricks, self.costs = lexicon, tricks, costs
        bits = {name: 1 << at for at, name in enumerate(WORD_TRICKS) if name in names}
        # With these, some string of words would fit any long span, so they serve one word alone.
        self._loose = sum(bits.get(name, 0) for name in _LOOSE_TRICKS) | _DROPS_A_LETTER
        self._visible = sum(bits.values()) & ~(self._loose | bits.get("repeats", 0))
        self._readers = [(getattr(tricks, name), bits[name], costs[name]) for name in bits]

    def decode(
        self,
        span: str,
        starts: Mapping[int, float],
        ends: Mapping[int, float],
        limit: float,
    ) -> list[Decoding]:
        """Return the readings that use a trick and cost less than `limit`, best first.

        `starts` and `ends` hold where a word may begin and end, with the cost of the punctuation
        that this leaves outside.
        """
        beams: list[_Beam] = [{} for _ in range(len(span) + 1)]
        for start, cost in starts.items():
            beams[start][""] = (cost, cost, "", 0, "", start)
        found: dict[str, Decoding] = {}
        for at, beam in enumerate(beams):
            if not beam:
                continue
            for one in self._finished(beam, at, ends[at], limit) if at in ends else ():
                found[one.words] = min(one, found.get(one.words, one))
            if at < len(span):
                standing, moving = self._steps(span, at)
                if standing:
                    self._advance(beams, at, standing, limit)
                self._advance(beams, at, moving, limit)
        return sorted(found.values())

    def _steps(self, span: str, at: int) -> tuple[list[_Step], list[_Step]]:
        """Return the steps that read no character, and the others; each cheapest first."""
        costs = self.costs
        steps = [(1, key, 0.0, 0, 0.0) for key in self.lexicon.letter_keys(span[at])]
        for readings, bit, onset in self._readers:
            for width, letters, edit in readings(span, at):
                bits = bit | _DROPS_A_LETTER if edit == "added_letter" else bit
                steps.append((width, letters, costs[edit], bits, onset))
        if span[at].isdecimal() and not span[at - 1 : at].isdecimal():
            number = span[at : len(span) - len(span[at:].lstrip("0123456789"))]
            if len(number) >= _SHORTEST_NUMBER:
                steps.append((len(number), number, _NUMBER, 0, 0.0))
        steps.sort(key=lambda step: step[2])
        return [one for one in steps if not one[0]], [one for one in steps if one[0]]

    def _advance(self, beams: list[_Beam], at: int, steps: list[_Step], limit: float) -> None:
        """Take each step from each of the most hopeful states at one place."""
        beginnings, continuations = self.lexicon.beginnings, self.lexicon.continuations
        ranked = sorted(beams[at].values())[:_BEAM_WIDTH]
        limit = min(limit, ranked[0][0] + _BEAM_DEPTH)
        for hope, spent, word, used, done, start in ranked:
            if hope > limit:
                break
            for width, letters, price, bit, onset in steps:
                if hope + price > limit:
                    break
                if bit and not used & bit:
                    price += onset
                if (
                    hope + price > limit
                    or (done and bit & self._loose)
                    or used & bit & _DROPS_A_LETTER
                ):
                    continue
                cost, finished = spent + price, done
                if letters == WORD_END:
                    if used & self._loose:
                        continue
                    cost += self.cost_among_others(word)
                    options, finished = [("", 0.0)], f"{done}{word} "
                elif bit and letters[-1:] in (ANY_LETTER, ANY_VOWEL):
                    stem = word + letters[:-1]
                    options = continuations(stem) if stem in beginnings else []
                elif (longer := word + letters) in beginnings and (longer or done or not bit):
                    options = [(longer, beginnings[longer])]
                elif not word and len(letters) >= _SHORTEST_NUMBER and letters.isdigit():
                    options = [(letters, 0.0)]
                else:
                    continue
                beam = beams[at + width]
                for longer, likelihood in options:
                    if cost - likelihood > limit:
                        break
                    if bit and letters == ANY_VOWEL and longer[-1] not in self.tricks.vowels:
                        continue
                    if longer not in beam or cost < beam[longer][1]:
                        beam[longer] = cost - likelihood, cost, longer, used | bit, finished, start

    def _finished(self, beam: _Beam, end: int, edge: float, limit: float) -> Iterator[Decoding]:
        originals = self.lexicon.originals
        for _, spent, word, used, done, start in beam.values():
            if used and (word in originals or (done and word.isdigit())):
                cost = spent + edge + (self.cost_among_others if done else self.cost_alone)(word)
                if used & self._loose and used & self._visible:
                    cost += self.costs["slip_in_disguise"]
                if cost < limit:
                    first_trick = WORD_TRICKS[(used & -used).bit_length() - 1]
                    yield Decoding(cost, done + word, start, end, first_trick)

    def cost_alone(self, word: str) -> float:
        """People hide telling words, and the commonest words tell little."""
        likelihood, knee = self.lexicon.originals[word], -self.costs["telling_word"]
        return -min(likelihood, knee + (likelihood - knee) / 5)

    def cost_among_others(self, word: str) -> float:
        if word.isdigit():
            return 0.0
        likelihood = self.lexicon.originals.get(word, -math.inf)
        is_common = likelihood > _RAREST_OF_SEVERAL.get(len(word), _RAREST_LONGER)
        return -likelihood if is_common else math.inf
