"""A two-class view of a classifier: whether some label's probability reaches a threshold."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import logit

from skadvtext._utils.parameters import check_number
from skadvtext.models._base import Model
from skadvtext.models._kinds.adapters import View
from skadvtext.models._labels import known_classes
from skadvtext.models._replies import Floats

# A probability that equals the threshold reaches it, whatever the logarithms make of the two.
_ROUNDING = 1e-9


class ThresholdAdapter(View):
    """Give class 1 where the probability of `label` reaches `threshold`, and else class 0.

    This is how a multi-label head, or a rule such as "block at 0.8", is guarded. Margins count
    from the threshold. It shares the cache and the query count of the model that it wraps.

    Parameters
    ----------
    model : any input of :func:`as_model`
        A classifier that gives probabilities or logits. Bare margins, as of an SVM, are refused.
    label : label, name, index, or a list of them
        With a list, class 1 is given where any of them reaches the threshold.
    threshold : float, default=0.5
        A probability between 0 and 1.

    Examples
    --------
    >>> from skadvtext.models import CallableModel
    >>> scores = lambda texts: [[0.9 if "$" in text else 0.7, 0.6] for text in texts]
    >>> model = CallableModel(scores, output="multilabel", classes=["spam", "rude"])
    >>> ThresholdAdapter(model, "spam", threshold=0.8).predict(["Win $5", "Hello"]).tolist()
    [1, 0]
    """

    def __init__(self, model: Any, label: Any, *, threshold: float = 0.5) -> None:
        self._set_rule(model, label, threshold)
        if fault := self._fault():
            raise ValueError(fault)

    @classmethod
    def restore(cls, model: Model, label: Any, threshold: float) -> ThresholdAdapter:
        # A saved rule goes on working, though it would be refused today.
        adapter = cls.__new__(cls)
        adapter._set_rule(model, label, threshold)
        if fault := adapter._fault():
            warnings.warn(f"{fault} Then fit again.", stacklevel=2)
        return adapter

    def _set_rule(self, model: Any, label: Any, threshold: float) -> None:
        super().__init__(model, classes=[0, 1])
        check_number(threshold, "threshold", "(0, 1)")
        self.label, self.threshold = label, threshold
        listed = sorted(label) if isinstance(label, set) else label
        self._wanted: list[Any] = np.atleast_1d(np.array(listed, dtype=object)).tolist()
        if not self._wanted:
            raise ValueError("label is an empty list. Name the label that the threshold is on.")

    def _fault(self) -> str | None:
        if not self.model.gives_bare_margins:
            return None
        if self.threshold == 0.5 and len(known_classes(self.model, ())) == 2:  # its own boundary
            return None
        return (
            f"The threshold is a probability, but {self.model!r} has no predict_proba: the margins "
            "of its decision_function are not log-odds. Wrap the classifier in "
            "CalibratedClassifierCV, or cut its margin with FixedThresholdClassifier."
        )

    def __repr__(self) -> str:
        return f"ThresholdAdapter({self.model!r}, {self.label!r}, threshold={self.threshold})"

    @property
    def offers(self) -> frozenset[str]:
        return frozenset({"labels", "logits"})

    @property
    def class_names_(self) -> list[str] | None:
        if not all(isinstance(label, str) for label in self._wanted):
            return None
        name = " or ".join(self._wanted)
        return [f"not {name}", name]

    @property
    def unknown_token(self) -> str:
        return self.model.unknown_token

    @property
    def mask_token(self) -> str:
        return self.model.mask_token

    def logits(self, texts: Sequence[str]) -> Floats:
        logits = np.zeros((len(texts), 2))
        if texts:
            self.model.expect(self._wanted)
            odds = self.model.class_log_odds(texts)
            columns = [self._column(label, odds.shape[1]) for label in self._wanted]
            logits[:, 1] = odds[:, columns].max(axis=1) - logit(self.threshold) + _ROUNDING
        return logits

    def _column(self, label: Any, width: int) -> int:
        classes = list(range(width) if self.model.classes_ is None else self.model.classes_)
        names = [str(name) for name in self.model.class_names_ or classes]
        folded = [name.casefold() for name in names]
        if label in classes:
            return classes.index(label)
        if str(label).casefold() in folded:
            return folded.index(str(label).casefold())
        if isinstance(label, Integral) and 0 <= int(label) < width:
            return int(label)
        raise ValueError(f"The model has no label {label!r}. Choose from {names}, or by index.")
