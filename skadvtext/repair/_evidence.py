"""Set, from ordinary traffic, how much evidence each kind of guess needs.

How often honest people write what looks like a trick differs by far between languages and sites.
So the traffic is read, and for each habit the bar is raised until few texts would be changed. The
allowance goes first to the tricks that are common in the language. A habit that honest texts
seldom show gets no bar, and leaves its part to the others.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from heapq import nsmallest
from typing import NamedTuple

from skadvtext._utils.repairs import apply_repairs, best_apart
from skadvtext._utils.seeds import digest
from skadvtext.repair._disguise import DisguiseRepairer, FoldRepairer
from skadvtext.repair._habits import habit_of
from skadvtext.repair._languages import get_languages, get_script

# Fewer texts say too little. More, or more of each, would cost time and hardly move the bars.
_FEWEST_TEXTS, _MOST_TEXTS, _MOST_CHARACTERS = 50, 5000, 5000
# Fewer texts than this may raise the bars that it had, but not lower them.
_ENOUGH_TO_LOWER = 300
# Nobody writes these so plainly by accident, so a text above one of these bars is no honest one.
_HIGHEST_BARS = {"leet": 6.0, "masked": 6.0, "spaced": 10.0}
# Where more of the texts than this are plainly disguised, the others' slips are disguises too.
_MOSTLY_DISGUISED = 0.2
# Traditional characters are no slip: a site is written in them, or it isn't.
TRADITIONAL_SITE = 0.1
# The part of the allowance for a trick that is not common in the language; a common one has 1.
_RARE_PART = 0.05
# What the common tricks leave over is not spent on the others, beyond this part of it each.
_MOST_FOR_A_RARE_TRICK = 0.06
# The fold's changes use up the allowance too, but so much at most, since they may be of spam.
_FOR_THE_FOLD = 0.25
# The part of it that is left to chance, and the nats over which honest guesses get e times rarer.
_FOR_CHANCE, _TAIL = 0.3, 2.0


class _Read(NamedTuple):
    is_folded: bool
    #: The plausibility of the text's best guess, for each habit that it shows.
    habits: dict[str, float]

    @property
    def is_disguised(self) -> bool:
        return any(self.habits.get(habit, 0) > bar for habit, bar in _HIGHEST_BARS.items())


def fit_evidence(
    repairer: DisguiseRepairer, texts: Sequence[str], shares: tuple[float, float]
) -> DisguiseRepairer:
    """Return the repairer with bars that halve the share of texts changed, within `shares`."""
    sample = nsmallest(_MOST_TEXTS, set(texts), key=digest)
    if len(sample) < _FEWEST_TEXTS:
        return repairer
    eager = replace(repairer, min_plausibility=0.0, min_evidence={})
    rows = [_read(text[:_MOST_CHARACTERS], eager) for text in sample]
    if sum(row.is_disguised for row in rows) > _MOSTLY_DISGUISED * len(rows):
        return repairer
    ranked = defaultdict[str, list[tuple[float, int]]](list)
    for at, row in enumerate(rows):
        for habit, plausibility in row.habits.items():
            ranked[habit].append((plausibility, at))
    is_traditional = len(ranked.pop("traditional", [])) > TRADITIONAL_SITE * len(rows)
    language = get_languages(tuple(repairer.language))[0]  # the others mostly lend it words
    common = f"{get_script(language.script).common_tricks} {language.common_tricks}".split()
    allowance = _allowance(rows, shares)
    is_within = sum(bool(row.habits) for row in rows) <= allowance
    bars = {} if is_within else _bars(ranked, common, allowance)
    if is_traditional or "traditional" in repairer.min_evidence:
        bars["traditional"] = math.inf
    if len(rows) < _ENOUGH_TO_LOWER:
        bars = _highest([repairer.min_evidence, bars])
    return replace(repairer, min_evidence=bars)


def usual_evidence(codes: tuple[str, ...]) -> dict[str, float]:
    """Return the bars of the language tables, which hold until there is traffic to fit on."""
    return _highest(language.min_evidence for language in get_languages(codes))


def _highest(several: Iterable[Mapping[str, float]]) -> dict[str, float]:
    return dict(sorted(pair for bars in several for pair in bars.items()))


def _read(text: str, repairer: DisguiseRepairer) -> _Read:
    folded, habits = apply_repairs(text, FoldRepairer(tuple(repairer.language)).propose(text)), {}
    for guess in sorted(best_apart(repairer.propose(folded)), key=lambda one: one.plausibility):
        habits[habit_of(guess, folded)] = guess.plausibility
    return _Read(folded != text, habits)


def _allowance(rows: list[_Read], shares: tuple[float, float]) -> float:
    """Return how many of the texts may be changed by a guess."""
    halved = sum(bool(row.habits) for row in rows) / 2
    expected = min(max(halved, shares[0] * len(rows)), shares[1] * len(rows))
    expected -= min(sum(row.is_folded for row in rows), _FOR_THE_FOLD * expected)
    return expected - math.sqrt(expected)  # a standard error fewer, so that new texts keep to it


def _bars(
    ranked: dict[str, list[tuple[float, int]]], common: list[str], allowance: float
) -> dict[str, float]:
    """Let each habit keep its most plausible guesses, as many of them as the allowance bears."""
    ranked = {habit: sorted(found, reverse=True) for habit, found in ranked.items()}

    def n_kept(habit: str, level: int) -> int:
        return (
            level * common.count(habit)
            if habit in common
            else int(min(level * _RARE_PART, _MOST_FOR_A_RARE_TRICK * allowance))
        )

    def n_changed(level: int) -> int:
        kept = (found[: n_kept(habit, level)] for habit, found in ranked.items())
        return len({row for found in kept for _, row in found})

    levels = range(round(max(map(len, ranked.values()), default=0) / _RARE_PART) + 2)
    level = bisect_right(levels, allowance, key=n_changed) - 1
    first_dropped = {
        habit: found[n_kept(habit, level)][0]
        for habit, found in sorted(ranked.items())
        if n_kept(habit, level) < len(found)
    }
    # A bar that just stops this sample's guesses lets about one more through in the next sample.
    # Where that would matter, the bars go higher, along the tail of honest plausibilities.
    margin = _TAIL * math.log(max(1, len(first_dropped) / (_FOR_CHANCE * max(allowance, 1))))
    return {
        habit: min(math.ceil((bar + margin) * 10) / 10, _HIGHEST_BARS.get(habit, math.inf))
        for habit, bar in first_dropped.items()
    }
