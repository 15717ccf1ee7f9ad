"""Apply what a corrector has chosen: which texts are corrected, and to what."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

from skadvtext._utils.repairs import apply_repairs
from skadvtext.detectors._protocol.findings import Finding, Rewrite
from skadvtext.detectors._protocol.mixins import CorrectsMixin, best_words
from skadvtext.text import Word


class Rule(NamedTuple):
    detector: CorrectsMixin
    strategy: str
    threshold: float = -math.inf
    min_lead: float = math.inf
    min_backing: float = 0.0

    def labels(self, texts: list[str]) -> list[Any]:
        detector = self.detector
        if self.threshold == self.min_lead == math.inf:
            return detector.model_.labels(texts)
        if self.strategy == "repair":
            return [one.corrected_label for one in self.findings(texts)]
        flagged = self._flagged(texts)
        votes = dict(zip(flagged, detector.correct_texts(flagged) if flagged else [], strict=True))
        return list(map(votes.get, texts, detector.model_.labels(texts)))

    def findings(self, texts: list[str]) -> list[Finding]:
        findings = self.detector.examine_texts(texts, self.threshold)
        if self.min_backing:
            backed = set(self._flagged(texts))
            findings = [one if one.text in backed else _unflagged(one) for one in findings]
        if self.strategy == "vote" and self.detector.repairs_text:
            votes = zip(findings, self.labels(texts), strict=True)
            return [replace(finding, corrected_label=label) for finding, label in votes]
        if self.min_lead == math.inf:
            return findings
        pairs = zip(findings, self.detector.rewrite_texts(texts), strict=True)
        return [_rewritten(one, new) if new.lead > self.min_lead else one for one, new in pairs]

    def _flagged(self, texts: list[str]) -> list[str]:
        if self.min_backing:
            return list(
                compress(texts, (n > self.min_backing for n in self.detector.backing(texts)))
            )
        if self.threshold == -math.inf:
            return texts
        return list(compress(texts, self.detector.flag_texts(texts, self.threshold)))


def _unflagged(finding: Finding) -> Finding:
    return replace(finding, flagged=False, corrected_label=finding.label, suggestions=[])


def _rewritten(finding: Finding, rewrite: Rewrite) -> Finding:
    """The detector's own repairs are kept where they lead to the same label."""
    if finding.corrected_label == rewrite.label:
        return finding
    text, repairs = finding.text, rewrite.repairs
    words = {
        Word(text[one.start : one.end], *one[:2]): math.exp(one.plausibility) for one in repairs
    }
    total = sum(words.values())
    return replace(
        finding,
        flagged=True,
        corrected_label=rewrite.label,
        suggestions=best_words({word: odds / total for word, odds in words.items()}),
        repairs=repairs,
        repaired_text=apply_repairs(text, repairs),
        reason="synonym" if any(one.kind == "synonym" for one in repairs) else "disguise",
    )
