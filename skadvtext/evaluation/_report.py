"""One self-contained HTML page of what a detector found, which serves as a queue for review."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import pandas as pd

from skadvtext._utils.files import FilePath
from skadvtext._utils.parameters import check_count
from skadvtext._utils.pickles import Upgraded
from skadvtext._utils.rows import check_rows
from skadvtext._utils.seeds import digest
from skadvtext.detectors import Finding, detector_and_threshold, findings_of, unwrapped
from skadvtext.evaluation._pages import render, save_page
from skadvtext.evaluation._queue import Queue
from skadvtext.evaluation._report_rows import MOST_COLUMNS, is_relabelled, row_of, verdict_of
from skadvtext.evaluation._shelf import Group, Row, Shelf
from skadvtext.guard import change_in_traffic
from skadvtext.text import fields_of

_VERDICTS = ("flagged", "passed", "blocked", "decided")
# Of the room that flagged texts leave, blocked and decided ones each get this share.
_FOR_OTHERS = 0.2


class Report(Upgraded):
    """A page that opens on the flagged texts, each with its reason and its suspect part marked.

    Near-copies are grouped. For a guard with `protect`, it tells texts that the guard caught from
    those that the filter blocked and those that passed. Its saved page opens on the guard's
    `sample_for_review`, and lets a moderator mark each verdict right or wrong and download the
    decisions. It loads nothing, and has a script only for that. It shows itself in a notebook.

    Parameters
    ----------
    estimator : fitted detector or PredictionCorrector
        What examined the texts.
    title : str, default="Scan report"
        The heading.
    max_rows : int, default=2000
        The most texts listed: flagged ones first, and by score. The page counts them all, and says
        what it left out.
    sample_size : int, default=100
        How many texts a guard's saved page asks to have reviewed first, beside those. It may be 0.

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

    def __init__(
        self,
        estimator: Any,
        *,
        title: str = "Scan report",
        max_rows: int = 2000,
        sample_size: int = 100,
    ) -> None:
        check_count(max_rows, "max_rows")
        check_count(sample_size, "sample_size", minimum=0)
        self._detector, self._threshold = detector_and_threshold(estimator)
        self._is_corrector = self._detector is not unwrapped(estimator)
        self.title, self.max_rows = title, max_rows
        self.n_texts = self.n_flagged = self._n_relabelled = self._n_columns = self._n_blocked = 0
        self._shelves = {verdict: Shelf(max_rows) for verdict in _VERDICTS}
        is_guard = getattr(self._detector, "protected_", ())
        self._queue = Queue(self._detector, sample_size) if is_guard else None

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        *,
        title: str = "Scan report",
        max_rows: int = 2000,
        sample_size: int = 100,
        columns: Any = None,
        explain: bool = False,
    ) -> Self:
        """Examine the texts `X`, which the report numbers from 1.

        `columns` is a frame, or a dict of lists, of what to show beside each: an id, an author.
        With `explain`, each row also shows what the signals gave to its score.
        """
        report = cls(estimator, title=title, max_rows=max_rows, sample_size=sample_size)
        texts = check_rows(X)
        cells = [{}] * len(texts) if columns is None else pd.DataFrame(columns).to_dict("records")
        if len(cells) != len(texts):
            raise ValueError(f"columns has {len(cells)} rows, but X has {len(texts)}.")
        for at, finding in enumerate(findings_of(estimator, texts, explain)):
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
        shelf = verdict_of(finding, self._detector)
        self._n_blocked += shelf == "blocked"
        if self._queue and shelf == "blocked":
            self._queue.note_blocked(finding)
        if self._queue and self._queue.is_decided(finding):
            shelf = "decided"
        elif self._queue:
            self._queue.offer(number, finding, columns or {})
        self._shelves[shelf].add(finding.score, plain, make_row)

    def carry(self, decisions: Mapping[str, Mapping[str, Any]]) -> None:
        # Earlier decisions by their text's fingerprint, for the download to hold them too.
        if not self._queue:
            raise ValueError("Only a guard with protect has decisions to review.")
        self._queue.earlier |= decisions

    def to_html(self) -> str:
        """Return the whole page."""
        return self._render(whole=True)

    def save(self, path: FilePath) -> None:
        """Write the page to a file."""
        save_page(path, self.to_html())

    def _repr_html_(self) -> str:
        return self._render(whole=False)

    def _render(self, *, whole: bool) -> str:
        detector, queue, listed = self._detector, self._queue, self._listed()
        counts = {verdict: shelf.n_texts for verdict, shelf in self._shelves.items()}
        n_listed = {name: sum(len(group.rows) for group in own) for name, own in listed.items()}
        marking: dict[str, Any] = {}
        if queue and whole:
            listed = {name: list(queue.apart_by_name(groups)) for name, groups in listed.items()}
            listed = {"sample": queue.sample(), **listed}
            marking = self._for_marking(queue, listed)
        n_passed = self.n_texts - self._n_blocked
        return render(
            "report.html",
            whole=whole,
            title=self.title,
            detector=type(detector).__name__,
            threshold=self._threshold,
            is_guard=bool(queue),
            n_texts=self.n_texts,
            n_listed=sum(n_listed.values()),
            n_relabelled=self._n_relabelled if hasattr(detector, "correct") else None,
            n_columns_left_out=self._n_columns - MOST_COLUMNS,
            counts=counts,
            listed=listed,
            left_out={verdict: counts[verdict] - n for verdict, n in n_listed.items()},
            reasons={row.get("reason") for _, row in _rows(listed)},
            drift=not self._is_corrector and change_in_traffic(detector, self.n_flagged, n_passed),
            **marking,
        )

    def _for_marking(self, queue: Queue, listed: dict[str, list[Group]]) -> dict[str, Any]:
        records = [queue.record(row, section == "sample") for section, row in _rows(listed)]
        sampled = [record for record in records if record and record["isInSample"]]
        return {
            "scripts": ("marks.js", "review.js"),
            "records": records,
            "earlier": list(queue.earlier.items()),
            "n_not_carried": queue.n_not_carried,
            "key": digest(json.dumps(records, default=str)).hex(),
            # Marks outlive a new scan of the same file, but don't pass to another filter's page.
            "scope": digest(repr([self.title, self._detector.protected_])).hex(),
            "filter": queue.filter_mark,
            "draw": digest(" ".join(one["id"] for one in sampled)).hex()[:12],
        }

    def _listed(self) -> dict[str, list[Group]]:
        flagged, passed, blocked, decided = self._shelves.values()
        room = max(0, self.max_rows - flagged.n_texts)
        for_decided = min(
            decided.n_texts, max(int(_FOR_OTHERS * room), room - passed.n_texts - blocked.n_texts)
        )
        room -= for_decided
        for_blocked = min(blocked.n_texts, max(int(_FOR_OTHERS * room), room - passed.n_texts))
        return {
            "flagged": flagged.best(self.max_rows),
            "passed": passed.best(room - for_blocked),
            "blocked": blocked.best(for_blocked),
            "decided": decided.best(for_decided),
        }


def _rows(listed: Mapping[str, list[Group]]) -> list[tuple[str, Row]]:
    return [(name, row) for name, groups in listed.items() for one in groups for row in one.rows]
