"""What the detectors' protocol asks of the guard: to learn, and then to score and to explain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_count
from skadvtext._utils.seeds import digest
from skadvtext.detectors import (
    DEFAULT_FPR,
    CorrectsMixin,
    Finding,
    Rewrite,
    Sample,
    SuggestsMixin,
    adapt_supports,
    assign_folds,
    check_enough_clean,
    check_enough_to_learn,
    match_supports,
    strongest,
)
from skadvtext.guard import _honesty as honest
from skadvtext.guard._ask import Asker
from skadvtext.guard._calibration import MOST_TEXTS_STUDIED, calibrate, honesty_of, known_of
from skadvtext.guard._case import USUAL_MARGIN
from skadvtext.guard._common_forms import rewrites
from skadvtext.guard._inquiry import Inquiry
from skadvtext.guard._judge import Judge
from skadvtext.guard._learn.feedback import Judged
from skadvtext.guard._learn.repairers import choose_repairers
from skadvtext.guard._learn.study import Learned, Study
from skadvtext.guard._method import BLOCKED_SCORE, Method, rows_of
from skadvtext.guard._protect import protected_labels
from skadvtext.guard._read.guesser import Guesser
from skadvtext.guard._review import Review
from skadvtext.guard._signals import Row, signal_names
from skadvtext.guard._sketch import sketch_of
from skadvtext.guard._traffic import TrafficSummary, fingerprint
from skadvtext.models import Floats, HardLabelAdapter, Model, as_model, is_light, is_local, language
from skadvtext.repair import (
    Repairer,
    SynonymRepairer,
    record_reading,
)
from skadvtext.text import Word

_LANGUAGE_MODEL = "distilbert/distilgpt2"
# The budgets for single words: of a target in this process, and of one that may be paid.
_LOCAL_WORD_QUERIES, _REMOTE_WORD_QUERIES = 30_000, 5_000


class GuardHooks(CorrectsMixin, SuggestsMixin):
    # TamperDetector stores and documents these parameters.
    protect: Any
    language: str | Sequence[str]
    vocabulary: Collection[str] | None
    repairers: Sequence[Repairer | str] | str
    max_queries: int
    max_word_queries: int | str
    early_stop: bool
    support_models: Sequence[Any]
    language_model: str | None

    repairs_text = _suggests_shares = True
    repairers_: list[Repairer]
    traffic_: TrafficSummary
    judge_: Judge
    #: Whether `fit` had `protect` and no `y`, so that evasions may have been among its texts.
    is_raw_ = False
    review_: Review | None = None
    sketch_: NDArray[np.uint8] | None = None
    _judged = Judged()

    def adapt_model(self) -> Model:
        self.support_models_ = adapt_supports(self.support_models)
        return as_model(self.model)

    def prepare(self, sample: Sample) -> None:
        check_count(self.max_queries, "max_queries", minimum=1 + len(self.support_models_))
        check_enough_to_learn(self, sample)
        model, clean = self.model_, list(dict.fromkeys(sample.clean))
        if "logits" in model.offers:  # first, so that the labels come from them
            logits = self.map_texts(model.logits, clean, "Predicting")
        labels = self.map_texts(model.labels, clean, "Predicting")
        self.protected_ = protected_labels(self.protect, model, labels)
        if all(label in self.protected_ for label in labels):
            raise ValueError(
                f"The target gives every clean text a label in protect={self.protect!r}. Protect "
                "the label that attackers want to escape, and fit on texts that pass."
            )
        self.signals_ = signal_names(bool(self.protected_), bool(self.support_models_))
        self.reads_logits_, self.margin_scale_ = "logits" in model.offers, 1.0
        if self.reads_logits_:
            margins = np.diff(np.sort(logits, axis=1)[:, -2:])
            self.margin_scale_ = USUAL_MARGIN / float(np.clip(np.median(margins), 1e-6, 15))
        name = self.language_model
        if name == "auto":
            is_wanted = not (self.protected_ or is_light(model)) and self.language in ("en", ["en"])
            name = _LANGUAGE_MODEL if is_wanted else None
        self.language_model_ = name
        self.language_model_revision_ = language.commit_of(name) if name else None
        self.support_labels_ = match_supports(self.support_models_, model, sample.clean)

    def fit_scores(self, sample: Sample, needed: bool) -> Floats:
        self.__dict__.pop("reading_", None)  # workers would check an earlier fit's against the new
        texts = sorted(set(sample.texts), key=digest)
        attacks = set(sample.texts) - set(sample.clean)
        self.repairers_, self.traffic_, rows = self._study(texts[:MOST_TEXTS_STUDIED], attacks)
        others = [text for text in texts if text not in rows]
        measure = partial(rows_of, self._inquiry(), self.signals_)
        rows.update(zip(others, self.map_texts(measure, others, "Measuring"), strict=True))

        passed = {text: row for text in [*texts, *self._judged.stops] if (row := rows[text])}
        traffic = {text: passed[text] for text in texts if text in passed and text not in attacks}
        # What is known to be bad says nothing of how many of the other disguised texts are.
        sought = {text for text, stop in self._judged.stops.items() if stop}
        own_sample = self._judged.drawn_from(texts)
        sought = {text for text in sought if fingerprint(text) not in own_sample}
        presumed = self._estimate_honesty({t: row for t, row in traffic.items() if t not in sought})
        fold_of = dict(zip(sample.texts, assign_folds(sample, self.seed_), strict=True))
        self.judge_, self.weights_, scores, honesty, self.review_ = calibrate(
            self.signals_,
            list(passed.values()),
            known_of(list(passed), traffic, attacks, self._judged, own_sample),
            np.array([presumed.get(text, 0.0) for text in passed]),
            np.array([fold_of.get(text, 0) for text in passed]),
            self.is_raw_,
        )
        self._honesty = dict(compress(zip(passed, honesty, strict=True), map(traffic.get, passed)))
        self.sketch_ = sketch_of(texts)
        self.intercept_, self.reading_ = 0.0, record_reading(self.repairers_)
        score_of = dict(zip(passed, scores.tolist(), strict=True))
        return np.array([score_of.get(text, BLOCKED_SCORE) for text in sample.texts])

    def rescore(self, texts: list[str]) -> None:
        method = self._method()
        rows = self.map_texts(method.rows, texts, "Measuring")
        passed = {text: row for text, row in zip(texts, rows, strict=True) if row}
        self._honesty, self.review_ = self._estimate_honesty(passed), None
        sample = Sample(texts, np.zeros(len(texts), int))
        self.keep_scores(method.parts(texts, rows).sum(axis=1), sample)
        self.reading_ = record_reading(self.repairers_)

    def keep_scores(self, scores: Floats, sample: Sample) -> None:
        counted = strongest(scores, self.n_sides)
        counted = counted[scores[counted] > BLOCKED_SCORE]
        counted = counted[np.argsort(scores[counted], kind="stable")]
        clean, attacked = (counted[sample.y[counted] == y] for y in (0, 1))
        texts, honesty = [sample.texts[at] for at in clean], self.__dict__.pop("_honesty")
        self.clean_scores_, self.attack_scores_ = scores[clean], scores[attacked]
        self.honesty_ = np.array([honesty[text] for text in texts])
        self.copies_ = np.array(list(map(Counter(texts).get, texts)), dtype=float)
        if self.review_:
            cells = dict(zip(honesty, self.review_.cells, strict=True))
            self.review_ = replace(self.review_, cells=np.array([cells[text] for text in texts]))

    def threshold_for(self, fpr: float) -> float:
        check_enough_clean(len(self.clean_scores_), fpr)
        threshold = honest.threshold_for(fpr, self.clean_scores_, self.honesty_, self.copies_)
        if not (self.review_ or self.traffic_.verdicts):  # else someone has read the flags
            n_flagged = int(np.sum(self.clean_scores_ > threshold))
            honest.warn_of_many_flags(n_flagged, len(self.clean_scores_), fpr)
        return threshold

    def score_texts(self, texts: list[str]) -> Floats:
        return self._method().scores(texts)

    def score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        return [reasons.word_evidence() for reasons in self._method().reasons(texts)]

    def correct_texts(self, texts: list[str]) -> list[Any]:
        return [reasons.vote() for reasons in self._method().reasons(texts)]

    def rewrite_texts(self, texts: list[str]) -> list[Rewrite]:
        repairer = next((one for one in self.repairers_ if type(one) is SynonymRepairer), None)
        if repairer is None or self.protected_ or not self.reads_logits_ or not texts:
            return super().rewrite_texts(texts)
        return rewrites(texts, repairer, self.model_, self.margin_scale_, is_light(self.model_))

    def examine_texts(self, texts: list[str], threshold: float) -> list[Finding]:
        return self._method().findings(texts, threshold)

    def _study(self, texts: list[str], attacks: set[str]) -> Learned:
        protects = bool(self.protected_)
        choice = choose_repairers(self.repairers, self.language, self.vocabulary, protects)
        self.repairers_, self.traffic_ = [], TrafficSummary()
        study = Study(self._inquiry(), choice, self.signals_, self.map_texts, self.verbose)
        budget = self._word_budget()
        if protects:
            self._judged = self._judged.of_texts(self.editable_texts)
            return study.of_traffic(texts, attacks, self._judged, budget)
        if self._judged.stops:
            raise ValueError(
                "reviewed, missed and cleared teach a guard what to stop, so they need protect, "
                "such as protect='spam'. Without it, give known attacks in X, with 1 in y."
            )
        return study.of_clean_texts(texts, [text for text in texts if text not in attacks])

    def _word_budget(self) -> int:
        if isinstance(self.max_word_queries, str) and self.max_word_queries == "auto":
            return _LOCAL_WORD_QUERIES if is_local(self.model_) else _REMOTE_WORD_QUERIES
        check_count(self.max_word_queries, "max_word_queries", minimum=0)
        return int(self.max_word_queries)

    def _estimate_honesty(self, rows: dict[str, Row]) -> dict[str, float]:
        shares, n_disguised = honesty_of(self.signals_, list(rows.values()), self.is_raw_)
        honest.warn_of_usual_disguises(n_disguised, len(rows), self.fpr_ or DEFAULT_FPR)
        return dict(zip(rows, shares.tolist(), strict=True))

    def _inquiry(self) -> Inquiry:
        if self.reads_logits_ and "logits" not in self.model_.offers:
            raise ValueError(
                f"This detector was fitted on scores, but {self.model_!r} gives labels alone. "
                "Pass the same model, or fit again."
            )
        model = self.model_ if self.reads_logits_ else HardLabelAdapter(self.model_)
        model.expect(self.protected_)
        name, budget = self.language_model_, self.max_queries - 1 - len(self.support_models_)
        if self.n_sides > 1:  # one query is kept for the pair with both texts repaired
            budget = max(budget - 1, 0) // self.n_sides
        supports = list(zip(self.support_models_, self.support_labels_, strict=True))
        return Inquiry(
            Guesser(self.repairers_, self.traffic_),
            Asker(model, supports, budget, self.margin_scale_, self.protected_),
            reader=(name, self.language_model_revision_) if name else None,
            stops_early=self.early_stop,
        )

    def _method(self) -> Method:
        return Method(
            self._inquiry(), self.judge_, self.weights_, self.intercept_, self.fpr_ or DEFAULT_FPR
        )
