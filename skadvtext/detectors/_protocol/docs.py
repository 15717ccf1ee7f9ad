"""The parts of the docstring that all detectors share."""

from __future__ import annotations

from typing import TypeVar

Detector = TypeVar("Detector", bound=type)

_PARTS = {
    "$model": """model : any input of :func:`~skadvtext.models.as_model`, optional
    The target: the classifier under attack. By default, a DistilBERT sentiment model.""",
    "$threshold": """threshold : "auto" or float, default="auto"
    A text is flagged if its `adversarial_score` is higher. "auto" lets `fit` choose.""",
    "$common": """fpr : float, optional
    Choose the threshold that flags at most this share of clean text, not the best F1.
editable : {"second", "first", "both"}, default="second"
    Where the rows are pairs, the text that an attacker can change. With "both", each is
    examined beside the other, and the higher score counts.
n_jobs : int, optional
    joblib workers over chunks of texts.
verbose : bool, default=False
    Show a progress bar.
random_state : int, RandomState or None, default=0
    The seed, where the method draws.""",
    "$attributes": """threshold_ : float
    The threshold in use.
clean_scores_, attack_scores_ : ndarray
    The sorted scores of the clean and the attacked texts that set it, if any did.
model_ : Model
    The adapter in use. Its `n_queries_` counts the cost.
classes_ : ndarray
    0 (clean) and 1 (adversarial).
fields_ : tuple of int
    The editable fields, if it was fitted on pairs; else empty.
seed_ : int
    The seed in use.""",
}


def with_shared_docs(detector: Detector) -> Detector:
    """Replace each line such as ``$model`` in a class's docstring, keeping its indentation."""
    lines = []
    for line in (detector.__doc__ or "").split("\n"):
        part = _PARTS.get(line.strip())
        indent = line.removesuffix(line.lstrip())
        lines += [line] if part is None else [indent + text for text in part.split("\n")]
    detector.__doc__ = "\n".join(lines)
    return detector
