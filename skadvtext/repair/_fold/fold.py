"""Put the fold's steps in order."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from skadvtext._utils.repairs import Repair
from skadvtext.repair._draft import Draft
from skadvtext.repair._fold.flags import without_regional_letters
from skadvtext.repair._fold.fonts import without_east_asian_forms, without_fonts
from skadvtext.repair._fold.hidden import without_hidden
from skadvtext.repair._fold.marks import without_marks
from skadvtext.repair._fold.pieces import SURE, WordCost
from skadvtext.repair._fold.scripts import into_own_scripts, katakana_into_han
from skadvtext.repair._kinds import verbatim_spans
from skadvtext.repair._languages import get_languages


@dataclass(frozen=True)
class Fold:
    codes: tuple[str, ...]
    tricks: Collection[str] = ("invisible", "lookalike")
    #: Where a word list is at hand, it settles what the look of a text leaves open: whether a
    #: hidden character is a space, and which of two letters a look-alike is.
    word_cost: WordCost | None = None

    def __call__(self, text: str) -> Draft:
        if text.isascii() and text.isprintable():
            return Draft(text)
        draft = self._folded(text)
        if not (draft.repairs and (spans := list(verbatim_spans(text)))):
            return draft
        kept = {at for span in spans for at in range(*span)}
        return Draft(text, [one for one in draft.repairs if not kept.issuperset(range(*one[:2]))])

    def _folded(self, text: str) -> Draft:
        draft = Draft(text)
        if "lookalike" in self.tricks:  # before the hidden characters that keep them apart are gone
            draft = draft.then(without_regional_letters(text), _sure)
        if "invisible" in self.tricks:
            repairs = without_hidden(draft.text, get_languages(self.codes), self.word_cost)
            draft = draft.then(sorted(repairs), _sure)
        if "lookalike" not in self.tricks or draft.text.isascii():
            return draft
        draft = draft.then(without_fonts(draft.text), _sure)
        draft = draft.then(without_east_asian_forms(draft.text), _sure)
        draft = draft.then(without_marks(draft.text, self.codes), _sure)
        draft = draft.then(katakana_into_han(draft.text, self.codes), _sure)
        return draft.then(into_own_scripts(draft.text, self.codes, self.word_cost), _sure)


def _sure(earlier: Sequence[Repair], new: Sequence[Repair]) -> tuple[float, str]:
    return SURE, (earlier or new)[0].kind
