"""Undo the layers of a text, one inside another.

No budget is shared between stretches, so decoys can't use one up. Each is read to the same depth,
and is turned at most once on the way down, so the work is in proportion to its length.
"""

from __future__ import annotations

from functools import cache

from rapidfuzz.distance import Postfix, Prefix

from skadvtext._utils.repairs import Repair
from skadvtext.repair._draft import Draft
from skadvtext.repair._fold import SURE, Fold
from skadvtext.repair._layers.language import is_prose
from skadvtext.repair._layers.markup import has_layout, html_text
from skadvtext.repair._layers.peeled import Part, Peeled, first_kind, lifted
from skadvtext.repair._layers.signs import LAYERS, Signs
from skadvtext.repair._layers.stretch import (
    ENCODED,
    LAYOUT,
    Layer,
    Stretch,
    TooTangled,
    Use,
)
from skadvtext.repair._layers.turned import backwards, rot13

#: How many layers are undone, one inside another.
MAX_DEPTH = 8
# How much more fluent a text must come out if it is first turned: in nats, and for its length.
_FOR_A_TURN, _DENSER = 15.0, 1.3
# The fluency of a character of prose is about one nat.
_PROSE = 0.6
# A long text isn't read twice more for one odd token.
_JUNK = 0.02
# A long text is turned only if its beginning gains by it.
_SAMPLE = 400
# A shorter comment or attribute is a label, which a filter of messages can't judge.
_FEWEST_WORDS_IN_A_NOTE = 4


class Peeler:
    """It serves one text, and remembers its stretches, since each round finds the failed again."""

    def __init__(self, signs: Signs, fold: Fold) -> None:
        self.signs, self.words, self.fold = signs, signs.words, cache(fold)
        self._known: dict[tuple[str, bool], Peeled] = {}

    def peel(self, text: str, depth: int = MAX_DEPTH, may_turn: bool = True) -> Peeled:
        if (text, may_turn) not in self._known:
            peeled = self._in_any_font(text, depth, may_turn)
            if may_turn and depth and self._is_garbled(peeled):
                peeled = self._or_turned(peeled, depth)
            self._known[text, may_turn] = peeled
        return self._known[text, may_turn]

    def _in_any_font(self, text: str, depth: int, may_turn: bool) -> Peeled:
        """The fold is kept only where it brings out a layer, as disguises are read later."""
        peeled = self._rounds(Peeled(Draft(text)), depth, may_turn)
        if peeled.draft.text.isascii() or not (repairs := self.fold(peeled.draft.text).repairs):
            return peeled
        folded = peeled._replace(draft=lifted(peeled.draft, repairs))
        further = self._rounds(folded, depth, may_turn)
        has_more = further.draft is not folded.draft or further.parts != folded.parts
        return further if has_more else peeled

    def _rounds(self, peeled: Peeled, depth: int, may_turn: bool) -> Peeled:
        layers = list(LAYERS)
        for left in range(depth - 1, -1, -1):
            before = peeled.draft
            possible = self.signs(before.text)
            for layer in tuple(layers):
                if layer in possible:
                    earlier, peeled = peeled.draft, self._undo(layer, peeled, left, may_turn)
                    if peeled.draft is not earlier:
                        possible = [*possible, *self.signs(peeled.draft.text)]
                        if layer is html_text:  # a page shows the tags that it escapes
                            layers.remove(layer)
            if peeled.draft is before:
                return peeled
        return peeled._replace(is_cut=peeled.is_cut or self._has_layer(peeled.draft.text))

    def _undo(self, layer: Layer, peeled: Peeled, depth: int, may_turn: bool) -> Peeled:
        draft, (stretches, is_cut) = peeled.draft, self._find(layer, peeled.draft.text)
        repairs, parts = list[Repair](), list[Part]()
        for start, end, says, kind, use, plausibility in stretches:
            if use is not Use.SURE:
                inner = self.peel(says, depth, may_turn)
                says, is_cut = self.fold(inner.draft.text).text, is_cut or inner.is_cut
                counts = self._counts(says, use)
                own = Part(*draft.original_span(start, end), says.strip(), kind, use)
                within = (Part(*own[:2], one.says, kind, one.use) for one in inner.parts)
                parts += [*[own] * counts, *within]
                if not (own.is_seen and counts):
                    continue
                kind = first_kind([kind, *(one.kind for one in inner.draft.repairs)])
            repairs.append(Repair(start, end, says, plausibility, kind))
        everything = tuple(dict.fromkeys([*peeled.parts, *parts]))
        return Peeled(lifted(draft, repairs), everything, peeled.is_cut or is_cut)

    def _find(self, layer: Layer, text: str) -> tuple[list[Stretch], bool]:
        found: list[Stretch] = []
        try:
            found.extend(layer(text, self.words))
        except TooTangled:
            return found, True
        return found, False

    def _has_layer(self, text: str) -> bool:
        found = (self._find(layer, text) for layer in set(self.signs(text)))
        return any(stretches or is_cut for stretches, is_cut in found)

    def _counts(self, says: str, use: Use) -> bool:
        if use is Use.NOTE:
            return is_prose(says, _FEWEST_WORDS_IN_A_NOTE)
        return (self.words.is_fluent if use is Use.GUESSED else self.words.is_like_language)(says)

    def _is_garbled(self, peeled: Peeled) -> bool:
        says = peeled.draft.text
        # A page that is turned shows its styles, whose words would pass for the message.
        if peeled.is_cut or has_layout(peeled.draft.original):
            return False
        is_odd = peeled.plausibility > LAYOUT or self.words.junk(says) > _JUNK * len(says)
        return is_odd and self.words.fluency(says) < _PROSE * len(says)

    def _or_turned(self, peeled: Peeled, depth: int) -> Peeled:
        """ROT13 or a reversal on the outside leaves no word that would give it away."""
        text, best = peeled.draft.original, peeled
        for turn in (rot13, backwards):
            if len(text) > 2 * _SAMPLE and not self._begins_better(turn(text), text, depth):
                continue
            other = self.peel(turn(text), depth - 1, may_turn=False)
            if other.draft.repairs and self._is_better(other, best):
                repair = _difference(text, other.draft.text)
                start, end = repair.start, repair.end
                parts = [one._replace(start=start, end=end) for one in peeled.parts + other.parts]
                best = Peeled(Draft(text, [repair]), tuple(parts), other.is_cut)
        return best

    def _begins_better(self, turned: str, text: str, depth: int) -> bool:
        samples = (self.fold(one[:_SAMPLE]).text for one in (turned, text))
        new, old = (self.peel(one, depth - 1, may_turn=False) for one in samples)
        return self._is_better(new, old)

    def _is_better(self, new: Peeled, old: Peeled) -> bool:
        """It must say more, and for its length too, since markup that is left has words."""
        says, said = new.draft.text, old.draft.text
        gained, had = self.words.fluency(says), self.words.fluency(said)
        return (
            gained + self._unseen_fluency(new) > had + self._unseen_fluency(old) + _FOR_A_TURN
            and gained * len(said) > _DENSER * had * len(says)
            and self.words.junk(says) <= self.words.junk(said)
        )

    def _unseen_fluency(self, peeled: Peeled) -> float:
        return sum(self.words.fluency(one.says) for one in peeled.parts if not one.is_seen)


def _difference(text: str, says: str) -> Repair:
    start = Prefix.similarity(text, says)
    kept = Postfix.similarity(text[start:], says[start:])
    return Repair(start, len(text) - kept, says[start : len(says) - kept], SURE, ENCODED)
