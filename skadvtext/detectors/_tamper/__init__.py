"""TamperDetector: `repairs` guesses the original words, `inquiry` asks, `weights` judges."""

from skadvtext.detectors._tamper.detector import TamperDetector

__all__ = ["TamperDetector"]
