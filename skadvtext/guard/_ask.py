"""The second step, and the only one that asks the target: from readings to answers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from skadvtext._utils.pairs import like
from skadvtext.detectors import support_labels
from skadvtext.guard._case import LOGIT_UNIT, USUAL_MARGIN, Answer, Case, Reading, Reply
from skadvtext.models import Model, StudentModel, ask_streamed, known_classes
from skadvtext.repair import apply_repairs

#: The target's label for a text, and its logits if it gives any.
_Raw = tuple[Any, list[float] | None]
_LARGEST_MARGIN = 20.0
# What a support model's dissent counts for, where it gives only a label.
_FOR_ANOTHER_LABEL = 5.0


class _Sides(NamedTuple):
    """Given an input's label: the classes, the columns that foil its sender, and the others."""

    own_label: Any
    columns: list[Any]
    rivals: list[int]
    others: list[int]


@dataclass(frozen=True)
class Asker:
    model: Model
    #: Each support model, with the target's label for each of its own.
    supports: Sequence[tuple[Model, dict[Any, Any]]]
    #: The most variants of a text that may be asked about.
    budget: int
    margin_scale: float
    #: The labels that attackers want to escape. If there are none, any change of label counts.
    protected: Sequence[Any]

    def foils(self, own_label: Any, label: Any) -> bool:
        """Return whether an attacker, whose text got `own_label`, would lose by `label`."""
        return label in self.protected if self.protected else bool(label != own_label)

    def open(self, texts: list[str]) -> list[Case]:
        """Ask about the inputs themselves."""
        raws = self._ask(texts)
        sides = {label: self._sides(label) for label in {label for label, _ in raws}}
        return [
            Case(
                str(text),
                self._read(raw, sides[raw[0]]),
                self.foils(raw[0], raw[0]),
                self.budget,
                origin=text,
            )
            for text, raw in zip(texts, raws, strict=True)
        ]

    def margins(self, texts: list[str]) -> list[float]:
        return [case.reply.margin for case in self.open(texts)]

    def ask(self, cases: Sequence[Case], readings: Sequence[Sequence[Reading]]) -> list[Case]:
        """Ask about each case's readings, in their order, as far as its budget allows."""
        planned = list(map(_within_budget, cases, readings))
        requests = (
            map(partial(like, case.origin), new)
            for case, (_, new) in zip(cases, planned, strict=True)
        )
        replies = ask_streamed(requests, self._ask)
        sides = {label: self._sides(label) for label in {case.reply.label for case in cases}}
        return [
            self._with_answers(
                case, asked, dict(zip(new, raws, strict=True)), sides[case.reply.label]
            )
            if asked
            else case
            for case, (asked, new), raws in zip(cases, planned, replies, strict=True)
        ]

    def with_dissent(self, cases: list[Case]) -> list[Case]:
        """Ask each support model about the inputs that the target passed."""
        live = [case for case in cases if not case.is_blocked]
        if not (self.supports and live):
            return cases
        said = np.mean([self._dissent(*support, live) for support in self.supports], axis=0)
        dissent = {case.sent: lead for case, lead in zip(live, said.tolist(), strict=True)}
        return [case._replace(dissent=dissent.get(case.sent, 0.0)) for case in cases]

    def _dissent(self, support: Model, matches: dict[Any, Any], cases: list[Case]) -> list[float]:
        """A student's scores have a known scale, so they count and not only its label."""
        texts = [case.sent for case in cases]
        if not isinstance(student := support.core, StudentModel):
            labels = zip(cases, support_labels(support, matches, self.model, texts), strict=True)
            return [_FOR_ANOTHER_LABEL * self.foils(case.reply.label, one) for case, one in labels]
        classes, leads = [matches[one] for one in known_classes(student, ())], []
        for case, logits in zip(cases, student.logits(texts), strict=True):
            foils = np.array([self.foils(case.reply.label, one) for one in classes])
            is_asked = foils.any() and not foils.all()
            leads.append(logits[foils].max() - logits[~foils].max() if is_asked else 0.0)
        return [round(lead / LOGIT_UNIT, 3) for lead in leads]

    def _ask(self, texts: list[str]) -> list[_Raw]:
        if "logits" not in self.model.offers:
            return [(label, None) for label in self.model.labels(texts)]
        logits = self.model.logits(texts)
        return list(zip(self.model.labels_of(logits), logits.tolist(), strict=True))

    def _with_answers(
        self, case: Case, asked: list[tuple[Reading, str]], raws: dict[str, _Raw], sides: _Sides
    ) -> Case:
        new = tuple((text, self._read(raw, sides)) for text, raw in raws.items())
        known = dict([(case.text, case.reply), *case.replies, *new])
        # Rounded, so that the size of a batch never decides what is asked next.
        answers = tuple(
            Answer(reading, known[text], round(case.reply.margin - known[text].margin, 3))
            for reading, text in asked
        )
        return case._replace(answers=case.answers + answers, replies=case.replies + new)

    def _sides(self, own_label: Any) -> _Sides:
        classes = self.model.classes_
        columns = [] if classes is None else classes.tolist()
        rivals = [at for at, one in enumerate(columns) if self.foils(own_label, one)]
        others = [at for at in range(len(columns)) if at not in rivals]
        return _Sides(own_label, columns, rivals, others)

    def _read(self, raw: _Raw, sides: _Sides) -> Reply:
        (label, logits), (own_label, columns, rivals, others) = raw, sides
        if logits is None or not (rivals and others):
            half = USUAL_MARGIN / 2
            return Reply(label, -half if self.foils(own_label, label) else half, label)
        rival = max(rivals, key=logits.__getitem__)
        leader = max(map(logits.__getitem__, others))
        lead, most = (leader - logits[rival]) * self.margin_scale, _LARGEST_MARGIN
        return Reply(label, max(-most, min(lead, most)), columns[rival])


def _within_budget(
    case: Case, readings: Sequence[Reading]
) -> tuple[list[tuple[Reading, str]], list[str]]:
    """Return the readings that can be answered, with their texts, and the texts that are new."""
    asked, new = list[tuple[Reading, str]](), list[str]()
    known = {case.text, *(text for text, _ in case.replies)}
    for reading in readings:
        text = apply_repairs(case.text, reading.repairs)
        if not text.strip():  # hosted services refuse an empty text
            continue
        if text not in known:
            if len(new) == case.left:
                break
            known.add(text)
            new.append(text)
        asked.append((reading, text))
    return asked, new
