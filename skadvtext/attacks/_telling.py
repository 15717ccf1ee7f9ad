"""Find, from a target's replies, which words of a text must be hidden, and which left alone.

Hiding every word is not the strongest attack: the innocent ones speak for the text, and some
filters block a text in which they know no word.
"""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import logit

from skadvtext.attacks._hiding import Hider
from skadvtext.attacks._space import SearchSpace
from skadvtext.exceptions import SearchOver
from skadvtext.models import Task

# A word is telling if it has this share of the most telling word's effect.
_TELLING = 0.1
_ROUNDS, _OTHER_FORMS = 3, 2
_MOST_LEFT_ALONE, _RANDOM_HALVES = 40, 10
_LARGEST_EFFECT = 5.0  # in log-odds; a defence's verdict would otherwise count without bound


@dataclass
class Lesson:
    """What one text taught about texts of the label `truth`."""

    truth: Any
    #: How far hiding each word moves a text from that label. With labels alone, 1 or -1.
    effects: dict[str, float] = field(default_factory=dict)
    #: The way of hiding that got through, if the attacker has several.
    recipe: Any = None


@dataclass(frozen=True)
class Lore:
    """What earlier texts taught."""

    effects: Mapping[tuple[Any, str], float] = field(default_factory=dict)
    recipe: Any = None

    def after(self, lesson: Lesson) -> Lore:
        learned = {(lesson.truth, word): effect for word, effect in lesson.effects.items()}
        return Lore({**self.effects, **learned}, lesson.recipe or self.recipe)


class TellingSearch:
    """The search on one text. It leaves the words to hide in `chosen`, also if it fails."""

    def __init__(self, space: SearchSpace, hider: Hider, lore: Lore, truth: Any, has_scores: bool):
        self.space, self.hider, self.has_scores = space, hider, has_scores
        self.words, self.lesson = list(hider.words), Lesson(truth)
        self.known = {w: lore.effects[truth, w] for w in self.words if (truth, w) in lore.effects}
        self.chosen = [word for word in self.words if self.known.get(word, 1) > 0]

    def run(self) -> Task[None]:
        with contextlib.suppress(SearchOver):
            [progress] = yield from self.space.measure([self.space.original])
            if self.words:
                yield from self._by_scores(progress) if self.has_scores else self._by_labels()
            for seed in range(1, 1 + _OTHER_FORMS):
                if self.space.found is None:
                    self.hider = self.hider.again(self.hider.seed + seed)
                    yield from self._passes(self.chosen)

    def _passes(self, hidden: Sequence[str]) -> Task[bool]:
        edited = self.hider.hide(hidden)
        yield from self.space.attempt([edited], stop=False)
        if passes := self.space.found is edited:
            self.chosen = list(hidden)
        return passes

    def _by_scores(self, progress: float) -> Task[None]:
        yield from self._passes(_telling(self.known) or self.words)
        unknown = [word for word in self.words if word not in self.known]
        measured = yield from self._effects([], progress, unknown)
        # A word that this trick can't change has taught nothing.
        self.lesson.effects = {w: one for w, one in measured.items() if self.hider.hide([w]).edits}
        effects = self.known | measured
        if (yield from self._passes(_telling(effects))):
            return
        hidden = [word for word in self.words if effects[word] > 0]
        # A word's effect depends on its company, so measure again with the others hidden.
        for _ in range(_ROUNDS):
            if (yield from self._passes(hidden)) or self.space.found:
                return
            self.chosen = hidden
            [progress] = yield from self.space.measure([self.hider.hide(hidden)])
            effects = yield from self._effects(hidden, progress, self.words)
            hidden = [word for word in self.words if (word in hidden) != (effects[word] > 0)]
        yield from self._passes(hidden)

    def _effects(
        self, hidden: Sequence[str], progress: float, words: Sequence[str]
    ) -> Task[dict[str, float]]:
        """Return what is gained by hiding each word or, if it is hidden, by showing it."""
        changed = yield from self.space.measure(self.hider.hide({*hidden} ^ {w}) for w in words)
        odds = logit(np.clip([progress, *changed], 1e-12, 1 - 1e-12))
        effects = np.clip(odds[1:] - odds[0], -_LARGEST_EFFECT, _LARGEST_EFFECT)
        return dict(zip(words, effects.tolist(), strict=True))

    def _by_labels(self) -> Task[None]:
        for hidden, innocent in self._guesses():
            if (yield from self._passes(hidden)):
                self.lesson.effects = dict.fromkeys(innocent, -1.0)
                yield from self._show_needless([w for w in hidden if self.known.get(w, 0) <= 0])
                return

    def _guesses(self) -> Iterator[tuple[list[str], Iterable[str]]]:
        """Yield sets of words to hide, each with the words that its success proves innocent."""
        telling, suspects = _telling(self.known), self.chosen
        yield from ((hidden, ()) for hidden in (telling, suspects, self.words))
        unknown = [word for word in suspects if word not in telling]
        for spared in unknown[:_MOST_LEFT_ALONE]:
            yield [word for word in suspects if word != spared], [spared]
        rng = random.Random(self.hider.seed)
        for _ in range(_RANDOM_HALVES):
            yield [*telling, *rng.sample(unknown, len(unknown) // 2)], ()

    def _show_needless(self, words: list[str]) -> Task[None]:
        """Show all of `words` again if the text still passes, and else each half in turn."""
        shown = set(words)
        if not words or (yield from self._passes([w for w in self.chosen if w not in shown])):
            return
        if len(words) == 1:
            self.lesson.effects[words[0]] = 1.0
            return
        yield from self._show_needless(words[: len(words) // 2])
        yield from self._show_needless(words[len(words) // 2 :])


def _telling(effects: Mapping[str, float]) -> list[str]:
    bar = _TELLING * max([*effects.values(), 0])
    return [word for word, effect in effects.items() if effect > bar]
