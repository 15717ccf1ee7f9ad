"""What exists only so that released files still score. No live plan imports this folder."""

from skadvtext.detectors._tamper._released.fixed_plan import FixedPlan
from skadvtext.detectors._tamper._released.gated_plan import GatedPlan
from skadvtext.detectors._tamper._released.migrations import migrate
from skadvtext.detectors._tamper._released.repairers import SplitWordRepairer, WordOriginRepairer
