"""Attack clean texts to get a validation set."""

from __future__ import annotations

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

from tqdm.auto import tqdm

from skadvtext._utils.pairs import editable_fields, sides_of
from skadvtext._utils.parameters import check_count, check_number
from skadvtext._utils.rows import check_rows
from skadvtext._utils.seeds import digest, fixed_seed
from skadvtext.attacks._attack import get_attack
from skadvtext.attacks._attacker import Attacker
from skadvtext.attacks._goal import Goal, goal_for
from skadvtext.attacks._names import DISGUISE_NAMES, get_disguise
from skadvtext.attacks._rows import Outcome
from skadvtext.attacks._set import AttackSet, assemble
from skadvtext.models import Model, check_labels, language, map_chunks, to_target_labels
from skadvtext.perturb import ATTACK_NAMES

_NAMES = ", ".join([*ATTACK_NAMES, *DISGUISE_NAMES])
_LARGEST_WAVE, _SUCCESSES_ASKED_AGAIN = 128, 20


def make_attack_set(
    model: Any,
    texts: Any,
    labels: Any = None,
    *,
    attack: Any = "pwws",
    editable: str = "second",
    min_confidence: float | None = None,
    max_queries: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> AttackSet:
    """Attack the texts that a model gets right, and return them with the successful attacks.

    Parameters
    ----------
    model : any input of :func:`~skadvtext.models.as_model`, or a fitted defence
        The target. All attacks but "hard_label", rewrites and disguises need its scores.
        Against a fitted detector, or a stack or a vote of them, success is a wrong label and no
        flag; against a fitted :class:`~skadvtext.PredictionCorrector`, a wrong label after
        correction.
    texts : collection of str, or of pairs
        Clean texts.
    labels : array-like, optional
        Their true classes. By default the model's predictions are taken as true.
    attack : str, Attack, Disguise, Rewrites, or a list of them, default="pwws"
        A name is one of `ATTACK_NAMES` or `DISGUISE_NAMES`. Each attack is run on each text.
    editable : {"second", "first", "both"}, default="second"
        The text of a pair that may be changed. With "both", each is attacked in turn, beside the
        other as it is.
    min_confidence : float, optional
        Go on until a wrong class has this probability.
    max_queries : int, optional
        The most distinct texts that one attack may ask about for one original, itself included.
    random_state : int, RandomState or None, default=0
        The same seed gives the same set.
    n_jobs : int, optional
        joblib workers over chunks of texts.
    verbose : bool, default=False
        Show a progress bar.

    Returns
    -------
    AttackSet

    Examples
    --------
    >>> attacks = make_attack_set(None, ["A charming and often affecting journey."], [1])
    >>> attacks.y.tolist(), attacks.task_labels.tolist()
    ([0, 1], [1, 1])
    """
    texts, attackers, seed = check_rows(texts, "texts"), _resolve(attack), fixed_seed(random_state)
    fields = editable_fields(texts, editable)
    if max_queries is not None:
        check_count(max_queries, "max_queries")
    if min_confidence is not None:
        check_number(min_confidence, "min_confidence", "[0, 1)")
    labels = None if labels is None else check_labels(labels, len(texts), "labels")
    goal = goal_for(model, min_confidence)
    if not goal.has_scores and (min_confidence or any(one.needs_scores for one in attackers)):
        raise ValueError(
            f"An attack's search needs probabilities or logits, but {goal.target!r} gives hard "
            "labels alone. If it can return scores, use CallableModel(function, "
            "output='probabilities'). If not, use attack='hard_label' or attack='disguise', or fit "
            "a detector on clean text."
        )
    goal.target.warn_if_cut(sides_of(texts, fields[:1]))

    predictions = goal.labels(texts)
    labels = predictions if labels is None else labels
    truths = predictions
    if labels is not predictions:
        truths = to_target_labels(labels, goal.target, predictions, "labels")
    outcomes: list[list[Outcome]] = [[] for _ in texts]
    for sides in [sides_of(texts, [field]) for field in fields] or [texts]:
        rows = list(zip(sides, truths, predictions, strict=True))
        found = _attack_rows(goal, attackers, rows, max_queries, seed, n_jobs, verbose)
        for own, new in zip(outcomes, found, strict=True):
            own += [
                replace(one, attack=name) for one, name in zip(new, _names(attack), strict=False)
            ]
    _warn_if_random(goal.target, [one for own in outcomes for one in own])
    return assemble(zip(texts, labels, predictions, outcomes, strict=True))


def _warn_if_random(target: Model, outcomes: list[Outcome]) -> None:
    """A search keeps the luckiest answer of a target that draws at random, as does the cache."""
    texts = list(dict.fromkeys(one.text for one in outcomes if one.status == "succeeded"))
    sample = sorted(texts, key=digest)[:_SUCCESSES_ASKED_AGAIN]
    if n_changed := target.count_changed_answers(sample):
        warnings.warn(
            f"Asked again about {len(sample)} successful attacks, the target gave {n_changed} of "
            "them another label. It answers at random, so the attacks' success is overstated. "
            "Seed it by its text, or average several of its answers.",
            stacklevel=3,
        )


def _attack_rows(
    goal: Goal,
    attackers: list[Attacker],
    rows: list[tuple[str, Any, Any]],
    max_queries: int | None,
    seed: int,
    n_jobs: int | None,
    verbose: bool,
) -> list[list[Outcome]]:
    def attack(wave: list[tuple[str, Any, Any]], verbose: bool) -> list[list[Outcome]]:
        task = partial(_attack_chunk, goal, attackers, max_queries, seed)
        task_there = language.beside(goal.target, task)
        return map_chunks(task_there, wave, n_jobs=n_jobs, verbose=verbose, description="Attacking")

    if not any(one.learns for one in attackers):
        return attack(rows, verbose)
    # Attackers learn between waves that double in size, so no result depends on the workers.
    outcomes: list[list[Outcome]] = []
    with tqdm(total=len(rows), desc="Attacking", unit="text", disable=not verbose) as progress:
        while (done := len(outcomes)) < len(rows):
            outcomes += attack(rows[done : done + min(max(done, 1), _LARGEST_WAVE)], False)
            for found in outcomes[done:]:
                if found[0].status != "skipped":
                    pairs = zip(attackers, found, strict=True)
                    attackers = [one.after(outcome.lesson) for one, outcome in pairs]
            progress.update(len(outcomes) - done)
    return outcomes


def _names(attack: Any) -> list[str]:
    """An object has its own name or its class's, and its place if need be."""
    listed = attack if isinstance(attack, list | tuple) else [attack]
    names = [
        one if isinstance(one, str) else getattr(one, "name", type(one).__name__) for one in listed
    ]
    return [f"{name} {at}" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]


def _by_name(name: str) -> Attacker:
    if name not in (*ATTACK_NAMES, *DISGUISE_NAMES):
        raise ValueError(f"Unknown attack {name!r}. Choose from: {_NAMES}.")
    return get_disguise(name) if name in DISGUISE_NAMES else get_attack(name)


def _resolve(attack: Any) -> list[Attacker]:
    listed = attack if isinstance(attack, list | tuple) else [attack]
    attackers = [_by_name(one) if isinstance(one, str) else one for one in listed]
    if not attackers or not all(isinstance(one, Attacker) for one in attackers):
        raise ValueError(
            f"attack must be one of {_NAMES}, an Attack, a Disguise, Rewrites, a "
            f"skadvtext.integrations.TextAttackGenerator, or a list of them, not {attack!r}."
        )
    return attackers


def _attack_chunk(
    goal: Goal,
    attackers: list[Attacker],
    max_queries: int | None,
    seed: int,
    rows: list[tuple[str, Any, Any]],
) -> list[list[Outcome]]:
    by_truth: dict[Any, list[int]] = {}
    for row, (_, truth, prediction) in enumerate(rows):
        if truth == prediction:
            by_truth.setdefault(truth, []).append(row)
    outcomes: list[list[Outcome]] = [[] for _ in rows]
    for attacker in attackers:
        for truth, members in by_truth.items():
            found = attacker.run(goal, [rows[row][0] for row in members], truth, max_queries, seed)
            for row, outcome in zip(members, _confirm(goal, found, truth), strict=True):
                outcomes[row].append(outcome)
    return [found or [Outcome("skipped", n_queries=1)] for found in outcomes]


def _confirm(goal: Goal, outcomes: list[Outcome], truth: Any) -> list[Outcome]:
    """Check successes against the model's labels, which may differ from its scores' arg max."""
    texts = [outcome.text for outcome in outcomes if outcome.status == "succeeded"]
    labels = dict(zip(texts, goal.labels(texts), strict=True))
    confirmed = []
    for outcome in outcomes:
        if outcome.status != "succeeded":
            confirmed.append(outcome)
        elif labels[outcome.text] == truth:
            confirmed.append(Outcome("failed", outcome.n_queries, lesson=outcome.lesson))
        else:
            confirmed.append(replace(outcome, label=labels[outcome.text]))
    return confirmed
