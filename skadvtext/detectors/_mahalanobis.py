"""Mahalanobis (Lee et al., 2018): ``min_c (f - mean_c)' precision (f - mean_c)``."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.covariance import EmpiricalCovariance, LedoitWolf

from skadvtext._utils.parameters import check_choice
from skadvtext.detectors._protocol import (
    ClassConditionalDetector,
    Sample,
    invert,
    squared_distance,
    with_shared_docs,
)
from skadvtext.models import Floats

_COVARIANCES = {"ledoit_wolf": LedoitWolf, "empirical": EmpiricalCovariance}


@with_shared_docs
class MahalanobisDetector(ClassConditionalDetector):
    """Flag the texts that lie far from every class's clean texts. One query per text.

    Parameters
    ----------
    $model
    features : {"auto", "logits", "head"}, default="auto"
        "head" is the input of a transformer's last linear layer; "auto" takes it if offered.
    covariance : {"ledoit_wolf", "empirical"}, default="ledoit_wolf"
        How the one pooled covariance is estimated. "empirical" needs far more clean texts
        than features.
    $threshold
    $common

    Attributes
    ----------
    features_ : str
        "head" or "logits".
    means_ : ndarray of shape (n_classes_seen, n_features)
        The mean of each class's clean texts.
    precision_ : ndarray of shape (n_features, n_features)
        The inverse of the pooled covariance.
    $attributes

    References
    ----------
    Lee et al. (2018), "A Simple Unified Framework for Detecting Out-of-Distribution Samples
    and Adversarial Attacks". Tedonze and Sidibe, "Detection of Textual Adversarial Attacks",
    use ``features="logits", covariance="empirical"``.

    Examples
    --------
    >>> clean = [f"A {word} film." for word in "fine great lovely dull poor bad".split()]
    >>> MahalanobisDetector(fpr=0.2).fit(clean).means_.shape
    (2, 768)
    """

    def __init__(
        self,
        model: Any = None,
        *,
        features: str = "auto",
        covariance: str = "ledoit_wolf",
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.features = features
        self.covariance = covariance
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    @property
    def needs(self) -> str:
        return "features" if self.features == "head" else "logits"

    def prepare(self, sample: Sample) -> None:
        check_choice(self.features, "features", ("auto", "logits", "head"))
        check_choice(self.covariance, "covariance", _COVARIANCES)
        best = "head" if "features" in self.model_.offers else "logits"
        self.features_ = best if self.features == "auto" else self.features

    def measure(self, texts: list[str]) -> Floats:
        if self.features_ == "head":
            return self.model_.features(texts, "head")
        return self.model_.logits(texts)

    def learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        rows = rows[y == 0]
        seen, members = np.unique(classes[y == 0], return_inverse=True)
        self.means_ = np.array([rows[members == index].mean(axis=0) for index in range(len(seen))])
        estimator = _COVARIANCES[self.covariance](store_precision=False, assume_centered=True)
        self.precision_ = invert(estimator.fit(rows - self.means_[members]).covariance_)

    def judge(self, rows: Floats) -> Floats:
        return np.min([squared_distance(rows, mean, self.precision_) for mean in self.means_], 0)
