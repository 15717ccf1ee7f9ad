"""From the rows of the texts at `fit` to a judge, its weights, and scores that are out of fold."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skadvtext.detectors import fit_weights
from skadvtext.guard._honesty import threshold_for
from skadvtext.guard._judge import Judge, Rows, stand_alone, usual_weights, weighed
from skadvtext.guard._learn.feedback import Judged
from skadvtext.guard._review import FEWEST_IN_A_SAMPLE, Flags, Review
from skadvtext.guard._signals import Row
from skadvtext.guard._traffic import fingerprint
from skadvtext.models import Floats

#: More texts than these would cost time and memory, and teach little more.
MOST_TEXTS_STUDIED = 20_000
# A signal that stands alone gets the weight at which this share of the honest texts score as much
# by it as this share do by all the others. So it has about a quarter of any `fpr`.
_SHARE_ALONE, _SHARE_OF_THE_SUM = 0.003, 0.01


class Known(NamedTuple):
    """What people have said of each text."""

    #: Whether it is among the clean or raw texts, whose false alarms `fpr` bounds.
    in_traffic: Flags
    #: Whether a moderator decided on it, whether it was drawn for that, and from this traffic.
    is_decided: Flags
    in_sample: Flags
    in_own_sample: Flags
    #: Whether it is an attack or should be stopped, as far as anyone has said.
    is_bad: Flags


class Calibration(NamedTuple):
    judge: Judge
    weights: Floats
    #: Each text's score, by a judge and weights that were fitted without its fold.
    scores: Floats
    honesty: Floats
    #: Its cells are those of the texts in the traffic.
    review: Review | None = None


def known_of(
    texts: Sequence[str],
    traffic: Container[str],
    attacks: Container[str],
    judged: Judged,
    own_sample: Container[str],
) -> Known:
    verdicts, keys = judged.verdicts, [fingerprint(text) if judged.stops else "" for text in texts]
    facts = [
        (
            text in traffic,
            key in verdicts,
            key in judged.sample,
            key in own_sample,
            verdicts.get(key, text in attacks),
        )
        for text, key in zip(texts, keys, strict=True)
    ]
    return Known(*np.reshape(facts, (len(texts), len(Known._fields))).T.astype(bool))


def calibrate(
    names: Sequence[str],
    rows: Sequence[Row],
    known: Known,
    presumed: Floats,
    folds: NDArray[np.int_],
    is_raw: bool,
) -> Calibration:
    """The rows are of distinct texts, in a random order. `presumed` is their usual honesty."""
    table, own = Rows.of(rows, len(names)), known.in_traffic
    has_attacks = np.any(known.is_bad & ~known.is_decided)
    is_label = (known.in_sample & (known.in_sample.sum() >= FEWEST_IN_A_SAMPLE)) | (
        has_attacks & ~known.is_decided
    )

    def judged(honesty: Floats) -> Calibration:
        return _judged(names, table, honesty, folds, known.is_bad, is_label)

    def reviewed(found: Calibration) -> Calibration:
        _, is_decided, _, in_sample, is_bad = (column[own] for column in known)
        is_doubted = (presumed[own] < 0.5) & (in_sample | ~is_decided)
        review = Review.of(found.scores[own], is_doubted, in_sample, is_decided, is_bad)
        honesty = np.zeros(len(own))
        honesty[own] = review.honesty(in_sample)
        return found._replace(honesty=honesty, review=review)

    first = judged(np.where(known.is_decided, ~known.is_bad, presumed) * own)
    if not is_raw or np.sum(known.in_own_sample & own) < FEWEST_IN_A_SAMPLE:
        return first
    # Bad texts flatten the tails of the signals, so the surprises are taken anew without them.
    return reviewed(judged(reviewed(first).honesty))


def _judged(
    names: Sequence[str],
    table: Rows,
    honesty: Floats,
    folds: NDArray[np.int_],
    is_bad: Flags,
    is_label: Flags,
) -> Calibration:
    counted = honesty * (np.cumsum(honesty > 0) <= MOST_TEXTS_STUDIED)
    surprises, scores = np.empty(table.signals.shape), np.empty(len(honesty))
    is_alone = stand_alone(names)

    def weights(used: Flags) -> Floats:
        summed = surprises * ~is_alone
        found = fit_weights(usual_weights(names), summed[used], is_bad[used].astype(int))
        for column in np.flatnonzero(is_alone):
            level = _reached_by(_SHARE_OF_THE_SUM, summed @ found, honesty)
            bar = _reached_by(_SHARE_ALONE, surprises[:, column], honesty)
            found[column] = level / max(bar, -np.log(_SHARE_ALONE))
        return found

    held_out = [folds == fold for fold in np.unique(folds)]
    for own in held_out:
        surprises[own] = Judge.of(names, table, counted * ~own).surprises(table.take(own))
    for own in held_out:
        scores[own] = weighed(names, surprises[own], weights(is_label & ~own)).sum(axis=1)
    return Calibration(Judge.of(names, table, counted), weights(is_label), scores, honesty)


def _reached_by(share: float, values: Floats, honesty: Floats) -> float:
    order = np.argsort(values)
    return threshold_for(share, values[order], honesty[order], np.ones(len(values)))
