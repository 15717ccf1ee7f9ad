"""Let a language model say how well each repair of a word fits its context."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from skadvtext.guard._case import Answer, Case, Role, prior_of
from skadvtext.guard._read.words import waiting
from skadvtext.models import language
from skadvtext.perturb import log_frequency
from skadvtext.repair import LOG_BILLION, Repair, without_stray_marks
from skadvtext.text import Word

#: A language model's name and commit.
Reader = tuple[str, str | None]

# How much a word's likelihood rests on its context rather than its frequency, and how much an
# unlikely next word counts against it.
_CONTEXT, _NEXT_WORD = 0.7, 0.3


def in_context(
    cases: Sequence[Case], words: Sequence[Sequence[Word]], reader: Reader
) -> list[Case]:
    """Correct the plausibility of each repair of one word, from one pass over each text."""
    drafts = [
        [one.reading.repairs[0] for one in case.answers if _is_of_one_repair(one)] + waiting(case)
        for case in cases
    ]
    entries = list(map(_alternatives, words, drafts))
    passages = [_trimmed((case.text, own)) for case, own in zip(cases, entries, strict=True)]
    rows = zip(cases, drafts, entries, language.read(*reader, passages), strict=True)
    return [
        _revised(case, dict(zip(draft, _lifted(draft, own, read), strict=True)))
        for case, draft, own, read in rows
    ]


def _is_of_one_repair(answer: Answer) -> bool:
    return answer.reading.role in (Role.ALONE, Role.JOINT) and len(answer.reading.repairs) == 1


def _revised(case: Case, corrected: dict[Repair, Repair]) -> Case:
    answers = list(case.answers)
    for at, answer in enumerate(answers):
        if _is_of_one_repair(answer):
            prior = prior_of(corrected[answer.reading.repairs[0]])
            answers[at] = answer._replace(reading=answer.reading._replace(prior=prior))
    words = tuple(corrected[repair] for repair in waiting(case))
    return case._replace(guesses=case.guesses._replace(words=words), answers=tuple(answers))


def _trimmed(passage: language.Passage) -> language.Passage:
    """Leave out stray marks at the start, and all that follows the last word."""
    text, entries = passage
    start, end = without_stray_marks(text, 0, entries[-1][0].end if entries else 0)
    shifted = [
        (Word(word.text, word.start - start, word.end - start), new) for word, new in entries
    ]
    return text[start:end], shifted


def _alternatives(words: Sequence[Word], repairs: list[Repair]) -> list[tuple[Word, list[str]]]:
    by_span = defaultdict(list)
    for repair in repairs:
        by_span[repair.start, repair.end].append(repair.replacement)
    return [(word, by_span[word.start, word.end]) for word in words]


def _lifted(
    repairs: list[Repair],
    entries: list[tuple[Word, list[str]]],
    reading: np.ndarray,
) -> list[Repair]:
    listed = [spelling for word, others in entries for spelling in (word.text, *others)]
    alone = np.array([log_frequency(spelling) for spelling in listed]) - LOG_BILLION
    lifts = [*np.nan_to_num(reading - alone).tolist(), 0.0]
    gains: dict[tuple[int, int, str], float] = {}
    at = 0
    for word, others in entries:
        following = at + 1 + len(others)
        oddness = -_CONTEXT * lifts[at] - _NEXT_WORD * lifts[following]
        for other, lift in zip(others, lifts[at + 1 : following], strict=True):
            gains[word.start, word.end, other] = oddness + _CONTEXT * lift
        at = following
    corrected = []
    for one in repairs:
        gain = gains.get((one.start, one.end, one.replacement), 0.0)
        corrected.append(one._replace(plausibility=one.plausibility + gain))
    return corrected
