"""Guess, without asking the target, which words are out of place and what they may have been."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from heapq import nlargest, nsmallest
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skadvtext.models import _language
from skadvtext.models._base import Floats
from skadvtext.perturb._base import match_case
from skadvtext.perturb._frequency import log_frequency, usual_form
from skadvtext.perturb._origins import Origin, origins, unsplit
from skadvtext.perturb._stop_words import ENGLISH_STOP_WORDS
from skadvtext.text import Word

_LOG_BILLION = math.log(1e9)
# How much a word's likelihood rests on its context rather than its frequency, and how much an
# unlikely next word counts against it. Both were chosen on validation attacks.
_CONTEXT, _NEXT_WORD = 0.7, 0.3
# The log-probability that some word, which no rule here finds, was turned into this one.
_UNEXPLAINED = -22.0
_MOST_SUSPECTS = 200


class Repair(NamedTuple):
    """`plausibility` is the log-odds that `word` was made from `replacement` by an attack."""

    word: Word
    replacement: str
    plausibility: float


def content_words(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if usual_form(word.text) not in ENGLISH_STOP_WORDS]


def propose_repairs(
    texts: Sequence[str],
    words: Sequence[Sequence[Word]],
    n: int,
    language_model: str | None,
    unknown: str,
) -> list[list[Repair]]:
    """Return each text's `n` most plausible repairs, best first."""
    suspects = [_with_origins(own) for own in words]
    passages = [
        (text, [(word, [origin.word for origin in found.get(word, ())]) for word in own])
        for text, own, found in zip(texts, words, suspects, strict=True)
    ]
    readings = _language.read(language_model, passages) if language_model else [None] * len(texts)
    return [
        nlargest(n, _repairs(*parts, unknown), key=lambda repair: repair.plausibility)
        for parts in zip(passages, suspects, readings, strict=True)
    ]


def _with_origins(words: Sequence[Word]) -> dict[Word, Sequence[Origin]]:
    """Return the words to examine: in a long text, the rarest."""
    chosen = nsmallest(_MOST_SUSPECTS, content_words(words), key=lambda w: log_frequency(w.text))
    return {
        word: [one._replace(word=match_case(one.word, word.text)) for one in origins(word.text)]
        for word in chosen
    }


def _repairs(
    passage: _language.Passage,
    suspects: dict[Word, Sequence[Origin]],
    in_context: Floats | None,
    unknown: str,
) -> Iterator[Repair]:
    text, entries = passage
    listed = [spelling for word, others in entries for spelling in (word.text, *others)]
    alone = np.array([log_frequency(spelling) for spelling in listed]) - _LOG_BILLION
    lift = np.zeros(len(alone)) if in_context is None else np.nan_to_num(in_context - alone)
    likelihoods, lifts = (alone + _CONTEXT * lift).tolist(), [*lift.tolist(), 0.0]

    at = 0
    for word, others in entries:
        following = at + 1 + len(others)
        if word in suspects:
            oddness = -likelihoods[at] - _NEXT_WORD * lifts[following]
            yield Repair(word, unknown, oddness + _UNEXPLAINED)
            for origin, likelihood in zip(
                suspects[word], likelihoods[at + 1 : following], strict=True
            ):
                yield Repair(word, origin.word, oddness + likelihood + origin.log_chance)
        at = following
    yield from _mended_splits(text, [word for word, _ in entries])


def _mended_splits(text: str, words: Sequence[Word]) -> Iterator[Repair]:
    for first, second in pairwise(words):
        both = Word(text[first.start : second.end], first.start, second.end)
        if origin := unsplit(both.text):
            parts = log_frequency(first.text) + log_frequency(second.text) - _LOG_BILLION
            yield Repair(both, origin.word, log_frequency(origin.word) - parts + origin.log_chance)
