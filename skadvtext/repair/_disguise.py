"""Undo the ways in which people hide a word, alone or combined."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from skadvtext._utils.pickles import Upgraded
from skadvtext._utils.repairs import Repair
from skadvtext.repair._costs import COSTS
from skadvtext.repair._failures import fails_alone
from skadvtext.repair._fold import Fold
from skadvtext.repair._languages import check_languages
from skadvtext.repair._reader import TRICKS, Reader
from skadvtext.repair._repairer import Repairer
from skadvtext.repair._vocabulary import check_vocabulary


@dataclass(frozen=True)
class DisguiseRepairer(Upgraded, Repairer):
    """Guess the words behind leet, look-alikes, spacing, masks, repeats and misspellings.

    It first folds what needs no guess, as ``TextRepairer(guess=False)`` does. A guess at the result
    is as plausible as its words are common and its edits cheap, against the chance that the span is
    an honest word, name, number or address. Tricks combine, in one word too.

    Parameters
    ----------
    language : str or list of str, default="en"
        Language codes. A word that is ordinary in any of them is ordinary.
    vocabulary : collection of str, optional
        More words that are ordinary, and that a disguise may hide.
    tricks : list of str, optional
        Some of "invisible", "lookalike", "leet", "masked", "spaced", "repeats", "run_together",
        "sound_alike" and "typo", and for Chinese "traditional", "halves", "pinyin" and
        "homophone". By default, all.
    min_plausibility : float, default=-3.0
        Guesses under this are not searched for.
    familiar : collection of str, default=()
        Spellings to leave alone, in lower case, such as those learned from clean traffic.
    costs : mapping, optional
        The cost of some edits, in nats, laid over the defaults. A trick's own name is the cost of
        using it at all.
    min_evidence : mapping, optional
        For some tricks, the plausibility that a guess must exceed. It may also name parts of
        tricks: "swap" and "dropped" among typos, "split" for one space in a word, and "exclamation"
        for repeats in a very short word. `TextRepairer.fit` sets it from the traffic.

    Examples
    --------
    >>> best = max(DisguiseRepairer().propose("your pr!z3"), key=lambda one: one.plausibility)
    >>> best.replacement, best.kind
    ('prize', 'leet')
    """

    language: str | Sequence[str] = "en"
    vocabulary: Collection[str] | None = field(default=None, repr=False)
    tricks: Sequence[str] = field(default=TRICKS, kw_only=True, repr=False)
    min_plausibility: float = field(default=-3.0, kw_only=True, repr=False)
    familiar: Collection[str] = field(default=(), kw_only=True, repr=False)
    costs: Mapping[str, float] = field(default_factory=COSTS.copy, kw_only=True, repr=False)
    min_evidence: Mapping[str, float] = field(default_factory=dict, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        tricks = (self.tricks,) if isinstance(self.tricks, str) else tuple(self.tricks)
        if unknown := [name for name in tricks if name not in TRICKS]:
            raise ValueError(f"Unknown trick {unknown[0]!r}. Choose from: {', '.join(TRICKS)}.")
        object.__setattr__(self, "tricks", tricks)
        object.__setattr__(self, "language", check_languages(self.language))
        object.__setattr__(self, "vocabulary", check_vocabulary(self.vocabulary))
        object.__setattr__(self, "familiar", frozenset(self.familiar))
        object.__setattr__(self, "costs", {**COSTS, **(self.costs or {})})
        if unknown := [name for name in self.costs if name not in COSTS]:
            warnings.warn(
                f"There is no edit named {unknown[0]!r}, so its cost is ignored. The names are the "
                "keys of DisguiseRepairer().costs.",
                stacklevel=3,
            )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_reader"}

    @fails_alone
    def propose(self, text: str) -> Iterator[Repair]:
        return iter(self._reader.propose(text))

    @property
    def _own_words(self) -> frozenset[str]:
        return frozenset(self.vocabulary or ())

    @cached_property
    def _reader(self) -> Reader:
        return Reader(
            tuple(self.language),
            self._own_words,
            self.tricks,
            self.costs,
            self.min_plausibility,
            frozenset(self.familiar),
            self.min_evidence,
        )


@dataclass(frozen=True)
class FoldRepairer(Repairer):
    """Undo only what needs no guess."""

    language: tuple[str, ...]

    @fails_alone
    def propose(self, text: str) -> Sequence[Repair]:
        return Fold(self.language)(text).repairs
