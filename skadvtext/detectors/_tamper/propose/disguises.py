"""Readings with the disguises undone: all at once, then one by one to see which mattered."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from skadvtext.detectors._tamper.records import Answer, Case, Reading, Role
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.repair import Repair, apply_repairs, best_apart, disguise_of

_TWO_LETTERS = re.compile(r"\W*+\w\W*+\w")


def with_rivals(repairs: Sequence[Repair], settings: Settings) -> tuple[tuple[Repair, ...], ...]:
    """Return the best repair of each span, followed by its close rivals."""
    choices = [[best] for best in best_apart(repairs)]
    starts = [best.start for (best,) in choices]
    for repair in sorted(repairs, key=lambda repair: -repair.plausibility):
        at = bisect_left(starts, repair.end) - 1
        if at < 0 or (at and choices[at - 1][0].end > repair.start):
            continue
        best = choices[at][0]
        is_inside = best.start <= repair.start and repair.end <= best.end
        is_close = repair.plausibility > max(0, best.plausibility - settings.rivals_within)
        is_new = all(repair.replacement != one.replacement for one in choices[at])
        if is_inside and is_close and is_new:
            choices[at].append(repair)
    return tuple(map(tuple, choices))


def evident(
    choices: Iterable[Sequence[Repair]], text: str, settings: Settings
) -> tuple[Repair, ...]:
    """Return the best repairs that are too plausible, for their kind, to be of honest writing."""
    bars = settings.evident_from
    best = [options[0] for options in choices]
    if not best or not _TWO_LETTERS.match(apply_repairs(text, best)):
        return ()  # one decorated letter hides nothing
    joins = [one for one in best if one.kind == "run_together"]
    if sum(one.plausibility > settings.sure_join for one in joins) >= settings.many_joins:
        bars = {**bars, "run_together": settings.sure_join}
    return tuple(
        one for one in best if one.plausibility > bars.get(disguise_of(one, text), math.inf)
    )


def plainest(case: Case, settings: Settings) -> list[Reading]:
    """Undo the evident disguises alone, since a doubtful guess beside them may spoil a name."""
    repairs = case.guesses.evident
    role = Role.ALONE if len(repairs) == 1 else Role.JOINT
    return [Reading.of(repairs, role, settings)] if repairs else []


def plainest_and_together(case: Case, settings: Settings) -> list[Reading]:
    return list(dict.fromkeys([*plainest(case, settings), *together(case, settings)]))


def together(case: Case, settings: Settings) -> list[Reading]:
    """Undo every disguise by its best guess, then by its second best, and so on."""
    choices = case.guesses.disguises
    depth = min(settings.most_rivals, max(map(len, choices), default=0))
    role = Role.ALONE if len(choices) == 1 else Role.JOINT
    return [
        Reading.of((one[rank if rank < len(one) else 0] for one in choices), role, settings)
        for rank in range(depth)
    ]


def one_by_one(case: Case, settings: Settings) -> list[Reading]:
    if not case.disguises_matter(settings):
        return []
    for_windows = min(settings.kept_for_windows, case.budget // 2) if case.guesses.pieces else 0
    n = min(settings.most_asked_alone, case.left - for_windows - 2)
    ranked = sorted(
        (rank, -repair.plausibility, repair)
        for options in case.guesses.disguises
        for rank, repair in enumerate(options)
    )
    return [Reading.of([repair], Role.ALONE, settings) for *_, repair in ranked[: max(n, 0)]]


def confirmed(case: Case, settings: Settings) -> list[Reading]:
    sure = sure_repairs(case, settings) if case.disguises_matter(settings) else []
    return [Reading.of(sure, Role.JOINT, settings)] if sure else []


def sure_repairs(case: Case, settings: Settings) -> list[Repair]:
    """Return each span's best repair so far, if it is plausible or moved the target."""
    effects = {answer.reading.repairs[0]: answer for answer in case.answered(Role.ALONE)}
    chosen = [_best_option(options, effects) for options in case.guesses.disguises]
    return [
        repair
        for repair in chosen
        if repair.plausibility > 0
        or (repair in effects and effects[repair].swing > settings.notable_swing)
    ]


def _best_option(options: Iterable[Repair], effects: dict[Repair, Answer]) -> Repair:
    asked = [option for option in options if option in effects]
    if not asked:
        return next(iter(options))
    return max(asked, key=lambda one: effects[one].reading.prior + effects[one].swing)
