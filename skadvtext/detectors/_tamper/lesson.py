"""What `fit` gives a plan to learn from, and what comes of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from skadvtext.detectors._protocol import Sample
from skadvtext.detectors._tamper.plan import Plan
from skadvtext.detectors._tamper.repairers import Wishes, fitted_to_clean
from skadvtext.detectors._tamper.traffic.record import Traffic
from skadvtext.models import Floats
from skadvtext.repair import Repairer


class Course(NamedTuple):
    #: It has no repairers yet, and knows nothing of the traffic.
    plan: Plan
    sample: Sample
    wishes: Wishes
    #: The detector's own, which spreads the work and shows its progress.
    map_texts: Callable[..., list[Any]]
    word_budget: int
    verbose: bool


class Lesson(NamedTuple):
    """A text that was learned from would seem too ordinary, so it is scored without its part."""

    repairers: list[Repairer]
    repairers_in_fit: list[Repairer]
    traffic: Traffic = Traffic()
    #: For some of the texts, the traffic as it would have been learned without them.
    held_out: Mapping[str, Traffic] = {}


def measure_as_new(
    plan: Plan, held_out: Mapping[str, Traffic], names: Sequence[str], texts: list[str]
) -> Floats:
    traffics = [held_out.get(text, plan.traffic) for text in texts]
    rows = np.empty((len(texts), len(names)))
    for traffic in dict.fromkeys(traffics):
        places = [at for at, own in enumerate(traffics) if own is traffic]
        some, unknowing = [texts[at] for at in places], replace(plan, traffic=traffic)
        rows[places] = unknowing.rows(some, unknowing.inquire(some), names)
    return rows


def learn_from_clean(course: Course) -> Lesson:
    if course.sample.missed or course.sample.cleared:
        raise ValueError(
            "missed and cleared teach a guard what to stop, so they need protect, such as "
            "protect='spam'. Without it, give known attacks in X, with 1 in y."
        )
    return Lesson(*fitted_to_clean(course.wishes, course.sample.clean, course.plan.settings))
