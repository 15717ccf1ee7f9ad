"""What a student is tuned on: which windows, with which edits, in which batches."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from skadvtext.models import Floats, language
from skadvtext.student._edits import Editor, Fills
from skadvtext.student._windows import Window

_ROWS_OF_A_BATCH, _TOKENS_OF_A_BATCH = 32, 1024
_PASSES, _FEWEST_STEPS, _MOST_STEPS = 8, 150, 750
_FILLS_OF_A_WORD, _TEXTS_FILLED_AT_ONCE = 40, 256
# Batches are cut from so many draws at a time, sorted by length, so that little is padding.
_DRAWS_SORTED = 2048


def steps_for(windows: Sequence[Window]) -> int:
    return int(np.clip(_PASSES * sum(map(_share_of_a_batch, windows)), _FEWEST_STEPS, _MOST_STEPS))


def as_many_as_serve(windows: list[Window], n_steps: int) -> list[Window]:
    """Return the first windows, which fill the steps once. More would cost queries for nothing."""
    filled = np.cumsum(list(map(_share_of_a_batch, windows)))
    return windows[: 1 + np.searchsorted(filled, n_steps)]


def _share_of_a_batch(window: Window) -> float:
    return max(1 / _ROWS_OF_A_BATCH, window.n_tokens / _TOKENS_OF_A_BATCH)


def progress(items: Any, description: str, is_shown: bool) -> Any:
    """A GPU is mostly done before this shows."""
    return tqdm(items, description, disable=not is_shown, delay=3, leave=False, mininterval=1)


def fills_of(texts: list[str], filler: Any, editor: Editor, verbose: bool) -> dict[str, Fills]:
    fills: dict[str, Fills] = {}
    starts = range(0, len(texts) if filler else 0, _TEXTS_FILLED_AT_ONCE)
    for at in progress(starts, "Making edits", verbose):
        masked = {text: editor.words_to_mask(text) for text in texts[at : at + starts.step]}
        found = filler.fill_words(list(masked.items()), _FILLS_OF_A_WORD)
        fills.update(zip(masked, found, strict=True))
    return fills


def batches(
    windows: Sequence[Window],
    answers: Floats,
    fills: dict[str, Fills],
    editor: Editor,
    rng: random.Random,
) -> Iterator[list[Any]]:
    """Yield batches of lessons for ever."""
    lesson_type, draws = language.tuning().Lesson, _draws(answers, rng)

    def lesson(at: int) -> Any:
        fields = list(windows[at].fields)
        field = rng.randrange(len(fields))
        edited, keeps_class = editor.edit(fields[field], fills.get(fields[field], {}))
        fields[field] = edited.text
        edits = [(field, *span) for span in edited.spans]
        return lesson_type(tuple(fields), edits, answers[at] * keeps_class)

    while True:
        some = sorted(
            (next(draws) for _ in range(_DRAWS_SORTED)), key=lambda at: windows[at].n_tokens
        )
        numbers = np.cumsum([_share_of_a_batch(windows[at]) for at in some]).astype(int)
        groups = np.split(some, 1 + np.flatnonzero(np.diff(numbers)))
        for group in rng.sample(groups, len(groups)):
            yield list(map(lesson, group))


def _draws(answers: Floats, rng: random.Random) -> Iterator[int]:
    """Pass over the windows again and again, and more often over those of a rare class."""
    classes = answers.argmax(axis=1)
    counts = np.bincount(classes)
    repeats = np.sqrt(counts.max() / counts[classes])
    while True:
        drawn = [at for at, n in enumerate(repeats) for _ in range(int(n + rng.random()))]
        yield from rng.sample(drawn, len(drawn))
