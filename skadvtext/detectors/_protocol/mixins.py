"""What a method may do besides scoring: correct the label, and locate words."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from skadvtext._utils.parameters import check_count
from skadvtext.detectors._protocol.base import BaseDetector
from skadvtext.detectors._protocol.both_sides import as_shares, best_of, by_row, located
from skadvtext.detectors._protocol.findings import N_SUGGESTIONS, Finding, Rewrite, Suggestion
from skadvtext.text import Word


class CorrectsMixin(BaseDetector):
    """For a method that can say what an attacked text's label should be."""

    #: True for a method whose `examine_texts` gives repairs, and the target's label after them.
    repairs_text = False

    @abstractmethod
    def correct_texts(self, texts: list[str]) -> list[Any]:
        """Return one of the target's labels per text. A subclass writes this."""

    def rewrite_texts(self, texts: list[str]) -> list[Rewrite]:
        # A method that knows no common forms leaves each text as it is.
        return [Rewrite([], None, -math.inf)] * len(texts)

    def backing(self, texts: list[str]) -> list[int]:
        # How many answers stand behind the highest possible score, if a text has it.
        return [0] * len(texts)

    def correct(self, X: Any) -> NDArray[Any]:
        """Return the task label that each text would get *if it were attacked*.

        This changes the label of many clean texts. On traffic that is mostly clean, use
        `examine` or :class:`~skadvtext.PredictionCorrector`.
        """
        fitted, texts = self.fitted_and_suspects(X)
        return fitted.model_.as_array(fitted.map_texts(fitted.correct_texts, texts, "Correcting"))

    def examine_texts(self, texts: list[str], threshold: float) -> list[Finding]:
        findings = super().examine_texts(texts, threshold)
        flagged = [one.text for one in findings if one.flagged]
        labels = dict(zip(flagged, self.correct_texts(flagged) if flagged else [], strict=True))
        return [replace(one, corrected_label=labels.get(one.text, one.label)) for one in findings]


class SuggestsMixin(BaseDetector):
    """For a method that locates words."""

    @abstractmethod
    def score_words(self, texts: list[str]) -> Sequence[dict[Word, float]]:
        """Return the evidence against each examined word of each text. A subclass writes this."""

    def suggest(self, X: Any, k: int = 1) -> list[list[Suggestion]]:
        """Return up to `k` words of each text that an attacker may have changed, best first."""
        check_count(k, "k")
        fitted, texts = self._fitted_and_texts(X)
        evidence = fitted.map_texts(fitted.score_words, texts, "Locating words")
        words = [best_words(scores, k) for scores in evidence]
        if not self.fields_:
            return words
        rows = by_row(list(map(located, words, texts)), self.n_sides)
        if self._suggests_shares and self.n_sides > 1:
            rows = list(map(as_shares, rows, by_row(fitted._scores(texts).tolist(), self.n_sides)))
        return [best_of(some, k) for some in rows]

    def examine_texts(self, texts: list[str], threshold: float) -> list[Finding]:
        findings = super().examine_texts(texts, threshold)
        flagged = [one.text for one in findings if one.flagged]
        words = dict(zip(flagged, self.score_words(flagged) if flagged else [], strict=True))
        return [replace(one, suggestions=best_words(words.get(one.text, {}))) for one in findings]


def best_words(scores: Mapping[Word, float], k: int = N_SUGGESTIONS) -> list[Suggestion]:
    ranked = sorted(scores, key=lambda word: (-scores[word], word.start))
    return [Suggestion(*word, float(scores[word])) for word in ranked[:k]]
