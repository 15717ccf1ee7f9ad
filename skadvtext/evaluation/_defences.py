"""Find out whether a guard does better than the simple things that its user could do instead."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binomtest

from skadvtext._utils.rows import check_rows
from skadvtext.detectors import detector_and_threshold, not_as_traffic, protected_labels, unwrapped
from skadvtext.evaluation._pages import render
from skadvtext.models import Floats, Model, as_model, check_labels, match_labels
from skadvtext.repair import TextRepairer

Stops = NDArray[np.bool_]

DEFENCES = {
    "alone": "The filter alone",
    "lower_threshold": "A lower threshold",
    "fold": "The fold in front",
    "guard": "The guard",
}
_BY_CHANCE = 0.05


@dataclass(frozen=True)
class Defences:
    """Which texts each defence stops."""

    stops: dict[str, Stops]
    is_bad: Stops
    has_scores: bool

    def frame(self) -> pd.DataFrame:
        shares = [
            (one[self.is_bad].mean(), one[~self.is_bad].mean()) for one in self.stops.values()
        ]
        index = pd.Index(list(self.stops), name="defence")
        return pd.DataFrame(shares, index=index, columns=["stopped", "false_alarms"])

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
    model: Any, texts: Any, labels: Any, *, guard: Any, protect: Any = None
) -> pd.DataFrame:
    """Measure a filter alone, with a lower threshold, with the fold in front, and with a guard.

    The guard stops a text that the filter blocks or that it flags. For the two alternatives, the
    filter's threshold is lowered as far as it goes with no more false alarms than the guard has.
    That is done on these very texts, which favours them. A filter that gives labels alone has no
    threshold to lower. It warns if the guard is no better.

    Parameters
    ----------
    model : any input of :func:`~skadvtext.models.as_model`
        The filter.
    texts : collection of str, or of pairs
        Texts as they came, and not those that the guard was fitted on.
    labels : array-like
        Their true classes.
    guard : fitted detector
        Its `language` is also that of the fold, which is ``TextRepairer(guess=False)``.
    protect : label or list of labels, optional
        The classes that are to be stopped. By default, those that the guard protects.

    Returns
    -------
    DataFrame
        Indexed by "alone", "lower_threshold", "fold" and "guard". `stopped` is a share of the
        texts of a protected class, and `false_alarms` of the others, each from 0 to 1.

    Examples
    --------
    >>> from skadvtext import TamperDetector
    >>> spam_filter = lambda texts: ["spam" if "prize" in text else "ham" for text in texts]
    >>> guard = TamperDetector(spam_filter, protect="spam").fit([f"At {n}." for n in range(20)])
    >>> texts, labels = ["a prize", "a pr1ze", "hello"], ["spam", "spam", "ham"]
    >>> compare_defences(spam_filter, texts, labels, guard=guard)["stopped"].to_dict()
    {'alone': 0.5, 'lower_threshold': 0.5, 'fold': 0.5, 'guard': 1.0}
    """
    defences = try_defences(model, texts, labels, guard, protect)
    if not defences.guard_wins:
        warnings.warn(defences.verdict(), stacklevel=2)
    return defences.frame()


@not_as_traffic()
def try_defences(model: Any, texts: Any, labels: Any, guard: Any, protect: Any) -> Defences:
    model, texts = as_model(model), check_rows(texts, "texts")
    labels = check_labels(labels, len(texts), "labels")
    detector = detector_and_threshold(guard)[0].as_fitted()
    if protect is None and not (protect := getattr(detector, "protected_", None)):
        raise ValueError("This guard protects no label, so say which are to be stopped: protect.")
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
    fold = TextRepairer(language=getattr(detector, "language", "en"), guess=False)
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
    stops = dict(zip(DEFENCES, (alone, lowered, in_front, guarded), strict=True))
    return Defences(stops, is_bad, "logits" in model.offers)


def _lowered(
    model: Model, texts: list[str], protected: list[Any], is_bad: Stops, allowed: int
) -> Stops:
    """Return what the filter stops at the lowest threshold that has the allowed false alarms."""
    blocked = np.array([label in protected for label in model.labels(texts)])
    if "logits" not in model.offers or blocked[~is_bad].sum() > allowed:
        return blocked
    leads = _leads(model, texts, protected)
    honest = np.sort(leads[~is_bad])[::-1]
    return blocked | (leads > (honest[allowed] if allowed < len(honest) else -np.inf))


def _leads(model: Model, texts: list[str], protected: list[Any]) -> Floats:
    logits = model.logits(texts)
    is_protected = np.array([label in protected for label in np.asarray(model.classes_).tolist()])
    return logits[:, is_protected].max(axis=1) - logits[:, ~is_protected].max(axis=1)
