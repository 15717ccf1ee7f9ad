"""A transformers pipeline that does more than run its model, asked through its own call."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import logit

from skadvtext.models._asking.cache import pack, unpack
from skadvtext.models._base import Model
from skadvtext.models._kinds.pipeline_settings import (
    activation_of,
    has_stock,
    is_a,
    settings_of,
    truncation_of,
    window_of,
)
from skadvtext.models._replies import IS_MULTILABEL, IS_REGRESSION, LOG_ZERO, Floats, binary_names

if TYPE_CHECKING:
    from skadvtext.models._torch.tokens import Tokens

_USUAL_HYPOTHESIS = "This example is {}."


class PipelineModel(Model):
    """Ask a zero-shot pipeline, or a customised classification pipeline."""

    def __init__(self, pipeline: Any) -> None:
        self.pipeline = pipeline
        self.is_zero_shot = is_a(pipeline, "ZeroShotClassificationPipeline")
        if not (self.is_zero_shot or is_a(pipeline, "TextClassificationPipeline")):
            raise TypeError(
                f"A {pipeline.task!r} pipeline gives no classes. Write a function from a list of "
                "texts to their labels, and pass CallableModel(function, classes=[...])."
            )
        if not (names := self._outputs):
            raise ValueError(
                "A zero-shot pipeline must be made with its labels, as in "
                "pipeline('zero-shot-classification', candidate_labels=['spam', 'ham'])."
            )
        self._names: Any = names if len(names) > 1 else binary_names(names[0])
        super().__init__(classes=self._names if self.is_zero_shot else range(len(self._names)))

    def __repr__(self) -> str:
        return f"PipelineModel({type(self.pipeline).__name__})"

    def __getstate__(self) -> dict[str, Any]:
        from skadvtext.models._torch.devices import CPU, is_on_cpu, on_cpu

        state = {name: value for name, value in vars(self).items() if name != "_tokens"}
        if is_on_cpu(self.pipeline.model):
            return state
        moved = copy.copy(self.pipeline)
        moved.model, moved.device = on_cpu(moved.model), CPU
        return state | {"pipeline": moved, "device": self.torch_device}

    def __setstate__(self, state: dict[str, Any]) -> None:
        from skadvtext.models._torch.devices import pick_device

        vars(self).update(state)
        if device := vars(self).pop("device", None):
            self.pipeline.device = pick_device(device, fall_back=True)
            self.pipeline.model.to(self.pipeline.device)

    @property
    def class_names_(self) -> list[str] | None:
        return None if self.is_zero_shot else list(self._names)

    @property
    def torch_device(self) -> str:
        return str(self.pipeline.device)

    def compute_logits(self, texts: list[str]) -> Floats:
        if self._problem == "regression":
            raise ValueError(IS_REGRESSION)
        if self._is_multilabel:
            raise ValueError(IS_MULTILABEL)
        scores = self._scores(texts)
        if activation_of(self.pipeline) == "none":
            return scores
        if scores.shape[1] == 1:
            scores = np.hstack([1 - scores, scores])
        return np.log(np.maximum(scores, np.exp(LOG_ZERO)))

    def class_log_odds(self, texts: Sequence[str]) -> Floats:
        is_raw = activation_of(self.pipeline) == "none"

        def compute(new: list[str]) -> list[bytes]:
            return pack(self._scores(new) if is_raw else _log_odds(self._scores(new)))

        if self._is_multilabel:
            return unpack(self._ask("log_odds", texts, compute))
        # The logits are the logarithms of its own scores, whether or not those sum to 1.
        return super().class_log_odds(texts) if is_raw else _log_odds(np.exp(self.logits(texts)))

    def windows(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        if not has_stock(self.pipeline, "preprocess"):
            return super().windows(texts)
        with self._cache.lock:
            return self._tokens.windows(texts)

    @property
    def _outputs(self) -> list[str]:
        if self.is_zero_shot:
            return list(settings_of(self.pipeline, "preprocess").get("candidate_labels") or ())
        return [name for _, name in sorted(self.pipeline.model.config.id2label.items())]

    @property
    def _problem(self) -> str | None:
        is_read_plainly = not self.is_zero_shot and has_stock(self.pipeline, "postprocess")
        return self.pipeline.model.config.problem_type if is_read_plainly else None

    @property
    def _is_multilabel(self) -> bool:
        is_head = self._problem == "multi_label_classification" and len(self._outputs) > 1
        return is_head and activation_of(self.pipeline) != "softmax"

    @cached_property
    def _tokens(self) -> Tokens:
        from skadvtext.models._torch.tokens import Tokens

        pipeline, tokenizer = self.pipeline, self.pipeline.tokenizer
        settings, usual = settings_of(pipeline, "preprocess"), tokenizer.num_special_tokens_to_add()
        reserved = 0 if settings.get("add_special_tokens", True) else -usual
        if self.is_zero_shot:
            template = settings.get("hypothesis_template", _USUAL_HYPOTHESIS)
            longest = max(len(tokenizer.tokenize(template.format(one))) for one in self._outputs)
            reserved = longest + tokenizer.num_special_tokens_to_add(pair=True) - usual
        return Tokens(
            tokenizer, pipeline.model, window_of(pipeline), truncation_of(pipeline), reserved
        )

    def _scores(self, texts: list[Any]) -> Floats:
        from skadvtext.models._torch.settings import stated_precision

        with stated_precision(self.pipeline.device):
            rows = self._ask_zero_shot(texts) if self.is_zero_shot else self._classify(texts)
        names = self._outputs
        return np.array([[row.get(name, 1 - sum(row.values())) for name in names] for row in rows])

    def _classify(self, texts: list[Any]) -> list[dict[str, float]]:
        inputs = [
            {"text": one[0], "text_pair": one[1]} if isinstance(one, tuple) else one or " "
            for one in texts
        ]
        cut = {}
        if has_stock(self.pipeline, "preprocess"):  # which would crash on a text past the window
            cut = {"truncation": truncation_of(self.pipeline), "max_length": self._tokens.limit}
        replies = self.pipeline(inputs, top_k=None, **cut)
        return [{one["label"]: one["score"] for one in reply} for reply in replies]

    def _ask_zero_shot(self, texts: list[Any]) -> list[dict[str, float]]:
        if isinstance(texts[0], tuple):
            raise ValueError("A zero-shot pipeline takes single texts, not pairs.")
        if self.pipeline.tokenizer.model_max_length > self._tokens.limit:  # so it cuts too late
            texts = [text[a:b] for text, (a, b) in zip(texts, self.windows(texts), strict=True)]
        replies = self.pipeline([text or " " for text in texts])  # it refuses ""
        return [dict(zip(one["labels"], one["scores"], strict=True)) for one in replies]


def _log_odds(chances: Floats) -> Floats:
    return np.clip(logit(chances), LOG_ZERO, -LOG_ZERO)
