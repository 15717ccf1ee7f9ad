"""Learn from raw traffic, in which some texts are blocked, most are honest, and some are evasions.

The target labels each text by its plain and folded forms, which gives the telling words. With those
the passed texts are read. One that is blocked once read joins the blocked; one that is disguised
and still passes may be either, and so teaches the model of resemblance nothing.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from heapq import nsmallest
from itertools import repeat
from statistics import median_high
from typing import Any, NamedTuple

import numpy as np
from tqdm.auto import tqdm

from skadvtext._utils.pairs import like, row_of
from skadvtext._utils.seeds import digest
from skadvtext.detectors._tamper.lesson import Course, Lesson
from skadvtext.detectors._tamper.records import Case
from skadvtext.detectors._tamper.repairers import fitted_to_target
from skadvtext.detectors._tamper.traffic import feedback
from skadvtext.detectors._tamper.traffic.record import Traffic
from skadvtext.detectors._tamper.traffic.resemblance import (
    Resemblance,
    count_n_grams,
    fit_resemblance,
)
from skadvtext.detectors._tamper.traffic.telling import find_telling_words
from skadvtext.detectors._tamper.traffic.unseen import warn_of_unseen_labels
from skadvtext.repair import (
    TRADITIONAL_SITE,
    FoldRepairer,
    LayerRepairer,
    Repairer,
    ScreenedRepairer,
    apply_repairs,
    check_languages,
    disguise_of,
    familiar_spellings,
    find_names,
    spelling_of,
    terms,
)

_N_FOLDS, _FEWEST_OF_A_KIND = 5, 5


class _Seen(NamedTuple):
    folded: str
    #: Whether the target blocks it, as it stands or without its evident disguises.
    is_blocked: bool
    habits: frozenset[str] = frozenset()
    #: Its odd spellings that hide no telling word.
    spellings: frozenset[str] = frozenset()
    #: The target's labels for it, as it stands and folded.
    labels: tuple[Any, ...] = ()


#: Each fold's texts, and the model of the others.
_Folds = list[tuple[list[str], Resemblance | None]]


def learn_from_traffic(course: Course) -> Lesson:
    sample, settings, codes = course.sample, course.plan.settings, _languages(course)
    # More texts than these would cost time and memory, and teach little more.
    drawn = nsmallest(settings.most_texts_studied, dict.fromkeys(sample.texts), key=digest)
    texts = list(dict.fromkeys([*drawn, *sample.missed, *sample.cleared]))
    seen = _see(course, partial(_label, course.plan, codes), texts, "Labelling")
    blocked = [one.folded for one in seen.values() if one.is_blocked]
    passed = [text for text in texts if not seen[text].is_blocked]
    plain = [seen[text].folded for text in passed]
    # A target of pairs is asked about words in the shortest pair that it passes.
    host = min(passed, key=lambda text: len(str(row_of(text))), default=texts[0])

    traffic = Traffic(
        languages=codes,
        telling=find_telling_words(blocked, plain, codes, course, host),
        names=feedback.taught_names(sample, plain, codes),
        verdicts=feedback.verdicts(sample),
    )
    labels = {label for one in seen.values() for label in one.labels}
    warn_of_unseen_labels(course.plan, labels, traffic.telling, host)
    sought = {*traffic.telling, *terms(" ".join(traffic.names))}
    repairers = fitted_to_target(course.wishes, passed, sought, settings)
    repairers, read = _read_passed(course, repairers, traffic, sought, passed)
    seen = _as_judged(seen | read, course, traffic)

    model, folds = _resemblances(seen, course)
    honest = _honest(seen, folds, course)
    habits = Counter(habit for one in honest for habit in one.habits)
    traffic = replace(
        traffic,
        resemblance=model,
        n_blocked=sum(one.is_blocked for one in seen.values()),
        n_honest=len(honest),
        habits=dict(sorted(habits.items())),
    )
    # Cleared texts have the highest honest scores: the threshold would sink if `fit` spared them.
    in_fit = repairers
    if course.wishes.has_built_in and isinstance(reader := repairers[0], ScreenedRepairer):
        usual = familiar_spellings(Counter(each for one in honest for each in one.spellings))
        cleared = feedback.cleared_spellings(sample, reader, traffic.telling)
        in_fit = [replace(reader, familiar=usual), *repairers[1:]]
        repairers = [replace(reader, familiar=usual | cleared), *repairers[1:]]
    held_out: dict[str, Traffic] = {}
    stopped = {mark: verdict for mark, verdict in traffic.verdicts.items() if verdict}
    for some, other in folds:
        held_out |= dict.fromkeys(some, replace(traffic, resemblance=other, verdicts=stopped))
    return Lesson(repairers, in_fit, traffic, held_out)


def _languages(course: Course) -> tuple[str, ...]:
    return check_languages(course.wishes.language if course.wishes.has_built_in else "en")


def _see(
    course: Course, look: Callable[[list[str]], Iterable[_Seen]], texts: list[str], step: str
) -> dict[str, _Seen]:
    return dict(zip(texts, course.map_texts(look, texts, step), strict=True))


def _read_passed(
    course: Course, repairers: list[Repairer], traffic: Traffic, sought: set[str], texts: list[str]
) -> tuple[list[Repairer], dict[str, _Seen]]:
    """Traditional characters are no disguise on a site that is written in them."""
    plan = replace(course.plan, repairers=repairers, traffic=traffic)
    seen = _see(course, partial(_read, plan, sought), texts, "Reading")
    n_traditional = sum("traditional" in one.habits for one in seen.values())
    if n_traditional > TRADITIONAL_SITE * len(texts) and course.wishes.has_built_in:
        reader = replace(repairers[0], min_evidence={"traditional": math.inf})  # type: ignore[type-var]
        plan = replace(plan, repairers=[reader, *repairers[1:]])
        seen = _see(course, partial(_read, plan, sought), texts, "Reading")
    return list(plan.repairers), seen


def _label(plan: Any, codes: tuple[str, ...], texts: list[str]) -> list[_Seen]:
    folded = _after(FoldRepairer(codes), _after(LayerRepairer(codes), texts))
    pairs = zip(plan.probe.open(texts), plan.probe.open(folded), strict=True)
    return [
        _Seen(
            plain.text,
            own.is_blocked or plain.is_blocked,
            labels=(own.reply.label, plain.reply.label),
        )
        for own, plain in pairs
    ]


def _read(plan: Any, sought: set[str], texts: list[str]) -> list[_Seen]:
    said = _after(plan.layers, texts) if plan.layers else texts
    return [_seen_in(case, sought) for case in plan.read_plainly(said)]


def _after(repairer: Repairer, texts: list[str]) -> list[str]:
    return [like(text, apply_repairs(text, repairer.propose(str(text)))) for text in texts]


def _seen_in(case: Case, sought: set[str]) -> _Seen:
    text, evident, folded = case.text, case.guesses.evident, case.guesses.folded
    guessed = set(evident) - set(folded)
    harmless = (one for one in guessed if sought.isdisjoint(terms(one.replacement)))
    return _Seen(
        apply_repairs(text, folded),
        case.is_blocked or any(answer.reply.margin < 0 for answer in case.answers),
        frozenset(disguise_of(one, text) for one in evident),
        frozenset(spelling_of(one, text) for one in harmless),
    )


def _as_judged(seen: dict[str, _Seen], course: Course, traffic: Traffic) -> dict[str, _Seen]:
    """Let what people have said of a text, or of a name in it, overrule the target."""
    sample, judged = course.sample, dict(seen)
    attacks = set(sample.texts) - set(sample.clean)
    for text, one in seen.items():
        is_named = traffic.names and any(find_names(one.folded, traffic.names))
        if (verdict := traffic.verdict(text)) is not None or is_named or text in attacks:
            judged[text] = one._replace(is_blocked=verdict is not False)
    return judged


def _resemblances(seen: dict[str, _Seen], course: Course) -> tuple[Resemblance | None, _Folds]:
    texts, settings = list(seen), course.plan.settings
    judged = {*course.sample.missed, *course.sample.cleared}
    is_blocked = np.array([one.is_blocked for one in seen.values()])
    importance = np.array([settings.judged_weight if text in judged else 1.0 for text in texts])
    teaches = is_blocked | (importance > 1) | np.array([not one.habits for one in seen.values()])
    if min(is_blocked.sum(), np.sum(teaches & ~is_blocked)) < _FEWEST_OF_A_KIND:
        return None, [(texts, None)]
    counts = count_n_grams([one.folded for one in seen.values()])
    folds = np.empty(len(texts), dtype=int)
    folds[np.lexsort((teaches, is_blocked))] = np.arange(len(texts)) % _N_FOLDS
    models = []
    for fold in tqdm(range(_N_FOLDS + 1), "Learning", unit="model", disable=not course.verbose):
        rows = np.flatnonzero(teaches & (folds != fold))
        given = counts[rows], is_blocked[rows], importance[rows]
        models.append(fit_resemblance(*given, settings.resemblance_strength))
    members = ([texts[at] for at in np.flatnonzero(folds == fold)] for fold in range(_N_FOLDS))
    return models[-1], list(zip(members, models, strict=False))


def _honest(seen: dict[str, _Seen], folds: _Folds, course: Course) -> list[_Seen]:
    """Return the passed texts, but of the disguised only those unlike the blocked, or cleared."""
    likeness: dict[str, float] = {}
    for texts, model in folds:
        passed = [text for text in texts if not seen[text].is_blocked]
        own = model([seen[text].folded for text in passed]) if model and passed else repeat(-np.inf)
        likeness.update(zip(passed, own, strict=False))
    # Where honest texts are much like the blocked, a disguised one need be no less so.
    plain = [own for text, own in likeness.items() if not seen[text].habits]
    bar = max(course.plan.settings.honest_below, median_high(plain or [-np.inf]))
    cleared = set(course.sample.cleared)
    return [
        seen[text]
        for text, own in likeness.items()
        if own < bar or not seen[text].habits or text in cleared
    ]
