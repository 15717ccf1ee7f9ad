"""From a text to a score, a threshold and a correction."""

import lazy_loader

from skadvtext.detectors._addmu import ADDMUDetector
from skadvtext.detectors._checkhard import CheckHardDetector
from skadvtext.detectors._doctor import DoctorDetector
from skadvtext.detectors._fgws import FGWSDetector
from skadvtext.detectors._mahalanobis import MahalanobisDetector
from skadvtext.detectors._mle import MLEDetector
from skadvtext.detectors._mlmd import MLMDDetector
from skadvtext.detectors._msp import MSPDetector
from skadvtext.detectors._protocol import (
    DEFAULT_FPR,
    LOGIT_UNIT,
    SLIPS,
    BaseDetector,
    CorrectsMixin,
    Finding,
    LearnedDetector,
    PredictionCorrector,
    Rewrite,
    Sample,
    Suggestion,
    SuggestsMixin,
    Tail,
    adapt_supports,
    are_learned,
    assign_folds,
    best_words,
    check_enough_clean,
    check_enough_to_learn,
    check_enough_unseen,
    check_y,
    chosen_threshold,
    detector_and_threshold,
    explainer_of,
    findings_of,
    fit_weights,
    match_supports,
    strongest,
    support_labels,
    to_recalibrate,
    unwrapped,
    with_shared_docs,
)
from skadvtext.detectors._rde import RDEDetector
from skadvtext.detectors._rsv import RSVDetector
from skadvtext.detectors._student import StudentDetector
from skadvtext.detectors._trusted import TrustedDetector
from skadvtext.detectors._votetrans import VoteTransDetector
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
    "MLMDDetector",
    "MSPDetector",
    "MahalanobisDetector",
    "PredictionCorrector",
    "RDEDetector",
    "RSVDetector",
    "Sample",
    "StudentDetector",
    "Suggestion",
    "SuggestsMixin",
    "TamperDetector",
    "TrustedDetector",
    "VoteTransDetector",
    "WDRDetector",
]

_BASES_AND_OURS = {"BaseDetector", "LearnedDetector", "StudentDetector", "TamperDetector"}
#: The published methods, by the name of their class.
PUBLISHED = {
    name: globals()[name]
    for name in sorted(set(__all__) - _BASES_AND_OURS)
    if name.endswith("Detector")
}

# The guard is listed here with the other detectors. It builds on them, so it loads on first use.
__getattr__, *_ = lazy_loader.attach("skadvtext", submod_attrs={"guard": ["TamperDetector"]})
