"""Find the words of one text whose variants flip the label, asking as little as possible."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from skadvtext._utils.pairs import like
from skadvtext.models import Task
from skadvtext.text import Word

# Under a budget, how many untried or quiet words get a query in one round.
_WORDS_PER_ROUND = 4


class Tally:
    """What is known of one word's flip rate R, which lies between `lowest` and `highest`.

    Options from an iterator are drawn only as far as needed. Until it ends, `size` and `highest`
    are lower bounds.
    """

    __slots__ = (
        "answers",
        "asked",
        "flips",
        "n_models",
        "options",
        "own",
        "size",
        "undrawn",
        "word",
    )

    def __init__(self, word: Word, options: list[str] | Iterator[str], n_models: int) -> None:
        self.word, self.n_models = word, n_models
        self.options = options if isinstance(options, list) else []
        self.undrawn = iter(()) if isinstance(options, list) else options
        self.size = len(self.options) * n_models
        self.asked = self.answers = self.flips = 0
        #: The flips of the target alone.
        self.own = 0

    @property
    def lowest(self) -> float:
        return self.flips / self.size

    @property
    def highest(self) -> float:
        return (self.flips + self.size - self.answers) / self.size

    def draw(self, n: int | None) -> bool:
        """Draw `n` more options, or all. Return whether there was any."""
        before = len(self.options)
        self.options += islice(self.undrawn, n)
        self.size = len(self.options) * self.n_models
        return len(self.options) > before

    def is_open(self) -> bool:
        return self.answers < self.size or self.draw(1)

    def may_exceed(self, bar: float) -> bool:
        while bar < 1 and not (self.size and self.highest > bar):
            if not self.draw(1):
                return False
        return bar < 1

    def estimate(self) -> float:
        """Guess R, doubting a rate that rests on few answers. Exact once all are in."""
        unseen = (self.size - self.answers) * self.flips / (self.answers + 1)
        return (self.flips + unseen) / self.size if self.flips else 0.0

    def promise(self) -> float:
        """Guess the chance that the next variant flips the target, by Laplace's rule.

        A support that the attack didn't fool disagrees whichever word is replaced, so its flips
        would make the first word tried look as good as any.
        """
        return (self.own + 1) / (self.asked + 2)


class FlipRates:
    """The state of Algorithm 1 for one text. Each way to query it is a task for `run_in_rounds`.

    A reply is the target's label or, with `n_models` above 1, a tuple of every model's.
    """

    def __init__(
        self, text: str, label: Any, options: Sequence[tuple[Word, Any]], n_models: int
    ) -> None:
        self.text, self.label, self.n_models = text, label, n_models
        self.tallies = [Tally(word, variants, n_models) for word, variants in options]
        #: The largest R that is certain so far.
        self.best = 0.0
        self.votes: Counter[Any] = Counter()

    def estimate(self) -> float:
        return max((tally.estimate() for tally in self.tallies), default=0.0)

    def ask_all(self) -> Task[None]:
        yield from self._ask([(tally, len(tally.options)) for tally in self.tallies])

    def backing(self) -> int:
        """Count the answers for the words whose every variant flips. One alone says little."""
        return sum(tally.flips for tally in self.tallies if tally.flips == tally.size)

    def ask_while_all_flip(self) -> Task[None]:
        while live := [one for one in self.tallies if one.flips == one.answers < one.size]:
            yield from self._ask([(tally, max(1, tally.asked)) for tally in live])

    def ask_until_settled(self, threshold: float | None = None) -> Task[None]:
        """Stop once `best` is the largest R, or on the same side of `threshold` as it."""
        live = self.tallies
        while threshold is None or self.best <= threshold:
            bar = self.best if threshold is None else threshold
            live = [tally for tally in live if tally.highest > bar]
            if not live:
                return
            # A word that keeps flipping may end the search or raise the bar, so it goes alone.
            leader = max(live, key=Tally.estimate) if self.votes else live[0]
            leads = leader.flips and leader.flips / leader.answers > bar
            chosen = [leader] if leads else live
            yield from self._ask([(tally, self._step(tally, bar, threshold)) for tally in chosen])

    def ask_within(self, budget: int, *, score_only: bool) -> Task[None]:
        """Spend `budget` variants on the words that flip most, then on the least tried."""
        # Long words first: they are rarer, and an attacker's words are rare.
        tallies = sorted(self.tallies, key=lambda tally: -len(tally.word.text))
        while budget:
            ranked = sorted(tallies, key=Tally.promise, reverse=True)
            live = (tally for tally in ranked if tally.may_exceed(self.best))
            leader = next(live, None)
            if leader is None and not score_only:
                live = (tally for tally in ranked if tally.is_open())
                leader = next(live, None)
            if leader is None:
                return
            width = 1 if leader.own else min(budget, max(_WORDS_PER_ROUND, budget // 8))
            chosen = [leader, *islice(live, width - 1)]
            yield from self._ask([(tally, 1) for tally in chosen])
            budget -= len(chosen)

    def _step(self, tally: Tally, bar: float, threshold: float | None) -> int:
        """Double a word's sample, but not past the point where it could be decided."""
        step = (tally.highest - bar) * len(tally.options)
        if threshold is not None:
            step = min(step, (bar - tally.lowest) * len(tally.options) + 1)
        return max(1, min(tally.asked, math.ceil(step - 1e-9)))

    def _ask(self, plan: list[tuple[Tally, int]]) -> Task[None]:
        text = self.text
        batches = [(tally, tally.options[tally.asked : tally.asked + n]) for tally, n in plan]
        labels = yield (
            like(text, f"{text[: tally.word.start]}{option}{text[tally.word.end :]}")
            for tally, options in batches
            for option in options
        )
        if self.n_models > 1:
            labels = list(chain.from_iterable(labels))
        end = 0
        for tally, options in batches:
            start, end = end, end + len(options) * self.n_models
            tally.asked += len(options)
            tally.answers += end - start
            if flips := end - start - labels[start:end].count(self.label):
                self.votes.update(label for label in labels[start:end] if label != self.label)
                tally.flips += flips
                tally.own += len(options) - labels[start : end : self.n_models].count(self.label)
                tally.draw(None)  # a rate above 0 needs its true denominator
                self.best = max(self.best, tally.lowest)
