"""A text with its layers undone, and the way back to the original."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from skadvtext._utils.repairs import Repair
from skadvtext.repair._draft import Draft
from skadvtext.repair._layers.stretch import INLINE, LAYER_KINDS, LAYOUT, ROUTINE, Use


class Part(NamedTuple):
    """A stretch with a message of its own, which the rest of the text may be there to cover."""

    start: int
    end: int
    says: str
    kind: str
    use: Use

    @property
    def is_seen(self) -> bool:
        """Whether the text, once it is read, has it."""
        return self.use not in (Use.ASIDE, Use.NOTE)

    @property
    def is_note(self) -> bool:
        return self.use is Use.NOTE


class Peeled(NamedTuple):
    """The text as a reader gets it. All spans are of the original."""

    draft: Draft
    parts: tuple[Part, ...] = ()
    #: Whether layers were left unread.
    is_cut: bool = False

    @property
    def plausibility(self) -> float:
        """That of its most deliberate layer."""
        unchanged = INLINE if self.parts else ROUTINE
        return max([unchanged, *(one.plausibility for one in self.draft.repairs)])


def lifted(draft: Draft, repairs: Sequence[Repair]) -> Draft:
    """Return the draft after repairs of its text. One inside a deliberate layer takes its name."""
    if repairs and not draft.repairs:
        return Draft(draft.original, sorted(repairs))
    return draft.then(sorted(repairs), _combine)


def _combine(earlier: Sequence[Repair], new: Sequence[Repair]) -> tuple[float, str]:
    both = [*earlier, *new]
    deliberate = [one.kind for one in both if one.plausibility > LAYOUT]
    return max(one.plausibility for one in both), first_kind(deliberate or [new[0].kind])


def first_kind(kinds: Sequence[str]) -> str:
    """Return the outermost kind that is a reason."""
    return next((kind for kind in kinds if kind in LAYER_KINDS), kinds[0])
