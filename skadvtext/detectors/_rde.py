"""RDE (Yoo et al., 2022): a robust Gaussian per class, after RBF kernel PCA."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.covariance import EmpiricalCovariance, MinCovDet
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import rbf_kernel

from skadvtext._utils.parameters import check_count
from skadvtext.detectors._protocol import (
    PredictedClassDetector,
    Sample,
    invert,
    squared_distance,
    with_shared_docs,
)
from skadvtext.models import Floats


@with_shared_docs
class RDEDetector(PredictedClassDetector):
    """Flag texts far from a robust estimate of their predicted class. One query per text.

    It reads a transformer's last state of the first token.

    Unlike the paper, it learns from the rows of `fit` rather than from the target's training set,
    and with few rows it keeps fewer components.

    Parameters
    ----------
    $model
    n_components : int, default=100
        Kernel PCA components. At most half as many are kept as the smallest class has clean
        texts, since a robust covariance needs more rows than columns.
    $threshold
    $common

    Attributes
    ----------
    anchors_, projection_, offset_ : ndarray
        Kernel PCA, as ``rbf_kernel(features, anchors_) @ projection_ - offset_``.
    means_, precisions_ : ndarray
        The Gaussian of each class in `learned_classes_`.
    $attributes

    References
    ----------
    Yoo et al. (2022), "Detection of Adversarial Examples in Text Classification: Benchmark and
    Baseline via Robust Density Estimation".

    Examples
    --------
    >>> words = "fine great lovely warm superb dull poor bad weak awful".split()
    >>> clean = [f"A {word} film." for word in words]
    >>> RDEDetector(threshold=100).fit(clean).means_.shape
    (2, 2)
    """

    def __init__(
        self,
        model: Any = None,
        *,
        n_components: int = 100,
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.n_components = n_components
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def prepare(self, sample: Sample) -> None:
        check_count(self.n_components, "n_components")

    def _learn_classes(self, groups: list[Floats]) -> None:
        self.anchors_ = np.vstack(groups)
        width = min(self.n_components, min(map(len, groups)) // 2)
        pca = KernelPCA(width, kernel="rbf", eigen_solver="dense", remove_zero_eig=True)
        pca.fit(self.anchors_)
        # Scaled to unit variance, which changes no distance but keeps MinCovDet well conditioned.
        centered = pca.eigenvectors_ - pca.eigenvectors_.mean(axis=0)
        self.projection_ = centered / pca.eigenvalues_ * np.sqrt(len(self.anchors_))
        self.offset_ = rbf_kernel(self.anchors_).mean(axis=0) @ self.projection_
        gaussians = [self._robust_gaussian(self._reduce(group)) for group in groups]
        self.means_ = np.array([gaussian.location_ for gaussian in gaussians])
        self.precisions_ = np.array([invert(gaussian.covariance_) for gaussian in gaussians])

    def _robust_gaussian(self, rows: Floats) -> EmpiricalCovariance:
        try:
            return MinCovDet(random_state=self.seed_ % 2**32).fit(rows)
        except ValueError:  # most rows are copies of one text, so their core has no spread
            return EmpiricalCovariance().fit(rows)

    def _reduce(self, features: Floats) -> Floats:
        return rbf_kernel(features, self.anchors_) @ self.projection_ - self.offset_

    def _distance(self, features: Floats, group: int) -> Floats:
        return squared_distance(self._reduce(features), self.means_[group], self.precisions_[group])
