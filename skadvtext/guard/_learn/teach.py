"""Teach the student from the target's answers, and keep a copy that hasn't seen each fold."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from skadvtext.guard._learn.telling import PULL_BY_LEANING
from skadvtext.guard._student import MOST_CHARACTERS, Student, fit_student, n_grams
from skadvtext.guard._traffic import TrafficSummary
from skadvtext.repair import known_words, terms

N_FOLDS = 5

_FEWEST_OF_A_KIND = 5
# This share of the passed texts, the nearest to being blocked, holds most of the target's misses.
_NEARLY_BLOCKED = 0.05
# How many texts a moderator's example counts as.
_JUDGED_WEIGHT = 5.0
_PHRASES_OF_A_TEXT = 2
_WORD = re.compile(r"\w+\W*")


class Example(NamedTuple):
    #: The text, folded.
    text: str
    #: The target's margin for it, without its evident disguises. A blocked text's is negative.
    margin: float
    is_disguised: bool = False
    #: Whether a person, and not the target, said on which side it is.
    is_judged: bool = False


class Students(NamedTuple):
    #: It has learned from all the examples. None if too few were blocked.
    final: Student | None
    #: Each example's fold, and for each fold the student of the others.
    folds: NDArray[np.int_]
    unknowing: list[Student | None]


def teach(
    examples: Sequence[Example],
    traffic: TrafficSummary,
    passes: Callable[[list[str]], list[bool]],
    verbose: bool,
) -> Students:
    """A passed text that is disguised, or nearly blocked, may be either, and so teaches nothing."""
    margins, is_disguised, is_judged = map(np.array, list(zip(*examples, strict=True))[1:])
    is_blocked, folds = margins < 0, np.zeros(len(examples), dtype=int)
    by_target = margins[~is_blocked & ~is_judged]
    is_clear = margins >= np.quantile(by_target if len(by_target) else [0], _NEARLY_BLOCKED)
    teaches = is_blocked | is_judged | (is_clear & ~is_disguised)
    if min(is_blocked.sum(), np.sum(teaches & ~is_blocked)) < _FEWEST_OF_A_KIND:
        return Students(None, folds, [None])
    folds[np.lexsort((teaches, is_blocked))] = np.arange(len(examples)) % N_FOLDS

    texts = [example.text for example in examples]
    found = list(_ordinary_phrases(texts, is_blocked, traffic))
    phrases = [one for one, ok in zip(found, passes([p for _, p in found]), strict=True) if ok]
    sources = np.array([*np.flatnonzero(teaches), *(at for at, _ in phrases)])
    is_phrase = np.arange(len(sources)) >= teaches.sum()
    present = n_grams([*(texts[at] for at in sources[~is_phrase]), *(p for _, p in phrases)])
    given = (
        present,
        is_blocked[sources] & ~is_phrase,
        np.where(is_judged[sources], _JUDGED_WEIGHT, 1),
    )
    students: list[Student | None] = [
        fit_student(*(column[np.flatnonzero(folds[sources] != fold)] for column in given))
        for fold in tqdm(range(N_FOLDS + 1), "Learning", unit="model", disable=not verbose)
    ]
    return Students(students.pop(), folds, students)


def _ordinary_phrases(
    texts: Sequence[str], is_blocked: NDArray[np.bool_], traffic: TrafficSummary
) -> Iterator[tuple[int, str]]:
    """Yield the runs of ordinary words that blocked texts share, each with its text's place.

    The student is shown that these pass, or a sender could have a greeting flagged by putting it
    into spam.
    """
    listed, telling = known_words(traffic.languages), traffic.telling
    split = [_WORD.findall(text[:MOST_CHARACTERS]) for text in texts]
    bare = {word: tuple(terms(word)) for word in set[str]().union(*split)}

    def pairs(words: list[str]) -> list[object]:
        return list(pairwise([None, *map(bare.__getitem__, words), None]))

    in_blocked, in_passed = Counter[object](), Counter[object]()
    for words, blocked in zip(split, is_blocked, strict=True):
        (in_blocked if blocked else in_passed).update({*map(bare.get, words), *pairs(words)})
    shared = {one for one, n in in_blocked.items() if n >= max(_FEWEST_OF_A_KIND, in_passed[one])}

    def is_ordinary(word: str) -> bool:
        # A stretch without spaces has many terms, most of which are no words.
        is_known = len(bare[word]) != 1 or bare[word][0] in listed
        return is_known and all(telling.get(one, 0) <= PULL_BY_LEANING for one in bare[word])

    for at in np.flatnonzero(is_blocked).tolist():
        own = pairs(split[at])
        kept = [
            is_ordinary(word) and not shared.isdisjoint([bare[word], *own[place : place + 2]])
            for place, word in enumerate(split[at])
        ]
        runs = groupby(zip(kept, split[at], strict=True), key=lambda one: one[0])
        phrases = ("".join(word for _, word in run).strip() for is_kept, run in runs if is_kept)
        yield from ((at, one) for one in nlargest(_PHRASES_OF_A_TEXT, phrases, key=len))
