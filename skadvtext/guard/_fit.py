"""From the texts at `fit` to all that a guard learns, as one record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from skadvtext._utils.parameters import check_count
from skadvtext._utils.seeds import digest
from skadvtext.detectors import (
    DEFAULT_FPR,
    Sample,
    are_learned,
    assign_folds,
    check_enough_clean,
    check_enough_unseen,
    chosen_threshold,
    strongest,
)
from skadvtext.guard import _honesty as honest
from skadvtext.guard._calibration import MOST_TEXTS_STUDIED, calibrate, known_of
from skadvtext.guard._learn.feedback import Judged
from skadvtext.guard._learn.repairers import choose_repairers
from skadvtext.guard._learn.study import Learned, Study
from skadvtext.guard._method import BLOCKED_SCORE, rows_of
from skadvtext.guard._read.guesser import Guesser
from skadvtext.guard._review import Review
from skadvtext.guard._setup import Setup, method_of, set_up
from skadvtext.guard._signals import SIGNALS, Row
from skadvtext.guard._sketch import sketch_of
from skadvtext.guard._traffic import TrafficSummary, fingerprint
from skadvtext.models import Floats, is_local
from skadvtext.repair import record_reading

if TYPE_CHECKING:
    from skadvtext.guard._detector import TamperDetector

# The budgets for single words: of a target in this process, and of one that may be paid.
_LOCAL_WORD_QUERIES, _REMOTE_WORD_QUERIES = 30_000, 5_000


class Kept(NamedTuple):
    """What a threshold rests on. Each field is an attribute of a fitted guard."""

    clean_scores_: Floats
    attack_scores_: Floats
    honesty_: Floats
    copies_: Floats
    review_: Review | None = None

    @classmethod
    def of(
        cls,
        scores: Floats,
        sample: Sample,
        n_sides: int,
        honesty: Mapping[str, float],
        review: Review | None = None,
    ) -> Kept:
        """Keep each passed row's score. The review's cells follow `honesty`."""
        counted = strongest(scores, n_sides)
        counted = counted[scores[counted] > BLOCKED_SCORE]
        counted = counted[np.argsort(scores[counted], kind="stable")]
        clean, attacked = (counted[sample.y[counted] == y] for y in (0, 1))
        texts, place = [sample.texts[at] for at in clean], {t: at for at, t in enumerate(honesty)}
        return cls(
            scores[clean],
            scores[attacked],
            np.array([honesty[text] for text in texts]),
            np.array(list(map(Counter(texts).get, texts)), dtype=float),
            review and review.take([place[text] for text in texts]),
        )

    def threshold(self, fpr: float, has_decisions: bool) -> float:
        scores = self.clean_scores_
        check_enough_clean(len(scores), fpr)
        threshold = honest.threshold_for(fpr, scores, self.honesty_, self.copies_)
        if not (self.review_ or has_decisions):  # else someone has read the flags
            honest.warn_of_many_flags(int(np.sum(scores > threshold)), len(scores), fpr)
        return threshold


class Fit(NamedTuple):
    #: The guard's attributes.
    state: dict[str, Any]
    #: Each text's score, as if it had not been studied; NaN if a student learned from it.
    scores: Floats


def fit_guard(
    guard: TamperDetector, sample: Sample, judged: Judged | None = None, is_raw: bool = False
) -> Fit:
    setup, fpr = set_up(guard, sample), guard.fpr_ or DEFAULT_FPR
    judged = judged or Judged()
    if judged.stops and not setup.protected_:
        raise ValueError(
            "reviewed, missed and cleared teach a guard what to stop, so they need protect, "
            "such as protect='spam'. Without it, give known attacks in X, with 1 in y."
        )
    judged, names = judged.of_texts(guard.editable_texts), setup.signals_
    texts, attacks = sorted(set(sample.texts), key=digest), set(sample.texts) - set(sample.clean)
    repairers, summary, rows = _study(guard, setup, texts[:MOST_TEXTS_STUDIED], attacks, judged)
    others = [text for text in texts if text not in rows]
    measure = partial(rows_of, setup.inquiry(guard, Guesser(repairers, summary)), names)
    rows.update(zip(others, guard.map_texts(measure, others, "Measuring"), strict=True))

    passed = {text: row for text in [*texts, *judged.stops] if (row := rows[text])}
    known = set(compress(passed, are_learned(guard, list(passed))))
    passed |= {text: _without_student(passed[text], names) for text in known}
    traffic = {text: passed[text] for text in texts if text in passed and text not in attacks}
    # What is known to be bad says nothing of how many of the other disguised texts are.
    own_sample = judged.drawn_from(texts)
    sought = {t for t, stop in judged.stops.items() if stop and fingerprint(t) not in own_sample}
    unsought = {text: row for text, row in traffic.items() if text not in sought}
    presumed = honest.presumed_honesty(names, unsought, is_raw, fpr)
    fold_of = dict(zip(sample.texts, assign_folds(sample, guard.seed_), strict=True))
    found = calibrate(
        names,
        list(passed.values()),
        known_of(list(passed), traffic, attacks, judged, own_sample),
        np.array([presumed.get(text, 0.0) for text in passed]),
        np.array([fold_of.get(text, 0) for text in passed]),
        is_raw,
    )
    score_of = dict(zip(passed, found.scores.tolist(), strict=True)) | dict.fromkeys(known, np.nan)
    scores = np.array([score_of.get(text, BLOCKED_SCORE) for text in sample.texts])
    honesty = {t: share for t, share in zip(passed, found.honesty, strict=True) if t in traffic}
    kept = Kept.of(scores, sample, guard.n_sides, honesty, found.review)
    if known:
        check_enough_unseen(guard, sample.y, len(kept.clean_scores_))
    at_fpr = partial(kept.threshold, has_decisions=bool(judged.stops))
    learned = {
        "repairers_": repairers,
        "reading_": record_reading(repairers),
        "traffic_": summary,
        "sketch_": sketch_of(texts),
        "is_raw_": is_raw,
        "judge_": found.judge,
        "weights_": found.weights,
        "intercept_": 0.0,
        "threshold_": max(chosen_threshold(guard, scores, sample, at_fpr), BLOCKED_SCORE),
    }
    return Fit(setup._asdict() | kept._asdict() | learned, scores)


def measured_anew(guard: TamperDetector, texts: list[str], fpr: float) -> dict[str, Any]:
    """Return the attributes that change when other texts are to set the threshold."""
    method = method_of(guard)
    rows = guard.map_texts(method.rows, texts, "Measuring")
    passed = {text: row for text, row in zip(texts, rows, strict=True) if row}
    honesty = honest.presumed_honesty(guard.signals_, passed, guard.is_raw_, fpr)
    scores, sample = method.parts(texts, rows).sum(axis=1), Sample(texts, np.zeros(len(texts), int))
    kept = Kept.of(scores, sample, guard.n_sides, honesty)
    return kept._asdict() | {"reading_": record_reading(guard.repairers_), "probe_replies_": None}


def _without_student(row: Row, names: list[str]) -> Row:
    """What a student says of a text that it learned from is no guide to new texts."""
    pairs = zip(names, row.signals, strict=True)
    signals = (np.nan if "student" in SIGNALS[name].needs else value for name, value in pairs)
    return row._replace(signals=tuple(signals))


def _study(
    guard: TamperDetector, setup: Setup, texts: list[str], attacks: set[str], judged: Judged
) -> Learned:
    protects = bool(setup.protected_)
    choice = choose_repairers(guard.repairers, guard.language, guard.vocabulary, protects)
    inquiry = setup.inquiry(guard, Guesser([], TrafficSummary()))
    study = Study(inquiry, choice, setup.signals_, guard.map_texts, guard.verbose)
    if isinstance(budget := guard.max_word_queries, str) and budget == "auto":
        budget = _LOCAL_WORD_QUERIES if is_local(guard.model_) else _REMOTE_WORD_QUERIES
    check_count(budget, "max_word_queries", minimum=0)
    if protects:
        return study.of_traffic(texts, attacks, judged, int(budget))
    return study.of_clean_texts(texts, [text for text in texts if text not in attacks])
