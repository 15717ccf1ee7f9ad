"""Bring the state of a saved or pickled TamperDetector up to date, keeping its method."""

from __future__ import annotations

from typing import Any

import numpy as np

from skadvtext.detectors._tamper._released.repairers import SplitWordRepairer, WordOriginRepairer
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.traffic.record import Traffic

_SIGNALS = ("low_confidence", "fragility", "repair_flips", "repair_weakens", "support_disagrees")
_REVISIONS = {"distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa"}
_PARAMETERS_ADDED_BY_FORMAT_2 = {
    "protect": None, "language": "en", "vocabulary": None, "repairers": "auto", "early_stop": True,
}  # fmt: skip
#: What formats 1 and 2 scored with but didn't save. Settings that only `fit` reads are left out.
_UNSAVED: dict[str, Any] = {
    "rivals_within": 2.5, "most_rivals": 3, "notable_swing": 0.5,
    "most_asked_alone": 10, "kept_for_windows": 8, "most_windows": 6, "pieces_at_an_end": 3,
    "hardly_longer": 0.5, "per_length": 2.0, "longest": 1.5, "replaced_at_once": 4,
    "mask_groups": 3, "piles": 3, "another_edit": -1.2, "most_from_one_edit": 3.0,
    "unexplained": -22.0, "context": 0.7, "next_word": 0.3, "usual_margin": 5.0,
    "largest_margin": 20.0, "tempering": 0.4, "smallest_margin": 0.05, "flip_softness": 0.4,
    "block_softness": 0.2, "per_swing": 2.5, "largest_swing": 8.0, "for_a_flip": 3.0,
    "decisive": 4.0, "gate_shares": (),
    "floors": {
        "fragility": -8.0, "repair_flips": -2.0, "repair_weakens": 2.0, "repair_blocks": -6.0,
    },
}  # fmt: skip


def migrate(state: dict[str, Any]) -> dict[str, Any]:
    state = {**_PARAMETERS_ADDED_BY_FORMAT_2, "max_word_queries": "auto", **state}
    if "weights_" in state and "plan_" not in state:
        state = _from_format_1(state)
    if "weights_" in state and "settings_" not in state:
        state = _from_format_2(state)
    if "weights_" in state and "traffic_" not in state:
        state |= {"traffic_": Traffic(), "is_raw_": False, "presumed_": np.empty(0)}
        if state["plan_"] == "protect":
            state["plan_"] = "gated"
    return state


def _from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    return state | {
        "plan_": "fixed",
        "protected_": [],
        "reads_logits_": True,
        "repairers_": [WordOriginRepairer(), SplitWordRepairer()],
        "signals_": list(_SIGNALS[: len(state["weights_"])]),
        "language_model_revision_": _REVISIONS.get(state["language_model_"]),
    }


def _from_format_2(state: dict[str, Any]) -> dict[str, Any]:
    state = {"gates_": [], "margin_scale_": 1.0, **state}
    if state["plan_"] == "staged":
        state["plan_"] = "gated" if state["protected_"] else "any_label"
    intents, singles = state.pop("intents_", {}), tuple(state.pop("singles_", ()))
    settings = Settings(intents=intents, singles=singles, **_UNSAVED)
    return state | {"settings_": settings, "reading_": None}
