"""The guard, TamperDetector. It has one method, of four steps.

`_read` makes readings of a text: other texts that it may stand for. `_ask` gets the target's
answers to them, in the rounds of `_inquiry`. `_signals` measures those, and `_judge` counts each
signal by how rare it is among the site's honest texts. `_learn` holds what `fit` finds out first.
"""

from skadvtext.guard._detector import TamperDetector
from skadvtext.guard._drift import change_in_traffic, flags_at_fit, not_as_traffic
from skadvtext.guard._judge import Judge
from skadvtext.guard._kinds import HonestKinds
from skadvtext.guard._protect import protected_labels
from skadvtext.guard._review import FEWEST_IN_A_SAMPLE, Review
from skadvtext.guard._sampling import Sampler
from skadvtext.guard._signals import signal_names
from skadvtext.guard._sketch import is_mostly_in
from skadvtext.guard._student import Student
from skadvtext.guard._traffic import TrafficSummary, fingerprint

__all__ = ["TamperDetector"]

#: The classes of data that its learned state may hold.
STATE_CLASSES = (HonestKinds, Judge, Review, Student, TrafficSummary)
