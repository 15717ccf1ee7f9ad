"""Readings of a text that has layers: all of it as a reader gets it, and each message alone."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

from skadvtext.detectors._tamper.records import Reading, Role
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.repair import PADDING, SURE, Draft, Part, Peeled, Repair, lifted

#: From a text, the repairs that undo its likely disguises.
Undisguise = Callable[[str], Sequence[Repair]]
#: From some texts, how likely each is to be blocked, on any scale.
Hopes = Callable[[list[str]], list[float]]


def as_a_whole(peeled: Peeled, settings: Settings) -> list[Reading]:
    repairs = peeled.draft.repairs
    return [Reading.of(repairs, Role.LAYER, settings)] if repairs else []


def in_parts(
    peeled: Peeled, undisguise: Undisguise, hopes: Hopes, most: int, settings: Settings
) -> tuple[list[Reading], bool]:
    """Return the most hopeful readings of the parts, and whether there are more than `most`.

    Decoys are told from a message by their looks, which costs no query.
    """
    text, parts = peeled.draft.original, _worth_asking(peeled)
    options = [_alone(part, len(text)) for part in parts]
    says = [part.says for part in parts]
    if cover := _without_parts(peeled):
        options.append(cover.repairs)
        says.append(cover.text)
    guesses = [undisguise(one) for one in says]
    plain = [Draft(one, repairs).text for one, repairs in zip(says, guesses, strict=True)]
    ranked = sorted(zip(hopes(plain), range(len(says)), strict=True), key=lambda one: -one[0])
    # Of many honest quotations, the target is likely to block one by mistake.
    doubt = settings.per_log_parts * math.log(len(says) or 1)
    readings = []
    for _, at in ranked[: most + 1]:
        draft = Draft(text, options[at])
        for own in (draft, *[lifted(draft, guesses[at])] * bool(guesses[at])):
            reading = Reading.of(own.repairs, Role.LAYER, settings)
            readings.append(reading._replace(prior=reading.prior - doubt))
    return readings[:most], len(readings) > most


def count_messages(peeled: Peeled) -> int:
    """Count the open text, and each part in it."""
    whole = peeled.draft.text.strip()
    return 1 + len({part[:2] for part in peeled.parts if part.is_seen and part.says != whole})


def _worth_asking(peeled: Peeled) -> list[Part]:
    """A message may also be cut into many parts, of a word or two each."""
    parts = list({part.says: part for part in peeled.parts}.values())
    whole = peeled.draft.text.strip()
    together = [_joined(some) for some in _by_visibility(peeled.parts) if len(some) > 1]
    return [part for part in (*together, *parts) if part.says != whole]


def _by_visibility(parts: Sequence[Part]) -> Iterable[list[Part]]:
    return (
        [one for one in parts if (one.is_seen, one.is_note) == (seen, False)] for seen in (1, 0)
    )


def _joined(parts: list[Part]) -> Part:
    says = " ".join(dict.fromkeys(part.says for part in sorted(parts)))
    return min(parts)._replace(end=max(part.end for part in parts), says=says)


def _alone(part: Part, length: int) -> Sequence[Repair]:
    repairs = (
        Repair(0, part.start, "", 0.0, PADDING),
        Repair(part.start, part.end, part.says, SURE, part.kind),
        Repair(part.end, length, "", 0.0, PADDING),
    )
    return [one for one in repairs if one.start < one.end]


def _without_parts(peeled: Peeled) -> Draft | None:
    """What was hidden may be filler, and the open text the message."""
    spans = {part[:2] for part in peeled.parts if part.is_seen}
    repairs = [
        one._replace(replacement=" ", kind=PADDING) if one[:2] in spans else one
        for one in peeled.draft.repairs
    ]
    draft = Draft(peeled.draft.original, repairs)
    return draft if draft.text.strip() and draft.text != peeled.draft.text else None
