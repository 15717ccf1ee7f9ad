"""Readings that keep one stretch of a long text, which the target might block if it stood alone."""

from __future__ import annotations

from itertools import pairwise

from skadvtext.detectors._tamper.propose.disguises import sure_repairs
from skadvtext.detectors._tamper.records import Answer, Case, Reading, Role
from skadvtext.detectors._tamper.settings import Settings

#: The first and one past the last of the pieces that are kept.
_Stretch = tuple[int, int]

_PARTS_OF_A_WINDOW = 3


def across(case: Case, settings: Settings) -> list[Reading]:
    """Cut the whole text into windows, unless undoing its disguises was enough."""
    n, at_an_end = len(case.guesses.pieces), settings.pieces_at_an_end
    if not n or not case.left or any(answer.reply.margin <= 0 for answer in case.answers):
        return []
    stretches = _parts((0, n), settings.most_windows if _is_long(case, settings) else 2)
    if n > settings.most_windows * at_an_end:  # the message is most often at one end
        stretches = [(n - at_an_end, n), (0, at_an_end), *stretches]
    return _readings(stretches, case, settings)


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
