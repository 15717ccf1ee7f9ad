"""FGWS (Mozes et al., 2021): ``max(0, p_y(x) - p_y(x'))``, with rare words replaced in x'."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.metrics import precision_recall_curve

from skadvtext._utils.parameters import check_number
from skadvtext.detectors._protocol import (
    CorrectsMixin,
    Sample,
    SuggestsMixin,
    assign_folds,
    with_shared_docs,
)
from skadvtext.models import Floats, Variants, edits_of
from skadvtext.perturb import as_perturbation, count_words, log_frequency, percentile
from skadvtext.text import EditedText, Word

_DELTAS = range(0, 101, 10)
_DELTA_WITHOUT_ATTACKS = 90


@with_shared_docs
class FGWSDetector(CorrectsMixin, SuggestsMixin):
    """Flag texts whose label weakens when rare words give way to commoner synonyms.

    Needs probabilities, and two queries per text. `suggest` gives the replaced words, by how
    much commoner their replacement is; `correct` gives the label of the rewritten text.

    Parameters
    ----------
    $model
    corpus : collection of str, or mapping of word to count, optional
        Where word frequencies come from, ideally the target's training texts. By default,
        general English from wordfreq.
    delta : "auto" or float, default="auto"
        A word is rare below this percentile of the vocabulary. "auto" takes the best F1 among
        0, 10, ..., 100, or 90 if `fit` sees no attacks.
    auxiliary : as for :class:`CheckHardDetector`, default="pwws"
        Where synonyms come from. The default is WordNet, which needs no download. The paper's
        is ``[WordNetSynonyms(), EmbeddingNeighbors()]``.
    $threshold
    $common

    Attributes
    ----------
    delta_ : float
        The percentile in use.
    log_frequencies_ : dict or None
        What was counted in `corpus`.
    $attributes

    References
    ----------
    Mozes et al. (2021), "Frequency-Guided Word Substitutions for Detecting Textual Adversarial
    Examples".

    Examples
    --------
    >>> X = ["The acting is astounding.", "The acting is dumbfounding."]
    >>> FGWSDetector(delta=10).fit(X, [0, 1]).suggest(X[1:])[0][0].word
    'dumbfounding'
    """

    highest_score = 1.0

    def __init__(
        self,
        model: Any = None,
        *,
        corpus: Any = None,
        delta: float | str = "auto",
        auxiliary: Any = "pwws",
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.corpus = corpus
        self.delta = delta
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
        if self.delta != "auto":
            check_number(self.delta, "delta", "[0, 100]")
        as_perturbation(self.auxiliary)
        self.log_frequencies_ = count_words(self.corpus)
        self.delta_ = float(_DELTA_WITHOUT_ATTACKS if self.delta == "auto" else self.delta)

    def fit_scores(self, sample: Sample, needed: bool) -> Floats:
        if self.delta != "auto" or not sample.y.any():
            return super().fit_scores(sample, needed)
        table = np.array(self.map_texts(self._score_at_every_delta, sample.texts, "Scoring"))
        self.delta_ = float(_DELTAS[_best_column(table, sample.y)])
        folds, scores = assign_folds(sample, self.seed_), np.empty(len(table))
        for held_out in (folds == fold for fold in np.unique(folds)):
            learnable = sample.y[~held_out].any()
            rows = ~held_out if learnable else np.full(len(table), True)
            scores[held_out] = table[held_out, _best_column(table[rows], sample.y[rows])]
        return scores

    def _score_at_every_delta(self, texts: list[str]) -> Floats:
        return np.column_stack([self._drop(texts, delta) for delta in _DELTAS])

    def score_texts(self, texts: list[str]) -> Floats:
        return self._drop(texts, self.delta_)

    def _drop(self, texts: list[str], delta: float) -> Floats:
        both = Variants.unedited(texts) + self._variants(texts, delta)
        before, after = np.split(softmax(self.model_.variant_logits(both), axis=1), 2)
        return np.maximum(0, (before - after)[np.arange(len(texts)), before.argmax(axis=1)])

    def correct_texts(self, texts: list[str]) -> list[Any]:
        return self.model_.variant_labels(self._variants(texts, self.delta_)).tolist()

    def score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        frequency = self._frequency
        return [
            {word: frequency(new) - frequency(word.text) for word, new in edited.edits.items()}
            for edited in self._rewrite(texts, self.delta_)
        ]

    def _variants(self, texts: list[str], delta: float) -> Variants:
        return Variants.of(
            [(one.original, edits_of(one.edits)) for one in self._rewrite(texts, delta)]
        )

    def _rewrite(self, texts: list[str], delta: float) -> list[EditedText]:
        auxiliary, frequency = as_perturbation(self.auxiliary), self._frequency
        rare_below, rewritten = percentile(self.log_frequencies_, delta), []
        for text, window in zip(texts, self.model_.windows(texts), strict=True):
            rare = [
                w
                for w in auxiliary.changeable_words(text, window)
                if frequency(w.text) < rare_below
            ]
            options = auxiliary.options(text, rare, self.seed_).items()
            best = {word: max([word.text, *synonyms], key=frequency) for word, synonyms in options}
            edits = {word: new for word, new in best.items() if new != word.text}
            rewritten.append(EditedText(text, edits))
        return rewritten

    def _frequency(self, word: str) -> float:
        return log_frequency(word, self.log_frequencies_)


def _best_column(table: Floats, y: NDArray[np.int_]) -> int:
    curves = (precision_recall_curve(y, scores)[:2] for scores in table.T)
    return int(np.argmax([np.max(p * r / np.maximum(p + r, 1e-12)) for p, r in curves]))
