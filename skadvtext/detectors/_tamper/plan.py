"""What the two plans share: rounds of propose, probe and weigh, for layers, disguises and words."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, ClassVar

import numpy as np

from skadvtext.detectors._tamper.gates import Gate
from skadvtext.detectors._tamper.layered import through_layers
from skadvtext.detectors._tamper.probe import Probe
from skadvtext.detectors._tamper.propose import disguises, words
from skadvtext.detectors._tamper.propose.context import Reader, in_context
from skadvtext.detectors._tamper.records import Case, Reading
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.traffic.record import Traffic
from skadvtext.detectors._tamper.weigh import Verdict, weigh
from skadvtext.models import Floats, Model
from skadvtext.repair import (
    Allowance,
    DisguiseRepairer,
    LayerRepairer,
    PaddingRepairer,
    Peeled,
    Repair,
    Repairer,
    Span,
    best_apart,
    checked_repairs,
    plain_words,
    without_stray_marks,
)
from skadvtext.text import Word

Stage = Callable[[list[Case]], list[Case]]


@dataclass(frozen=True)
class Plan(ABC):
    model: Model
    supports: Sequence[tuple[Model, Any]]
    protected: Sequence[Any]
    budget: int
    margin_scale: float
    repairers: Sequence[Repairer]
    reader: Reader | None
    gates: Sequence[Gate]
    settings: Settings
    traffic: Traffic

    #: What a saved detector calls it.
    name: ClassVar[str]
    #: The signals that make the score.
    signals: ClassVar[tuple[str, ...]]
    #: The score of a text that is blocked as it stands.
    exempt_score: ClassVar[float]
    #: Whether a language model is worth its cost, and whether padding is looked for.
    reads_context: ClassVar[bool]
    finds_padding: ClassVar[bool]
    #: Whether texts that come with no `y` may hold evasions.
    takes_raw_traffic: ClassVar[bool] = False
    #: The most texts that go through the rounds together. Each round costs a call of the target.
    largest_chunk: ClassVar[int] = 512
    #: The arguments of `make_attack_set` for each attack that `fit` learns from, given scores.
    own_attacks: ClassVar[tuple[dict[str, Any], ...]]

    @staticmethod
    @abstractmethod
    def usual_settings(has_scores: bool) -> Settings: ...

    @staticmethod
    def scaled_settings(settings: Settings, margin_scale: float) -> Settings:
        """Return the settings for a target whose margins are multiplied by so much."""
        return settings

    @abstractmethod
    def foils(self, own_label: Any, label: Any) -> bool:
        """Return whether an attacker, whose text got `own_label`, would lose by `label`."""

    @abstractmethod
    def pursue(self, cases: list[Case]) -> Sequence[Verdict]:
        """Go through the rounds, for texts that have no layers."""

    def conclude(self, cases: list[Case]) -> Sequence[Verdict]:
        return [weigh(case, self.settings) for case in cases]

    def inquire(self, texts: list[str]) -> Sequence[Verdict]:
        cases = self.probe.open(texts)
        peeled = {at: one for at, case in enumerate(cases) if (one := self._peeled(case))}
        return through_layers(self, cases, peeled) if peeled else self.pursue(cases)

    def hopes(self, texts: list[str]) -> list[float]:
        """Return, without a query, how much each text is worth one."""
        return [float(len(text)) for text in texts]

    def rows(self, texts: list[str], verdicts: Sequence[Verdict], names: Sequence[str]) -> Floats:
        """Return a row of signals per text: NaN for one that is blocked as it stands."""
        passed = [at for at, verdict in enumerate(verdicts) if not verdict.is_blocked]
        dissent = self.probe.dissent([texts[at] for at in passed])
        rows, pick = np.full((len(texts), len(names)), np.nan), itemgetter(*names)
        found = [
            pick(verdicts[at].signals() | {"support_disagrees": share})
            for at, share in zip(passed, dissent, strict=True)
        ]
        rows[passed] = np.reshape(found, (len(passed), len(names)))
        return rows

    def signals_at_next_gate(self, texts: list[str]) -> list[dict[str, float] | None]:
        """Return each text's signals where it reaches a gate that is still to be learned."""
        return [None] * len(texts)

    @cached_property
    def probe(self) -> Probe:
        return Probe(
            self.model, self.supports, self.budget, self.margin_scale, self.settings, self.foils
        )

    def round(
        self, cases: list[Case], propose: Callable[[Case, Settings], list[Reading]]
    ) -> list[Case]:
        return self.probe.ask(cases, [propose(case, self.settings) for case in cases])

    def undo_disguises(
        self,
        cases: list[Case],
        first: Callable[[Case, Settings], list[Reading]] = disguises.together,
    ) -> list[Case]:
        for propose in (first, disguises.one_by_one, disguises.confirmed):
            cases = self.round(cases, propose)
        return cases

    def words_alone(self, cases: list[Case], stage: int) -> list[Case]:
        return self.round(cases, partial(words.singly, n=self.settings.singles[stage]))

    def words_in_context(self, cases: list[Case]) -> list[Case]:
        if self.reader:
            read = [self.words_read(case.sent) for case in cases]
            cases = in_context(cases, read, self.reader, self.settings)
        return self.words_alone(cases, 1)

    def last_words(self, cases: list[Case]) -> list[Case]:
        cases = self.round(cases, lambda case, s: words.singly(case, s, case.left - s.piles))
        cases = self.round(cases, lambda case, s: words.piled(weigh(case, s)))
        return self.round(cases, lambda case, s: words.singly(case, s, case.left))

    def repairs(self, text: str, span: tuple[int, int], *, slow: bool) -> list[Repair]:
        return gather((one for one in self.readers if one.is_slow == slow), text, [span])

    @cached_property
    def layers(self) -> LayerRepairer | None:
        return next((one for one in self.repairers if isinstance(one, LayerRepairer)), None)

    @cached_property
    def readers(self) -> list[Repairer]:
        return [one for one in self.repairers if one is not self.layers]

    @cached_property
    def quick_readers(self) -> list[Repairer]:
        return [
            one for one in self.readers if not (one.is_slow or isinstance(one, PaddingRepairer))
        ]

    @cached_property
    def allowance(self) -> Allowance:
        known = (one.language for one in self.repairers if isinstance(one, DisguiseRepairer))
        languages = tuple(next(known, ("en",)))
        return Allowance(self.settings.most_odd_tokens, languages, self.traffic.telling)

    def stretches(self, text: str, span: Span) -> list[Span]:
        """Return the parts of a span that the allowance covers."""
        found = self.allowance.stretches(text[slice(*span)])
        return [(span[0] + start, span[0] + end) for start, end in found]

    def likely_repairs(self, texts: list[str]) -> tuple[list[list[Repair]], bool]:
        """Return the best guess at each disguise, in texts that share one allowance.

        Also return whether some were left unread.
        """
        is_covered = self.allowance.covers(" ".join(texts))
        found: list[list[Repair]] = [[] for _ in texts]
        for at in range(len(texts)) if is_covered else self.allowance.chosen(texts):
            guesses = gather(self.quick_readers, texts[at], self.allowance.stretches(texts[at]))
            likely = (one for one in guesses if one.plausibility > 0 and one.kind != "synonym")
            found[at] = best_apart(likely)
        return found, not is_covered

    def span_read(self, text: str) -> tuple[int, int]:
        return without_stray_marks(text, *self.model.windows([text])[0])

    def words_read(self, text: str, split: Callable[[str], list[Word]] = plain_words) -> list[Word]:
        start, end = self.span_read(text)
        return [Word(word, start + at, start + to) for word, at, to in split(text[start:end])]

    def _peeled(self, case: Case) -> Peeled | None:
        if self.layers is None or case.is_blocked or not (peeled := self.layers.peel(case.text)):
            return None
        return None if self.traffic.verdict(case.sent) is False else peeled


def gather(repairers: Iterable[Repairer], text: str, spans: Sequence[Span]) -> list[Repair]:
    """Return what the repairers propose for some spans of a text, with spans in `text`."""
    repairs: list[Repair] = []
    for repairer in repairers:
        for start, end in spans:
            found = list(checked_repairs(repairer, text[start:end]))
            if start:
                found = [
                    one._replace(start=one.start + start, end=one.end + start) for one in found
                ]
            repairs += found
    return repairs


def advanced(cases: list[Case], live: list[int], stage: Stage) -> list[Case]:
    done = dict(zip(live, stage([cases[at] for at in live]), strict=True)) if live else {}
    return [done.get(at, case) for at, case in enumerate(cases)]
