"""Say how far each passed text of raw traffic counts as honest, and set the threshold from that.

Evasions in the traffic would raise the threshold, but whatever is left out may be a false alarm.
So a text is never left out for its score. It takes an evident disguise, of a kind that this site's
harmless texts hardly show. The assumption is that an honest sender who uses a disguise writes,
apart from that, as other honest senders do. Half of such texts are then less suspect than the
median plain text, so twice their number is the number of honest ones, and as many stay in (Storey,
2002).
"""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from skadvtext.exceptions import CalibrationWarning
from skadvtext.guard._judge import Judge, Rows
from skadvtext.guard._signals import SIGNALS, Row
from skadvtext.models import Floats

# No text is left out for a kind of disguise of which more than this share seems honest.
_MOST_HONEST = 0.4
# A share is worth a warning if it is so many times `fpr`, and chance would hardly give it.
_FAR_MORE, _BY_CHANCE = 3.0, 1e-3


class Honesty(NamedTuple):
    #: How much each text counts, from 0 to 1.
    shares: Floats
    #: About how many honest texts have a disguise.
    n_disguised: int


def presumed_honesty(
    names: Sequence[str], rows: Mapping[str, Row], is_raw: bool, fpr: float
) -> dict[str, float]:
    """Unless the traffic is raw, someone has said that its texts are honest."""
    table, shares = Rows.of(list(rows.values()), len(names)), np.ones(len(rows))
    if is_raw:
        shares, n_disguised = estimate_honesty(
            names, table, [one.disguises for one in rows.values()]
        )
        _warn_of_usual_disguises(n_disguised, len(rows), fpr)
    shares[(table.signals >= [SIGNALS[name].dishonest_from for name in names]).any(axis=1)] = 0
    return dict(zip(rows, shares.tolist(), strict=True))


def estimate_honesty(
    names: Sequence[str], rows: Rows, disguises: Sequence[Collection[str]]
) -> Honesty:
    shares, is_plain = np.ones(len(disguises)), np.array([not one for one in disguises], bool)
    if is_plain.all() or not is_plain.any():
        return Honesty(shares, int(np.sum(~is_plain)))
    surprises = Judge.of(names, rows, is_plain.astype(float)).surprises(rows)
    otherwise = surprises[:, [not SIGNALS[name].counts_tricks for name in names]].sum(axis=1)
    plain = np.sort(otherwise[is_plain])
    # The share of plain texts that are as suspect.
    ranks = (len(plain) - np.searchsorted(plain, otherwise) + 1) / (len(plain) + 1)
    is_harmless, is_doubted = ranks > 0.5, np.zeros(len(ranks), dtype=bool)
    for kind in set[str]().union(*disguises):
        shows = np.array([kind in own for own in disguises])
        if 2 * is_harmless[shows].mean() <= _MOST_HONEST:
            is_doubted |= shows
    n_honest, n_kept = min(is_doubted.sum(), 2 * (is_harmless[is_doubted].sum() + 1)), 0.0
    for at in sorted(np.flatnonzero(is_doubted), key=ranks.__getitem__):
        shares[at] = np.clip(n_honest * ranks[at] - n_kept, 0, 1)
        n_kept += shares[at]
    return Honesty(shares, 2 * int(is_harmless[~is_plain].sum()))


def threshold_for(fpr: float, scores: Floats, honesty: Floats, copies: Floats) -> float:
    """Return the conformal quantile of some sorted scores, with and without their copies.

    The higher one holds, so that a flood of one harmless text can't lower the threshold.
    """

    def quantile(counts: Floats) -> float:
        reaching = np.cumsum(counts[::-1])
        n_allowed = np.searchsorted(reaching, fpr * (reaching[-1] + 1) + 1e-9, side="right")
        # What counts for less than one text in all is no ground for a threshold.
        return float(scores[::-1][max(n_allowed - 1, np.argmax(reaching >= min(1, reaching[-1])))])

    return max(quantile(honesty), quantile(honesty / copies))


def _warn_of_usual_disguises(n_disguised: int, n_passed: int, fpr: float) -> None:
    if _is_far_more(n_disguised // 2, n_passed, fpr / 2):
        warnings.warn(
            f"About {min(n_disguised / n_passed, 1):.0%} of the texts that the target passes look "
            "disguised and are otherwise harmless. A guard assumes that honest senders seldom "
            "write so. It has counted these texts as honest, so a disguise is weaker evidence "
            "here. If they are garbled or in another language, mend the encoding or set language.",
            CalibrationWarning,
            stacklevel=2,
        )


def warn_of_many_flags(n_flagged: int, n_passed: int, fpr: float) -> None:
    if _is_far_more(n_flagged, n_passed, fpr):
        warnings.warn(
            f"{n_flagged / n_passed:.1%} of the {n_passed:,} texts that the target passes are "
            f"flagged, against fpr={fpr}. Most of them were taken for evasions, and left out of "
            "the threshold. Read some. If they are honest, fit with y all 0 to leave none out.",
            CalibrationWarning,
            stacklevel=2,
        )


def _is_far_more(count: int, n: int, share: float) -> bool:
    return count > _FAR_MORE * share * n and binom.sf(count - 1, n, share) < _BY_CHANCE
