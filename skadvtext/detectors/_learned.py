"""Detectors that learn a state from the texts, and so need out-of-fold scores for a threshold."""

from __future__ import annotations

import copy
from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skadvtext._seeds import seed_from
from skadvtext.detectors._base import BaseDetector, Sample
from skadvtext.models._base import Floats

N_FOLDS = 5
_FEWEST_CLEAN_TEXTS = 3


class LearnedDetector(BaseDetector):
    """Split scoring into what asks the model and what is learned, so that folds cost no query."""

    @abstractmethod
    def _measure(self, texts: list[str]) -> Floats:
        """Return one row of numbers per text, using nothing that `_learn` sets."""

    @abstractmethod
    def _learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        """Set the state, given each row's `y` and the position of its task class."""

    @abstractmethod
    def _judge(self, rows: Floats) -> Floats:
        """Return one score per row."""

    def _score(self, texts: list[str]) -> Floats:
        return self._judge(self._measure(texts))

    def _fit_scores(self, sample: Sample, needed: bool) -> Floats:
        self._check_enough_to_learn(sample)
        return self._cross_fit(sample, assign_folds(sample, self.seed_), needed)

    def _check_enough_to_learn(self, sample: Sample) -> None:
        if (n_clean := len(set(sample.clean))) < _FEWEST_CLEAN_TEXTS:
            raise ValueError(
                f"{type(self).__name__} needs at least {_FEWEST_CLEAN_TEXTS} distinct clean "
                f"texts to learn from, but got {n_clean} sample(s)."
            )

    def _cross_fit(self, sample: Sample, folds: NDArray[np.int_], needed: bool) -> Floats:
        rows = np.array(self._map(self._measure, sample.texts, "Measuring"))
        classes = self._class_positions(sample)
        scores = np.empty(len(rows) if needed else 0)
        for held_out in (folds == fold for fold in np.unique(folds) if needed):
            learner = copy.copy(self)
            learner._learn(rows[~held_out], sample.y[~held_out], classes[~held_out])
            scores[held_out] = learner._judge(rows[held_out])
        self._learn(rows, sample.y, classes)
        return scores

    def _class_positions(self, sample: Sample) -> NDArray[np.int_]:
        return np.zeros(len(sample.texts), dtype=int)


class ClassConditionalDetector(LearnedDetector):
    """Model the clean texts of each of the task's classes."""

    def fit(self, X: Any, y: Any = None, task_labels: Any = None) -> Self:
        """Learn what each class's clean texts look like, and the threshold.

        Parameters
        ----------
        X : one-dimensional collection of str
            Texts.
        y : array-like of 0/1 or bool, optional
            1 for an adversarial text, 0 for a clean one. By default all are clean.
        task_labels : array-like, optional
            The true class of each text. By default, the target's predictions.

        Returns
        -------
        self
        """
        return self._fit(X, y, task_labels)

    def _class_positions(self, sample: Sample) -> NDArray[np.int_]:
        if sample.task_labels is None:
            return np.array(self._map(self._predicted_positions, sample.texts, "Predicting"))
        self.model_._logits(sample.texts[:1])  # a function's classes are known once it has replied
        classes = np.asarray(self.model_.classes_).tolist()
        return np.array([classes.index(label) for label in sample.task_labels])

    def _predicted_positions(self, texts: list[str]) -> NDArray[np.int_]:
        return self.model_._logits(texts).argmax(axis=1)


class PredictedClassDetector(ClassConditionalDetector):
    """Compare a text's hidden features with the clean texts of the class that it was given."""

    _feature_kind = "last_layer"

    @abstractmethod
    def _learn_classes(self, groups: list[Floats]) -> None:
        """Set the state from the clean features of each class."""

    @abstractmethod
    def _distance(self, features: Floats, group: int) -> Floats:
        """Return how far each row lies from one of the groups that were learned."""

    def _needs(self) -> str:
        return "features"

    def _measure(self, texts: list[str]) -> Floats:
        features = self.model_._features(texts, self._feature_kind)
        return np.column_stack([self._predicted_positions(texts), features])

    def _learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        seen, counts = np.unique(classes[y == 0], return_counts=True)
        self.learned_classes_ = seen[counts >= _FEWEST_CLEAN_TEXTS]
        if not len(self.learned_classes_):
            raise ValueError(
                f"{type(self).__name__} models each class apart, but no class has more than "
                f"{counts.max()} sample(s) of clean text to learn from. Give more."
            )
        self._learn_classes([rows[(y == 0) & (classes == c), 1:] for c in self.learned_classes_])

    def _judge(self, rows: Floats) -> Floats:
        groups = range(len(self.learned_classes_))
        distances = np.column_stack([self._distance(rows[:, 1:], group) for group in groups])
        own = rows[:, :1] == self.learned_classes_
        # A class that had too few clean texts borrows the nearest of the others.
        return np.where(own | ~own.any(axis=1, keepdims=True), distances, np.inf).min(axis=1)


def assign_folds(sample: Sample, seed: int) -> NDArray[np.int_]:
    """Deal clean texts, then attacks, into folds, keeping the copies of a text together."""
    clean = set(sample.clean)
    order = sorted(set(sample.texts), key=lambda text: (text not in clean, seed_from(seed, text)))
    fold = {text: position % N_FOLDS for position, text in enumerate(order)}
    return np.array([fold[text] for text in sample.texts])
