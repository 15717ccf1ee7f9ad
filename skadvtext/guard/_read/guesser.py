"""Consult the repairers about one text, within what one text may cost."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from skadvtext.guard._case import Case, Guesses
from skadvtext.guard._read import disguises, windows
from skadvtext.guard._traffic import TrafficSummary
from skadvtext.repair import (
    PADDING,
    Allowance,
    DisguiseRepairer,
    FoldRepairer,
    LayerRepairer,
    PaddingRepairer,
    Peeled,
    Repair,
    Repairer,
    Span,
    Unread,
    best_apart,
    checked_repairs,
    without_stray_marks,
)

#: How many distinct tokens that no word list has are read, in up to 100,000 characters.
MOST_ODD_TOKENS = 400


@dataclass(frozen=True)
class Guesser:
    repairers: Sequence[Repairer]
    traffic: TrafficSummary

    def with_tricks(self, case: Case, span: Span) -> Case:
        """Add the guesses at the disguises and the padding in a span of the text."""
        try:
            return self._with_tricks(case, span)
        except Unread:
            return case._replace(is_cut=True)

    def with_words(self, case: Case, span: Span) -> Case:
        """Add the slow repairers' guesses at the ordinary words in a span of the text."""
        try:
            repairs = _gather(self.slow, case.text[slice(*span)], span[0])
        except Unread:
            return case._replace(is_cut=True)
        return case._replace(guesses=case.guesses._replace(words=tuple(repairs)))

    def _with_tricks(self, case: Case, span: Span) -> Case:
        text, (start, end) = case.text, span
        read = self._allowance.within(whole := text[start:end])
        if read is not whole:
            case = case._replace(is_cut=True)
        repairs = _gather(self._quick, read, start)
        if self._cutters and windows.may_be_padded(text, repairs, self._usual_words, self.traffic):
            repairs += _gather(self._cutters, whole, start)
        if not repairs:
            return case
        pieces = sorted(one for one in repairs if one.kind == PADDING)
        choices = disguises.with_rivals([one for one in repairs if one.kind != PADDING])
        folded = _gather([self._fold], read, start) if choices and not text.isascii() else ()
        evident, padded = disguises.evident(choices, text), pieces if len(pieces) > 1 else ()
        return case._replace(guesses=Guesses(choices, evident, tuple(folded), tuple(padded)))

    def likely_repairs(self, texts: list[str]) -> tuple[list[list[Repair]], bool]:
        """Return the best guess at each disguise, in texts that share one allowance.

        Also return whether some were left unread.
        """
        is_covered = self._allowance.covers(" ".join(texts))
        found: list[list[Repair]] = [[] for _ in texts]
        for at in range(len(texts)) if is_covered else self._allowance.chosen(texts):
            try:
                guesses = _gather(self._quick, self._allowance.within(texts[at]))
            except Unread:
                guesses, is_covered = [], False
            likely = (one for one in guesses if one.plausibility > 0 and one.kind != "synonym")
            found[at] = best_apart(likely)
        return found, not is_covered

    def peel(self, text: str) -> Peeled | None:
        return self._layers.peel(text) if self._layers else None

    @cached_property
    def slow(self) -> list[Repairer]:
        return [one for one in self.repairers if one.is_slow]

    @cached_property
    def _layers(self) -> LayerRepairer | None:
        return next((one for one in self.repairers if isinstance(one, LayerRepairer)), None)

    @cached_property
    def _cutters(self) -> list[PaddingRepairer]:
        return [one for one in self.repairers if isinstance(one, PaddingRepairer)]

    @cached_property
    def _quick(self) -> list[Repairer]:
        apart = LayerRepairer | PaddingRepairer
        return [one for one in self.repairers if not (one.is_slow or isinstance(one, apart))]

    @cached_property
    def _usual_words(self) -> int:
        return min(max(one.usual_words, 1) for one in self._cutters)

    @cached_property
    def _languages(self) -> tuple[str, ...]:
        known = (one.language for one in self.repairers if isinstance(one, DisguiseRepairer))
        return tuple(next(known, ("en",)))

    @cached_property
    def _fold(self) -> FoldRepairer:
        return FoldRepairer(self._languages)

    @cached_property
    def _allowance(self) -> Allowance:
        return Allowance(MOST_ODD_TOKENS, self._languages, self.traffic.telling)


def whole_span(text: str) -> Span:
    return (0, len(text)) if text.isprintable() else without_stray_marks(text, 0, len(text))


def _gather(repairers: Iterable[Repairer], stretch: str, start: int = 0) -> list[Repair]:
    """Return what the repairers propose for a stretch that begins at `start` in its text."""
    return [
        one._replace(start=one.start + start, end=one.end + start) if start else one
        for repairer in repairers
        for one in checked_repairs(repairer, stretch)
    ]
