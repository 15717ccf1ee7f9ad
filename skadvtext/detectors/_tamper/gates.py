"""Learn when to stop asking. A gate weighs the signals so far, and never reads the threshold."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext.detectors._protocol import Sample
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.weigh import Evidence
from skadvtext.detectors._tamper.weights import fit_weights
from skadvtext.models import Floats

#: The weight of each signal, and a cut-off.
Gate = Mapping[str, Any]
#: Given the gates so far, each text's signals at the next one; None if it stops earlier.
Approach = Callable[[Sequence[Gate], list[str]], list[dict[str, float] | None]]

# A text that ties with the cut-off goes on, whatever a batch's rounding makes of it.
_ROUNDING = 1e-3


def learn_gates(sample: Sample, approach: Approach, settings: Settings) -> list[Gate]:
    """Learn each gate from the texts that reach it, so that fit too asks little of most."""
    gates, names = list[Gate](), list(settings.usual_gate_weights)
    texts, y = sample.texts, sample.y
    for share in settings.gate_shares:
        measured = approach(gates, texts)
        reached = np.array([signals is not None for signals in measured], dtype=bool)
        texts, y = list(compress(texts, reached)), y[reached]
        rows = [[signals[name] for name in names] for signals in measured if signals]
        n_passed = math.ceil(share * len(sample.clean))
        gates = [*gates, _learn_gate(np.reshape(rows, (-1, len(names))), y, n_passed, settings)]
    return gates


def passes(gate: Gate, evidence: Evidence) -> bool:
    signals = evidence.signals()
    return sum(weight * signals[name] for name, weight in gate["weights"].items()) > gate["cutoff"]


def _learn_gate(rows: Floats, y: NDArray[np.int_], n_clean_passed: int, settings: Settings) -> Gate:
    """Rank the texts that reach a gate by their likeness to attacks; pass so many clean ones."""
    usual = settings.usual_gate_weights
    weights, _ = fit_weights(rows, y, list(usual), usual, settings)
    clean = np.sort(rows[y == 0] @ weights)[::-1]
    cutoff = clean[n_clean_passed - 1] - _ROUNDING if n_clean_passed < len(clean) else -np.inf
    return {"weights": dict(zip(usual, weights.tolist(), strict=True)), "cutoff": float(cutoff)}
