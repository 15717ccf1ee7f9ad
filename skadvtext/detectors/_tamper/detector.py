"""This project's own method: in attacked text, the label hangs on a word that is out of place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skadvtext._parameters import check_count
from skadvtext.detectors._base import CorrectsMixin, Sample, SuggestsMixin
from skadvtext.detectors._docs import with_shared_docs
from skadvtext.detectors._supervised import SupervisedDetector
from skadvtext.detectors._support import adapt_supports, match_supports, support_labels
from skadvtext.detectors._tamper.inquiry import SIGNALS, Inquiry
from skadvtext.detectors._tamper.repairs import propose_repairs
from skadvtext.detectors._tamper.weights import fit_weights
from skadvtext.models import EstimatorModel, Model, as_model
from skadvtext.models._base import Floats
from skadvtext.models._rounds import run_in_rounds
from skadvtext.text import Word, _words_within

_LANGUAGE_MODEL = "distilbert/distilgpt2"


@with_shared_docs
class TamperDetector(CorrectsMixin, SuggestsMixin, SupervisedDetector):
    """Flag texts whose label changes when an odd word is put right. For unknown attacks.

    It guesses what each word may have been (another spelling, a commoner synonym), asks the
    target about the most plausible of those repairs, and weighs each answer by that
    plausibility. It needs probabilities or logits, and knows English words.

    It learns from attacks. Given clean text alone, `fit` first attacks it with PWWS and
    DeepWordBug. The scores of `suggest` are shares of the evidence, and add up to 1.

    Parameters
    ----------
    $model
    max_queries : int, default=20
        The most texts asked about for one input, over all models, whatever its length.
    support_models : list of models, default=()
        Other classifiers of the same task. Each takes one query, for its label of the text.
    language_model : "auto", str or None, default="auto"
        A left-to-right language model that judges words in context, in one pass a text. None
        judges by frequency alone. "auto" is distilgpt2, or None for a scikit-learn target.
    $threshold
    $common

    Attributes
    ----------
    weights_ : ndarray
        The weight of each signal; see `explain`.
    signal_means_ : ndarray
        Each signal's mean on clean text.
    intercept_ : float
        The score of an average clean text. Scores are log-odds, for the mix of rows in `fit`.
    language_model_ : str or None
        The language model in use.
    support_models_ : list of HardLabelAdapter
        The support models in use.
    support_labels_ : list of dict
        For each of them, the target's label for each of its own.
    $attributes

    Examples
    --------
    >>> X = [f"The plot is {word}." for word in ("fine", "dull", "warm", "rattling", "xcellent")]
    >>> detector = TamperDetector().fit(X, [0, 0, 0, 1, 1])
    >>> new = ["The acting is superb.", "The acting is sueprb."]
    >>> detector.predict(new).tolist(), detector.suggest(new)[1][0].word
    ([0, 1], 'sueprb')
    """

    _most_texts_attacked = 100

    def __init__(
        self,
        model: Any = None,
        *,
        max_queries: int = 20,
        support_models: Sequence[Any] = (),
        language_model: str | None = "auto",
        threshold: float | str = "auto",
        fpr: float | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.max_queries = max_queries
        self.support_models = support_models
        self.language_model = language_model
        self.threshold = threshold
        self.fpr = fpr
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def explain(self, X: Any) -> pd.DataFrame:
        """Return what each signal adds to each text's score, compared with average clean text.

        Returns
        -------
        DataFrame
            One row per text, which sums to its `adversarial_score`. The columns are
            ``baseline``, the same for all; ``low_confidence``, a small margin; ``fragility``,
            the label yields when words are masked; ``repair_flips``, a plausible repair changes
            the label; ``repair_weakens``, one lowers the margin; and, with support models,
            ``support_disagrees``.
        """
        rows = self._map(self._measure, self._check(X), "Explaining")
        names = [*SIGNALS, "support_disagrees"][: len(self.weights_)]
        signals = np.reshape(rows, (len(rows), len(names)))
        frame = pd.DataFrame((signals - self.signal_means_) * self.weights_, columns=names)
        frame.insert(0, "baseline", self.intercept_)
        return frame

    def _adapt(self) -> Model:
        self.support_models_ = adapt_supports(self.support_models)
        return as_model(self.model)

    def _prepare(self, sample: Sample) -> None:
        check_count(self.max_queries, "max_queries", minimum=1 + len(self.support_models_))
        self.language_model_ = self.language_model
        if self.language_model == "auto":
            is_light = isinstance(self.model_, EstimatorModel)
            self.language_model_ = None if is_light else _LANGUAGE_MODEL
        self.support_labels_ = match_supports(self.support_models_, self.model_, sample.clean)

    def _own_attacks(self) -> list[dict[str, Any]]:
        return [
            {"attack": ["pwws", "deepwordbug"]},
            {"attack": "deepwordbug", "min_confidence": 0.9},
        ]

    def _measure(self, texts: list[str]) -> Floats:
        inquiries = self._inquire(texts)
        signals = np.array([inquiry.signals() for inquiry in inquiries])
        if not self.support_models_:
            return signals
        own = self.model_._labels_of(np.array([inquiry.logits for inquiry in inquiries]))
        disagreements = [
            [one != other for one, other in zip(theirs, own, strict=True)]
            for support in zip(self.support_models_, self.support_labels_, strict=True)
            for theirs in [support_labels(*support, self.model_, texts)]
        ]
        return np.column_stack([signals, np.mean(disagreements, axis=0)])

    def _learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        self.signal_means_ = rows[y == 0].mean(axis=0)
        self.weights_, self.intercept_ = fit_weights(rows - self.signal_means_, y)

    def _judge(self, rows: Floats) -> Floats:
        return ((rows - self.signal_means_) * self.weights_).sum(axis=1) + self.intercept_

    def _score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        return [inquiry.word_evidence() for inquiry in self._inquire(texts)]

    def _correct(self, texts: list[str]) -> list[Any]:
        return self.model_._labels_of(
            np.array([one.class_evidence() for one in self._inquire(texts)])
        )

    def _inquire(self, texts: list[str]) -> list[Inquiry]:
        model, budget = self.model_, self.max_queries - 1 - len(self.support_models_)
        windows = zip(texts, model._windows(texts), strict=True)
        words = [list(_words_within(text, *window)) for text, window in windows]
        repairs = propose_repairs(texts, words, budget, self.language_model_, model._unknown_token)
        inquiries = list(map(Inquiry, texts, words, repairs))
        run_in_rounds((one.ask(budget, model._unknown_token) for one in inquiries), model._logits)
        return inquiries
