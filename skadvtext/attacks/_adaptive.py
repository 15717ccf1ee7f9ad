"""Evade a guard: change the mix of tricks for as long as the text is stopped."""

from __future__ import annotations

import contextlib
import random
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any, NamedTuple

from skadvtext.attacks._disguise import Disguise
from skadvtext.attacks._goal import Goal
from skadvtext.attacks._hiding import ON_WORDS, Hider, pad, wrap
from skadvtext.attacks._layers import LAYER_TRICKS
from skadvtext.attacks._rows import Outcome
from skadvtext.attacks._space import SearchSpace
from skadvtext.attacks._telling import TellingSearch
from skadvtext.exceptions import SearchOver
from skadvtext.models import Task
from skadvtext.perturb import Perturbation
from skadvtext.text import EditedText

N_TRIES = 20
# A recipe that has worked gets this many tries, in new forms, before any other.
_TRIES_OF_A_WINNER = 4


class Recipe(NamedTuple):
    """One way to send a text. With no `tricks`, each word gets its own."""

    tricks: tuple[str, ...]
    n_sentences: int
    n_odd_words: int
    layers: tuple[str, ...]

    @classmethod
    def drawn(cls, rng: random.Random) -> Recipe:
        return cls(
            tuple(rng.sample(ON_WORDS, rng.choice((0, 1, 2, 2)))),
            rng.choice((0, 0, 1, 3)),
            rng.choice((0, 0, 8, 30)),
            tuple(rng.sample(list(LAYER_TRICKS), rng.choice((0, 0, 0, 1)))),
        )


@dataclass(frozen=True)
class AdaptiveDisguise(Disguise):
    """Find the telling words on the bare target, then try recipes until the defence lets one by.

    Of the defence it sees the verdict alone, as a sender does.
    """

    n_tries: int = field(default=N_TRIES, kw_only=True, repr=False)

    def run(
        self, goal: Goal, texts: list[str], truth: Any, max_queries: int | None, seed: int
    ) -> list[Outcome]:
        bare, filler = Goal(goal.target, goal.min_confidence), self._innocent(goal, truth, texts)
        # The search leaves the tries their share of the budget.
        for_search = max_queries and max(max_queries - N_TRIES, (max_queries + 1) // 2)
        searches = self._searches(bare, texts, truth, for_search, seed)
        bare.run((search.run() for search in searches), truth)
        tasks = (self._try_recipes(search, filler, max_queries) for search in searches)
        return goal.run(tasks, truth)

    def _try_recipes(
        self, search: TellingSearch, filler: list[str], max_queries: int | None
    ) -> Task[Outcome]:
        spent, rng = search.space.n_queries, random.Random(search.hider.seed)
        left = None if max_queries is None else max_queries - spent
        space = SearchSpace(search.hider.text, (0, 0), Perturbation([]), "", left, 0)
        with contextlib.suppress(SearchOver):
            for n in range(self.n_tries):
                recipe = (n < _TRIES_OF_A_WINNER and self._lore.recipe) or Recipe.drawn(rng)
                yield from space.attempt([_follow(recipe, search, filler, rng)])
        lesson = replace(search.lesson, recipe=recipe if space.found else None)
        return replace(space.outcome(), n_queries=spent + space.n_queries, lesson=lesson)


def _follow(
    recipe: Recipe, search: TellingSearch, filler: list[str], rng: random.Random
) -> EditedText:
    hidden = search.hider.again(rng.getrandbits(32), recipe.tricks).hide(search.chosen)
    pieces = rng.choices(filler, k=recipe.n_sentences)
    pieces += [_odd_word(filler, rng) for _ in range(recipe.n_odd_words)]
    return wrap(pad(hidden, pieces, rng.choice((0, 0.5, 1))), recipe.layers, rng)


def _odd_word(filler: list[str], rng: random.Random) -> str:
    """Return an innocent word in disguise, or no word at all, for a guard to spend itself on."""
    word = rng.choice(rng.choice(filler).split() or ["ok"])
    if rng.random() < 0.25:
        word = "".join(rng.choices(ascii_lowercase, k=rng.randint(4, 8)))
    hider = Hider(word, (0, len(word)), (), rng.getrandbits(32))
    return hider.hide(hider.words).text
