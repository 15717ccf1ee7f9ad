"""VoteTRANS (Nguyen-Son et al., 2023): flag a text if one word's variants vote its label down."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skadvtext.detectors._protocol import (
    ProbedWords,
    Sample,
    SuggestsMixin,
    adapt_supports,
    match_supports,
    support_labels,
    with_shared_docs,
)
from skadvtext.models import HardLabelAdapter, Model, Variants
from skadvtext.perturb import as_perturbation
from skadvtext.text import Word

# The paper flags a tied vote, so a tie must be above 0.
_FOR_A_TIE = 1e-6


@with_shared_docs
class VoteTransDetector(SuggestsMixin):
    """Flag the texts whose label loses the vote of one word's variants. Needs hard labels alone.

    Each word is replaced in turn by each of its candidates, and the target and the support models
    vote on those variants. A word's score is the strongest other label's lead over the text's own,
    as a share of the votes. A text has its highest word's score, or -1 if no word has a variant.

    ``threshold=0`` is the paper's rule, which needs no training. Every word is probed, as by
    default in the authors' code.

    Parameters
    ----------
    $model
    auxiliary : str, Perturbation, Candidates, mapping, function or list, default="pwws"
        Where variants come from, as in :class:`CheckHardDetector`.
    support_models : list of models, default=()
        Other classifiers of the same task, which vote too.
    $threshold
    $common

    Attributes
    ----------
    $attributes

    References
    ----------
    Nguyen-Son et al. (2023), "VoteTRANS: Detecting Adversarial Text without Training by Voting on
    Hard Labels of Transformations", Algorithm 1.

    Examples
    --------
    >>> X = ["The plot is wonderful.", "The plot is rattling."]
    >>> VoteTransDetector(threshold=0).fit(X).predict(X).tolist()
    [0, 1]
    """

    highest_score = 1 + _FOR_A_TIE

    def __init__(
        self,
        model: Any = None,
        *,
        auxiliary: Any = "pwws",
        support_models: Sequence[Any] = (),
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.auxiliary = auxiliary
        self.support_models = support_models
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def adapt_model(self) -> Model:
        self.support_models_ = adapt_supports(self.support_models)
        return HardLabelAdapter(self.model)

    def prepare(self, sample: Sample) -> None:
        as_perturbation(self.auxiliary)
        self.support_labels_ = match_supports(self.support_models_, self.model_, sample.clean)

    def score_texts(self, texts: list[str]) -> list[float]:
        return [max(leads.values(), default=-1.0) for leads in self.score_words(texts)]

    def score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        auxiliary, target = as_perturbation(self.auxiliary), self.model_
        options = (
            auxiliary.options(text, auxiliary.changeable_words(text, window), self.seed_)
            for text, window in zip(texts, target.windows(texts), strict=True)
        )
        words = ProbedWords(texts, [[one for one in own.items() if one[1]] for own in options])
        variants, supports = words.all_variants(), self.support_models_
        labels = [target.variant_labels(Variants.unedited(texts) + variants)]
        for support, matches in zip(supports, self.support_labels_, strict=True):
            labels.append(np.array(support_labels(support, matches, target, variants), object))
        columns, classes = pd.factorize(np.concatenate(labels))
        own, cast = np.split(columns, [len(texts)])
        places = np.arange(len(words.rows))
        votes = np.zeros((len(places), len(classes)))
        np.add.at(votes, (np.tile(np.repeat(places, words.counts), len(labels)), cast), 1)
        is_own = np.arange(len(classes)) == own[words.rows, None]
        leads = (votes * ~is_own).max(axis=1, initial=0) - votes[is_own]
        return words.by_text(leads / votes.sum(axis=1) + _FOR_A_TIE)
