"""Match the labels of a support model, or of a task, to the target's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from skadvtext._utils.rows import is_missing
from skadvtext.models._base import Model


def check_labels(labels: Any, n_texts: int, name: str) -> list[Any]:
    """Return one plain label per text, or raise an error that names the argument."""
    array = np.asarray(labels.to_numpy() if hasattr(labels, "to_numpy") else labels, dtype=object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.shape != (n_texts,):
        raise ValueError(
            f"{name} must hold one label per text, but there are {n_texts} texts and {name} has "
            f"shape {array.shape}: inconsistent numbers of samples."
        )
    values = [label.item() if isinstance(label, np.generic) else label for label in array]
    for row, label in enumerate(values):
        if is_missing(label):
            raise ValueError(f"{name}[{row}] is a missing value (NaN or None). Drop that row.")
    return values


def known_classes(model: Model, seen: Iterable[Any]) -> list[Any]:
    """Return a model's classes or, where it doesn't tell them, the labels `seen`, in order."""
    if model.classes_ is not None:
        return list(model.classes_.tolist())
    return sort_labels(seen)


def sort_labels(labels: Iterable[Any]) -> list[Any]:
    return sorted(set(labels), key=lambda label: (isinstance(label, str), label))


def match_labels(
    labels: Iterable[Any], target: Model, seen: Iterable[Any], what: str, owner: Model | None = None
) -> dict[Any, Any]:
    """Map each of `labels` to a label of `target`: by label_map, then name, then value.

    Parameters
    ----------
    seen : iterable
        Labels that the target has given. They stand in for its classes where those are unknown.
    what : str
        What an error calls `labels`.
    owner : Model, optional
        The model that `labels` belong to, for its label_map and class names.
    """
    labels = list(dict.fromkeys(labels))
    target.expect(labels)
    classes = known_classes(target, seen)
    names = _names(owner, labels)
    mapped = _follow(owner.label_map if owner else None, names)
    target_names = _names(target, classes)
    aliases = _aliases(target.label_map, target_names)
    by_name = {_fold(name): label for label, name in target_names.items()}
    by_value = {label: label for label in classes}

    matches: dict[Any, Any] = {}
    for label in labels:
        value = mapped.get(label, label)
        name = _fold(mapped.get(label, names[label]))
        for table, key in ((aliases, name), (aliases, _fold(value)), (by_name, name)):
            if key in table:
                matches[label] = table[key]
                break
        else:
            if value in by_value:
                matches[label] = by_value[value]

    # A target that doesn't list its classes may have some that it hasn't shown yet.
    if target.classes_ is None and matches and len(set(matches.values())) == len(classes):
        matches = {label: matches.get(label, mapped.get(label, label)) for label in labels}
    guessed = [matches[label] for label in matches if label not in mapped]
    collide = owner is not None and len(set(guessed)) < len(guessed)
    if len(matches) < len(labels) or collide:
        holder = "that model's adapter" if owner else "the target's adapter"
        raise ValueError(
            f"{what} {_show(names)} can't be matched to the target's labels "
            f"{_show(target_names)}. Give {holder} a label_map from its own labels to the ones "
            "that they stand for, as in EstimatorModel(pipeline, label_map={'neg': 0, 'pos': 1})."
        )
    return matches


def to_target_labels(
    labels: Sequence[Any], target: Model, seen: Iterable[Any], name: str
) -> list[Any]:
    """Translate a task's labels, which the argument `name` held, into the target's."""
    matches = match_labels(labels, target, seen, f"The values in {name}")
    return [matches[label] for label in labels]


def other_names(model: Model, labels: list[Any]) -> dict[Any, Any]:
    """Return what else each label is called: in the model's label_map, or as a class name."""
    names = _names(model, labels)
    return {**names, **_follow(model.label_map, names)}


def _fold(name: Any) -> str:
    whole = isinstance(name, float) and name.is_integer()
    return str(int(name) if whole else name).casefold()


def _names(model: Model | None, labels: list[Any]) -> dict[Any, Any]:
    names = model.class_names_ if model else None
    return {label: names[label] if names else label for label in labels}


def _follow(label_map: Mapping[Any, Any] | None, names: dict[Any, Any]) -> dict[Any, Any]:
    """Return what `label_map` says of each label, whether it is keyed by label or by name."""
    folded = {_fold(key): value for key, value in (label_map or {}).items()}
    return {
        label: folded[key]
        for label, name in names.items()
        for key in (_fold(name), _fold(label))
        if key in folded
    }


def _aliases(label_map: Mapping[Any, Any] | None, names: dict[Any, Any]) -> dict[str, Any]:
    """Return the target's label for each other name in its label_map, written either way round."""
    if forward := _follow(label_map, names):
        return {_fold(alias): label for label, alias in forward.items()}
    return {
        _fold(alias): label
        for alias, own in (label_map or {}).items()
        for label in _follow({own: alias}, names)
    }


def _show(names: dict[Any, Any]) -> str:
    shown = [repr(key) if key == name else f"{key} ({name})" for key, name in names.items()]
    return "[" + ", ".join(shown[:10] + ["..."] * (len(shown) > 10)) + "]"
