"""Evade as people do: hide every telling word, or bury the text in innocent ones."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy.special import logit

from skadvtext.attacks._attacker import Attacker
from skadvtext.attacks._goal import Goal
from skadvtext.attacks._layers import FILLER, LAYER_TRICKS
from skadvtext.attacks._set import Outcome
from skadvtext.attacks._space import SearchSpace
from skadvtext.attacks._tricks import WORD_TRICKS
from skadvtext.exceptions import SearchOver
from skadvtext.models import Task, run_in_rounds
from skadvtext.perturb import Perturbation
from skadvtext.text import MAX_TEXT_LENGTH, EditedText, Word, check_texts

TRICK_NAMES = (
    "leet", "lookalike", "invisible", "spaced", "repeats", "masked", "run_together", "padding",
)  # fmt: skip
#: The names that `attack=` accepts besides `ATTACK_NAMES`: each trick, a mix of those on
#: words, and the layers around a whole message.
DISGUISE_NAMES = (*TRICK_NAMES, "disguise", *LAYER_TRICKS)

_TRIES = 3
# A word is telling if it has this share of the most telling word's effect.
_TELLING = 0.1
_SURE, _PADDING_STEPS = 0.95, (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)


@dataclass(frozen=True)
class Disguise(Attacker):
    """Hide words as people do. It needs labels alone, and doesn't stop at the first flip.

    With scores it hides every word that counts towards the label, and pads until the target is 95%
    sure. With labels alone it hides every word but the stop words, and pads twice as much as it
    takes.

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

    def __post_init__(self) -> None:
        tricks = (self.tricks,) if isinstance(self.tricks, str) else tuple(self.tricks)
        known = (*TRICK_NAMES, *LAYER_TRICKS)
        if unknown := [name for name in tricks if name not in known]:
            raise ValueError(f"Unknown trick {unknown[0]!r}. Choose from: {', '.join(known)}.")
        object.__setattr__(self, "tricks", tricks)
        object.__setattr__(self, "filler", tuple(check_texts(self.filler, "filler")) or FILLER)

    def run(
        self, goal: Goal, texts: list[str], truth: Any, max_queries: int | None, seed: int
    ) -> list[Outcome]:
        filler = list(self.filler)
        if "padding" in self.tricks:
            pairs = zip(filler, goal.target.labels(filler), strict=True)
            filler = [text for text, label in pairs if label != truth] or filler
        words, unknown = Perturbation([], min_word_length=2), goal.target.unknown_token
        tasks = (
            self._attack(SearchSpace(text, window, words, unknown, max_queries, seed), goal, filler)
            for text, window in zip(texts, goal.target.windows(texts), strict=True)
        )
        return run_in_rounds(tasks, partial(goal.judge, truth=truth))

    def _attack(self, space: SearchSpace, goal: Goal, filler: list[str]) -> Task[Outcome]:
        rng, has_scores = random.Random(int(space.rng.integers(2**32))), goal.has_scores
        with contextlib.suppress(SearchOver):
            [progress] = yield from space.measure([space.original])
            hides_words = not self.tricks or set(self.tricks) - {"padding", *LAYER_TRICKS}
            words = space.words if hides_words else []
            telling = (yield from _telling(space, progress)) if words and has_scores else words
            if "padding" in self.tricks:
                hidden = self._hide(space.original, telling, rng)
                yield from _pad(space, hidden, filler, has_scores, rng)
            else:
                for chosen in [telling] * _TRIES + [words]:
                    yield from space.attempt([self._hide(space.original, chosen, rng)])
        return space.outcome()

    def _hide(self, original: EditedText, words: Iterable[Word], rng: random.Random) -> EditedText:
        text, edits = original.original, dict[Word, str]()
        for word in words:
            tricks = self.tricks or rng.sample(TRICK_NAMES[:-1], rng.choice((1, 1, 2)))
            hidden, start, end = word.text, word.start, word.end
            for name in (name for name in WORD_TRICKS if name in tricks):
                hidden = WORD_TRICKS[name](hidden, rng)
            if "run_together" in tricks:
                is_joined = any(other.end == start for other in edits)
                if text[end : end + 1] == " " and text[end + 1 : end + 2].isalnum():
                    end += 1
                elif not is_joined and start > 1 and text[start - 2 : start][0].isalnum():
                    start -= text[start - 1] == " "
            if hidden != text[start:end]:
                edits[Word(text[start:end], start, end)] = hidden
        return self._wrap(EditedText(text, edits), rng)

    def _wrap(self, hidden: EditedText, rng: random.Random) -> EditedText:
        text, wrapped = hidden.original, hidden.text
        for name in (name for name in self.tricks if name in LAYER_TRICKS):
            wrapped = LAYER_TRICKS[name](wrapped, rng)
        is_wrapped = wrapped != hidden.text and len(wrapped) <= MAX_TEXT_LENGTH
        return EditedText(text, {Word(text, 0, len(text)): wrapped}) if is_wrapped else hidden


def get_disguise(name: str, filler: Sequence[str] = ()) -> Disguise:
    return Disguise(() if name == "disguise" else name, filler=filler)


def _telling(space: SearchSpace, progress: float) -> Task[list[Word]]:
    without = yield from space.measure(space.original.replace(word, "") for word in space.words)
    odds = logit(np.clip([progress, *without], 1e-12, 1 - 1e-12))
    effects = odds[1:] - odds[0]
    bar = _TELLING * max(effects.max(), 0)
    return [word for word, effect in zip(space.words, effects, strict=True) if effect > bar]


def _pad(
    space: SearchSpace, hidden: EditedText, filler: list[str], has_scores: bool, rng: random.Random
) -> Task[None]:
    text, enough = hidden.original, _PADDING_STEPS[-1]
    sentences = rng.choices(filler, k=enough)
    share_before = rng.choice((0, 0.5, 1))
    for n in _PADDING_STEPS:
        before, after = sentences[: int(n * share_before)], sentences[int(n * share_before) : n]
        # Empty words at both ends stand where the padding goes.
        ends = {Word("", 0, 0): "".join(one + " " for one in before)} if before else {}
        ends |= (
            {Word("", len(text), len(text)): "".join(" " + one for one in after)} if after else {}
        )
        padded = EditedText(text, {**ends, **hidden.edits})
        [progress] = yield from space.attempt([padded], stop=False)
        if space.found is padded:
            enough = min(enough, 2 * n)
            if progress >= _SURE if has_scores else n >= enough:
                return
