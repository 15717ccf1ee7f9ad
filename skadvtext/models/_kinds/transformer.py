"""A transformers classifier, loaded on first use. Importing this loads no torch."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_choice, check_count
from skadvtext.models._asking.cache import Compute, KeyedTexts, pack, some_of, unpack
from skadvtext.models._asking.rounds import ON_A_GPU, RoundSize
from skadvtext.models._asking.variants import Variants
from skadvtext.models._base import Model
from skadvtext.models._kinds.loaded import Shared, slot_of
from skadvtext.models._kinds.pipeline_settings import (
    activation_of,
    has_own_rules,
    is_cross_encoder,
    truncation_of,
    window_of,
)
from skadvtext.models._replies import IS_MULTILABEL, Floats, blamed_on_target, read_logits

if TYPE_CHECKING:
    from skadvtext.models._torch.classifier import Classifier

DEFAULT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_DTYPES = ("auto", "float32", "float16", "bfloat16")
# So few texts are not worth a second copy of the weights, and their logits may be wanted next.
_FEWEST_IN_HALF = 8


class TransformerModel(Model):
    """Ask a transformers sequence classifier.

    Adapters made from the same name, revision and settings share their weights, cache and
    query count. A pickle of one holds the name and the commit, not the weights. A model
    given as an object is never changed: it is run through a copy that shares its weights.
    A pair goes to the tokenizer as a text pair, and a long one is cut as the tokenizer cuts it.

    Parameters
    ----------
    model : str, path, model, (model, tokenizer), pipeline, CrossEncoder or None
        A hub name, a folder, or objects in memory. None is the default sentiment model. PEFT
        adapters work in each form; a compiled model is run uncompiled. A pipeline's device,
        `max_length`, truncation and activation are kept.
    tokenizer : str, path or tokenizer, optional
        Needed only if `model` doesn't bring one.
    device : str, default="auto"
        A torch device. "auto" leaves a model that is on a GPU there, and else takes CUDA, MPS or
        the CPU. A detector's language models follow it.
    dtype : {"auto", "float32", "float16", "bfloat16"}, default="auto"
        "auto" is float32 for a named model, and an object's own. Where labels alone are needed
        and the hardware gains from it, "auto" finds float32's labels in half precision, and asks
        again about texts near the boundary. "float32" never does. With a half precision of your
        choice nothing is checked, and such a text's label may change.
    max_length : int, optional
        Read at most this many tokens. The model's own limit always applies.
    revision : str, optional
        The branch, tag or commit of a hub model.
    trust_remote_code : bool, default=False
        Let a named model run its own code. A saved detector never holds this permission: pass the
        model to `load`.
    label_map : dict, optional
        From this model's class indices or names to the labels that they stand for elsewhere.

    Examples
    --------
    >>> model = TransformerModel("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    >>> model.predict(["A warm, funny film."]).tolist(), model.class_names_
    ([1], ['NEGATIVE', 'POSITIVE'])
    """

    # For pickles that lack them.
    trust_remote_code, _activation, _truncation = False, None, "longest_first"

    def __init__(
        self,
        model: Any = None,
        *,
        tokenizer: Any = None,
        device: str = "auto",
        dtype: str = "auto",
        max_length: int | None = None,
        revision: str | None = None,
        trust_remote_code: bool = False,
        label_map: Mapping[Any, Any] | None = None,
    ) -> None:
        super().__init__(label_map)
        self.dtype = str(dtype).removeprefix("torch.")
        check_choice(self.dtype, "dtype", _DTYPES)
        if max_length is not None:
            check_count(max_length, "max_length", minimum=3)
        self.model, self.tokenizer = _model_and_tokenizer(model, tokenizer)
        self.device = str(device)
        self.max_length = max_length
        self.revision = revision
        self.trust_remote_code = trust_remote_code
        if is_cross_encoder(model):
            self.max_length = max_length or model.max_length
        elif hasattr(model, "task"):
            self.max_length, self._activation = max_length or window_of(model), activation_of(model)
            self._truncation = truncation_of(model)
            self.device = self.device.replace("auto", str(model.device))
        self._restored = False
        self._connect()

    def __repr__(self) -> str:
        name = repr(self.model) if isinstance(self.model, str) else type(self.model).__name__
        return f"TransformerModel({name})"

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key != "_shared"}
        if isinstance(self.model, str):
            return {**state, "revision": self.commit()}
        from skadvtext.models._torch.devices import on_cpu

        return {**state, "model": on_cpu(self.model)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _restored=True)
        self._connect()

    @property
    def classes_(self) -> NDArray[Any]:
        return np.arange(len(self.class_names_))

    @property
    def class_names_(self) -> list[str]:
        return list(self._classifier.class_names)

    def clear_cache(self) -> None:
        """Forget every reply. Call it after retraining the classifier in place."""
        with self._cache.lock:
            super().clear_cache()
            if not isinstance(self.model, str):
                self._shared.classifier = None  # on another device it holds copied weights

    @classmethod
    def restore(cls, settings: Mapping[str, Any]) -> TransformerModel:
        model = cls(**settings)
        model._restored = True  # so it may move to the device that this machine has
        return model

    def with_settings(self, **settings: Any) -> TransformerModel:
        names = ("tokenizer", "device", "dtype", "max_length", "revision", "trust_remote_code")
        own = {name: getattr(self, name) for name in (*names, "label_map")}
        model = TransformerModel(self.model, **own | settings)
        model._activation, model._truncation = self._activation, self._truncation
        return model

    def _connect(self) -> None:
        if self.is_named:
            self._shared = self._named_slot(self.revision).setdefault("shared", Shared())
        else:
            self._shared = Shared()
        self._cache = self._shared.cache

    @property
    def is_named(self) -> bool:
        return isinstance(self.model, str) and isinstance(self.tokenizer, str | None)

    def _named_slot(self, revision: str | None) -> dict[str, Shared]:
        settings = (
            self.tokenizer,
            self.device,
            self.dtype,
            self.max_length,
            self.trust_remote_code,
        )
        return slot_of(self.model, revision, settings)

    def commit(self) -> str | None:
        """Return the commit that `revision` points at, if the hub or its cache can tell."""
        if self._shared.commit is None and not os.path.isdir(self.model):
            from skadvtext.models._torch.loading import resolve_commit

            with contextlib.suppress(OSError, ValueError):  # loading reports these better
                self._shared.commit = resolve_commit(self.model, self.revision)
                if self.is_named:
                    self._named_slot(self._shared.commit).setdefault("shared", self._shared)
        return self._shared.commit or self.revision

    @property
    def _classifier(self) -> Classifier:
        with self._cache.lock:
            if self._shared.classifier is None:
                from skadvtext.models._torch.classifier import Classifier
                from skadvtext.models._torch.devices import pick_device
                from skadvtext.models._torch.loading import load_classifier
                from skadvtext.models._torch.tokens import Tokens

                device = pick_device(self.torch_device, fall_back=self._restored)
                revision = self.commit() if isinstance(self.model, str) else None
                network, tokenizer = load_classifier(
                    self.model, self.tokenizer, revision, self.trust_remote_code
                )
                is_loaded = isinstance(self.model, str)
                dtype = self.dtype.replace("auto", "float32") if is_loaded else self.dtype
                tokens = Tokens(tokenizer, network, self.max_length, self._truncation)
                self._shared.classifier = Classifier(network, tokens, device, dtype)
            return self._shared.classifier

    @property
    def torch_device(self) -> str:
        own = str(getattr(self.model, "device", "cpu"))
        return own if self.device == "auto" and own not in ("cpu", "meta") else self.device

    @property
    def has_dropout(self) -> bool:
        return self._classifier.has_dropout

    @property
    def round_size(self) -> RoundSize:
        return ON_A_GPU if self._classifier.is_on_gpu else RoundSize()

    def compute_logits(self, texts: Sequence[str]) -> Floats:
        self._refuse_multilabel()
        return self._classifier.run(texts)

    def labels(self, texts: Sequence[str]) -> list[Any]:
        may_halve = self.dtype == "auto" and self._is_stock and len(texts)
        if may_halve and self._classifier.gains_from_half:
            return self._ask("labels", texts, self._new_labels)
        return super().labels(texts)

    def _new_labels(self, texts: Sequence[str]) -> list[Any]:
        is_known = np.array([one is not None for one in self._cache.at_hand("logits", texts)])
        known, rest = np.flatnonzero(is_known), np.flatnonzero(~is_known)
        if len(rest) < _FEWEST_IN_HALF:
            return super().labels(texts)
        self._refuse_multilabel()
        labels = np.empty(len(texts), int)
        with blamed_on_target():
            labels[rest] = self._classifier.labels_in_half(some_of(texts, rest))
        labels[known] = super().labels(some_of(texts, known))
        return labels.tolist()

    def _ask(self, kind: str, texts: Sequence[str], compute: Compute) -> list[Any]:
        """Ask in spliced ids, where the tokenizer allows it."""
        if isinstance(texts, KeyedTexts):
            return self._cache.fetch_batch(kind, texts, compute)
        replies: list[Any] = []
        for part in self.in_parts(
            texts if isinstance(texts, Variants) else Variants.unedited(texts)
        ):
            with self._cache.lock:
                if self._is_stock and (splicer := self._classifier.tokens.splicer):
                    replies += self._cache.fetch_batch(kind, splicer.splice(part), compute)
                else:
                    replies += super()._ask(kind, part, compute)
        return replies

    @property
    def _is_stock(self) -> bool:
        """A subclass may have logits of its own, and expects strings."""
        return type(self) is TransformerModel

    def class_log_odds(self, texts: Sequence[str]) -> Floats:
        is_independent = self._activation == "sigmoid" or self._is_multilabel
        if not is_independent or self._classifier.n_outputs == 1:
            return super().class_log_odds(texts)
        return unpack(self._ask("log_odds", texts, lambda new: pack(self._classifier.run(new))))

    @property
    def _is_multilabel(self) -> bool:
        return self._classifier.is_multilabel and self._activation != "softmax"

    def _refuse_multilabel(self) -> None:
        if self._is_multilabel:
            raise ValueError(IS_MULTILABEL)

    def features(self, texts: Sequence[str], kind: str) -> Floats:
        self._refuse_multilabel()

        def compute(new: list[str]) -> list[bytes]:
            rows, width = self._classifier.run(new, kind), self._classifier.n_outputs
            self._cache.remember("logits", new, pack(read_logits(rows[:, :width], new, "logits")))
            return pack(rows[:, width:])

        return unpack(self._ask(kind, texts, compute))

    def windows(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        with self._cache.lock:
            return self._classifier.tokens.windows(texts)

    @property
    def unknown_token(self) -> str:
        return self._classifier.tokens.tokenizer.unk_token or super().unknown_token

    @property
    def mask_token(self) -> str:
        return self._classifier.tokens.tokenizer.mask_token or self.unknown_token

    def dropout_variance(self, texts: Sequence[str], passes: int, rate: float, seed: int) -> Floats:
        def compute(new: list[str]) -> list[float]:
            variances = [self._classifier.dropout_variance(t, passes, rate, seed) for t in new]
            self._cache.n_queries += (passes - 1) * len(new)
            return variances

        return np.array(self._ask(f"dropout {passes} {rate} {seed}", texts, compute))


def is_from_transformers(value: Any) -> bool:
    """Recognise a transformers object without importing transformers."""
    kinds = type(_uncompiled(value)).__mro__
    return any(kind.__module__.startswith("transformers.") for kind in kinds)


def _uncompiled(model: Any) -> Any:
    """Batches here vary in shape, so torch.compile would compile again and again."""
    return model._orig_mod if type(model).__name__ == "OptimizedModule" else model


def _model_and_tokenizer(model: Any, tokenizer: Any) -> tuple[Any, Any]:
    own_tokenizer = None
    if isinstance(model, tuple) and len(model) == 2:
        model, own_tokenizer = model
    elif is_cross_encoder(model) or (is_from_transformers(model) and hasattr(model, "task")):
        if not is_cross_encoder(model) and has_own_rules(model):
            raise TypeError(
                f"This {type(model).__name__} does more than run its model. Pass it to the "
                "detector, or to as_model, as it is."
            )
        model, own_tokenizer = model.model, model.tokenizer
    model = _uncompiled(model)
    model = _locate(DEFAULT_MODEL if model is None else model)
    tokenizer = _locate(own_tokenizer if tokenizer is None else tokenizer)
    if not isinstance(model, str):
        if not (is_from_transformers(model) and hasattr(model, "forward")):
            raise TypeError(
                "model must be a hub name, a folder, (model, tokenizer) in that order or a "
                f"transformers pipeline, not {type(model).__name__}."
            )
        if tokenizer is None:
            raise TypeError("A transformers model needs its tokenizer: pass (model, tokenizer).")
    return model, tokenizer


def _locate(source: Any) -> Any:
    """Make a folder absolute, so that it survives a change of directory."""
    if isinstance(source, str | os.PathLike):
        folder = os.path.expanduser(source)
        if isinstance(source, os.PathLike) or os.path.isdir(folder):
            return os.path.abspath(folder)
    return source
