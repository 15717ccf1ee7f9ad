"""What every method shares: fitting, thresholds, chunks, findings and correction."""

from skadvtext.detectors._protocol.base import BaseDetector
from skadvtext.detectors._protocol.both_sides import strongest
from skadvtext.detectors._protocol.check_y import check_y
from skadvtext.detectors._protocol.common_forms import Rewrite, rewrites
from skadvtext.detectors._protocol.confidence import log_odds_against, margins, share_against
from skadvtext.detectors._protocol.corrector import (
    PredictionCorrector,
    detector_and_threshold,
    unwrapped,
)
from skadvtext.detectors._protocol.docs import with_shared_docs
from skadvtext.detectors._protocol.drift import change_in_traffic, not_as_traffic
from skadvtext.detectors._protocol.findings import Finding, Suggestion
from skadvtext.detectors._protocol.gaussians import invert, squared_distance
from skadvtext.detectors._protocol.learned import LearnedDetector, assign_folds
from skadvtext.detectors._protocol.mixins import CorrectsMixin, SuggestsMixin, best_words
from skadvtext.detectors._protocol.per_class import ClassConditionalDetector, PredictedClassDetector
from skadvtext.detectors._protocol.protect import protected_labels
from skadvtext.detectors._protocol.sample import Sample
from skadvtext.detectors._protocol.supervised import SupervisedDetector
from skadvtext.detectors._protocol.support import adapt_supports, match_supports, support_labels
