"""Readings that keep one stretch of a long text, which the target might block if it stood alone."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise

from skadvtext.guard._case import Answer, Case, Reading, Role
from skadvtext.guard._read.disguises import sure_repairs
from skadvtext.guard._traffic import TrafficSummary
from skadvtext.repair import Repair, apply_repairs, count_words, terms

#: The first and one past the last of the pieces that are kept.
_Stretch = tuple[int, int]

#: A stretch of this many words is long enough to be a message.
MESSAGE_WORDS = 20

_PARTS_OF_A_WINDOW, _AIMED_WINDOWS, _MOST_WINDOWS = 3, 3, 6
# A text is cut into windows if it is surely long, in times the usual length; or if it is more than
# hardly long, and its telling words pull so far.
_HARDLY_LONG, _SURELY_LONG, _WINDOW_PULL = 1.6, 2.5, 2.5
# The margin under which the best window is tried with its neighbours.
_NEARLY_BLOCKED = 1.0


def may_be_padded(
    text: str, repairs: Sequence[Repair], usual_words: float, traffic: TrafficSummary
) -> bool:
    """Return whether a text is far longer than usual, or longer and with enough telling words."""
    length = count_words(text) / usual_words
    if length > _SURELY_LONG:
        return True
    if length < _HARDLY_LONG:
        return False
    words = terms(" ".join([text, *(repair.replacement for repair in repairs)]))
    return sum(map(traffic.telling.__getitem__, traffic.telling.keys() & words)) >= _WINDOW_PULL


def aimed(cases: Sequence[Case], traffic: TrafficSummary) -> list[list[Reading]]:
    """Offer the windows that have the most telling words, and are most like blocked traffic."""
    parts = [_window_texts(case) if _is_open(case) else {} for case in cases]
    in_order = iter(traffic.hopes([text for some in parts for text in some.values()]))
    readings = []
    for case, some in zip(cases, parts, strict=True):
        hopes = dict(zip(some, in_order, strict=False))
        n = _AIMED_WINDOWS if hopes and _is_long(case) else 1
        best = nlargest(n, hopes, key=hopes.__getitem__)
        readings.append(_readings(best, case) if best else [])
    return readings


def across(case: Case) -> list[Reading]:
    """The target may block what has no telling word, so a long text is searched blindly too."""
    if not _is_open(case) or _length(case) <= math.log(_SURELY_LONG):
        return []
    n, at_an_end = len(case.guesses.pieces), _PARTS_OF_A_WINDOW
    stretches = _parts((0, n), _MOST_WINDOWS)
    if n > _MOST_WINDOWS * at_an_end:  # the message is most often at one end
        stretches = [(n - at_an_end, n), (0, at_an_end), *stretches]
    return _readings(stretches, case)


def narrower(case: Case) -> list[Reading]:
    """Cut the best window so far, while it is wider than an aimed one and there is hope in it."""
    if not case.left or (best := _best(case)) is None:
        return []
    first, last = best.reading.kept
    if last - first <= _PARTS_OF_A_WINDOW or (best.reply.margin > 0 and best.swing <= 0):
        return []
    return _readings(_parts((first, last), _PARTS_OF_A_WINDOW), case)


def wider(case: Case) -> list[Reading]:
    """The message may be longer than the window in which it was found."""
    best = _best(case)
    if best is None or best.reply.margin >= _NEARLY_BLOCKED or not _is_long(case):
        return []
    blocked = [one for one in case.answered(Role.WINDOW) if one.reply.margin < 0] or [best]
    start = min(answer.reading.kept[0] for answer in blocked)
    end = max(answer.reading.kept[1] for answer in blocked)
    after = min(end + 1, len(case.guesses.pieces))
    return _readings([(start, end), (max(0, start - 1), end), (start, after)], case)


def _is_open(case: Case) -> bool:
    is_settled = any(answer.reply.margin <= 0 for answer in case.answers)
    return bool(case.guesses.pieces and case.left) and not is_settled


def _window_texts(case: Case) -> dict[_Stretch, str]:
    """Return each run of a few pieces, without its disguises."""
    pieces, sure = case.guesses.pieces, sure_repairs(case)
    texts = []
    for start, end, *_ in pieces:
        inside = sure[bisect_left(sure, (start,)) : bisect_left(sure, (end,))]
        own = [one._replace(start=one.start - start, end=one.end - start) for one in inside]
        texts.append(apply_repairs(case.text[start:end], own))
    return {
        (first, first + n): "".join(texts[first : first + n])
        for n in range(1, min(_PARTS_OF_A_WINDOW, len(pieces) - 1) + 1)
        for first in range(len(pieces) - n + 1)
    }


def _best(case: Case) -> Answer | None:
    return min(case.answered(Role.WINDOW), key=lambda one: round(one.reply.margin, 3), default=None)


def _length(case: Case) -> float:
    return max(piece.plausibility for piece in case.guesses.pieces)


def _is_long(case: Case) -> bool:
    return _length(case) >= math.log(_HARDLY_LONG)


def _parts(stretch: _Stretch, n: int) -> list[_Stretch]:
    first, last = stretch
    return list(pairwise(sorted({first + (last - first) * at // n for at in range(n + 1)})))


def _readings(stretches: list[_Stretch], case: Case) -> list[Reading]:
    pieces, sure, readings = case.guesses.pieces, sure_repairs(case), []
    known = {(0, len(pieces)), *(answer.reading.kept for answer in case.answered(Role.WINDOW))}
    for first, last in (one for one in dict.fromkeys(stretches) if one not in known):
        start, end = pieces[first].start, pieces[last - 1].end
        repairs = [one for one in sure if start <= one.start and one.end <= end]
        if first:
            repairs.append(pieces[0]._replace(end=start))
        if last < len(pieces):
            repairs.append(pieces[-1]._replace(start=end))
        readings.append(Reading(tuple(sorted(repairs)), 0.0, Role.WINDOW, (first, last)))
    return readings
