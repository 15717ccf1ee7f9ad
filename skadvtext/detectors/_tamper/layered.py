"""A text with layers has two verdicts: on its readings, and on what it says, taken as a text."""

from __future__ import annotations

from typing import Any, NamedTuple

from skadvtext.detectors._tamper.weigh import Explanation, Verdict, layer_of
from skadvtext.repair import Draft, lifted
from skadvtext.text import Word


class Uncovered(NamedTuple):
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
        is_read = found.reason not in (None, "resemblance")
        reason = layer_of(self.draft.repairs) if is_read else None
        return Explanation(repairs, found.label, reason or found.reason)


def stronger(first: Verdict, second: Verdict) -> Verdict:
    return max(first, second, key=lambda verdict: round(sum(verdict.signals().values()), 3))
