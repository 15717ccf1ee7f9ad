"""A plan with a gate before each dear round.

The first rounds undo what people do to a text. Four stages of ordinary words follow, each behind
a learned gate: the likeliest by frequency; more, ranked by a language model; more again; and
whatever else the budget allows.
"""

from __future__ import annotations

from abc import abstractmethod
from functools import partial

from skadvtext.detectors._tamper.gates import passes
from skadvtext.detectors._tamper.plan import Plan, Stage, advanced
from skadvtext.detectors._tamper.records import Case
from skadvtext.detectors._tamper.weigh import Evidence, weigh


class StagedPlan(Plan):
    @abstractmethod
    def undo_tricks(self, cases: list[Case]) -> list[Case]: ...

    @abstractmethod
    def first_words(self, cases: list[Case]) -> list[Case]: ...

    def signals_at_next_gate(self, texts: list[str]) -> list[dict[str, float] | None]:
        return [
            one.signals() if one.case.gates_passed == len(self.gates) and one.is_undecided else None
            for one in self.pursue(self.probe.open(texts))
        ]

    def pursue(self, cases: list[Case]) -> list[Evidence]:
        live = [at for at, case in enumerate(cases) if not case.is_blocked]
        cases = advanced(cases, live, self.undo_tricks)
        more_words = partial(self.words_alone, stage=2)
        stages: tuple[Stage, ...] = (
            self.first_words,
            self.words_in_context,
            more_words,
            self.last_words,
        )
        for gate, stage in zip(self.gates, stages, strict=False):
            weighed = ((at, weigh(cases[at], self.settings)) for at in live)
            live = [at for at, one in weighed if one.is_undecided and passes(gate, one)]
            cases = advanced(advanced(cases, live, _through_gate), live, stage)
        return [weigh(case, self.settings) for case in cases]


def _through_gate(cases: list[Case]) -> list[Case]:
    return [case._replace(gates_passed=case.gates_passed + 1) for case in cases]
