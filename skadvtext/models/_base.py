"""What every adapter offers, and how it reaches the classifier."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skadvtext.models._cache import ReplyCache, pack, unpack
from skadvtext.text import check_texts

Floats = NDArray[np.float64]

# Stands for log(0), so that a model that is certain still gets a finite score.
LOG_ZERO = -700.0


class TextCutWarning(UserWarning):
    """A text is longer than the model's window, so part of it is never seen."""


class Model:
    """The common interface of the adapters. Get one from :func:`as_model`.

    An adapter is a shared handle: :func:`sklearn.base.clone` returns it as it is, so all
    clones of a detector use the same weights, cache and query count.

    Attributes
    ----------
    classes_ : ndarray or None
        The labels that `predict` can return, in the order of the logits; None if unknown.
    class_names_ : list of str or None
        The name of each class, where it has one apart from its label.
    n_queries_ : int
        How many texts reached the classifier from this process. Cache hits don't count.
    """

    #: Which of "labels", "logits" and "features" can be asked for.
    _offers: frozenset[str] = frozenset({"labels"})

    def __init__(self, label_map: Mapping[Any, Any] | None = None) -> None:
        if label_map is not None and not isinstance(label_map, Mapping):
            raise TypeError(
                "label_map must be a dict from this model's labels to the labels that they "
                f"stand for, such as {{'neg': 0, 'pos': 1}}, not {type(label_map).__name__}."
            )
        self.label_map = label_map
        self._cache = ReplyCache()

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @property
    def classes_(self) -> NDArray[Any] | None:
        return None

    @property
    def class_names_(self) -> list[str] | None:
        return None

    @property
    def n_queries_(self) -> int:
        return self._cache.n_queries

    def clear_cache(self) -> None:
        """Forget every reply. Call it after retraining the classifier in place."""
        self._cache.clear()

    def predict(self, texts: Any) -> NDArray[Any]:
        """Return the classifier's label for each text."""
        return self._as_array(self._labels(check_texts(texts, "texts")))

    def predict_logits(self, texts: Any) -> Floats:
        """Return float64 logits, one row per text and one column per class."""
        if "logits" not in self._offers:
            raise TypeError(f"{self!r} gives labels alone, not logits.")
        return self._logits(check_texts(texts, "texts"))

    # The rest of the package calls the methods below, on texts that it has checked.

    def _labels(self, texts: Sequence[str]) -> list[Any]:
        return self._labels_of(self._logits(texts)) if texts else []

    def _labels_of(self, scores: Floats) -> list[Any]:
        winners = scores.argmax(axis=1)
        labels: list[Any] = (winners if self.classes_ is None else self.classes_[winners]).tolist()
        return labels

    def _logits(self, texts: Sequence[str]) -> Floats:
        if not texts:
            return np.empty((0, 0 if self.classes_ is None else len(self.classes_)))
        rows = self._cache.fetch("logits", texts, lambda new: pack(self._compute_logits(new)))
        return unpack(rows)

    def _compute_logits(self, texts: list[str]) -> Floats:
        raise NotImplementedError

    def _features(self, texts: Sequence[str], kind: str) -> Floats:
        """Return the "head", "last_layer" or "layer_mean" vector of each text."""
        raise NotImplementedError

    def _windows(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        """Return the span of each text that the classifier reads."""
        return [(0, len(text)) for text in texts]

    @property
    def _unknown_token(self) -> str:
        return "[UNK]"

    @property
    def _mask_token(self) -> str:
        return self._unknown_token

    def _dropout_variance(
        self, texts: Sequence[str], passes: int, rate: float, seed: int
    ) -> Floats:
        """Return the variance of each text's probabilities over passes with dropout on."""
        raise NotImplementedError

    def _as_array(self, labels: Sequence[Any]) -> NDArray[Any]:
        if self.classes_ is not None:
            return np.array(labels, dtype=self.classes_.dtype)
        return label_array(labels)

    def _warn_if_cut(self, texts: Sequence[str]) -> None:
        windows = zip(texts, self._windows(texts), strict=True)
        cut = [row for row, (text, (start, end)) in enumerate(windows) if end - start < len(text)]
        if cut:
            warnings.warn(
                f"{len(cut)} of {len(texts)} texts (first: row {cut[0]}) are longer than the "
                "model's window and were cut. The words that it never sees are not examined.",
                TextCutWarning,
                stacklevel=4,
            )


def label_array(labels: Sequence[Any]) -> NDArray[Any]:
    """Make an array, without numpy's turning numbers into strings where both are present."""
    mixed = len({isinstance(label, str) for label in labels}) > 1
    return np.array(labels, dtype=object if mixed else None)
