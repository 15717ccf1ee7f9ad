"""Support models: other classifiers of the same task, which the attack wasn't aimed at."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

from skadvtext.models import (
    HardLabelAdapter,
    Model,
    Variants,
    is_from_transformers,
    known_classes,
    match_labels,
)

_TEXTS_COMPARED = 500
# Cohen's kappa is 0 at chance, and strays about this far by luck on a few dozen texts.
_CHANCE_KAPPA = 0.2


def adapt_supports(support_models: Any) -> list[HardLabelAdapter]:
    one_pair = (
        isinstance(support_models, tuple)
        and len(support_models) == 2
        and is_from_transformers(support_models[0])
        and hasattr(support_models[0], "forward")
    )
    if one_pair or not isinstance(support_models, list | tuple):
        raise ValueError("support_models must be a list of models. For one, pass [model].")
    return [HardLabelAdapter(model) for model in support_models]


def match_supports(
    supports: Sequence[Model], target: Model, clean: list[str]
) -> list[dict[Any, Any]]:
    """Map each support model's labels to the target's, and warn of one that seems unrelated."""
    texts, matches = clean[:_TEXTS_COMPARED], []
    for position, support in enumerate(supports):
        theirs, ours = support.labels(texts), target.labels(texts)
        name = f"support_models[{position}]"
        classes = known_classes(support, theirs)
        matches.append(match_labels(classes, target, ours, f"The labels of {name},", support))
        _warn_if_chance([matches[-1][label] for label in theirs], ours, name)
    return matches


def support_labels(
    support: Model, matches: dict[Any, Any], target: Model, texts: Sequence[str]
) -> list[Any]:
    """Return a support model's labels in the target's terms."""
    variants = texts if isinstance(texts, Variants) else Variants.unedited(texts)
    labels = support.variant_labels(variants).tolist()
    if not matches.keys() >= set(labels):  # a function may hold back a label until after fit
        seen, what = matches.values(), f"The labels of {support!r},"
        matches = match_labels([*matches, *labels], target, seen, what, support)
    return [matches[label] for label in labels]


def _warn_if_chance(theirs: list[Any], ours: list[Any], name: str) -> None:
    agreement = sum(one == other for one, other in zip(theirs, ours, strict=True)) / len(ours)
    counts = Counter(theirs)
    chance = sum(counts[label] for label in ours) / len(ours) ** 2
    if agreement - chance < _CHANCE_KAPPA * (1 - chance):
        warnings.warn(
            f"{name} agrees with the target on {agreement:.0%} of clean texts, hardly better "
            f"than chance ({chance:.0%}) if at all. Check that it solves the same task, and "
            "give it a label_map if its labels are in another order.",
            stacklevel=2,
        )
