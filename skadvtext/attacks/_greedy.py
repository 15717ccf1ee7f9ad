"""Searches that improve one text, a word at a time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from skadvtext._utils.parameters import check_choice, check_count
from skadvtext.attacks._search import Search
from skadvtext.attacks._space import SearchSpace
from skadvtext.models import Task
from skadvtext.text import Word

_RANKINGS = ("unknown", "deletion", "weighted")


@dataclass(frozen=True)
class RankedSearch(Search):
    """Rank the words once, then give each in turn its best candidate, if that helps.

    Parameters
    ----------
    by : {"unknown", "deletion", "weighted"}, default="unknown"
        A word's rank is the effect of replacing it with the unknown token, or of deleting it.
        "weighted" is PWWS: the softmax of the first, times the effect of the best candidate.
    step : int, optional
        Try a word's candidates this many at a time, so that a success spares the rest. By
        default all are tried, and the most confident success is kept.
    """

    by: str = "unknown"
    step: int | None = None

    def __post_init__(self) -> None:
        check_choice(self.by, "by", _RANKINGS)
        if self.step is not None:
            check_count(self.step, "step")

    def run(self, space: SearchSpace, progress: float) -> Task[None]:
        current = space.original
        for word in (yield from self._rank(space)):
            neighbors = space.neighbors(current, word)
            step = self.step or len(neighbors) or 1
            for start in range(0, len(neighbors), step):
                best, reached = yield from space.best(neighbors[start : start + step])
                if reached > progress:
                    current, progress = best, reached

    def _rank(self, space: SearchSpace) -> Task[list[Word]]:
        words = list(space.options(space.words)) if self.by == "weighted" else space.words
        blank = "" if self.by == "deletion" else space.unknown_token
        effects = yield from space.measure(space.original.replace(word, blank) for word in words)
        if self.by == "weighted" and words:
            effects = (softmax(effects) * (yield from space.best_alone(words))).tolist()
        return [words[row] for row in np.argsort(np.negative(effects), kind="stable")]


@dataclass(frozen=True)
class GreedySearch(Search):
    """At each step try every candidate of every unchanged word, and keep the best."""

    def run(self, space: SearchSpace, progress: float) -> Task[None]:
        current, words = space.original, list(space.options(space.words))
        while steps := [
            step
            for word in words
            if word not in current.edits
            for step in space.neighbors(current, word)
        ]:
            current, _ = yield from space.best(steps)
