"""The plan of format 1, which spends the whole budget on every text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_expit

from skadvtext.detectors._protocol import margins
from skadvtext.detectors._tamper._released.repairers import rarest_words
from skadvtext.detectors._tamper.any_label_plan import AnyLabelPlan
from skadvtext.detectors._tamper.plan import gather
from skadvtext.detectors._tamper.propose.context import alternatives, lifted
from skadvtext.detectors._tamper.propose.words import mask
from skadvtext.detectors._tamper.records import MASK
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.weigh import Explanation, reason_for
from skadvtext.models import Floats, Model, Task, language, run_in_rounds
from skadvtext.repair import Repair, apply_repairs, content_words
from skadvtext.text import Word, words_within

# One query in so many masks words, and one in so many joins several repairs.
_PER_MASK, _PER_JOINT_REPAIR = 4, 6
# The rest were chosen on validation attacks. Plausibility is overconfident, so it is tempered.
_TEMPERING, _FLIP_SOFTNESS, _ANOTHER_EDIT = 0.4, 0.5, -3.0
_SMALLEST_MARGIN = 0.05
# Evidence weaker than this is noise. Flattening it leaves such texts to the other signals.
_NOT_FRAGILE, _NO_FLIP, _NO_WEAKENING = -10.0, -1.5, 3.5
# A repair that the model can't see must not count as a help through a batch's rounding.
_ROUNDING = 1e-5


class Probe(NamedTuple):
    """A text with some repairs applied, and the log-odds that it was the original."""

    repairs: tuple[Repair, ...]
    plausibility: float = 0.0


class FixedPlan(AnyLabelPlan):
    name = "fixed"

    def inquire(self, texts: list[str]) -> list[FixedInquiry]:
        model, unknown, words, proposed = self.model, self.model.unknown_token, [], []
        for text, (start, end) in zip(texts, model.windows(texts), strict=True):
            words.append(read := list(words_within(text, start, end)))
            if read:  # a word that the window cuts is repaired whole
                start, end = min(start, read[0].start), max(end, read[-1].end)
            masks = [mask(word, unknown, self.settings) for word in rarest_words(read)]
            proposed.append(masks + gather(self.repairers, text, [(start, end)]))
        if self.reader:
            entries = list(map(alternatives, words, proposed))
            readings = language.read(*self.reader, list(zip(texts, entries, strict=True)))
            rows = zip(proposed, entries, readings, strict=True)
            proposed = [lifted(*row, self.settings) for row in rows]
        best = [nlargest(self.budget, one, key=lambda one: one.plausibility) for one in proposed]
        inquiries = [FixedInquiry(model, *row) for row in zip(texts, words, best, strict=True)]
        tasks = (one.ask(self.budget, unknown, self.settings) for one in inquiries)
        run_in_rounds(tasks, model.logits)
        return inquiries


class FixedInquiry:
    """The probes of one text, and what their answers show."""

    is_blocked = is_cut = False

    def __init__(
        self, model: Model, text: str, words: Sequence[Word], repairs: Sequence[Repair]
    ) -> None:
        self.model, self.text, self.words = model, text, words
        self.probes = [Probe((repair,), repair.plausibility) for repair in repairs]

    def ask(self, budget: int, unknown: str, settings: Settings) -> Task[None]:
        masks = [mask(word, unknown, settings) for word in content_words(self.words) or self.words]
        n_masks = min(len(masks), budget // _PER_MASK)
        self.masks = [Probe(tuple(masks[at::n_masks])) for at in range(n_masks)]
        n_joint = budget // _PER_JOINT_REPAIR
        first = budget - n_masks - n_joint
        self.probes, waiting = self.probes[:first], self.probes[first : first + n_joint]
        replies = yield self._texts([Probe(()), *self.masks, *self.probes])
        self._record(replies)
        later = [*self._joint_repairs(n_joint), *waiting][:n_joint]
        self.probes += later
        self._record(replies + (yield self._texts(later)))

    def signals(self) -> dict[str, float]:
        """Return each signal by name; higher is more suspicious."""
        return {
            "low_confidence": -np.log(self.margin + _SMALLEST_MARGIN),
            "fragility": np.logaddexp.reduce(log_expit(-self.mask_margins), initial=_NOT_FRAGILE),
            "repair_flips": np.logaddexp.reduce(self._flips(), initial=_NO_FLIP),
            "repair_weakens": np.logaddexp.reduce(self._weakenings(), initial=_NO_WEAKENING),
        }

    def word_evidence(self) -> dict[Word, float]:
        """Return each probed word's share of the evidence."""
        weakenings = self._weakenings()
        weights = np.exp(weakenings - np.logaddexp.reduce(weakenings, initial=-np.inf)).tolist()
        shares: dict[Word, float] = {}
        for probe, weight in zip(self.probes, weights, strict=True):
            for start, end, *_ in probe.repairs:
                word = Word(self.text[start:end], start, end)
                shares[word] = shares.get(word, 0.0) + weight / len(probe.repairs)
        return shares

    def vote(self) -> Any:
        """Return the label that the text most likely had, given that it was attacked."""
        evidence = self.logits
        if self.probes:
            leads = self.probe_logits - self.probe_logits[:, [self.own_class]]
            evidence = self._priors()[:, None] + log_expit(leads / _FLIP_SOFTNESS)
            evidence = np.logaddexp.reduce(evidence)
            evidence[self.own_class] = -np.inf
        return self.label_of(evidence)

    def explanation(self) -> Explanation:
        """The label is the vote, as the scans of format 1 gave it."""
        for at in np.argsort(-self._flips(), kind="stable"):
            repairs = self.probes[at].repairs
            if all(one.kind != MASK for one in repairs):
                return Explanation(sorted(repairs), self.vote(), reason_for(repairs))
        return Explanation([], self.vote(), None)

    def label_of(self, scores: Floats) -> Any:
        return self.model.labels_of(scores[None])[0]

    def _texts(self, probes: Sequence[Probe]) -> Iterator[str]:
        return (apply_repairs(self.text, probe.repairs) for probe in probes)

    def _record(self, replies: list[Floats]) -> None:
        logits = np.array(replies)
        self.logits, self.own_class = logits[0], int(logits[0].argmax())
        own, self.mask_margins, self.probe_margins = np.split(
            margins(logits, self.own_class), [1, 1 + len(self.masks)]
        )
        self.margin, self.probe_logits = float(own[0]), logits[1 + len(self.masks) :]

    def _priors(self) -> Floats:
        return _TEMPERING * np.array([probe.plausibility for probe in self.probes])

    def _flips(self) -> Floats:
        return self._priors() + log_expit(-self.probe_margins / _FLIP_SOFTNESS)

    def _weakenings(self) -> Floats:
        swings = np.maximum(self.margin - self.probe_margins, _SMALLEST_MARGIN)
        return self._priors() + 2 * np.log(swings)

    def _joint_repairs(self, n: int) -> list[Probe]:
        """Pile up the repairs that helped most, since an attack may have changed several words."""
        piles = [Probe(())]
        for at in np.argsort(-self._weakenings(), kind="stable"):
            (repairs, plausibility), [new] = piles[-1], self.probes[at].repairs
            is_apart = all(new.end <= other.start or other.end <= new.start for other in repairs)
            if len(piles) < n + 2 and is_apart and self.probe_margins[at] < self.margin - _ROUNDING:
                plausibility += new.plausibility + (_ANOTHER_EDIT if repairs else 0)
                piles.append(Probe((*repairs, new), plausibility))
        return piles[2:]
