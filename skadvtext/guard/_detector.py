"""The guard as an estimator: its arguments, its learned state, and the four steps put together."""

from __future__ import annotations

import copy
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_count
from skadvtext._utils.rows import check_rows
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
    with_shared_docs,
)
from skadvtext.exceptions import ReadingChangedWarning
from skadvtext.guard import _drift as drift
from skadvtext.guard import _honesty as honest
from skadvtext.guard._ask import Asker
from skadvtext.guard._calibration import MOST_TEXTS_STUDIED, calibrate, honesty_of, known_of
from skadvtext.guard._case import USUAL_MARGIN
from skadvtext.guard._common_forms import rewrites
from skadvtext.guard._inquiry import Inquiry
from skadvtext.guard._judge import Judge
from skadvtext.guard._learn.feedback import Judged, check_judged
from skadvtext.guard._learn.repairers import choose_repairers
from skadvtext.guard._learn.study import Learned, Study
from skadvtext.guard._method import BLOCKED_SCORE, Method, rows_of
from skadvtext.guard._protect import protected_labels
from skadvtext.guard._read.guesser import Guesser
from skadvtext.guard._review import FEWEST_IN_A_SAMPLE, Review
from skadvtext.guard._sampling import Sampler
from skadvtext.guard._signals import Row, signal_names
from skadvtext.guard._traffic import TrafficSummary, fingerprint
from skadvtext.models import Floats, HardLabelAdapter, Model, as_model, is_light, is_local, language
from skadvtext.repair import (
    Repairer,
    SynonymRepairer,
    change_in_reading,
    record_reading,
)
from skadvtext.text import Word

_LANGUAGE_MODEL = "distilbert/distilgpt2"
# The budgets for single words: of a target in this process, and of one that may be paid.
_LOCAL_WORD_QUERIES, _REMOTE_WORD_QUERIES = 30_000, 5_000


@with_shared_docs
class TamperDetector(CorrectsMixin, SuggestsMixin):
    """Flag texts whose label changes when they are put right, and give back the plain text.

    It guesses what the text said before (disguised words, padding, rare synonyms), asks the target
    about the plausible guesses, and measures a few signals. Each signal counts by how rare it was
    among the honest texts at `fit`. It works from scores or from labels alone. The scores of
    `suggest` are shares of the evidence, and add up to 1.

    With `protect`, `fit` takes raw traffic, and needs no labels. It also learns the words that the
    target dislikes, and what blocked texts look like. Without `protect`, it needs clean text.

    Parameters
    ----------
    $model
    protect : label or list of labels, optional
        What attackers want to escape, such as "spam". A text that has such a label costs one
        query, and is never flagged or relabelled; only a move towards one is evidence; and padding
        is looked for. `fpr` is then a share of the honest texts that the target lets pass.
    language : str or list of str, default="en"
        Language codes. A word that is ordinary in any of them is ordinary.
    vocabulary : collection of str, optional
        More words that are ordinary in this traffic. `fit` also learns them from honest texts.
    repairers : "auto" or list, default="auto"
        Where guesses come from. "auto" is disguises, WordNet synonyms, and with `protect` padding.
        ``["auto", mine]`` adds a :class:`~skadvtext.repair.Repairer` to those. A list without
        "auto" is used as it is, with a warning if that loses `language`, `vocabulary` or padding.
    max_queries : int, default=20
        The most texts asked about for one input, over all models. Most need far fewer.
    max_word_queries : "auto" or int, default="auto"
        With `protect`, the most queries that `fit` spends on finding the telling words. "auto" is
        30,000 for a scikit-learn target or a transformer in this process, and 5,000 for any other.
        A word list needs none.
    early_stop : bool, default=True
        False spends the whole budget on every text that is not proven sooner, and skips the screen.
        That finds more of the synonym attacks that leave the target confident, at many times the
        cost.
    support_models : list of models, default=()
        Other classifiers of the same task. Each takes one query, for its label of the text. A
        :class:`~skadvtext.models.StudentModel` counts by its margin.
    language_model : "auto", str or None, default="auto"
        A left-to-right language model that judges words in context, for the few texts still in
        doubt. "auto" is distilgpt2 for English, which loads torch and takes about 1 GB of memory,
        even if the target is a plain function. It is None for a scikit-learn target, and where
        labels are protected. None judges by frequency alone.
    $threshold
    $common

    Attributes
    ----------
    repairers_ : list of Repairer
        The repairers in use, with the spellings that they learned.
    reading_ : dict
        What they made of some probe strings, and the versions of the libraries behind them. Loading
        warns if those strings come out otherwise.
    protected_ : list
        The labels in `protect`, as the target spells them.
    traffic_ : dataclass
        With `protect`, what it learned: ``telling`` maps each telling word to its pull, and
        ``names`` holds those that missed texts taught. Its other fields may change.
    signals_ : list of str
        The names of the signals; see `explain`.
    weights_ : ndarray
        Each signal's weight. They are the usual ones, unless `y` held attacks or a sample was
        reviewed.
    intercept_ : float
        The score where no signal finds anything: 0, but for an earlier release's guard.
    judge_ : dataclass
        The signals of the honest texts at `fit`. Its fields may change.
    review_ : dataclass or None
        What lies behind `review_estimates`, if a sample was reviewed. Its fields may change.
    honesty_, copies_ : ndarray
        For each of `clean_scores_`, how much it counted as honest, and how many rows had its text.
    language_model_, language_model_revision_ : str or None
        The language model in use, and its commit.
    support_models_ : list of HardLabelAdapter
        The support models in use.
    support_labels_ : list of dict
        For each of them, the target's label for each of its own.
    $attributes

    Examples
    --------
    >>> spam_filter = lambda texts: ["spam" if "prize" in text else "ham" for text in texts]
    >>> clean = [f"See you at {hour}." for hour in range(20)]
    >>> guard = TamperDetector(spam_filter, protect="spam").fit(clean)
    >>> [finding] = guard.examine(["claim your fr33 p r i z e"])
    >>> finding.action, finding.reason, finding.repaired_text
    ('block', 'disguise', 'claim your free prize')
    """

    repairs_text = _suggests_shares = True
    # Each round of a chunk costs a call of the target.
    _largest_chunk = 4096
    repairers_: list[Repairer]
    traffic_: TrafficSummary
    judge_: Judge
    #: Whether `fit` had `protect` and no `y`, so that evasions may have been among its texts.
    is_raw_ = False
    review_: Review | None = None
    _judged = Judged()

    def __init__(
        self,
        model: Any = None,
        *,
        protect: Any = None,
        language: str | Sequence[str] = "en",
        vocabulary: Collection[str] | None = None,
        repairers: Sequence[Repairer | str] | str = "auto",
        max_queries: int = 20,
        max_word_queries: int | str = "auto",
        early_stop: bool = True,
        support_models: Sequence[Any] = (),
        language_model: str | None = "auto",
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.protect = protect
        self.language = language
        self.vocabulary = vocabulary
        self.repairers = repairers
        self.max_queries = max_queries
        self.max_word_queries = max_word_queries
        self.early_stop = early_stop
        self.support_models = support_models
        self.language_model = language_model
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if state.get("reading_") and (change := change_in_reading(self.reading_, self.repairers_)):
            warnings.warn(
                f"Disguises are now read otherwise than when this detector's threshold was set: "
                f"{change}. It still works, but its false-positive rate may have moved. Run "
                "recalibrate on recent texts and save it again, or fit again.",
                ReadingChangedWarning,
                stacklevel=2,
            )

    def fit(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        *,
        reviewed: Any = None,
        missed: Any = None,
        cleared: Any = None,
        names: Any = None,
    ) -> Self:
        """Learn from the traffic, and set the threshold.

        Parameters
        ----------
        X : collection of str, or of pairs
            With `protect` and no `y`, raw traffic: blocked texts and evasions may be among it, and
            `fpr` is a share of its honest texts that the target passes. Without `protect`, clean
            texts, or those that `y` describes.
        y : array-like of 0/1 or bool, optional
            1 for an adversarial text, 0 for one that is known to be clean. These are not the task's
            labels. With both present, the threshold has the best F1, unless `fpr` is set.
        groups : array-like, optional
            Rows of one group stay in one fold while the weights of the signals are learned.
        reviewed : dict of str to bool, optional
            For each text of a `sample_for_review`, whether it should be stopped. From 20 decisions,
            they set the weights and, where those texts are in `X`, the threshold. Like the two
            below, it needs `protect`, and each decided text gets its decision from now on.
        missed : collection of str, optional
            Other texts that should be stopped, which are no sample. Like those in `reviewed`,
            each teaches the name that it advertises.
        cleared : collection of str, optional
            Other texts that are honest. Their odd spellings count as honest too.
        names : dict of str to list of str, optional
            For a text that should be stopped, the names that it teaches in place of those that the
            guard would pick. With an empty list it teaches none.

        Returns
        -------
        self
        """
        fitted = copy.copy(self)
        fitted._judged = check_judged(missed, cleared, reviewed, names)
        fitted.is_raw_ = y is None and self.protect is not None
        super(TamperDetector, fitted).fit(X, y, groups)
        del fitted._judged  # a guard keeps no message
        fitted.threshold_ = max(fitted.threshold_, BLOCKED_SCORE)
        if fitted.labels_seen_:
            fitted.labels_seen_ = list(dict.fromkeys([*fitted.labels_seen_, *fitted.protected_]))
        self.__dict__.update(vars(fitted))
        return self

    def sample_for_review(self, X: Any, n: int = 100) -> list[Any]:
        """Return the `n` texts of `X` whose true class would tell the guard most.

        They are distinct, pass the target, and have not been decided before. A higher score makes
        a text likelier to be drawn. Decide them in the order given, and pass the decisions to `fit`
        as `reviewed`, with the same `X`. It needs `protect`.
        """
        check_count(n, "n", minimum=1)
        if not self.as_fitted().protected_:
            raise ValueError("A review tells a guard what to stop, so it needs protect.")
        rows, sampler = check_rows(X), Sampler(n, self.seed_)
        for row, score in zip(rows, self.adversarial_score(rows).tolist(), strict=True):
            if score > BLOCKED_SCORE and self.traffic_.verdict(row) is None:
                sampler.add(fingerprint(row), score, row)
        return sampler.drawn()

    def review_estimates(self) -> pd.DataFrame:
        """Return what the reviewed sample has shown of the texts that the target passes.

        Returns
        -------
        DataFrame
            Its rows are `false_alarms`, the share of the honest texts that are flagged;
            `right_flags`, the share of the flagged texts that should be stopped; and `let_through`,
            the share of all that should be. Its columns are `estimate`, and `low` and `high`, which
            bound a 90% interval for as many new texts as `fit` had.
        """
        if not (review := self.as_fitted().review_):
            raise ValueError(
                "This guard knows of no reviewed sample of its traffic. Decide on at least "
                f"{FEWEST_IN_A_SAMPLE} texts of sample_for_review(X), and fit(X, reviewed=...)."
            )
        return review.estimates(self.clean_scores_ > self.threshold_)

    def predict(self, X: Any) -> NDArray[np.int_]:
        scores = self.adversarial_score(X)
        self._watch(scores)
        return (scores > self.threshold_).astype(int)

    def examine(self, X: Any) -> list[Finding]:
        findings = super().examine(X)
        self._watch(np.array([finding.score for finding in findings]))
        return findings

    def correct(self, X: Any) -> NDArray[Any]:
        """Return each text's `corrected_label`, as `examine` gives it."""
        labels = [finding.corrected_label for finding in self.examine(X)]
        return self.model_.as_array(labels)

    def explain(self, X: Any) -> pd.DataFrame:
        """Return what each signal adds to each text's score: its surprise, times its weight.

        Returns
        -------
        DataFrame
            One row per text, which sums to its `adversarial_score`. The column ``baseline`` is
            `intercept_`, or -20 for a text that the target blocks. The others are `signals_`,
            which the manual's page on the guard describes.
        """
        fitted, texts = self.fitted_and_suspects(X)
        method = fitted._method()
        parts = method.parts(texts, fitted.map_texts(method.rows, texts, "Explaining"))
        return pd.DataFrame(parts, columns=["baseline", *self.signals_])

    def adapt_model(self) -> Model:
        self.support_models_ = adapt_supports(self.support_models)
        return as_model(self.model)

    def prepare(self, sample: Sample) -> None:
        check_count(self.max_queries, "max_queries", minimum=1 + len(self.support_models_))
        check_enough_to_learn(self, sample)
        model, clean = self.model_, list(dict.fromkeys(sample.clean))
        if "logits" in model.offers:  # first, so that the labels come from them
            self.map_texts(model.logits, clean, "Predicting")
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
            margins = np.diff(np.sort(model.logits(clean), axis=1)[:, -2:])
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
        sought = {text for text in sought if fingerprint(text) not in self._judged.sample}
        presumed = self._estimate_honesty({t: row for t, row in traffic.items() if t not in sought})
        fold_of = dict(zip(sample.texts, assign_folds(sample, self.seed_), strict=True))
        self.judge_, self.weights_, scores, honesty, self.review_ = calibrate(
            self.signals_,
            list(passed.values()),
            known_of(list(passed), traffic, attacks, self._judged),
            np.array([presumed.get(text, 0.0) for text in passed]),
            np.array([fold_of.get(text, 0) for text in passed]),
            self.is_raw_,
        )
        self._honesty = dict(compress(zip(passed, honesty, strict=True), map(traffic.get, passed)))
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

    def _watch(self, scores: Floats) -> None:
        if self.is_raw_:
            drift.watch_batch(self, scores[scores > BLOCKED_SCORE])
