"""From a text to a score, a threshold and a correction."""

from skadvtext.detectors._base import Suggestion
from skadvtext.detectors._checkhard import CheckHardDetector
from skadvtext.detectors._corrector import PredictionCorrector
from skadvtext.detectors._doctor import DoctorDetector
from skadvtext.detectors._mahalanobis import MahalanobisDetector
from skadvtext.detectors._msp import MSPDetector

__all__ = [
    "CheckHardDetector",
    "DoctorDetector",
    "MSPDetector",
    "MahalanobisDetector",
    "PredictionCorrector",
    "Suggestion",
]
