"""Find out whether a guard does better than the simple things that its user could do instead."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binomtest

from skadvtext._utils.rows import check_rows
from skadvtext.detectors import detector_and_threshold, unwrapped
from skadvtext.evaluation._pages import render
from skadvtext.evaluation._self_training import self_trained_scores
from skadvtext.guard import is_mostly_in, not_as_traffic, protected_labels
from skadvtext.models import Floats, Model, as_model, check_labels, match_labels
from skadvtext.repair import TextRepairer, count_words
from skadvtext.text import fields_of

Stops = NDArray[np.bool_]

DEFENCES = {
    "alone": "The filter alone",
    "lower_threshold": "A lower threshold",
    "fold": "The fold in front",
    "self_training": "Self-training",
    "guard": "The guard",
}
_BY_CHANCE = 0.05
_N_LENGTHS, _MOST_GROUPS = 4, 12


@dataclass(frozen=True)
class Defences:
    """Which texts each defence stops."""

    stops: dict[str, Stops]
    is_bad: Stops
    has_scores: bool
    #: For each way to divide the honest texts, such as by length, the group of each of them.
    groups: dict[str, pd.Categorical]

    def frame(self) -> pd.DataFrame:
        shares = [
            (one[self.is_bad].mean(), one[~self.is_bad].mean()) for one in self.stops.values()
        ]
        index = pd.Index(list(self.stops), name="defence")
        return pd.DataFrame(shares, index=index, columns=["stopped", "false_alarms"])

    def false_alarms_by(self, way: str) -> pd.DataFrame:
        """Return, for each group, its number of honest texts and each defence's share of them."""
        alarms = pd.DataFrame({name: one[~self.is_bad] for name, one in self.stops.items()})
        grouped = alarms.groupby(self.groups[way], observed=True)
        return pd.concat([grouped.size().rename("texts"), grouped.mean()], axis=1)

    @property
    def rival(self) -> str:
        """The alternative that stops most; of equals, the simplest."""
        return str(self.frame()["stopped"].drop("guard").idxmax())

    @property
    def guard_wins(self) -> bool:
        stopped = self.frame()["stopped"]
        return bool(stopped["guard"] > stopped[self.rival])

    def verdict(self) -> str:
        guard, rival = (self.stops[name][self.is_bad] for name in ("guard", self.rival))
        counts = f"stops {guard.sum():,} of {len(guard):,} bad texts, against {rival.sum():,}"
        name = DEFENCES[self.rival].lower()
        if not self.guard_wins:
            return f"The guard is no better than {name} on these texts: it {counts}."
        won, lost = int(np.sum(guard & ~rival)), int(np.sum(rival & ~guard))
        if binomtest(won, won + lost, alternative="greater").pvalue > _BY_CHANCE:
            return f"The guard {counts} for {name}. That may be chance: compare on more texts."
        return f"The guard is better: it {counts} for {name}, the best alternative."

    def page(self, title: str) -> str:
        counts = {"n_bad": self.is_bad.sum(), "n_honest": np.sum(~self.is_bad)}
        return render("defences.html", title=title, defences=self, names=DEFENCES, **counts)


def compare_defences(
    model: Any,
    texts: Any,
    labels: Any,
    *,
    guard: Any,
    protect: Any = None,
    traffic: Any = None,
    by: Any = None,
) -> pd.DataFrame:
    """Measure a filter alone, with a guard, and with three alternatives that need no labels.

    They are a lower threshold, the fold in front of the filter, and self-training: a character
    n-gram model of the filter's own answers, beside it. The guard stops a text that the filter
    blocks or that it flags. Each alternative's threshold is lowered as far as it goes with no more
    false alarms than the guard has. That is done on these very texts, which favours them. A filter
    that gives labels alone has no threshold to lower. It warns if the guard is no better.

    Parameters
    ----------
    model : any input of :func:`~skadvtext.models.as_model`
        The filter.
    texts : collection of str, or of pairs
        Texts as they came, and not those that the guard was fitted on, which are refused.
        Texts that a moderator has decided for it are left out.
    labels : array-like
        Their true classes.
    guard : fitted detector
        Its `language` is also that of the fold, which is ``TextRepairer(guess=False)``.
    protect : label or list of labels, optional
        The classes that are to be stopped. By default, those that the guard protects.
    traffic : collection of str, or of pairs, optional
        What self-training learns from: best the texts that the guard was fitted on. By default it
        learns from `texts`, and scores each out of fold. It needs five that the filter blocks.
    by : "length" or array-like, optional
        Also give the false alarms by length, or by a value for each text, such as its language.

    Returns
    -------
    DataFrame
        Indexed by "alone", "lower_threshold", "fold", "self_training" and "guard". `stopped` is a
        share of the texts of a protected class, and `false_alarms` of the others, each from 0 to 1.
        With `by`, a column such as ``"false_alarms: 1 to 5 words"`` follows for each group.

    Examples
    --------
    >>> from skadvtext import TamperDetector
    >>> spam_filter = lambda texts: ["spam" if "prize" in text else "ham" for text in texts]
    >>> guard = TamperDetector(spam_filter, protect="spam").fit([f"At {n}." for n in range(20)])
    >>> texts, labels = ["a prize", "a pr1ze", "hello"], ["spam", "spam", "ham"]
    >>> compare_defences(spam_filter, texts, labels, guard=guard)["stopped"].to_dict()
    {'alone': 0.5, 'lower_threshold': 0.5, 'fold': 0.5, 'self_training': 0.5, 'guard': 1.0}
    """
    if isinstance(by, str) and by != "length":
        raise ValueError(f"by must be 'length', or hold a value for each text, not {by!r}.")
    columns = {} if by is None or isinstance(by, str) else {"by": by}
    defences = try_defences(model, texts, labels, guard, protect, traffic, columns)
    if not defences.guard_wins:
        warnings.warn(defences.verdict(), stacklevel=2)
    if by is None:
        return defences.frame()
    shares = defences.false_alarms_by("by" if columns else "length").drop(columns="texts")
    return defences.frame().join(shares.T.add_prefix("false_alarms: "))


@not_as_traffic()
def try_defences(
    model: Any,
    texts: Any,
    labels: Any,
    guard: Any,
    protect: Any,
    traffic: Any,
    columns: Mapping[str, Any],
) -> Defences:
    model, texts = as_model(model), check_rows(texts, "texts")
    labels = check_labels(labels, len(texts), "labels")
    values = {name: _check_values(one, len(texts), name) for name, one in columns.items()}
    detector = detector_and_threshold(guard)[0].as_fitted()
    if protect is None and not (protect := getattr(detector, "protected_", None)):
        raise ValueError("This guard protects no label, so say which are to be stopped: protect.")
    is_new = _new_to(detector, texts)
    texts, labels = list(compress(texts, is_new)), list(compress(labels, is_new))
    values = {name: one[is_new] for name, one in values.items()}
    flags = [finding.flagged for finding in unwrapped(guard).examine(texts)]
    given = model.labels(texts)
    protected = protected_labels(protect, model, given)
    matches = match_labels(labels, model, [*given, *protected], "The values in labels")
    is_bad = np.array([matches[label] in protected for label in labels], dtype=bool)
    if is_bad.all() or not is_bad.any():
        raise ValueError(
            f"{is_bad.sum()} of the {len(texts)} texts have a true class in protect={protect!r}. "
            "A comparison needs both texts that should be stopped and honest ones."
        )
    language = getattr(detector, "language", "en")
    fold = TextRepairer(language=language, guess=False)
    folded = texts if detector.fields_ else fold.transform(texts).tolist()
    for field in detector.fields_:
        plain = fold.transform([pair[field] for pair in texts]).tolist()
        folded = [pair.with_text(field, text) for pair, text in zip(folded, plain, strict=True)]
    alone = np.array([label in protected for label in given])
    guarded = alone | flags
    allowed = int(guarded[~is_bad].sum())
    lowered, in_front = (
        _lowered(model, one, protected, is_bad, allowed) for one in (texts, folded)
    )
    if traffic is None:
        scores = self_trained_scores(texts, alone, None, language)
    else:
        traffic = check_rows(traffic, "traffic")
        is_blocked = np.array([label in protected for label in model.labels(traffic)])
        scores = self_trained_scores(traffic, is_blocked, texts, language)
    self_trained = alone if scores is None else _beside(alone, scores, is_bad, allowed)
    stops = dict(zip(DEFENCES, (alone, lowered, in_front, self_trained, guarded), strict=True))
    lengths = np.array([sum(count_words(one) for _, one in fields_of(row)) for row in texts])
    groups = {name: _by_value(one[~is_bad]) for name, one in values.items()}
    return Defences(
        stops, is_bad, "logits" in model.offers, {"length": _by_length(lengths[~is_bad])} | groups
    )


def _new_to(detector: Any, texts: list[Any]) -> list[bool]:
    """A guard is right on what it has learned, which says nothing of next week."""
    if (sketch := getattr(detector, "sketch_", None)) is not None and is_mostly_in(sketch, texts):
        raise ValueError(
            "The guard was fitted on most of these texts, so a comparison on them would flatter "
            "it. Give other labelled texts, such as another week's."
        )
    traffic = getattr(detector, "traffic_", None)
    is_new = [traffic is None or traffic.verdict(text) is None for text in texts]
    if not all(is_new):
        warnings.warn(
            f"{is_new.count(False):,} of the {len(texts):,} texts are left out, since the guard "
            "was given a moderator's decision on them.",
            stacklevel=2,
        )
    return is_new


def _check_values(values: Any, n_texts: int, name: str) -> pd.Series:
    series = pd.Series(list(values), dtype=object).fillna("").astype(str).str.strip()
    if len(series) != n_texts:
        raise ValueError(f"{name} has {len(series)} values, but there are {n_texts} texts.")
    return series.replace("", "(empty)")


def _by_value(values: pd.Series) -> pd.Categorical:
    commonest = values.value_counts().index[:_MOST_GROUPS].tolist()
    named = values.where(values.isin(commonest), "(others)")
    return pd.Categorical(named, list(dict.fromkeys([*commonest, "(others)"])))


def _by_length(lengths: NDArray[np.int_]) -> pd.Categorical:
    """Divide the texts into quarters, as far as their lengths differ."""
    lasts = np.unique(
        np.quantile(lengths, np.arange(1, _N_LENGTHS + 1) / _N_LENGTHS, method="lower")
    )
    firsts = [lengths.min(), *(lasts[:-1] + 1)]
    names = [f"{first:,} to {last:,} words" for first, last in zip(firsts, lasts, strict=True)]
    return pd.Categorical.from_codes(np.searchsorted(lasts, lengths), names)


def _beside(blocked: Stops, scores: Floats, is_bad: Stops, allowed: int) -> Stops:
    """Stop the highest scores too, as far as the allowed false alarms go."""
    honest = np.sort(scores[~is_bad & ~blocked])[::-1]
    left = allowed - int(blocked[~is_bad].sum())
    return blocked | (scores > (honest[left] if left < len(honest) else -np.inf))


def _lowered(
    model: Model, texts: list[str], protected: list[Any], is_bad: Stops, allowed: int
) -> Stops:
    """Return what the filter stops at the lowest threshold that has the allowed false alarms."""
    blocked = np.array([label in protected for label in model.labels(texts)])
    if "logits" not in model.offers or blocked[~is_bad].sum() > allowed:
        return blocked
    return _beside(blocked, _leads(model, texts, protected), is_bad, allowed)


def _leads(model: Model, texts: list[str], protected: list[Any]) -> Floats:
    logits = model.logits(texts)
    is_protected = np.array([label in protected for label in np.asarray(model.classes_).tolist()])
    return logits[:, is_protected].max(axis=1) - logits[:, ~is_protected].max(axis=1)
