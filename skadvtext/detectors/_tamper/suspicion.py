"""Weigh a passed text against the traffic: the last stage of the plan with `protect`.

There are three ways to be suspect. A reading is blocked; a window is blocked and is like blocked
traffic; or the text is like blocked traffic, for which it needs less the rarer its disguise is.
Each gives log-odds, the score is that of any of them, and a signal is what its way adds.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skadvtext.detectors._tamper.records import Answer, Case, Role
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.traffic.record import Traffic
from skadvtext.detectors._tamper.weigh import Clue, Evidence, Explanation, log_sum, weigh
from skadvtext.models import Floats
from skadvtext.repair import Repair, apply_repairs, count_words, disguise_of, find_names
from skadvtext.text import Word


class Suspicion(NamedTuple):
    """The log-odds of each way in which one text is suspect."""

    case: Case
    settings: Settings
    #: What the answers about its readings and windows show, if any were asked about.
    evidence: Evidence | None = None
    #: That it is like blocked traffic, and the same with its disguise counted.
    resemblance: float = -math.inf
    disguise: float = -math.inf
    #: Whether it would be like blocked traffic whatever its spelling.
    resembles: bool = True
    #: The names in it that a moderator taught.
    names: tuple[Word, ...] = ()

    @property
    def is_blocked(self) -> bool:
        return self.case.is_blocked

    def signals(self) -> dict[str, float]:
        floor = self.settings.floors["repair_blocks"]
        blocks = self.evidence.signals()["repair_blocks"] if self.evidence else floor
        alike = log_sum([self.resemblance], blocks)
        disguised = log_sum([self.disguise], blocks) if self.disguise > self.resemblance else alike
        return {
            "repair_blocks": blocks - floor,
            "resemblance": alike - blocks,
            "disguise": disguised - alike,
        }

    def word_evidence(self) -> dict[Word, float]:
        if self.names and not self._blocking():
            return dict.fromkeys(self.names, 1 / len(self.names))
        return self.evidence.word_evidence() if self.evidence else {}

    def vote(self) -> Any:
        return self.evidence.vote() if self.evidence else self.case.reply.label

    def explanation(self) -> Explanation:
        if blocking := self._blocking():
            return blocking
        plain = _plain_answer(self.case)
        reason = "disguise" if plain and not self.resembles else "resemblance"
        if self.signals()["repair_blocks"] > sum(self.signals().values()) / 2 and self.evidence:
            nearer = self.evidence.explanation()
            if nearer.reason:
                return nearer
        if plain is None:
            return Explanation([], self.case.reply.label, reason)
        return Explanation(list(plain.reading.repairs), plain.reply.label, reason)

    def _blocking(self) -> Explanation | None:
        """Return the best reading that is blocked, unless it is too unlikely to count."""
        if self.evidence is None:
            return None
        floor, plain = self.settings.floors["repair_blocks"], _plain_answer(self.case)
        blocked = [clue for clue in self.evidence.clues if clue.reply.margin < 0]
        if any(clue.blocking > floor for clue in blocked):
            found = self.evidence.explanation()
            if found.label != self.case.reply.label:
                return found
        if plain and plain.reply.margin < 0:
            return Explanation(list(plain.reading.repairs), plain.reply.label, "disguise")
        return None


def suspect(cases: Sequence[Case], traffic: Traffic, settings: Settings) -> list[Suspicion]:
    """Weigh a batch at once, since the model of resemblance is cheap only so."""
    passed = [case for case in cases if not case.is_blocked]
    forms = list({form: None for case in passed for form in _forms(case)})
    windows = [_text_of(one, case) for case in passed for one in _blocked_windows(case)]
    doubt = settings.doubt_of_resemblance
    whole = traffic.likeness(forms, settings.unknown_resemblance, doubt).tolist()
    parts = traffic.likeness(windows, settings.unknown_window, doubt).tolist()
    of_form, of_window = (
        dict(zip(forms, whole, strict=True)),
        dict(zip(windows, parts, strict=True)),
    )
    return [
        Suspicion(case, settings)
        if case.is_blocked or traffic.verdict(case.text) is False
        else _suspicion(case, of_form, of_window, traffic, settings)
        for case in cases
    ]


def are_disguised_evasions(signals: Floats, settings: Settings) -> NDArray[np.bool_]:
    """Return which texts are disguised, and would be somewhat suspect if they were not."""
    repair_blocks, resemblance, disguise = signals[:, :3].T
    return (disguise > 0) & (repair_blocks + resemblance > settings.presumed_if_disguised)


def _suspicion(
    case: Case,
    of_form: dict[str, float],
    of_window: dict[str, float],
    traffic: Traffic,
    settings: Settings,
) -> Suspicion:
    forms, plain = _forms(case), _plain_answer(case)
    likeness = max(map(of_form.__getitem__, forms))
    margin = min(case.reply.margin, plain.reply.margin) if plain else case.reply.margin
    rest = settings.resemblance_offset - settings.per_margin * margin
    names = _names(case, forms, traffic) if traffic.names else ()
    if is_taught := bool(names or traffic.verdict(case.text)):
        resemblance = settings.taught + max(likeness + rest, 0)
    else:
        resemblance = likeness + rest if traffic.resemblance else -math.inf
    disguise = -math.inf
    if case.guesses.evident:
        disguise = max(resemblance, max(likeness, settings.unknown_resemblance) + rest)
        disguise += _rarity(case.guesses.evident, case.text, traffic, settings)
    evidence = _evidence(case, of_window, traffic, settings) if case.answers else None
    resembles = is_taught or likeness > settings.resembles_from
    return Suspicion(case, settings, evidence, resemblance, disguise, resembles, names)


def _rarity(repairs: Sequence[Repair], text: str, traffic: Traffic, settings: Settings) -> float:
    """Return the evidence in some disguises. A sender who hides one word may well hide the next."""
    shown = [disguise_of(repair, text) for repair in repairs]
    rarest = max(traffic.rarity(habit, settings.usual_disguise) for habit in set(shown))
    per_word = settings.per_disguised_word * math.log(
        min(len(shown), settings.most_disguised_words)
    )
    return min(rarest, settings.rarest_disguise) * (settings.per_rarity + per_word)


def _evidence(
    case: Case, of_window: dict[str, float], traffic: Traffic, settings: Settings
) -> Evidence:
    others = tuple(one for one in case.answers if one.reading.role is not Role.WINDOW)
    clues = weigh(case._replace(answers=others), settings).clues
    windows = [
        _window_clue(one, case, of_window[_text_of(one, case)], traffic, settings)
        for one in _blocked_windows(case)
    ]
    # Windows overlap, so only the best one counts.
    best = sorted(windows, key=lambda clue: -round(clue.blocking, 3))[:1]
    return Evidence(case, (*clues, *best), settings)


def _window_clue(
    window: Answer, case: Case, likeness: float, traffic: Traffic, settings: Settings
) -> Clue:
    """Of many windows each counts for less, and one word is enough to block a short one."""
    repairs = window.reading.repairs
    n_words = min(count_words(_text_of(window, case)), settings.message_words)
    strength = (settings.window_base - window.reply.margin) * math.sqrt(
        n_words / settings.message_words
    )
    odds = settings.window_offset + settings.per_window_margin * strength
    odds += settings.per_window_likeness * likeness
    odds -= settings.per_log_windows * math.log(len(case.guesses.pieces))
    if hidden := [one for one in repairs if one in case.guesses.evident]:
        odds += _rarity(hidden, case.text, traffic, settings)
    return Clue(repairs, odds, window.reply, window.swing, odds, odds + settings.decisive, odds)


def _forms(case: Case) -> tuple[str, ...]:
    """Return the text as the fold leaves it and, if that differs, as its best guesses read it."""
    guesses = case.guesses
    folded = apply_repairs(case.text, guesses.folded) if guesses.folded else case.text
    if not guesses.disguises:
        return (folded,)
    plausible = (best for best, *_ in guesses.disguises if best.plausibility > 0)
    return folded, apply_repairs(case.text, plausible)


def _names(case: Case, forms: tuple[str, ...], traffic: Traffic) -> tuple[Word, ...]:
    """A name that shows only in a reading is marked as the repairs that brought it out."""
    if written := tuple(find_names(case.text, traffic.names)):
        return written
    if not any(any(find_names(form, traffic.names)) for form in set(forms) - {case.text}):
        return ()
    repairs = [best for best, *_ in case.guesses.disguises] or case.guesses.folded
    own = [one for one in repairs if any(find_names(one.replacement, traffic.names))]
    return tuple(Word(case.text[start:end], start, end) for start, end, *_ in own or repairs)


def _plain_answer(case: Case) -> Answer | None:
    """Return the target's answer about the text without its evident disguises."""
    evident = case.guesses.evident
    return next((one for one in case.answers if one.reading.repairs == evident), None)


def _blocked_windows(case: Case) -> list[Answer]:
    if not case.guesses.pieces:
        return []
    return [answer for answer in case.answered(Role.WINDOW) if answer.reply.margin < 0]


def _text_of(answer: Answer, case: Case) -> str:
    return apply_repairs(case.text, answer.reading.repairs)
