"""One self-contained HTML page of what a detector found, which serves as a queue for review."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import pandas as pd

from skadvtext._utils.files import FilePath
from skadvtext._utils.parameters import check_count
from skadvtext._utils.rows import check_rows
from skadvtext._utils.seeds import digest
from skadvtext.detectors import Finding, detector_and_threshold, unwrapped
from skadvtext.evaluation._pages import render, save_page
from skadvtext.evaluation._report_rows import MOST_COLUMNS, is_relabelled, row_of, verdict_of
from skadvtext.evaluation._shelf import Group, Shelf
from skadvtext.guard import change_in_traffic
from skadvtext.text import fields_of

_VERDICTS = ("flagged", "passed", "blocked")
# Of the room that flagged texts leave, blocked ones get this share: they teach a guard least.
_FOR_BLOCKED = 0.2


class Report:
    """A page that opens on the flagged texts, each with its reason and its suspect part marked.

    Near-copies are grouped. For a guard with `protect`, it tells texts that the guard caught from
    those that the filter blocked and those that passed, and the saved page lets a moderator mark
    each verdict right or wrong and download the decisions. It loads nothing, and has a script only
    for that. It shows itself in a notebook.

    Parameters
    ----------
    estimator : fitted detector or PredictionCorrector
        What examined the texts.
    title : str, default="Scan report"
        The heading.
    max_rows : int, default=2000
        The most texts listed: flagged ones first, and by score. The page counts them all, and says
        what it left out.

    Attributes
    ----------
    n_texts, n_flagged : int
        The counts so far.

    Examples
    --------
    >>> from skadvtext import CheckHardDetector
    >>> X = ["The plot is wonderful.", "The plot is rattling."]
    >>> report = Report.from_estimator(CheckHardDetector().fit(X, [0, 1]), X)
    >>> report.n_flagged, "<mark>rattling</mark>" in report.to_html()
    (1, True)
    """

    def __init__(self, estimator: Any, *, title: str = "Scan report", max_rows: int = 2000) -> None:
        check_count(max_rows, "max_rows")
        self._detector, self._threshold = detector_and_threshold(estimator)
        self._is_corrector = self._detector is not unwrapped(estimator)
        self.title, self.max_rows = title, max_rows
        self.n_texts = self.n_flagged = self._n_relabelled = self._n_columns = 0
        self._shelves = {verdict: Shelf(max_rows) for verdict in _VERDICTS}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_rows" in state:
            self._shelve_old_rows(vars(self).pop("_rows"))

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        *,
        title: str = "Scan report",
        max_rows: int = 2000,
        columns: Any = None,
    ) -> Self:
        """Examine the texts `X`, which the report numbers from 1.

        `columns` is a frame, or a dict of lists, of what to show beside each: an id, an author.
        """
        report, texts = cls(estimator, title=title, max_rows=max_rows), check_rows(X)
        cells = [{}] * len(texts) if columns is None else pd.DataFrame(columns).to_dict("records")
        if len(cells) != len(texts):
            raise ValueError(f"columns has {len(cells)} rows, but X has {len(texts)}.")
        for at, finding in enumerate(unwrapped(estimator).examine(texts)):
            report.add(at + 1, finding, cells[at])
        return report

    def add(self, number: int, finding: Finding, columns: Mapping[Any, Any] | None = None) -> None:
        """Count a finding, and list it as row `number`, with its `columns`, if there is room."""
        self.n_texts += 1
        self.n_flagged += finding.flagged
        self._n_relabelled += is_relabelled(finding)
        self._n_columns = max(self._n_columns, len(columns or ()))
        plain = " ".join(text for _, text in fields_of(finding.repaired_text or finding.text))
        make_row = partial(row_of, number, finding, columns or {}, self._detector)
        self._shelves[verdict_of(finding, self._detector)].add(finding.score, plain, make_row)

    def to_html(self) -> str:
        """Return the whole page."""
        return self._render(whole=True)

    def save(self, path: FilePath) -> None:
        """Write the page to a file."""
        save_page(path, self.to_html())

    def _repr_html_(self) -> str:
        return self._render(whole=False)

    def _render(self, *, whole: bool) -> str:
        detector, listed = self._detector, self._listed()
        is_guard = bool(getattr(detector, "protected_", ()))
        counts = {verdict: shelf.n_texts for verdict, shelf in self._shelves.items()}
        rows = [row for groups in listed.values() for group in groups for row in group.rows]
        records = [
            row.get("whole") and {"row": row["number"], **row["whole"], "columns": row["columns"]}
            for row in rows
        ]
        n_passed = self.n_texts - counts["blocked"]
        return render(
            "report.html",
            whole=whole,
            script="review.js" if whole and is_guard else None,
            title=self.title,
            detector=type(detector).__name__,
            threshold=self._threshold,
            is_guard=is_guard,
            n_texts=self.n_texts,
            n_listed=len(rows),
            n_relabelled=self._n_relabelled if hasattr(detector, "correct") else None,
            n_columns_left_out=self._n_columns - MOST_COLUMNS,
            counts=counts,
            listed=listed,
            left_out={
                verdict: counts[verdict] - sum(len(group.rows) for group in groups)
                for verdict, groups in listed.items()
            },
            reasons={row.get("reason") for row in rows},
            drift=not self._is_corrector and change_in_traffic(detector, self.n_flagged, n_passed),
            records=records,
            key=digest(json.dumps([counts, records], default=str)).hex(),
        )

    def _listed(self) -> dict[str, list[Group]]:
        flagged, passed, blocked = self._shelves.values()
        room = max(0, self.max_rows - flagged.n_texts)
        for_blocked = min(blocked.n_texts, max(int(_FOR_BLOCKED * room), room - passed.n_texts))
        return {
            "flagged": flagged.best(self.max_rows),
            "passed": passed.best(room - for_blocked),
            "blocked": blocked.best(for_blocked),
        }

    def _shelve_old_rows(self, entries: list[tuple[Any, ...]]) -> None:
        """Earlier pickles have one list of rows: as escaped HTML, or without their whole text."""
        self._shelves = {verdict: Shelf(self.max_rows) for verdict in _VERDICTS}
        self._n_columns, self._is_corrector = 0, True  # so that no drift is looked for
        for score, *_, old in sorted(entries, key=lambda entry: entry[:2], reverse=True):
            row = {"html": old} if isinstance(old, str) else {**old, "columns": {}}
            is_flagged = row.get("flagged") or row.get("html", "").startswith('<tr class="flagged"')
            unlike_others = digest(str(old)).hex()
            self._shelves["flagged" if is_flagged else "passed"].add(score, unlike_others, row.copy)
        self._shelves["flagged"].n_texts = self.n_flagged
        self._shelves["passed"].n_texts = self.n_texts - self.n_flagged
