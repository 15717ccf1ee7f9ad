"""PEFT models, such as LoRA: a base checkpoint with a few trained layers beside it."""

from __future__ import annotations

from typing import Any

import torch
import transformers
from transformers.utils import cached_file, find_adapter_config_file

#: What an adapter's own config.json, if it has one, says of its task.
_OF_THE_TASK = ("id2label", "label2id", "problem_type", "pad_token_id")


def is_adapter(name: str, revision: str | None) -> bool:
    try:
        return find_adapter_config_file(name, revision=revision) is not None
    except (OSError, ValueError):  # loading it as a model reports these better
        return False


def load_with_adapter(
    name: str, revision: str | None, trusted: bool
) -> tuple[Any, str, str | None]:
    """Return the network as PEFT loads it, and the name and revision that hold its tokenizer."""
    try:
        import peft
    except ImportError as error:
        raise ImportError(f"{name} is a PEFT adapter. Run: pip install peft") from error
    config = peft.PeftConfig.from_pretrained(name, revision=revision)
    base = str(config.base_model_name_or_path)
    lacking, last_layer, n_labels = _outline(base, config.revision, trusted)
    weights = peft.load_peft_weights(name, device="cpu", revision=revision)
    # PEFT says nothing of weights that neither file has, and leaves them random.
    if missing := sorted(key for key in lacking if _find(key, weights) is None):
        raise ValueError(
            f"Neither {name} nor its base, {base!r}, has a trained head: {', '.join(missing[:4])} "
            "would be random. Train the adapter with those layers in modules_to_save."
        )
    settings = _task_settings(name, revision, trusted)
    # An adapter doesn't record its classes, but its head has one row for each.
    head = _find(last_layer, weights)
    if head is not None and len(head) != (len(settings.get("id2label", ())) or n_labels):
        settings = {key: settings[key] for key in settings.keys() - {"id2label", "label2id"}}
        settings["num_labels"] = len(head)
    loader = peft.AutoPeftModelForSequenceClassification if config.task_type else peft.AutoPeftModel
    network = loader.from_pretrained(
        name,
        revision=revision,
        trust_remote_code=trusted,
        ignore_mismatched_sizes=head is not None,
        **settings,
    )
    if _has(name, "tokenizer_config.json", revision):
        return network, name, revision
    return network, base, config.revision


def _task_settings(name: str, revision: str | None, trusted: bool) -> dict[str, Any]:
    if not _has(name, "config.json", revision):
        return {}
    own = transformers.AutoConfig.from_pretrained(
        name, revision=revision, trust_remote_code=trusted
    )
    return {key: getattr(own, key) for key in _OF_THE_TASK if hasattr(own, key)}


def _has(name: str, file: str, revision: str | None) -> bool:
    try:
        return cached_file(name, file, revision=revision) is not None
    except OSError:
        return False


def _outline(base: str, revision: str | None, trusted: bool) -> tuple[list[str], str, int]:
    """Return the weights that a base lacks, that of its last layer, and its number of labels."""
    network, report = transformers.AutoModelForSequenceClassification.from_pretrained(
        base, revision=revision, trust_remote_code=trusted, output_loading_info=True
    )
    layers = [name for name, one in network.named_modules() if isinstance(one, torch.nn.Linear)]
    return report["missing_keys"], f"{layers[-1]}.weight", network.config.num_labels


def _find(key: str, weights: dict[str, torch.Tensor]) -> torch.Tensor | None:
    """Return an adapter's own copy of one of the base's weights."""
    return weights.get(f"base_model.model.{key}", weights.get(f"base_model.{key}"))


def stock_network(network: Any) -> Any:
    """Return the transformers network inside a PEFT model, or any other as it is."""
    return network.get_base_model() if _is_peft(network) else network


def n_virtual_tokens(network: Any) -> int:
    """Return how many positions of the window a learned prompt takes."""
    is_prompted = _is_peft(network) and network.active_peft_config.is_prompt_learning
    return int(network.active_peft_config.num_virtual_tokens) if is_prompted else 0


def without_peft_wrapper(network: Any) -> Any:
    """LoRA's layers sit inside the stock network, which can then be batched like any other."""
    return network if n_virtual_tokens(network) else stock_network(network)


def _is_peft(network: Any) -> bool:
    return type(network).__module__.startswith("peft.")
