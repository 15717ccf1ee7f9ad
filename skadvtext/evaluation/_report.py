"""One self-contained HTML page of what a detector found."""

from __future__ import annotations

import heapq
from typing import Any, Self

from skadvtext._utils.files import FilePath
from skadvtext._utils.parameters import check_count
from skadvtext.detectors import Finding, detector_and_threshold, unwrapped
from skadvtext.evaluation._pages import escape, fill, highlight, save_page, whole_page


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
        self._rows: list[tuple[float, int, str]] = []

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
        return whole_page(self.title, self._repr_html_())

    def save(self, path: FilePath) -> None:
        """Write the page to a file."""
        save_page(path, self.to_html())

    def _repr_html_(self) -> str:
        left_out = self.n_texts - len(self._rows)
        return fill(
            "report.html",
            title=escape(self.title),
            detector=type(self._detector).__name__,
            threshold=f"{self._threshold:.3g}",
            texts=f"{self.n_texts:,}",
            flagged=f"{self.n_flagged:,}",
            share=f"{self.n_flagged / max(1, self.n_texts):.1%}",
            relabelled=f"{self._n_relabelled:,}" if hasattr(self._detector, "correct") else "n/a",
            rows="\n".join(row for _, _, row in sorted(self._rows, reverse=True)),
            note=f"{left_out:,} texts with lower scores are not listed." if left_out else "",
        )

    def add(self, number: int, finding: Finding) -> None:
        """Count a finding, and list it as row `number` if its score is among the highest."""
        self.n_texts += 1
        self.n_flagged += finding.flagged
        self._n_relabelled += _is_relabelled(finding)
        if len(self._rows) < self.max_rows:
            heapq.heappush(self._rows, (finding.score, -number, self._row(number, finding)))
        elif finding.score > self._rows[0][0]:
            heapq.heapreplace(self._rows, (finding.score, -number, self._row(number, finding)))

    def _row(self, number: int, finding: Finding) -> str:
        label = self._name(finding.label)
        if _is_relabelled(finding):
            label = f"<del>{label}</del> &rarr; <ins>{self._name(finding.corrected_label)}</ins>"
        kind, verdict = ("flagged", "Flagged") if finding.flagged else ("passed", "Passed")
        reason = f'<span class="reason">{escape(finding.reason)}</span>' if finding.reason else ""
        return (
            f'<tr class="{kind}"><td class="number">{number}</td>'
            f'<td><span class="verdict">{verdict}</span>{reason}</td>'
            f'<td class="text" dir="auto">{_text_cell(finding)}</td>'
            f'<td class="label">{label}</td><td class="number">{finding.score:.2f}</td></tr>'
        )

    def _name(self, label: Any) -> str:
        names = self._detector.model_.class_names_
        return escape(str(names[label] if names else label))


def _is_relabelled(finding: Finding) -> bool:
    return finding.corrected_label is not None and finding.corrected_label != finding.label


def _text_cell(finding: Finding) -> str:
    """Mark what was repaired, or else the suspect words, and give the repaired text below."""
    spans = [(one.start, one.end) for one in finding.repairs or finding.suspects]
    cell = highlight(finding.text, spans)
    if finding.repairs:
        cell += f'<div class="repaired">&rarr; {highlight(finding.repaired_text or "", ())}</div>'
    if finding.truncated:
        cell += '<div class="gap">Part of this text was left unread.</div>'
    return cell
