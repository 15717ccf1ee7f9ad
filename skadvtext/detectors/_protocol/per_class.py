"""Detectors that model the clean texts of each of the task's classes."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skadvtext.detectors._protocol.learned import FEWEST_CLEAN_TEXTS, LearnedDetector
from skadvtext.detectors._protocol.sample import Sample
from skadvtext.models import Floats


class ClassConditionalDetector(LearnedDetector):
    """Take the task's labels in `fit`, and hand each row's class to `learn`."""

    @property
    def needs(self) -> str:
        return "logits"

    def fit(self, X: Any, y: Any = None, task_labels: Any = None, groups: Any = None) -> Self:  # type: ignore[override]
        """Learn what each class's clean texts look like, and the threshold.

        Parameters
        ----------
        X : collection of str, or of pairs
            Texts.
        y : array-like of 0/1 or bool, optional
            1 for an adversarial text, 0 for a clean one. By default all are clean.
        task_labels : array-like, optional
            The true class of each text. By default, the target's predictions.
        groups : array-like, optional
            Rows of one group stay in one fold.

        Returns
        -------
        self
        """
        return self.fit_rows(X, y, task_labels, groups)

    def _class_positions(self, sample: Sample) -> NDArray[np.int_]:
        if sample.task_labels is None:
            return np.array(self.map_texts(self._predicted_positions, sample.texts, "Predicting"))
        self.model_.logits(sample.texts[:1])  # a function's classes are known once it has replied
        classes = np.asarray(self.model_.classes_).tolist()
        return np.array([classes.index(label) for label in sample.task_labels])

    def _predicted_positions(self, texts: list[str]) -> NDArray[np.int_]:
        return self.model_.logits(texts).argmax(axis=1)


class PredictedClassDetector(ClassConditionalDetector):
    """Compare a text's hidden features with the clean texts of the class that it was given."""

    _feature_kind = "last_layer"

    @abstractmethod
    def _learn_classes(self, groups: list[Floats]) -> None:
        """Set the state from the clean features of each class."""

    @abstractmethod
    def _distance(self, features: Floats, group: int) -> Floats:
        """Return how far each row lies from one of the groups that were learned."""

    @property
    def needs(self) -> str:
        return "features"

    def measure(self, texts: list[str]) -> Floats:
        features = self.model_.features(texts, self._feature_kind)
        return np.column_stack([self._predicted_positions(texts), features])

    def learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        seen, counts = np.unique(classes[y == 0], return_counts=True)
        self.learned_classes_ = seen[counts >= FEWEST_CLEAN_TEXTS]
        if not len(self.learned_classes_):
            raise ValueError(
                f"{type(self).__name__} models each class apart, but no class has more than "
                f"{counts.max()} sample(s) of clean text to learn from. Give more."
            )
        self._learn_classes([rows[(y == 0) & (classes == c), 1:] for c in self.learned_classes_])

    def judge(self, rows: Floats) -> Floats:
        groups = range(len(self.learned_classes_))
        distances = np.column_stack([self._distance(rows[:, 1:], group) for group in groups])
        own = rows[:, :1] == self.learned_classes_
        # A class that had too few clean texts borrows the nearest of the others.
        return np.where(own | ~own.any(axis=1, keepdims=True), distances, np.inf).min(axis=1)
