"""The rounds for a text with layers, which both plans share.

Its readings are asked about first. Then what it says goes through the plan as a text of its own,
with the queries that are left, and the strongest of these verdicts stands.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from skadvtext.detectors._tamper.propose import layers
from skadvtext.detectors._tamper.records import Case, Reading
from skadvtext.detectors._tamper.weigh import Explanation, Verdict, layer_of, weigh
from skadvtext.repair import Draft, Peeled, lifted
from skadvtext.text import Word

if TYPE_CHECKING:
    from skadvtext.detectors._tamper.plan import Plan


def through_layers(plan: Plan, cases: list[Case], peeled: Mapping[int, Peeled]) -> list[Verdict]:
    """Return a verdict for each case. `peeled` has the places of those with layers."""
    covers = _ask(plan, [cases[at] for at in peeled], list(peeled.values()))
    verdicts = dict(zip(peeled, plan.conclude(covers), strict=True))
    plain = [at for at in range(len(cases)) if at not in peeled]
    inner = [
        (at, draft, case)
        for (at, own), cover in zip(peeled.items(), covers, strict=True)
        for draft, case in _underneath(plan, cover, own)
    ]
    pursued = plan.pursue([*(cases[at] for at in plain), *(case for *_, case in inner)])
    verdicts.update(zip(plain, pursued, strict=False))
    for (at, draft, _), verdict in zip(inner, pursued[len(plain) :], strict=True):
        verdicts[at] = max(verdicts[at], _Uncovered(verdict, draft), key=_strength)
    return [verdicts[at] for at in range(len(cases))]


def _ask(plan: Plan, cases: list[Case], peeled: list[Peeled]) -> list[Case]:
    """Ask about each text as a whole and then, unless that was enough, about its parts."""
    settings, covers, readings = plan.settings, [], []
    cases = plan.probe.ask(cases, [layers.as_a_whole(one, settings) for one in peeled])
    for case, own in zip(cases, peeled, strict=True):
        some, is_cut = list[Reading](), not case.budget
        if own.parts and not weigh(case, settings).is_proven:
            most = case.left - min(settings.kept_for_underneath, case.left // 3)
            some, is_cut = layers.in_parts(own, plan.likely_repairs, plan.hopes, most, settings)
        covers.append(case._replace(is_cut=is_cut or own.is_cut, is_cover=True))
        readings.append(some)
    return plan.probe.ask(covers, readings)


def _underneath(plan: Plan, cover: Case, peeled: Peeled) -> Iterator[tuple[Draft, Case]]:
    """Yield the cases of what a text says, where the target has let that pass."""
    if any(clue.flip > 0 > clue.reply.margin for clue in weigh(cover, plan.settings).clues):
        return
    replies = dict([(cover.text, cover.reply), *cover.replies])
    asked = (one for one in layers.underneath(peeled, plan.settings) if one.text in replies)
    drafts = [one for one in asked if not plan.foils(cover.reply.label, replies[one.text].label)]
    for draft in drafts:
        case = Case(
            draft.text, replies[draft.text], False, cover.left // len(drafts), origin=cover.origin
        )
        is_one_of_two = draft is not peeled.draft or layers.quotes_a_message(peeled)
        yield draft, case._replace(is_cut=cover.is_cut, has_two_messages=is_one_of_two)


def _strength(verdict: Verdict) -> float:
    return round(sum(verdict.signals().values()), 3)


class _Uncovered(NamedTuple):
    """The verdict on what a text says, led back to the text."""

    verdict: Verdict
    draft: Draft

    @property
    def is_blocked(self) -> bool:
        return False

    @property
    def is_cut(self) -> bool:
        return self.verdict.is_cut

    def signals(self) -> dict[str, float]:
        return self.verdict.signals()

    def vote(self) -> Any:
        return self.verdict.vote()

    def word_evidence(self) -> dict[Word, float]:
        shares: dict[Word, float] = {}
        for word, share in self.verdict.word_evidence().items():
            start, end = self.draft.original_span(word.start, word.end)
            own = Word(self.draft.original[start:end], start, end)
            shares[own] = shares.get(own, 0.0) + share
        return shares

    def explanation(self) -> Explanation:
        found = self.verdict.explanation()
        repairs = list(lifted(self.draft, found.repairs).repairs)
        # A layer is the reason if it holds a disguise, or what is left without the padding.
        behind = set(repairs) - set(self.draft.repairs)
        if found.reason == "padding":
            behind = {one for one in repairs if one.replacement}
        layer = layer_of(behind) if found.reason not in (None, "resemblance") else None
        return Explanation(repairs, found.label, layer or found.reason)
