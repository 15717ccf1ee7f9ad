"""Fit detectors on some attacks, and measure them on others."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from tqdm.auto import tqdm

from skadvtext._utils.parameters import check_count, check_number
from skadvtext._utils.seeds import fixed_seed, seed_from
from skadvtext.attacks import AttackSet
from skadvtext.detectors import BaseDetector, CorrectsMixin, PredictionCorrector, SuggestsMixin
from skadvtext.evaluation._metrics import TOP_K, Answers, word_hits
from skadvtext.evaluation._splits import split_by_original, without_originals_of
from skadvtext.models import Floats, as_model, final_step

_COLUMNS = ["detector", "attack", "originals", "metric", "value", "low", "high"]


def compare(
    detectors: Mapping[str, Any] | Sequence[Any],
    attacks: AttackSet | Mapping[str, AttackSet],
    *,
    fit_on: AttackSet | None = None,
    test_size: float = 0.5,
    max_clean_loss: float | None = None,
    n_resamples: int = 200,
    random_state: Any = 0,
    verbose: bool = False,
) -> pd.DataFrame:
    """Measure detectors side by side.

    Parameters
    ----------
    detectors : dict of name to detector, or list of detectors
        Clones are fitted. Their models' caches are cleared, to count queries and time. Any binary
        classifier of texts will do, such as a pipeline or a search. For one that holds no
        detector, the attack set's own predictions tell which originals were "correct".
    attacks : AttackSet, or dict of name to AttackSet
        What to measure on.
    fit_on : AttackSet, optional
        Fit each detector once, on this. By default it is fitted anew on part of each set, and
        measured on the rest. An original and its attacks always stay on one side.
    test_size : float, default=0.5
        Without `fit_on`, the share of originals that is measured on.
    max_clean_loss : float, optional
        Passed to the :class:`~skadvtext.PredictionCorrector` of each detector that corrects.
    n_resamples : int, default=200
        Bootstrap samples of the originals, for 95% intervals; 0 for none.
    random_state : int, RandomState or None, default=0
        The seed of the split and the bootstrap.
    verbose : bool, default=False
        Show a progress bar.

    Returns
    -------
    DataFrame
        One row per `detector`, `attack`, `originals` and `metric`, with `value`, `low` and
        `high`. `originals` is "all", or "correct" for only those that the target gets right.
        Shares run from 0 to 1. The metrics are ``auroc``, ``aupr``, ``f1``, ``tpr``, ``fpr``,
        ``tpr_at_{1,5,10}_fpr``, ``queries`` and ``seconds`` (a text, for `decision_function`);
        ``clean_accuracy_before``, ``clean_accuracy`` and ``attacked_accuracy`` where a detector
        corrects; ``top_{1,3,5}`` and ``random_top_{1,3,5}`` where it locates words; and the
        counts of texts behind them, ``n_attacked`` and ``n_clean``.

    Examples
    --------
    >>> from skadvtext import MSPDetector, make_attack_set
    >>> words = "superb wonderful terrific dreadful tedious absurd".split()
    >>> attacks = make_attack_set(None, [f"The plot is {word}." for word in words])
    >>> results = compare([MSPDetector()], attacks, n_resamples=0)
    >>> results.query("metric == 'queries' and originals == 'all'").value.item()
    1.0
    """
    check_number(test_size, "test_size", "(0, 1)")
    check_count(n_resamples, "n_resamples", minimum=0)
    seed = fixed_seed(random_state)
    sets = attacks if isinstance(attacks, Mapping) else {"attacks": attacks}
    for one in [*sets.values(), *([] if fit_on is None else [fit_on])]:
        if not isinstance(one, AttackSet):
            raise TypeError(f"Expected an AttackSet, not {type(one).__name__}.")
    if fit_on is None:
        splits = {name: split_by_original(one, test_size, seed) for name, one in sets.items()}
    else:
        splits = {name: (fit_on, without_originals_of(fit_on, one)) for name, one in sets.items()}

    records = []
    for name, detector in tqdm(_by_name(detectors).items(), "Comparing", disable=not verbose):
        fitted: dict[AttackSet, tuple[Any, PredictionCorrector | None]] = {}
        for attack, (train, test) in splits.items():
            if train not in fitted:
                fitted[train] = _fit(detector, train, max_clean_loss)
            measures = _measure(*fitted[train], test, n_resamples, seed)
            records += [(name, attack, *measure) for measure in measures]
    return pd.DataFrame(records, columns=_COLUMNS)


def _by_name(detectors: Any) -> dict[str, Any]:
    if isinstance(detectors, Mapping):
        named = dict(detectors)
    else:
        named = {}
        for detector in detectors if isinstance(detectors, Sequence) else [detectors]:
            name = type(detector).__name__.removesuffix("Detector")
            named[f"{name} ({len(named) + 1})" if name in named else name] = detector
    if not named or not all(hasattr(detector, "predict") for detector in named.values()):
        raise TypeError(
            f"detectors must be a list or a dict of detectors or classifiers, not {detectors!r}."
        )
    return named


def _fit(
    detector: Any, train: AttackSet, max_clean_loss: float | None
) -> tuple[Any, PredictionCorrector | None]:
    if isinstance(detector, PredictionCorrector):
        raise TypeError("compare takes detectors, and measures each one's correction as well.")
    if not isinstance(detector, BaseDetector):
        return clone(detector).fit(train.X, train.y), None
    # One adapter, so that the corrector reuses the detector's queries.
    detector = clone(detector).set_params(model=as_model(detector.model)).fit(train.X, train.y)
    if not isinstance(detector, CorrectsMixin):
        return detector, None
    corrector = PredictionCorrector(detector, max_clean_loss=max_clean_loss)
    return detector, corrector.fit(train.X, train.with_labels(detector.model_).task_labels)


def _measure(
    detector: Any,
    corrector: PredictionCorrector | None,
    test: AttackSet,
    n_resamples: int,
    seed: int,
) -> Iterator[tuple[str, str, float, float, float]]:
    margins, cost = _score_and_cost(detector, test)
    attacked, right = test.y == 1, test.status != "skipped"
    if isinstance(detector, BaseDetector):
        labels = detector.model_.labels(test.X.tolist())
        truths = test.truths(detector.model_, labels)
        right = np.array(labels, dtype=object) == truths
    answers = Answers(test.y, margins, margins > 0)
    if corrector is not None:
        corrected = np.array(corrector.target_labels(test.X), dtype=object)
        right_after = corrected == truths
        answers.shares["clean_accuracy_before"] = np.where(attacked, np.nan, right)
        answers.shares["clean_accuracy"] = np.where(attacked, np.nan, right_after)
        answers.shares["attacked_accuracy"] = np.where(attacked, right_after, np.nan)
    if isinstance(detector, SuggestsMixin):
        found = test.subset(attacked)
        suggested = detector.suggest(found.X, max(TOP_K))
        measured = word_hits(found.X.tolist(), found.perturbed_spans, suggested, detector.fields_)
        for name, hits in measured.items():
            answers.shares[name] = np.full(len(test), np.nan)
            answers.shares[name][attacked] = hits
    misclassified = test.of_misclassified(right)
    for originals, rows in (("all", np.full(len(test), True)), ("correct", ~misclassified)):
        for measure in answers.with_intervals(rows, test.groups, n_resamples, seed_from(seed)):
            yield originals, *measure
        counts = {"n_attacked": np.sum(rows & attacked), "n_clean": np.sum(rows & ~attacked)}
        for name, value in (cost | counts).items():
            yield originals, name, value, np.nan, np.nan


def _score_and_cost(classifier: Any, test: AttackSet) -> tuple[Floats, dict[str, float]]:
    """Score from a cold cache, in this process, where queries are counted."""
    last, caches = final_step(classifier), set()
    if isinstance(last, BaseDetector):
        caches = {model.cache for model in last.set_params(n_jobs=1).models_in_use()}
    for cache in caches:
        cache.clear()
    queries, start = sum(cache.n_queries for cache in caches), time.perf_counter()
    margins = _margins(classifier, test.X)
    seconds = time.perf_counter() - start
    queries = sum(cache.n_queries for cache in caches) - queries
    return margins, {"queries": queries / len(test), "seconds": seconds / len(test)}


def _margins(classifier: Any, X: Any) -> Floats:
    """Return scores that are positive where the classifier's own `predict` flags."""
    if isinstance(classifier, BaseDetector):
        return classifier.decision_function(X)
    model = as_model(classifier)
    if "logits" not in model.offers:
        return np.array(model.labels(X.tolist()), dtype=float) - 0.5
    return np.diff(model.logits(X.tolist()))[:, 0]
