"""How attacks on an original ended, and how that is laid out as the rows of a set."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from skadvtext._utils.pairs import Side, row_of
from skadvtext.models import label_array

if TYPE_CHECKING:
    from skadvtext.attacks._set import AttackSet

#: Each is (start, end) or, in a pair, (start, end, field).
Spans = list[Any]

#: In a joined set: this attack's source didn't have the original.
ELSEWHERE = "elsewhere"
# An original that met several attacks has the first of these that any of them reached.
STATUSES = ("succeeded", "out_of_budget", "failed", "skipped", "untried", ELSEWHERE)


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


class Group(NamedTuple):
    #: None for an attack whose original is unknown.
    original: Any
    task_label: Any
    prediction: Any
    outcomes: Sequence[Outcome]


def columns_of(groups: Iterable[tuple[Any, Any, Any, Sequence[Outcome]]]) -> dict[str, Any]:
    """Return the fields of an attack set. Attacks that have no original come last."""
    rows: list[tuple[Any, ...]] = []
    for number, (text, label, prediction, outcomes) in enumerate(
        sorted(groups, key=lambda group: group[0] is None)
    ):
        status, spent = _summary(outcomes)
        names = dict.fromkeys(outcome.attack for outcome in outcomes)
        each = {name: _summary([one for one in outcomes if one.attack == name]) for name in names}
        if text is not None:
            rows.append((text, 0, label, number, [], status, spent, prediction, "", each))
        found = {(one.attack, one.text): one for one in outcomes if one.status == "succeeded"}
        for one in found.values():
            attacked = (row_of(one.text), 1, label, number, _placed(one), status, one.n_queries)
            rows.append((*attacked, one.label, one.attack, {}))
    texts, y, labels, numbers, spans, statuses, queries, predictions, attacks, endings = (
        zip(*rows, strict=True) if rows else [()] * 10
    )
    return {
        "X": np.fromiter(texts, dtype=object),
        "y": np.array(y, dtype=int),
        "task_labels": label_array(labels),
        "groups": np.array(numbers, dtype=int),
        "perturbed_spans": list(spans),
        "status": np.array(statuses, dtype=object),
        "n_queries": np.array(queries, dtype=float),
        "predictions": label_array(predictions),
        "attack": np.array(attacks, dtype=object),
        "_endings": np.fromiter(endings, dtype=object),
    }


def joined(sets: Sequence[tuple[AttackSet, Mapping[str, str]]]) -> list[Group]:
    """Merge sets, each with new names for its attacks. An original that recurs is kept once."""
    groups = [group for one, names in sets for group in _groups_of(one, names)]
    known = {one.original: one.task_label for one in groups[::-1] if one.task_label is not None}
    merged: dict[Any, Group] = {}
    for at, group in enumerate(groups):
        if group.original is not None and group.task_label is None:
            group = group._replace(task_label=known.get(group.original))
        first = merged.setdefault(key := at if group.original is None else group[:2], group)
        if first is not group:
            merged[key] = first._replace(outcomes=[*first.outcomes, *group.outcomes])
    absent = [Outcome(ELSEWHERE, 0, attack=name) for _, names in sets for name in names.values()]
    return [one._replace(outcomes=[*one.outcomes, *absent]) for one in merged.values()]


def _groups_of(attacks: AttackSet, names: Mapping[str, str]) -> Iterator[Group]:
    labels, predictions = attacks.task_labels.tolist(), attacks.predictions.tolist()
    members = defaultdict(list)
    for at in np.argsort(attacks.y, kind="stable").tolist():
        members[attacks.groups[at]].append(at)
    for first, *others in members.values():
        is_paired = not attacks.y[first]
        outcomes = [
            Outcome(
                "succeeded",
                attacks.n_queries[at],
                attacks.X[at],
                attacks.perturbed_spans[at],
                predictions[at],
                attack=attacks.attack[at],
            )
            for at in (others if is_paired else [first, *others])
        ]
        for name in names.keys() - {one.attack for one in outcomes} if is_paired else ():
            outcomes.append(Outcome(*attacks.ending(first, name), attack=name))
        named = [replace(one, attack=names[one.attack]) for one in outcomes]
        original = attacks.X[first] if is_paired else None
        yield Group(original, labels[first], predictions[first], named)


def _placed(outcome: Outcome) -> Spans:
    if isinstance(outcome.text, Side):
        return [(*span, outcome.text.field) for span in outcome.spans]
    return outcome.spans


def _summary(outcomes: Sequence[Outcome]) -> tuple[str, float]:
    """Return the best status of some attacks on one original, and the queries of them all."""
    status = min((outcome.status for outcome in outcomes), key=STATUSES.index)
    return status, sum(outcome.n_queries for outcome in outcomes)
