"""Readings in which ordinary words are put back: the search for synonyms and slips."""

from __future__ import annotations

from heapq import nlargest

from skadvtext.guard._case import Case, Reading, Role, prior_of
from skadvtext.guard._clues import clues_of
from skadvtext.repair import Repair, best_apart

#: How many queries are kept for piles of repairs.
PILES = 3

_REPLACED_AT_ONCE = 4
# What each further repair adds to a pile's prior, and the most that its own prior can add.
_ANOTHER_EDIT, _MOST_FROM_ONE_EDIT = -1.2, 3.0


def at_once(case: Case) -> list[Reading]:
    """One query with several words put back tells nearly as much as three with one each."""
    guesses = best_apart(case.guesses.words)
    best = nlargest(_REPLACED_AT_ONCE, guesses, key=prior_of)
    return [Reading.of(best, Role.GROUP)] if best and case.left > 1 else []


def singly(case: Case, n: int) -> list[Reading]:
    """Offer the `n` most plausible repairs that have not been asked about alone."""
    if n <= 0:
        return []
    ranked = sorted(waiting(case), key=lambda repair: -round(prior_of(repair), 3))
    distinct: dict[tuple[int, int, str], Repair] = {}
    for repair in ranked:
        distinct.setdefault(repair[:3], repair)
    return [Reading.of([repair], Role.ALONE) for repair in [*distinct.values()][:n]]


def waiting(case: Case) -> list[Repair]:
    asked = {answer.reading.repairs[0][:3] for answer in case.answered(Role.ALONE)}
    return [repair for repair in case.guesses.words if repair[:3] not in asked]


def piled(case: Case) -> list[Reading]:
    """Pile up the repairs that helped most, since an attack may have changed several words."""
    singles = [clue for clue in clues_of(case) if len(clue.repairs) == 1]
    # With labels alone, a repair that flips nothing may still have helped.
    helpful = [clue for clue in singles if clue.swing > 0] or singles
    piles = [Reading((), -_ANOTHER_EDIT, Role.PILE)]
    for clue in sorted(helpful, key=lambda clue: -round(clue.weakening, 2)):
        pile, [new] = piles[-1], clue.repairs
        is_apart = all(new.end <= one.start or one.end <= new.start for one in pile.repairs)
        if is_apart and len(piles) < PILES + 2:
            prior = pile.prior + min(clue.prior, _MOST_FROM_ONE_EDIT) + _ANOTHER_EDIT
            piles.append(Reading(tuple(sorted([*pile.repairs, new])), prior, Role.PILE))
    return piles[2:]


def hope(case: Case) -> float:
    """Return, as log-odds, how likely the best word that is left is to change the label."""
    best = max(map(prior_of, waiting(case)), default=0.0)
    nearest = min([case.reply.margin, *(answer.reply.margin for answer in case.answers)])
    return round(best - nearest / 2, 3)
