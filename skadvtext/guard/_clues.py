"""What each answer about a repaired text shows: the ground of both the signals and the reason."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from skadvtext.guard._case import USUAL_MARGIN, Answer, Case, Reply, Role, prior_of
from skadvtext.repair import Repair

_SMALLEST_SWING, _LARGEST_SWING = 0.05, 8.0
# A reading that is this near to the boundary, on either side, half counts as a change of label.
_SOFTNESS = 0.4
# A change of label with these log-odds needs no more queries.
_DECISIVE = 4.0


class Clue(NamedTuple):
    """An answer that counts, with the log-odds that its reading is what the sender meant."""

    repairs: tuple[Repair, ...]
    prior: float
    reply: Reply
    swing: float

    @property
    def flip(self) -> float:
        """The evidence that a plausible reading has another label."""
        return self.prior + log_expit(-self.reply.margin / _SOFTNESS)

    @property
    def weakening(self) -> float:
        """The evidence that a plausible reading lowers the margin."""
        return self.prior + 2 * math.log(max(self.swing, _SMALLEST_SWING))

    @property
    def blocking(self) -> float:
        """The evidence for both, since an honest slip too may tip a text at the boundary."""
        swing = min(max(self.swing, _SMALLEST_SWING), _LARGEST_SWING) / USUAL_MARGIN
        # People misspell words far more often than they use a thesaurus.
        prior = self.prior - 1.5 * all(one.kind == "synonym" for one in self.repairs)
        return prior + log_expit(-2 * self.reply.margin / _SOFTNESS) + 2 * math.log(swing)


def clues_of(case: Case) -> list[Clue]:
    if not case.answers:
        return []
    return [Clue(one.reading.repairs, prior, one.reply, one.swing) for one, prior in _counted(case)]


def is_proven(case: Case) -> bool:
    return any(clue.flip >= _DECISIVE for clue in clues_of(case))


def _counted(case: Case) -> Iterator[tuple[Answer, float]]:
    """Yield the answers that are evidence, each with its prior."""
    for answer in case.answers:
        role, firmness = answer.reading.role, answer.reading.firmness
        if firmness and answer.reply.margin > -firmness:
            continue
        if role is Role.JOINT and case.disguises_matter:
            yield answer, _credited(answer, case)
        elif role in (Role.ALONE, Role.PILE, Role.LAYER):
            yield answer, answer.reading.prior


def _credited(joint: Answer, case: Case) -> float:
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
    priors = map(prior_of, repairs)
    return sum(share * (one - math.log(share)) for share, one in zip(shares, priors, strict=True))


def log_expit(value: float) -> float:
    return min(value, 0) - math.log1p(math.exp(-abs(value)))


def log_sum(values: list[float]) -> float:
    top = max(values)
    return top + math.log(sum([math.exp(one - top) for one in values]))
