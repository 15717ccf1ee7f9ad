"""Clean texts and their successful attacks, one row per text."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.pairs import Side, row_of
from skadvtext._utils.pickles import Upgraded
from skadvtext._utils.rows import check_rows
from skadvtext.models import Model, as_model, check_labels, to_target_labels
from skadvtext.text import changed_spans

#: Each is (start, end) or, in a pair, (start, end, field).
Spans = list[Any]

# An original that met several attacks has the first of these that any of them reached.
STATUSES = ("succeeded", "out_of_budget", "failed", "skipped")


@dataclass(frozen=True)
class Outcome:
    """How one attack on one text ended. `text` and `spans` are set if it succeeded."""

    status: str
    n_queries: float = np.nan
    text: Any = ""
    spans: Spans = field(default_factory=list)
    label: Any = None
    #: What the attacker learned from this text, for `Attacker.after`.
    lesson: Any = None
    attack: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class AttackSet(Upgraded):
    """Originals and their successful attacks. Each attack follows its original.

    Get one from :func:`~skadvtext.make_attack_set`, :func:`~skadvtext.io.read_attack_log` or
    :meth:`from_pairs`.

    Attributes
    ----------
    X : ndarray of str, or of tuples
        Every original, misclassified ones included, and every attack that flipped the label.
    y : ndarray of int
        1 for an attack, 0 for an original.
    task_labels : ndarray
        The true class; the target's prediction for the original where that is unknown.
    groups : ndarray of int
        The position of the row's original among the originals, for ``GroupKFold``.
    perturbed_spans : list of list of (int, int)
        The start and end of each changed word in the row's text; empty for an original. In a
        pair, a third number is the field, 0 or 1.
    status : ndarray of str
        What became of the row's original: "succeeded", "failed", "skipped" or "out_of_budget".
    n_queries : ndarray of float
        The queries spent on the row's attack or, for an original, on all attacks on it. NaN
        where a log doesn't say.
    predictions : ndarray
        The label that the attacked model gave the row's text.
    attack : ndarray of str
        The name of the attack that made the row; empty for an original, and where it is unknown.
    """

    X: NDArray[np.object_]
    y: NDArray[np.int_]
    task_labels: NDArray[Any]
    groups: NDArray[np.int_]
    perturbed_spans: list[Spans]
    status: NDArray[np.object_]
    n_queries: NDArray[np.float64]
    predictions: NDArray[Any]
    attack: Any = None
    #: For an original, the status and the queries of each attack on it, by name.
    _endings: Any = None

    def __post_init__(self) -> None:
        if self.attack is None:
            object.__setattr__(self, "attack", np.full(len(self.X), "", dtype=object))
        if self._endings is None:
            object.__setattr__(self, "_endings", np.full(len(self.X), {}, dtype=object))

    @classmethod
    def from_pairs(
        cls, originals: Any, perturbed: Any, labels: Any = None, *, attack: Any = ""
    ) -> AttackSet:
        """Make a set of texts that were attacked elsewhere.

        `predictions`, and `task_labels` if none are given, hold None until :meth:`against` asks a
        model for them.

        Parameters
        ----------
        originals, perturbed : collections of str, or of sentence pairs
            Row by row. An original may recur, and an unchanged text counts as a failed attack.
        labels : array-like, optional
            The true class of each row.
        attack : str or array-like, optional
            The name of the attack, or of each row's.

        Examples
        --------
        >>> AttackSet.from_pairs(["a fine film"], ["a f1ne film"]).perturbed_spans
        [[], [(2, 6)]]
        """
        olds, news = check_rows(originals, "originals"), check_rows(perturbed, "perturbed")
        if olds and news and type(olds[0]) is not type(news[0]):
            raise ValueError("originals and perturbed must both hold texts, or both hold pairs.")
        if len(olds) != len(news):
            raise ValueError(f"There are {len(olds)} originals, but {len(news)} perturbed texts.")
        truths = [None] * len(olds) if labels is None else check_labels(labels, len(olds), "labels")
        outcomes: dict[tuple[str, Any], list[Outcome]] = {}
        names = (
            [attack] * len(olds)
            if isinstance(attack, str)
            else check_labels(attack, len(olds), "attack")
        )
        for old, new, truth, name in zip(olds, news, truths, map(str, names), strict=True):
            success = Outcome("succeeded", text=new, spans=changed_spans(old, new), attack=name)
            outcomes.setdefault((old, truth), []).append(
                Outcome("failed", attack=name) if new == old else success
            )
        return assemble((old, truth, None, found) for (old, truth), found in outcomes.items())

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        return f"AttackSet({self.summary()})"

    def summary(self) -> str:
        statuses = self.status[self.y == 0].tolist()
        counts = ", ".join(f"{statuses.count(s)} {s}" for s in STATUSES if s in statuses)
        return f"{len(statuses)} originals, {self.y.sum()} attacks; {counts or 'none attacked'}"

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of a pair's two texts, as their columns or the log have them; else empty."""
        return tuple(getattr(self.X[0], "names", ())) if len(self) else ()

    @property
    def success_rate(self) -> float:
        """The share of attacked originals for which an attack succeeded."""
        attacked = self.status[(self.y == 0) & (self.status != "skipped")]
        return float(np.mean(attacked == "succeeded")) if len(attacked) else np.nan

    def subset(self, rows: Any) -> AttackSet:
        """Return the rows that a boolean mask, a slice or a list of positions selects."""
        positions = np.arange(len(self))[rows]
        columns = {
            column.name: getattr(self, column.name)[positions]
            for column in fields(self)
            if column.name != "perturbed_spans"
        }
        return AttackSet(**columns, perturbed_spans=[self.perturbed_spans[at] for at in positions])

    def by_attack(self) -> dict[str, AttackSet]:
        """Return a set for each attack, with all the originals, as `compare` takes them."""
        sets = {}
        for name in dict.fromkeys(self.attack[self.y == 1]):
            is_own = (self.y == 1) & (self.attack == name)
            is_beaten = np.isin(self.groups, self.groups[is_own])
            # A log repeats an original for each attack on it.
            taken = set(self.X[is_beaten & (self.y == 0)])
            spare = {
                self.X[at]: at
                for at in np.flatnonzero(self.y == 0)[::-1]
                if self.X[at] not in taken
            }
            is_kept = is_own | (is_beaten & (self.y == 0))
            is_kept[list(spare.values())] = True
            own, has_won = self.subset(is_kept), is_beaten[is_kept]
            for at in np.flatnonzero(own.y == 0):
                status, spent = own._endings[at].get(name, ("failed", own.n_queries[at]))
                own.n_queries[at] = spent
                if own.status[at] != "skipped" and not has_won[at]:
                    own.status[at] = "out_of_budget" if status == "out_of_budget" else "failed"
            sets[name or "attacks"] = own
        return sets

    def against(self, model: Any) -> AttackSet:
        """Return the set as it stands for `model`, which may not be the one that was attacked.

        Attacks that don't change its label for their original are dropped, with a warning that
        gives the share that remain. So are attacks on an original that it gets wrong.
        """
        model = as_model(model)
        labels = model.labels(self.X.tolist())
        right = np.array(labels, dtype=object) == self.truths(model, labels)
        attacked, skipped = self.y == 1, self.of_misclassified(right)
        fools = attacked & ~right & ~skipped
        if fools.sum() < attacked.sum():
            warnings.warn(
                f"Only {fools.sum()} of {attacked.sum()} attacks ({fools[attacked].mean():.0%}) "
                "fool this model, so they were made against another. The rest are left out.",
                stacklevel=2,
            )
        status = np.where(self.status == "out_of_budget", "out_of_budget", "failed").astype(object)
        status[np.isin(self.groups, self.groups[fools])] = "succeeded"
        status[skipped] = "skipped"
        known = replace(self.with_labels(model), status=status, predictions=np.array(labels))
        return known.subset(~attacked | fools)

    def with_labels(self, model: Model) -> AttackSet:
        # The set, with the model's label for each original where it has no task labels.
        if None not in self.task_labels.tolist():
            return self
        originals = self.subset(self.y == 0)
        by_group = dict(zip(originals.groups, model.labels(originals.X.tolist()), strict=True))
        return replace(self, task_labels=np.array([by_group[group] for group in self.groups]))

    def truths(self, model: Model, seen: list[Any]) -> NDArray[np.object_]:
        # `task_labels` as they are spelled by `model`, which gave the labels `seen`.
        truths = to_target_labels(
            self.with_labels(model).task_labels.tolist(), model, seen, "the attack set"
        )
        return np.array(truths, dtype=object)

    def of_misclassified(self, right: NDArray[np.bool_]) -> NDArray[np.bool_]:
        # Which rows have an original that is not `right`.
        return np.isin(self.groups, self.groups[(self.y == 0) & ~right])


def _placed(outcome: Outcome) -> Spans:
    if isinstance(outcome.text, Side):
        return [(*span, outcome.text.field) for span in outcome.spans]
    return outcome.spans


def assemble(originals: Iterable[tuple[Any, Any, Any, Sequence[Outcome]]]) -> AttackSet:
    """Lay out (text, task label, prediction, outcomes of the attacks on it) as rows."""
    rows: list[tuple[Any, ...]] = []
    for group, (text, label, prediction, outcomes) in enumerate(originals):
        status, spent = _summary(outcomes)
        names = dict.fromkeys(outcome.attack for outcome in outcomes)
        each = {name: _summary([one for one in outcomes if one.attack == name]) for name in names}
        rows.append((text, 0, label, group, [], status, spent, prediction, "", each))
        found = {(one.attack, one.text): one for one in outcomes if one.status == "succeeded"}
        for one in found.values():
            attacked = (row_of(one.text), 1, label, group, _placed(one), status, one.n_queries)
            rows.append((*attacked, one.label, one.attack, {}))
    texts, y, labels, groups, spans, statuses, queries, predictions, attacks, endings = (
        zip(*rows, strict=True) if rows else [()] * 10
    )
    return AttackSet(
        X=np.fromiter(texts, dtype=object),
        y=np.array(y, dtype=int),
        task_labels=np.array(labels),
        groups=np.array(groups, dtype=int),
        perturbed_spans=list(spans),
        status=np.array(statuses, dtype=object),
        n_queries=np.array(queries, dtype=float),
        predictions=np.array(predictions),
        attack=np.array(attacks, dtype=object),
        _endings=np.fromiter(endings, dtype=object),
    )


def _summary(outcomes: Sequence[Outcome]) -> tuple[str, float]:
    """Return the best status of some attacks on one original, and the queries of them all."""
    status = min((outcome.status for outcome in outcomes), key=STATUSES.index)
    return status, sum(outcome.n_queries for outcome in outcomes)
