"""Check what a classifier returned, and put it in one form."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

Floats = NDArray[np.float64]

# Stands for log(0), so that a model that is certain still gets a finite score.
LOG_ZERO = -700.0

_SET_OUTPUT = (
    "If it returns scores, wrap it as CallableModel(function, output='probabilities') or "
    "output='logits'."
)


_TARGET_FAILED = "This was raised while the target was being asked."
IS_MULTILABEL = (
    "This model gives each label a probability of its own (multi_label_classification), but a "
    "target must give each text one class. "
    "Say which label matters: ThresholdAdapter(model, label, threshold=0.5), or "
    "--threshold-label on the command line."
)
IS_REGRESSION = (
    "The model's problem_type is 'regression', but a target must give each text exactly one class. "
    "Wrap a function that does in CallableModel."
)


@contextmanager
def blamed_on_target() -> Iterator[None]:
    """Mark an error as the target's, keeping its type for the callers that catch it."""
    try:
        yield
    except Exception as error:
        if not is_targets_failure(error):
            error.add_note(_TARGET_FAILED)
        raise


def is_targets_failure(error: BaseException) -> bool:
    return _TARGET_FAILED in getattr(error, "__notes__", ())


def read_labels(reply: Any, texts: Sequence[str]) -> list[Any]:
    """Return one plain Python label per text."""
    labels = _rows(reply, texts)
    for kind in set(map(type, labels)) - {int, str, bool}:
        for row in (row for row, label in enumerate(labels) if type(label) is kind):
            labels[row] = _plain_label(labels[row], texts[row])
    return labels


def read_logits(reply: Any, texts: Sequence[str], output: str) -> Floats:
    """Return finite float64 logits with two columns or more."""
    scores = _read_scores(reply, texts, output)
    if output == "probabilities":
        return _log_probabilities(scores, texts)
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    return np.where(np.isneginf(scores), LOG_ZERO, scores)


def binary_names(name: str) -> list[str]:
    """Name the classes of a one-logit head, which is read as ``[0, z]``."""
    return ["LABEL_0", "LABEL_1"] if name == "LABEL_0" else [f"not {name}", name]


def read_log_odds(reply: Any, texts: Sequence[str]) -> Floats:
    """Return the log-odds of probabilities that need not sum to 1."""
    scores = _read_scores(reply, texts, "multilabel")
    _refuse_rows((scores < 0) | (scores > 1), texts, "a probability outside 0 to 1", _SIGMOID_HINT)
    return np.clip(logit(scores), LOG_ZERO, -LOG_ZERO)


def _read_scores(reply: Any, texts: Sequence[str], output: str) -> Floats:
    rows = reply if isinstance(reply, np.ndarray) and reply.ndim else _rows(reply, texts)
    check_length(rows, texts)
    try:
        scores = np.array(rows, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"With output={output!r} the model must return one row of numbers per text, all "
            f"of one length, but its first row is {rows[0]!r}."
        ) from error
    if scores.ndim > 2 or scores.size == 0:
        raise ValueError(
            f"The model returned {output} of shape {scores.shape}; expected (texts, classes)."
        )
    scores = scores.reshape(len(texts), -1)
    _refuse_rows(np.isnan(scores) | np.isposinf(scores), texts, f"NaN or infinite {output}")
    return scores


def _log_probabilities(scores: Floats, texts: Sequence[str]) -> Floats:
    if scores.shape[1] == 1:
        scores = np.hstack([1 - scores, scores])
    invalid = (scores < 0) | (abs(scores.sum(axis=1, keepdims=True) - 1) > 0.02)
    _refuse_rows(invalid, texts, "probabilities that are negative or don't sum to 1", _LOGITS_HINT)
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(scores), LOG_ZERO)


_LOGITS_HINT = (
    "If they are logits, set output='logits'. If each label has its own probability, set "
    "output='multilabel' and wrap the model in ThresholdAdapter."
)
_SIGMOID_HINT = "If they are logits, apply the sigmoid function."
_NUMBERS_HINT = "Check its weights and, in half precision, try dtype='float32'."


def _refuse_rows(bad: Any, texts: Sequence[str], what: str, hint: str = _NUMBERS_HINT) -> None:
    if bad.any():
        text = texts[int(bad.any(axis=1).argmax())]
        raise ValueError(f"The model returned {what} for the text {text[:80]!r}. {hint}")


def _rows(reply: Any, texts: Sequence[str]) -> list[Any]:
    if hasattr(reply, "to_numpy"):
        reply = reply.to_numpy()
    rows = reply.tolist() if hasattr(reply, "tolist") else reply
    if isinstance(rows, str | bytes | dict) or not hasattr(rows, "__iter__"):
        raise ValueError(
            f"The model returned a single {type(rows).__name__} for a list of {len(texts)} "
            "texts. It must take a list of strings and return one row per text."
        )
    rows = list(rows)
    check_length(rows, texts)
    return rows


def check_length(rows: Any, texts: Sequence[str]) -> None:
    if len(rows) != len(texts):
        raise ValueError(
            f"The model returned {len(rows)} rows for {len(texts)} texts. It must return one "
            "row per text, in order."
        )


def _plain_label(label: Any, text: str) -> Any:
    label = label.tolist() if hasattr(label, "tolist") else label
    if isinstance(label, list | tuple | dict):
        raise ValueError(
            f"The model was read as giving labels (output='labels'), but returned {label!r} "
            f"for one text. {_SET_OUTPUT} If it has several labels a text, use ThresholdAdapter."
        )
    if label is None or (isinstance(label, float) and math.isnan(label)):
        raise ValueError(
            f"The model returned a missing label (NaN or None) for the text {text[:80]!r}. "
            "It must give every text a label."
        )
    if isinstance(label, float) and not label.is_integer():
        raise ValueError(
            f"The model was read as giving labels, but returned {label!r}. {_SET_OUTPUT}"
        )
    return label
