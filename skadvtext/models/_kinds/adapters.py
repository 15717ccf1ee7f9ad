"""Choose the adapter for what a user gave as a model, or hide all but its labels."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext.models._base import Model, check_label_map
from skadvtext.models._kinds.callable import CallableModel
from skadvtext.models._kinds.estimator import EstimatorModel
from skadvtext.models._kinds.pipeline_settings import has_own_rules, is_cross_encoder
from skadvtext.models._kinds.pipelines import PipelineModel
from skadvtext.models._kinds.transformer import TransformerModel, is_from_transformers
from skadvtext.models._kinds.word_list import WordListModel, is_word_list
from skadvtext.models._replies import Floats


def as_model(model: Any = None) -> Model:
    """Wrap a classifier in the adapter that suits it.

    Parameters
    ----------
    model : None, str, path, tuple, pipeline, estimator, callable or Model
        None is the default sentiment model. A hub name, a folder, ``(model, tokenizer)``, a
        CrossEncoder or a transformers pipeline gives a :class:`TransformerModel`; a fitted
        scikit-learn pipeline an :class:`EstimatorModel`; a function that returns labels a
        :class:`CallableModel`; a ``.txt`` file a :class:`WordListModel`. A zero-shot or customised
        pipeline is called as it is. An adapter is returned as it is.

    Examples
    --------
    >>> as_model(lambda texts: [len(text) > 5 for text in texts]).predict(["Hi"]).tolist()
    [False]
    """
    if isinstance(model, Model):
        return model
    if is_from_transformers(model) and hasattr(model, "task") and has_own_rules(model):
        return PipelineModel(model)
    if is_word_list(model):
        return WordListModel.from_file(model)
    if is_cross_encoder(model):
        return TransformerModel(model)
    if model is None or isinstance(model, str | os.PathLike | tuple) or is_from_transformers(model):
        return TransformerModel(model)
    if isinstance(model, type):
        raise TypeError(f"model is the class {model.__name__}. Pass a fitted instance.")
    if hasattr(model, "predict") or hasattr(model, "fit"):
        return EstimatorModel(model)
    if callable(model):
        return CallableModel(model)
    raise TypeError(
        "model must be a hub name, a folder, (model, tokenizer), a transformers pipeline, a "
        f"fitted scikit-learn pipeline, a WordListModel or a function of texts, "
        f"not {type(model).__name__}."
    )


class View(Model):
    """Another reading of a model, with that model's cache, query count and window."""

    def __init__(self, model: Any, *, classes: Sequence[Any] | None = None) -> None:
        super().__init__(classes=classes)
        self.model = as_model(model)
        self._cache = self.model._cache

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _cache=state["model"]._cache)

    @property
    def core(self) -> Model:
        return self.model.core

    def windows(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        return self.model.windows(texts)


class HardLabelAdapter(View):
    """Offer a model's labels and nothing else.

    It shares the cache and the query count of the model that it wraps.

    Parameters
    ----------
    model : any input of :func:`as_model`
        The classifier.
    label_map : dict, optional
        From this model's labels to the labels that they stand for elsewhere. By default,
        that of `model`.

    Examples
    --------
    >>> scores = CallableModel(lambda texts: [[0.2, 0.8]] * len(texts), output="probabilities")
    >>> HardLabelAdapter(scores).predict(["fine"]).tolist()
    [1]
    """

    def __init__(self, model: Any, *, label_map: Mapping[Any, Any] | None = None) -> None:
        super().__init__(model)
        self.label_map = self.model.label_map if label_map is None else check_label_map(label_map)

    def __repr__(self) -> str:
        return f"HardLabelAdapter({self.model!r})"

    @property
    def classes_(self) -> NDArray[Any] | None:
        return self.model.classes_

    @property
    def class_names_(self) -> list[str] | None:
        return self.model.class_names_

    def labels(self, texts: Sequence[str]) -> list[Any]:
        return self.model.labels(texts)

    def expect(self, labels: Sequence[Any]) -> None:
        self.model.expect(labels)


def offered_by_user(adapter: Model, given: Any) -> Model:
    """Undo a detector's own hiding of the scores of the model that it was `given`."""
    hidden = isinstance(adapter, HardLabelAdapter) and not isinstance(given, HardLabelAdapter)
    return adapter.model if hidden else adapter  # type: ignore[attr-defined]


def is_light(model: Model) -> bool:
    """Return whether the model is of a kind whose users expect no torch."""
    return isinstance(model.core, EstimatorModel | WordListModel)


def is_local(model: Model) -> bool:
    """Return whether the model is known to run in this process, where a query costs no money."""
    return (
        is_light(model) or isinstance(model.core, PipelineModel) or "features" in model.core.offers
    )


def margins_of(classifier: Any, texts: Sequence[Any]) -> Floats:
    """Return scores that are positive where a detector or a binary classifier says 1."""
    if hasattr(classifier, "adversarial_score"):
        return classifier.decision_function(texts)
    model = as_model(classifier)
    if "logits" not in model.offers:
        return np.array(model.labels(texts), dtype=float) - 0.5
    return np.diff(model.logits(texts))[:, 0]


def portable(model: Any) -> Any:
    """Return the model or, if it is tied to this machine's devices, an adapter that is not."""
    network = model[0] if isinstance(model, tuple) and model else model
    if not (is_from_transformers(network) or is_cross_encoder(network)):
        return model
    from skadvtext.models._torch.devices import is_on_cpu

    network = network if hasattr(network, "modules") else getattr(network, "model", None)
    return model if network is None or is_on_cpu(network) else as_model(model)
