"""Weigh a passed text against the traffic: the last stage of the plan with `protect`.

There are four ways to be suspect. A reading is blocked; a window is blocked, and is like blocked
traffic; the text is like blocked traffic; or it is less so, but has a disguise that is rare here.
Each gives log-odds, the score is that of any of them, and a signal is what its way adds.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from skadvtext.detectors._tamper.records import Answer, Case, Role
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.traffic.record import Traffic
from skadvtext.detectors._tamper.weigh import Clue, Evidence, Explanation, log_sum, weigh
from skadvtext.repair import LINK, Repair, apply_repairs, count_words, disguise_of, find_names
from skadvtext.text import Word

SIGNALS = ("repair_blocks", "padding", "resemblance", "disguise")


class Suspicion(NamedTuple):
    """The log-odds of each way in which one text is suspect."""

    case: Case
    settings: Settings
    #: In the order of `SIGNALS`.
    odds: tuple[float, ...] = (-math.inf,) * len(SIGNALS)
    #: What the answers about its readings and windows show, if any were asked about.
    evidence: Evidence | None = None
    #: Whether it would be like blocked traffic whatever its spelling.
    resembles: bool = True
    #: The names in it that a moderator taught.
    names: tuple[Word, ...] = ()

    @property
    def is_blocked(self) -> bool:
        return self.case.is_blocked

    @property
    def is_cut(self) -> bool:
        return self.case.is_cut

    def signals(self) -> dict[str, float]:
        floor = so_far = self.settings.floors["repair_blocks"]
        added = {}
        for name, odds in zip(SIGNALS, self.odds, strict=True):
            added[name] = math.log1p(math.exp(odds - so_far)) if odds > floor else 0.0
            so_far += added[name]
        return added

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
        reason = "disguise" if self.case.guesses.evident and not self.resembles else "resemblance"
        if self.evidence and self.odds[0] == max(self.odds):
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
    forms = [
        () if case.is_blocked or traffic.verdict(case.sent) is False else _forms(case)
        for case in cases
    ]
    windows = (
        _text_of(one, case) for case in cases if case.answers for one in _blocked_windows(case)
    )
    of_form = traffic.likeness(chain(*forms), settings.unknown_resemblance, settings)
    of_window = traffic.likeness(windows, settings.unknown_window, settings)
    return [
        _suspicion(case, own, of_form, of_window, traffic, settings)
        if own
        else Suspicion(case, settings)
        for case, own in zip(cases, forms, strict=True)
    ]


def _suspicion(
    case: Case,
    forms: tuple[str, ...],
    of_form: dict[str, float],
    of_window: dict[str, float],
    traffic: Traffic,
    settings: Settings,
) -> Suspicion:
    likeness, margin = max(of_form[forms[0]], of_form[forms[-1]]), case.reply.margin
    if case.guesses.evident and (plain := _plain_answer(case)):
        margin = min(margin, plain.reply.margin)
    rest = settings.resemblance_offset - settings.per_margin * margin
    resemblance = likeness + rest if traffic.resemblance and not case.is_cover else -math.inf
    names = _names(case, forms, traffic) if traffic.names else ()
    if is_taught := bool(names or traffic.verdict(case.sent)):
        resemblance = settings.taught + max(resemblance, 0)
    disguise = repair_blocks = padding = -math.inf
    if case.guesses.evident:
        disguise = max(resemblance, settings.unknown_resemblance + rest)
        disguise += _rarity(case.guesses.evident, case.text, traffic, settings)
    evidence = None
    if case.answers:
        others = tuple(one for one in case.answers if one.reading.role is not Role.WINDOW)
        clues = weigh(case._replace(answers=others), settings).clues
        window = _best_window(case, of_window, traffic, settings)
        floor = settings.floors["repair_blocks"]
        repair_blocks = log_sum([one.blocking for one in clues if one.blocking > floor])
        padding = log_sum([one.blocking for one in window])
        evidence = Evidence(case, (*clues, *window), settings)
    resembles = is_taught or likeness > settings.resembles_from
    odds: tuple[float, ...] = repair_blocks, padding, resemblance, disguise
    if case.has_two_messages:
        odds = tuple(one - settings.for_two_messages for one in odds)
    return Suspicion(case, settings, odds, evidence, resembles, names)


def _rarity(repairs: Sequence[Repair], text: str, traffic: Traffic, settings: Settings) -> float:
    """Return the evidence in some disguises. A sender who hides one word may well hide the next."""
    shown = [disguise_of(repair, text) for repair in repairs]
    rarest = max(traffic.rarity(habit, settings.usual_disguise) for habit in set(shown))
    per_word = settings.per_disguised_word * math.log(
        min(len(shown), settings.most_disguised_words)
    )
    for_a_mix = settings.per_further_habit * (min(len(set(shown)), settings.most_habits) - 1)
    return min(rarest, settings.rarest_disguise) * (settings.per_rarity + per_word) + for_a_mix


def _best_window(
    case: Case, of_window: dict[str, float], traffic: Traffic, settings: Settings
) -> list[Clue]:
    """Windows overlap, so only the best one counts."""
    windows = [
        _window_clue(one, case, of_window[_text_of(one, case)], traffic, settings)
        for one in _blocked_windows(case)
    ]
    return sorted(windows, key=lambda clue: -round(clue.blocking, 3))[:1]


def _window_clue(
    window: Answer, case: Case, likeness: float, traffic: Traffic, settings: Settings
) -> Clue:
    """Of many windows each counts for less, and one word is enough to block a short one."""
    repairs = window.reading.repairs
    n_words = min(count_words(_text_of(window, case)), settings.message_words)
    lead = settings.window_base - settings.window_sureness * window.reply.margin
    strength = lead * math.sqrt(n_words / settings.message_words)
    odds = settings.window_offset + settings.per_window_margin * strength
    odds += settings.per_window_likeness * likeness
    odds -= settings.per_log_windows * math.log(len(case.guesses.pieces))
    odds += settings.per_shortness * min(
        case.guesses.pieces[0].plausibility - settings.padded_length, 0
    )
    if LINK.search(_text_of(window, case)):
        odds -= settings.for_a_link
    if hidden := sorted(set(repairs) & set(case.guesses.evident)):
        odds += _rarity(hidden, case.text, traffic, settings)
    weakening = odds + 2 * math.log(max(window.swing, settings.smallest_margin))
    return Clue(repairs, odds, window.reply, window.swing, odds, weakening, odds)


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
    return [answer for answer in case.answered(Role.WINDOW) if answer.reply.margin < 0]


def _text_of(answer: Answer, case: Case) -> str:
    return apply_repairs(case.text, answer.reading.repairs)
