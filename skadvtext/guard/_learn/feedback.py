"""What moderators teach: the names in missed texts, and the spellings of cleared ones."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from skadvtext._utils.pairs import editable_fields, row_of, sides_of
from skadvtext._utils.rows import check_rows
from skadvtext.guard._traffic import fingerprint
from skadvtext.repair import (
    DisguiseRepairer,
    Repairer,
    apply_repairs,
    best_apart,
    find_names,
    is_deliberate,
    names_in,
    spelling_of,
    terms,
)

# A name may look like a slip, or like several words, so only these tricks are undone to find it.
_PLAIN_TRICKS = ("invisible", "lookalike", "leet", "spaced", "traditional")


class Judged(NamedTuple):
    """Texts that should have been stopped, and texts that were flagged wrongly."""

    missed: tuple[Any, ...] = ()
    cleared: tuple[Any, ...] = ()


def check_judged(missed: Any, cleared: Any) -> Judged:
    judged = {
        name: () if texts is None else tuple(dict.fromkeys(check_rows(texts, name)))
        for name, texts in (("missed", missed), ("cleared", cleared))
    }
    stopped, passed = (sides_of(rows, editable_fields(rows, "second")) for rows in judged.values())
    marks = set(map(fingerprint, stopped))
    if both := [row_of(text) for text in passed if fingerprint(text) in marks]:
        raise ValueError(f"{both[0]!r:.80} is both missed and cleared. Keep it in one of them.")
    return Judged(**judged)


def verdicts(judged: Judged) -> dict[str, bool]:
    stopped = {fingerprint(text): True for text in judged.missed}
    return stopped | {fingerprint(text): False for text in judged.cleared}


def taught_names(judged: Judged, passed: Sequence[str], codes: tuple[str, ...]) -> tuple[str, ...]:
    """Return the names in the missed texts that no cleared text has."""
    if not judged.missed:
        return ()
    reader = DisguiseRepairer(codes, tricks=_PLAIN_TRICKS, min_plausibility=0.0)
    counts = Counter(word for text in passed for word in set(terms(text)))
    # A missed text is among the passed, and no evidence that its own words are usual.
    shares = {word: (n - 1) / len(passed) for word, n in counts.items()}
    as_written = Counter(word for text in passed for word in set(re.findall(r"\w+", text)))
    lower_case = {word for word, n in counts.items() if 2 * as_written[word] > n}
    names = set[str]()
    for text in map(str, judged.missed):
        names |= names_in(text, best_apart(reader.propose(text)), codes, shares, lower_case)
    for text in map(str, judged.cleared):
        plain = apply_repairs(text, best_apart(reader.propose(text)))
        names = {name for name in names if not any(find_names(plain, [name]))}
    return tuple(sorted(names))


def with_cleared_spellings(reader: Any, judged: Judged, telling: Mapping[str, float]) -> Repairer:
    """Leave alone what was guessed at in cleared texts, but for plain disguises of a blocked word.

    Someone may quote such a disguise honestly, which must not let it through for everyone.
    """
    spellings, hiding = set[str](), set[str]()
    for text in map(str, judged.cleared):
        for guess in reader.propose(text):
            is_blocked = any(telling.get(word, 0) >= 1 for word in terms(guess.replacement))
            (hiding if is_blocked and is_deliberate(guess) else spellings).add(
                spelling_of(guess, text)
            )
    return replace(reader, familiar=spellings - hiding) if spellings else reader
