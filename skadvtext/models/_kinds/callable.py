"""A classifier behind a function."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np

from skadvtext._utils.pairs import as_asked
from skadvtext._utils.parameters import check_choice, check_count
from skadvtext.models._asking.cache import Compute, unpack
from skadvtext.models._asking.concurrent import for_each, pause
from skadvtext.models._asking.retries import with_retries
from skadvtext.models._base import Model
from skadvtext.models._kinds.named_scores import in_order, named_rows, names_any, winners
from skadvtext.models._replies import (
    IS_MULTILABEL,
    Floats,
    blamed_on_target,
    check_length,
    read_log_odds,
    read_logits,
)

_OUTPUTS = ("labels", "probabilities", "logits", "multilabel")


class CallableModel(Model):
    """Ask a function, such as the client of a prediction service.

    Parameters
    ----------
    function : callable
        Takes a list of strings, or of ``(first, second)`` tuples, and returns one row for each.
    output : {"labels", "probabilities", "logits", "multilabel"}, default="labels"
        What a row is. A single column of scores is read as the second of two classes.
        "multilabel" is one independent probability per class, for :class:`ThresholdAdapter`.
    classes : array-like, optional
        The labels, in the order of the columns. Without it, columns are numbered from 0. Scores
        that come with these names are read by name: a frame, dicts, or lists of
        ``{"label": ..., "score": ...}``.
    batch_size : int, default=256
        The most texts that one call receives.
    max_concurrency : int, default=1
        The most calls in flight at once, over all threads of this process. Above 1, the function
        must be safe to call from several threads.
    retries : int, default=0
        How often a call that raises, or lacks a row, is tried again. It waits as long as an HTTP
        error's Retry-After says, up to five minutes, and then for a random time whose limit
        doubles from a quarter of a second to half a minute. A status such as 401, which blames the
        request, is not tried again. After a batch has failed for good, or Ctrl-C, no
        other is sent, and those that were answered are kept.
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

    max_concurrency, retries = 1, 0  # for pickles that lack them

    def __init__(
        self,
        function: Callable[[list[str]], Any],
        *,
        output: str = "labels",
        classes: Sequence[Any] | None = None,
        batch_size: int = 256,
        max_concurrency: int = 1,
        retries: int = 0,
        label_map: Mapping[Any, Any] | None = None,
    ) -> None:
        super().__init__(label_map, classes=classes)
        if not callable(function):
            raise TypeError(f"function must be callable, not {type(function).__name__}.")
        check_choice(output, "output", _OUTPUTS)
        check_count(batch_size, "batch_size")
        check_count(max_concurrency, "max_concurrency")
        check_count(retries, "retries", minimum=0)
        self.function = function
        self.output = output
        self.classes = classes
        self.batch_size = batch_size
        self.max_concurrency = max_concurrency
        self.retries = retries
        self._slots = threading.Semaphore(max_concurrency)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_slots"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._slots = threading.Semaphore(self.max_concurrency)

    def __repr__(self) -> str:
        name = getattr(self.function, "__name__", type(self.function).__name__)
        return f"CallableModel({name}, output={self.output!r})"

    @property
    def offers(self) -> frozenset[str]:
        return frozenset({"labels"} if self.output == "labels" else {"labels", "logits"})

    def compute_logits(self, texts: list[str]) -> Floats:
        if self.output == "multilabel":
            raise ValueError(IS_MULTILABEL)
        return read_logits(self._call(texts), texts, self.output)

    def labels(self, texts: Sequence[str]) -> list[Any]:
        if self.output == "labels":
            return self._ask("labels", texts, self._checked_labels)
        return self.labels_of(self.logits(texts)) if texts else []

    def compute_labels(self, texts: list[str]) -> Any:
        return self._call(texts)

    def class_log_odds(self, texts: Sequence[str]) -> Floats:
        if self.output != "multilabel":
            return super().class_log_odds(texts)

        def compute(new: list[str]) -> list[bytes]:
            with blamed_on_target():
                return self._packed(read_log_odds(self._call(new), new))

        return unpack(self._ask("log_odds", texts, compute))

    def _call(self, texts: list[str]) -> Any:
        def attempt() -> Any:
            reply = self.function(texts.copy())
            is_lazy = isinstance(reply, Iterable) and not isinstance(reply, Sized)
            reply = list(reply) if is_lazy else reply  # its calls happen only now, and may fail
            if isinstance(reply, list | tuple) or len(getattr(reply, "shape", ())):
                check_length(reply, texts)
            return reply

        return self._by_name(with_retries(attempt, self.retries))

    def _by_name(self, reply: Any) -> Any:
        """A frame whose columns name no class is read by their places."""
        is_frame = hasattr(reply, "columns")
        if (is_frame and self.output == "labels") or not (rows := named_rows(reply)):
            return reply
        if self.output == "labels":
            return winners(rows, self.labels_given if self.classes_ is None else self.classes_)
        known = None if self.classes_ is None else self.classes_.tolist()
        if is_frame and (self.classes is None or not names_any(rows[0], self.classes)):
            return reply
        if known is None and len(rows[0]) == 1 and self.output != "multilabel":
            raise ValueError(
                f"The model scored only {list(rows[0])}. List them all as classes=[...]."
            )
        if known is None:
            self._classes = np.array(known := sorted(rows[0]))
        return [in_order(row, known, self.output) for row in rows]

    def _ask(self, kind: str, texts: Sequence[str], compute: Compute) -> list[Any]:
        """Ask in batches, each of which is kept as it arrives, whatever becomes of the others."""
        texts = as_asked(texts)
        found = self._cache.known(kind, texts)

        def fetch(batch: list[str]) -> None:
            with self._slots:
                pause(0)  # another batch may have failed during the wait for a slot
                found.update(zip(batch, self._cache.fetch_batch(kind, batch, compute), strict=True))

        batches = self._batches([text for text in dict.fromkeys(texts) if text not in found])
        if self.max_concurrency > 1 and len(batches) > 1:
            for_each(fetch, batches, self.max_concurrency)
        else:
            list(map(fetch, batches))
        return [found[text] for text in texts]

    def _batches(self, texts: list[str]) -> list[list[str]]:
        """Fill each batch, unless that would leave a connection idle."""
        size = max(1, min(self.batch_size, math.ceil(len(texts) / self.max_concurrency)))
        return [texts[a:b] for a, b in pairwise([*range(0, len(texts), size), len(texts)])]
