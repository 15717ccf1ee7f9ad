"""What `compare` measures on: a target with its attacks, and the detectors that guard it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from skadvtext.attacks import AttackSet
from skadvtext.detectors import BaseDetector
from skadvtext.models import as_model


@dataclass(frozen=True, eq=False)
class Dataset:
    """One task of a comparison over several. :func:`compare` gives its target to every detector.

    Parameters
    ----------
    model : any input of :func:`~skadvtext.models.as_model`
        The target.
    attacks : AttackSet, or dict of name to AttackSet
        What to measure on. One set is divided by attack.
    fit_on : AttackSet, dict of name to AttackSet, or "each", optional
        As in :func:`compare`.
    detectors : dict of name to detector, optional
        More detectors for this task alone, used as they are. A detector that has a support model,
        a student or a corpus belongs here, since those are of one task.

    Examples
    --------
    >>> attacks = AttackSet.from_pairs(["a fine film"], ["a f1ne film"], attack="leet")
    >>> list(Dataset(None, attacks).sets())
    ['leet']
    """

    model: Any
    attacks: AttackSet | Mapping[str, AttackSet]
    fit_on: AttackSet | Mapping[str, AttackSet] | str | None = None
    detectors: Mapping[str, Any] | None = None

    def sets(self) -> Mapping[str, AttackSet]:
        if isinstance(self.attacks, AttackSet):
            return self.attacks.by_attack() or {"attacks": self.attacks}
        return self.attacks

    def guarded_by(self, shared: Mapping[str, Any], is_alone: bool) -> dict[str, Any]:
        model, own = as_model(self.model), dict(self.detectors or {})
        named = {name: clone(one) for name, one in shared.items() if name not in own}
        for name, part in [(key, one) for key in named for one in parts_of(named[key])]:
            values = part.get_params(deep=False)
            for parameter in () if is_alone else ("support_models", "student", "corpus"):
                if (value := values.get(parameter)) is not None and not _is_empty(value):
                    raise ValueError(
                        f"{name} has {parameter}, which is of one task. Give each its own, as "
                        f"Dataset(..., detectors={{{name!r}: ...}})."
                    )
            part.set_params(model=model)
        return named | own


def parts_of(classifier: Any) -> list[BaseDetector]:
    """Return the detectors that an unfitted classifier is, or holds."""
    parts = [classifier, *classifier.get_params().values()]
    return [part for part in parts if isinstance(part, BaseDetector)]


def _is_empty(value: Any) -> bool:
    return isinstance(value, list | tuple) and not value


def by_name(detectors: Any) -> dict[str, Any]:
    if isinstance(detectors, Mapping):
        named = dict(detectors)
    else:
        named = {}
        for detector in detectors if isinstance(detectors, Sequence) else [detectors]:
            name = type(detector).__name__.removesuffix("Detector")
            named[f"{name} ({len(named) + 1})" if name in named else name] = detector
    if not named or not all(hasattr(detector, "fit") for detector in named.values()):
        raise TypeError(
            f"detectors must be a list or a dict of detectors or classifiers, not {detectors!r}."
        )
    return named
