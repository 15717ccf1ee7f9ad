"""From a text to a score, a threshold and a correction."""

from skadvtext.detectors._addmu import ADDMUDetector
from skadvtext.detectors._base import Suggestion
from skadvtext.detectors._checkhard import CheckHardDetector
from skadvtext.detectors._corrector import PredictionCorrector
from skadvtext.detectors._doctor import DoctorDetector
from skadvtext.detectors._fgws import FGWSDetector
from skadvtext.detectors._mahalanobis import MahalanobisDetector
from skadvtext.detectors._mle import MLEDetector
from skadvtext.detectors._msp import MSPDetector
from skadvtext.detectors._rde import RDEDetector
from skadvtext.detectors._rsv import RSVDetector
from skadvtext.detectors._tamper import TamperDetector
from skadvtext.detectors._trusted import TrustedDetector
from skadvtext.detectors._wdr import WDRDetector

__all__ = [
    "ADDMUDetector",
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
]
