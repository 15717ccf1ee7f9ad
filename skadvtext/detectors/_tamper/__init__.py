"""TamperDetector: `propose` readings of a text, `probe` the target with them, `weigh` its answers.

`records` holds what passes between the stages, and a `plan` puts their rounds in order.
"""

from skadvtext.detectors._tamper._released import SplitWordRepairer, WordOriginRepairer
from skadvtext.detectors._tamper.detector import TamperDetector
from skadvtext.detectors._tamper.settings import Settings

__all__ = ["Settings", "SplitWordRepairer", "TamperDetector", "WordOriginRepairer"]
