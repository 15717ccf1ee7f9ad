"""Evade as people do: hide every telling word, or bury the text in innocent ones."""

from __future__ import annotations

import contextlib
import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from skadvtext._utils.pairs import Side
from skadvtext.attacks._attacker import Attacker
from skadvtext.attacks._goal import Goal
from skadvtext.attacks._hiding import ON_WORDS, Hider, pad, wrap
from skadvtext.attacks._layers import FILLER, LAYER_TRICKS
from skadvtext.attacks._rows import Outcome
from skadvtext.attacks._space import SearchSpace
from skadvtext.attacks._telling import Lesson, Lore, TellingSearch
from skadvtext.exceptions import SearchOver
from skadvtext.models import Task
from skadvtext.perturb import Perturbation
from skadvtext.text import EditedText, check_texts

TRICK_NAMES = (*ON_WORDS, "padding")

_TRIES = 3
_SURE, _PADDING_STEPS = 0.95, (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)


@dataclass(frozen=True)
class Disguise(Attacker):
    """Hide words as people do. It needs labels alone, and doesn't stop at the first flip.

    It searches the target's replies for the words to hide, and tries first those that proved
    telling in earlier texts. It pads until the target is 95% sure or, with labels alone, twice as
    much as it takes.

    Parameters
    ----------
    tricks : str or list of str, optional
        Applied together, in one word too. Layers, such as "base64", then wrap the whole text in
        the order given. By default each word gets one or two tricks at random, with no layer.
    filler : collection of str, optional
        Innocent texts to pad with. By default, a dozen everyday English sentences.

    Examples
    --------
    >>> from skadvtext import make_attack_set
    >>> spam_filter = lambda texts: ["prize" in text for text in texts]
    >>> attacks = make_attack_set(spam_filter, ["a prize"], attack=Disguise(["leet", "spaced"]))
    >>> attacks.predictions.tolist()
    [True, False]
    """

    tricks: Sequence[str] = ()
    filler: Sequence[str] = field(default=FILLER, kw_only=True, repr=False)

    needs_scores = False
    learns = True
    _lore = Lore()

    def __post_init__(self) -> None:
        tricks = (self.tricks,) if isinstance(self.tricks, str) else tuple(self.tricks)
        known = (*TRICK_NAMES, *LAYER_TRICKS)
        if unknown := [name for name in tricks if name not in known]:
            raise ValueError(f"Unknown trick {unknown[0]!r}. Choose from: {', '.join(known)}.")
        object.__setattr__(self, "tricks", tricks)
        object.__setattr__(self, "filler", tuple(check_texts(self.filler, "filler")) or FILLER)

    def after(self, lesson: Lesson) -> Self:
        wiser = copy.copy(self)
        object.__setattr__(wiser, "_lore", self._lore.after(lesson))
        return wiser

    def run(
        self, goal: Goal, texts: list[str], truth: Any, max_queries: int | None, seed: int
    ) -> list[Outcome]:
        filler = self._innocent(goal, truth, texts) if "padding" in self.tricks else []
        searches = self._searches(goal, texts, truth, max_queries, seed)
        tasks = (self._attack(search, filler) for search in searches)
        return goal.run(tasks, truth)

    def _innocent(self, goal: Goal, truth: Any, texts: list[str]) -> list[str]:
        if isinstance(texts[0], Side):  # in a pair, no text is innocent by itself
            return list(self.filler)
        pairs = zip(self.filler, goal.target.labels(self.filler), strict=True)
        return [text for text, label in pairs if label != truth] or list(self.filler)

    def _searches(
        self, goal: Goal, texts: list[str], truth: Any, max_queries: int | None, seed: int
    ) -> list[TellingSearch]:
        tricks = [name for name in self.tricks if name in ON_WORDS]
        searches, unknown = [], goal.target.unknown_token
        for text, window in zip(texts, goal.target.windows(texts), strict=True):
            space = SearchSpace(text, (0, 0), Perturbation([]), unknown, max_queries, seed)
            hidden_part = window if tricks or not self.tricks else (0, 0)
            hider = Hider(text, hidden_part, tricks, int(space.rng.integers(2**32)))
            searches.append(TellingSearch(space, hider, self._lore, truth, goal.has_scores))
        return searches

    def _attack(self, search: TellingSearch, filler: list[str]) -> Task[Outcome]:
        space, rng = search.space, random.Random(search.hider.seed)
        layers = [name for name in self.tricks if name in LAYER_TRICKS]
        yield from search.run()
        hidden = search.hider.hide(search.chosen)
        if layers:
            space.found = None  # that was not wrapped yet
        with contextlib.suppress(SearchOver):
            if filler:
                yield from _pad(space, wrap(hidden, layers, rng), filler, search.has_scores, rng)
            elif layers:
                for _ in range(_TRIES):
                    yield from space.attempt([wrap(hidden, layers, rng)])
        return replace(space.outcome(), lesson=search.lesson)


def _pad(
    space: SearchSpace, hidden: EditedText, filler: list[str], has_scores: bool, rng: random.Random
) -> Task[None]:
    enough = _PADDING_STEPS[-1]
    sentences, share_before = rng.choices(filler, k=enough), rng.choice((0, 0.5, 1))
    for n in _PADDING_STEPS:
        padded = pad(hidden, sentences[:n], share_before)
        [progress] = yield from space.attempt([padded], stop=False)
        if space.found is padded:
            enough = min(enough, 2 * n)
            if progress >= _SURE if has_scores else n >= enough:
                return
