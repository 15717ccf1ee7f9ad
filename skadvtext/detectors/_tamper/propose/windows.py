"""Readings that keep one stretch of a long text, which the target might block if it stood alone."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise

from skadvtext.detectors._tamper.propose.disguises import sure_repairs
from skadvtext.detectors._tamper.records import Answer, Case, Reading, Role
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.traffic.record import Traffic
from skadvtext.repair import LINK, PADDING, Repair, apply_repairs, best_apart, count_words, terms

#: The first and one past the last of the pieces that are kept.
_Stretch = tuple[int, int]

_PARTS_OF_A_WINDOW = 3


def may_be_padded(
    text: str, repairs: Sequence[Repair], usual_words: float, traffic: Traffic, settings: Settings
) -> bool:
    """Return whether a text is far longer than usual, or longer and with enough telling words."""
    length = count_words(text) / usual_words
    if length > settings.surely_long or not settings.screens:
        return True
    if length < settings.hardly_long:
        return False
    words = terms(" ".join([text, *(repair.replacement for repair in repairs)]))
    return (
        sum(map(traffic.telling.__getitem__, traffic.telling.keys() & words))
        >= settings.window_pull
    )


def aimed(cases: Sequence[Case], traffic: Traffic, settings: Settings) -> list[list[Reading]]:
    """Offer the windows that have the most telling words, and are most like blocked traffic."""
    parts = [_window_texts(case, settings) if _is_open(case) else {} for case in cases]
    in_order = iter(traffic.hopes([text for some in parts for text in some.values()], settings))
    readings = []
    for case, some in zip(cases, parts, strict=True):
        hopes = dict(zip(some, in_order, strict=False))
        n = settings.aimed_windows if hopes and _is_long(case, settings) else 1
        best = nlargest(n, hopes, key=hopes.__getitem__)
        readings.append(_readings(best, case, settings) if best else [])
    return readings


def across_if_long(case: Case, settings: Settings) -> list[Reading]:
    """The target may block what has no telling word, so a long text is searched blindly too."""
    is_long = _length(case) > math.log(settings.surely_long) or not settings.screens
    return across(case, settings) if is_long else []


def across(case: Case, settings: Settings) -> list[Reading]:
    """Cut the whole text into windows, unless undoing its disguises was enough."""
    n, at_an_end = len(case.guesses.pieces), settings.pieces_at_an_end
    if not _is_open(case):
        return []
    stretches = _parts((0, n), settings.most_windows if _is_long(case, settings) else 2)
    if n > settings.most_windows * at_an_end:  # the message is most often at one end
        stretches = [(n - at_an_end, n), (0, at_an_end), *stretches]
    return _readings(stretches, case, settings)


def narrower_if_wide(case: Case, settings: Settings) -> list[Reading]:
    """The aimed windows are narrow already, so only those of a blind search are cut further."""
    best = _best(case)
    is_wide = best and best.reading.kept[1] - best.reading.kept[0] > _PARTS_OF_A_WINDOW
    return narrower(case, settings) if is_wide else []


def wider_if_near(case: Case, settings: Settings) -> list[Reading]:
    best = _best(case)
    return wider(case, settings) if best and best.reply.margin < settings.nearly_blocked else []


def without_links(case: Case, settings: Settings) -> list[Reading]:
    """A blocked window counts for less with a link, so the best one is tried without."""
    if (best := _best(case)) is None or best.reply.margin >= 0:
        return []
    (first, last), pieces = best.reading.kept, case.guesses.pieces
    links = LINK.finditer(case.text, pieces[first].start, pieces[last - 1].end)
    dropped = [Repair(*link.span(), "", 0.0, PADDING) for link in links]
    repairs = tuple(best_apart([*best.reading.repairs, *dropped]))
    return [best.reading._replace(repairs=repairs)] if dropped else []


def narrower(case: Case, settings: Settings) -> list[Reading]:
    """Cut the best window so far, while there is hope in it."""
    if not case.left or (best := _best(case)) is None:
        return []
    (first, last), margin = best.reading.kept, best.reply.margin
    is_hopeless = margin > 0 and (not _is_long(case, settings) or best.swing <= 0)
    if is_hopeless or (margin < 0 and last - first <= _PARTS_OF_A_WINDOW):
        return []
    return _readings(_parts((first, last), _PARTS_OF_A_WINDOW), case, settings)


def wider(case: Case, settings: Settings) -> list[Reading]:
    """The message may be longer than the window in which it was found."""
    if (best := _best(case)) is None or not _is_long(case, settings):
        return []
    blocked = [one for one in case.answered(Role.WINDOW) if one.reply.margin < 0] or [best]
    start = min(answer.reading.kept[0] for answer in blocked)
    end = max(answer.reading.kept[1] for answer in blocked)
    after = min(end + 1, len(case.guesses.pieces))
    return _readings([(start, end), (max(0, start - 1), end), (start, after)], case, settings)


def _is_open(case: Case) -> bool:
    is_settled = any(answer.reply.margin <= 0 for answer in case.answers)
    return bool(case.guesses.pieces and case.left) and not is_settled


def _window_texts(case: Case, settings: Settings) -> dict[_Stretch, str]:
    """Return each run of a few pieces, without its disguises."""
    pieces, sure = case.guesses.pieces, sure_repairs(case, settings)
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


def _is_long(case: Case, settings: Settings) -> bool:
    return _length(case) >= settings.hardly_longer


def _parts(stretch: _Stretch, n: int) -> list[_Stretch]:
    first, last = stretch
    return list(pairwise(sorted({first + (last - first) * at // n for at in range(n + 1)})))


def _readings(stretches: list[_Stretch], case: Case, settings: Settings) -> list[Reading]:
    pieces, sure, readings = case.guesses.pieces, sure_repairs(case, settings), []
    known = {(0, len(pieces)), *(answer.reading.kept for answer in case.answered(Role.WINDOW))}
    intent = settings.intents[pieces[0].kind][0]
    prior = intent + settings.per_length * min(_length(case), settings.longest)
    for first, last in (one for one in dict.fromkeys(stretches) if one not in known):
        start, end = pieces[first].start, pieces[last - 1].end
        repairs = [one for one in sure if start <= one.start and one.end <= end]
        if first:
            repairs.append(pieces[0]._replace(end=start))
        if last < len(pieces):
            repairs.append(pieces[-1]._replace(start=end))
        readings.append(Reading(tuple(sorted(repairs)), prior, Role.WINDOW, (first, last)))
    return readings
