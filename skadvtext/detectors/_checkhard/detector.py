"""CheckHARD (Nguyen-Son et al., 2022): the largest share of one word's variants that flip."""

from __future__ import annotations

import random
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from skadvtext._utils.parameters import ceil_share, check_count, check_number
from skadvtext._utils.seeds import seed_from
from skadvtext.detectors._checkhard.flip_rates import FlipRates
from skadvtext.detectors._protocol import (
    CorrectsMixin,
    Sample,
    SuggestsMixin,
    adapt_supports,
    match_supports,
    support_labels,
    with_shared_docs,
)
from skadvtext.models import Floats, HardLabelAdapter, Model, Task, known_classes, run_in_rounds
from skadvtext.perturb import Perturbation, as_perturbation
from skadvtext.text import Word

_LONG = 4000  # characters


@with_shared_docs
class CheckHardDetector(CorrectsMixin, SuggestsMixin):
    """Flag the texts whose label hangs on one word. Needs hard labels alone.

    Each word is replaced in turn by each of its candidates. Its R is the share of the labels
    for those variants, from the target and the support models, that differ from the target's
    label for the text. The score is the largest R. Querying stops as soon as the answer is
    certain, so `predict` costs less than `decision_function`.

    Parameters
    ----------
    $model
    lambda_adv : "auto" or float, default="auto"
        The threshold: a text is flagged if some word's R is higher. "auto" lets `fit` choose.
    tau : float, default=1.0
        Probe this share of the words that have a variant, rounded up, chosen at random.
        `max_queries` gets more accuracy from the same cost.
    auxiliary : str, Perturbation, Candidates, mapping, function or list, default="pwws"
        Where variants come from: an attack's name, a :mod:`skadvtext.perturb` object, or a
        word's replacements. A list pools its members.
    support_models : list of models, default=()
        Other classifiers of the same task. They serve detection and correction, not `suggest`.
    max_queries : int, optional
        The most texts asked about for one input, over all models, cache hits included. They go
        to the words that flip most, and the score becomes an estimate.
    $common

    Attributes
    ----------
    support_models_ : list of HardLabelAdapter
        The support models in use.
    support_labels_ : list of dict
        For each of them, the target's label for each of its own.
    $attributes

    References
    ----------
    Nguyen-Son et al. (2022), "CheckHARD: Checking Hard Labels for Adversarial Text Detection,
    Prediction Correction, and Perturbed Word Suggestion", Algorithm 1.

    Examples
    --------
    >>> X = ["The plot is wonderful.", "The plot is rattling."]
    >>> detector = CheckHardDetector().fit(X, [0, 1])
    >>> detector.predict(X).tolist()
    [0, 1]
    >>> detector.suggest(X[1:])[0][0].word, detector.correct(X[1:]).tolist()
    ('rattling', [1])
    """

    _threshold_parameter = "lambda_adv"
    highest_score = 1.0

    def __init__(
        self,
        model: Any = None,
        *,
        lambda_adv: float | str = "auto",
        tau: float = 1.0,
        auxiliary: Any = "pwws",
        support_models: Sequence[Any] = (),
        max_queries: int | None = None,
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.lambda_adv = lambda_adv
        self.tau = tau
        self.auxiliary = auxiliary
        self.support_models = support_models
        self.max_queries = max_queries
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def adapt_model(self) -> Model:
        self.support_models_ = adapt_supports(self.support_models)
        return HardLabelAdapter(self.model)

    def prepare(self, sample: Sample) -> None:
        check_number(self.tau, "tau", "(0, 1]")
        if not isinstance(self.lambda_adv, str):
            check_number(self.lambda_adv, "lambda_adv", "[0, 1]")
        if self.max_queries is not None:  # the text itself, and one variant for every model
            least = 1 + (1 + len(self.support_models_)) * self.n_sides
            check_count(self.max_queries, "max_queries", minimum=least)
        as_perturbation(self.auxiliary)
        self.support_labels_ = match_supports(self.support_models_, self.model_, sample.clean)

    def score_texts(self, texts: list[str]) -> Floats:
        probed = self._probe(texts, FlipRates.ask_until_settled, score_only=True)
        return np.array([rates.estimate() for rates in probed])

    def flag_texts(self, texts: list[str], threshold: float) -> list[bool]:
        if self.max_queries is not None:
            return (self.score_texts(texts) > threshold).tolist()
        settle = partial(FlipRates.ask_until_settled, threshold=threshold)
        return [rates.best > threshold for rates in self._probe(texts, settle)]

    def score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        return [
            {tally.word: tally.estimate() for tally in rates.tallies if tally.asked}
            for rates in self._probe(texts, FlipRates.ask_all, supported=False)
        ]

    def correct_texts(self, texts: list[str]) -> list[Any]:
        ask: Callable[[FlipRates], Task[None]] = FlipRates.ask_all
        if self.model_.classes_ is not None and len(self.model_.classes_) == 2:
            ask = partial(FlipRates.ask_until_settled, threshold=0.0)  # one flip decides the vote
        return [
            max(known_classes(self.model_, rates.votes), key=rates.votes.__getitem__)
            if rates.votes
            else rates.label
            for rates in self._probe(texts, ask)
        ]

    def backing(self, texts: list[str]) -> list[int]:
        probed = self._probe(texts, FlipRates.ask_while_all_flip, score_only=True)
        return [rates.backing() for rates in probed]

    def _probe(
        self,
        texts: list[str],
        ask: Callable[[FlipRates], Task[None]],
        *,
        supported: bool = True,
        score_only: bool = False,
    ) -> list[FlipRates]:
        """Query each text's variants in the way that `ask` says, or as the budget allows."""
        n_models = 1 + supported * len(self.support_models_)
        if self.max_queries is not None:
            budget = (self.max_queries - 1) // (n_models * self.n_sides)
            ask = partial(FlipRates.ask_within, budget=budget, score_only=score_only)
        elif (longest := max((b - a for a, b in self.model_.windows(texts)), default=0)) > _LONG:
            warnings.warn(
                f"Exact CheckHARD asks about every variant of every word, so its time is quadratic "
                f"in a text's length, and one text has {longest:,} characters. Set max_queries.",
                stacklevel=2,
            )
        labels = self.model_.labels(texts)
        probed = [
            FlipRates(text, label, options, n_models)
            for text, label, options in zip(texts, labels, self._chosen_words(texts), strict=True)
        ]
        run_in_rounds(map(ask, probed), self._all_labels if n_models > 1 else self.model_.labels)
        return probed

    def _chosen_words(self, texts: list[str]) -> list[list[tuple[Word, Any]]]:
        auxiliary, chosen = as_perturbation(self.auxiliary), []
        for text, window in zip(texts, self.model_.windows(texts), strict=True):
            changeable = self._options(auxiliary, text, auxiliary.changeable_words(text, window))
            if self.tau < 1:
                random.Random(seed_from(self.seed_, text)).shuffle(changeable)
                changeable = changeable[: max(1, ceil_share(self.tau, len(changeable)))]
            chosen.append(changeable)
        return chosen

    def _options(self, auxiliary: Perturbation, text: str, words: list[Word]) -> list[Any]:
        """Pair words with their options: under a budget, iterators that check as they go."""
        if self.max_queries is None:
            return [pair for pair in auxiliary.options(text, words, self.seed_).items() if pair[1]]
        lazy = [(word, auxiliary.options_one_by_one(text, word, self.seed_)) for word in words]
        if self.tau == 1:
            return lazy
        return [(word, chain([first], rest)) for word, rest in lazy for first in islice(rest, 1)]

    def _all_labels(self, texts: list[str]) -> list[tuple[Any, ...]]:
        supports = zip(self.support_models_, self.support_labels_, strict=True)
        others = [support_labels(*support, self.model_, texts) for support in supports]
        return list(zip(self.model_.labels(texts), *others, strict=True))
