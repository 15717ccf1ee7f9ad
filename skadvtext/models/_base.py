"""What every adapter offers, and how it reaches the classifier."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from skadvtext._utils.pairs import Side, as_asked
from skadvtext._utils.rows import check_rows
from skadvtext.exceptions import TextCutWarning  # also where older pickles look for it
from skadvtext.models._asking.cache import Compute, ReplyCache, pack, unpack
from skadvtext.models._asking.rounds import RoundSize
from skadvtext.models._asking.variants import Variant, Variants, in_parts
from skadvtext.models._replies import Floats, blamed_on_target, read_labels, read_logits

_MOST_LABELS_NOTED = 100


class Model:
    """A classifier behind a cache. Get one from :func:`as_model`, or write a subclass.

    A subclass writes `compute_logits`, or `compute_labels` if it has labels alone. They receive
    only texts that have not been asked about: strings, or ``(first, second)`` tuples of them.

    An adapter is a shared handle: :func:`sklearn.base.clone` returns it as it is, so all
    clones of a detector use the same weights, cache and query count.

    Parameters
    ----------
    label_map : dict, optional
        From this model's labels to the labels that they stand for elsewhere.
    classes : array-like, optional
        The labels, in the order of the logits. Without it, columns are numbered from 0.

    Attributes
    ----------
    classes_ : ndarray or None
        The labels that `predict` can return, in the order of the logits; None if unknown.
    class_names_ : list of str or None
        The name of each class, where it has one apart from its label.
    n_queries_ : int
        How many texts reached the classifier from this process. Cache hits don't count.

    Examples
    --------
    >>> class Shouting(Model):
    ...     def compute_logits(self, texts):
    ...         return [[1, text.count("!")] for text in texts]
    >>> Shouting(classes=["ham", "spam"]).predict(["Hi", "Win!!!"]).tolist()
    ['ham', 'spam']
    """

    _classes: NDArray[Any] | None = None
    #: The labels that a model with unknown classes has given, and those that were warned of.
    labels_given: frozenset[Any] = frozenset()
    _labels_warned_of: frozenset[Any] = frozenset()

    def __init__(
        self, label_map: Mapping[Any, Any] | None = None, *, classes: Sequence[Any] | None = None
    ) -> None:
        if classes is not None and (np.ndim(classes) != 1 or len(set(classes)) != len(classes)):
            raise ValueError(f"classes must be a list of distinct labels, not {classes!r}.")
        self.label_map = check_label_map(label_map)
        self._classes = None if classes is None else np.asarray(classes)
        self._cache = ReplyCache()

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def compute_logits(self, texts: list[str]) -> Any:
        """Return one row of logits per text. A subclass writes this."""
        raise NotImplementedError(f"{self!r} must have compute_logits or compute_labels.")

    def compute_labels(self, texts: list[str]) -> Any:
        """Return one label per text. A subclass that has no logits writes this."""
        raise NotImplementedError(f"{self!r} must have compute_logits or compute_labels.")

    def features(self, texts: Sequence[str], kind: str) -> Floats:
        """Return each text's "head", "last_layer" or "layer_mean" vector, if it is offered."""
        raise NotImplementedError

    def windows(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        """Return the span of each text that the classifier reads: by default, all of it."""
        return [(0, len(text)) for text in texts]

    def dropout_variance(self, texts: Sequence[str], passes: int, rate: float, seed: int) -> Floats:
        """Return the variance of each text's probabilities over passes with dropout on."""
        raise NotImplementedError

    @property
    def offers(self) -> frozenset[str]:
        """Which of "labels", "logits" and "features" can be asked for: what the class writes."""
        hooks = {"logits": "compute_logits", "features": "features"}
        return frozenset({"labels", *(kind for kind in hooks if self._writes(hooks[kind]))})

    @property
    def unknown_token(self) -> str:
        """What stands in for a word that is left out."""
        return "[UNK]"

    @property
    def mask_token(self) -> str:
        """What stands in for a word that is masked."""
        return self.unknown_token

    @property
    def classes_(self) -> NDArray[Any] | None:
        return self._classes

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
        return self.as_array(self.labels(check_rows(texts, "texts")))

    def predict_logits(self, texts: Any) -> Floats:
        """Return float64 logits, one row per text and one column per class."""
        if "logits" not in self.offers:
            raise TypeError(f"{self!r} gives labels alone, not logits.")
        return self.logits(check_rows(texts, "texts"))

    # The other packages call the methods below, on texts that they have checked.

    @property
    def cache(self) -> ReplyCache:
        return self._cache

    def labels(self, texts: Sequence[str]) -> list[Any]:
        if self._writes("compute_labels"):
            return self._ask("labels", texts, self._checked_labels)
        return self.labels_of(self.logits(texts)) if texts else []

    def labels_of(self, scores: Floats) -> list[Any]:
        winners = scores.argmax(axis=1)
        labels: list[Any] = (winners if self.classes_ is None else self.classes_[winners]).tolist()
        return labels

    def logits(self, texts: Sequence[str]) -> Floats:
        if not texts:
            return np.empty((0, 0 if self.classes_ is None else len(self.classes_)))
        return unpack(self._ask("logits", texts, self._checked_logits))

    def count_changed_answers(self, texts: Sequence[str]) -> int:
        # Ask again, past the cache. A transformer here never draws at random.
        if not texts or "features" in self.core.offers:
            return 0
        before = self.labels(texts)
        self._cache.forget(as_asked(texts))
        return sum(old != new for old, new in zip(before, self.labels(texts), strict=True))

    def variant_labels(self, variants: Variants | Iterable[Variant]) -> NDArray[np.object_]:
        labels = (self.labels(part) for part in self.in_parts(variants))
        return np.fromiter(chain.from_iterable(labels), object)

    def variant_logits(self, variants: Variants | Iterable[Variant]) -> Floats:
        parts = [self.logits(part) for part in self.in_parts(variants)]
        return np.concatenate(parts) if parts else self.logits([])

    def in_parts(self, variants: Variants | Iterable[Variant]) -> Iterator[Variants]:
        return in_parts(variants, self.core.round_size.characters)

    @property
    def round_size(self) -> RoundSize:
        return RoundSize()

    def class_log_odds(self, texts: Sequence[str]) -> Floats:
        if "logits" not in self.offers:
            raise TypeError(f"{self!r} gives labels alone, so no threshold can be set on it.")
        logits = self.logits(texts)
        rests = [logsumexp(np.delete(logits, at, axis=1), axis=1) for at in range(logits.shape[1])]
        return logits - np.column_stack(rests)

    @property
    def gives_bare_margins(self) -> bool:
        # Whether its logits are on a scale of their own, which stands for no probability.
        return False

    @property
    def knows_classes(self) -> bool:
        return self.classes_ is not None

    def has_learned(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        # Whether it was trained on each text here, so that its reply is not that to a new text.
        return np.zeros(len(texts), bool)

    def expect(self, labels: Sequence[Any]) -> None:
        # A hint, for a model that must learn its classes from its replies.
        pass

    @property
    def core(self) -> Model:
        # The model behind any adapters that only change how it is read.
        return self

    @property
    def torch_device(self) -> str | None:
        return None

    def warn_of_new_labels(self, known: Sequence[Any]) -> None:
        if new := self.labels_given - self._labels_warned_of - set(known):
            self._labels_warned_of |= new
            warnings.warn(
                f"The model gave the label {min(map(repr, new)):.80}, but fit saw only "
                f"{list(known)!r:.200}. It counts as a class of its own. If it is none, map it to "
                "one in your function, and list them as CallableModel(function, classes=[...]).",
                stacklevel=4,
            )

    def as_array(self, labels: Sequence[Any]) -> NDArray[Any]:
        if self.classes_ is not None:
            return np.array(labels, dtype=self.classes_.dtype)
        return label_array(labels)

    def are_cut(self, texts: Sequence[str]) -> list[bool]:
        cut = self._overflow(texts)
        if not (texts and isinstance(texts[0], Side)):
            return cut
        others = self._overflow([text.other for text in texts if isinstance(text, Side)])
        return [one or other for one, other in zip(cut, others, strict=True)]

    def _overflow(self, texts: Sequence[str]) -> list[bool]:
        windows = zip(texts, self.windows(texts), strict=True)
        return [end - start < len(text) for text, (start, end) in windows]

    def warn_if_cut(self, texts: Sequence[str], stacklevel: int = 4) -> None:
        if cut := np.flatnonzero(self.are_cut(texts)).tolist():
            warnings.warn(
                f"{len(cut)} of {len(texts)} texts (first: row {cut[0]}) are longer than the "
                "model's window and were cut. The words that it never sees are not examined.",
                TextCutWarning,
                stacklevel=stacklevel,
            )

    def _ask(self, kind: str, texts: Sequence[str], compute: Compute) -> list[Any]:
        return self._cache.fetch(kind, as_asked(texts), compute)

    def _writes(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Model, method)

    def _checked_labels(self, texts: list[str]) -> list[Any]:
        with blamed_on_target():
            labels = read_labels(self.compute_labels(texts.copy()), texts)
        if self.classes_ is None and len(self.labels_given) < _MOST_LABELS_NOTED:
            self.labels_given = self.labels_given.union(labels)
        if self._classes is not None and (strays := set(labels) - set(self._classes.tolist())):
            raise ValueError(
                f"The model returned the label {strays.pop()!r}, which is not in "
                f"classes={self._classes.tolist()}. List every label, or leave classes out."
            )
        return labels

    def _checked_logits(self, texts: list[str]) -> list[bytes]:
        with blamed_on_target():
            return self._packed(read_logits(self.compute_logits(copy.copy(texts)), texts, "logits"))

    def _packed(self, logits: Floats) -> list[bytes]:
        if self.classes_ is None:
            self._classes = np.arange(logits.shape[1])
        elif logits.shape[1] != len(self.classes_):
            raise ValueError(
                f"The model returned {logits.shape[1]} columns, but its classes are "
                f"{self.classes_.tolist()}. It must return one column per class."
            )
        return pack(logits)


def check_label_map(label_map: Any) -> Mapping[Any, Any] | None:
    if label_map is not None and not isinstance(label_map, Mapping):
        raise TypeError(
            "label_map must be a dict from this model's labels to the labels that they "
            f"stand for, such as {{'neg': 0, 'pos': 1}}, not {type(label_map).__name__}."
        )
    return label_map


def label_array(labels: Sequence[Any]) -> NDArray[Any]:
    """Make an array, without numpy's turning numbers into strings where both are present."""
    mixed = len({isinstance(label, str) for label in labels}) > 1
    return np.array(labels, dtype=object if mixed else None)
