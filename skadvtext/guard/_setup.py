"""What a guard's parameters and its target settle, before it studies any text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from skadvtext._utils.parameters import check_count
from skadvtext.detectors import DEFAULT_FPR, Sample, check_enough_to_learn, match_supports
from skadvtext.guard._ask import Asker
from skadvtext.guard._case import USUAL_MARGIN
from skadvtext.guard._inquiry import Inquiry
from skadvtext.guard._method import Method
from skadvtext.guard._protect import protected_labels
from skadvtext.guard._read.guesser import Guesser
from skadvtext.guard._signals import signal_names
from skadvtext.guard._supports import is_tuned
from skadvtext.models import HardLabelAdapter, is_light, language

if TYPE_CHECKING:
    from skadvtext.guard._detector import TamperDetector

_LANGUAGE_MODEL = "distilbert/distilgpt2"


class Setup(NamedTuple):
    """Each field is an attribute of a fitted guard."""

    protected_: list[Any]
    signals_: list[str]
    reads_logits_: bool
    margin_scale_: float
    language_model_: str | None
    language_model_revision_: str | None
    support_labels_: list[dict[Any, Any]]

    @classmethod
    def of(cls, guard: TamperDetector) -> Setup:
        return cls(*(getattr(guard, name) for name in cls._fields))

    def inquiry(self, guard: TamperDetector, guesser: Guesser) -> Inquiry:
        if self.reads_logits_ and "logits" not in guard.model_.offers:
            raise ValueError(
                f"This detector was fitted on scores, but {guard.model_!r} gives labels alone. "
                "Pass the same model, or fit again."
            )
        model = guard.model_ if self.reads_logits_ else HardLabelAdapter(guard.model_)
        model.expect(self.protected_)
        name, budget = self.language_model_, guard.max_queries - 1 - len(guard.support_models_)
        if guard.n_sides > 1:  # one query is kept for the pair with both texts repaired
            budget = max(budget - 1, 0) // guard.n_sides
        supports = list(zip(guard.support_models_, self.support_labels_, strict=True))
        return Inquiry(
            guesser,
            Asker(model, supports, budget, self.margin_scale_, self.protected_),
            reader=(name, self.language_model_revision_) if name else None,
            stops_early=guard.early_stop,
        )


def method_of(guard: TamperDetector) -> Method:
    inquiry = Setup.of(guard).inquiry(guard, Guesser(guard.repairers_, guard.traffic_))
    fpr = guard.fpr_ or DEFAULT_FPR
    return Method(inquiry, guard.judge_, guard.weights_, guard.intercept_, fpr)


def set_up(guard: TamperDetector, sample: Sample) -> Setup:
    check_count(guard.max_queries, "max_queries", minimum=1 + len(guard.support_models_))
    check_enough_to_learn(guard, sample)
    model, clean, margin_scale = guard.model_, list(dict.fromkeys(sample.clean)), 1.0
    if reads_logits := "logits" in model.offers:  # first, so that the labels come from them
        margins = np.diff(np.sort(guard.map_texts(model.logits, clean, "Predicting"))[:, -2:])
        margin_scale = USUAL_MARGIN / float(np.clip(np.median(margins), 1e-6, 15))
    labels = guard.map_texts(model.labels, clean, "Predicting")
    protected = protected_labels(guard.protect, model, labels)
    if all(label in protected for label in labels):
        raise ValueError(
            f"The target gives every clean text a label in protect={guard.protect!r}. Protect "
            "the label that attackers want to escape, and fit on texts that pass."
        )
    if (name := guard.language_model) == "auto":
        is_wanted = not (protected or is_light(model)) and guard.language in ("en", ["en"])
        name = _LANGUAGE_MODEL if is_wanted else None
    are_tuned = list(map(is_tuned, guard.support_models_))
    return Setup(
        protected,
        signal_names(bool(protected), not all(are_tuned), any(are_tuned)),
        reads_logits,
        margin_scale,
        name,
        language.commit_of(name) if name else None,
        match_supports(guard.support_models_, model, sample.clean),
    )
