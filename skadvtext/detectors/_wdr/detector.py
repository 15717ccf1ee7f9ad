"""WDR (Mosca et al., 2022): trees over the sorted logit margins with each word unknown."""

from __future__ import annotations

from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_count
from skadvtext._utils.ragged import lengths_of, ranges
from skadvtext.detectors._protocol import Sample, SupervisedDetector, margins, with_shared_docs
from skadvtext.detectors._wdr.trees import fit_trees, run_trees
from skadvtext.models import Floats, Variants
from skadvtext.text import word_spans


@with_shared_docs
class WDRDetector(SupervisedDetector):
    """Learn how attacked text reacts to losing each word. Needs logits, and a query a word.

    It learns from attacks. Given clean text alone, `fit` first attacks it with PWWS.

    Unlike the paper, which gives XGBoost every word's margin, it gives scikit-learn's gradient
    boosting the `n_margins` lowest.

    Parameters
    ----------
    $model
    n_margins : int, default=16
        How many of the lowest margins the trees see. A shorter text repeats its own margin.
    $threshold
    $common

    Attributes
    ----------
    trees_ : dict of ndarray
        Gradient-boosted trees, whose log-odds are the score.
    $attributes

    References
    ----------
    Mosca et al. (2022), "That Is a Suspicious Reaction!": Interpreting Logits Variation to
    Detect NLP Adversarial Attacks.

    Examples
    --------
    >>> X = ["A fine film.", "A dull film.", "A warm film.", "A rattling film.", "A tiring film."]
    >>> WDRDetector().fit(X, [0, 0, 0, 1, 1]).predict(X).shape
    (5,)
    """

    def __init__(
        self,
        model: Any = None,
        *,
        n_margins: int = 16,
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.n_margins = n_margins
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
        check_count(self.n_margins, "n_margins")

    def measure(self, texts: list[str]) -> Floats:
        model, windows = self.model_, zip(texts, self.model_.windows(texts), strict=True)
        spans = [word_spans(text, *window) for text, window in windows]
        counts, (starts, ends) = lengths_of(spans), np.concatenate(spans).T
        owners = np.repeat(np.arange(len(texts)), counts)
        probes = Variants.one_edit_each(texts, owners, starts, ends, repeat(model.unknown_token))
        logits = model.variant_logits(Variants.unedited(texts) + probes)
        columns = logits[: len(texts)].argmax(axis=1)
        own, others = np.split(margins(logits, np.append(columns, columns[owners])), [len(texts)])
        ranks = ranges(np.zeros_like(counts), counts)
        is_low, rows = ranks < self.n_margins, np.tile(own[:, None], self.n_margins)
        rows[owners[is_low], ranks[is_low]] = others[np.lexsort((others, owners))][is_low]
        return rows

    def learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        self.trees_ = fit_trees(rows, y, self.seed_)

    def judge(self, rows: Floats) -> Floats:
        return run_trees(self.trees_, rows)
