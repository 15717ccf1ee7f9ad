"""Learn from earlier traffic which wording is routine, and how alike honest texts are."""

from __future__ import annotations

import math
import warnings
from typing import NamedTuple

import numpy as np

from skadvtext.exceptions import CalibrationWarning
from skadvtext.monitor._memory import Memory, trace_of
from skadvtext.monitor._routine import Routine
from skadvtext.monitor._words import Rarity, Words, shared, words_of

#: The score from which a text is marked until `fit`: news, which is full of shared names, has it
#: once in 300 stories.
USUAL_THRESHOLD = 19.0
#: Two or three words reach this, so a lower threshold would notice no more searches.
LOWEST_THRESHOLD = 10.0
# Honest texts that are this alike show a wording, since later ones may be more alike.
_ROUTINE_SIMILARITY = 0.4
_ENOUGH_TO_WARN = 500


class Learned(NamedTuple):
    routine: Routine
    rarity: Rarity
    threshold: float


def learn(texts: list[str], similarity: float, min_copies: int, fpr: float) -> Learned:
    """The threshold comes from the later half, as a monitor that knew the earlier half sees it."""
    half = len(texts) // 2
    routine, rarity = _routine_of(texts, similarity, min_copies)
    known, known_rarity = _routine_of(texts[:half], similarity, min_copies)
    memory = Memory(max(len(texts) - half, 1), min_copies)
    memory.rarity, scores, n_unforeseen = known_rarity, [], 0
    for text in texts[half:]:
        score, _ = memory.observe(trace_of(text, text, "", known), similarity, min_copies)
        # No threshold tells a new template from a search. It is routine from now on.
        if score == math.inf or (
            score > 2 * USUAL_THRESHOLD and trace_of(text, text, "", routine).fingerprint is None
        ):
            n_unforeseen += 1
        else:
            scores.append(score)
    if len(scores) >= _ENOUGH_TO_WARN and n_unforeseen > 2 * fpr * len(scores):
        warnings.warn(
            f"{n_unforeseen / (len(texts) - half):.1%} of the later half of these texts repeat a "
            "wording that the earlier half lacks. New wordings will be marked too, beyond fpr. "
            "Take known spam out, give observe the senders, or fit more often.",
            CalibrationWarning,
            stacklevel=3,
        )
    return Learned(routine, rarity, _threshold(scores, fpr))


def _threshold(scores: list[float], fpr: float) -> float:
    n_marked = int(fpr * (len(scores) + 1))
    if not n_marked:  # too few to show that a lower one would do
        return max([USUAL_THRESHOLD, *scores])
    return max(float(np.sort(scores)[-n_marked]), LOWEST_THRESHOLD)


def _routine_of(texts: list[str], similarity: float, min_copies: int) -> tuple[Routine, Rarity]:
    memory, routine, earlier = Memory(max(len(texts), 1), min_copies), Routine(), list[Words]()
    for text in texts:
        words, trace = words_of(text), trace_of(text, text, "", routine)
        copies = memory.copies(trace, min(similarity, _ROUTINE_SIMILARITY)).places
        if copies:
            routine.learn(max((words[shared(words, earlier[at])] for at in copies), key=len))
        memory.add(trace, bool(copies))
        earlier.append(words)
    return routine, memory.rarity
