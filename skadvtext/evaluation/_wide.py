"""Lay the results of `compare` out as a paper's table."""

from __future__ import annotations

import pandas as pd

_NO_SHARES = ("queries", "seconds", "n_attacked", "n_clean")
_OWN_COLUMNS = ("detector", "attack", "fitted_on", "originals", "metric", "value", "low", "high")


def wide_table(
    results: pd.DataFrame,
    metric: str = "auroc",
    *,
    originals: str = "all",
    difference: bool = False,
) -> pd.DataFrame:
    """Return one metric with a row for each detector and a column for each attack.

    Each cell is text: a percentage, with its 95% interval. Call the frame's ``to_markdown()`` or
    ``to_latex(escape=True)``. If the detectors were fitted on several sets, each set has a row,
    which gives the matrix of transfer between attacks. Results that you have joined get a row
    for each value of the columns that you added, such as ``dataset``.

    Parameters
    ----------
    results : DataFrame
        From :func:`compare`.
    metric : str, default="auroc"
        One of its metrics.
    originals : {"all", "correct"}, default="all"
        Whether the originals that the target gets wrong count as clean texts.
    difference : bool, default=False
        Show each detector's lead over the `baseline` that `compare` was given.

    Examples
    --------
    >>> row = dict(detector="MSP", attack="pwws", originals="all", metric="auroc")
    >>> wide_table(pd.DataFrame([dict(row, value=0.87, low=0.84, high=0.9)])).loc["MSP", "pwws"]
    '87.0 [84.0, 90.0]'
    """
    if any(results.index.names):
        results = results.reset_index([name for name in results.index.names if name])
    rows = results[(results["metric"] == metric) & (results["originals"] == originals)]
    if rows.empty:
        raise ValueError(
            f"The results have no metric {metric!r} for originals={originals!r}. Choose from: "
            f"{', '.join(results['metric'].unique())}."
        )
    if difference and "difference" not in results:
        raise ValueError("Differences need a baseline, as in compare(..., baseline='MSP').")
    names = (
        ["difference", "difference_low", "difference_high"]
        if difference
        else ["value", "low", "high"]
    )
    scale, style = (
        1 if metric in _NO_SHARES else 100,
        "+" * difference + (".3g" if metric == "seconds" else ".1f"),
    )

    def cell(value: float, low: float, high: float) -> str:
        interval = "" if pd.isna(low) else f" [{low:{style}}, {high:{style}}]"
        return "" if pd.isna(value) else f"{value:{style}}{interval}"

    cells = rows.assign(cell=[cell(*numbers) for numbers in (scale * rows[names]).to_numpy()])
    added = rows.drop(columns=[*_OWN_COLUMNS], errors="ignore").select_dtypes(exclude="float")
    index = [name for name in added if added[name].nunique(dropna=False) > 1]
    index += [name for name in ("detector", "fitted_on") if name in results]
    cells[index] = cells[index].astype(object).where(cells[index].notna(), "")
    if (is_repeat := cells.duplicated([*index, "attack"])).any():
        detector, attack = cells.loc[is_repeat, ["detector", "attack"]].iloc[0]
        raise ValueError(
            f"The results have several values for {detector!r} on {attack!r}. Add a column of "
            "names or whole numbers that tells them apart, as in results.assign(dataset='SST-2')."
        )
    return cells.pivot_table("cell", index, "attack", "first", sort=False).fillna("")
