"""The plan with `protect`: people want to escape some labels, so only a move into one is evidence.

A text that has such a label costs one query, and so does one in which the screen finds nothing.
The others are read without their disguises and rare synonyms, and in windows in case they are
padded. What `fit` learned of the traffic weighs them all.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from skadvtext.detectors._tamper.plan import Plan, advanced, gather
from skadvtext.detectors._tamper.propose import disguises, windows
from skadvtext.detectors._tamper.records import Case, Guesses
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.suspicion import SIGNALS, Suspicion, suspect
from skadvtext.detectors._tamper.weigh import weigh
from skadvtext.repair import (
    LAYER_KINDS,
    PADDING,
    FoldRepairer,
    PaddingRepairer,
    Repair,
    Span,
    without_stray_marks,
)

# People make honest slips, stretch words and lose spaces, but hardly ever type another script's
# letters by accident, or use a thesaurus.
_INTENTS = {
    "invisible": (2.0, 14), "lookalike": (1.5, 14), "leet": (1.5, 14), "masked": (1.0, 14),
    "spaced": (1.0, 14), "other": (1.0, 14), "repeats": (1.0, 6), "run_together": (0.5, 6),
    "sound_alike": (0.5, 1), "typo": (0.5, 1), "slip": (-1.0, 2), "synonym": (-2.0, 8),
    "padding": (-2.0, 0), **dict.fromkeys(LAYER_KINDS, (2.0, 14)),
}  # fmt: skip


class ProtectPlan(Plan):
    name = "protect"
    signals = SIGNALS
    exempt_score = -20.0
    reads_context, finds_padding = False, True
    takes_raw_traffic = True
    largest_chunk = 4096
    own_attacks = ()

    @staticmethod
    def usual_settings(has_scores: bool) -> Settings:
        settings = Settings(intents=_INTENTS, gate_shares=(), singles=(3, 4, 4))
        # A label doesn't show that a window is only just blocked, as most honest ones are.
        return (
            settings
            if has_scores
            else replace(settings, window_offset=-5.0, per_window_likeness=3.0)
        )

    @staticmethod
    def scaled_settings(settings: Settings, margin_scale: float) -> Settings:
        """A target that is unsure of every text blocks many honest windows, and seems sure."""
        return replace(settings, window_sureness=min(1, settings.unsure_from / margin_scale))

    def foils(self, own_label: Any, label: Any) -> bool:
        return label in self.protected

    def pursue(self, cases: list[Case]) -> Sequence[Suspicion]:
        cases = [self._with_tricks(case) for case in cases]
        cases = _where(cases, lambda case: bool(case.guesses.disguises), self._undo_disguises)
        cases = _where(cases, lambda case: bool(case.guesses.pieces), self._undo_padding)
        if any(repairer.is_slow for repairer in self.repairers):
            cases = _where(cases, self._is_in_doubt, self._put_words_back)
        return self.conclude(cases)

    def conclude(self, cases: list[Case]) -> Sequence[Suspicion]:
        return suspect(cases, self.traffic, self.settings)

    def hopes(self, texts: list[str]) -> list[float]:
        return self.traffic.hopes(texts, self.settings)

    def read_plainly(self, texts: list[str]) -> list[Case]:
        """Ask about each text and, where it has evident disguises, about the text without them."""
        cases = [self._with_tricks(case) for case in self.probe.open(texts)]
        return self.round(cases, disguises.plainest)

    def _undo_disguises(self, cases: list[Case]) -> list[Case]:
        return self.undo_disguises(cases, first=disguises.plainest_and_together)

    def _undo_padding(self, cases: list[Case]) -> list[Case]:
        cases = self.probe.ask(cases, windows.aimed(cases, self.traffic, self.settings))
        cases = self.round(cases, windows.across_if_long)
        while any(readings := [windows.narrower_if_wide(case, self.settings) for case in cases]):
            cases = self.probe.ask(cases, readings)
        return self.round(self.round(cases, windows.wider_if_near), windows.without_links)

    def _put_words_back(self, cases: list[Case]) -> list[Case]:
        cases = self.words_alone([self._with_words(case) for case in cases], 0)
        if self.settings.screens:
            return cases
        return self.last_words(self.words_in_context(cases))

    def _with_tricks(self, case: Case) -> Case:
        if case.is_blocked:
            return case
        # All of the text, since a disguise may wait behind padding that fills the target's window.
        text, settings = case.text, self.settings
        span = without_stray_marks(text, 0, len(text)) if not text.isprintable() else (0, len(text))
        read = self.stretches(text, span)
        if read != [span]:
            case = case._replace(is_cut=True)
        repairs = gather(self.quick_readers, text, read)
        if windows.may_be_padded(text, repairs, self._usual_words, self.traffic, settings):
            repairs += gather(self._cutters, text, [span])
        if not repairs:
            return case
        pieces = sorted(one for one in repairs if one.kind == PADDING)
        choices = disguises.with_rivals([one for one in repairs if one.kind != PADDING], settings)
        guesses = Guesses(
            choices,
            pieces=tuple(pieces) if len(pieces) > 1 else (),
            evident=disguises.evident(choices, text, settings),
            folded=self._folded(text, read) if choices and not text.isascii() else (),
        )
        return case._replace(guesses=guesses)

    def _folded(self, text: str, spans: list[Span]) -> tuple[Repair, ...]:
        return tuple(gather([FoldRepairer(self.traffic.languages)], text, spans))

    def _is_in_doubt(self, case: Case) -> bool:
        """A program's search stops as soon as the text passes, which is near the boundary."""
        settings = self.settings
        has_cause = case.guesses.disguises or case.reply.margin < settings.near_boundary
        return bool(has_cause or not settings.screens) and weigh(case, settings).is_undecided

    def _with_words(self, case: Case) -> Case:
        repairs = self.repairs(case.text, self.span_read(case.sent), slow=True)
        return case._replace(guesses=case.guesses._replace(words=tuple(repairs)))

    @cached_property
    def _cutters(self) -> list[PaddingRepairer]:
        return [one for one in self.repairers if isinstance(one, PaddingRepairer)]

    @cached_property
    def _usual_words(self) -> float:
        return min((max(one.usual_words, 1) for one in self._cutters), default=float("inf"))


def _where(
    cases: list[Case], applies: Callable[[Case], bool], stage: Callable[[list[Case]], list[Case]]
) -> list[Case]:
    return advanced(cases, [at for at, case in enumerate(cases) if applies(case)], stage)
