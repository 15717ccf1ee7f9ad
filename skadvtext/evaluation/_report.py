"""One self-contained HTML page of what a detector found."""

from __future__ import annotations

import heapq
from typing import Any, Self

from skadvtext._utils.files import FilePath
from skadvtext._utils.parameters import check_count
from skadvtext.detectors import Finding, detector_and_threshold, unwrapped
from skadvtext.evaluation._pages import as_repaired, highlight, render, save_page


class Report:
    """A summary, then the texts with the flagged ones first and their suspect words marked.

    Where the detector can say so, a flag has its reason, and the repaired text stands below.

    It shows itself in a notebook. The page has no script and loads nothing.

    Parameters
    ----------
    estimator : fitted detector or PredictionCorrector
        What examined the texts.
    title : str, default="Scan report"
        The heading.
    max_rows : int, default=2000
        The most texts listed, by score. The summary counts them all.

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
        self.title, self.max_rows = title, max_rows
        self.n_texts = self.n_flagged = self._n_relabelled = 0
        self._rows: list[tuple[float, int, int, dict[str, Any]]] = []

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Formats 1 and 2 kept each row as HTML, already escaped.
        rows = [row if len(row) == 4 else (*row[:2], 0, {"html": row[2]}) for row in state["_rows"]]
        vars(self).update(state, _rows=rows)

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, *, title: str = "Scan report", max_rows: int = 2000
    ) -> Self:
        """Examine the texts `X`, which the report numbers from 1."""
        report = cls(estimator, title=title, max_rows=max_rows)
        for number, finding in enumerate(unwrapped(estimator).examine(X), start=1):
            report.add(number, finding)
        return report

    def to_html(self) -> str:
        """Return the whole page."""
        return self._render(whole=True)

    def save(self, path: FilePath) -> None:
        """Write the page to a file."""
        save_page(path, self.to_html())

    def _repr_html_(self) -> str:
        return self._render(whole=False)

    def _render(self, *, whole: bool) -> str:
        return render(
            "report.html",
            whole=whole,
            title=self.title,
            detector=type(self._detector).__name__,
            threshold=self._threshold,
            n_texts=self.n_texts,
            n_flagged=self.n_flagged,
            n_relabelled=self._n_relabelled if hasattr(self._detector, "correct") else None,
            rows=[row for *_, row in sorted(self._rows, reverse=True)],
        )

    def add(self, number: int, finding: Finding) -> None:
        """Count a finding, and list it as row `number` if its score is among the highest."""
        self.n_texts += 1
        self.n_flagged += finding.flagged
        self._n_relabelled += _is_relabelled(finding)
        if len(self._rows) < self.max_rows:
            heapq.heappush(self._rows, self._entry(number, finding))
        elif finding.score > self._rows[0][0]:
            heapq.heapreplace(self._rows, self._entry(number, finding))

    def _entry(self, number: int, finding: Finding) -> tuple[float, int, int, dict[str, Any]]:
        # The count keeps two rows with one number from being compared.
        return finding.score, -number, -self.n_texts, self._row(number, finding)

    def _row(self, number: int, finding: Finding) -> dict[str, Any]:
        """Mark what was repaired, or else the suspect words."""
        spans = [(one.start, one.end, one.field) for one in finding.repairs or finding.suspects]
        return {
            "number": number,
            "flagged": finding.flagged,
            "reason": finding.reason,
            "text": highlight(finding.text, spans),
            "repaired": as_repaired(finding),
            "truncated": finding.truncated,
            "label": self._name(finding.label),
            "corrected": self._name(finding.corrected_label) if _is_relabelled(finding) else None,
            "score": finding.score,
        }

    def _name(self, label: Any) -> str:
        names = self._detector.model_.class_names_
        return str(names[label] if names else label)


def _is_relabelled(finding: Finding) -> bool:
    return finding.corrected_label is not None and finding.corrected_label != finding.label
