"""MLMD (Zhang et al., 2023): the share of a masked language model's fills that change the label."""

from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np

from skadvtext._utils.parameters import check_count
from skadvtext._utils.ragged import bounds_of, row_sums
from skadvtext.detectors._protocol import ProbedWords, Sample, SuggestsMixin, with_shared_docs
from skadvtext.models import HardLabelAdapter, Model, Variants, language
from skadvtext.text import Word, words_within

_MOST_WORDS = 512  # as in the authors' code
# So many characters on each side of a gap fill the language model's window.
_CONTEXT = 1200


@with_shared_docs
class MLMDDetector(SuggestsMixin):
    """Flag the texts whose label changes when a language model fills their words in again.

    Each word is masked in turn, and replaced by the likeliest fills, which may include the word
    itself. The score is the share of those variants that get another label. It needs hard labels
    alone, but a pass of the language model for each word.

    The authors' code also masks punctuation, and takes pieces of words as fills. This takes words
    alone, and has their classifier by threshold, not their trained one.

    Parameters
    ----------
    $model
    language_model : str or path, default="FacebookAI/roberta-base"
        A masked language model, on the hub or in a folder.
    n_fills : int, default=3
        The fills of each word.
    $threshold
    $common

    Attributes
    ----------
    $attributes

    References
    ----------
    Zhang et al. (2023), "Masked Language Model Based Textual Adversarial Example Detection".

    Examples
    --------
    >>> X = ["A wonderful film, and great fun.", "The plot is rattling."]
    >>> detector = MLMDDetector(language_model="distilbert/distilbert-base-uncased")
    >>> detector.fit(X, [0, 1]).predict(X).tolist()
    [0, 1]
    """

    highest_score = 1.0

    def __init__(
        self,
        model: Any = None,
        *,
        language_model: Any = "FacebookAI/roberta-base",
        n_fills: int = 3,
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.language_model = language_model
        self.n_fills = n_fills
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def adapt_model(self) -> Model:
        return HardLabelAdapter(self.model)

    def prepare(self, sample: Sample) -> None:
        check_count(self.n_fills, "n_fills")
        self.language_model_revision_ = language.commit_of(str(self.language_model))

    def score_texts(self, texts: list[str]) -> list[float]:
        return [sum(own.values()) / max(len(own), 1) for own in self.score_words(texts)]

    def score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        found = [
            list(islice(words_within(text, *window), _MOST_WORDS))
            for text, window in zip(texts, self.model_.windows(texts), strict=True)
        ]
        gaps = (
            (text[max(0, word.start - _CONTEXT) : word.start], text[word.end : word.end + _CONTEXT])
            for text, own in zip(texts, found, strict=True)
            for word in own
        )
        name, revision = self.language_model, self.language_model_revision_
        fills = language.fills(name, gaps, self.n_fills, revision)
        words = ProbedWords(texts, [[(word, next(fills)) for word in own] for own in found])
        variants = words.all_variants()
        answers = self.model_.variant_labels(Variants.unedited(texts) + variants)
        own, given = np.split(answers, [len(texts)])
        flips = row_sums(given != own[variants.rows], bounds_of(words.counts))
        return words.by_text(flips / words.counts)
