"""Notice traffic whose share of flags is far from that of the texts behind the threshold."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.stats import fisher_exact

from skadvtext.exceptions import TrafficChangedWarning
from skadvtext.models import Floats

# The odds of a flag must have changed by this factor, and chance must all but never do that.
_FAR, _BY_CHANCE = 3.0, 1e-4
# Fewer texts are seldom a sample of the traffic: a file may be some examples, a batch one thread.
_FEWEST, _FEWEST_IN_A_BATCH = 30, 200


def flags_at_fit(detector: Any) -> tuple[int, int]:
    """Return how many of the texts behind the threshold are flagged, and how many there are."""
    # A corrector has no such scores, nor has a detector of an earlier format.
    if not hasattr(detector, "attack_scores_"):
        return 0, 0
    scores = np.append(detector.clean_scores_, detector.attack_scores_)
    return int(np.sum(scores > detector.threshold_)), len(scores)


def change_in_traffic(detector: Any, n_flagged: int, n_passed: int) -> str | None:
    """Say how the flags among texts that the target passed differ from those at `fit`, if so."""
    n_then, n_passed_then = flags_at_fit(detector)
    if n_passed < _FEWEST or not n_passed_then:
        return None
    table = np.array([[n_flagged, n_passed - n_flagged], [n_then, n_passed_then - n_then]])
    odds_now, odds_then = (table[:, 0] + 0.5) / (table[:, 1] + 0.5)
    if 1 / _FAR < odds_now / odds_then < _FAR or fisher_exact(table).pvalue > _BY_CHANCE:
        return None
    advice = (
        "Read some of the flagged ones. If they are honest, the traffic has changed:"
        if odds_now > odds_then
        else "Evasion may have ebbed, or taken a form that is missed. Read some that passed, then"
    )
    kind = "texts that the target passed" if getattr(detector, "protected_", ()) else "texts"
    return (
        f"{n_flagged / n_passed:.1%} of {n_passed:,} {kind} are flagged, against "
        f"{n_then / n_passed_then:.1%} when the threshold was set. {advice} run recalibrate on "
        "recent texts (skadvtext recalibrate FILE), or fit again."
    )


def watch_batch(detector: Any, scores: Floats) -> None:
    """Warn of a change in the scores of some texts that the target passed."""
    n_passed = len(scores)
    if n_passed >= _FEWEST_IN_A_BATCH and (
        change := change_in_traffic(detector, int(np.sum(scores > detector.threshold_)), n_passed)
    ):
        warnings.warn(change, TrafficChangedWarning, stacklevel=4)


@contextmanager
def not_as_traffic() -> Iterator[None]:
    """Examine texts that are no sample of the traffic, such as attacks, or one part of a file."""
    with warnings.catch_warnings(action="ignore", category=TrafficChangedWarning):
        yield
