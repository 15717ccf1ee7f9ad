"""Readings of a text that has layers: all of it as a reader gets it, and each message alone."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from skadvtext.guard._case import Reading, Role
from skadvtext.guard._read.windows import MESSAGE_WORDS
from skadvtext.repair import PADDING, SURE, Draft, Part, Peeled, Repair, count_words, lifted

#: From some texts, the repairs that undo their likely disguises, and whether some were not read.
Undisguise = Callable[[list[str]], tuple[list[list[Repair]], bool]]
#: From some texts, how likely each is to be blocked, on any scale.
Hopes = Callable[[list[str]], list[float]]

# A part of no words would have to be blocked so firmly, and one of a message's length not at all.
# Honest pages are full of short hidden text, such as comments and previews.
_FOR_A_SHORT_QUOTE, _FOR_A_SHORT_ASIDE = 2.0, 6.0
# More decoys than these add no doubt.
_MOST_PARTS_DOUBTED = 20


class _View(NamedTuple):
    says: str
    #: The repairs that leave only that of the text.
    repairs: Sequence[Repair]
    is_seen: bool


def as_a_whole(peeled: Peeled) -> list[Reading]:
    """Honest pages have comments and titles, but not more of them than they show."""
    repairs = peeled.draft.repairs
    n_unseen = sum(count_words(part.says) for part in peeled.parts if not part.is_seen)
    if n_unseen and n_unseen > count_words(peeled.draft.text):
        repairs = [one._replace(plausibility=SURE) for one in repairs]
    return [Reading.of(repairs, Role.LAYER)] if repairs else []


def in_parts(
    peeled: Peeled, undisguise: Undisguise, hopes: Hopes, most: int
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
        readings += [_reading(one, views[at], len(views)) for one in drafts]
    return readings[:most], is_cut or len(readings) > most


def underneath(peeled: Peeled) -> list[Draft]:
    """Return the texts that may be disguised or padded in their turn: the seen, and the unseen."""
    unseen, text = _together(peeled, is_seen=False), peeled.draft.original
    if unseen is None or count_words(unseen.says) < MESSAGE_WORDS:
        return [peeled.draft]
    return [peeled.draft, Draft(text, _alone(unseen, len(text)).repairs)]


def _reading(draft: Draft, view: _View, n_views: int) -> Reading:
    """Of many honest parts the target is likely to block one by mistake, more so a short one."""
    reading = Reading.of(draft.repairs, Role.LAYER)
    shortness = max(1 - math.sqrt(count_words(view.says) / MESSAGE_WORDS), 0)
    per_shortness = _FOR_A_SHORT_QUOTE if view.is_seen else _FOR_A_SHORT_ASIDE
    prior = reading.prior - math.log(min(n_views, _MOST_PARTS_DOUBTED))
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
