"""A support model for those who have none: the target's labels, learned on a pretrained encoder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifierCV

from skadvtext._utils.pairs import as_asked
from skadvtext._utils.rows import check_rows
from skadvtext.models import _language as language
from skadvtext.models._base import Model
from skadvtext.models._kinds.adapters import as_model
from skadvtext.models._labels import known_classes
from skadvtext.models._replies import Floats

DEFAULT_ENCODER = "intfloat/e5-small-v2"
_FEWEST_OF_A_CLASS = 5
_PENALTIES = np.logspace(-2, 1, 7)
# A ridge regression aims at -1 and 1, which this puts on the usual scale of logits.
_TO_LOGITS = 3.0


class StudentModel(Model):
    """A second classifier that has learned the target's labels, and no true ones.

    It is a ridge regression on the vectors of a frozen encoder. An attack that was aimed at the
    target seldom fools it too, so it serves in `support_models`, and is saved with the detector.

    Parameters
    ----------
    model : any input of :func:`as_model`
        The target. Its labels alone are used, and only in `fit`.
    encoder : str or path, default="intfloat/e5-small-v2"
        A sentence encoder on the hub or in a folder. The default reads English; for other
        languages, try "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2".

    Attributes
    ----------
    agreement_ : float
        The share of the texts at `fit` on which it gives the target's label, each left out in turn.

    Examples
    --------
    >>> words = "superb lovely great fine fun dreadful dull awful bad weak".split()
    >>> student = StudentModel(None).fit([f"The plot is {word}." for word in words])
    >>> student.predict(["The cast is wonderful.", "The cast is terrible."]).tolist()
    [1, 0]
    """

    def __init__(self, model: Any = None, *, encoder: Any = DEFAULT_ENCODER) -> None:
        super().__init__()
        self.model, self.encoder = as_model(model), str(encoder)
        self.revision_: str | None = None
        self.weights_: Floats | None = None

    def __repr__(self) -> str:
        return f"StudentModel(encoder={self.encoder!r})"

    def fit(self, texts: Any) -> Self:
        """Learn the target's labels for some ordinary texts, best a few thousand.

        Returns
        -------
        self
        """
        rows = list(dict.fromkeys(check_rows(texts, "texts")))
        labels = self.model.labels(rows)
        classes = [one for one in known_classes(self.model, labels) if one in labels]
        if sum(labels.count(one) >= _FEWEST_OF_A_CLASS for one in classes) < 2:
            counts = {one: labels.count(one) for one in classes}
            raise ValueError(
                f"A student needs {_FEWEST_OF_A_CLASS} distinct texts with each of two labels, but "
                f"the target gave these {counts!r:.200}. Add texts that it labels otherwise."
            )
        revision, y = (
            language.commit_of(self.encoder),
            np.array([classes.index(one) for one in labels]),
        )
        ridge = RidgeClassifierCV(
            _PENALTIES, scoring="neg_mean_squared_error", store_cv_results=True
        )
        ridge.fit(self._vectors(as_asked(rows), revision), y)
        left_out = ridge.cv_results_[..., list(_PENALTIES).index(ridge.alpha_)]
        weights = np.column_stack([np.atleast_2d(ridge.coef_), ridge.intercept_]).T
        if len(classes) == 2:
            weights, left_out = (np.column_stack([-one, one]) / 2 for one in (weights, left_out))
        self.agreement_ = float(np.mean(left_out.argmax(axis=1) == y))
        self._classes, self.revision_ = np.array(classes), revision
        self.weights_ = _TO_LOGITS * weights
        self.clear_cache()
        return self

    def compute_logits(self, texts: list[str]) -> Floats:
        if self.weights_ is None:
            raise NotFittedError(
                "Fit a StudentModel before you use it: StudentModel(model).fit(texts)."
            )
        return self._vectors(texts, self.revision_) @ self.weights_[:-1] + self.weights_[-1]

    def state(self) -> dict[str, Any]:
        names = ("encoder", "revision_", "weights_", "agreement_", "_classes")
        return {name: getattr(self, name) for name in names}

    @classmethod
    def restore(cls, state: dict[str, Any], target: Model) -> StudentModel:
        student = cls(target, encoder=state["encoder"])
        student.revision_, student.weights_ = state["revision_"], state["weights_"]
        student.agreement_, student._classes = state["agreement_"], state["_classes"]
        return student

    def _vectors(self, texts: Sequence[Any], revision: str | None) -> Floats:
        # The E5 family was trained with this word before each text.
        start = "query: " if "e5-" in self.encoder.lower() else ""
        begun = [
            (start + one[0], one[1]) if isinstance(one, tuple) else start + one for one in texts
        ]
        encode = language.beside(
            self.model, lambda some: language.vectors(self.encoder, revision, some)
        )
        return encode(begun)
