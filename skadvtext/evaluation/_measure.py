"""Fit one detector on some attacks, and measure it on others or under an attack that is aimed."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from skadvtext._utils.seeds import seed_from
from skadvtext.attacks import AttackSet
from skadvtext.detectors import BaseDetector, CorrectsMixin, PredictionCorrector, SuggestsMixin
from skadvtext.evaluation._dataset import parts_of
from skadvtext.evaluation._metrics import TOP_K, Answers, word_hits
from skadvtext.evaluation._splits import original_of_each_row
from skadvtext.models import Floats, as_model, detectors_in, margins_of


def fit(
    detector: Any, train: AttackSet, max_clean_loss: Any, seed: int | None
) -> tuple[Any, PredictionCorrector | None]:
    """With a seed, it replaces the detectors' own."""
    if isinstance(detector, PredictionCorrector):
        raise TypeError("compare takes detectors, and measures each one's correction as well.")
    detector, adapters = clone(detector), dict[int, Any]()
    for part in parts_of(detector):
        # One adapter, so that a corrector and the members of a stack reuse each other's queries.
        part.set_params(model=adapters.setdefault(id(part.model), as_model(part.model)))
        if seed is not None and "random_state" in part.get_params():
            part.set_params(random_state=seed)
    detector.fit(train.X, train.y, **_groups_for(detector, train))
    if not isinstance(detector, CorrectsMixin):
        return detector, None
    if hasattr(detector, "student_"):  # so that the corrector tunes no second one
        detector.set_params(student=detector.student_)
    labels = train.with_labels(detector.model_).task_labels
    is_known = np.array([one is not None for one in labels])
    corrector = PredictionCorrector(detector, max_clean_loss=max_clean_loss)
    return detector, corrector.fit(train.X[is_known], labels[is_known].tolist())


def _groups_for(search: Any, train: AttackSet) -> dict[str, Any]:
    routing = getattr(getattr(search, "cv", None), "get_metadata_routing", None)
    if not (routing and routing().consumes("split", ["groups"])):
        return {}
    return {"groups": pd.factorize(original_of_each_row(train))[0]}


def getting_through(attacks: AttackSet, is_flagged: Any, right: Any) -> Floats:
    """Return, for each original that was attacked, whether an attack on it raised no flag."""
    passes = np.isin(attacks.groups, attacks.groups[(attacks.y == 1) & ~is_flagged])
    return np.where((attacks.y == 0) & right & (attacks.status != "untried"), passes, np.nan)


def undefended(attacks: AttackSet, n_resamples: int, seed: int) -> dict[str, pd.DataFrame]:
    """Measure a set as it stands. One that was aimed at a detector holds only what got past it."""
    nothing, everything = np.zeros(len(attacks), bool), np.ones(len(attacks), bool)
    shares = {"gets_through": getting_through(attacks, nothing, attacks.status != "skipped")}
    answers = Answers(0 * attacks.y, 1.0 * nothing, nothing, shares)
    measures = answers.resampled(everything, attacks.groups, n_resamples, seed_from(seed))
    return dict.fromkeys(("all", "correct"), measures[["gets_through"]])


def measure(
    name: str,
    detector: Any,
    corrector: PredictionCorrector | None,
    test: AttackSet,
    n_resamples: int,
    seed: int,
) -> tuple[Floats, dict[str, pd.DataFrame]]:
    margins, cost = _score_and_cost(detector, test)
    attacked, right = test.y == 1, test.status != "skipped"
    if members := detectors_in(detector):
        labels = members[0].model_.labels(test.X.tolist())
        truths = test.truths(members[0].model_, labels)
        right = np.array(labels, dtype=object) == truths
    answers = Answers(test.y, margins, margins > 0)
    answers.shares["gets_through"] = getting_through(test, answers.flags, right)
    if isinstance(detector, BaseDetector):
        answers.warn_of_ties(name)
    if corrector is not None:
        corrected = np.array(corrector.target_labels(test.X), dtype=object)
        right_after = corrected == truths
        answers.shares["clean_accuracy_before"] = np.where(attacked, np.nan, right)
        answers.shares["clean_accuracy"] = np.where(attacked, np.nan, right_after)
        is_known = np.array([one is not None for one in truths])
        answers.shares["attacked_accuracy"] = np.where(attacked & is_known, right_after, np.nan)
    if isinstance(detector, SuggestsMixin):
        is_marked = attacked & np.isin(test.groups, test.groups[~attacked])
        found = test.subset(is_marked)
        suggested = detector.suggest(found.X, max(TOP_K))
        measured = word_hits(found.X.tolist(), found.perturbed_spans, suggested, detector.fields_)
        for metric, hits in measured.items():
            answers.shares[metric] = np.full(len(test), np.nan)
            answers.shares[metric][is_marked] = hits
    misclassified, measures = test.of_misclassified(right), {}
    for originals, rows in (("all", np.full(len(test), True)), ("correct", ~misclassified)):
        counts = {"n_attacked": np.sum(rows & attacked), "n_clean": np.sum(rows & ~attacked)}
        resampled = answers.resampled(rows, test.groups, n_resamples, seed_from(seed))
        measures[originals] = resampled.assign(**cost, **counts)
    return margins, measures


def _score_and_cost(classifier: Any, test: AttackSet) -> tuple[Floats, dict[str, float]]:
    """Score from a cold cache, in this process, where queries are counted."""
    members = [one.set_params(n_jobs=1) for one in detectors_in(classifier)]
    caches = {model.cache for one in members for model in one.models_in_use()}
    for cache in caches:
        cache.clear()
    queries, start = sum(cache.n_queries for cache in caches), time.perf_counter()
    margins = margins_of(classifier, test.X.tolist())
    seconds = time.perf_counter() - start
    queries = sum(cache.n_queries for cache in caches) - queries
    return margins, {"queries": queries / len(test), "seconds": seconds / len(test)}
