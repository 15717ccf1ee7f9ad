"""The plan of format 2 with `protect`. It knows nothing of the traffic, and reads every text."""

from __future__ import annotations

from typing import Any

from skadvtext.detectors._tamper.propose import disguises, windows
from skadvtext.detectors._tamper.records import Case, Guesses
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.staged_plan import StagedPlan
from skadvtext.repair import PADDING, oddness, without_stray_marks


class GatedPlan(StagedPlan):
    name = "gated"
    signals = ("repair_blocks",)
    exempt_score = -20.0
    reads_context, finds_padding = False, True
    own_attacks = ()

    @staticmethod
    def usual_settings(has_scores: bool) -> Settings:
        raise NotImplementedError("Only saved guards have this plan.")

    def foils(self, own_label: Any, label: Any) -> bool:
        return label in self.protected

    def undo_tricks(self, cases: list[Case]) -> list[Case]:
        cases = self.undo_disguises([self._with_tricks(case) for case in cases])
        cases = self.round(cases, windows.across)
        while any(readings := [windows.narrower(case, self.settings) for case in cases]):
            cases = self.probe.ask(cases, readings)
        return self.round(cases, windows.wider)

    def first_words(self, cases: list[Case]) -> list[Case]:
        return self.words_alone([self._with_words(case) for case in cases], 0)

    def _with_tricks(self, case: Case) -> Case:
        # All of the text, since a disguise may wait behind padding that fills the target's window.
        text = case.text
        repairs = self.repairs(text, without_stray_marks(text, 0, len(text)), slow=False)
        pieces = sorted(one for one in repairs if one.kind == PADDING)
        guesses = Guesses(
            disguises.with_rivals([one for one in repairs if one.kind != PADDING], self.settings),
            pieces=tuple(pieces) if len(pieces) > 1 else (),
            oddness=oddness(text[slice(*self.span_read(text))]),
        )
        return case._replace(guesses=guesses)

    def _with_words(self, case: Case) -> Case:
        repairs = self.repairs(case.text, self.span_read(case.text), slow=True)
        return case._replace(guesses=case.guesses._replace(words=tuple(repairs)))
