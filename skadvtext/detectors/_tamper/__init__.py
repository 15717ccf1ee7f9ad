"""TamperDetector: `propose` readings of a text, `probe` the target with them, `weigh` its answers.

`records` holds what passes between the stages, and a `plan` puts their rounds in order.
"""

from skadvtext.detectors._tamper._released import SplitWordRepairer, WordOriginRepairer
from skadvtext.detectors._tamper.detector import TamperDetector
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.traffic.record import Traffic
from skadvtext.detectors._tamper.traffic.resemblance import Resemblance

__all__ = [
    "Resemblance",
    "Settings",
    "SplitWordRepairer",
    "TamperDetector",
    "Traffic",
    "WordOriginRepairer",
]
