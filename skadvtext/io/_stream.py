"""Answer each line of a stream as it comes. A line that can't be checked costs only itself."""

from __future__ import annotations

import csv
import io
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from typing import IO, Any

from skadvtext._utils.pairs import Form, Pair
from skadvtext.detectors import detector_and_threshold, findings_of
from skadvtext.io._mail.boxes import MAIL_FORMATS
from skadvtext.io._results import editable_text, result_columns, results_of
from skadvtext.io._tables.formats import FORMATS, format_of
from skadvtext.io._tables.header import OTHER_TEXT_COLUMNS, normalize
from skadvtext.io._tables.limits import LONGEST_LINE, allow_long_cells
from skadvtext.io._tables.writers import beside_input, json_line
from skadvtext.io._texts import TextFile
from skadvtext.models import is_targets_failure
from skadvtext.monitor import ProbeMonitor

# Texts seldom repeat in a stream, so remembering their variants would only grow the process.
_BYTES_CACHED = 10 * 2**20
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_USUAL_COLUMNS = ["text", *OTHER_TEXT_COLUMNS]
_LIKE_A_COMMENT = re.compile(r"\s*(?:#+(?!\w)|//|/\*|--\s)")
_LIKE_JSON, _UNDECODED = re.compile(r'\s*\{\s*"'), re.compile("[\udc80-\udcff]")


def for_a_stream(estimator: Any) -> Any:
    detector = detector_and_threshold(estimator)[0]
    for model in detector.models_in_use():
        model.cache.max_bytes = min(model.cache.max_bytes, _BYTES_CACHED)
        model.cache.clear()
    return estimator


def monitor_for(estimator: Any, given: ProbeMonitor | bool | None = None) -> ProbeMonitor:
    if isinstance(given, ProbeMonitor):
        return given
    return ProbeMonitor(language=getattr(detector_and_threshold(estimator)[0], "language", "en"))


def scan_stream(
    estimator: Any,
    file: TextFile,
    monitor: ProbeMonitor | bool,
    sender_column: str | None,
    explain: bool = False,
) -> tuple[int, int]:
    """Print a line for each line. Count them, and those that were not checked."""
    detector, counts = detector_and_threshold(for_a_stream(estimator))[0], Counter[bool]()
    detector.check_kind(len(file.text_columns) == 2, "this stream")
    watch = monitor_for(estimator, monitor) if monitor or sender_column else None
    added = result_columns(estimator, probing=watch is not None, explain=explain)

    def answer(cells: dict[str, Any]) -> dict[str, Any]:
        text = _text_of(cells, file.text_columns)
        senders = [str(_cell(cells, [sender_column]))] if sender_column else None
        results = results_of(findings_of(estimator, [text], explain)[0])
        if watch:
            results["probing"] = int(
                watch.observe([editable_text(text, detector.fields_)], senders)[0]
            )
        values = [*cells.values(), *map(results.get, added)]
        return dict(zip(beside_input(list(cells), added), values, strict=True))

    with nullcontext(sys.stdin.buffer) if file.path == "-" else open(file.path, "rb") as stream:
        for number, cells in _records(stream, file):
            try:
                if isinstance(cells, ValueError):
                    raise cells
                record, is_checked = answer(cells), True
            except Exception as error:
                if not (is_targets_failure(error) or isinstance(error, ValueError)):
                    raise
                cause = (
                    f"The target failed with {type(error).__name__}."
                    if is_targets_failure(error)
                    else str(error)
                )
                record, is_checked = {"line": number, "problem": cause, "action": "review"}, False
            sys.stdout.buffer.write(json_line(record))
            sys.stdout.buffer.flush()
            counts[is_checked] += 1
    return counts.total(), counts[False]


def _records(
    stream: IO[bytes], file: TextFile
) -> Iterator[tuple[int, dict[str, Any] | ValueError]]:
    """Nothing can be read ahead, so the format is the one given, or that of the first line."""
    kind, names, delimiter = _format_of(file), list[str](), file.layout.delimiter
    is_guessed = kind is None
    allow_long_cells()
    for number, line in enumerate(_lines(stream, file.encoding or "utf-8"), start=1):
        try:
            if is_guessed and line and line.strip():
                kind = _guessed(kind, line)
            if line is None:
                raise ValueError(f"It is over the limit of {LONGEST_LINE:,} characters.")
            if _UNDECODED.search(line):
                raise ValueError(f"It is not valid {file.encoding or 'UTF-8'}. See --encoding.")
            if kind in _DELIMITERS and file.layout.header and not names:
                names, delimiter = _header(line, file)
                continue
            if kind in _DELIMITERS:
                [row] = csv.reader([line], delimiter=delimiter or _DELIMITERS[kind], strict=True)
                cells = _by_name(row, names or [str(at + 1) for at in range(len(row))])
            else:
                cells = json.loads(line) if kind == "jsonl" else {"text": line}
            if not isinstance(cells, dict):
                raise ValueError("It is no JSON object.")
            yield number, cells
        except (ValueError, csv.Error, RecursionError) as error:
            is_json = isinstance(error, json.JSONDecodeError | RecursionError)
            yield number, ValueError("It is not JSON." if is_json else str(error))


def _guessed(so_far: str | None, line: str) -> str:
    if so_far is None and _LIKE_A_COMMENT.match(line):
        raise ValueError("It may be a comment. If the lines are texts, give --format txt.")
    if so_far == "txt" and _LIKE_JSON.match(line):
        raise ValueError("It is like JSON, but the first line is not. Give --format jsonl or txt.")
    return so_far or ("jsonl" if _LIKE_JSON.match(line) else "txt")


def _header(line: str, file: TextFile) -> tuple[list[str], str]:
    """A title may stand above it. Its delimiter is the one that brings out the text's column."""
    wanted = set(map(normalize, file.text_columns or _USUAL_COLUMNS))
    for delimiter in file.layout.delimiter or ",;\t|":
        [names] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        if not wanted.isdisjoint(map(normalize, names)):
            return names, delimiter
    raise ValueError("No header has named the column of texts yet. See --text-column.")


def _format_of(file: TextFile) -> str | None:
    named = format_of(f"a.{file.layout.format}" if file.layout.format else file.path)
    is_packed = str(file.path).lower().endswith(".gz")
    if named in ("txt", "jsonl", *_DELIMITERS) and not is_packed:
        return named
    if named in (*FORMATS, *MAIL_FORMATS) or file.layout.format or is_packed:
        raise ValueError("--stream reads a row on each line: give --format txt, jsonl, csv or tsv.")
    return None


def _lines(stream: IO[bytes], encoding: str) -> Iterator[str | None]:
    """Yield None for a line that is too long, and never hold all of it."""
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="\n")
    while line := text.readline(LONGEST_LINE + 1):
        yield None if len(line) > LONGEST_LINE else line.rstrip("\r\n").removeprefix("\ufeff")
        while line and not line.endswith("\n"):
            line = text.readline(LONGEST_LINE)
    text.detach()


def _by_name(row: list[str], names: list[str]) -> dict[str, Any]:
    if len(row) != len(names):
        raise ValueError(f"It has {len(row)} cells, and the header {len(names)}.")
    return dict(zip(names, row, strict=True))


def _text_of(cells: dict[str, Any], columns: tuple[str, ...]) -> Any:
    texts = [_cell(cells, [one]) for one in columns] or [_cell(cells, _USUAL_COLUMNS)]
    if not all(isinstance(one, str | int | float) for one in texts):
        raise ValueError("Its text is no string.")
    return Pair.of(map(str, texts), Form(columns)) if len(texts) == 2 else str(texts[0])


def _cell(cells: dict[str, Any], names: list[str]) -> Any:
    plain = {normalize(name): cell for name, cell in cells.items()}
    for name in filter(plain.__contains__, map(normalize, names)):
        return plain[name]
    raise ValueError(f"It has no {names[0]!r}. Its columns are {list(cells)!r:.200}.")
