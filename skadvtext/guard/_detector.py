"""The guard as its user meets it: its arguments and its public methods."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_count
from skadvtext._utils.rows import check_rows
from skadvtext.detectors import (
    CorrectsMixin,
    Finding,
    Rewrite,
    Sample,
    SuggestsMixin,
    adapt_supports,
    to_recalibrate,
    with_shared_docs,
)
from skadvtext.exceptions import EarlierGuardWarning, ReadingChangedWarning
from skadvtext.guard import _drift as drift
from skadvtext.guard._common_forms import rewrites
from skadvtext.guard._fit import Kept, fit_guard, measured_anew
from skadvtext.guard._judge import Judge
from skadvtext.guard._learn.feedback import check_judged
from skadvtext.guard._method import BLOCKED_SCORE
from skadvtext.guard._review import FEWEST_IN_A_SAMPLE, Review
from skadvtext.guard._sampling import Sampler
from skadvtext.guard._setup import Setup, method_of
from skadvtext.guard._signals import signal_names
from skadvtext.guard._traffic import TrafficSummary, fingerprint
from skadvtext.models import Floats, Model, as_model, is_light, sort_labels
from skadvtext.repair import Repairer, SynonymRepairer, change_in_reading
from skadvtext.text import Word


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
        :class:`~skadvtext.models.StudentModel` counts by its margin, and a tuned one by its marks
        too. The texts that a tuned one learned from don't set the threshold.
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
    sketch_ : ndarray or None
        A few bits for each text of `fit`, by which a comparison knows that file again.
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
    protected_: list[Any]
    signals_: list[str]
    repairers_: list[Repairer]
    reading_: dict[str, Any]
    traffic_: TrafficSummary
    judge_: Judge
    weights_: Floats
    intercept_: float
    #: Whether `fit` had `protect` and no `y`, so that evasions may have been among its texts.
    is_raw_ = False
    review_: Review | None = None
    sketch_: NDArray[np.uint8] | None = None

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
        wanted = signal_names(bool(state.get("protected_")), has_supports=False)
        if lacking := set(wanted) - set(state.get("signals_", wanted)):
            warnings.warn(
                "This guard was saved by an earlier release. It works, but lacks the signals "
                f"{sorted(lacking)}. Run fit on recent traffic, and save it again.",
                EarlierGuardWarning,
                stacklevel=2,
            )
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
        reviewed : dict of str to bool, or list of them, optional
            For each text of a `sample_for_review`, whether it should be stopped. Give samples of
            different traffic as a list. From 20 decisions, they set the weights. A sample that has
            nine tenths of its texts in `X` also sets the threshold. Like the two below, it needs
            `protect`, and each decided text gets its decision from now on.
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
        judged = check_judged(missed, cleared, reviewed, names)
        is_raw = y is None and self.protect is not None
        return self.fit_rows(X, y, None, groups, judged=judged, is_raw=is_raw)

    def recalibrate(self, X: Any = None, *, fpr: float | None = None) -> Self:
        fitted, fpr, texts = to_recalibrate(self, X, fpr)
        state = vars(self) if texts is None else measured_anew(fitted, texts, fpr)
        kept = Kept(**{name: state[name] for name in state.keys() & Kept._fields})
        threshold = kept.threshold(fpr, has_decisions=bool(self.traffic_.verdicts))
        self.__dict__.update(state, fpr_=fpr, threshold_=threshold)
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
            bound a 90% interval for as many new texts as `fit` had. `counted` and `of` are the
            same share among the decided texts alone, as two counts.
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
        method = method_of(fitted)
        parts = method.parts(texts, fitted.map_texts(method.rows, texts, "Explaining"))
        return pd.DataFrame(parts, columns=["baseline", *self.signals_])

    def adapt_model(self) -> Model:
        self.support_models_ = adapt_supports(self.support_models)
        return as_model(self.model)

    def fit_sample(self, sample: Sample, need_scores: bool, **known: Any) -> Floats:
        state, scores = fit_guard(self, sample, **known)
        if seen := sort_labels(self.model_.core.labels_given):
            self.labels_seen_ = list(dict.fromkeys([*seen, *state["protected_"]]))
        self.__dict__.update(state)
        return scores

    def score_texts(self, texts: list[str]) -> Floats:
        return method_of(self).scores(texts)

    def score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        return [reasons.word_evidence() for reasons in method_of(self).reasons(texts)]

    def correct_texts(self, texts: list[str]) -> list[Any]:
        return [reasons.vote() for reasons in method_of(self).reasons(texts)]

    def rewrite_texts(self, texts: list[str]) -> list[Rewrite]:
        repairer = next((one for one in self.repairers_ if type(one) is SynonymRepairer), None)
        setup = Setup.of(self)
        if repairer is None or setup.protected_ or not setup.reads_logits_ or not texts:
            return super().rewrite_texts(texts)
        return rewrites(texts, repairer, self.model_, setup.margin_scale_, is_light(self.model_))

    def examine_texts(self, texts: list[str], threshold: float) -> list[Finding]:
        return method_of(self).findings(texts, threshold)

    def _watch(self, scores: Floats) -> None:
        if self.is_raw_:
            drift.watch_batch(self, scores[scores > BLOCKED_SCORE])
