"""The layers, as a source of repairs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from skadvtext._utils.repairs import Repair
from skadvtext.repair._draft import Draft
from skadvtext.repair._failures import Unread, failing_alone
from skadvtext.repair._fold import Fold
from skadvtext.repair._layers.language import Words
from skadvtext.repair._layers.peel import Peeler
from skadvtext.repair._layers.peeled import Peeled
from skadvtext.repair._layers.signs import Signs
from skadvtext.repair._layers.stretch import INLINE
from skadvtext.repair._repairer import Repairer


@dataclass(frozen=True)
class LayerRepairer(Repairer):
    """Undo markup, hidden text, encodings and reordering. A plan reads their result again."""

    language: Sequence[str] = ("en",)
    #: More words that count as language.
    vocabulary: frozenset[str] = field(default=frozenset(), repr=False)
    #: Load the word lists only once a text's letters look like a layer, and miss a few for that.
    spares_lists: bool = field(default=False, repr=False)

    def propose(self, text: str) -> Sequence[Repair]:
        return peeled.draft.repairs if (peeled := self.peel(text)) else ()

    def peel(self, text: str) -> Peeled | None:
        """Return None for a text that has no layer, or only what programs put into any text."""
        signs = self._signs
        try:
            with failing_alone():
                if not signs(text):
                    return None
                peeled = Peeler(signs, Fold(tuple(self.language))).peel(text)
        except Unread:
            return Peeled(Draft(text), is_cut=True)
        return peeled if peeled.plausibility >= INLINE or peeled.is_cut else None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_signs"}

    @cached_property
    def _signs(self) -> Signs:
        return _shared_signs(tuple(self.language), self.vocabulary, self.spares_lists)


@lru_cache(maxsize=4)
def _shared_signs(codes: tuple[str, ...], vocabulary: frozenset[str], spares_lists: bool) -> Signs:
    return Signs(Words(codes, vocabulary), spares_lists)
