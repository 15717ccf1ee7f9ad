"""Readings with the disguises undone: all at once, then one by one to see which mattered."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from skadvtext.guard._case import NOTABLE_SWING, Answer, Case, Reading, Role
from skadvtext.repair import Repair, apply_repairs, best_apart, disguise_of, is_deliberate

_TWO_LETTERS = re.compile(r"\W*+\w\W*+\w")
_FROM_A_KEYBOARD = re.compile(r"[\x00-\x9f\ufffd]+")
# Letters and the signs that stand for them, or single characters that are set apart.
_TYPED_AS_WORDS = re.compile(r"[A-Za-z\d@$!*|#+' .,-]++|(?:[A-Za-z\d]?[^A-Za-z\d\n]++){2,}+\w?")
_WORDS = re.compile(r"(?=.{3})[^\W\d]\S*(?: [^\W\d]\S*)*")
# A second guess this near to the first is worth a query.
_RIVALS_WITHIN, _MOST_RIVALS = 2.5, 3
_MOST_ASKED_ALONE, _KEPT_FOR_WINDOWS = 10, 8
# The plausibility from which a deliberate trick is evident. Honest slips imitate the others well.
_EVIDENT, _EVIDENT_IF_IMITATED = 4.0, 7.0
_IMITATED = ("homophone", "tangled")
# Anyone loses a space, so words run together are evident only in so many places.
_MANY_JOINS = 3


def with_rivals(repairs: Sequence[Repair]) -> tuple[tuple[Repair, ...], ...]:
    """Return the best repair of each span, followed by its close rivals."""
    choices = [[best] for best in best_apart(repairs)]
    starts = [best.start for (best,) in choices]
    for repair in sorted(repairs, key=lambda repair: -repair.plausibility):
        at = bisect_left(starts, repair.end) - 1
        if at < 0 or (at and choices[at - 1][0].end > repair.start):
            continue
        best = choices[at][0]
        is_inside = best.start <= repair.start and repair.end <= best.end
        is_close = repair.plausibility > max(0, best.plausibility - _RIVALS_WITHIN)
        is_new = all(repair.replacement != one.replacement for one in choices[at])
        if is_inside and is_close and is_new:
            choices[at].append(repair)
    return tuple(map(tuple, choices))


def evident(choices: Iterable[Sequence[Repair]], text: str) -> tuple[Repair, ...]:
    """Return the best repairs that are too plausible to be of a slip of the hand."""
    best = [options[0] for options in choices if not _may_be_code(options[0], text)]
    if not best or not _TWO_LETTERS.match(apply_repairs(text, best)):
        return ()  # one decorated letter hides nothing
    joins = [one for one in best if one.kind == "run_together" and one.plausibility > _EVIDENT]
    many = set(joins) if len(joins) >= _MANY_JOINS else ()
    return tuple(one for one in best if one in many or _is_evident(one, text))


def _may_be_code(repair: Repair, text: str) -> bool:
    """Paths, formulas and garbled bytes have readings too, which only the target can confirm."""
    written = text[repair.start : repair.end]
    if not _FROM_A_KEYBOARD.fullmatch(written):
        return False
    return not (_TYPED_AS_WORDS.fullmatch(written) and _WORDS.fullmatch(repair.replacement))


def _is_evident(repair: Repair, text: str) -> bool:
    if (habit := disguise_of(repair, text)) in _IMITATED:
        return repair.plausibility > _EVIDENT_IF_IMITATED
    return is_deliberate(repair) and habit != "split" and repair.plausibility > _EVIDENT


def together(case: Case) -> list[Reading]:
    """Undo every disguise by its best guess, then by its second best, and so on.

    The evident ones go first and alone, since a doubtful guess beside them may spoil a name.
    """
    choices = case.guesses.disguises
    depth = min(_MOST_RIVALS, max(map(len, choices), default=0))
    ranks = ([one[rank if rank < len(one) else 0] for one in choices] for rank in range(depth))
    readings = (
        Reading.of(repairs, Role.ALONE if len(repairs) == 1 else Role.JOINT)
        for repairs in (case.guesses.evident, *ranks)
        if repairs
    )
    return list(dict.fromkeys(readings))


def one_by_one(case: Case) -> list[Reading]:
    if not case.disguises_matter:
        return []
    for_windows = min(_KEPT_FOR_WINDOWS, case.budget // 2) if case.guesses.pieces else 0
    n = min(_MOST_ASKED_ALONE, case.left - for_windows - 2)
    ranked = sorted(
        (rank, -repair.plausibility, repair)
        for options in case.guesses.disguises
        for rank, repair in enumerate(options)
    )
    return [Reading.of([repair], Role.ALONE) for *_, repair in ranked[: max(n, 0)]]


def confirmed(case: Case) -> list[Reading]:
    sure = sure_repairs(case) if case.disguises_matter else []
    return [Reading.of(sure, Role.JOINT)] if sure else []


def sure_repairs(case: Case) -> list[Repair]:
    """Return each span's best repair so far, if it is plausible or moved the target."""
    effects = {answer.reading.repairs[0]: answer for answer in case.answered(Role.ALONE)}
    chosen = [_best_option(options, effects) for options in case.guesses.disguises]
    return [
        repair
        for repair in chosen
        if repair.plausibility > 0 or (repair in effects and effects[repair].swing > NOTABLE_SWING)
    ]


def _best_option(options: Iterable[Repair], effects: dict[Repair, Answer]) -> Repair:
    asked = [option for option in options if option in effects]
    if not asked:
        return next(iter(options))
    return max(asked, key=lambda one: effects[one].reading.prior + effects[one].swing)
