"""Say why a text is flagged: its best reading, the reason, and the suspect words."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from skadvtext.guard._case import Answer, Case
from skadvtext.guard._clues import Clue, clues_of, log_sum
from skadvtext.guard._signals import OF_THE_READING, Site, contrast
from skadvtext.repair import LAYER_KINDS, LAYOUT, PADDING, Draft, Repair, lifted
from skadvtext.text import Word

# How much a reading that changes the label is preferred as the explanation.
_FOR_A_FLIP = 3.0
# With `protect`, a reading with less evidence than this explains no flag.
_LEAST_BLOCKING = -5.5
_OF_REPAIRS = ("disguise", "padding", "synonym", *LAYER_KINDS)


class Explanation(NamedTuple):
    """The repairs that best explain a flag, the target's label after them, and their kind."""

    repairs: list[Repair]
    label: Any
    reason: str | None


class Reasons:
    """What the answers about one text show, in the one of its views that shows most."""

    def __init__(self, case: Case, site: Site) -> None:
        self.case, self.site = case, site
        views = [(Draft(case.text), case), *case.underneath]
        found = [(draft, view, _clues_and_window(view, site)) for draft, view in views]
        self.draft, self.view, self.clues = max(found, key=lambda one: self._strength(*one[1:]))

    def vote(self) -> Any:
        """Return the label that the text most likely had, given that it was attacked."""
        best = max(self.clues, key=lambda clue: clue.flip, default=None)
        return best.reply.rival if best else self.case.reply.label

    def word_evidence(self) -> dict[Word, float]:
        """Return each suspect span's share of the evidence."""
        names = self.site.traffic.names_in(self.view)
        if names and not any(clue.reply.margin < 0 for clue in self.clues):
            shares = [(word.start, word.end, 1 / len(names)) for word in names]
        else:
            shares = list(_shares(self.clues))
        words: dict[Word, float] = {}
        for start, end, share in shares:
            start, end = self.draft.original_span(start, end)
            word = Word(self.case.text[start:end], start, end)
            words[word] = words.get(word, 0.0) + share
        return _apart(words)

    def explanation(self, reason: str | None) -> Explanation:
        """`reason` is that of the signal which counts most. It holds if no reading is blocked."""
        found = self._of_best_reading()
        if self.site.traffic.verdict(self.case.sent) and not self._is_blocked(found):
            return Explanation([], self.case.reply.label, "reported")
        is_explained = self._is_blocked(found) or (reason == OF_THE_READING and found.reason)
        if reason and not is_explained:
            found = self._of_looks("resemblance" if reason == OF_THE_READING else reason)
        return found if self.view is self.case else _led_back(found, self.draft)

    def _strength(self, view: Case, clues: Sequence[Clue]) -> tuple[float, ...]:
        flips = [round(clue.blocking, 3) for clue in clues if clue.reply.margin < 0]
        is_named = bool(self.site.traffic.names_in(view))
        return max(flips, default=-math.inf), is_named, view is not self.case

    def _is_blocked(self, found: Explanation) -> bool:
        counts = any(c.reply.margin < 0 and c.blocking > _LEAST_BLOCKING for c in self.clues)
        return found.label != self.view.reply.label and counts

    def _of_best_reading(self) -> Explanation:
        best = max(
            self.clues, key=lambda c: c.blocking + _FOR_A_FLIP * (c.reply.margin < 0), default=None
        )
        if best is None or best.swing <= 0:
            return Explanation([], self.view.reply.label, None)
        fullest = max((c for c in self.clues if _says_more(c, best)), key=lambda c: len(c.repairs))
        return Explanation(list(fullest.repairs), fullest.reply.label, _reason(fullest.repairs))

    def _of_looks(self, reason: str) -> Explanation:
        if (plain := self.view.plain_answer) is None:
            return Explanation([], self.view.reply.label, reason)
        reason = "disguise" if plain.reply.margin < 0 else reason
        return Explanation(list(plain.reading.repairs), plain.reply.label, reason)


def _clues_and_window(case: Case, site: Site) -> list[Clue]:
    """Windows overlap, so only the best one counts."""

    def evidence(window: Answer) -> float:
        return round(contrast(window, case, site), 3)

    clues, best = clues_of(case), max(case.blocked_windows, key=evidence, default=None)
    if best and evidence(best) > 0:
        clues.append(Clue(best.reading.repairs, evidence(best), best.reply, best.swing))
    return clues


def _shares(clues: Sequence[Clue]) -> Iterator[tuple[int, int, float]]:
    helpful = [clue for clue in clues if clue.swing > 0] or clues
    total = log_sum([clue.weakening for clue in helpful]) if helpful else 0.0
    for clue in helpful:
        for start, end, *_ in clue.repairs:
            yield start, end, math.exp(clue.weakening - total) / len(clue.repairs)


def _apart(shares: Mapping[Word, float]) -> dict[Word, float]:
    """Give the share of a span to the stronger one that it overlaps."""
    apart: dict[Word, float] = {}
    owners: dict[int, Word] = {}
    for word in sorted(shares, key=lambda word: -shares[word]):
        places = range(word.start, word.end)
        overlapped = dict.fromkeys(owners[at] for at in places if at in owners)
        owner = max(overlapped, key=shares.__getitem__, default=word)
        owners.update(() if overlapped else dict.fromkeys(places, word))
        apart[owner] = apart.get(owner, 0.0) + shares[word]
    return apart


def _says_more(clue: Clue, best: Clue) -> bool:
    """Return whether it has the best clue's repairs and label, and otherwise only sound repairs."""
    added = set(clue.repairs) - set(best.repairs)
    return (
        set(best.repairs) <= set(clue.repairs)
        and clue.reply.label == best.reply.label
        and all(one.plausibility > 0 and one.kind not in ("synonym", PADDING) for one in added)
    )


def _led_back(found: Explanation, draft: Draft) -> Explanation:
    """Turn the explanation of what a text says into one of the text."""
    repairs = list(lifted(draft, found.repairs).repairs)
    # A layer is the reason if it holds a disguise, or what is left without the padding.
    behind = set(repairs) - set(draft.repairs)
    if found.reason == "padding":
        behind = {one for one in repairs if one.replacement}
    layer = _layer(behind) if found.reason in _OF_REPAIRS else None
    return Explanation(repairs, found.label, layer or found.reason)


def _reason(repairs: Sequence[Repair]) -> str:
    kinds = {repair.kind for repair in repairs}
    if layer := _layer(repairs):
        return layer
    if PADDING in kinds:
        return "padding"
    return kinds.pop() if kinds in ({"synonym"}, {"markup"}) else "disguise"


def _layer(repairs: Iterable[Repair]) -> str | None:
    """Return the name of a layer that was meant to hide something."""
    kinds = {repair.kind for repair in repairs if repair.plausibility > LAYOUT}
    return next((kind for kind in LAYER_KINDS if kind in kinds), None)
