"""Plots, in the manner of scikit-learn's displays. They need the ``plot`` extra."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd

from skadvtext.detectors import check_y, detector_and_threshold


def _axes(ax: Any) -> Any:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("Plots need matplotlib: install skadvtext's 'plot' extra.") from error
    return pyplot.subplots(layout="constrained")[1] if ax is None else ax


class ScoreDistributionDisplay:
    """Histograms of a detector's scores on clean and on attacked text.

    Parameters
    ----------
    clean_scores, attacked_scores : array-like
        The scores.
    threshold : float, optional
        Drawn as a line.
    name : str, optional
        The title.

    Attributes
    ----------
    ax_, figure_ : matplotlib objects
        Set by `plot`.

    Examples
    --------
    >>> display = ScoreDistributionDisplay.from_predictions([0, 0, 1], [0.1, 0.2, 0.9])
    >>> display.ax_.get_xlabel()
    'Adversarial score'
    """

    def __init__(
        self,
        *,
        clean_scores: Any,
        attacked_scores: Any,
        threshold: float | None = None,
        name: str | None = None,
    ) -> None:
        self.clean_scores = clean_scores
        self.attacked_scores = attacked_scores
        self.threshold = threshold
        self.name = name

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        *,
        name: str | None = None,
        ax: Any = None,
        bins: int = 30,
    ) -> Self:
        """Score `X` with a fitted detector, and plot. `y` is 1 for an attacked text."""
        detector, threshold = detector_and_threshold(estimator)
        scores, name = detector.adversarial_score(X), name or type(detector).__name__
        return cls.from_predictions(y, scores, threshold=threshold, name=name, ax=ax, bins=bins)

    @classmethod
    def from_predictions(
        cls,
        y: Any,
        scores: Any,
        *,
        threshold: float | None = None,
        name: str | None = None,
        ax: Any = None,
        bins: int = 30,
    ) -> Self:
        """Plot scores that are already known. `y` is 1 for an attacked text."""
        scores = np.asarray(scores, dtype=float)
        y = check_y(y, len(scores))
        return cls(
            clean_scores=scores[y == 0],
            attacked_scores=scores[y == 1],
            threshold=threshold,
            name=name,
        ).plot(ax, bins=bins)

    def plot(self, ax: Any = None, *, bins: int = 30) -> Self:
        """Draw on `ax`, or on a new figure."""
        ax = _axes(ax)
        edges = np.histogram_bin_edges(np.append(self.clean_scores, self.attacked_scores), bins)
        ax.hist(self.clean_scores, edges, alpha=0.6, label="Clean")
        ax.hist(self.attacked_scores, edges, alpha=0.6, label="Attacked")
        if self.threshold is not None and np.isfinite(self.threshold):
            ax.axvline(self.threshold, color="black", linestyle="--", label="Threshold")
        ax.set(xlabel="Adversarial score", ylabel="Texts", title=self.name)
        ax.legend()
        self.ax_, self.figure_ = ax, ax.figure
        return self


class AccuracyCostDisplay:
    """Each detector's accuracy against the queries that it asks a text.

    Parameters
    ----------
    names, queries, values : array-like
        One entry per detector.
    metric : str, default="auroc"
        What the values are.
    intervals : array-like of shape (detectors, 2), optional
        The low and the high end of each value's interval.
    n_attacks : int, default=1
        How many attacks each value is the mean of.

    Attributes
    ----------
    ax_, figure_ : matplotlib objects
        Set by `plot`.

    Examples
    --------
    >>> display = AccuracyCostDisplay(names=["MSP"], queries=[1], values=[0.9]).plot()
    >>> display.ax_.get_ylabel()
    'AUROC'
    """

    def __init__(
        self,
        *,
        names: Any,
        queries: Any,
        values: Any,
        metric: str = "auroc",
        intervals: Any = None,
        n_attacks: int = 1,
    ) -> None:
        self.names = names
        self.queries = queries
        self.values = values
        self.metric = metric
        self.intervals = intervals
        self.n_attacks = n_attacks

    @classmethod
    def from_results(
        cls, results: pd.DataFrame, *, metric: str = "auroc", originals: str = "all", ax: Any = None
    ) -> Self:
        """Plot the results of :func:`compare`: values and intervals averaged over its attacks."""
        rows = results[results["originals"] == originals]
        table = rows.pivot_table(index="detector", columns="metric", values="value", sort=False)
        if metric not in table:
            raise ValueError(f"The results have no metric {metric!r}. Choose from {list(table)}.")
        table = table.dropna(subset=[metric])
        ends = rows[rows["metric"] == metric].groupby("detector")[["low", "high"]].mean()
        return cls(
            names=list(table.index),
            queries=table["queries"].to_numpy(),
            values=table[metric].to_numpy(),
            metric=metric,
            intervals=ends.reindex(table.index).to_numpy(),
            n_attacks=rows["attack"].nunique(),
        ).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        ax = _axes(ax)
        points = zip(self.names, self.queries, self.values, strict=True)
        for position, (name, queries, value) in enumerate(points):
            marker = "osD^vP*X<>h"[position % 11]
            # Hollow and of several sizes, since two methods may rank all texts alike.
            style = {"edgecolors": f"C{position}", "facecolors": "none", "linewidths": 1.5}
            size = 50 + 70 * (position % 3)
            ax.scatter(queries, value, s=size, marker=marker, label=name, zorder=3, **style)
            if self.intervals is not None:
                ax.plot(
                    [queries] * 2, np.asarray(self.intervals)[position], f"C{position}", alpha=0.5
                )
        label = self.metric.upper() if self.metric in ("auroc", "aupr", "f1") else self.metric
        label += f", mean of {self.n_attacks} attacks" * (self.n_attacks > 1)
        ax.set(xscale="log", xlabel="Queries per text", ylabel=label)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.grid(alpha=0.3)
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
        self.ax_, self.figure_ = ax, ax.figure
        return self
