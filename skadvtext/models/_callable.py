"""A classifier behind a function."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._parameters import check_choice, check_count
from skadvtext.models._base import Floats, Model
from skadvtext.models._replies import read_labels, read_logits

_OUTPUTS = ("labels", "probabilities", "logits")


class CallableModel(Model):
    """Ask a function, such as the client of a prediction service.

    Parameters
    ----------
    function : callable
        Takes a list of strings and returns one row per string.
    output : {"labels", "probabilities", "logits"}, default="labels"
        What a row is. A single column of scores is read as the second of two classes.
    classes : array-like, optional
        The labels, in the order of the columns. Without it, columns are numbered from 0.
    batch_size : int, default=256
        The most texts that one call receives.
    label_map : dict, optional
        From this model's labels to the labels that they stand for elsewhere.

    Examples
    --------
    >>> model = CallableModel(lambda texts: ["spam" if "$" in t else "ham" for t in texts])
    >>> model.predict(["Win $100", "See you at six", "Win $100"]).tolist()
    ['spam', 'ham', 'spam']
    >>> model.n_queries_
    2
    """

    def __init__(
        self,
        function: Callable[[list[str]], Any],
        *,
        output: str = "labels",
        classes: Sequence[Any] | None = None,
        batch_size: int = 256,
        label_map: Mapping[Any, Any] | None = None,
    ) -> None:
        super().__init__(label_map)
        if not callable(function):
            raise TypeError(f"function must be callable, not {type(function).__name__}.")
        check_choice(output, "output", _OUTPUTS)
        if classes is not None and (np.ndim(classes) != 1 or len(set(classes)) != len(classes)):
            raise ValueError(f"classes must be a list of distinct labels, not {classes!r}.")
        self.function = function
        self.output = output
        self.classes = classes
        check_count(batch_size, "batch_size")
        self.batch_size = batch_size
        self._classes = None if classes is None else np.asarray(classes)
        if output != "labels":
            self._offers = frozenset({"labels", "logits"})

    def __repr__(self) -> str:
        name = getattr(self.function, "__name__", type(self.function).__name__)
        return f"CallableModel({name}, output={self.output!r})"

    @property
    def classes_(self) -> NDArray[Any] | None:
        return self._classes

    def _labels(self, texts: Sequence[str]) -> list[Any]:
        if self.output != "labels":
            return super()._labels(texts)
        return self._cache.fetch("labels", texts, self._compute_labels)

    def _compute_labels(self, texts: list[str]) -> list[Any]:
        labels = []
        for batch in self._batches(texts):
            labels += read_labels(self.function(batch.copy()), batch)
        if self._classes is not None and (strays := set(labels) - set(self._classes.tolist())):
            raise ValueError(
                f"The model returned the label {strays.pop()!r}, which is not in "
                f"classes={self._classes.tolist()}. List every label, or leave classes out."
            )
        return labels

    def _compute_logits(self, texts: list[str]) -> Floats:
        blocks = []
        for batch in self._batches(texts):
            blocks.append(read_logits(self.function(batch.copy()), batch, self.output))
            width = blocks[-1].shape[1]
            if self._classes is None:
                self._classes = np.arange(width)
            if width != len(self._classes):
                raise ValueError(
                    f"The model returned {width} columns, but its classes are "
                    f"{self._classes.tolist()}. It must return one column per class."
                )
        return np.vstack(blocks)

    def _batches(self, texts: list[str]) -> list[list[str]]:
        return [texts[at : at + self.batch_size] for at in range(0, len(texts), self.batch_size)]
