"""Tell the evasions in raw traffic from honest texts, so that they don't raise the threshold."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.suspicion import SIGNALS
from skadvtext.models import Floats


def presumption(signals: Floats, settings: Settings) -> Floats:
    """Return how far each text is past what honest ones score; above 0, it is taken for an evasion.

    Honest slips reach far, but few honest texts have a window like blocked traffic, or are like it
    themselves. A disguised text that is suspect without its disguise is seldom honest either.
    """
    repair_blocks, padding, resemblance, disguise = signals[:, : len(SIGNALS)].T
    bars, undisguised = settings.presumed_from, repair_blocks + padding + resemblance
    if_disguised = np.minimum(
        undisguised - bars["if_disguised"], undisguised + disguise - bars["disguise"]
    )
    # Where honest texts are much like the blocked, it takes more to stand out.
    passed = undisguised[~np.isnan(undisguised)]
    usual = settings.per_usual_evidence * float(np.median(passed)) if len(passed) else 0.0
    return -usual + np.max(
        [
            undisguised + disguise - bars["any"],
            padding - bars["padding"],
            resemblance - bars["resemblance"],
            np.where(disguise > 0, if_disguised, -np.inf),
        ],
        axis=0,
    )


def seem_honest(presumptions: Floats, fpr: float, settings: Settings) -> NDArray[np.bool_]:
    """The fewer false alarms are allowed, the more it takes to leave a text out.

    Some honest texts do look like evasions, so the least suspect of those left out count after all.
    """
    is_honest = presumptions <= max(0, math.log(settings.presumed_at_fpr / fpr))
    n_honest = max(int(is_honest.sum() * (1 + settings.presumed_wrongly * fpr)), 1)
    is_honest[np.argsort(presumptions, kind="stable")[:n_honest]] = True
    return is_honest
