"""A fitted scikit-learn text pipeline."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from skadvtext._utils.pairs import Pair, as_asked
from skadvtext.models._asking.cache import pack, unpack
from skadvtext.models._base import Model
from skadvtext.models._kinds.decision_rules import (
    final_step,
    logits_from_threshold,
    predicts_arg_max,
    with_winners,
)
from skadvtext.models._replies import (
    IS_MULTILABEL,
    Floats,
    blamed_on_target,
    read_labels,
    read_log_odds,
    read_logits,
)


class EstimatorModel(Model):
    """Ask a fitted scikit-learn classifier that takes raw text.

    Labels come from its ``predict``. Logits come from ``predict_proba`` or, failing that,
    ``decision_function``, and the largest always agrees with the label: margins count from a fixed
    or tuned threshold. A classifier without ``classes_``, such as SetFit, shows its classes through
    its replies. Pairs reach it as they came: in a frame, in an array or as tuples. One that was
    fitted on named columns always gets a frame.

    Parameters
    ----------
    estimator : fitted classifier
        Usually a pipeline that starts with a vectorizer.
    label_map : dict, optional
        From this model's labels to the labels that they stand for elsewhere.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import TfidfVectorizer
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
    >>> model = EstimatorModel(pipeline.fit(["great fun", "dull mess"], ["pos", "neg"]))
    >>> model.predict(["so dull"]).tolist()
    ['neg']
    """

    _labels_by_column: tuple[Any, ...] = ()
    _expected: tuple[Any, ...] = ()

    def __init__(self, estimator: Any, *, label_map: Mapping[Any, Any] | None = None) -> None:
        super().__init__(label_map)
        _check_estimator(estimator)
        self.estimator = estimator

    def __repr__(self) -> str:
        return f"EstimatorModel({type(self.estimator).__name__})"

    @property
    def offers(self) -> frozenset[str]:
        scores = any(hasattr(self.estimator, way) for way in ("predict_proba", "decision_function"))
        return frozenset({"labels", "logits"} if scores else {"labels"})

    @property
    def classes_(self) -> NDArray[Any] | None:
        classes = getattr(_prefitted(self.estimator), "classes_", None)
        if classes is None:
            return self._learned_classes() if self._labels_by_column else None
        # A multi-output classifier lists the classes of each output.
        return np.arange(len(classes)) if np.ndim(classes[0]) else np.asarray(classes)

    @property
    def knows_classes(self) -> bool:
        return super().knows_classes and None not in self._labels_by_column

    @property
    def gives_bare_margins(self) -> bool:
        return "logits" in self.offers and not hasattr(self.estimator, "predict_proba")

    def expect(self, labels: Sequence[Any]) -> None:
        self._expected = tuple(labels)

    def labels(self, texts: Sequence[str]) -> list[Any]:
        if self._learns_classes:
            return self.labels_of(self.logits(texts)) if texts else []
        texts = as_asked(texts)
        scored = self._cache.known("logits", texts)
        labels = self.labels_of(unpack(list(scored.values()))) if scored else []
        found = dict(zip(scored, labels, strict=True))
        rest = [text for text in texts if text not in found]
        found.update(zip(rest, super().labels(rest), strict=True))
        return [found[text] for text in texts]

    def compute_labels(self, texts: list[str]) -> Any:
        labels = self.estimator.predict(self._as_given(texts))
        if getattr(labels, "ndim", 1) == 2 and labels.shape[1] > 1:
            raise ValueError(IS_MULTILABEL)
        return labels

    def compute_logits(self, texts: list[str]) -> Floats:
        if predicts_arg_max(self.estimator):
            return self._raw_logits(texts)
        labels = read_labels(self.compute_labels(texts), texts)
        logits = logits_from_threshold(
            self.estimator, np.asarray(self.classes_).tolist(), self._as_given(texts), texts
        )
        logits = self._raw_logits(texts) if logits is None else logits
        if self._learns_classes:
            self._learn_columns(logits, labels)
        classes = np.asarray(self.classes_).tolist()
        if strays := set(labels) - set(classes):
            raise ValueError(f"The model gave the label {strays.pop()!r}, not one of {classes}.")
        return with_winners(logits, [classes.index(label) for label in labels])

    def class_log_odds(self, texts: Sequence[str]) -> Floats:
        def compute(new: list[str]) -> list[bytes]:
            with blamed_on_target():
                scores = self.estimator.predict_proba(self._as_given(new))
                if isinstance(scores, list) and np.ndim(scores[0]) == 2:  # one array per output
                    scores = np.column_stack([one[:, -1] for one in scores])
                return pack(read_log_odds(scores, new))

        if not hasattr(self.estimator, "predict_proba") or self._is_single_label_learner(texts):
            return super().class_log_odds(texts)
        return unpack(self._ask("log_odds", texts, compute))

    def _is_single_label_learner(self, texts: Sequence[str]) -> bool:
        """Its classes can be named only through `logits`, which a multi-label model lacks."""
        if self._learns_classes and not self._labels_by_column:
            return np.ndim(self.estimator.predict(self._as_given(as_asked(texts[:1])))) == 1
        return self._learns_classes

    @property
    def _learns_classes(self) -> bool:
        has_classes = getattr(_prefitted(self.estimator), "classes_", None) is not None
        return not has_classes and "logits" in self.offers

    def _as_given(self, rows: list[Any]) -> Any:
        if not (rows and isinstance(rows[0], Pair)):
            is_of_frames = hasattr(self.estimator, "feature_names_in_")
            return _in_a_frame(self.estimator, rows) if is_of_frames else rows
        (names, container), fitted = rows[0].form, getattr(self.estimator, "feature_names_in_", ())
        if not (names and container) and len(fitted) == 2:
            names, container = names if set(names) == set(fitted) else tuple(fitted), pd.DataFrame
        if names and container:
            return container(dict(zip(names, map(list, zip(*rows, strict=True)), strict=True)))
        is_array = container or (names and getattr(self.estimator, "n_features_in_", 0) == 2)
        return np.array(rows, dtype=object) if is_array else rows

    def _raw_logits(self, texts: list[str]) -> Floats:
        X = self._as_given(texts)
        if hasattr(self.estimator, "predict_proba"):
            return read_logits(self.estimator.predict_proba(X), texts, "probabilities")
        logits = read_logits(self.estimator.decision_function(X), texts, "logits")
        if self.classes_ is not None and logits.shape[1] != len(self.classes_):
            raise ValueError(
                f"decision_function gave {logits.shape[1]} columns for {len(self.classes_)} "
                "classes. Fit the classifier with decision_function_shape='ovr'."
            )
        return logits

    def _learn_columns(self, logits: Floats, labels: list[Any]) -> None:
        """Give each new label the free column that is highest where it is surest."""
        columns = list(self._labels_by_column) or [None] * logits.shape[1]
        for row in np.argsort(logits.min(axis=1) - logits.max(axis=1), kind="stable"):
            if labels[row] not in columns and None in columns:
                free = [at for at, label in enumerate(columns) if label is None]
                columns[max(free, key=logits[row].__getitem__)] = labels[row]
        self._labels_by_column = tuple(columns)

    def _learned_classes(self) -> NDArray[Any]:
        """Name a column that has not won yet by what is expected, or else by its number."""
        columns = self._labels_by_column
        unnamed = [at for at, label in enumerate(columns) if label is None]
        is_numbered = all(label in (None, at) for at, label in enumerate(columns))
        names: list[Any] = [at if is_numbered else f"column {at}" for at in unnamed]
        listed = getattr(self.estimator, "labels", None)  # as SetFit has
        for hints in (self._expected, listed if isinstance(listed, list) else ()):
            left = [one for one in hints if one not in columns]
            names = left if len(left) == len(unnamed) and not is_numbered else names
        guesses = dict(zip(unnamed, names, strict=True))
        return np.array([guesses.get(at, label) for at, label in enumerate(columns)], dtype=object)


def _in_a_frame(estimator: Any, texts: list[Any]) -> pd.DataFrame:
    """Put texts into the one column that a classifier of frames reads."""
    first, columns = estimator, list(estimator.feature_names_in_)
    while isinstance(first, Pipeline) or hasattr(first, "best_estimator_"):
        first = first[0] if isinstance(first, Pipeline) else first.best_estimator_
    if isinstance(first, ColumnTransformer):
        used = [own for _, step, own in first.transformers_ if step != "drop" and np.size(own)]
        named = [one for own in used for one in np.ravel(own).tolist()]
        if all(isinstance(one, str) for one in named):
            columns = list(dict.fromkeys(named))
    if len(columns) != 1:
        raise TypeError(
            f"The model reads the columns {columns!r:.200}, but was given single texts. Wrap it in "
            "a function that makes its frame: CallableModel(lambda texts: model.predict_proba("
            "pandas.DataFrame({...})), output='probabilities', classes=model.classes_)."
        )
    return pd.DataFrame({columns[0]: pd.Series(texts, dtype=object)})


def _prefitted(estimator: Any) -> Any:
    """A fixed threshold may be put on a fitted classifier, and needs no fit of its own."""
    rule = final_step(estimator)
    is_bare = isinstance(rule, FixedThresholdClassifier) and not hasattr(rule, "estimator_")
    return rule.estimator if is_bare else estimator


def _check_estimator(estimator: Any) -> None:
    name = type(estimator).__name__
    if not hasattr(estimator, "predict"):
        raise TypeError(f"The model must be a classifier, but {name} has no predict method.")
    if not isinstance(estimator, BaseEstimator):
        return
    try:
        check_is_fitted(_prefitted(estimator))
    except NotFittedError as error:
        raise NotFittedError(
            f"The {name} given as a model is not fitted. Fit it on its own task first. If it "
            "is listed in a parameter grid, wrap it in skadvtext.models.as_model: a search "
            "clones the values in its grid, which un-fits them."
        ) from error
    if is_regressor(estimator):
        raise TypeError(f"The model must be a classifier, but {name} is a regressor.")
