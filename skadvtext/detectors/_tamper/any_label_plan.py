"""The plan without `protect`: a program may have flipped any label, so doubt is evidence too."""

from __future__ import annotations

import math
from typing import Any

from skadvtext.detectors._tamper.plan import gather
from skadvtext.detectors._tamper.propose import disguises, words
from skadvtext.detectors._tamper.records import Case, Guesses, Reading
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.staged_plan import StagedPlan
from skadvtext.repair import LAYER_KINDS, PADDING, content_words, oddness, suspects

_INTENTS = {
    "invisible": (2.0, 14), "lookalike": (1.5, 14), "leet": (1.5, 14), "masked": (1.0, 14),
    "spaced": (1.0, 14), "other": (1.0, 14), "repeats": (1.0, 14), "run_together": (0.5, 14),
    "sound_alike": (0.5, 14), "typo": (0.5, 14), "slip": (0.0, 14), "synonym": (0.0, 14),
    "mask": (0.0, 14), "padding": (-2.0, 0), **dict.fromkeys(LAYER_KINDS, (2.0, 14)),
}  # fmt: skip


class AnyLabelPlan(StagedPlan):
    name = "any_label"
    signals = ("low_confidence", "fragility", "repair_flips", "repair_weakens")
    exempt_score = -math.inf
    reads_context, finds_padding = True, False
    own_attacks = (
        {"attack": ["pwws", "deepwordbug"]},
        {"attack": "deepwordbug", "min_confidence": 0.9},
    )

    @staticmethod
    def usual_settings(has_scores: bool) -> Settings:
        if has_scores:
            return Settings(
                intents=_INTENTS, gate_shares=(0.85, 0.48, 0.22, 0.04), singles=(0, 4, 4)
            )
        # A label shows nothing until it flips, so it takes more queries to see cause.
        return Settings(intents=_INTENTS, gate_shares=(1, 1, 0.7, 0.5), singles=(3, 9, 3))

    def foils(self, own_label: Any, label: Any) -> bool:
        return bool(label != own_label)

    def undo_tricks(self, cases: list[Case]) -> list[Case]:
        return self.undo_disguises([self._with_disguises(case) for case in cases])

    def first_words(self, cases: list[Case]) -> list[Case]:
        cases = self.round([self._with_words(case) for case in cases], words.at_once)
        return self.words_alone(cases, 0)

    def last_words(self, cases: list[Case]) -> list[Case]:
        return super().last_words(self.round(cases, self._masked))

    def _with_disguises(self, case: Case) -> Case:
        span = self.span_read(case.sent)
        read = self.stretches(case.text, span)
        repairs = [
            one for one in gather(self.quick_readers, case.text, read) if one.kind != PADDING
        ]
        choices = disguises.with_rivals(repairs, self.settings)
        odd = oddness(" ".join(case.text[start:end] for start, end in read))
        is_cut = case.is_cut or read != [span]
        return case._replace(guesses=Guesses(choices, oddness=odd), is_cut=is_cut)

    def _with_words(self, case: Case) -> Case:
        repairs = self.repairs(case.text, self.span_read(case.sent), slow=True)
        for word in self.words_read(case.sent, suspects):
            repairs.append(words.mask(word, self.model.unknown_token, self.settings))
        return case._replace(guesses=case.guesses._replace(words=tuple(repairs)))

    def _masked(self, case: Case, settings: Settings) -> list[Reading]:
        content = content_words(self.words_read(case.sent))
        masks = [words.mask(word, self.model.unknown_token, settings) for word in content]
        return words.masked_in_groups(case, settings, masks)
