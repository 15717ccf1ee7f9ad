"""Scan a file of any size in chunks, with a journal from which an interrupted scan resumes."""

from __future__ import annotations

import hashlib
import json
import os
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from copy import copy
from functools import partial
from itertools import tee
from typing import Any, NamedTuple

from tqdm.auto import tqdm

from skadvtext._utils.files import FilePath
from skadvtext.detectors import (
    Finding,
    detector_and_threshold,
    findings_of,
)
from skadvtext.exceptions import TrafficChangedWarning
from skadvtext.guard import change_in_traffic, not_as_traffic
from skadvtext.io._journal import Journal, journal_path, only_scan, open_journal
from skadvtext.io._results import editable_text, partly_read, result_columns, results_of
from skadvtext.io._stream import for_a_stream, monitor_for
from skadvtext.io._tables.table import IS_CUT
from skadvtext.io._tables.writers import beside_input, check_output, check_rows, write_table
from skadvtext.io._texts import TextFile, TextTable, open_texts
from skadvtext.monitor import ProbeMonitor
from skadvtext.text import fields_of

# Chunks start small, so that progress shows and is saved at once, and grow to fill batches.
# They grow past the usual size only while one takes less than a second.
_FIRST_CHUNK, _USUAL_CHUNK, _LARGEST_CHUNK, _CHARACTERS_PER_CHUNK = 16, 256, 4096, 1_000_000


class Counts(NamedTuple):
    total: int
    flagged: int
    #: The rows with each of these actions.
    block: int
    review: int
    #: The rows of which a part was left unread.
    unread: int


def scan_file(
    load: Callable[[], tuple[Any, str]],
    file: TextFile,
    output: FilePath,
    *,
    resume: bool = False,
    explain: bool = False,
    verbose: bool = False,
    monitor: ProbeMonitor | bool = False,
    sender_column: str | None = None,
    on_findings: Callable[[Any, Iterator[tuple[dict[str, Any], Finding]]], None] | None = None,
) -> Counts:
    """Write the file's rows with an estimator's findings, and count them.

    `load` is called only for a sound file, as a model may take long to load. It returns the
    estimator, and what tells it from another, so that their results are never mixed.
    `on_findings` is given the estimator and each row's other cells and finding, once the output is
    complete; if it fails, the scan can resume.
    """
    check_output(output)
    if resume and output == "-":
        raise ValueError("--resume needs an --output file: standard output can't be continued.")
    with only_scan(output), open_texts(file) as texts, ExitStack() as stack:
        table, path = texts.table, journal_path(output)
        sender = table.require(sender_column, "--sender-column") if sender_column else ""
        total, digest = _count_and_digest(texts)
        check_rows(output, (list(cells.values()) for _, cells, _ in texts.rows()))
        estimator, identity = load()
        detector = detector_and_threshold(estimator)[0]
        detector.check_kind(len(texts.columns) == 2, table.name)
        added = result_columns(estimator, probing=bool(monitor or sender), explain=explain)
        scan = hashlib.sha256(digest + identity.encode() + b" explained" * explain).hexdigest()
        journal = stack.enter_context(open_journal(path, scan, resume))
        for_a_stream(estimator)
        with tqdm(total=total, desc="Scanning", unit="text", disable=not verbose) as progress:
            _fill_journal(
                partial(findings_of, estimator, is_explained=explain), texts, journal, progress
            )

        def rows() -> Iterator[list[Any]]:
            # A writer may go through the rows again, so each time has its own.
            watch = monitor_for(estimator, copy(monitor)) if "probing" in added else None
            for cells, finding in _replay(texts, journal):
                results = results_of(finding)
                if watch:
                    [noticed] = watch.observe(
                        [editable_text(finding.text, detector.fields_)],
                        [str(cells.get(sender)) if sender else ""],
                    )
                    results["probing"] = int(noticed)
                yield [*map(cells.get, table.columns), *(results[name] for name in added)]

        write_table(output, beside_input(table.columns, added), rows)
        counts, protected = Counter[str](), getattr(detector, "protected_", ())
        for _, finding in _replay(texts, journal):
            counts.update([finding.action])
            counts["flagged"] += finding.flagged
            counts["at risk"] += finding.label not in protected
            counts["unread"] += finding.truncated
        if on_findings is not None:
            others = [column for column in table.columns if column not in texts.columns]
            replayed = _replay(texts, journal)
            on_findings(
                estimator,
                (({name: cells.get(name) for name in others}, one) for cells, one in replayed),
            )
        stack.close()
        if path is not None:
            os.remove(path)
    if change := change_in_traffic(estimator, counts["flagged"], counts["at risk"]):
        warnings.warn(change, TrafficChangedWarning, stacklevel=2)
    return Counts(total, counts["flagged"], counts["block"], counts["review"], counts["unread"])


def _count_and_digest(texts: TextTable) -> tuple[int, bytes]:
    """Read the whole file first, so that a faulty row is found before any work is done."""
    digest, total = hashlib.sha256(), 0
    for text in texts.checked_texts():
        digest.update(json.dumps(text).encode())
        total += 1
    return total, digest.digest()


def _fill_journal(examine: Any, texts: TextTable, journal: Journal, progress: Any) -> None:
    progress.update(journal.n_rows)
    for chunk in _chunks(texts, skip=journal.n_rows):
        with not_as_traffic():
            journal.add(examine(chunk))
        progress.update(len(chunk))


def _chunks(texts: TextTable, skip: int) -> Iterator[list[Any]]:
    chunk: list[Any] = []
    size, characters = _FIRST_CHUNK, 0
    for position, (_, _, text) in enumerate(texts.rows()):
        if position >= skip:
            chunk.append(text)
            characters += sum(len(one) for _, one in fields_of(text))
        if len(chunk) == size or characters > _CHARACTERS_PER_CHUNK:
            start = time.monotonic()
            yield chunk
            largest = _LARGEST_CHUNK if time.monotonic() - start < 1 else max(size, _USUAL_CHUNK)
            chunk, size, characters = [], min(2 * size, largest), 0
    if chunk:
        yield chunk


def _replay(texts: TextTable, journal: Journal) -> Iterator[tuple[dict[str, Any], Finding]]:
    rows, again = tee(texts.rows())
    findings = journal.findings(text for *_, text in again)
    for (_, cells, _), finding in zip(rows, findings, strict=True):
        yield cells, partly_read(finding) if cells.get(IS_CUT) else finding
