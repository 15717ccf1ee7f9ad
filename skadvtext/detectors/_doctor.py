"""DOCTOR (Granese et al., 2021): ``log((1 - g) / g)``, with ``g = sum(p^2)`` or ``max p``."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.special import logsumexp

from skadvtext._utils.parameters import check_choice, check_number
from skadvtext.detectors._protocol import BaseDetector, Sample, log_odds_against, with_shared_docs
from skadvtext.models import Floats


def doctor_alpha(logits: Floats) -> Floats:
    # 1 - g is twice the sum of p_i * p_j over i < j, which needs no subtraction from 1.
    ordered = np.sort(logits, axis=1) - logits.max(axis=1, keepdims=True)
    below = np.logaddexp.accumulate(ordered[:, :-1], axis=1)
    return np.log(2) + logsumexp(ordered[:, 1:] + below, axis=1) - logsumexp(2 * ordered, axis=1)


_VARIANTS = {"alpha": doctor_alpha, "beta": log_odds_against}


@with_shared_docs
class DoctorDetector(BaseDetector):
    """Flag the texts whose probabilities are spread out. Needs probabilities, and one query.

    With two classes it ranks texts exactly as :class:`MSPDetector` does.

    Parameters
    ----------
    $model
    variant : {"alpha", "beta"}, default="alpha"
        "alpha" uses the sum of squared probabilities; "beta" the largest probability.
    temperature : float, default=1.0
        Logits are divided by it.
    $threshold
    $common

    Attributes
    ----------
    $attributes

    References
    ----------
    Granese et al. (2021), "DOCTOR: A Simple Method for Detecting Misclassification Errors".

    Examples
    --------
    >>> X = ["A charming journey.", "A dull mess.", "A witching journeying.", "A leaden deal."]
    >>> DoctorDetector().fit(X, [0, 0, 1, 1]).predict(["A wonderful film."]).tolist()
    [0]
    """

    def __init__(
        self,
        model: Any = None,
        *,
        variant: str = "alpha",
        temperature: float = 1.0,
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.variant = variant
        self.temperature = temperature
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    @property
    def needs(self) -> str:
        return "logits"

    def prepare(self, sample: Sample) -> None:
        check_choice(self.variant, "variant", _VARIANTS)
        check_number(self.temperature, "temperature", "(0, inf)")

    def score_texts(self, texts: list[str]) -> Floats:
        return _VARIANTS[self.variant](self.model_.logits(texts) / self.temperature)
