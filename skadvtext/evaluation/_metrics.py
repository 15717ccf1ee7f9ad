"""The measures of one detector on one attack set, with intervals."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import auc, average_precision_score, roc_curve

from skadvtext.attacks import Spans
from skadvtext.detectors import Suggestion
from skadvtext.models import Floats
from skadvtext.text import fields_of, spans_in, split_words

TOP_K = (1, 3, 5)
_FPR_PERCENTS = (1, 5, 10)
_INTERVAL = (0.025, 0.975)


@dataclass
class Answers:
    """What a detector said of each row. Each of `shares` is NaN in the rows that don't count."""

    y: NDArray[np.int_]
    scores: Floats
    flags: NDArray[np.bool_]
    shares: dict[str, Floats] = field(default_factory=dict)

    def measures(self, weights: Floats) -> dict[str, float]:
        """Return every measure, counting each row as often as its weight."""
        attacked = self.y == 1
        shares = {
            "tpr": np.where(attacked, self.flags, np.nan),
            "fpr": np.where(attacked, np.nan, self.flags),
            **self.shares,
        }
        caught, total = weights @ (self.flags & attacked), weights @ self.flags + weights @ attacked
        return {
            **self._ranking(weights),
            "f1": 2 * caught / total if total else np.nan,
            **{name: _mean(values, weights) for name, values in shares.items()},
        }

    def _ranking(self, weights: Floats) -> dict[str, float]:
        names = ["auroc", "aupr", *(f"tpr_at_{percent}_fpr" for percent in _FPR_PERCENTS)]
        drawn = weights > 0
        y, scores, weights = self.y[drawn], self.scores[drawn], weights[drawn]
        if len(np.unique(y)) < 2:
            return dict.fromkeys(names, np.nan)
        fpr, tpr, _ = roc_curve(y, scores, sample_weight=weights, drop_intermediate=False)
        values = [auc(fpr, tpr), average_precision_score(y, scores, sample_weight=weights)]
        values += [tpr[fpr <= percent / 100 + 1e-12].max() for percent in _FPR_PERCENTS]
        return dict(zip(names, map(float, values), strict=True))

    def resampled(
        self, rows: NDArray[np.bool_], groups: NDArray[np.int_], n_resamples: int, seed: int
    ) -> pd.DataFrame:
        """Return the measures on `rows`, and then on each bootstrap sample of whole groups.

        One seed draws the same groups for every detector, which makes their differences paired.
        """
        rng, measures = np.random.default_rng(seed), [self.measures(rows.astype(float))]
        names, members = np.unique(groups, return_inverse=True)
        for _ in range(n_resamples if rows.any() else 0):
            draws = rng.multinomial(len(names), np.full(len(names), 1 / len(names)))
            measures.append(self.measures(rows * draws[members].astype(float)))
        return pd.DataFrame(measures)

    def warn_of_ties(self, name: str) -> None:
        clean = self.scores[self.y == 0]
        tied = np.sum(clean == self.scores.max())
        if tied > 1 and (share := tied / len(clean)) > min(_FPR_PERCENTS) / 100:
            zeros = [f"tpr_at_{one}_fpr" for one in _FPR_PERCENTS if one / 100 < share]
            warnings.warn(
                f"{name} gives {share:.0%} of the clean texts its highest score, so no threshold "
                f"flags fewer, and these are 0: {', '.join(zeros)}. Go by auroc or tpr.",
                stacklevel=4,
            )


def with_intervals(resampled: pd.DataFrame) -> pd.DataFrame:
    """Return each measure's value, and the two ends of its 95% interval."""
    low, high = (resampled[1:].quantile(end) for end in _INTERVAL)
    return pd.DataFrame({"value": resampled.iloc[0], "low": low, "high": high})


def word_hits(
    texts: Sequence[Any],
    changed: Sequence[Spans],
    suggested: Sequence[Sequence[Suggestion]],
    editable: Sequence[int] = (),
) -> dict[str, list[float]]:
    """Return, per attack, whether the top k hit a changed word, and the chance of that by luck."""
    hits: dict[str, list[float]] = {}
    for text, spans, suggestions in zip(texts, changed, suggested, strict=True):
        words = [
            (word, field)
            for field, one in fields_of(text)
            if field in (None, *editable)
            for word in split_words(one)
        ]
        unchanged = sum(not _overlaps(*word[1:], spans_in(spans, field)) for word, field in words)
        for k in TOP_K:
            drawn = min(k, len(words))
            found = any(
                _overlaps(one.start, one.end, spans_in(spans, one.field)) for one in suggestions[:k]
            )
            missed_by_chance = math.comb(unchanged, drawn) / math.comb(len(words), drawn)
            hits.setdefault(f"top_{k}", []).append(float(found))
            hits.setdefault(f"random_top_{k}", []).append(1 - missed_by_chance)
    return hits


def _overlaps(start: int, end: int, spans: Spans) -> bool:
    return any(start < other_end and other_start < end for other_start, other_end in spans)


def _mean(values: Floats, weights: Floats) -> float:
    counted = ~np.isnan(values) & (weights > 0)
    return float(np.average(values[counted], weights=weights[counted])) if counted.any() else np.nan
