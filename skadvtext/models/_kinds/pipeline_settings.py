"""Recognise transformers pipelines and their kin, and read what they were made with."""

from __future__ import annotations

from typing import Any

_PLAIN_SETTINGS = {"max_length", "truncation", "padding"}


def is_cross_encoder(model: Any) -> bool:
    return is_a(model, "CrossEncoder")


def has_own_rules(pipeline: Any) -> bool:
    """Return whether its answers may differ from those of its model on its tokenizer's output."""
    is_stock = type(pipeline).__name__ == "TextClassificationPipeline"
    return not is_stock or not settings_of(pipeline, "preprocess").keys() <= _PLAIN_SETTINGS


def window_of(pipeline: Any) -> int | None:
    """Return the `max_length` at which it cuts texts, if it was given one."""
    settings = settings_of(pipeline, "preprocess")
    cuts = settings.get("truncation", not settings.get("padding")) not in (False, "do_not_truncate")
    return settings.get("max_length") if cuts else None


def truncation_of(pipeline: Any) -> str:
    """Return which text of a pair it cuts."""
    way = settings_of(pipeline, "preprocess").get("truncation")
    return str(way) if way in ("only_first", "only_second") else "longest_first"


def activation_of(pipeline: Any) -> str | None:
    """Return "sigmoid", "softmax" or "none", if it was told which to apply."""
    function = settings_of(pipeline, "postprocess").get("function_to_apply")
    return getattr(function, "value", function)


def has_stock(pipeline: Any, step: str) -> bool:
    """Return whether a step, such as "preprocess", is still that of transformers."""
    return str(getattr(pipeline, step).__module__).startswith("transformers.")


def settings_of(pipeline: Any, step: str) -> dict[str, Any]:
    """transformers keeps the arguments that a pipeline was made with nowhere else."""
    return dict(getattr(pipeline, f"_{step}_params"))


def is_a(value: Any, class_name: str) -> bool:
    return any(kind.__name__ == class_name for kind in type(value).__mro__)
