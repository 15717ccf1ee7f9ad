"""Mahalanobis (Lee et al., 2018): ``min_c (f - mean_c)' precision (f - mean_c)``."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.covariance import EmpiricalCovariance, LedoitWolf

from skadvtext._utils.pairs import as_asked
from skadvtext._utils.parameters import check_choice
from skadvtext._utils.rows import check_rows
from skadvtext.detectors._protocol import (
    FEWEST_CLEAN_TEXTS,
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
    corpus : collection of str or of pairs, optional
        Ordinary texts, such as 2,000 of the target's training set. As in the paper, the means and
        the covariance then come from these, by the target's labels, and `fit` sets only the
        threshold. Texts that `fit` also gets are left out. It is saved with the detector.
    features : {"auto", "logits", "head"}, default="auto"
        "head" is the input of a transformer's last linear layer. "auto" takes it if it is offered
        and there is no `corpus`. The logits find attacks better.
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

    corpus = None  # for pickles that lack it

    def __init__(
        self,
        model: Any = None,
        *,
        corpus: Any = None,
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
        self.corpus = corpus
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
        best = "head" if "features" in self.model_.offers and self.corpus is None else "logits"
        self.features_ = best if self.features == "auto" else self.features

    def fit_scores(self, sample: Sample, needed: bool) -> Floats:
        if self.corpus is None:
            return super().fit_scores(sample, needed)
        rows, given = check_rows(self.corpus, "corpus"), set(as_asked(sample.texts))
        texts = self.editable_texts([row for row in rows if row not in given], "corpus")
        if len(set(texts)) < FEWEST_CLEAN_TEXTS:
            raise ValueError(f"corpus needs {FEWEST_CLEAN_TEXTS} texts or more that are not in X.")
        clean = Sample(texts[:: self.n_sides], np.zeros(len(texts) // self.n_sides, int))
        self.cross_fit(clean, clean.y, needed=False)
        return self._scores(sample.texts if needed else [])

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
