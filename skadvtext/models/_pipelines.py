"""transformers pipelines and their kin: read their settings, or ask them as they are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import logit

from skadvtext.models._base import Model
from skadvtext.models._replies import LOG_ZERO, Floats

_PLAIN_SETTINGS = {"max_length", "truncation", "padding"}


def is_cross_encoder(model: Any) -> bool:
    return _is_a(model, "CrossEncoder")


def has_own_rules(pipeline: Any) -> bool:
    """Return whether its answers may differ from those of its model on its tokenizer's output."""
    is_stock = type(pipeline).__name__ == "TextClassificationPipeline"
    return not is_stock or not _settings(pipeline, "preprocess").keys() <= _PLAIN_SETTINGS


def window_of(pipeline: Any) -> int | None:
    """Return the `max_length` at which it cuts texts, if it was given one."""
    settings = _settings(pipeline, "preprocess")
    cuts = settings.get("truncation", not settings.get("padding")) not in (False, "do_not_truncate")
    return settings.get("max_length") if cuts else None


def truncation_of(pipeline: Any) -> str:
    """Return which text of a pair it cuts."""
    way = _settings(pipeline, "preprocess").get("truncation")
    return str(way) if way in ("only_first", "only_second") else "longest_first"


def activation_of(pipeline: Any) -> str | None:
    """Return "sigmoid", "softmax" or "none", if it was told which to apply."""
    function = _settings(pipeline, "postprocess").get("function_to_apply")
    return getattr(function, "value", function)


class PipelineModel(Model):
    """Ask a zero-shot pipeline, or a customised classification pipeline, through its own call."""

    def __init__(self, pipeline: Any) -> None:
        self.pipeline = pipeline
        self.is_zero_shot = _is_a(pipeline, "ZeroShotClassificationPipeline")
        if self.is_zero_shot:
            self._names: Any = _settings(pipeline, "preprocess").get("candidate_labels")
            if not self._names:
                raise ValueError(
                    "A zero-shot pipeline must be made with its labels, as in "
                    "pipeline('zero-shot-classification', candidate_labels=['spam', 'ham'])."
                )
        elif _is_a(pipeline, "TextClassificationPipeline"):
            self._names = [name for _, name in sorted(pipeline.model.config.id2label.items())]
        else:
            raise TypeError(
                f"A {pipeline.task!r} pipeline gives no classes. Write a function from a list of "
                "texts to their labels, and pass CallableModel(function, classes=[...])."
            )
        self._names = (
            self._names if len(self._names) > 1 else [f"not {self._names[0]}", *self._names]
        )
        super().__init__(classes=self._names if self.is_zero_shot else range(len(self._names)))

    def __repr__(self) -> str:
        return f"PipelineModel({type(self.pipeline).__name__})"

    @property
    def class_names_(self) -> list[str] | None:
        return None if self.is_zero_shot else list(self._names)

    @property
    def torch_device(self) -> str:
        return str(self.pipeline.device)

    def compute_logits(self, texts: list[str]) -> Floats:
        inputs: list[Any] = [text or " " for text in texts]  # a zero-shot pipeline refuses ""
        if isinstance(inputs[0], tuple):
            if self.is_zero_shot:
                raise ValueError("A zero-shot pipeline takes single texts, not pairs.")
            inputs = [{"text": first, "text_pair": second} for first, second in inputs]
        if self.is_zero_shot:
            rows = [
                dict(zip(one["labels"], one["scores"], strict=True))
                for one in self.pipeline(inputs)
            ]
        else:
            replies = self.pipeline(inputs, top_k=None)
            rows = [{one["label"]: one["score"] for one in reply} for reply in replies]
        scores = np.array(
            [[row.get(name, 1 - sum(row.values())) for name in self._names] for row in rows]
        )
        if activation_of(self.pipeline) == "none":
            return scores
        return np.log(np.maximum(scores, np.exp(LOG_ZERO)))

    def class_log_odds(self, texts: Sequence[str]) -> Floats:
        if activation_of(self.pipeline) == "none":
            return super().class_log_odds(texts)
        # The logits are the logarithms of its own scores, whether or not those sum to 1.
        return np.clip(logit(np.exp(self.logits(texts))), LOG_ZERO, -LOG_ZERO)


def _settings(pipeline: Any, step: str) -> dict[str, Any]:
    """transformers keeps the arguments that a pipeline was made with nowhere else."""
    return dict(getattr(pipeline, f"_{step}_params"))


def _is_a(value: Any, class_name: str) -> bool:
    return any(kind.__name__ == class_name for kind in type(value).__mro__)
