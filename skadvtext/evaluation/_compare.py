"""Fit detectors on some attacks, and measure them on others."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from tqdm.auto import tqdm

from skadvtext._utils.parameters import check_count, check_number
from skadvtext._utils.seeds import fixed_seed, seed_from
from skadvtext.attacks import AttackSet
from skadvtext.detectors import BaseDetector, CorrectsMixin, PredictionCorrector, SuggestsMixin
from skadvtext.evaluation._metrics import TOP_K, Answers, with_intervals, word_hits
from skadvtext.evaluation._splits import split_alike, split_by_original, without_originals_of
from skadvtext.models import Floats, as_model, detectors_in, margins_of

# These have no interval.
_EXACT = ("queries", "seconds", "n_attacked", "n_clean")


def compare(
    detectors: Mapping[str, Any] | Sequence[Any],
    attacks: AttackSet | Mapping[str, AttackSet],
    *,
    fit_on: AttackSet | Mapping[str, AttackSet] | str | None = None,
    baseline: str | None = None,
    return_scores: bool = False,
    test_size: float = 0.5,
    max_clean_loss: float | str | None = "auto",
    n_resamples: int = 200,
    random_state: Any = 0,
    verbose: bool = False,
) -> Any:
    """Measure detectors side by side.

    Parameters
    ----------
    detectors : dict of name to detector, or list of detectors
        Clones are fitted. Their models' caches are cleared, to count queries and time. Any binary
        classifier of texts will do, such as a pipeline, a search, or a stack or a vote of
        detectors. For one that holds no
        detector, the attack set's own predictions tell which originals were "correct".
    attacks : AttackSet, or dict of name to AttackSet
        What to measure on. `AttackSet.by_attack` divides a set of several attacks.
    fit_on : AttackSet, dict of name to AttackSet, or "each", optional
        Fit each detector once, on this. By default it is fitted anew on part of each set, and
        measured on the rest. An original and its attacks always stay on one side. With a dict,
        it is fitted on each of those and measured on every attack, which shows the transfer.
        "each" does that with a part of each of `attacks`.
    baseline : str, optional
        The name of a detector, from which the others' differences are taken.
    return_scores : bool, default=False
        Also return each text's score.
    test_size : float, default=0.5
        Without `fit_on`, the share of originals that is measured on.
    max_clean_loss : "auto", float or None, default="auto"
        Passed to the :class:`~skadvtext.PredictionCorrector` of each detector that corrects.
    n_resamples : int, default=200
        Bootstrap samples of the originals, for 95% intervals; 0 for none.
    random_state : int, RandomState or None, default=0
        The seed of the split and the bootstrap.
    verbose : bool, default=False
        Show a progress bar.

    Returns
    -------
    results : DataFrame
        One row per `detector`, `attack`, `originals` and `metric`, with `value`, `low` and
        `high`. `originals` is "all", or "correct" for only those that the target gets right.
        Shares run from 0 to 1. The metrics are ``auroc``, ``aupr``, ``f1``, ``tpr``, ``fpr``,
        ``tpr_at_{1,5,10}_fpr``, ``queries`` and ``seconds`` (a text, for `decision_function`);
        ``clean_accuracy_before``, ``clean_accuracy`` and ``attacked_accuracy`` where a detector
        corrects; ``top_{1,3,5}`` and ``random_top_{1,3,5}`` where it locates words; and the
        counts of texts behind them, ``n_attacked`` and ``n_clean``. Several sets to fit on add the
        column `fitted_on`. A baseline adds `difference`, `difference_low` and `difference_high`,
        whose interval is paired: both detectors are measured on the same bootstrap samples.
        :func:`wide_table` lays them out for a paper.
    scores : DataFrame
        With `return_scores`: one row per `detector`, `attack` and `text`, with its `group`, its `y`
        and its `score`, which is positive for a flag.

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
    splits, named = _splits(sets, fit_on, test_size, seed), by_name(detectors)
    if baseline is not None and baseline not in named:
        raise ValueError(f"baseline must be one of {list(named)}, not {baseline!r}.")

    measures, scores = dict[Any, pd.DataFrame](), dict[Any, pd.DataFrame]()
    for name, detector in tqdm(named.items(), "Comparing", disable=not verbose):
        fitted: dict[AttackSet, tuple[Any, PredictionCorrector | None]] = {}
        for (attack, source), (train, test) in splits.items():
            if train not in fitted:
                fitted[train] = _fit(detector, train, max_clean_loss)
            margins, own = _measure(name, *fitted[train], test, n_resamples, seed)
            measures |= {(name, attack, source, originals): own[originals] for originals in own}
            columns = {"text": test.X, "group": test.groups, "y": test.y, "score": margins}
            scores[name, attack, source] = pd.DataFrame(columns)

    tables = {key: with_intervals(one) for key, one in measures.items()}
    for key, table in tables.items() if baseline else ():
        paired = with_intervals(measures[key] - measures[(baseline, *key[1:])])
        table[["difference", "difference_low", "difference_high"]] = paired.reindex(table.index)
    is_transfer = isinstance(fit_on, Mapping | str)
    results = _joined(tables, ["originals", "metric"], is_transfer)
    results.loc[results["metric"].isin(_EXACT), results.filter(regex="low|high").columns] = np.nan
    return (
        (results, _joined(scores, ["row"], is_transfer).drop(columns="row"))
        if return_scores
        else results
    )


def _joined(tables: dict[Any, pd.DataFrame], keys: list[str], is_transfer: bool) -> pd.DataFrame:
    frame = pd.concat(tables, names=["detector", "attack", "fitted_on", *keys]).reset_index()
    source = frame.pop("fitted_on")
    return frame.assign(fitted_on=source) if is_transfer else frame


def _splits(
    sets: Mapping[str, AttackSet], fit_on: Any, test_size: float, seed: int
) -> dict[tuple[str, str], tuple[AttackSet, AttackSet]]:
    """Return the rows to fit on and to measure on, by the attack's name and the source's."""
    is_split = fit_on is None or (isinstance(fit_on, str) and fit_on == "each")
    sources = {} if is_split else fit_on if isinstance(fit_on, Mapping) else {"": fit_on}
    for one in [*sets.values(), *sources.values()]:
        if not isinstance(one, AttackSet):
            raise TypeError(f"Expected an AttackSet, not {type(one).__name__}.")
    if fit_on is None:
        return {(name, ""): split_by_original(one, test_size, seed) for name, one in sets.items()}
    if is_split:
        sources, sets = split_alike(sets, test_size, seed)
    return {
        (name, source): (train, without_originals_of(train, test))
        for source, train in sources.items()
        for name, test in sets.items()
    }


def by_name(detectors: Any) -> dict[str, Any]:
    if isinstance(detectors, Mapping):
        named = dict(detectors)
    else:
        named = {}
        for detector in detectors if isinstance(detectors, Sequence) else [detectors]:
            name = type(detector).__name__.removesuffix("Detector")
            named[f"{name} ({len(named) + 1})" if name in named else name] = detector
    if not named or not all(hasattr(detector, "fit") for detector in named.values()):
        raise TypeError(
            f"detectors must be a list or a dict of detectors or classifiers, not {detectors!r}."
        )
    return named


def _fit(
    detector: Any, train: AttackSet, max_clean_loss: Any
) -> tuple[Any, PredictionCorrector | None]:
    if isinstance(detector, PredictionCorrector):
        raise TypeError("compare takes detectors, and measures each one's correction as well.")
    if not isinstance(detector, BaseDetector):
        return _with_shared_adapters(clone(detector)).fit(train.X, train.y), None
    # One adapter, so that the corrector reuses the detector's queries.
    detector = clone(detector).set_params(model=as_model(detector.model)).fit(train.X, train.y)
    if not isinstance(detector, CorrectsMixin):
        return detector, None
    corrector = PredictionCorrector(detector, max_clean_loss=max_clean_loss)
    return detector, corrector.fit(train.X, train.with_labels(detector.model_).task_labels)


def _with_shared_adapters(classifier: Any) -> Any:
    """The detectors of a stack then ask their model about each text only once."""
    adapters: dict[int, Any] = {}
    for part in classifier.get_params().values():
        if isinstance(part, BaseDetector):
            part.set_params(model=adapters.setdefault(id(part.model), as_model(part.model)))
    return classifier


def _measure(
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
    if isinstance(detector, BaseDetector):
        answers.warn_of_ties(name)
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
        for metric, hits in measured.items():
            answers.shares[metric] = np.full(len(test), np.nan)
            answers.shares[metric][attacked] = hits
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
