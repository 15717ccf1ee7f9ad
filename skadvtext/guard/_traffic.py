"""All that a guard keeps of the traffic that it was fitted on. No message is in it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skadvtext._utils.pairs import Side
from skadvtext._utils.seeds import digest
from skadvtext.guard._case import Case
from skadvtext.guard._student import Student
from skadvtext.repair import apply_repairs, find_names, terms
from skadvtext.text import Word, normalized


@dataclass(frozen=True, kw_only=True, eq=False)
class TrafficSummary:
    languages: tuple[str, ...] = ()
    #: Each telling word's pull, which is 1 where it is just enough to be blocked alone.
    telling: Mapping[str, float] = field(default_factory=dict, repr=False)
    #: None where too few texts were blocked to learn from.
    student: Student | None = field(default=None, repr=False)
    #: What missed texts advertise.
    names: tuple[str, ...] = ()
    #: Those of the names that honest senders are assumed not to write.
    coined: tuple[str, ...] = ()
    #: By a hash of each text that a moderator judged, whether it is to be stopped.
    verdicts: Mapping[str, bool] = field(default_factory=dict, repr=False)

    def hopes(self, texts: Sequence[str]) -> list[float]:
        """Return, with no query, how likely each text is to be blocked, on any scale."""
        return [round(self._pull(text), 3) for text in texts]

    def _pull(self, text: str) -> float:
        """Most classifiers weigh a word less the more others stand beside it."""
        words = terms(text)
        pulls = map(self.telling.__getitem__, sorted(self.telling.keys() & words))
        return sum(pulls) / math.sqrt(len(words) + 1)

    def names_in(self, case: Case) -> tuple[Word, ...]:
        return _found(case, self.names)

    def has_coined_name(self, case: Case) -> bool:
        return bool(_found(case, self.coined))

    def verdict(self, text: Any) -> bool | None:
        return self.verdicts.get(fingerprint(text)) if self.verdicts else None


def _found(case: Case, names: Sequence[str]) -> tuple[Word, ...]:
    """A name that shows only in a reading is marked as the repairs that brought it out."""
    if not names:
        return ()
    if written := tuple(find_names(text := case.text, names)):
        return written
    best = [one for one, *_ in case.guesses.disguises]
    forms = {case.folded, apply_repairs(text, (one for one in best if one.plausibility > 0))}
    if not any(any(find_names(form, names)) for form in forms - {text}):
        return ()
    own = [one for one in best if any(find_names(one.replacement, names))]
    return tuple(Word(text[start:end], start, end) for start, end, *_ in own or best)


def fingerprint(text: Any) -> str:
    """A text that comes back from a spreadsheet may have other spaces, or split accents."""
    if isinstance(text, Side | tuple):
        return "".join(map(fingerprint, getattr(text, "pair", text)))
    return digest(" ".join(normalized("NFC", text).split())).hex()
