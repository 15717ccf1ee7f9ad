"""Turn a detector that can correct into a sturdier classifier of the task itself."""

from __future__ import annotations

import warnings
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from skadvtext._utils.parameters import check_choice, check_number, check_threshold
from skadvtext._utils.pickles import Upgraded
from skadvtext.detectors._protocol.base import BaseDetector
from skadvtext.detectors._protocol.both_sides import of_the_row, strongest
from skadvtext.detectors._protocol.calibration import in_proportion
from skadvtext.detectors._protocol.check_y import check_training_rows
from skadvtext.detectors._protocol.correction_rule import Rule
from skadvtext.detectors._protocol.findings import Finding
from skadvtext.detectors._protocol.mixins import CorrectsMixin
from skadvtext.detectors._protocol.sharing import TextClassifierMixin
from skadvtext.detectors._protocol.when_to_correct import (
    Way,
    best_thresholds,
    crowd_the_top,
    split_threshold,
)
from skadvtext.models import (
    Model,
    check_labels,
    known_classes,
    label_array,
    match_labels,
    other_names,
    sort_labels,
)

# New text loses somewhat more than the rows that the threshold was chosen on.
_USUAL_CAP = 0.02


class PredictionCorrector(TextClassifierMixin, Upgraded, BaseEstimator):
    """Give the target's label, or the detector's correction where the text looks attacked.

    Around a :class:`~skadvtext.TamperDetector` with scores and no `protect`, it also reads each
    English text with its rare words in their common forms, whatever the text's score. That takes
    one more query or, of a scikit-learn target, three and some for single words.

    Correction also spoils some right answers on clean text, so by default that is capped.

    Parameters
    ----------
    detector : detector with a ``correct`` method
        A clone is fitted on whether the target is wrong.
    strategy : {"auto", "repair", "vote"}, default="auto"
        "repair" takes the target's label for the repaired text, so a needless flag can leave the
        label alone. "vote" takes the detector's `correct`, which assumes an attack. "auto" is
        "repair" where the detector repairs.
    lambda_mis : "auto" or float, default="auto"
        Correct the texts whose `adversarial_score` is higher. "auto" takes the best accuracy
        after correction; never correcting is one of the choices. With a number, the score alone
        decides.
    max_clean_loss : "auto", float or None, default="auto"
        The largest share of the target's right answers in `fit` that correction may spoil. "auto"
        is 2%, unless you set `lambda_mis`. None is the CheckHARD paper's rule: the best accuracy on
        the rows of `fit`, which suits traffic only if it has as many attacks.

    Attributes
    ----------
    detector_ : detector
        The fitted clone.
    strategy_ : str
        The strategy in use.
    lambda_mis_ : float
        The threshold in use; infinite if it is best never to correct for the score.
    min_lead_ : float
        How far another label must lead, once rare words are in their common forms, to be taken.
        It is infinite where that reading is not used.
    min_backing_ : float
        Where so many right answers share CheckHARD's top score that correcting them all would break
        the cap: a text is corrected if more flipped answers than this stand behind it. Else 0.
    clean_loss_ : float
        The share of the target's right answers in `fit` that correction spoiled.
    classes_ : ndarray
        The task's classes, spelled as `y` spells them.
    label_map_ : dict
        The task's class for each of the target's labels.

    Examples
    --------
    >>> from skadvtext import CheckHardDetector
    >>> X = ["The plot is wonderful.", "The plot is rattling.", "The plot is a dull mess."]
    >>> corrector = PredictionCorrector(CheckHardDetector())
    >>> corrector.fit(X, ["positive", "positive", "negative"]).predict(X).tolist()
    ['positive', 'positive', 'negative']
    """

    def __init__(
        self,
        detector: Any,
        *,
        strategy: str = "auto",
        lambda_mis: float | str = "auto",
        max_clean_loss: float | str | None = "auto",
    ) -> None:
        self.detector = detector
        self.strategy = strategy
        self.lambda_mis = lambda_mis
        self.max_clean_loss = max_clean_loss

    def fit(self, X: Any, y: Any) -> Self:
        """Choose when to correct.

        Parameters
        ----------
        X : collection of str, or of pairs
            Clean and attacked texts.
        y : array-like
            The true class of each text, such as an attack set's `task_labels`.

        Returns
        -------
        self
        """
        automatic = self._check_parameters()
        cap = _USUAL_CAP if isinstance(self.max_clean_loss, str) else self.max_clean_loss
        rows = check_training_rows(X)
        classes = _check_classes(y, len(rows))
        detector = clone(self.detector)
        detector._connect(rows)
        model, predictions = detector.model_, detector._labels_of_rows(rows)
        matches = match_labels(classes, model, predictions, "The values in y")
        truths = np.array([matches[label] for label in classes], dtype=object)
        wrong = np.array(predictions, dtype=object) != truths
        if wrong.all():
            raise ValueError(
                "The target is wrong on all samples. y must hold the true class of each text, "
                "and X must include clean texts."
            )

        sample = detector._sample_of_rows(rows, wrong.astype(int))
        with warnings.catch_warnings():  # the clone's own threshold plays no part in correction
            warnings.filterwarnings("ignore", "With fpr=|Every text got the same score")
            scores = detector.fit_sample(sample, need_scores=True)
        suspects = in_proportion(strongest(scores, detector.n_sides), scores, sample.y)
        wrong, truths = (one[suspects // detector.n_sides] for one in (wrong, truths))
        texts, scores = [sample.texts[at] for at in suspects], scores[suspects]
        strategy = "repair" if detector.repairs_text and self.strategy != "vote" else "vote"
        correct = Rule(detector, strategy).labels
        by_score = Way(scores, _are(detector.map_texts(correct, texts, "Correcting"), truths))
        is_top = scores == detector.highest_score
        if automatic and crowd_the_top(~wrong, by_score, is_top, cap):
            backing = np.zeros(len(texts))
            tied = list(compress(texts, is_top))
            backing[is_top] = detector.map_texts(detector.backing, tied, "Breaking ties")
            by_score = by_score._replace(scores=scores + backing)
        by_forms = Way(np.full(len(texts), -np.inf), ~wrong)
        if automatic and strategy == "repair":
            found = detector.map_texts(detector.rewrite_texts, texts, "Reading common forms")
            leads = np.array([one.lead for one in found])
            by_forms = Way(leads, _are([one.label for one in found], truths))
        self.lambda_mis_, self.min_lead_ = (
            best_thresholds(~wrong, by_score, by_forms, cap)
            if automatic
            else (float(self.lambda_mis), np.inf)
        )
        right = by_forms.after(by_score.after(~wrong, self.lambda_mis_), self.min_lead_)
        self.clean_loss_ = float(np.mean(~right[~wrong]))
        self.lambda_mis_, self.min_backing_ = split_threshold(
            self.lambda_mis_, scores, by_score.scores
        )
        self.label_map_ = _spell_as_task(model, predictions, matches)
        self.classes_ = label_array(sort_labels([*classes, *self.label_map_.values()]))
        self.detector_, self.strategy_ = detector, strategy
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the task's class for each text."""
        check_is_fitted(self)
        labels = [self.label_map_.get(label, label) for label in self.target_labels(X)]
        return label_array(labels) if labels else self.classes_[:0]

    def examine(self, X: Any) -> list[Finding]:
        """Return a :class:`Finding` for each text, flagged where it is corrected.

        Its labels are spelled as the target spells them.
        """
        check_is_fitted(self)
        detector, texts = self.detector_.fitted_and_suspects(X)
        examine = self._rule(detector).findings
        return list(map(of_the_row, detector.map_texts(examine, texts, "Examining")))

    def target_labels(self, X: Any) -> list[Any]:
        # The corrected labels, spelled as the target spells them.
        detector, texts = self.detector_.fitted_and_suspects(X)
        return detector.map_texts(self._rule(detector).labels, texts, "Predicting")

    def _rule(self, detector: CorrectsMixin) -> Rule:
        return Rule(detector, self.strategy_, self.lambda_mis_, self.min_lead_, self.min_backing_)

    def _check_parameters(self) -> bool:
        if not isinstance(self.detector, CorrectsMixin):
            raise ValueError(
                "detector must have a correct method, as CheckHardDetector has, but got "
                f"{self.detector!r}."
            )
        check_choice(self.strategy, "strategy", ("auto", "repair", "vote"))
        if self.strategy == "repair" and not self.detector.repairs_text:
            raise ValueError(
                f"strategy='repair' needs a detector that repairs, such as TamperDetector, but "
                f"{type(self.detector).__name__} doesn't. Use 'vote'."
            )
        automatic = check_threshold(self.lambda_mis, "lambda_mis")
        if self.max_clean_loss not in (None, "auto"):
            check_number(self.max_clean_loss, "max_clean_loss", "[0, 1]")
            if not automatic:
                raise ValueError("max_clean_loss and a numeric lambda_mis conflict. Drop one.")
        return automatic


def _are(labels: list[Any], truths: NDArray[np.object_]) -> NDArray[np.bool_]:
    return np.asarray(np.array(labels, dtype=object) == truths)


def unwrapped(estimator: Any) -> Any:
    """Return the detector inside a fitted search, or a pipeline that has no other step."""
    inner = estimator
    while hasattr(inner, "best_estimator_") or isinstance(inner, Pipeline):
        if isinstance(inner, Pipeline) and any(
            step not in (None, "passthrough") for _, step in inner.steps[:-1]
        ):
            raise TypeError(
                "This pipeline changes texts before its last step, which would then be used "
                "without them. Pass that step, pipeline[-1], and transform the texts first."
            )
        inner = inner.steps[-1][1] if isinstance(inner, Pipeline) else inner.best_estimator_
    return inner


def detector_and_threshold(estimator: Any) -> tuple[BaseDetector, float]:
    """A corrector flags what it would correct, and a search stands for its best detector."""
    estimator = unwrapped(estimator)
    if not isinstance(estimator, BaseDetector | PredictionCorrector):
        raise TypeError(f"Expected a fitted detector or corrector, not {type(estimator).__name__}.")
    check_is_fitted(estimator)
    if isinstance(estimator, PredictionCorrector):
        return estimator.detector_, estimator.lambda_mis_
    return estimator, estimator.threshold_


def _check_classes(y: Any, n_texts: int) -> list[Any]:
    if y is None:
        raise ValueError(
            "PredictionCorrector requires y to be passed, but the target y is None. Give the "
            "true class of each text."
        )
    classes = check_labels(y, n_texts, "y")
    column_or_1d(np.asarray(y), warn=True)
    check_classification_targets(np.array(classes))
    return classes


def _spell_as_task(model: Model, predictions: list[Any], matches: dict[Any, Any]) -> dict[Any, Any]:
    """Invert `matches`, naming the classes that `y` lacks in the manner of those that it has."""
    spelled = {own: given for given, own in matches.items()}
    classes = known_classes(model, [*predictions, *spelled])
    as_they_are = all(own == given for own, given in spelled.items())
    names = {own: own for own in classes} if as_they_are else other_names(model, classes)
    return {**names, **spelled}
