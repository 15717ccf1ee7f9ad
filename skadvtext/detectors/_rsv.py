"""RS&V (Wang et al., 2022): ``1 - mean p_y`` over copies with random synonyms."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import chain
from typing import Any

from skadvtext._utils.parameters import ceil_share, check_count, check_number
from skadvtext._utils.seeds import seed_from
from skadvtext.detectors._protocol import (
    CorrectsMixin,
    Sample,
    mean_probabilities,
    share_against,
    with_shared_docs,
)
from skadvtext.models import Floats, Variant
from skadvtext.perturb import as_perturbation, count_words, log_frequency, percentile
from skadvtext.text import words_within

_SPARED_PERCENTILE = 98


@with_shared_docs
class RSVDetector(CorrectsMixin):
    """Flag texts whose label doesn't survive random synonyms. Needs probabilities.

    It asks ``n_copies + 1`` queries per text. `correct` gives the class with the highest mean
    probability over the copies. Stop words and the commonest 2% of the vocabulary are spared.

    Unlike the authors' code, which adds six counter-fitted neighbours a word, it takes its synonyms
    from WordNet alone by default, and its frequencies from general English.

    Parameters
    ----------
    $model
    n_copies : int, default=25
        Copies that vote.
    rate : float, default=0.6
        The share of positions drawn in each copy.
    corpus : collection of str, or mapping of word to count, optional
        Where word frequencies come from, ideally the target's training texts. By default,
        general English from wordfreq.
    auxiliary : as for :class:`CheckHardDetector`, default="pwws"
        Where synonyms come from.
    $threshold
    $common

    Attributes
    ----------
    log_frequencies_ : dict or None
        What was counted in `corpus`.
    $attributes

    References
    ----------
    Wang et al. (2022), "Detecting Textual Adversarial Examples through Randomized Substitution
    and Vote".

    Examples
    --------
    >>> X = ["The acting is great.", "The acting is dumbfounding."]
    >>> RSVDetector().fit(X, [0, 1]).predict(X).tolist()
    [0, 1]
    """

    highest_score = 1.0

    def __init__(
        self,
        model: Any = None,
        *,
        n_copies: int = 25,
        rate: float = 0.6,
        corpus: Any = None,
        auxiliary: Any = "pwws",
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.n_copies = n_copies
        self.rate = rate
        self.corpus = corpus
        self.auxiliary = auxiliary
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    @property
    def needs(self) -> str:
        return "logits"

    def prepare(self, sample: Sample) -> None:
        check_count(self.n_copies, "n_copies")
        check_number(self.rate, "rate", "(0, 1]")
        as_perturbation(self.auxiliary)
        self.log_frequencies_ = count_words(self.corpus)

    def score_texts(self, texts: list[str]) -> Floats:
        return share_against(self._vote(texts), self.model_.logits(texts))

    def correct_texts(self, texts: list[str]) -> list[Any]:
        return self.model_.labels_of(self._vote(texts))

    def _vote(self, texts: list[str]) -> Floats:
        spared_above = percentile(self.log_frequencies_, _SPARED_PERCENTILE)
        windows = zip(texts, self.model_.windows(texts), strict=True)
        copies = (self._copies(text, window, spared_above) for text, window in windows)
        return mean_probabilities(
            self.model_.variant_logits(chain.from_iterable(copies)), len(texts)
        )

    def _copies(self, text: str, window: tuple[int, int], spared_above: float) -> Iterator[Variant]:
        auxiliary, words = as_perturbation(self.auxiliary), list(words_within(text, *window))
        changeable = [
            word
            for word in auxiliary.changeable_words(text, window)
            if log_frequency(word.text, self.log_frequencies_) <= spared_above
        ]
        options = auxiliary.options(text, changeable, self.seed_)
        rng, n_drawn = random.Random(seed_from(self.seed_, text)), ceil_share(self.rate, len(words))
        places = [(word.start, word.end, options.get(word)) for word in words]
        for _ in range(self.n_copies):
            drawn = rng.sample(places, n_drawn)
            yield (
                text,
                tuple(sorted((start, end, rng.choice(own)) for start, end, own in drawn if own)),
            )
