"""The second step, and the only one that asks the target: from readings to answers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from skadvtext._utils.pairs import like
from skadvtext.guard._case import USUAL_MARGIN, Answer, Case, Reading, Reply
from skadvtext.models import Model, ask_streamed
from skadvtext.repair import apply_repairs

#: The target's label for a text, and its logits if it gives any.
_Raw = tuple[Any, list[float] | None]
_LARGEST_MARGIN = 20.0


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
