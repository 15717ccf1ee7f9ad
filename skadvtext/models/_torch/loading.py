"""Load networks and tokenizers, refusing the ones that would give nonsense without an error."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import hf_hub_download

from skadvtext.models._replies import IS_REGRESSION
from skadvtext.models._torch.adapters import (
    is_adapter,
    load_with_adapter,
    stock_network,
    without_peft_wrapper,
)


def resolve_commit(name: str, revision: str | None) -> str:
    """Return the commit of a hub model, which names the folder that its files are cached in."""
    file = "adapter_config.json" if is_adapter(name, revision) else "config.json"
    return Path(hf_hub_download(name, file, revision=revision)).parent.name


def load_classifier(
    model: Any, tokenizer: Any, revision: str | None, trusted: bool = False
) -> tuple[Any, Any]:
    """Return a classification network and its tokenizer, from names or objects."""
    network = model
    if isinstance(model, str) and is_adapter(model, revision):
        with _quietly():
            network, model, revision = load_with_adapter(model, revision, trusted)
    elif isinstance(model, str):
        network = load_network("AutoModelForSequenceClassification", model, revision, trusted)
    network = without_peft_wrapper(network)
    _check_head(stock_network(network))
    if tokenizer is None:
        return network, load_tokenizer(model, revision, trusted)
    if isinstance(tokenizer, str):
        return network, load_tokenizer(tokenizer, None, trusted)
    return network, tokenizer


def load_network(
    auto_class: str, name: str, revision: str | None = None, trusted: bool = False
) -> Any:
    """Load a checkpoint, unless some of the weights would have to be made up."""
    if os.path.isabs(name) and not os.path.isfile(os.path.join(name, "config.json")):
        raise FileNotFoundError(
            f"There is no model in {name}: it must be a folder written by save_pretrained, "
            "with a config.json."
        )
    with _quietly():
        try:
            network, report = getattr(transformers, auto_class).from_pretrained(
                name, revision=revision, output_loading_info=True, trust_remote_code=trusted
            )
        except OSError as error:
            raise OSError(
                f"Could not load the model {name!r}. Check that it is a folder or a name on the "
                f"Hugging Face hub, and that the hub can be reached. ({error})"
            ) from error
    unused = "pooler." if auto_class == "AutoModel" else ()  # only tokens' states are read
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise ValueError(
            f"The checkpoint {name!r} has no trained head for {type(network).__name__}: "
            f"{', '.join(missing[:4])} would be random. Give a model that was fine-tuned for "
            "the task, not a base checkpoint."
        )
    return network


def load_tokenizer(name: str, revision: str | None = None, trusted: bool = False) -> Any:
    """Load a tokenizer. Without its files, transformers 5 makes one of special tokens alone."""
    advice = f"{name!r} has no tokenizer files. Save the tokenizer there, or pass tokenizer=."
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, revision=revision, trust_remote_code=trusted
        )
    except (OSError, TypeError, ValueError, ImportError) as error:
        raise ValueError(f"Could not load a tokenizer. Most likely {advice} ({error})") from error
    if len(tokenizer) <= len(set(tokenizer.all_special_tokens)) + 1:
        raise ValueError(advice)
    return tokenizer


def _check_head(network: Any) -> None:
    name, problem = type(network).__name__, getattr(network.config, "problem_type", None)
    if type(network).__module__.startswith("transformers.") and "SequenceClass" not in name:
        raise ValueError(
            f"{name} has no classification head. Load a fine-tuned model with "
            "AutoModelForSequenceClassification."
        )
    if problem == "regression":
        raise ValueError(IS_REGRESSION)


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the loading report: what matters in it becomes an error."""
    logging: Any = transformers.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
