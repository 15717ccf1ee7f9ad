"""CheckHARD (Nguyen-Son et al., 2022): the largest share of one word's variants that flip."""

from __future__ import annotations

import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from skadvtext._utils.parameters import ceil_share, check_count, check_number
from skadvtext._utils.seeds import seed_from
from skadvtext.detectors._checkhard.flip_rates import FlipRates
from skadvtext.detectors._protocol import (
    Chosen,
    CorrectsMixin,
    ProbedWords,
    Sample,
    SuggestsMixin,
    adapt_supports,
    match_supports,
    with_shared_docs,
)
from skadvtext.models import Floats, HardLabelAdapter, Model, known_classes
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
        return self._probe(texts, FlipRates.ask_until_settled, score_only=True).scores()

    def flag_texts(self, texts: list[str], threshold: float) -> list[bool]:
        if self.max_queries is not None:
            return (self.score_texts(texts) > threshold).tolist()
        settle = partial(FlipRates.ask_until_settled, threshold=threshold)
        return (self._probe(texts, settle).best > threshold).tolist()

    def score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        return self._probe(texts, FlipRates.ask_all, supported=False).by_word()

    def correct_texts(self, texts: list[str]) -> list[Any]:
        ask: Callable[[FlipRates], None] = FlipRates.ask_all
        if self.model_.classes_ is not None and len(self.model_.classes_) == 2:
            ask = partial(FlipRates.ask_until_settled, threshold=0.0)  # one flip decides the vote
        rates = self._probe(texts, ask)
        return [
            max(known_classes(self.model_, votes), key=votes.__getitem__) if votes else label
            for label, votes in zip(rates.labels, rates.votes(), strict=True)
        ]

    def backing(self, texts: list[str]) -> list[int]:
        return self._probe(texts, FlipRates.ask_while_all_flip, score_only=True).backing().tolist()

    def _probe(
        self,
        texts: list[str],
        ask: Callable[[FlipRates], None],
        *,
        supported: bool = True,
        score_only: bool = False,
    ) -> FlipRates:
        """Query the texts' variants in the way that `ask` says, or as the budget allows."""
        supports = [*zip(self.support_models_, self.support_labels_, strict=True)] * supported
        windows = self.model_.windows(texts)
        if self.max_queries is not None:
            budget = (self.max_queries - 1) // ((1 + len(supports)) * self.n_sides)
            ask = partial(FlipRates.ask_within, budget=budget, score_only=score_only)
        elif (longest := max((end - start for start, end in windows), default=0)) > _LONG:
            warnings.warn(
                f"Exact CheckHARD asks about every variant of every word, so its time is quadratic "
                f"in a text's length, and one text has {longest:,} characters. Set max_queries.",
                stacklevel=2,
            )
        choose = partial(self._chosen_words, as_perturbation(self.auxiliary))
        rates = FlipRates(
            ProbedWords(texts, list(map(choose, texts, windows))), self.model_, supports
        )
        ask(rates)
        return rates

    def _chosen_words(self, auxiliary: Perturbation, text: str, window: tuple[int, int]) -> Chosen:
        """Pair words with their options: under a budget, iterators that find them as they go."""
        words = auxiliary.changeable_words(text, window)
        chosen: Chosen
        if self.max_queries is None:
            chosen = [one for one in auxiliary.options(text, words, self.seed_).items() if one[1]]
        else:
            lazy = [(word, auxiliary.options_in_steps(text, word, self.seed_)) for word in words]
            chosen = list(lazy if self.tau == 1 else _with_an_option(lazy))
        if self.tau == 1:
            return chosen
        random.Random(seed_from(self.seed_, text)).shuffle(chosen)
        return chosen[: max(1, ceil_share(self.tau, len(chosen)))]


def _with_an_option(
    lazy: list[tuple[Word, Iterator[list[str]]]],
) -> Iterator[tuple[Word, Iterator[list[str]]]]:
    for word, steps in lazy:
        if first := next(filter(None, steps), None):
            yield word, chain([first], steps)
