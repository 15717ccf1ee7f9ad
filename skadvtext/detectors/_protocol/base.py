"""The protocol that every detector follows. A subclass only turns texts into scores."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from skadvtext._utils.pairs import editable_fields, one_by_one, sides_of
from skadvtext._utils.parameters import check_number, check_threshold
from skadvtext._utils.rows import check_rows
from skadvtext._utils.seeds import fixed_seed
from skadvtext.detectors._protocol import both_sides, calibration, thresholds
from skadvtext.detectors._protocol.check_y import (
    check_training_rows,
    check_y,
    warn_if_attacks_miss,
    warn_if_task_labels,
)
from skadvtext.detectors._protocol.docs import with_shared_docs
from skadvtext.detectors._protocol.findings import Finding
from skadvtext.detectors._protocol.sample import Sample
from skadvtext.detectors._protocol.sharing import SharesModels, TextClassifierMixin
from skadvtext.models import (
    Floats,
    Model,
    as_model,
    check_labels,
    language,
    map_chunks,
    offered_by_user,
    sort_labels,
    to_target_labels,
)

Result = TypeVar("Result")

# Large chunks make few rounds. But a user's method may hold all of one in a costly form.
_LARGEST_CHUNK, _LARGEST_CHUNK_OF_A_USERS = 4096, 512
_NEEDS = {"logits": "probabilities or logits", "features": "a transformer's hidden features"}
_WORKING_WITH = {
    "labels": "CheckHardDetector or TamperDetector",
    "logits": "TamperDetector, CheckHardDetector, MSPDetector or MahalanobisDetector",
}


@with_shared_docs
class BaseDetector(TextClassifierMixin, SharesModels, ABC):
    """The base of every detector. Subclass it and write `score_texts`.

    It checks input, sets the threshold and spreads the work. Every output is computed from
    `score_texts`, so overriding `adversarial_score` would not change `predict`.

    Parameters
    ----------
    $model
    $threshold
    $common

    Attributes
    ----------
    $attributes

    Examples
    --------
    >>> class LengthDetector(BaseDetector):
    ...     def score_texts(self, texts):
    ...         return [len(text) for text in texts]
    >>> LengthDetector().fit(["Fine.", "F i n e."], [0, 1]).predict(["G r e a t"]).tolist()
    [1]
    """

    #: The highest score that the method can give. `fit` warns if `fpr` would need a higher one.
    highest_score = np.inf
    # For pickles and subclasses that lack them.
    editable = "second"
    fields_: tuple[int, ...] = ()
    #: What the target said of some probe texts, if this was loaded from a file that has it.
    probe_replies_: dict[str, Any] | None = None
    threshold_: float
    clean_scores_: Floats
    attack_scores_: Floats
    _threshold_parameter = "threshold"
    _suggests_shares = False
    # A search that routes groups to its splitter must not fail for want of a request here.
    __metadata_request__fit: ClassVar = {"groups": False}

    #: The share of clean text that the threshold was last set to flag, if one was given.
    fpr_: float | None = None

    def __init__(
        self,
        model: Any = None,
        *,
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn the detector's state and its threshold.

        Parameters
        ----------
        X : collection of str, or of pairs
            Texts. Pairs are ``(first, second)`` tuples, or a frame or an array of two columns.
        y : array-like of 0/1 or bool, optional
            1 for an adversarial text, 0 for a clean one. These are not the task's labels.
            With both present, the threshold has the best F1, unless `fpr` is set. With clean
            text alone, it flags at most `fpr` (5% by default) of new clean text.
        groups : array-like, optional
            Rows of one group, such as an original and its attacks, stay in one fold where a
            method scores out of fold.

        Returns
        -------
        self
        """
        return self.fit_rows(X, y, None, groups)

    def recalibrate(self, X: Any = None, *, fpr: float | None = None) -> Self:
        """Move the threshold to new clean traffic or a new `fpr`. No score changes.

        Parameters
        ----------
        X : collection of str or of pairs, optional
            Clean texts that the detector was not fitted on. By default, the scores that it has
            kept from the last ones are used, and the target is not asked.
        fpr : float, optional
            The share of clean text to flag. By default the last one used, or 5%. It is kept as
            `fpr_`, and the parameter `fpr` stays as it is.

        Returns
        -------
        self
        """
        fitted, fpr, texts = calibration.to_recalibrate(self, X, fpr)
        scores = fitted.clean_scores_ if texts is None else np.sort(fitted._row_scores(texts))
        self.threshold_ = thresholds.fpr_threshold(scores, fpr, self.highest_score)
        self.fpr_, self.clean_scores_ = fpr, scores
        if texts is not None:
            self.attack_scores_, self.probe_replies_ = np.empty(0), None
        return self

    def adversarial_score(self, X: Any) -> Floats:
        """Return the method's own score for each text; higher is more suspicious."""
        fitted, texts = self._fitted_and_texts(X)
        return fitted._row_scores(texts)

    def decision_function(self, X: Any) -> Floats:
        """Return ``adversarial_score(X) - threshold_``, which is positive for a flagged text."""
        fitted, texts = self._fitted_and_texts(X)
        return fitted._row_scores(texts) - self.threshold_

    def predict(self, X: Any) -> NDArray[np.int_]:
        """Return 1 for each text that looks adversarial, and 0 for the others."""
        fitted, texts = self._fitted_and_texts(X)
        flag = partial(fitted.flag_texts, threshold=self.threshold_)
        flags = np.array(fitted.map_texts(flag, texts, "Checking"), dtype=int)
        return flags.reshape(-1, self.n_sides).max(axis=1)

    def examine(self, X: Any) -> list[Finding]:
        """Return a :class:`Finding` for each text: all that the method can say, in one pass."""
        fitted, texts = self._fitted_and_texts(X)
        examine = partial(fitted.examine_texts, threshold=self.threshold_)
        findings = fitted.map_texts(examine, texts, "Examining")
        if self.fields_:
            rows = both_sides.by_row(findings, self.n_sides)
            findings = [both_sides.merged(one, self.model_, self._suggests_shares) for one in rows]
        return findings

    # What a subclass may write or call. docs/extending.md describes each.

    @abstractmethod
    def score_texts(self, texts: list[str]) -> Any:
        """Return one score per text; higher is more suspicious. A subclass writes this."""

    @property
    def needs(self) -> str:
        return "labels"

    def adapt_model(self) -> Model:
        return as_model(self.model)

    def prepare(self, sample: Sample) -> None:
        pass

    def fit_scores(self, sample: Sample, needed: bool) -> Floats:
        return self._scores(sample.texts if needed else [])

    def flag_texts(self, texts: list[str], threshold: float) -> Iterable[bool]:
        return (self._checked_scores(texts) > threshold).tolist()

    def examine_texts(self, texts: list[str], threshold: float) -> list[Finding]:
        scores = self._checked_scores(texts).tolist()
        rows = zip(
            texts, scores, self.model_.labels(texts), self.model_.are_cut(texts), strict=True
        )
        return [
            Finding(text, score, score > threshold, label, truncated=cut)
            for text, score, label, cut in rows
        ]

    def map_texts(
        self, function: Callable[[list[str]], Iterable[Result]], texts: list[str], description: str
    ) -> list[Result]:
        # The built-in methods keep each variant in its pair, and so can ask about many at once.
        is_built_in = type(self).__module__.startswith("skadvtext.")
        if self.fields_ and not is_built_in:
            function = partial(one_by_one, function)
        distinct, function = list(dict.fromkeys(texts)), language.beside(self.model_, function)
        results = map_chunks(
            function,
            distinct,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
            description=description,
            largest=_LARGEST_CHUNK if is_built_in else _LARGEST_CHUNK_OF_A_USERS,
        )
        if known := getattr(self, "labels_seen_", None):
            self.model_.core.warn_of_new_labels(known)
        by_text = dict(zip(distinct, results, strict=True))
        return [by_text[text] for text in texts]

    # Shared with the other packages, without a promise.

    @property
    def target(self) -> Model:
        return offered_by_user(self.model_, self.as_fitted().model)

    def models_in_use(self) -> list[Model]:
        return [self.model_, *getattr(self, "support_models_", [])]

    def check_kind(self, has_pairs: bool, name: str) -> None:
        if has_pairs != bool(self.fields_):
            fitted, given = ("single texts", "pairs") if has_pairs else ("pairs", "single texts")
            raise ValueError(
                f"This detector is fitted on {fitted}, but {name} holds {given}. A pair is a tuple "
                "or two columns; on the command line, give --text-column twice."
            )

    def connect_models(self) -> None:
        self.model_ = self.adapt_model()
        self._remember_parameters()
        if self.needs not in self.model_.offers:
            most = "logits" if "logits" in self.model_.offers else "labels"
            raise ValueError(
                f"{type(self).__name__} needs {_NEEDS[self.needs]}, which {self.model_!r} "
                f"doesn't offer. With this model, use {_WORKING_WITH[most]}. If it is a function "
                "that returns scores, say so with CallableModel(function, output=...)."
            )

    def fit_sample(self, sample: Sample, need_scores: bool) -> Floats:
        """Learn the state and set `threshold_`. Return each text's score, if it is needed.

        A text that a student learned from has NaN: it is no guide to new texts.
        """
        self.prepare(sample)
        is_new = ~calibration.are_learned(self, sample.texts)
        if not is_new.all():
            n_clean = int(np.sum(is_new & (sample.y == 0))) // self.n_sides
            calibration.check_enough_unseen(self, sample.y, n_clean)
        if len(scores := np.asarray(self.fit_scores(sample.take(is_new), need_scores))):
            scores = np.where(is_new, scores[np.cumsum(is_new) - 1], np.nan)
        counted = both_sides.strongest(scores, self.n_sides)
        counted = counted[is_new[counted]]
        self.clean_scores_, self.attack_scores_ = (
            np.sort(scores[counted][sample.y[counted] == y]) for y in (0, 1)
        )
        at_fpr = partial(thresholds.fpr_threshold, self.clean_scores_, highest=self.highest_score)
        self.threshold_ = calibration.chosen_threshold(self, scores, sample, at_fpr)
        self.labels_seen_ = sort_labels(self.model_.core.labels_given)
        return scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.target_tags.required = False
        return tags

    def fit_rows(self, X: Any, y: Any, task_labels: Any, groups: Any, **known: Any) -> Self:
        rows = check_training_rows(X)
        y = check_y(y, len(rows))
        if task_labels is not None:
            task_labels = check_labels(task_labels, len(rows), "task_labels")
        if groups is not None:
            groups = check_labels(groups, len(rows), "groups")
        # On a copy, so that an error leaves an earlier fit as it was.
        fitted = copy.copy(self)
        automatic = fitted._connect(rows)
        if automatic and (fpr := calibration.fpr_for(self, y)):
            thresholds.check_enough_clean(int(np.sum(y == 0)), fpr)
        if task_labels is not None:
            model = fitted.model_
            seen = model.labels(rows) if model.classes_ is None else ()
            task_labels = to_target_labels(task_labels, model, seen, "task_labels")
        sample = fitted._sample_of_rows(rows, y, task_labels, groups)
        fitted.fit_sample(sample, automatic, **known)
        if y.any():
            labels = fitted._labels_of_rows(rows)
            warn_if_task_labels(fitted.model_, rows, y, labels)
            warn_if_attacks_miss(rows, y, labels)
        self.__dict__.update(vars(fitted))
        return self

    def _connect(self, rows: list[Any]) -> bool:
        """Check the common parameters and reach the model. Return if the threshold is "auto"."""
        name = self._threshold_parameter
        automatic = check_threshold(getattr(self, name), name)
        if self.fpr is not None:
            check_number(self.fpr, "fpr", "(0, 1)")
            if not automatic:
                raise ValueError(f"fpr and a numeric {name} both set the threshold. Drop one.")
        self.fpr_ = self.fpr
        self.seed_, self.probe_replies_ = fixed_seed(self.random_state), None
        self.classes_, self.labels_seen_ = np.array([0, 1]), list[Any]()
        self.fields_ = editable_fields(rows, self.editable)
        both_sides.warn_if_labels(rows, self.fields_)
        self.connect_models()
        return automatic

    def _sample_of_rows(
        self,
        rows: list[Any],
        y: Any,
        classes: Any = None,
        groups: Any = None,
    ) -> Sample:
        """Give each editable text a place of its own, with what is known of its row."""
        classes, groups = (
            values and [value for value in values for _ in range(self.n_sides)]
            for values in (classes, groups)
        )
        return Sample(self.editable_texts(rows), np.repeat(y, self.n_sides), classes, groups)

    def _fitted_and_texts(self, X: Any) -> tuple[Self, list[str]]:
        fitted = self.as_fitted()
        return fitted, fitted.editable_texts(check_rows(X))

    def fitted_and_suspects(self, X: Any) -> tuple[Self, list[str]]:
        """As `_fitted_and_texts`, with one text for each row: the more suspicious."""
        fitted, texts = self._fitted_and_texts(X)
        if self.n_sides > 1:
            texts = [texts[at] for at in both_sides.strongest(fitted._scores(texts), self.n_sides)]
        return fitted, texts

    @property
    def n_sides(self) -> int:
        return len(self.fields_) or 1

    def editable_texts(self, rows: list[Any], name: str = "X") -> list[str]:
        if rows:
            self.check_kind(isinstance(rows[0], tuple), name)
        texts = sides_of(rows, self.fields_)
        self.model_.warn_if_cut(texts[:: self.n_sides], stacklevel=5)
        return texts

    def _labels_of_rows(self, rows: list[Any]) -> list[Any]:
        return self.map_texts(self.model_.labels, sides_of(rows, self.fields_[:1]), "Predicting")

    def _row_scores(self, texts: list[str]) -> Floats:
        return self._scores(texts).reshape(-1, self.n_sides).max(axis=1)

    def _scores(self, texts: list[str]) -> Floats:
        return np.array(self.map_texts(self._checked_scores, texts, "Scoring"), dtype=np.float64)

    def _checked_scores(self, texts: list[str]) -> Floats:
        scores = np.asarray(self.score_texts(texts), dtype=np.float64)
        if scores.shape != (len(texts),) or np.isnan(scores).any():
            raise ValueError(
                f"{type(self).__name__}.score_texts must return one number per text and no NaN, "
                f"but for {len(texts)} texts it gave {scores!r:.200}."
            )
        return scores
