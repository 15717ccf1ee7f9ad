"""Detectors that learn a state from the texts, and so need out-of-fold scores for a threshold."""

from __future__ import annotations

import copy
from abc import abstractmethod
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.pairs import row_of
from skadvtext._utils.seeds import seed_from
from skadvtext.detectors._protocol.base import BaseDetector
from skadvtext.detectors._protocol.sample import FEWEST_CLEAN_TEXTS, Sample
from skadvtext.models import Floats

N_FOLDS = 5


class LearnedDetector(BaseDetector):
    """The base of a method that learns. Subclass it and write `measure`, `learn` and `judge`.

    What asks the model is kept apart from what is learned, so the out-of-fold scores behind the
    threshold cost no further query. The parameters are those of :class:`BaseDetector`.
    """

    @abstractmethod
    def measure(self, texts: list[str]) -> Floats:
        """Return one row of numbers per text, using nothing that `learn` sets."""

    @abstractmethod
    def learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        """Set attributes that end in ``_``, given each row's `y` and its task class, or 0."""

    @abstractmethod
    def judge(self, rows: Floats) -> Floats:
        """Return one score per row."""

    def score_texts(self, texts: list[str]) -> Floats:
        return self.judge(self.measure(texts))

    def fit_scores(self, sample: Sample, needed: bool) -> Floats:
        check_enough_to_learn(self, sample)
        return self.cross_fit(sample, assign_folds(sample, self.seed_), needed)

    def cross_fit(self, sample: Sample, folds: NDArray[np.int_], needed: bool) -> Floats:
        rows = np.array(self.map_texts(self.measure, sample.texts, "Measuring"))
        classes = self._class_positions(sample)
        scores = np.empty(len(rows) if needed else 0)
        for held_out in (folds == fold for fold in np.unique(folds) if needed):
            learner = copy.copy(self)
            learner.learn(rows[~held_out], sample.y[~held_out], classes[~held_out])
            scores[held_out] = learner.judge(rows[held_out])
        self.learn(rows, sample.y, classes)
        return scores

    def _class_positions(self, sample: Sample) -> NDArray[np.int_]:
        return np.zeros(len(sample.texts), dtype=int)


def check_enough_to_learn(detector: BaseDetector, sample: Sample) -> None:
    if (n_clean := len(set(sample.clean))) < FEWEST_CLEAN_TEXTS:
        raise ValueError(
            f"{type(detector).__name__} needs at least {FEWEST_CLEAN_TEXTS} distinct clean "
            f"texts to learn from, but got {n_clean} sample(s)."
        )


def assign_folds(sample: Sample, seed: int) -> NDArray[np.int_]:
    """Deal clean texts, then attacks, into folds, keeping a group, or a text's copies, together."""
    units = rows = list(map(row_of, sample.texts))
    if sample.groups is not None:
        first_group = dict(zip(rows[::-1], map(repr, sample.groups[::-1]), strict=True))
        units = [first_group[row] for row in rows]
    clean = set(compress(units, sample.y == 0))
    if sample.groups is not None and len(clean) < FEWEST_CLEAN_TEXTS:
        raise ValueError(f"groups must put the clean texts in {FEWEST_CLEAN_TEXTS} groups or more.")
    order = sorted(set(units), key=lambda unit: (unit not in clean, seed_from(seed, unit)))
    fold = {unit: position % N_FOLDS for position, unit in enumerate(order)}
    return np.array([fold[unit] for unit in units])
