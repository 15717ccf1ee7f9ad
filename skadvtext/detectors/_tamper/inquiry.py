"""Ask the target what becomes of one text's label when its suspect words are repaired."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from skadvtext.detectors._confidence import margins
from skadvtext.detectors._tamper.repairs import Repair, content_words
from skadvtext.models._base import Floats
from skadvtext.models._rounds import Task
from skadvtext.text import EditedText, Word

SIGNALS = ("low_confidence", "fragility", "repair_flips", "repair_weakens")

# One query in so many masks words, and one in so many joins several repairs.
_PER_MASK, _PER_JOINT_REPAIR = 4, 6
# The rest were chosen on validation attacks. Plausibility is overconfident, so it is tempered.
_TEMPERING, _FLIP_SOFTNESS, _ANOTHER_EDIT = 0.4, 0.5, -3.0
_SMALLEST_MARGIN = 0.05
# Evidence weaker than this is noise. Flattening it leaves such texts to the other signals.
_NOT_FRAGILE, _NO_FLIP, _NO_WEAKENING = -10.0, -1.5, 3.5


class Probe(NamedTuple):
    """A text with some words replaced, and the log-odds that it was the original."""

    edits: dict[Word, str]
    plausibility: float = 0.0


class Inquiry:
    """The probes of one text, and what their answers show."""

    def __init__(self, text: str, words: Sequence[Word], repairs: Sequence[Repair]) -> None:
        self.text, self.words = text, words
        self.repairs = [Probe({word: new}, plausibility) for word, new, plausibility in repairs]

    def ask(self, budget: int, unknown: str) -> Task[None]:
        """Ask about the text, and at most `budget` variants of it."""
        masked = content_words(self.words) or self.words
        n_masks = min(len(masked), budget // _PER_MASK)
        self.masks = [Probe(dict.fromkeys(masked[at::n_masks], unknown)) for at in range(n_masks)]
        n_joint = budget // _PER_JOINT_REPAIR
        first = budget - n_masks - n_joint
        self.repairs, waiting = self.repairs[:first], self.repairs[first : first + n_joint]
        replies = yield self._texts([Probe({}), *self.masks, *self.repairs])
        self._record(replies)
        later = [*self._joint_repairs(n_joint), *waiting][:n_joint]
        self.repairs += later
        self._record(replies + (yield self._texts(later)))

    def signals(self) -> list[float]:
        """Return one number for each of `SIGNALS`; higher is more suspicious."""
        return [
            -np.log(self.margin + _SMALLEST_MARGIN),
            np.logaddexp.reduce(log_expit(-self.mask_margins), initial=_NOT_FRAGILE),
            np.logaddexp.reduce(self._flips(), initial=_NO_FLIP),
            np.logaddexp.reduce(self._weakenings(), initial=_NO_WEAKENING),
        ]

    def word_evidence(self) -> dict[Word, float]:
        """Return each probed word's share of the evidence."""
        shares: dict[Word, float] = {}
        for probe, weight in zip(self.repairs, _shares(self._weakenings()), strict=True):
            for word in probe.edits:
                shares[word] = shares.get(word, 0.0) + weight / len(probe.edits)
        return shares

    def class_evidence(self) -> Floats:
        """Return a score per class for being the true one, given that the text was attacked."""
        if not self.repairs:
            return self.logits
        leads = self.repair_logits - self.repair_logits[:, [self.own_class]]
        evidence = np.logaddexp.reduce(self._priors()[:, None] + log_expit(leads / _FLIP_SOFTNESS))
        evidence[self.own_class] = -np.inf
        return evidence

    def _texts(self, probes: Sequence[Probe]) -> Iterator[str]:
        return (EditedText(self.text, probe.edits).text for probe in probes)

    def _record(self, replies: list[Floats]) -> None:
        logits = np.array(replies)
        self.logits, self.own_class = logits[0], int(logits[0].argmax())
        own, self.mask_margins, self.repair_margins = np.split(
            margins(logits, self.own_class), [1, 1 + len(self.masks)]
        )
        self.margin, self.repair_logits = float(own[0]), logits[1 + len(self.masks) :]

    def _priors(self) -> Floats:
        return _TEMPERING * np.array([probe.plausibility for probe in self.repairs])

    def _flips(self) -> Floats:
        return self._priors() + log_expit(-self.repair_margins / _FLIP_SOFTNESS)

    def _weakenings(self) -> Floats:
        swings = np.maximum(self.margin - self.repair_margins, _SMALLEST_MARGIN)
        return self._priors() + 2 * np.log(swings)

    def _joint_repairs(self, n: int) -> list[Probe]:
        """Pile up the repairs that helped most, since an attack may have changed several words."""
        piles = [Probe({})]
        for at in np.argsort(-self._weakenings(), kind="stable"):
            (edits, plausibility), probe = piles[-1], self.repairs[at]
            [word] = probe.edits
            is_apart = all(word.end <= other.start or other.end <= word.start for other in edits)
            if len(piles) < n + 2 and is_apart and self.repair_margins[at] < self.margin:
                plausibility += probe.plausibility + (_ANOTHER_EDIT if edits else 0)
                piles.append(Probe(edits | probe.edits, plausibility))
        return piles[2:]


def _shares(log_weights: Floats) -> list[float]:
    return np.exp(log_weights - np.logaddexp.reduce(log_weights, initial=-np.inf)).tolist()
