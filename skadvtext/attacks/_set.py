"""Clean texts and their successful attacks, one row per text."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.pickles import Upgraded
from skadvtext._utils.rows import check_rows
from skadvtext.attacks._rows import ELSEWHERE, STATUSES, Outcome, Spans, columns_of, joined
from skadvtext.models import Model, as_model, check_labels, label_array, to_target_labels
from skadvtext.text import changed_spans


@dataclass(frozen=True, eq=False, repr=False)
class AttackSet(Upgraded):
    """Originals and their successful attacks. Each attack follows its original.

    Get one from :func:`~skadvtext.make_attack_set`, :func:`~skadvtext.io.read_attack_log`,
    :meth:`from_pairs`, :meth:`from_texts` or :meth:`concat`. Attacks whose original is unknown come
    last, each in a group of its own.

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
        What became of the row's original: "succeeded", "failed", "skipped" or "out_of_budget". A
        clean text that no attack is known to have met is "untried".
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
        _check_alike(olds, news, "originals and perturbed")
        if len(olds) != len(news):
            raise ValueError(f"There are {len(olds)} originals, but {len(news)} perturbed texts.")
        truths, names = _labels(labels, len(olds), "labels"), _names(attack, len(olds))
        outcomes: dict[tuple[str, Any], list[Outcome]] = {}
        for old, new, truth, name in zip(olds, news, truths, names, strict=True):
            success = Outcome("succeeded", text=new, spans=changed_spans(old, new), attack=name)
            outcomes.setdefault((old, truth), []).append(
                Outcome("failed", attack=name) if new == old else success
            )
        return assemble((old, truth, None, found) for (old, truth), found in outcomes.items())

    @classmethod
    def from_texts(
        cls,
        clean: Any,
        attacked: Any,
        *,
        clean_labels: Any = None,
        attacked_labels: Any = None,
        attack: Any = "",
    ) -> AttackSet:
        """Make a set of clean and attacked texts that are not paired.

        Detection is measured on them as on any. Changed words and success are unknown. So is the
        true class of an attack, unless it is given.

        Parameters
        ----------
        clean, attacked : collections of str, or of sentence pairs
            Any number of each.
        clean_labels, attacked_labels : array-like, optional
            Their true classes.
        attack : str or array-like, optional
            The name of the attack, or of each attacked text's.

        Examples
        --------
        >>> AttackSet.from_texts(["a fine film", "so dull"], ["gr3at fun"]).y.tolist()
        [0, 0, 1]
        """
        olds, news = check_rows(clean, "clean"), check_rows(attacked, "attacked")
        _check_alike(olds, news, "clean and attacked")
        names = _names(attack, len(news))
        untried = [Outcome("untried", attack=name) for name in dict.fromkeys(names or [""])]
        found = [[Outcome("succeeded", text=t, attack=n)] for t, n in zip(news, names, strict=True)]
        labels = _labels(clean_labels, len(olds), "clean_labels")
        labels += _labels(attacked_labels, len(news), "attacked_labels")
        rows = zip([*olds, *[None] * len(news)], labels, [untried] * len(olds) + found, strict=True)
        return assemble((text, label, None, outcomes) for text, label, outcomes in rows)

    @classmethod
    def concat(cls, sets: Sequence[AttackSet] | Mapping[str, AttackSet]) -> AttackSet:
        """Join sets from several sources. An original that they share is kept once.

        :meth:`by_attack` then gives each attack with the originals of its own source.

        Parameters
        ----------
        sets : list of AttackSet, or dict of name to AttackSet
            A key names its set's attack, or stands before the names of several. In a list, an
            attack that has no name is called by its set's place, as "attacks 2".

        Examples
        --------
        >>> typos = AttackSet.from_pairs(["a fine film"], ["a fnie film"])
        >>> leet = AttackSet.from_pairs(["a fine film"], ["a f1ne film"])
        >>> AttackSet.concat({"typos": typos, "leet": leet}).attack.tolist()
        ['', 'typos', 'leet']
        """
        keyed = [*sets.items()] if isinstance(sets, Mapping) else [(None, one) for one in sets]
        renamed = []
        for place, (key, one) in enumerate(keyed, start=1):
            if not isinstance(one, AttackSet):
                raise TypeError(f"Expected an AttackSet, not {type(one).__name__}.")
            _check_alike(keyed[0][1].X[:1].tolist(), one.X[:1].tolist(), "Sets that are joined")
            names = {name: name or f"attacks {place}" for name in one.names or [""]}
            if key is not None:
                names = {
                    old: f"{key}" + f": {new}" * (len(names) > 1) for old, new in names.items()
                }
            renamed.append((one, names))
        return assemble(joined(renamed))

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
    def names(self) -> list[str]:
        """The names of the attacks, those that never succeeded too."""
        tried = (name for endings in self._endings for name in endings if name)
        return list(dict.fromkeys([*self.attack[self.y == 1], *tried]))

    @property
    def success_rate(self) -> float:
        """The share of attacked originals for which an attack succeeded."""
        attacked = self.status[(self.y == 0) & ~np.isin(self.status, ["skipped", "untried"])]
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
        """Return a set for each attack, with its source's originals, as `compare` takes them."""
        names = dict.fromkeys(self.attack[self.y == 1])
        return {name or "attacks": self.of_attack(name) for name in names}

    def of_attack(self, name: str) -> AttackSet:
        is_own = (self.y == 1) & (self.attack == name)
        is_beaten = np.isin(self.groups, self.groups[is_own])
        # A log repeats an original for each attack on it.
        taken = set(self.X[is_beaten & (self.y == 0)])
        clean = np.flatnonzero(self.y == 0).tolist()
        clean.sort(key=lambda at: (name in self._endings[at], -at))
        spare = {
            self.X[at]: at
            for at in clean
            if self.X[at] not in taken and self.ending(at, name)[0] != ELSEWHERE
        }
        is_kept = is_own | (is_beaten & (self.y == 0))
        is_kept[list(spare.values())] = True
        own, has_won = self.subset(is_kept), is_beaten[is_kept]
        for at in np.flatnonzero(own.y == 0).tolist():
            status, own.n_queries[at] = own.ending(at, name)
            own.status[at] = "succeeded" if has_won[at] else status
            own._endings[at] = {name: (own.status[at], own.n_queries[at])}
        return own

    def renamed(self, names: Mapping[str, str]) -> AttackSet:
        endings = ({names.get(one, one): own[one] for one in own} for own in self._endings)
        attack = np.where(self.y, [names.get(one, one) for one in self.attack], "").astype(object)
        return replace(self, attack=attack, _endings=np.fromiter(endings, object, len(self)))

    def ending(self, row: int, name: str) -> tuple[str, float]:
        # The status and the queries of an attack on an original, if none of its successes is here.
        status, spent = self._endings[row].get(name, ("failed", self.n_queries[row]))
        if status != ELSEWHERE and self.status[row] == "skipped":
            return "skipped", spent
        return "failed" if status in ("succeeded", "skipped") else status, spent

    def originals(self) -> NDArray[np.object_]:
        # Each row's original, or None.
        by_group = dict(zip(self.groups[self.y == 0], self.X[self.y == 0], strict=True))
        return np.fromiter(map(by_group.get, self.groups), object, len(self))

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
        status = np.where(np.isin(self.status, ["out_of_budget", "untried"]), self.status, "failed")
        status[np.isin(self.groups, self.groups[fools])] = "succeeded"
        status[skipped] = "skipped"
        known = replace(self.with_labels(model), status=status, predictions=np.array(labels))
        return known.subset(~attacked | fools)

    def with_labels(self, model: Model) -> AttackSet:
        # The set, with the model's label for each original where it has no task label.
        labels = self.task_labels.tolist()
        if None not in labels:
            return self
        originals = self.subset(self.y == 0)
        by_group = dict(zip(originals.groups, model.labels(originals.X.tolist()), strict=True))
        pairs = zip(labels, self.groups, strict=True)
        filled = [by_group.get(group) if label is None else label for label, group in pairs]
        return replace(self, task_labels=label_array(filled))

    def truths(self, model: Model, seen: list[Any]) -> NDArray[np.object_]:
        # `task_labels` as they are spelled by `model`, which gave the labels `seen`; or None.
        truths = self.with_labels(model).task_labels.astype(object)
        is_known = np.array([one is not None for one in truths], bool)
        truths[is_known] = to_target_labels(
            truths[is_known].tolist(), model, seen, "the attack set"
        )
        return truths

    def of_misclassified(self, right: NDArray[np.bool_]) -> NDArray[np.bool_]:
        # Which rows have an original that is not `right`.
        return np.isin(self.groups, self.groups[(self.y == 0) & ~right])


def assemble(groups: Iterable[tuple[Any, Any, Any, Sequence[Outcome]]]) -> AttackSet:
    """Lay out (text, task label, prediction, outcomes of the attacks on it) as rows."""
    return AttackSet(**columns_of(groups))


def _check_alike(first: Sequence[Any], second: Sequence[Any], names: str) -> None:
    if len(first) and len(second) and isinstance(first[0], str) != isinstance(second[0], str):
        raise ValueError(f"{names} must both hold texts, or both hold pairs.")


def _labels(labels: Any, n: int, name: str) -> list[Any]:
    return [None] * n if labels is None else check_labels(labels, n, name)


def _names(attack: Any, n: int) -> list[str]:
    return (
        [attack] * n if isinstance(attack, str) else [*map(str, check_labels(attack, n, "attack"))]
    )
