"""What the pickles of earlier releases lack, class by class. Guards have a module of their own.

The package loads this at once, so each function imports what it needs.
"""

from __future__ import annotations

import math

from skadvtext._utils.pickles import UPGRADES, State


def _finding(state: State) -> State:
    return {"action": "review" if state["flagged"] else "pass", **state}


def _detector(state: State) -> State:
    if "model_" not in state or "_fitted_with" in state:
        return state
    names = {name for name in state if name == name.strip("_")} - {"n_jobs", "verbose"}
    return {**state, "_fitted_with": {name: state[name] for name in names}}


def _corrector(state: State) -> State:
    """Format 1 always voted. Format 2 read no common forms, and broke no ties."""
    if "lambda_mis_" not in state:
        return {"strategy": "vote", **state}
    if "strategy_" not in state:
        state = {**state, "strategy": "vote", "strategy_": "vote"}
    return {"min_lead_": math.inf, "min_backing_": 0.0, **state}


def _attack_set(state: State) -> State:
    from skadvtext.attacks import AttackSet

    return vars(AttackSet(**state))


def _disguise_repairer(state: State) -> State:
    from skadvtext.repair import COSTS

    return {"min_evidence": {}, **state, "costs": {**COSTS, **state["costs"]}}


def _report(state: State) -> State:
    """It kept too little to draw a sample from."""
    from skadvtext.evaluation import Queue, Shelf

    if "_queue" in state:
        return state
    state = _with_shelves(state) if "_rows" in state else state
    detector, shelves = state["_detector"], state["_shelves"]
    return state | {
        "_shelves": shelves | {"decided": Shelf(state["max_rows"])},
        "_queue": Queue(detector, 0) if getattr(detector, "protected_", ()) else None,
        "_n_blocked": shelves["blocked"].n_texts,
    }


def _with_shelves(state: State) -> State:
    """A report had one list of rows: as escaped HTML, or without their whole text."""
    from skadvtext._utils.seeds import digest
    from skadvtext.evaluation import Shelf

    shelves = {name: Shelf(state["max_rows"]) for name in ("flagged", "passed", "blocked")}
    for score, *_, old in sorted(state.pop("_rows"), key=lambda entry: entry[:2], reverse=True):
        row = {"html": old} if isinstance(old, str) else {**old, "columns": {}}
        is_flagged = row.get("flagged") or row.get("html", "").startswith('<tr class="flagged"')
        shelves["flagged" if is_flagged else "passed"].add(score, digest(str(old)).hex(), row.copy)
    shelves["flagged"].n_texts = state["n_flagged"]
    shelves["passed"].n_texts = state["n_texts"] - state["n_flagged"]
    # As a corrector's, it looks for no drift.
    return state | {"_shelves": shelves, "_n_columns": 0, "_is_corrector": True}


def upgrade_old_states() -> None:
    UPGRADES.update(
        AttackSet=_attack_set,
        BaseDetector=_detector,
        DisguiseRepairer=_disguise_repairer,
        Finding=_finding,
        PredictionCorrector=_corrector,
        Report=_report,
        TextRepairer=lambda state: {"guess": True, **state},
    )
