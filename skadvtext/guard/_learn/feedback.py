"""What moderators decided: on which texts, and the spellings that the honest ones teach."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from skadvtext._utils.rows import check_rows
from skadvtext.guard._traffic import fingerprint
from skadvtext.repair import Repairer, is_deliberate, spelling_of, terms

_MAPPINGS, _SHARE_IN_ITS_TRAFFIC = Mapping | pd.Series, 0.9


@dataclass(frozen=True)
class Judged:
    #: Whether each text should be stopped.
    stops: Mapping[Any, bool] = field(default_factory=dict)
    #: For each sample, the fingerprints of its texts, which were drawn and not looked for.
    samples: tuple[frozenset[str], ...] = ()
    #: By a text's fingerprint, the names that a moderator chose for it to teach.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def verdicts(self) -> dict[str, bool]:
        return {fingerprint(text): stop for text, stop in self.stops.items()}

    @cached_property
    def sample(self) -> frozenset[str]:
        return frozenset[str]().union(*self.samples)

    def drawn_from(self, traffic: Iterable[str]) -> frozenset[str]:
        """Return the samples of this traffic. The texts of another's that recur in it are none."""
        keys = set(map(fingerprint, traffic)) if self.samples else set()
        own = (one for one in self.samples if len(one & keys) >= _SHARE_IN_ITS_TRAFFIC * len(one))
        return frozenset[str]().union(*own)

    def of_texts(self, editable_texts: Callable[[list[Any], str], list[str]]) -> Judged:
        """Return the same decisions, on the editable texts of each row."""
        verdicts, texts = self.verdicts, editable_texts(list(self.stops), "a decision")
        return replace(self, stops={text: verdicts[fingerprint(text)] for text in texts})


def check_judged(missed: Any, cleared: Any, reviewed: Any, names: Any) -> Judged:
    is_several = isinstance(reviewed, list) and all(isinstance(one, _MAPPINGS) for one in reviewed)
    drawn = [
        _check_mapping(one, "reviewed", "whether it should be stopped")
        for one in (reviewed if is_several else [reviewed])
    ]
    decided = [decision for one in drawn for decision in one]
    if odd := [stop for _, stop in decided if pd.isna(stop) is True or stop not in (0, 1)]:
        raise ValueError(
            f"reviewed must give each text True, if it should be stopped, or False: not {odd[0]!r}."
        )
    samples = tuple(frozenset(fingerprint(row) for row, _ in one) for one in drawn if one)
    for stop, argument, rows in ((True, "missed", missed), (False, "cleared", cleared)):
        decided += [(row, stop) for row in ([] if rows is None else check_rows(rows, argument))]
    first: dict[str, tuple[Any, bool]] = {}
    for row, stop in decided:
        if first.setdefault(fingerprint(row), (row, bool(stop)))[1] != stop:
            raise ValueError(
                f"{row!r:.80} is both missed and cleared, or reviewed otherwise. Keep one decision."
            )
    chosen = {
        fingerprint(row): tuple(check_rows([own] if isinstance(own, str) else own, "names"))
        for row, own in _check_mapping(names, "names", "the names that it teaches")
    }
    return Judged(dict(first.values()), samples, chosen)


def _check_mapping(given: Any, argument: str, value: str) -> list[tuple[Any, Any]]:
    if given is None:
        return []
    if not isinstance(given, _MAPPINGS):
        raise TypeError(f"{argument} must be a dict from each text to {value}, not {given!r:.80}.")
    items = list(given.items())
    rows = check_rows([row for row, _ in items], argument)
    return [(row, own) for row, (_, own) in zip(rows, items, strict=True)]


def with_cleared_spellings(reader: Any, judged: Judged, telling: Mapping[str, float]) -> Repairer:
    """Leave alone what was guessed at in cleared texts, but for plain disguises of a blocked word.

    Someone may quote such a disguise honestly, which must not let it through for everyone. The
    sample teaches no spelling: a slip among its hundred decisions would open a way in.
    """
    spellings, hiding = set[str](), set[str]()
    for text, stop in judged.stops.items():
        for guess in (
            () if stop or fingerprint(text) in judged.sample else reader.propose(str(text))
        ):
            is_blocked = any(telling.get(word, 0) >= 1 for word in terms(guess.replacement))
            (hiding if is_blocked and is_deliberate(guess) else spellings).add(
                spelling_of(guess, text)
            )
    return replace(reader, familiar=spellings - hiding) if spellings else reader
