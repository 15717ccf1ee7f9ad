"""From a text to a score, a threshold and a correction."""

from skadvtext.detectors._addmu import ADDMUDetector
from skadvtext.detectors._checkhard import CheckHardDetector
from skadvtext.detectors._doctor import DoctorDetector
from skadvtext.detectors._fgws import FGWSDetector
from skadvtext.detectors._mahalanobis import MahalanobisDetector
from skadvtext.detectors._mle import MLEDetector
from skadvtext.detectors._msp import MSPDetector
from skadvtext.detectors._protocol import (
    BaseDetector,
    CorrectsMixin,
    Finding,
    LearnedDetector,
    PredictionCorrector,
    Sample,
    Suggestion,
    SuggestsMixin,
    change_in_traffic,
    check_y,
    detector_and_threshold,
    not_as_traffic,
    protected_labels,
    unwrapped,
)
from skadvtext.detectors._rde import RDEDetector
from skadvtext.detectors._rsv import RSVDetector
from skadvtext.detectors._tamper import (
    Resemblance,
    Settings,
    SplitWordRepairer,
    TamperDetector,
    Traffic,
    WordOriginRepairer,
)
from skadvtext.detectors._trusted import TrustedDetector
from skadvtext.detectors._wdr import WDRDetector

__all__ = [
    "ADDMUDetector",
    "BaseDetector",
    "CheckHardDetector",
    "CorrectsMixin",
    "DoctorDetector",
    "FGWSDetector",
    "Finding",
    "LearnedDetector",
    "MLEDetector",
    "MSPDetector",
    "MahalanobisDetector",
    "PredictionCorrector",
    "RDEDetector",
    "RSVDetector",
    "Sample",
    "Suggestion",
    "SuggestsMixin",
    "TamperDetector",
    "TrustedDetector",
    "WDRDetector",
]

#: The methods that come with the package, by the name of their class.
BUILT_IN = {name: globals()[name] for name in __all__ if name.endswith("Detector")}
del BUILT_IN["BaseDetector"], BUILT_IN["LearnedDetector"]
#: The classes of data that their learned state may hold.
STATE_CLASSES = (Resemblance, Settings, SplitWordRepairer, Traffic, WordOriginRepairer)
