"""This project's own method: guess what the text said before, ask the target, weigh its answers."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_count
from skadvtext.detectors._protocol import (
    CorrectsMixin,
    Finding,
    Rewrite,
    Sample,
    SuggestsMixin,
    SupervisedDetector,
    adapt_supports,
    best_words,
    match_supports,
    protected_labels,
    rewrites,
    strongest,
    with_shared_docs,
)
from skadvtext.detectors._tamper._released import FixedPlan, GatedPlan, migrate
from skadvtext.detectors._tamper.any_label_plan import AnyLabelPlan
from skadvtext.detectors._tamper.gates import Gate, learn_gates
from skadvtext.detectors._tamper.lesson import Course, learn_from_clean, measure_as_new
from skadvtext.detectors._tamper.plan import Plan
from skadvtext.detectors._tamper.protect_plan import ProtectPlan
from skadvtext.detectors._tamper.repairers import read_wishes
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.traffic.evasions import presumption, seem_honest
from skadvtext.detectors._tamper.traffic.feedback import check_judged
from skadvtext.detectors._tamper.traffic.record import Traffic
from skadvtext.detectors._tamper.traffic.study import learn_from_traffic
from skadvtext.detectors._tamper.weigh import Explanation
from skadvtext.detectors._tamper.weights import fit_weights
from skadvtext.exceptions import ReadingChangedWarning
from skadvtext.models import Floats, HardLabelAdapter, Model, as_model, is_light, language
from skadvtext.repair import (
    Repairer,
    SynonymRepairer,
    apply_repairs,
    change_in_reading,
    record_reading,
)
from skadvtext.text import Word

_PLANS: dict[str, type[Plan]] = {
    plan.name: plan for plan in (ProtectPlan, AnyLabelPlan, GatedPlan, FixedPlan)
}
_LEARNERS = {ProtectPlan.name: learn_from_traffic, AnyLabelPlan.name: learn_from_clean}
_LANGUAGE_MODEL = "distilbert/distilgpt2"


@with_shared_docs
class TamperDetector(CorrectsMixin, SuggestsMixin, SupervisedDetector):
    """Flag texts whose label changes when they are put right, and give back the plain text.

    It guesses what the text said before (disguised words, padding, rare synonyms), asks the target
    about the plausible guesses, and weighs each answer by that plausibility. It works from scores
    or from labels alone. The scores of `suggest` are shares of the evidence, and add up to 1.

    With `protect`, `fit` takes raw traffic, and needs no labels. It learns the words that the
    target dislikes, what blocked texts look like, and how rare each disguise is among honest ones.
    Without it, `fit` needs clean text and, given scores, first attacks some of that text with PWWS
    and DeepWordBug, to learn from.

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
        Other classifiers of the same task. Each takes one query, for its label of the text.
    language_model : "auto", str or None, default="auto"
        A left-to-right language model that judges words in context, for the few texts still in
        doubt. "auto" is distilgpt2 for English, which loads torch and takes about 1 GB of memory,
        even if the target is a plain function. It is None for a scikit-learn target, and where
        labels are protected. None judges by frequency alone.
    $threshold
    $common

    Attributes
    ----------
    plan_ : str
        The name of its plan of queries: "protect" or "any_label".
    settings_ : dataclass
        Every number that tunes the plan. Its fields may change between releases.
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
    gates_ : list of dict
        The stopping rule without `protect`: before each later stage, weights for the signals so far
        and a cut-off.
    signals_ : list of str
        The names of the signals; see `explain`.
    weights_, signal_means_ : ndarray
        Each signal's weight, and its mean on clean text.
    intercept_ : float
        The score of an average clean text.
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
    >>> finding.flagged, finding.label, finding.corrected_label, finding.repaired_text
    (True, 'ham', 'spam', 'claim your free prize')
    """

    most_texts_attacked = 100
    needs_attacks = False
    repairs_text = _suggests_shares = True
    repairers_: list[Repairer]
    settings_: Settings
    traffic_: Traffic
    presumed_: Floats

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
        super().__setstate__(migrate(state))
        if "reading_" in vars(self) and (
            change := change_in_reading(self.reading_, self.repairers_)
        ):
            warnings.warn(
                f"Disguises are now read otherwise than when this detector's threshold was set: "
                f"{change}. It still works, but its false-positive rate may have moved. Run "
                "recalibrate on recent texts and save it again, or fit again.",
                ReadingChangedWarning,
                stacklevel=2,
            )

    def fit(
        self, X: Any, y: Any = None, groups: Any = None, *, missed: Any = None, cleared: Any = None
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
        missed : collection of str, optional
            Texts that should have been stopped. Each is flagged from now on, as is any text with
            the name that it advertises, in any disguise. It needs `protect`.
        cleared : collection of str, optional
            Texts that were flagged wrongly. Each passes from now on, and its spellings count as
            honest. It needs `protect`.

        Returns
        -------
        self
        """
        return self._fit(X, y, None, groups, **check_judged(missed, cleared))

    def recalibrate(self, X: Any = None, *, fpr: float | None = None) -> Self:
        if X is None:
            return super().recalibrate(fpr=fpr)
        fitted, texts = self._fitted_and_texts(X)
        earlier = self.presumed_
        if self.is_raw_:
            rows = fitted._signal_rows(texts, "Measuring")
            self.presumed_ = self._presumed(rows, self.judge(rows))
        try:
            super().recalibrate(texts[:: self._n_sides], fpr=fpr)
        except Exception:
            self.presumed_ = earlier
            raise
        self.reading_ = record_reading(self.repairers_)
        return self

    def explain(self, X: Any) -> pd.DataFrame:
        """Return what each signal adds to each text's score, compared with average clean text.

        Returns
        -------
        DataFrame
            One row per text, which sums to its `adversarial_score`. The columns are
            ``baseline``; ``low_confidence``, a small margin; ``fragility``, the label yields when
            words are masked; ``repair_flips``, a plausible repair changes the label;
            ``repair_weakens``, one lowers the margin; and, with support models,
            ``support_disagrees``. With `protect`, the four signals are instead
            ``repair_blocks``, a plausible repair moves the text towards a protected label;
            ``padding``, a window of it is blocked; ``resemblance``, it is like blocked traffic; and
            ``disguise``, it has one that is rare here. Each is what it adds to those before it.
        """
        fitted, texts = self._fitted_and_suspects(X)
        signals = fitted._signal_rows(texts, "Explaining")
        parts = np.nan_to_num(signals - self.signal_means_) * self.weights_
        frame = pd.DataFrame(parts, columns=self.signals_)
        is_blocked = np.isnan(signals[:, 0])
        frame.insert(0, "baseline", np.where(is_blocked, self.exempt_score, self.intercept_))
        return frame

    @property
    def exempt_score(self) -> float:
        return self._kind_of_plan.exempt_score

    def adapt_model(self) -> Model:
        self.support_models_ = adapt_supports(self.support_models)
        return as_model(self.model)

    def prepare(self, sample: Sample) -> None:
        check_count(self.max_queries, "max_queries", minimum=1 + len(self.support_models_))
        model, clean = self.model_, list(dict.fromkeys(sample.clean))
        labels = self.map_texts(model.labels, clean, "Predicting")
        self.protected_ = protected_labels(self.protect, model, labels)
        if all(label in self.protected_ for label in labels):
            raise ValueError(
                f"The target gives every clean text a label in protect={self.protect!r}. Protect "
                "the label that attackers want to escape, and fit on texts that pass."
            )
        plan = ProtectPlan if self.protected_ else AnyLabelPlan
        self.plan_, self.reads_logits_ = plan.name, "logits" in model.offers
        self.settings_ = settings = plan.usual_settings(self.reads_logits_)
        self.is_raw_ = sample.is_raw and plan.takes_raw_traffic
        if not self.early_stop:
            open_gates = (1.0,) * len(settings.gate_shares)
            self.settings_ = replace(settings, gate_shares=open_gates, screens=False)
        self.signals_ = [*plan.signals, *["support_disagrees"] * bool(self.support_models_)]
        self.margin_scale_ = 1.0
        if self.reads_logits_:
            margins = np.diff(np.sort(model.logits(clean), axis=1)[:, -2:])
            self.margin_scale_ = settings.usual_margin / float(
                np.clip(np.median(margins), 1e-6, 15)
            )
        self.settings_ = plan.scaled_settings(self.settings_, self.margin_scale_)
        name = self.language_model
        if name == "auto":
            is_wanted = (
                plan.reads_context and not is_light(model) and self.language in ("en", ["en"])
            )
            name = _LANGUAGE_MODEL if is_wanted else None
        self.language_model_ = name
        self.language_model_revision_ = language.commit_of(name) if name else None
        self.support_labels_ = match_supports(self.support_models_, model, sample.clean)

    def own_attacks(self) -> list[dict[str, Any]]:
        return list(self._kind_of_plan.own_attacks) if self.reads_logits_ else []

    def fit_scores(self, sample: Sample, needed: bool) -> Floats:
        self.__dict__.pop("reading_", None)  # workers would check an earlier fit's against the new
        self._check_enough_to_learn(sample)
        finds_padding = self._kind_of_plan.finds_padding
        wishes = read_wishes(self.repairers, self.language, self.vocabulary, finds_padding)
        self.repairers_, self.traffic_ = [], Traffic()
        course = Course(
            self._plan(()), sample, wishes, self.map_texts, self._word_budget(), self.verbose
        )
        lesson = _LEARNERS[self.plan_](course)
        self.repairers_, self.traffic_ = lesson.repairers_in_fit, lesson.traffic
        extended, folds = self.with_attacks(sample)
        self.gates_ = learn_gates(extended, self._signals_at_gate, self.settings_)
        measure = partial(measure_as_new, self._plan(self.gates_), lesson.held_out, self.signals_)
        rows = np.array(self.map_texts(measure, extended.texts, "Measuring"))
        scores = self._learn_in_folds(rows, extended, folds, needed)
        self.presumed_ = self._presumed(rows[: len(scores)], scores)
        self.repairers_, self.reading_ = lesson.repairers, record_reading(lesson.repairers)
        return scores[: len(sample.texts)]

    def measure(self, texts: list[str]) -> Floats:
        plan = self._plan(self.gates_)
        return plan.rows(texts, plan.inquire(texts), self.signals_)

    def learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        passed, settings = ~np.isnan(rows[:, 0]), self.settings_
        rows, y = rows[passed], y[passed]
        self.signal_means_ = rows[y == 0].sum(axis=0) / max(1, np.sum(y == 0))
        self.weights_, self.intercept_ = fit_weights(
            rows - self.signal_means_, y, self.signals_, settings.usual_weights, settings
        )

    def judge(self, rows: Floats) -> Floats:
        scores = ((rows - self.signal_means_) * self.weights_).sum(axis=1) + self.intercept_
        # Only a text that is blocked as it stands has the exempt score.
        exempt = self.exempt_score
        return np.where(np.isnan(scores), exempt, np.maximum(scores, exempt + 1))

    def score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        return [verdict.word_evidence() for verdict in self._plan(self.gates_).inquire(texts)]

    def correct_texts(self, texts: list[str]) -> list[Any]:
        return [verdict.vote() for verdict in self._plan(self.gates_).inquire(texts)]

    def rewrite_texts(self, texts: list[str]) -> list[Rewrite]:
        repairer = next((one for one in self.repairers_ if type(one) is SynonymRepairer), None)
        if repairer is None or self.protected_ or not self.reads_logits_ or not texts:
            return super().rewrite_texts(texts)
        return rewrites(texts, repairer, self.model_, self.margin_scale_, is_light(self.model_))

    def examine_texts(self, texts: list[str], threshold: float) -> list[Finding]:
        plan, model, findings = self._plan(self.gates_), self.model_, []
        verdicts = plan.inquire(texts)
        scores = self.judge(plan.rows(texts, verdicts, self.signals_)).tolist()
        rows = zip(texts, verdicts, scores, model.labels(texts), model.are_cut(texts), strict=True)
        for text, verdict, score, label, cut in rows:
            flagged = score > threshold and not verdict.is_blocked
            found = verdict.explanation() if flagged else Explanation([], label, None)
            finding = Finding(
                text,
                score,
                flagged,
                label,
                corrected_label=found.label,
                suggestions=best_words(verdict.word_evidence() if flagged else {}),
                repairs=found.repairs,
                repaired_text=apply_repairs(text, found.repairs),
                truncated=cut or verdict.is_cut,
                reason=found.reason,
            )
            findings.append(finding)
        return findings

    @property
    def _largest_chunk(self) -> int:  # type: ignore[override]
        return getattr(_PLANS.get(getattr(self, "plan_", "")), "largest_chunk", Plan.largest_chunk)

    @property
    def _kind_of_plan(self) -> type[Plan]:
        if self.plan_ not in _PLANS:
            raise ValueError(f"The plan {self.plan_!r} is from a newer release: upgrade skadvtext.")
        return _PLANS[self.plan_]

    def _signal_rows(self, texts: list[str], description: str) -> Floats:
        rows = self.map_texts(self.measure, texts, description)
        return np.reshape(rows, (len(rows), len(self.signals_)))

    def _word_budget(self) -> int:
        if isinstance(self.max_word_queries, str) and self.max_word_queries == "auto":
            is_local = is_light(self.model_) or "features" in self.model_.core.offers
            return self.settings_.word_queries[not is_local]
        check_count(self.max_word_queries, "max_word_queries", minimum=0)
        return int(self.max_word_queries)

    def _presumed(self, rows: Floats, scores: Floats) -> Floats:
        """Return the presumption against each of `clean_scores_`, which are sorted."""
        if not self.is_raw_:
            return np.empty(0)
        counted = strongest(scores, self._n_sides)
        at_risk = counted[scores[counted] > self.exempt_score]
        return presumption(rows, self.settings_)[at_risk[np.argsort(scores[at_risk])]]

    def _honest_scores(self, fpr: float) -> Floats:
        if not self.is_raw_:
            return self.clean_scores_
        return self.clean_scores_[seem_honest(self.presumed_, fpr, self.settings_)]

    def _plan(self, gates: Sequence[Gate]) -> Plan:
        if self.reads_logits_ and "logits" not in self.model_.offers:
            raise ValueError(
                f"This detector was fitted on scores, but {self.model_!r} gives labels alone. "
                "Pass the same model, or fit again."
            )
        model = self.model_ if self.reads_logits_ else HardLabelAdapter(self.model_)
        model.expect(self.protected_)
        name, budget = self.language_model_, self.max_queries - 1 - len(self.support_models_)
        if self._n_sides > 1:  # one query is kept for the pair with both texts repaired
            budget = max(budget - 1, 0) // self._n_sides
        return self._kind_of_plan(
            model=model,
            supports=list(zip(self.support_models_, self.support_labels_, strict=True)),
            protected=self.protected_,
            budget=budget,
            margin_scale=self.margin_scale_,
            repairers=self.repairers_,
            reader=(name, self.language_model_revision_) if name else None,
            gates=gates,
            settings=self.settings_,
            traffic=self.traffic_,
        )

    def _signals_at_gate(
        self, gates: Sequence[Gate], texts: list[str]
    ) -> list[dict[str, float] | None]:
        return self.map_texts(self._plan(gates).signals_at_next_gate, texts, "Learning")
