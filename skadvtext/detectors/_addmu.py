"""ADDMU (Yin et al., 2022): ``-(ln q_data + ln q_model)``, from p-values against clean text."""

from __future__ import annotations

import random
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.parameters import ceil_share, check_count
from skadvtext._utils.seeds import seed_from
from skadvtext.detectors._protocol import (
    LearnedDetector,
    Sample,
    mean_probabilities,
    share_against,
    with_shared_docs,
)
from skadvtext.models import Floats, Variant, edits_of
from skadvtext.text import words_within

_MASK_RATES = (0.1, 0.2, 0.3, 0.4)
_DROPOUT_RATE, _DROPOUT_PASSES, _DROPOUT_MASK_RATES = 0.2, 10, (0.1,) * 10


def upper_tail(values: Floats, sorted_clean: Floats) -> Floats:
    """Return the share of clean values that are as high, counting the value itself."""
    as_high = len(sorted_clean) - np.searchsorted(sorted_clean, values)
    return (1 + as_high) / (1 + len(sorted_clean))


@with_shared_docs
class ADDMUDetector(LearnedDetector):
    """Flag texts whose label is unusually uncertain under masking and under dropout.

    Data uncertainty is the mean of ``1 - p_y`` over copies with 10% to 40% of the words masked.
    Model uncertainty is the variance of the probabilities over 10 passes with dropout, on each
    of 10 masked copies. The defaults ask up to 201 queries per text, as the paper does.
    The project's benchmarks use 20 copies where the paper has 100.

    Parameters
    ----------
    $model
    n_copies : int, default=100
        Masked copies for data uncertainty.
    model_uncertainty : "auto" or bool, default="auto"
        It needs a transformer; "auto" uses it for one. The other half needs only probabilities.
    $threshold
    $common

    Attributes
    ----------
    model_uncertainty_ : bool
        Whether model uncertainty is in use.
    clean_uncertainties_ : ndarray of shape (1 or 2, n_clean)
        The sorted uncertainties of the clean texts.
    $attributes

    References
    ----------
    Yin et al. (2022), "ADDMU: Detection of Far-Boundary Adversarial Examples with Data and
    Model Uncertainty Estimation".

    Examples
    --------
    >>> clean = ["A warm and lovely film.", "A dull, weak film.", "A fine, funny film."]
    >>> detector = ADDMUDetector(n_copies=8, model_uncertainty=False, threshold=1).fit(clean)
    >>> detector.clean_uncertainties_.shape
    (1, 3)
    """

    def __init__(
        self,
        model: Any = None,
        *,
        n_copies: int = 100,
        model_uncertainty: bool | str = "auto",
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.n_copies = n_copies
        self.model_uncertainty = model_uncertainty
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    @property
    def needs(self) -> str:
        return "features" if self.model_uncertainty is True else "logits"

    def prepare(self, sample: Sample) -> None:
        check_count(self.n_copies, "n_copies")
        if self.model_uncertainty not in ("auto", True, False):
            raise ValueError(
                f"model_uncertainty must be 'auto', True or False, not {self.model_uncertainty!r}."
            )
        self.model_uncertainty_ = bool(self.model_uncertainty) and "features" in self.model_.offers
        if self.model_uncertainty_ and not getattr(self.model_, "has_dropout", True):
            self.model_uncertainty_ = False
            warnings.warn(
                f"{self.model_!r} has no dropout, so ADDMU uses data uncertainty alone.",
                stacklevel=2,
            )

    def measure(self, texts: list[str]) -> Floats:
        model, windows = self.model_, self.model_.windows(texts)
        rates = [_MASK_RATES[copy % len(_MASK_RATES)] for copy in range(self.n_copies)]
        copies = chain.from_iterable(map(partial(self._masked, rates), texts, windows))
        means = mean_probabilities(model.variant_logits(copies), len(texts))
        columns = [share_against(means, model.logits(texts))]
        if self.model_uncertainty_:
            variance = partial(
                model.dropout_variance, passes=_DROPOUT_PASSES, rate=_DROPOUT_RATE, seed=self.seed_
            )
            masked = map(partial(self._masked, _DROPOUT_MASK_RATES), texts, windows)
            variances = [variance(part) for part in model.in_parts(chain.from_iterable(masked))]
            columns.append(np.concatenate(variances).reshape(len(texts), -1).mean(axis=1))
        return np.column_stack(columns)

    def _masked(
        self, rates: Sequence[float], text: str, window: tuple[int, int]
    ) -> Iterator[Variant]:
        words, mask = list(words_within(text, *window)), self.model_.mask_token
        rng = random.Random(seed_from(self.seed_, text))
        for rate in rates:
            drawn = rng.sample(words, ceil_share(rate, len(words)))
            yield text, edits_of(dict.fromkeys(drawn, mask))

    def learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        self.clean_uncertainties_ = np.sort(rows[y == 0].T, axis=1)

    def judge(self, rows: Floats) -> Floats:
        # A text that was learned from ties with itself; rounding must not decide that tie.
        pairs = zip(rows.T * (1 - 1e-4), self.clean_uncertainties_, strict=True)
        return -np.log([upper_tail(values, clean) for values, clean in pairs]).sum(axis=0)
