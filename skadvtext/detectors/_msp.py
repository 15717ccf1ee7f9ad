"""Maximum softmax probability (Hendrycks and Gimpel, 2017): ``log(1 - max p)``."""

from __future__ import annotations

from typing import Any

import numpy as np

from skadvtext._utils.parameters import check_number
from skadvtext.detectors._protocol import BaseDetector, Sample, log_odds_against, with_shared_docs
from skadvtext.models import Floats


def msp_score(logits: Floats) -> Floats:
    return -np.logaddexp(0, -log_odds_against(logits))


@with_shared_docs
class MSPDetector(BaseDetector):
    """Flag the texts that the target is unsure of. Needs probabilities, and one query per text.

    Most attacks stop just past the decision boundary, where confidence is low. An attacker
    who pushes further defeats this detector.

    Parameters
    ----------
    $model
    temperature : float, default=1.0
        Logits are divided by it. With two classes it doesn't change the ranking.
    $threshold
    $common

    Attributes
    ----------
    $attributes

    References
    ----------
    Hendrycks and Gimpel (2017), "A Baseline for Detecting Misclassified and
    Out-of-Distribution Examples in Neural Networks".

    Examples
    --------
    >>> X = ["A charming journey.", "A dull mess.", "A witching journeying.", "A leaden deal."]
    >>> MSPDetector().fit(X, [0, 0, 1, 1]).predict(["A wonderful film."]).tolist()
    [0]
    """

    def __init__(
        self,
        model: Any = None,
        *,
        temperature: float = 1.0,
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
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
        check_number(self.temperature, "temperature", "(0, inf)")

    def score_texts(self, texts: list[str]) -> Floats:
        return msp_score(self.model_.logits(texts) / self.temperature)
