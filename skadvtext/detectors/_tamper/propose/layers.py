"""Readings of a text that has layers: all of it as a reader gets it, and each message alone."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from skadvtext.detectors._tamper.records import Reading, Role
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.repair import PADDING, SURE, Draft, Part, Peeled, Repair, count_words, lifted

#: From some texts, the repairs that undo their likely disguises, and whether some were not read.
Undisguise = Callable[[list[str]], tuple[list[list[Repair]], bool]]
#: From some texts, how likely each is to be blocked, on any scale.
Hopes = Callable[[list[str]], list[float]]


class _View(NamedTuple):
    says: str
    #: The repairs that leave only that of the text.
    repairs: Sequence[Repair]
    is_seen: bool


def as_a_whole(peeled: Peeled, settings: Settings) -> list[Reading]:
    repairs = peeled.draft.repairs
    return [Reading.of(repairs, Role.LAYER, settings)] if repairs else []


def in_parts(
    peeled: Peeled, undisguise: Undisguise, hopes: Hopes, most: int, settings: Settings
) -> tuple[list[Reading], bool]:
    """Return the most hopeful readings of the parts, and whether some are left out.

    Decoys are told from a message by their looks, which costs no query.
    """
    views, text = _views(peeled), peeled.draft.original
    guesses, is_cut = undisguise([view.says for view in views])
    plain = [Draft(view.says, own).text for view, own in zip(views, guesses, strict=True)]
    hope, unseen = hopes(plain), _together(peeled, is_seen=False)
    # All that is unseen goes first, since its reply is needed to look further into it.
    ranked = sorted(
        range(len(views)), key=lambda at: (not unseen or views[at].says != unseen.says, -hope[at])
    )
    readings = []
    for at in ranked[: most + 1]:
        draft = Draft(text, views[at].repairs)
        drafts = [draft, lifted(draft, guesses[at])] if guesses[at] else [draft]
        readings += [_reading(one, views[at], len(views), settings) for one in drafts]
    return readings[:most], is_cut or len(readings) > most


def underneath(peeled: Peeled, settings: Settings) -> list[Draft]:
    """Return the texts that may be disguised or padded in their turn: the seen, and the unseen."""
    unseen, text = _together(peeled, is_seen=False), peeled.draft.original
    if unseen is None or count_words(unseen.says) < settings.message_words:
        return [peeled.draft]
    return [peeled.draft, Draft(text, _alone(unseen, len(text)).repairs)]


def quotes_a_message(peeled: Peeled) -> bool:
    whole = peeled.draft.text.strip()
    return any(part.is_seen and part.says != whole for part in peeled.parts)


def _reading(draft: Draft, view: _View, n_views: int, settings: Settings) -> Reading:
    """Of many honest parts the target is likely to block one by mistake, more so a short one."""
    reading = Reading.of(draft.repairs, Role.LAYER, settings)
    shortness = max(1 - math.sqrt(count_words(view.says) / settings.message_words), 0)
    per_shortness = settings.for_a_short_quote if view.is_seen else settings.for_a_short_aside
    prior = reading.prior - settings.per_log_parts * math.log(
        min(n_views, settings.most_parts_doubted)
    )
    return reading._replace(prior=prior, firmness=per_shortness * shortness)


def _views(peeled: Peeled) -> list[_View]:
    """A message may also be cut into many parts, of a word or two each."""
    together = [_together(peeled, is_seen) for is_seen in (True, False)]
    parts = {part.says: part for part in (*peeled.parts, *together) if part}
    parts.pop(peeled.draft.text.strip(), None)
    views = [_alone(part, len(peeled.draft.original)) for part in parts.values()]
    return views + _without_parts(peeled)


def _together(peeled: Peeled, is_seen: bool) -> Part | None:
    parts = sorted(one for one in peeled.parts if one.is_seen == is_seen and not one.is_note)
    if not parts:
        return None
    says = " ".join(dict.fromkeys(part.says for part in parts))
    return parts[0]._replace(end=max(part.end for part in parts), says=says)


def _alone(part: Part, length: int) -> _View:
    repairs = (
        Repair(0, part.start, "", 0.0, PADDING),
        Repair(part.start, part.end, part.says, SURE, part.kind),
        Repair(part.end, length, "", 0.0, PADDING),
    )
    return _View(part.says, [one for one in repairs if one.start < one.end], part.is_seen)


def _without_parts(peeled: Peeled) -> list[_View]:
    """What was hidden may be filler, and the open text the message."""
    spans = {part[:2] for part in peeled.parts if part.is_seen}
    repairs = [
        one._replace(replacement=" ", kind=PADDING) if one[:2] in spans else one
        for one in peeled.draft.repairs
    ]
    says = Draft(peeled.draft.original, repairs).text
    return [_View(says, repairs, True)] if says.strip() and says != peeled.draft.text else []
