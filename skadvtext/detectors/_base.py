"""The protocol that every detector follows. A subclass only turns texts into scores."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skadvtext._parameters import check_count, check_number, check_threshold
from skadvtext._seeds import fixed_seed
from skadvtext.detectors import _thresholds
from skadvtext.detectors._check_y import check_y, warn_if_attacks_miss, warn_if_task_labels
from skadvtext.detectors._sharing import SharesModels
from skadvtext.models import Model, as_model
from skadvtext.models._base import Floats
from skadvtext.models._labels import check_labels, to_target_labels
from skadvtext.models._parallel import map_chunks
from skadvtext.text import Word, check_texts

Result = TypeVar("Result")

_NEEDS = {"logits": "probabilities or logits", "features": "a transformer's hidden features"}
_WORKING_WITH = {
    "labels": "CheckHardDetector",
    "logits": "TamperDetector, CheckHardDetector, MSPDetector or MahalanobisDetector",
}


@dataclass(frozen=True)
class Suggestion:
    """A word that an attacker may have changed, with ``text[start:end] == word``.

    Attributes
    ----------
    word : str
        The word.
    start, end : int
        Its span in the text.
    score : float
        The method's evidence against it; higher is more suspicious.
    """

    word: str
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Sample:
    """Checked training data. `task_labels` are in the target's terms."""

    texts: list[str]
    y: NDArray[np.int_]
    task_labels: list[Any] | None = None

    @property
    def clean(self) -> list[str]:
        return [text for text, attacked in zip(self.texts, self.y, strict=True) if not attacked]


class TextClassifierMixin(ClassifierMixin):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


class BaseDetector(TextClassifierMixin, SharesModels, ABC):
    """Check input, set the threshold and spread the work. Subclasses write `_score`."""

    model: Any
    fpr: float | None
    n_jobs: int | None
    verbose: bool
    random_state: Any

    _threshold_parameter = "threshold"
    _highest_score = np.inf

    @abstractmethod
    def _score(self, texts: list[str]) -> Floats:
        """Return one score per text; higher is more suspicious."""

    def _needs(self) -> str:
        """Return what the model must offer: "labels", "logits" or "features"."""
        return "logits"

    def _adapt(self) -> Model:
        return as_model(self.model)

    def _prepare(self, sample: Sample) -> None:
        """Check the method's own parameters and set up what `_score` needs."""

    def _fit_scores(self, sample: Sample, needed: bool) -> Floats:
        """Learn any state, and return scores for the sample that a threshold can rest on."""
        return self._scores(sample.texts if needed else [])

    def _exceeds(self, texts: list[str], threshold: float) -> Iterable[bool]:
        return (self._score(texts) > threshold).tolist()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the detector's state and its threshold.

        Parameters
        ----------
        X : one-dimensional collection of str
            Texts.
        y : array-like of 0/1 or bool, optional
            1 for an adversarial text, 0 for a clean one. These are not the task's labels.
            With both present, the threshold has the best F1, unless `fpr` is set. With clean
            text alone, it flags at most `fpr` (5% by default) of new clean text.

        Returns
        -------
        self
        """
        return self._fit(X, y)

    def adversarial_score(self, X: Any) -> Floats:
        """Return the method's own score for each text; higher is more suspicious."""
        return self._scores(self._check(X))

    def decision_function(self, X: Any) -> Floats:
        """Return ``adversarial_score(X) - threshold_``, which is positive for a flagged text."""
        return self._scores(self._check(X)) - self.threshold_

    def predict(self, X: Any) -> NDArray[np.int_]:
        """Return 1 for each text that looks adversarial, and 0 for the others."""
        return self._flags(self._check(X), self.threshold_).astype(int)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.target_tags.required = False
        return tags

    def _fit(self, X: Any, y: Any, task_labels: Any = None) -> Self:
        texts = check_training_texts(X)
        y = check_y(y, len(texts))
        if task_labels is not None:
            task_labels = check_labels(task_labels, len(texts), "task_labels")
        # On a copy, so that an error leaves an earlier fit as it was.
        fitted = copy.copy(self)
        automatic = fitted._connect()
        if automatic and (fpr := self._fpr_for(y)):
            _thresholds.check_enough_clean(int(np.sum(y == 0)), fpr)
        fitted.model_._warn_if_cut(texts)
        if task_labels is not None:
            model = fitted.model_
            seen = model._labels(texts) if model.classes_ is None else ()
            task_labels = to_target_labels(task_labels, model, seen, "task_labels")
        fitted._calibrate(Sample(texts, y, task_labels), need_scores=automatic)
        if y.any():
            labels = fitted._map(fitted.model_._labels, texts, "Predicting")
            warn_if_task_labels(fitted.model_, y, labels)
            warn_if_attacks_miss(texts, y, labels)
        self.__dict__.update(vars(fitted))
        return self

    def _connect(self) -> bool:
        """Check the common parameters and reach the model. Return if the threshold is "auto"."""
        name = self._threshold_parameter
        automatic = check_threshold(getattr(self, name), name)
        if self.fpr is not None:
            check_number(self.fpr, "fpr", "(0, 1)")
            if not automatic:
                raise ValueError(f"fpr and a numeric {name} both set the threshold. Drop one.")
        self.seed_ = fixed_seed(self.random_state)
        self.classes_ = np.array([0, 1])
        self._reach_model()
        return automatic

    def _reach_model(self) -> None:
        self.model_ = self._adapt()
        if self._needs() not in self.model_._offers:
            most = "logits" if "logits" in self.model_._offers else "labels"
            raise ValueError(
                f"{type(self).__name__} needs {_NEEDS[self._needs()]}, which {self.model_!r} "
                f"doesn't offer. With this model, use {_WORKING_WITH[most]}. If it is a function "
                "that returns scores, say so with CallableModel(function, output=...)."
            )

    def _models(self) -> list[Model]:
        """Return the target's adapter, then those of any support models."""
        return [self.model_, *getattr(self, "support_models_", [])]

    def _fpr_for(self, y: NDArray[np.int_]) -> float | None:
        return self.fpr or (None if y.any() else _thresholds.DEFAULT_FPR)

    def _calibrate(self, sample: Sample, need_scores: bool) -> Floats:
        """Learn the state and set `threshold_`. Return the sample's scores, if they are needed."""
        self._prepare(sample)
        scores = self._fit_scores(sample, need_scores)
        given, fpr = getattr(self, self._threshold_parameter), self._fpr_for(sample.y)
        if not isinstance(given, str):
            self.threshold_ = float(given)
        elif fpr:
            clean = scores[sample.y == 0]
            self.threshold_ = _thresholds.fpr_threshold(clean, fpr, self._highest_score)
        else:
            self.threshold_ = _thresholds.best_f1_threshold(scores, sample.y)
        return scores

    def _check(self, X: Any) -> list[str]:
        check_is_fitted(self)
        texts = check_texts(X)
        self.model_._warn_if_cut(texts)
        return texts

    def _scores(self, texts: list[str]) -> Floats:
        return np.array(self._map(self._score, texts, "Scoring"), dtype=np.float64)

    def _flags(self, texts: list[str], threshold: float) -> NDArray[np.bool_]:
        exceeds = partial(self._exceeds, threshold=threshold)
        return np.array(self._map(exceeds, texts, "Checking"), dtype=bool)

    def _map(
        self, function: Callable[[list[str]], Iterable[Result]], texts: list[str], description: str
    ) -> list[Result]:
        """Apply a function of a chunk of texts to each distinct text, through `n_jobs` workers."""
        distinct = list(dict.fromkeys(texts))
        results = map_chunks(
            function, distinct, n_jobs=self.n_jobs, verbose=self.verbose, description=description
        )
        by_text = dict(zip(distinct, results, strict=True))
        return [by_text[text] for text in texts]


class CorrectsMixin(BaseDetector):
    """For a method that can say what an attacked text's label should be."""

    @abstractmethod
    def _correct(self, texts: list[str]) -> list[Any]:
        """Return one of the target's labels per text."""

    def correct(self, X: Any) -> NDArray[Any]:
        """Return the task label that each text would get *if it were attacked*.

        This changes the label of many clean texts. On traffic that is mostly clean, use
        :class:`~skadvtext.PredictionCorrector`.
        """
        texts = self._check(X)
        return self.model_._as_array(self._corrections(texts))

    def _corrections(self, texts: list[str]) -> list[Any]:
        return self._map(self._correct, texts, "Correcting")


class SuggestsMixin(BaseDetector):
    """For a method that locates words."""

    @abstractmethod
    def _score_words(self, texts: list[str]) -> Sequence[dict[Word, float]]:
        """Return the evidence against each examined word of each text."""

    def suggest(self, X: Any, k: int = 1) -> list[list[Suggestion]]:
        """Return up to `k` words of each text that an attacker may have changed, best first."""
        check_count(k, "k")
        return self._suggestions(self._check(X), k)

    def _suggestions(self, texts: list[str], k: int) -> list[list[Suggestion]]:
        return [
            [
                Suggestion(*word, float(scores[word]))
                for word in sorted(scores, key=lambda word: (-scores[word], word.start))[:k]
            ]
            for scores in self._map(self._score_words, texts, "Locating words")
        ]


def check_training_texts(X: Any) -> list[str]:
    texts = check_texts(X)
    if not texts:
        raise ValueError("X is empty: fit needs at least one text.")
    return texts
