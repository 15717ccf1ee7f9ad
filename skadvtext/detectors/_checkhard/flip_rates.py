"""Find the words whose variants flip the label, asking as little as possible."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.ragged import Bools, Ints, bounds_of, row_sums
from skadvtext.detectors._protocol import ProbedWords, support_labels
from skadvtext.models import Floats, Model, Variants
from skadvtext.text import Word

# Under a budget, how many untried or quiet words get a query in one round.
_WORDS_PER_ROUND = 4


class FlipRates:
    """The state of Algorithm 1 for many texts, which advance together, a round at a time.

    A word's flip rate R is the share of its answers, one from each model for each option, that
    differ from its text's label. `supports` has each support model with its labels' meanings.
    """

    def __init__(
        self, words: ProbedWords, target: Model, supports: Sequence[tuple[Model, dict[Any, Any]]]
    ) -> None:
        self.words, self.rows, self.n_models = words, words.rows, 1 + len(supports)
        self._target, self._supports = target, supports
        #: For each word: the options asked about, the answers that flipped, and the target's own.
        self.asked, self.flips, self.own = np.zeros((3, len(words.rows)), np.int64)
        #: For each text, the largest R that is certain so far.
        self.best = np.zeros(len(words.texts))
        self._labels: NDArray[np.object_] | None = None
        self._flipped: list[tuple[Ints, NDArray[np.object_]]] = []
        models = [target, *(model for model, _ in supports)]
        self._free_characters = min(model.core.round_size.free_characters for model in models)

    @property
    def labels(self) -> NDArray[np.object_]:
        if self._labels is None:
            self._labels = self._target.variant_labels(Variants.unedited(self.words.texts))
        return self._labels

    def scores(self) -> Floats:
        scores = np.zeros(len(self.best))
        np.maximum.at(scores, self.rows, self._estimates())
        return scores

    def by_word(self) -> list[dict[Word, float]]:
        return self.words.by_text(self._estimates(), np.flatnonzero(self.asked))

    def votes(self) -> list[Counter[Any]]:
        """Count, for each text, the answers that differ from its label."""
        votes = [Counter[Any]() for _ in self.best]
        for rows, labels in self._flipped:
            for row, label in zip(rows.tolist(), labels, strict=True):
                votes[row][label] += 1
        return votes

    def backing(self) -> Ints:
        """Count the answers for the words whose every variant flips. One alone says little."""
        counted = np.where(self.flips == self._sizes, self.flips, 0)
        return np.bincount(self.rows, counted, len(self.best)).astype(np.int64)

    def ask_all(self) -> None:
        self._ask(np.arange(len(self.rows)), self.words.counts)

    def ask_while_all_flip(self) -> None:
        while (is_live := (self.flips == self._answers) & (self._left > 0)).any():
            live = np.flatnonzero(is_live)
            self._ask(live, np.clip(self.asked[live], 1, self._left[live]))

    def ask_until_settled(self, threshold: float | None = None) -> None:
        """Stop once `best` is the largest R, or on the same side of `threshold` as it."""
        while True:
            best = self.best[self.rows]
            bars = best if threshold is None else np.full(len(best), threshold)
            if not len(live := np.flatnonzero((self._highest() > bars) & (best <= bars))):
                return None
            left = self._left[live]
            if self.words.characters(live, left) <= self._free_characters:
                return self._ask(live, left)
            steps = np.minimum(self._steps(live, bars[live], threshold is not None), left)
            goes = self._behind_no_leader(live, bars[live])
            goes |= self.words.characters(live[goes], steps[goes]) < self._free_characters
            self._ask(live[goes], steps[goes])

    def ask_within(self, budget: int, *, score_only: bool) -> None:
        """Spend `budget` variants a text on the words that flip most, then on the least tried."""
        left = np.full(len(self.best), budget)
        # Long words first: they are rarer, and an attacker's words are rare.
        order = np.lexsort((self.words.starts - self.words.ends, self.rows))
        while True:
            order = order[left[self.rows[order]] > 0]
            is_useful, may_be = self._worth_a_query(score_only)
            chosen = self._most_promising(order[may_be[order]], left)
            if not len(chosen):
                return
            if is_useful[chosen].all():
                self._ask(chosen, np.ones(len(chosen), np.int64))
                left -= np.bincount(self.rows[chosen], minlength=len(left))
            else:
                self.words.draw(chosen[~is_useful[chosen]])

    @property
    def _sizes(self) -> Ints:
        return self.words.counts * self.n_models

    @property
    def _answers(self) -> Ints:
        return self.asked * self.n_models

    @property
    def _left(self) -> Ints:
        return self.words.counts - self.asked

    def _highest(self) -> Floats:
        """Return the most that each R can be, among the options that are known."""
        return (self.flips + self._left * self.n_models) / np.maximum(self._sizes, 1)

    def _estimates(self) -> Floats:
        """Guess each R, doubting a rate that rests on few answers. Exact once all are in."""
        unseen = self._left * self.n_models * self.flips / (self._answers + 1)
        return (self.flips + unseen) / np.maximum(self._sizes, 1)

    def _steps(self, live: Ints, bars: Floats, stops_above: bool) -> Ints:
        """Double each word's sample, but not past the point where it could be decided."""
        counts = self.words.counts[live]
        steps = (self._highest()[live] - bars) * counts
        if stops_above:
            steps = np.minimum(steps, (bars - self.flips[live] / self._sizes[live]) * counts + 1)
        return np.maximum(1, np.minimum(self.asked[live], np.ceil(steps - 1e-9).astype(np.int64)))

    def _behind_no_leader(self, live: Ints, bars: Floats) -> Bools:
        """A word that keeps flipping may end the search or raise the bar, so it goes alone."""
        rows, flips = self.rows[live], self.flips[live]
        flipping = np.flatnonzero(flips)
        ranked = flipping[np.lexsort((-self._estimates()[live[flipping]], rows[flipping]))]
        leaders = ranked[_ranks(rows[ranked]) == 0]
        leaders = leaders[flips[leaders] / self._answers[live[leaders]] > bars[leaders]]
        goes = np.bincount(rows[leaders], minlength=len(self.best))[rows] == 0
        goes[leaders] = True
        return goes

    def _worth_a_query(self, score_only: bool) -> tuple[Bools, Bools]:
        """Return the words that surely are, and those that may be once more options are drawn."""
        best, has_more = self.best[self.rows], self.words.has_more
        surely = self._highest() > best
        may_be = surely | (has_more & (best < 1))
        if score_only:
            return surely, may_be
        is_settled = np.bincount(self.rows, may_be, len(self.best))[self.rows] == 0
        surely |= is_settled & (self._left > 0)
        return surely, may_be | surely | (is_settled & has_more)

    def _most_promising(self, live: Ints, budgets: Ints) -> Ints:
        """Rank words by the chance that the next variant flips the target, by Laplace's rule.

        A support that the attack didn't fool disagrees whichever word is replaced, so its flips
        would make the first word tried look as good as any.
        """
        promise = (self.own[live] + 1) / (self.asked[live] + 2)
        ranked = live[np.lexsort((-promise, self.rows[live]))]
        ranks, left = _ranks(self.rows[ranked]), budgets[self.rows[ranked]]
        leaders = ranked[np.arange(len(ranked)) - ranks]
        widths = np.minimum(left, np.maximum(_WORDS_PER_ROUND, left // 8))
        return ranked[ranks < np.where(self.own[leaders] > 0, 1, widths)]

    def _ask(self, places: Ints, steps: Ints) -> None:
        """Ask every model about the next `steps` options of these words."""
        variants, bounds = self.words.variants(places, self.asked[places], steps), bounds_of(steps)
        for number, answers in enumerate(self._answers_to(variants)):
            differs = answers != self.labels[variants.rows]
            self._flipped.append((variants.rows[differs], answers[differs]))
            self.flips[places] += (flips := row_sums(differs, bounds))
            self.own[places] += flips * (number == 0)
        self.asked[places] += steps
        flipping = places[self.flips[places] > 0]
        self.words.draw(flipping, everything=True)  # a rate above 0 needs its true denominator
        np.maximum.at(self.best, self.rows[flipping], self.flips[flipping] / self._sizes[flipping])

    def _answers_to(self, variants: Variants) -> list[NDArray[np.object_]]:
        target, texts = self._target, self.words.texts
        if self._labels is None:  # the texts themselves join the first round
            answers = target.variant_labels(Variants.unedited(texts) + variants)
            self._labels, own = np.split(answers, [len(texts)])
        else:
            own = target.variant_labels(variants)
        others = (support_labels(*support, target, variants) for support in self._supports)
        return [own, *(np.array(labels, object) for labels in others)]


def _ranks(rows: Ints) -> Ints:
    """Number the entries of each text from 0, given their sorted rows."""
    return np.arange(len(rows)) - np.searchsorted(rows, rows)
