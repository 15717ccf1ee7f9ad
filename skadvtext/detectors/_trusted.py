"""TRUSTED (Colombo et al., 2022): minus the mean over directions of ``min(F, 1 - F)``."""

from __future__ import annotations

from typing import Any

import numpy as np

from skadvtext._utils.parameters import check_count
from skadvtext._utils.seeds import seed_from
from skadvtext.detectors._protocol import PredictedClassDetector, Sample, with_shared_docs
from skadvtext.models import Floats

_TIE_TOLERANCE = 1e-5


def depth(projections: Floats, reference: Floats) -> Floats:
    """Return how central each row is among the `reference` rows, whose columns are sorted."""
    pairs = zip(reference.T, projections.T, strict=True)
    below = np.array([np.searchsorted(known, new) for known, new in pairs]) / len(reference)
    return np.minimum(below, 1 - below).mean(axis=0)


@with_shared_docs
class TrustedDetector(PredictedClassDetector):
    """Flag texts on the fringe of their predicted class, by data depth. One query per text.

    It reads a transformer's state of the first token, averaged over the layers.

    Parameters
    ----------
    $model
    n_directions : int, default=1000
        Random directions that the depth is averaged over.
    $threshold
    $common

    Attributes
    ----------
    directions_ : ndarray of shape (n_features, n_directions)
        Unit vectors.
    projections_ : list of ndarray
        The sorted projections of the clean texts of each class in `learned_classes_`.
    $attributes

    References
    ----------
    Colombo et al. (2022), "Beyond Mahalanobis-Based Scores for Textual OOD Detection".

    Examples
    --------
    >>> words = "fine great lovely warm superb dull poor bad weak awful".split()
    >>> clean = [f"A {word} film." for word in words]
    >>> TrustedDetector(fpr=0.2).fit(clean).directions_.shape
    (768, 1000)
    """

    _feature_kind = "layer_mean"
    highest_score = 0.0

    def __init__(
        self,
        model: Any = None,
        *,
        n_directions: int = 1000,
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.n_directions = n_directions
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def prepare(self, sample: Sample) -> None:
        check_count(self.n_directions, "n_directions")

    def _learn_classes(self, groups: list[Floats]) -> None:
        rng = np.random.default_rng(seed_from(self.seed_))
        directions = rng.normal(size=(groups[0].shape[1], self.n_directions))
        self.directions_ = directions / np.linalg.norm(directions, axis=0)
        self.projections_ = [np.sort(group @ self.directions_, axis=0) for group in groups]

    def _distance(self, features: Floats, group: int) -> Floats:
        # A text that was learned from ties with itself; rounding must not decide that tie.
        projections = features @ self.directions_ - _TIE_TOLERANCE
        return -depth(projections, self.projections_[group])
