"""Tell whether a text was tampered with to fool a classifier, where, and what its label is."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skadvtext.attacks import Attack, AttackSet, make_attack_set
    from skadvtext.detectors import (
        ADDMUDetector,
        CheckHardDetector,
        DoctorDetector,
        FGWSDetector,
        MahalanobisDetector,
        MLEDetector,
        MSPDetector,
        PredictionCorrector,
        RDEDetector,
        RSVDetector,
        Suggestion,
        TamperDetector,
        TrustedDetector,
        WDRDetector,
    )
    from skadvtext.io import load, save

__all__ = [
    "ADDMUDetector",
    "Attack",
    "AttackSet",
    "CheckHardDetector",
    "DoctorDetector",
    "FGWSDetector",
    "MLEDetector",
    "MSPDetector",
    "MahalanobisDetector",
    "PredictionCorrector",
    "RDEDetector",
    "RSVDetector",
    "Suggestion",
    "TamperDetector",
    "TrustedDetector",
    "WDRDetector",
    "load",
    "make_attack_set",
    "save",
]

_PACKAGES = (
    "attacks",
    "detectors",
    "io",
    "evaluation",
    "integrations",
    "models",
    "perturb",
    "text",
)


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without loading scikit-learn."""
    if name in _PACKAGES:
        return import_module(f"{__name__}.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in __all__:
        for package in map(__getattr__, _PACKAGES):
            if name in package.__all__:
                return getattr(package, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES, "__version__"]
