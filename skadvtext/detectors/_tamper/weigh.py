"""The third stage: from a text's answers to its signals, its best reading and the reason."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from skadvtext.detectors._tamper.records import MASK, Answer, Case, Reply, Role
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.repair import LAYER_KINDS, LAYOUT, PADDING, Repair
from skadvtext.text import Word


class Clue(NamedTuple):
    """An answer that counts, with the log-evidence that it gives."""

    repairs: tuple[Repair, ...]
    prior: float
    reply: Reply
    swing: float
    #: That the reading changes the label; lowers the margin; or does both, and by much.
    flip: float
    weakening: float
    blocking: float


class Explanation(NamedTuple):
    """The repairs that best explain a flag, the target's label after them, and their kind."""

    repairs: list[Repair]
    label: Any
    reason: str | None


class Verdict(Protocol):
    """What the estimator needs of a plan's result for one text."""

    @property
    def is_blocked(self) -> bool: ...
    @property
    def is_cut(self) -> bool: ...
    def signals(self) -> dict[str, float]: ...
    def word_evidence(self) -> dict[Word, float]: ...
    def vote(self) -> Any: ...
    def explanation(self) -> Explanation: ...


@dataclass(frozen=True)
class Evidence:
    """What the answers about one text show."""

    case: Case
    clues: tuple[Clue, ...]
    settings: Settings

    @property
    def is_blocked(self) -> bool:
        return self.case.is_blocked

    @property
    def is_cut(self) -> bool:
        return self.case.is_cut

    @property
    def is_proven(self) -> bool:
        return any(clue.flip >= self.settings.decisive for clue in self.clues)

    @property
    def is_undecided(self) -> bool:
        return self.case.left > 0 and not self.is_blocked and not self.is_proven

    def signals(self) -> dict[str, float]:
        """Return each signal by name; higher is more suspicious."""
        case, floors = self.case, self.settings.floors
        yields = [_log_expit(-answer.reply.margin) for answer in case.answered(Role.GROUP)]
        blocks = [clue.blocking for clue in self.clues if clue.blocking > floors["repair_blocks"]]
        parts = {
            # A proven text is spared the masks, and must not seem sturdy for that.
            "fragility": yields + [0.0] * self.is_proven,
            "repair_flips": [clue.flip for clue in self.clues],
            "repair_weakens": [clue.weakening for clue in self.clues],
            "repair_blocks": blocks,
        }
        return {
            "low_confidence": -math.log(max(case.reply.margin, 0) + self.settings.smallest_margin),
            "odd_words": case.guesses.oddness,
            **{name: log_sum(values, floors[name]) for name, values in parts.items()},
        }

    def word_evidence(self) -> dict[Word, float]:
        """Return each probed span's share of the evidence."""
        helpful = [clue for clue in self.clues if clue.swing > 0] or self.clues
        total = log_sum([clue.weakening for clue in helpful], -math.inf) if helpful else 0.0
        shares: dict[Word, float] = {}
        for clue in helpful:
            for start, end, *_ in clue.repairs:
                word = Word(self.case.text[start:end], start, end)
                share = math.exp(clue.weakening - total) / len(clue.repairs)
                shares[word] = shares.get(word, 0.0) + share
        apart: dict[Word, float] = {}
        owners: dict[int, Word] = {}
        for word in sorted(shares, key=lambda word: -shares[word]):
            places = range(word.start, word.end)
            overlapped = dict.fromkeys(owners[at] for at in places if at in owners)
            owner = max(overlapped, key=shares.__getitem__, default=word)
            owners.update(() if overlapped else dict.fromkeys(places, word))
            apart[owner] = apart.get(owner, 0.0) + shares[word]
        return apart

    def vote(self) -> Any:
        """Return the label that the text most likely had, given that it was attacked."""
        if not self.clues:
            return self.case.reply.label
        return max(self.clues, key=lambda clue: clue.flip).reply.rival

    def explanation(self) -> Explanation:
        real = [clue for clue in self.clues if all(one.kind != MASK for one in clue.repairs)]
        bonus = self.settings.for_a_flip
        best = max(real, key=lambda c: c.blocking + bonus * (c.reply.margin < 0), default=None)
        if best is None or best.swing <= 0:
            return Explanation([], self.case.reply.label, None)
        fullest = max((c for c in real if _says_more(c, best)), key=lambda c: len(c.repairs))
        return Explanation(list(fullest.repairs), fullest.reply.label, reason_for(fullest.repairs))


def weigh(case: Case, settings: Settings) -> Evidence:
    clues = (_clue(answer, prior, settings) for answer, prior in _counted(case, settings))
    return Evidence(case, tuple(clues), settings)


def reason_for(repairs: Sequence[Repair]) -> str:
    kinds = {repair.kind for repair in repairs}
    if layer := layer_of(repairs):
        return layer
    if PADDING in kinds:
        return "padding"
    return kinds.pop() if kinds in ({"synonym"}, {"markup"}) else "disguise"


def layer_of(repairs: Iterable[Repair]) -> str | None:
    """Return the name of a layer that was meant to hide something."""
    kinds = {repair.kind for repair in repairs if repair.plausibility > LAYOUT}
    return next((kind for kind in LAYER_KINDS if kind in kinds), None)


def _counted(case: Case, settings: Settings) -> Iterator[tuple[Answer, float]]:
    """Yield the answers that are evidence, each with its prior."""
    joint_matters = case.disguises_matter(settings)
    # Windows overlap, and a longer text has more of them, so only the best one counts.
    blocked = [answer for answer in case.answered(Role.WINDOW) if answer.reply.margin < 0]
    window = min(blocked, key=lambda answer: round(answer.reply.margin, 3), default=None)
    for answer in case.answers:
        role, firmness = answer.reading.role, answer.reading.firmness
        if firmness and answer.reply.margin > -firmness:
            continue
        if role is Role.JOINT and joint_matters:
            yield answer, _credited(answer, case, settings)
        elif role in (Role.ALONE, Role.PILE, Role.LAYER) or answer is window:
            yield answer, answer.reading.prior


def _credited(joint: Answer, case: Case, settings: Settings) -> float:
    """A joint reading is as plausible as the repairs that did its work, and more so for several."""
    repairs = joint.reading.repairs
    if len(repairs) == 1:
        return joint.reading.prior
    alone = {one.reading.repairs[0]: max(one.swing, 0) for one in case.answered(Role.ALONE)}
    known = [alone.get(repair, 0.0) for repair in repairs]
    # What the repairs that were asked alone don't explain is shared by all.
    unexplained = max(joint.swing - sum(known), 1e-3) / len(repairs)
    total = sum(known) + unexplained * len(repairs)
    shares = [(work + unexplained) / total for work in known]
    priors = map(settings.prior, repairs)
    return sum(share * (one - math.log(share)) for share, one in zip(shares, priors, strict=True))


def _clue(answer: Answer, prior: float, settings: Settings) -> Clue:
    margin, swing = answer.reply.margin, max(answer.swing, settings.smallest_margin)
    size = math.log(min(swing, settings.largest_swing) / settings.usual_margin)
    return Clue(
        answer.reading.repairs,
        prior,
        answer.reply,
        answer.swing,
        flip=prior + _log_expit(-margin / settings.flip_softness),
        weakening=prior + 2 * math.log(swing),
        blocking=prior + _log_expit(-margin / settings.block_softness) + settings.per_swing * size,
    )


def _says_more(clue: Clue, best: Clue) -> bool:
    """Return whether it has the best clue's repairs and label, and otherwise only sound repairs."""
    added = set(clue.repairs) - set(best.repairs)
    return (
        set(best.repairs) <= set(clue.repairs)
        and clue.reply.label == best.reply.label
        and all(one.plausibility > 0 and one.kind not in ("synonym", PADDING) for one in added)
    )


def _log_expit(value: float) -> float:
    return min(value, 0) - math.log1p(math.exp(-abs(value)))


def log_sum(values: list[float], floor: float = -math.inf) -> float:
    if not values:
        return floor
    top = max(floor, *values)
    return top + math.log(math.exp(floor - top) + sum([math.exp(one - top) for one in values]))
