"""What every method shares: fitting, thresholds, chunks, findings and correction."""

from skadvtext.detectors._protocol.base import BaseDetector
from skadvtext.detectors._protocol.both_sides import strongest
from skadvtext.detectors._protocol.calibration import (
    are_learned,
    check_enough_unseen,
    chosen_threshold,
    to_recalibrate,
)
from skadvtext.detectors._protocol.check_y import check_y
from skadvtext.detectors._protocol.confidence import (
    log_odds_against,
    margins,
    mean_probabilities,
    share_against,
)
from skadvtext.detectors._protocol.corrector import (
    PredictionCorrector,
    detector_and_threshold,
    unwrapped,
)
from skadvtext.detectors._protocol.docs import with_shared_docs
from skadvtext.detectors._protocol.explaining import explainer_of, findings_of
from skadvtext.detectors._protocol.findings import Finding, Rewrite, Suggestion
from skadvtext.detectors._protocol.gaussians import invert, squared_distance
from skadvtext.detectors._protocol.learned import (
    LearnedDetector,
    assign_folds,
    check_enough_to_learn,
)
from skadvtext.detectors._protocol.mixins import CorrectsMixin, SuggestsMixin, best_words
from skadvtext.detectors._protocol.per_class import ClassConditionalDetector, PredictedClassDetector
from skadvtext.detectors._protocol.probed_words import Chosen, ProbedWords
from skadvtext.detectors._protocol.sample import FEWEST_CLEAN_TEXTS, Sample
from skadvtext.detectors._protocol.supervised import SupervisedDetector
from skadvtext.detectors._protocol.support import adapt_supports, match_supports, support_labels
from skadvtext.detectors._protocol.surprise import LOGIT_UNIT, SLIPS, Tail, fit_weights
from skadvtext.detectors._protocol.thresholds import DEFAULT_FPR, check_enough_clean
