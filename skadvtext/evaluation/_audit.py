"""Find out which tricks beat a classifier, with and without a guard."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from skadvtext._utils.pairs import editable_fields, sides_of
from skadvtext._utils.rows import check_rows
from skadvtext.attacks import (
    DISGUISE_NAMES,
    AttackSet,
    WhereCorrected,
    get_disguise,
    make_attack_set,
)
from skadvtext.detectors import (
    BaseDetector,
    CorrectsMixin,
    Finding,
    detector_and_threshold,
    unwrapped,
)
from skadvtext.evaluation._readable import is_readable
from skadvtext.guard import not_as_traffic, protected_labels
from skadvtext.models import Model, as_model, check_labels, sort_labels, to_target_labels

_SEARCHES = ("deepwordbug", "pwws")
_MOST_FILLER = 200


class Win(NamedTuple):
    group: Any
    is_readable: bool


@dataclass(frozen=True)
class Trial:
    """One attack on the texts and, with a guard, on the guarded classifier."""

    name: str
    attacks: AttackSet
    #: The same set, unless the attack adapts to the guard; and the guard's finding on each success.
    guarded: AttackSet | None = None
    findings: Sequence[Finding] = ()
    false_alarms: float = np.nan
    #: How many texts get through where only a corrected label stops one, if the guard corrects.
    n_past_correction: int | None = None

    def measures(self) -> dict[str, float]:
        return dict(self._measures)

    @cached_property
    def _measures(self) -> dict[str, float]:
        originals = _attacked(self.attacks)
        row = {
            "attacked": len(originals),
            "success_rate": originals.success_rate,
            "queries": originals.n_queries.mean(),
        }
        wins = list(self.wins())
        if self.guarded is not None:
            row["success_rate_guarded"] = len({one.group for one in wins}) / len(originals)
            row["queries_guarded"] = _attacked(self.guarded).n_queries.mean()
            row["false_alarms"] = self.false_alarms
        if self.n_past_correction is not None:
            row["success_rate_corrected"] = self.n_past_correction / len(originals)
        readable = {one.group for one in wins if one.is_readable}
        return row | {"success_rate_readable": len(readable) / len(originals)}

    def wins(self) -> Iterator[Win]:
        """Yield the attacked texts that get through, past the guard if there is one."""
        found = self.attacks if self.guarded is None else self.guarded
        originals = dict(zip(found.groups[found.y == 0], found.X[found.y == 0], strict=True))
        for at, row in enumerate(np.flatnonzero(found.y)):
            if not (self.findings and self.findings[at].flagged):
                group = found.groups[row]
                yield Win(group, is_readable(originals[group], found.X[row]))


def _attacked(attacks: AttackSet) -> AttackSet:
    return attacks.subset((attacks.y == 0) & (attacks.status != "skipped"))


def audit(
    model: Any,
    texts: Any,
    labels: Any = None,
    *,
    guard: Any = None,
    attacks: Any = "auto",
    protect: Any = None,
    editable: str | None = None,
    max_queries: int | None = 500,
    random_state: Any = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> pd.DataFrame:
    """Attack a classifier in several ways, and measure how often each gets through.

    "adaptive" aims at the guard too, and tries again when it is flagged. The other attacks don't
    know of the guard. A sender needs only one attack that works, so go by the worst row.

    Parameters
    ----------
    model : any input of :func:`~skadvtext.models.as_model`
        The classifier.
    texts : collection of str, or of pairs
        Clean texts. With `protect`, those that have a protected label are attacked, and the others
        serve as padding and show the guard's false alarms.
    labels : array-like, optional
        Their true classes, so that texts which the model gets wrong are left out.
    guard : fitted detector, optional
        It examines each successful attack. Fit it on other texts than these.
    attacks : "auto", name, list of names, or dict of name to attack, default="auto"
        "auto" is each of `DISGUISE_NAMES` and, if the model gives scores, DeepWordBug and PWWS.
    protect : label or list of labels, optional
        What attackers want to escape. By default, that of `guard`, or any label.
    editable : {"second", "first", "both"}, optional
        The text of a pair that attackers can change. By default, that of `guard`, or the second.
    max_queries : int or None, default=500
        The most queries that one attack may spend on one text.
    random_state, n_jobs, verbose
        As for :func:`~skadvtext.make_attack_set`.

    Returns
    -------
    DataFrame
        One row per attack, indexed by name: `attacked`, a count of texts; `success_rate`, from 0
        to 1; and `queries` per attacked text. With a guard there are also `success_rate_guarded`,
        the share of attacked texts that fool the model and are not flagged; `queries_guarded`;
        `false_alarms`, the share of the honest texts that the guard flags; and, if it corrects,
        `success_rate_corrected`, the share that get through where only a `corrected_label` that
        undoes the attack stops a text. `success_rate_readable` is the share that get through, past
        the guard if there is one, in a form that a person could probably still read.

    Examples
    --------
    >>> spam_filter = lambda texts: ["spam" if "prize" in text else "ham" for text in texts]
    >>> results = audit(spam_filter, ["a prize", "hello"], protect="spam")
    >>> results.loc[["leet", "padding"], "success_rate"].tolist()
    [1.0, 0.0]
    """
    options = {"max_queries": max_queries, "random_state": random_state, "n_jobs": n_jobs}
    options["editable"] = editable
    return summarise(run_trials(model, texts, labels, guard, attacks, protect, verbose, **options))


def summarise(trials: list[Trial]) -> pd.DataFrame:
    names = pd.Index([trial.name for trial in trials], name="attack")
    return pd.DataFrame([trial.measures() for trial in trials], index=names)


@not_as_traffic()
def run_trials(
    model: Any,
    texts: Any,
    labels: Any,
    guard: Any,
    attacks: Any,
    protect: Any,
    verbose: bool,
    editable: str | None = None,
    **options: Any,
) -> list[Trial]:
    model, texts = as_model(model), check_rows(texts, "texts")
    guard = unwrapped(guard)
    detector = None if guard is None else detector_and_threshold(guard)[0].as_fitted()
    if protect is None:
        protect = getattr(detector, "protected_", None) or None
    options["editable"] = editable = editable or str(getattr(detector, "editable", "second"))
    victims, honest = _victims_and_honest(model, texts, labels, protect)
    filler = sides_of(honest[:_MOST_FILLER], editable_fields(texts, editable))
    protected = protected_labels(protect, model, model.labels(texts))
    false_alarms = np.nan
    if guard is not None and honest:
        false_alarms = float(np.mean([finding.flagged for finding in guard.examine(honest)]))

    def escapes(victim: Any, attack: Any) -> AttackSet:
        if isinstance(attack, str) and attack in DISGUISE_NAMES:
            attack = get_disguise(attack, filler)
        return _only_escapes(make_attack_set(victim, victims, attack=attack, **options), protected)

    trials = []
    for name, attack in tqdm(_by_name(attacks, model).items(), "Attacking", disable=not verbose):
        found = escapes(model, attack)
        if guard is None:
            trials.append(Trial(name, found))
            continue
        guarded = escapes(guard, attack) if attack == "adaptive" else found
        findings = guard.examine(guarded.X[guarded.y == 1])
        n_past = None
        if isinstance(detector, CorrectsMixin):
            n_past = _count_past_correction(guarded, findings, protected)
            if attack == "adaptive" and isinstance(guard, BaseDetector):
                # Its sender would stop sooner, at a text that is flagged but keeps its label.
                sooner = escapes(WhereCorrected(guard), attack)
                found_again = guard.examine(sooner.X[sooner.y == 1])
                n_past = max(n_past, _count_past_correction(sooner, found_again, protected))
        trials.append(Trial(name, found, guarded, findings, false_alarms, n_past))
    return trials


def _count_past_correction(
    attacks: AttackSet, findings: Sequence[Finding], protected: list[Any]
) -> int:
    clean, groups = attacks.y == 0, attacks.groups
    truths = dict(zip(groups[clean], attacks.predictions[clean].tolist(), strict=True))
    rows = zip(groups[~clean], findings, strict=True)
    return len({at for at, one in rows if one.corrected_label not in (protected or [truths[at]])})


def _victims_and_honest(
    model: Model, texts: list[str], labels: Any, protect: Any
) -> tuple[list[str], list[str]]:
    given = truths = model.labels(texts)
    if labels is not None:
        truths = to_target_labels(
            check_labels(labels, len(texts), "labels"), model, given, "labels"
        )
    protected = protected_labels(protect, model, given)
    is_victim = [
        own == truth and (own in protected or not protected)
        for own, truth in zip(given, truths, strict=True)
    ]
    if not any(is_victim):
        wanted = f"gives a label in protect={protect!r}" if protected else "gets right"
        raise ValueError(
            f"There is nothing to attack: add texts that the model {wanted}. It gave these the "
            f"labels {sort_labels(given)!r:.200}."
        )
    is_honest = [
        own not in protected and truth not in protected
        for own, truth in zip(given, truths, strict=True)
    ]
    return list(compress(texts, is_victim)), list(compress(texts, is_honest))


def _only_escapes(found: AttackSet, protected: list[Any]) -> AttackSet:
    """Another protected label is no escape."""
    stays = (found.y == 1) & np.array([label in protected for label in found.predictions.tolist()])
    escaped = found.groups[(found.y == 1) & ~stays]
    found.status[np.isin(found.groups, np.setdiff1d(found.groups[stays], escaped))] = "failed"
    return found.subset(~stays)


def _by_name(attacks: Any, model: Model) -> dict[str, Any]:
    if isinstance(attacks, dict) and attacks:
        return attacks
    if isinstance(attacks, str) and attacks == "auto":
        attacks = [*DISGUISE_NAMES, *(_SEARCHES if "logits" in model.offers else ())]
    listed = list(attacks) if isinstance(attacks, list | tuple) else [attacks]
    if not listed or not all(isinstance(name, str) for name in listed):
        raise ValueError(
            f"attacks must be 'auto', names, or a dict of name to attack, not {attacks!r}."
        )
    return {name: name for name in listed}
