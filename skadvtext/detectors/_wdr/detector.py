"""WDR (Mosca et al., 2022): trees over the sorted logit margins with each word unknown."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_count
from skadvtext.detectors._protocol import Sample, SupervisedDetector, margins, with_shared_docs
from skadvtext.detectors._wdr.trees import fit_trees, run_trees
from skadvtext.models import Floats, ask_streamed
from skadvtext.text import EditedText, words_within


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
        windows = self.model_.windows(texts)
        rows = np.empty((len(texts), self.n_margins))
        replies = ask_streamed(map(self._probes, texts, windows), self.model_.logits)
        for row, logits in zip(rows, map(np.array, replies), strict=True):
            own, *others = margins(logits, int(logits[0].argmax()))
            row[:] = own
            row[: len(others)] = sorted(others)[: self.n_margins]
        return rows

    def _probes(self, text: str, window: tuple[int, int]) -> Iterator[str]:
        yield text
        unknown = self.model_.unknown_token
        yield from (EditedText(text, {word: unknown}).text for word in words_within(text, *window))

    def learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        self.trees_ = fit_trees(rows, y, self.seed_)

    def judge(self, rows: Floats) -> Floats:
        return run_trees(self.trees_, rows)
