"""Lay what a guard of format 1, 2 or 3 learned onto the live method, as data.

Its repairers, telling words, names, decisions, student, threshold and kept scores carry over. It
has no signals of honest texts, so it gets a judge of made-up ones. They are placed so that each
surprise, times its weight, is about what that evidence added to the old score.
"""

from __future__ import annotations

import math
import warnings
from typing import Any, NamedTuple

import numpy as np

from skadvtext._utils.pickles import State
from skadvtext.detectors import LOGIT_UNIT
from skadvtext.exceptions import EarlierGuardWarning
from skadvtext.guard import Judge, Student, TamperDetector, TrafficSummary, signal_names
from skadvtext.repair import DisguiseRepairer, SeamRepairer, SynonymRepairer

_ADDED_PARAMETERS = {
    "protect": None, "language": "en", "vocabulary": None, "repairers": "auto", "early_stop": True,
    "max_word_queries": "auto",
}  # fmt: skip
_RETIRED = (
    "plan_", "settings_", "gates_", "intents_", "singles_", "signal_means_", "presumed_",
)  # fmt: skip
_SIGNALS_OF_FORMAT_1 = (
    "low_confidence", "fragility", "repair_flips", "repair_weakens", "support_disagrees"
)  # fmt: skip
_REVISIONS = {"distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa"}
_STUDENTS_ORDERS = ((3, 5), (5,))
_MOST_USUAL_WORDS, _N_GRAMS_OF_A_WORD = 24, 10
_N_MADE_UP, _LARGEST_MARGIN = 200, 20.0


class _Line(NamedTuple):
    """A signal's weight, and its value in the made-up texts."""

    weight: float
    values: Any = 0.0


class EarlierRecord:
    """Stands for a retired class while a file or a pickle is read, and holds its fields."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)


class EarlierGuard:
    """Stands for the guard in an earlier pickle, and turns into one."""

    def __setstate__(self, state: State) -> None:
        self.__class__ = TamperDetector
        self.__setstate__(migrated(state))


def migrated(state: State) -> State:
    """Return the state of a guard of any format as a guard has it now."""
    state = {**_ADDED_PARAMETERS, **state}
    if "weights_" not in state or "judge_" in state:
        return state
    warnings.warn(
        "This guard was saved by an earlier release. It works, with most of its verdicts, but "
        "its false alarms may be far from its fpr. Run fit on recent traffic, and save it again.",
        EarlierGuardWarning,
        stacklevel=2,
    )
    is_of_format_1 = state.get("plan_", "fixed") == "fixed"
    state = {"margin_scale_": 1.0, **(_filled_in(state) if is_of_format_1 else state)}
    old = dict(zip(state["signals_"], state["weights_"].tolist(), strict=True))
    at_zero = state["intercept_"] - float(state["weights_"] @ state["signal_means_"])
    if state["protected_"]:
        lines, at_zero = _with_protect(old, at_zero, state)
    else:
        lines, at_zero = _without_protect(old, at_zero, is_of_format_1)
    lines["support_disagrees"] = _Line(old.get("support_disagrees", 0) / 5)
    names = signal_names(bool(state["protected_"]), "support_disagrees" in old)
    chosen = [lines.get(name, _Line(0.0)) for name in names]
    signals = np.column_stack([np.broadcast_to(line.values, _N_MADE_UP) for line in chosen])
    ones, scores = np.ones(_N_MADE_UP), state.get("clean_scores_", np.empty(0))
    return {name: value for name, value in state.items() if name not in _RETIRED} | {
        "signals_": names,
        "fpr_": state.get("fpr"),
        "weights_": np.array([line.weight for line in chosen]),
        "intercept_": at_zero,
        # No text is longer than the made-up ones.
        "judge_": Judge(tuple(names), signals, 50 * ones, ones == 0, ones),
        "traffic_": _traffic(state.get("traffic_")),
        "repairers_": [_for_site(one, state.get("traffic_")) for one in state["repairers_"]],
        "honesty_": 1.0 * (state["presumed_"] <= 0) if state.get("is_raw_") else scores * 0 + 1,
        "copies_": np.ones(len(scores)),
    }


def _filled_in(state: State) -> State:
    """Format 1 had one plan, which spent the whole budget on English words."""
    filled = state | {
        "early_stop": False,
        "protected_": [],
        "reads_logits_": True,
        "repairers_": [DisguiseRepairer(min_plausibility=-2.0), SynonymRepairer()],
        "signals_": list(_SIGNALS_OF_FORMAT_1[: len(state["weights_"])]),
    }
    if "_fitted_with" in state:
        filled["_fitted_with"] = state["_fitted_with"] | {"early_stop": False}
    return {"language_model_revision_": _REVISIONS.get(state["language_model_"])} | filled


def _without_protect(
    old: dict[str, float], at_zero: float, is_of_format_1: bool
) -> tuple[dict[str, _Line], float]:
    """The signals are the same, but that each now starts from 0."""
    floors = {"fragility": -8.0, "repair_flips": -2.0, "repair_weakens": 2.0}
    own = floors | ({"repair_flips": -1.5, "repair_weakens": 3.5} if is_of_format_1 else {})
    lines = {name: _Line(old[name], own[name] - floors[name]) for name in floors}
    if is_of_format_1:  # it also masked words, which added about this much near its threshold
        at_zero += 0.4 * (old["repair_flips"] + old["repair_weakens"])
    # Among evenly spread margins, the surprise is minus the log of the margin, as the signal was.
    margins = np.linspace(0, _LARGEST_MARGIN, _N_MADE_UP)
    lines["low_confidence"] = _Line(old["low_confidence"], -margins / LOGIT_UNIT)
    own["low_confidence"] = -math.log(_LARGEST_MARGIN)
    return lines, at_zero + sum(old[name] * floor for name, floor in own.items())


def _with_protect(
    old: dict[str, float], at_zero: float, state: State
) -> tuple[dict[str, _Line], float]:
    """The score was the log-odds of any of several ways to be suspect, from -6 up.

    Resemblance and disguise add up as they did, from -8. A repair and a window each get the weight
    by which they alone reach the threshold where they did.
    """
    traffic = state.get("traffic_") if "resemblance" in old else None
    if traffic is None:  # format 2 had one signal, which was not counted from its floor
        at_zero -= 6 * old["repair_blocks"]
    unit = old.get("resemblance", old["repair_blocks"])
    above = state["threshold_"] - at_zero
    height = max(above, 0) + 2 * unit

    def reaching(name: str, odds_at_zero: float, per_odds: float = 1.0) -> _Line:
        odds = above / old.get(name, unit) - 6
        return _Line(height / max(per_odds * (odds - odds_at_zero), 0.1))

    lines = {"repair_blocks": reaching("repair_blocks", -3), "taught": _Line(height)}
    if traffic is None:
        return lines | {"padding": reaching("padding", -1, 2.5)}, at_zero - 2 * unit
    rarest = math.log((traffic.n_honest + 100) / (max(traffic.habits.values(), default=0) + 1))
    lines["disguise"] = _Line(old["disguise"] * min(rarest, 6) / 6)
    lines["low_confidence"] = _Line(0.4 * unit * LOGIT_UNIT, -2.5 / LOGIT_UNIT)
    usual = 0.0
    if traffic.resemblance:
        trust = traffic.n_blocked / (traffic.n_blocked + 10)
        lines["resemblance"] = _Line(trust * unit * LOGIT_UNIT, -5.5 / LOGIT_UNIT)
        usual = trust * traffic.resemblance.intercept
    return lines | {"padding": reaching("padding", -4 + 2 * usual, 2.5)}, at_zero - 2 * unit


def _for_site(repairer: Any, traffic: Any) -> Any:
    """The usual length was capped, and the old score made up for that where all texts are long."""
    is_capped = type(repairer) is SeamRepairer and repairer.usual_words == _MOST_USUAL_WORDS
    if not (is_capped and traffic and traffic.resemblance):
        return repairer
    n_words = int(traffic.resemblance.usual_size / _N_GRAMS_OF_A_WORD)
    return SeamRepairer(max(n_words, _MOST_USUAL_WORDS))


def _traffic(old: Any) -> TrafficSummary:
    if old is None:
        return TrafficSummary()
    student = None
    if taught := old.resemblance:
        learned = taught.hashes, taught.weights, taught.rarities, taught.unseen, taught.intercept
        student = Student(*learned, _STUDENTS_ORDERS)
    return TrafficSummary(
        languages=old.languages,
        telling=old.telling,
        student=student,
        names=old.names,
        verdicts=old.verdicts,
    )
