"""Fit detectors on some attacks, and measure them on others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from skadvtext._utils.parameters import check_count, check_number
from skadvtext._utils.seeds import fixed_seed
from skadvtext.attacks import AttackSet, make_attack_set
from skadvtext.evaluation._dataset import Dataset, by_name
from skadvtext.evaluation._measure import fit, measure, undefended
from skadvtext.evaluation._metrics import with_intervals
from skadvtext.evaluation._splits import splits_of
from skadvtext.models import detectors_in

_NO_DEFENCE = "No defence"
# These have no interval.
_EXACT = ("queries", "seconds", "n_attacked", "n_clean")


def compare(
    detectors: Mapping[str, Any] | Sequence[Any],
    attacks: AttackSet | Mapping[str, AttackSet] | Mapping[str, Dataset],
    *,
    fit_on: AttackSet | Mapping[str, AttackSet] | str | None = None,
    aimed: Any = None,
    max_queries: int | None = None,
    seeds: int | Sequence[int] | None = None,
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
    attacks : AttackSet, dict of name to AttackSet, or dict of name to Dataset
        What to measure on. `AttackSet.by_attack` divides a set of several attacks. Each
        :class:`Dataset` has its own target, and adds its name to the column `dataset`.
    fit_on : AttackSet, dict of name to AttackSet, or "each", optional
        Fit each detector once, on this. By default it is fitted anew on part of each set, and
        measured on the rest. An original and its attacks always stay on one side. With a dict,
        it is fitted on each of those and measured on every attack, which shows the transfer.
        "each" does that with a part of each of `attacks`.
    aimed : attack, or list of them, optional
        As in :func:`~skadvtext.make_attack_set`. Each is run against each fitted detector, on the
        originals of the first set, and reported as "pwws, aimed". An attack that doesn't know the
        defence flatters it. This also adds the detector "No defence".
    max_queries : int, optional
        The budget of an aimed attack, for each original.
    seeds : int or list of int, optional
        Run it all for each seed, or for so many. A seed draws the split, and is given to the
        detectors. Values are means, and the intervals also cover the spread between seeds.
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
        ``gets_through``, the share of attacked originals with an attack that raises no flag, which
        is the one measure of an aimed attack;
        ``clean_accuracy_before``, ``clean_accuracy`` and ``attacked_accuracy`` where a detector
        corrects; ``top_{1,3,5}`` and ``random_top_{1,3,5}`` where it locates words; and the
        counts of texts behind them, ``n_attacked`` and ``n_clean``. Several sets to fit on add the
        column `fitted_on`. A baseline adds `difference`, `difference_low` and `difference_high`,
        whose interval is paired: both detectors are measured on the same bootstrap samples.
        :func:`wide_table` lays them out for a paper.
    scores : DataFrame
        With `return_scores`: one row per `detector`, `attack` and `text`, with its `group`, its `y`
        and its `score`, which is positive for a flag. `seeds` adds the column `seed`.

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
    if isinstance(seeds, int):
        check_count(seeds, "seeds")
    all_seeds = list(
        range(seeds) if isinstance(seeds, int) else seeds or [fixed_seed(random_state)]
    )
    tasks = _tasks(by_name(detectors), attacks, fit_on)
    for named, *_ in tasks.values():
        if baseline is not None and baseline not in named:
            raise ValueError(f"baseline must be one of {list(named)}, not {baseline!r}.")

    by_seed, scores = defaultdict[Any, list[pd.DataFrame]](list), dict[Any, pd.DataFrame]()
    settings = aimed, max_queries, max_clean_loss, n_resamples, bool(seeds)
    runs = [(dataset, seed) for dataset in tasks for seed in all_seeds]
    total = len(all_seeds) * sum(len(named) for named, *_ in tasks.values())
    with tqdm(desc="Comparing", total=total, disable=not verbose) as progress:
        for dataset, seed in runs:
            named, sets, sources = tasks[dataset]
            run = _Run(splits_of(sets, sources, test_size, seed), seed, *settings)
            for name, detector in named.items():
                for key, measures, each_text in run.of(name, detector):
                    for originals, one in measures.items():
                        by_seed[dataset, *key, originals].append(one)
                    if each_text is not None:
                        scores[dataset, *key, seed] = each_text
                progress.update()

    unused = ["dataset"] * ("" in tasks) + ["seed"] * (not seeds) + ["row"]
    unused += ["fitted_on"] * (not any(isinstance(one[2], Mapping | str) for one in tasks.values()))
    results = _joined(_tables(by_seed, baseline), ["originals", "metric"], unused)
    results.loc[results["metric"].isin(_EXACT), results.filter(regex="low|high").columns] = np.nan
    return (results, _joined(scores, ["seed", "row"], unused)) if return_scores else results


def _tasks(named: dict[str, Any], attacks: Any, fit_on: Any) -> dict[str, tuple[Any, Any, Any]]:
    """Return each data set's detectors, its sets to measure on, and what to fit on."""
    sets = attacks if isinstance(attacks, Mapping) else {"attacks": attacks}
    if not sets or not all(isinstance(one, Dataset) for one in sets.values()):
        return {"": (named, sets, fit_on)}
    if not isinstance(fit_on, str | None):
        raise ValueError("Each task has its own attacks to fit on: Dataset(..., fit_on=...).")
    return {
        name: (one.guarded_by(named, len(sets) == 1), one.sets(), one.fit_on or fit_on)
        for name, one in sets.items()
    }


@dataclass
class _Run:
    """One data set under one seed."""

    splits: Mapping[tuple[str, str], tuple[AttackSet, AttackSet]]
    seed: int
    aimed: Any
    max_queries: int | None
    max_clean_loss: Any
    n_resamples: int
    seeds_detectors: bool
    has_floor: bool = False

    def of(self, name: str, detector: Any) -> Iterator[tuple[Any, dict[str, pd.DataFrame], Any]]:
        """Yield (detector, attack, source), the measures, and each text's score if it has one."""
        fitted, first = dict[AttackSet, Any](), dict[str, Any]()
        own_seed, resampling = (
            self.seed if self.seeds_detectors else None,
            (self.n_resamples, self.seed),
        )
        for (attack, source), (train, test) in self.splits.items():
            if train not in fitted:
                fitted[train] = fit(detector, train, self.max_clean_loss, own_seed)
            defence, corrector = fitted[train]
            margins, measures = measure(name, defence, corrector, test, *resampling)
            columns = {"text": test.X, "group": test.groups, "y": test.y, "score": margins}
            yield (name, attack, source), measures, pd.DataFrame(columns)
            first.setdefault(source, (defence, test))
        # A classifier that holds no detector has no target to attack.
        if self.aimed is None or not (members := detectors_in(defence)):
            return
        for source, (defence, test) in first.items():
            victims = {name: defence} | ({} if self.has_floor else {_NO_DEFENCE: members[0].target})
            for own, victim in victims.items():
                for attack, found in self._attacks_on(victim, members[0], test).items():
                    yield (own, f"{attack}, aimed", source), undefended(found, *resampling), None
        for (attack, source), (_, test) in {} if self.has_floor else self.splits.items():
            yield (_NO_DEFENCE, attack, source), undefended(test, *resampling), None
        self.has_floor = True

    def _attacks_on(self, victim: Any, detector: Any, test: AttackSet) -> dict[str, AttackSet]:
        clean = test.with_labels(detector.target).subset(test.y == 0)
        options: Any = {"max_queries": self.max_queries, "random_state": self.seed}
        options["editable"], labels = detector.editable, clean.task_labels.tolist()
        found = make_attack_set(victim, clean.X.tolist(), labels, attack=self.aimed, **options)
        return {name: found.of_attack(name) for name in found.names}


def _tables(by_seed: Mapping[Any, list[pd.DataFrame]], baseline: str | None) -> dict[Any, Any]:
    """Pool the seeds: their values are averaged, and their bootstrap samples are put together."""
    pooled = {
        key: pd.concat(
            [pd.concat([one[:1] for one in runs]).mean().to_frame().T, *(one[1:] for one in runs)],
            ignore_index=True,
        )
        for key, runs in sorted(by_seed.items(), key=lambda item: item[0][1] == _NO_DEFENCE)
    }
    tables = {key: with_intervals(one) for key, one in pooled.items()}
    for (dataset, name, *rest), table in tables.items() if baseline else ():
        others = pooled.get((dataset, baseline, *rest), np.nan)
        paired = with_intervals(pooled[dataset, name, *rest] - others)
        table[["difference", "difference_low", "difference_high"]] = paired.reindex(table.index)
    return tables


def _joined(tables: dict[Any, pd.DataFrame], keys: list[str], unused: list[str]) -> pd.DataFrame:
    names = ["dataset", "detector", "attack", "fitted_on", *keys]
    frame = pd.concat(tables, names=names).reset_index()
    frame["fitted_on"] = frame.pop("fitted_on")
    return frame.drop(columns=unused, errors="ignore")
