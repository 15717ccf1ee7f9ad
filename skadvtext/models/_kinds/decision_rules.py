"""Read how a scikit-learn classifier turns scores into labels, where that is not the arg max."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from skadvtext.models._replies import Floats, read_logits

# For these, a call of predict would only double the cost. A subclass may have another rule.
_BY_ARG_MAX = (
    BernoulliNB, ComplementNB, LinearSVC, LogisticRegression, LogisticRegressionCV, MultinomialNB,
    RidgeClassifier,
)  # fmt: skip
_SMALLEST_LEAD, _SMALLEST_CHANCE = 1e-6, 1e-12


def final_step(estimator: Any, *, in_subclasses: bool = False) -> Any:
    """Return what makes the decision inside pipelines, fitted searches and frozen estimators."""
    if type(estimator) is Pipeline or (in_subclasses and isinstance(estimator, Pipeline)):
        inner = estimator.steps[-1][1]
    elif isinstance(estimator, FrozenEstimator):
        inner = estimator.estimator
    elif type(estimator).__module__.startswith("sklearn."):
        inner = getattr(estimator, "best_estimator_", None)
    else:
        inner = None
    return estimator if inner is None else final_step(inner, in_subclasses=in_subclasses)


def detectors_in(estimator: Any) -> list[Any]:
    """Return the fitted detectors that a classifier is, or holds in a stack or a vote."""
    last = final_step(estimator)
    if hasattr(last, "adversarial_score"):
        return [last]
    is_ensemble = isinstance(last, StackingClassifier | VotingClassifier)
    members = getattr(last, "estimators_", ()) if is_ensemble else ()
    return [one for member in members for one in detectors_in(member)]


def predicts_arg_max(estimator: Any) -> bool:
    return type(final_step(estimator)) in _BY_ARG_MAX


def logits_from_threshold(
    estimator: Any, classes: list[Any], X: Any, texts: list[str]
) -> Floats | None:
    """Return logits whose margin counts from the classifier's own threshold, if it has one."""
    rule = final_step(estimator, in_subclasses=True)
    if isinstance(rule, FixedThresholdClassifier):
        threshold, favours_first = rule.threshold, rule.pos_label == classes[0]
    elif isinstance(rule, TunedThresholdClassifierCV):
        threshold, favours_first = rule.best_threshold_, _positive_class(rule) == classes[0]
    else:
        return None
    if rule.response_method != "decision_function" and hasattr(estimator, "predict_proba"):
        logits = read_logits(estimator.predict_proba(X), texts, "probabilities")
        chance = 0.5 if threshold == "auto" else threshold
        offset = logit(np.clip(chance, _SMALLEST_CHANCE, 1 - _SMALLEST_CHANCE))
    else:
        logits = read_logits(estimator.decision_function(X), texts, "logits")
        offset = 0.0 if threshold == "auto" else threshold
    logits[:, 0 if favours_first else 1] -= offset
    return logits


def _positive_class(rule: TunedThresholdClassifierCV) -> Any:
    """No attribute names it, but it is what the rule predicts once every score is high enough."""
    twin, rows = copy.copy(rule), [[0], [0]]
    twin.estimator_ = DummyClassifier().fit(rows, rule.classes_)
    twin.response_method, twin.best_threshold_ = "predict_proba", -np.inf
    return twin.predict(rows)[0]


def with_winners(logits: Floats, winners: list[int]) -> Floats:
    """Where another column leads, lift the winner's just above it: the text is on the boundary."""
    rows = np.flatnonzero(logits.argmax(axis=1) != winners)
    logits[rows, np.array(winners)[rows]] = logits[rows].max(axis=1) + _SMALLEST_LEAD
    return logits
