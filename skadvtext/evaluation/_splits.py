"""Keep an original and its attacks on one side of a split."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from skadvtext._utils.seeds import seed_from
from skadvtext.attacks import AttackSet


def split_by_original(
    attacks: AttackSet, test_size: float, seed: int
) -> tuple[AttackSet, AttackSet]:
    """Split by the original's text, since a set may hold one text as several originals."""
    originals = original_of_each_row(attacks)
    attacked = set(originals[attacks.y == 1])
    if len(attacked) < 2:
        raise ValueError(
            f"The set has successful attacks on {len(attacked)} text(s): too few to fit on some "
            "and measure on others."
        )
    held_out: set[str] = set()
    for texts in (attacked, set(originals) - attacked):
        order = sorted(texts, key=lambda text: seed_from(seed, text))
        held_out.update(order[: min(max(1, round(test_size * len(order))), len(order) - 1)])
    in_test = np.array([text in held_out for text in originals])
    return attacks.subset(~in_test), attacks.subset(in_test)


def split_alike(
    sets: Mapping[str, AttackSet], test_size: float, seed: int
) -> tuple[dict[str, AttackSet], dict[str, AttackSet]]:
    """Split several sets so that an original is on the same side in all of them."""
    originals = {name: original_of_each_row(one) for name, one in sets.items()}
    order = sorted(set[Any]().union(*originals.values()), key=lambda text: seed_from(seed, text))
    held_out = set(order[: round(test_size * len(order))])
    train, test = {}, {}
    for name, one in sets.items():
        in_test = np.array([text in held_out for text in originals[name]])
        train[name], test[name] = one.subset(~in_test), one.subset(in_test)
        if not (train[name].y.any() and test[name].y.any()):
            raise ValueError(f"{name!r} has too few attacks to fit on some and measure on others.")
    return train, test


def without_originals_of(train: AttackSet, test: AttackSet) -> AttackSet:
    learned = set(original_of_each_row(train))
    seen = np.array([text in learned for text in original_of_each_row(test)], dtype=bool)
    if seen.all():
        raise ValueError("Every original to measure on is also in fit_on. Use other texts.")
    if seen.any():
        warnings.warn(
            f"{seen.sum()} rows are left out: their originals are in fit_on.", stacklevel=3
        )
    return test.subset(~seen)


def original_of_each_row(attacks: AttackSet) -> Any:
    """An attack whose original is unknown stands for itself."""
    pairs = zip(attacks.originals(), attacks.X, strict=True)
    return np.fromiter((text if old is None else old for old, text in pairs), dtype=object)


def splits_of(
    sets: Mapping[str, AttackSet], fit_on: Any, test_size: float, seed: int
) -> dict[tuple[str, str], tuple[AttackSet, AttackSet]]:
    """Return the rows to fit on and to measure on, by the attack's name and the source's."""
    is_split = fit_on is None or (isinstance(fit_on, str) and fit_on == "each")
    sources = {} if is_split else fit_on if isinstance(fit_on, Mapping) else {"": fit_on}
    for one in [*sets.values(), *sources.values()]:
        if not isinstance(one, AttackSet):
            raise TypeError(f"Expected an AttackSet, not {type(one).__name__}.")
    if fit_on is None:
        return {(name, ""): split_by_original(one, test_size, seed) for name, one in sets.items()}
    if is_split:
        sources, sets = split_alike(sets, test_size, seed)
    return {
        (name, source): (train, without_originals_of(train, test))
        for source, train in sources.items()
        for name, test in sets.items()
    }
