from . import (
    attacks,
    detectors,
    evaluation,
    exceptions,
    guard,
    integrations,
    io,
    models,
    monitor,
    perturb,
    repair,
    testing,
    text,
)
from .attacks import Attack, AttackSet, make_attack_set
from .detectors import (
    ADDMUDetector,
    CheckHardDetector,
    DoctorDetector,
    FGWSDetector,
    Finding,
    MahalanobisDetector,
    MLEDetector,
    MLMDDetector,
    MSPDetector,
    PredictionCorrector,
    RDEDetector,
    RSVDetector,
    StudentDetector,
    Suggestion,
    TrustedDetector,
    VoteTransDetector,
    WDRDetector,
)
from .guard import TamperDetector
from .io import load, save
from .monitor import ProbeMonitor
from .repair import TextRepairer

__version__: str
__all__ = [
    "ADDMUDetector",
    "Attack",
    "AttackSet",
    "CheckHardDetector",
    "DoctorDetector",
    "FGWSDetector",
    "Finding",
    "MLEDetector",
    "MLMDDetector",
    "MSPDetector",
    "MahalanobisDetector",
    "PredictionCorrector",
    "ProbeMonitor",
    "RDEDetector",
    "RSVDetector",
    "StudentDetector",
    "Suggestion",
    "TamperDetector",
    "TextRepairer",
    "TrustedDetector",
    "VoteTransDetector",
    "WDRDetector",
    "load",
    "make_attack_set",
    "save",
]
