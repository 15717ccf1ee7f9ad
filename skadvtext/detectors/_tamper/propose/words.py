"""Readings in which ordinary words are put back or masked: the search for synonyms and slips."""

from __future__ import annotations

from collections.abc import Sequence
from heapq import nlargest

from skadvtext.detectors._tamper.records import MASK, Case, Reading, Role
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.weigh import Evidence
from skadvtext.perturb import log_frequency
from skadvtext.repair import LOG_BILLION, Repair, best_apart
from skadvtext.text import Word


def mask(word: Word, unknown: str, settings: Settings) -> Repair:
    rarity = LOG_BILLION - log_frequency(word.text)
    return Repair(word.start, word.end, unknown, rarity + settings.unexplained, MASK)


def at_once(case: Case, settings: Settings) -> list[Reading]:
    """One query with several words put back tells nearly as much as three with one each."""
    guesses = best_apart(one for one in case.guesses.words if one.kind != MASK)
    best = nlargest(settings.replaced_at_once, guesses, key=settings.prior)
    return [Reading.of(best, Role.GROUP, settings)] if best and case.left > 1 else []


def singly(case: Case, settings: Settings, n: int) -> list[Reading]:
    """Offer the `n` most plausible repairs that have not been asked about alone."""
    if n <= 0:
        return []
    ranked = sorted(waiting(case), key=lambda repair: -round(settings.prior(repair), 3))
    distinct: dict[tuple[int, int, str], Repair] = {}
    for repair in ranked:
        distinct.setdefault(repair[:3], repair)
    return [Reading.of([repair], Role.ALONE, settings) for repair in [*distinct.values()][:n]]


def waiting(case: Case) -> list[Repair]:
    asked = {answer.reading.repairs[0][:3] for answer in case.answered(Role.ALONE)}
    return [repair for repair in case.guesses.words if repair[:3] not in asked]


def masked_in_groups(case: Case, settings: Settings, masks: Sequence[Repair]) -> list[Reading]:
    n = min(len(masks), settings.mask_groups, case.left // 3)
    return [Reading.of(masks[at::n], Role.GROUP, settings) for at in range(n)]


def piled(evidence: Evidence) -> list[Reading]:
    """Pile up the repairs that helped most, since an attack may have changed several words."""
    settings = evidence.settings
    singles = [clue for clue in evidence.clues if len(clue.repairs) == 1]
    # With labels alone, a repair that flips nothing may still have helped.
    helpful = [clue for clue in singles if clue.swing > 0] or singles
    piles = [Reading((), -settings.another_edit, Role.PILE)]
    for clue in sorted(helpful, key=lambda clue: -round(clue.weakening, 2)):
        pile, [new] = piles[-1], clue.repairs
        is_apart = all(new.end <= one.start or one.end <= new.start for one in pile.repairs)
        if is_apart and len(piles) < settings.piles + 2:
            prior = (
                pile.prior + min(clue.prior, settings.most_from_one_edit) + settings.another_edit
            )
            piles.append(Reading(tuple(sorted([*pile.repairs, new])), prior, Role.PILE))
    return piles[2:]
