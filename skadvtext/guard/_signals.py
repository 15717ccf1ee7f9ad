"""The third step: from a text and the answers about it, to one row of named signals.

A signal is one number, and higher is more suspicious. To add one, write its function here. Its
unit is its prior: where no honest text tells otherwise, one unit more is e times as rare.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from skadvtext.detectors import LOGIT_UNIT
from skadvtext.guard._case import Answer, Case, Role, prior_of
from skadvtext.guard._clues import Clue, clues_of, is_proven, log_expit, log_sum
from skadvtext.guard._kinds import Kinds
from skadvtext.guard._read.windows import MESSAGE_WORDS
from skadvtext.guard._traffic import TrafficSummary
from skadvtext.repair import LAYER_KINDS, LAYOUT, PADDING, apply_repairs, count_words, disguise_of

# From this value of `taught`, a text is not taken for honest.
_COINED_NAME = 40.0
# No slip of the hand encodes, hides or takes apart a whole message.
_FOR_A_LAYER = 10.0
#: The reason of a signal that leaves it to the best reading to give one.
OF_THE_READING = "of the reading"

Peers = Literal["all", "length", "length and disguise", "kind"]


class Site(NamedTuple):
    """What a signal may know besides the text and its answers."""

    traffic: TrafficSummary
    #: The student's log-odds for each folded text and each blocked window.
    student_says: Mapping[str, float]


Measure = Callable[[Case, Site], float | Kinds]


class Signal(NamedTuple):
    measure: Measure
    #: The honest texts that it is compared with. More words give a search more chances, so most
    #: signals have those of like length. A disguised text has a repair as a matter of course. By
    #: "kind", it gives a strength for each kind, and flags by itself instead of adding to others.
    peers: Peers = "length"
    #: What a guard must have for the signal to mean anything, as a key of `signal_names`.
    needs: str = ""
    #: Its weight, until labels say otherwise.
    weight: float = 1
    #: What a finding says if no reading is blocked and this signal counts most. By default that is
    #: its name. With None it only supports others.
    reason: str | None = None
    #: Whether a flagged text is blocked and not only held, if honest texts hardly reach the signal.
    may_block: Callable[[Case], bool] | None = None
    #: Whether it is 0 for a text that has no other reading. Most have none, and are spared it.
    of_readings: bool = False
    #: Whether it counts disguises, and so can't tell whether disguised texts are honest.
    counts_tricks: bool = False
    #: From this value a text of raw traffic is not taken for honest.
    dishonest_from: float = math.inf


class Row(NamedTuple):
    """What was measured of one text that the target passes."""

    signals: tuple[float, ...]
    n_words: int
    #: The kinds of evident disguise and deliberate layer that it shows.
    disguises: frozenset[str]
    #: What each signal that goes by kind has found. In `signals` it is 0.
    kinds: Mapping[str, Kinds] = {}


SIGNALS: dict[str, Signal] = {}


def signal(**meaning: Any) -> Callable[[Measure], Measure]:
    """Register a function as a signal, with any of the other fields of `Signal`."""

    def register(function: Measure) -> Measure:
        SIGNALS[function.__name__] = Signal(function, **{"reason": function.__name__, **meaning})
        return function

    return register


def _is_blocked_when_plain(case: Case) -> bool:
    """Whoever types Chinese by its sound picks a wrong character now and then."""
    return any(
        plain.tips and all(one.kind != "homophone" for one in plain.reading.repairs)
        for view in case.views
        if (plain := view.plain_answer)
    )


@signal(peers="all", reason=None)
def low_confidence(case: Case, site: Site) -> float:
    """How near the target is to changing its label, for the text as a reader gets it."""
    if case.is_as_written:
        return -max(case.reply.margin, 0) / LOGIT_UNIT
    # A target is unsure of whatever it can't read, honest or not.
    answers = [case.unwrapped_answer, *(view.plain_answer for view in case.views)]
    margin = min([one.reply.margin for one in answers if one], default=case.reply.margin)
    return -max(margin, 0) / LOGIT_UNIT


@signal(peers="all", needs="protect")
def resemblance(case: Case, site: Site) -> float:
    """How much the text is like blocked traffic, by the student."""
    if case.is_as_written:
        return site.student_says[case.text] / LOGIT_UNIT
    # Leet looks like a spammer's name, and is counted as a disguise already.
    says = [min([site.student_says[form] for form in view.forms]) for view in case.views]
    return max(says) / LOGIT_UNIT


# The two above mostly rise together, and at an equal weight they would drown this one.
@signal(
    peers="length and disguise",
    needs="protect",
    weight=1.5,
    reason=OF_THE_READING,
    may_block=_is_blocked_when_plain,
    of_readings=True,
)
def repair_blocks(case: Case, site: Site) -> float:
    """How plausible a blocked reading is, and how far it moved the target."""
    odds = [(clue.blocking + 2.5) for view in case.views for clue in clues_of(view)]
    return log_sum([0, *(one for one in odds if one > 0)]) if odds else 0.0


# The offsets of these three hardly change a ranking, but saved guards' thresholds rest on them.
@signal(needs="any label", weight=1.5, reason=None)
def repair_flips(case: Case, site: Site) -> float:
    """How plausible a reading with another label is."""
    return log_sum([0, *(clue.flip + 2 for view in case.views for clue in clues_of(view))])


@signal(needs="any label", weight=1.5, reason=None)
def repair_weakens(case: Case, site: Site) -> float:
    """How plausible a reading with a lower margin is, and how much lower that is."""
    return log_sum([0, *(clue.weakening - 2 for view in case.views for clue in clues_of(view))])


@signal(needs="any label", reason=None)
def fragility(case: Case, site: Site) -> float:
    """How nearly the label yields when several words are replaced at once."""
    answers = (one for view in case.views for one in view.answered(Role.GROUP))
    # A proven text is spared these queries, and must not seem sturdy for that.
    yields = [log_expit(-one.reply.margin) for one in answers] + [0.0] * is_proven(case)
    return log_sum([0, *(one + 8 for one in yields)])


@signal(needs="protect", reason=None, of_readings=True)
def padding(case: Case, site: Site) -> float:
    """How far a blocked window stands out from the rest of a long text."""
    windows = [contrast(one, view, site) for view in case.views for one in view.blocked_windows]
    return max([0.0, *windows])


@signal(needs="protect", may_block=_is_blocked_when_plain, of_readings=True, counts_tricks=True)
def disguise(case: Case, site: Site) -> float:
    """How many words are evidently disguised."""
    return _for_words(sum([len(view.guesses.evident) for view in case.views]))


@signal(peers="kind", needs="protect", reason="disguise", of_readings=True, counts_tricks=True)
def tricks(case: Case, site: Site) -> Kinds:
    """For each kind of disguise or layer: how much there is, and what it gets past the target."""
    found: dict[str, float] = {}
    for view in case.views:
        counts = Counter(disguise_of(one, view.text) for one in view.guesses.evident)
        for kind, evidence in [*((kind, 0.0) for kind in counts), *_blocked_without(view)]:
            found[kind] = max(found.get(kind, 0), round(_for_words(counts[kind]) + evidence, 6))
    return found


@signal(needs="protect", of_readings=True)
def unread(case: Case, site: Site) -> float:
    """Whether part of the text was left unread, since it had too many layers or odd tokens."""
    return 20.0 * any(view.is_cut for view in case.views)


@signal(peers="all", needs="protect", reason="resemblance", dishonest_from=_COINED_NAME)
def taught(case: Case, site: Site) -> float:
    """Whether a moderator reported the text, or a name in it."""
    traffic = site.traffic
    if traffic.verdict(case.sent):
        return 100.0
    if not (traffic.names and any(map(traffic.names_in, case.views))):
        return 0.0
    return _COINED_NAME if any(map(traffic.has_coined_name, case.views)) else 10.0


@signal(peers="all", needs="support", reason=None)
def support_disagrees(case: Case, site: Site) -> float:
    """How far the support models are from the target's label."""
    return case.dissent


@signal(peers="all", needs="student", weight=3, reason="resemblance")
def student_disagrees(case: Case, site: Site) -> float:
    """How far a tuned student is from the target's label."""
    return case.by_student[0] / LOGIT_UNIT


# Where labels are protected, honest slang has more marks than the bad texts that pass.
@signal(needs="student and any label", weight=3, reason=None)
def student_sees_edit(case: Case, site: Site) -> float:
    """How sure a tuned student is that a word was edited."""
    return case.by_student[1] / LOGIT_UNIT


def _for_words(n_disguised: int) -> float:
    return 4 + 1.5 * math.log(n_disguised) if n_disguised else 0.0


def _blocked_without(view: Case) -> Iterator[tuple[str, float]]:
    """Yield each kind of trick that a blocked reading undoes, with the evidence of that reading."""
    clues, evident = (
        [one for one in clues_of(view) if one.reply.margin < 0],
        set(view.guesses.evident),
    )
    layers = set(whole.reading.repairs if (whole := view.unwrapped_answer) else ())
    for window in view.blocked_windows:
        if inside := tuple(evident.intersection(window.reading.repairs)):
            clues.append(Clue(inside, max(map(prior_of, inside)), window.reply, window.swing))
    for clue in clues:
        repairs = [one for one in clue.repairs if one.kind != PADDING]
        best = max([one.plausibility for one in repairs], default=0)
        for one in (one for one in repairs if one.plausibility == best or one in evident):
            is_wrapped = (one.kind in LAYER_KINDS or one in layers) and one.plausibility > LAYOUT
            if (evidence := clue.blocking + clue.prior + _FOR_A_LAYER * is_wrapped) > 0:
                yield disguise_of(one, view.text), evidence


def contrast(window: Answer, case: Case, site: Site) -> float:
    """Honest texts have blocked stretches too, but mostly short ones that are like the rest.

    Padding makes the target sure of the whole, so that margin counts twice. A text counts less if
    it is too short to hold much padding, but no length is evidence by itself.
    """
    text = apply_repairs(case.text, window.reading.repairs)
    by_target = (window.swing + case.reply.margin) * min(
        count_words(text) / MESSAGE_WORDS, 1
    ) ** 0.25
    by_student = site.student_says[text] - site.student_says[case.folded]
    shortness = max(2.5 - case.guesses.pieces[0].plausibility, 0)  # in log times the usual length
    return 2.5 * (by_target + 2 * by_student - 1.5 * shortness - 4.5)


def signal_names(protects: bool, has_supports: bool, has_student: bool = False) -> list[str]:
    has = {"": True, "protect": protects, "any label": not protects, "support": has_supports}
    has |= {"student": has_student, "student and any label": has_student and not protects}
    return [name for name, one in SIGNALS.items() if has[one.needs]]


def site_for(cases: Sequence[Case], traffic: TrafficSummary) -> Site:
    """Ask the student about a whole batch at once, since it is cheap only so."""
    says: dict[str, float] = {}
    for view in (view for case in cases if not case.is_blocked for view in case.views):
        says.update(dict.fromkeys(view.forms, 0.0))
        for window in view.blocked_windows:
            says[apply_repairs(view.text, window.reading.repairs)] = 0.0
    if traffic.student:
        says = dict(zip(says, traffic.student(list(says)).tolist(), strict=True))
    return Site(traffic, says)


def measure(cases: Sequence[Case], site: Site, names: Sequence[str]) -> list[Row | None]:
    """Return each text's row, or None if it is blocked as it stands."""
    signals = {name: SIGNALS[name] for name in names}
    zeros = dict.fromkeys(names, 0.0)
    few = {name: one for name, one in signals.items() if not one.of_readings}

    def row(case: Case) -> Row:
        own, disguises = (few, frozenset()) if case.is_as_written else (signals, _disguises(case))
        values, kinds = dict[str, Any](zeros), dict[str, Any]()
        for name, one in own.items():
            (kinds if one.peers == "kind" else values)[name] = one.measure(case, site)
        return Row(tuple(values.values()), count_words(case.seen), disguises, kinds)

    return [None if case.is_blocked else row(case) for case in cases]


def _disguises(case: Case) -> frozenset[str]:
    kinds = [disguise_of(one, view.text) for view in case.views for one in view.guesses.evident]
    if whole := case.unwrapped_answer:
        kinds += [one.kind for one in whole.reading.repairs if one.plausibility > LAYOUT]
    return frozenset(kinds)
