"""Scan a file of any size in chunks, with a journal from which an interrupted scan resumes."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import astuple, replace
from typing import IO, Any, NamedTuple

from tqdm.auto import tqdm

from skadvtext._utils.files import FilePath, naming
from skadvtext._utils.pairs import Pair
from skadvtext.detectors import (
    CorrectsMixin,
    Finding,
    Suggestion,
    SuggestsMixin,
    detector_and_threshold,
)
from skadvtext.exceptions import TrafficChangedWarning
from skadvtext.guard import change_in_traffic, not_as_traffic
from skadvtext.io._repair import repaired_columns
from skadvtext.io._tables.writers import beside_input, check_output, check_rows, write_table
from skadvtext.io._texts import TextFile, TextTable, open_texts
from skadvtext.monitor import ProbeMonitor
from skadvtext.repair import Repair, in_field
from skadvtext.text import fields_of

# Chunks start small, so that progress shows and is saved at once, and grow to fill batches.
_FIRST_CHUNK, _LARGEST_CHUNK, _CHARACTERS_PER_CHUNK = 16, 256, 1_000_000
# Texts seldom repeat in a stream, so remembering their variants would only grow the process.
_QUERIES_CACHED = 20_000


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
    verbose: bool = False,
    monitor: bool = False,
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
    with open_texts(file) as texts, ExitStack() as stack:
        table, path = texts.table, journal_path(output)
        sender = table.require(sender_column, "--sender-column") if sender_column else ""
        total, digest = _count_and_digest(texts)
        check_rows(output, (list(cells.values()) for _, cells, _ in texts.rows()))
        estimator, identity = load()
        detector = detector_and_threshold(estimator)[0]
        detector.check_kind(len(texts.columns) == 2, table.name)
        added = _result_columns(estimator, probing=bool(monitor or sender))
        journal = stack.enter_context(_open_journal(path, _fingerprint(digest, identity), resume))
        with tqdm(total=total, desc="Scanning", unit="text", disable=not verbose) as progress:
            _fill_journal(estimator, texts, journal, progress)

        def rows() -> Iterator[list[Any]]:
            language = getattr(detector, "language", "en")
            watch = ProbeMonitor(language=language) if "probing" in added else None
            for cells, finding in _replay(texts, journal):
                results = _results(finding)
                if watch:
                    [noticed] = watch.observe(
                        [_editable(finding.text, detector.fields_)], [str(cells.get(sender))]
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
    if change := change_in_traffic(estimator, counts["flagged"], counts["at risk"]):
        warnings.warn(change, TrafficChangedWarning, stacklevel=2)
    if path is not None:
        os.remove(path)
    return Counts(total, counts["flagged"], counts["block"], counts["review"], counts["unread"])


def journal_path(output: FilePath) -> str | None:
    """Return where an unfinished scan is kept; standard output has no such place."""
    return None if output == "-" else f"{os.fspath(output)}.partial"


def _count_and_digest(texts: TextTable) -> tuple[int, bytes]:
    """Read the whole file first, so that a faulty row is found before any work is done."""
    digest, total = hashlib.sha256(), 0
    for text in texts.checked_texts():
        digest.update(json.dumps(text).encode())
        total += 1
    return total, digest.digest()


def _fingerprint(digest: bytes, identity: str) -> bytes:
    both = hashlib.sha256(digest + identity.encode())
    return f"unfinished skadvtext scan 3 {both.hexdigest()}\n".encode()


def _open_journal(path: str | None, fingerprint: bytes, resume: bool) -> IO[bytes]:
    """Return a file of the fingerprint and one line per finished row."""
    if path is not None and os.path.exists(path):
        with open(path, "rb") as earlier:
            same = earlier.readline() == fingerprint
        if resume and same:
            return open(path, "r+b")
        if resume:
            raise ValueError(
                f"{path} is from a scan of other texts, or with another detector or model. Run "
                "without --resume to start again."
            )
        warnings.warn(f"Starting again; --resume would have continued {path}.", stacklevel=2)
    journal: IO[bytes] = tempfile.TemporaryFile() if path is None else open(path, "w+b")  # noqa: SIM115
    if path is not None:
        os.chmod(path, 0o600)  # it holds messages, whoever may read the output
    journal.write(fingerprint)
    journal.flush()
    return journal


def _fill_journal(estimator: Any, texts: TextTable, journal: IO[bytes], progress: Any) -> None:
    journal.seek(0)
    end, done = len(journal.readline()), 0
    for line in journal:
        if line.endswith(b"\n"):  # the last may have been cut short
            end, done = end + len(line), done + 1
    journal.seek(end)
    journal.truncate()
    progress.update(done)

    detector, _ = detector_and_threshold(estimator)
    cleared_at = detector.model_.n_queries_
    for chunk in _chunks(texts, skip=done):
        with not_as_traffic():
            findings = estimator.examine(chunk)
        for finding in findings:
            journal.write(json.dumps(_entry(finding)).encode() + b"\n")
        with naming(journal.name):
            journal.flush()
        progress.update(len(chunk))
        if detector.model_.n_queries_ - cleared_at > _QUERIES_CACHED:
            cleared_at = detector.model_.n_queries_
            for model in detector.models_in_use():
                model.cache.clear()


def _entry(finding: Finding) -> tuple[Any, ...]:
    """A repair in a pair is followed by its field."""
    repairs: Any = finding.repairs and [
        one if one.field is None else (*one, one.field) for one in finding.repairs
    ]
    return astuple(replace(finding, repairs=repairs))[1:-1]  # the action follows from the rest


def _editable(row: Any, fields: tuple[int, ...]) -> str:
    return " ".join(text for field, text in fields_of(row) if field in (None, *fields))


def _chunks(texts: TextTable, skip: int) -> Iterator[list[Any]]:
    chunk: list[Any] = []
    size, characters = _FIRST_CHUNK, 0
    for position, (_, _, text) in enumerate(texts.rows()):
        if position >= skip:
            chunk.append(text)
            characters += sum(len(one) for _, one in fields_of(text))
        if len(chunk) == size or characters > _CHARACTERS_PER_CHUNK:
            yield chunk
            chunk, size, characters = [], min(2 * size, _LARGEST_CHUNK), 0
    if chunk:
        yield chunk


def _replay(texts: TextTable, journal: IO[bytes]) -> Iterator[tuple[dict[str, Any], Finding]]:
    journal.seek(0)
    journal.readline()
    for (_, cells, text), line in zip(texts.rows(), journal, strict=True):
        score, flagged, label, corrected, suggestions, repairs, repaired, *rest = json.loads(line)
        suggestions = suggestions and [Suggestion(*one) for one in suggestions]
        repairs = repairs and [in_field(Repair(*one[:5]), *one[5:]) for one in repairs]
        repaired = Pair.of(repaired, text.form) if isinstance(repaired, list) else repaired
        yield (
            cells,
            Finding(text, score, flagged, label, corrected, suggestions, repairs, repaired, *rest),
        )


def _results(finding: Finding) -> dict[str, Any]:
    repaired = [text for _, text in fields_of(finding.repaired_text)]
    return {
        "score": finding.score,
        "adversarial": int(finding.flagged),
        "label": finding.label,
        "corrected_label": finding.corrected_label,
        "suspect_words": [suspect.word for suspect in finding.suspects],
        **dict(zip(repaired_columns(len(repaired)), repaired, strict=True)),
        "truncated": int(finding.truncated),
        "reason": finding.reason,
        "action": finding.action,
    }


def _result_columns(estimator: Any, *, probing: bool) -> list[str]:
    """A new column goes last, since some readers count them."""
    detector, _ = detector_and_threshold(estimator)
    added = ["score", "adversarial", "label"]
    added += ["corrected_label"] * isinstance(detector, CorrectsMixin)
    added += ["suspect_words"] * isinstance(detector, SuggestsMixin)
    repairs = getattr(detector, "repairs_text", False)
    return (
        added
        + [*repaired_columns(2 if detector.fields_ else 1), "truncated"] * repairs
        + ["probing"] * probing
        + ["reason"] * repairs
        + ["action"]
    )
