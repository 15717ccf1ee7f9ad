"""Write rows in the format that a file's extension names, a row at a time."""

from __future__ import annotations

import csv
import gzip
import io
import json
import math
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import IO, Any

from skadvtext._utils.files import FilePath, atomic_write, check_writable
from skadvtext.io._tables.cells import escape_formula
from skadvtext.io._tables.formats import format_of, require
from skadvtext.io._tables.header import normalize

#: May be called several times; each call yields every row's cells.
Rows = Callable[[], Iterable[Sequence[Any]]]

_ROWS_PER_BATCH = 2048
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_576, 32_767
_ILLEGAL_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# Control codes could rewrite a screen, direction marks reorder it, and some readers end lines here.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
_NEEDS_QUOTES = re.compile(r'[,\r\n]|^(?:["\[ ]|$)')
_LIBRARIES = {"parquet": "pyarrow", "xlsx": "openpyxl"}


def check_output(path: FilePath, default: str = "jsonl") -> str:
    """Return the format for `path`, failing now if it couldn't be written later."""
    if path == "-":
        return default
    kind = format_of(path)
    if kind not in _WRITERS:
        raise ValueError(
            f"Can't tell the format of {os.fspath(path)}. End its name in "
            f"{', '.join('.' + name for name in _WRITERS)}, or use - for standard output."
        )
    if kind in _LIBRARIES:
        require(_LIBRARIES[kind], f"Writing {kind}")
    check_writable(path)
    return kind


def check_rows(path: FilePath, rows: Iterable[Sequence[Any]]) -> None:
    """Fail now for a cell or a row that the format couldn't hold later."""
    if format_of(path) == "xlsx":
        try:
            for number, cells in enumerate(rows, start=1):
                for cell in cells:
                    _xlsx_text(cell, number)
        except ValueError as error:
            raise ValueError(f"Can't write {os.fspath(path)}. {error}") from None


def beside_input(given: list[str], added: list[str]) -> list[str]:
    """Return the input's columns, renamed where they would clash, and then the added ones."""
    kept: list[str] = []
    for name in given:
        new_name = name
        while normalize(new_name) in added or (new_name != name and new_name in given + kept):
            new_name = f"input_{new_name}"
        if new_name != name:
            warnings.warn(f"The input's column {name!r} is written as {new_name!r}.", stacklevel=2)
        kept.append(new_name)
    return kept + added


def write_table(path: FilePath, columns: Sequence[str], rows: Rows, default: str = "jsonl") -> None:
    """Write to a file, which appears only when complete, or to standard output for ``-``."""
    writer = _WRITERS[check_output(path, default)]
    with ExitStack() as stack:
        stream: Any = sys.stdout.buffer if path == "-" else stack.enter_context(atomic_write(path))
        if os.fspath(path).lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", fileobj=stream, mtime=0))
        writer(_Harmless(stream) if path == "-" and stream.isatty() else stream, columns, rows)
        stream.flush()


class _Harmless:
    """A terminal, to which control codes are shown instead of sent."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def write(self, line: bytes) -> None:
        self.stream.write(_encode(_escaped(line.decode())))


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _as_text(cell: Any) -> str:
    if isinstance(cell, list) and all(isinstance(item, str) for item in cell):
        return ", ".join(map(_as_item, cell))
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def _as_item(text: str) -> str:
    """Quote as CSV does, so that a list has one form, and a reader of CSV takes it apart."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _encode(line: str) -> bytes:
    return line.encode("utf-8", "backslashreplace")  # for lone surrogates


def _write_delimited(delimiter: str) -> Callable[[Any, Sequence[str], Rows], None]:
    def write(stream: Any, columns: Sequence[str], rows: Rows) -> None:
        def line(cells: Sequence[Any]) -> bytes:
            buffer = io.StringIO()
            # Quote all text: a spreadsheet that splits on semicolons would otherwise find a
            # formula in the middle of a cell.
            csv.writer(buffer, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerow(
                cell if type(cell) in (int, float) else escape_formula(_as_text(cell))
                for cell in cells
            )
            return _encode(buffer.getvalue().removesuffix("\r\n") + "\n")

        stream.write(line(columns))
        for cells in rows():
            stream.write(line(cells))

    return write


def _write_json_lines(stream: Any, columns: Sequence[str], rows: Rows) -> None:
    for cells in rows():
        stream.write(json_line(dict(zip(columns, cells, strict=True))))


def json_line(record: dict[str, Any]) -> bytes:
    cells = {name: _finite_or_none(cell) for name, cell in record.items()}
    return _encode(_escaped(json.dumps(cells, ensure_ascii=False, default=str)) + "\n")


def _finite_or_none(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _write_xlsx(stream: Any, columns: Sequence[str], rows: Rows) -> None:
    openpyxl = require("openpyxl", "Writing xlsx")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("scan")

    def as_cell(value: Any, number: int) -> Any:
        if _finite_or_none(value) is None or isinstance(value, float) or _is_small_integer(value):
            return _finite_or_none(value)
        cell = openpyxl.cell.WriteOnlyCell(sheet, _xlsx_text(value, number))
        cell.data_type = "s"  # never a formula
        return cell

    try:
        sheet.append([as_cell(name, 0) for name in columns])
        for number, cells in enumerate(rows(), start=1):
            sheet.append([as_cell(cell, number) for cell in cells])
    finally:
        book.save(stream)  # which also removes the sheet's temporary file


def _xlsx_text(value: Any, number: int) -> str:
    text = _ILLEGAL_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", _as_text(value))
    if len(text) > _EXCEL_CHARACTERS or number >= _EXCEL_ROWS:
        raise ValueError(
            f"Row {number} doesn't fit in xlsx, which holds {_EXCEL_ROWS:,} rows and "
            f"{_EXCEL_CHARACTERS:,} characters a cell. Write .csv or .jsonl instead."
        )
    return text


def _is_small_integer(value: Any) -> bool:
    """Excel keeps 15 digits, so a longer identifier must go in as text."""
    return isinstance(value, int) and abs(value) < 10**15


def _write_parquet(stream: Any, columns: Sequence[str], rows: Rows) -> None:
    arrow, parquet = require("pyarrow", "Parquet"), require("pyarrow.parquet", "Parquet")

    def batches() -> Iterator[list[Any]]:
        remaining = iter(rows())
        while batch := list(islice(remaining, _ROWS_PER_BATCH)):
            yield list(zip(*batch, strict=True))

    def joined(kind: Any, values: Sequence[Any]) -> Any:
        both = [arrow.schema([("", one)]) for one in (kind, arrow.array(values).type)]
        return arrow.unify_schemas(both, promote_options="permissive").types[0]

    def tried(kind: Any, values: Sequence[Any]) -> Any:
        parquet.write_table(arrow.table({"": arrow.array(values, kind)}), arrow.MockOutputStream())
        return kind

    # One pass finds each column's type, and one tries it. Where either fails, the column is text.
    types: list[Any] = [arrow.null()] * len(columns)
    for step in (joined, tried):
        for batch in batches():
            for at, values in enumerate(batch):
                try:
                    types[at] = None if types[at] is None else step(types[at], values)
                except (arrow.ArrowException, OverflowError, UnicodeError, TypeError):
                    types[at] = None

    def as_array(values: Sequence[Any], kind: Any) -> Any:
        if kind is None:
            values = [None if cell is None else _encode(_as_text(cell)) for cell in values]
        return arrow.array(values, arrow.string() if kind is None else kind)

    fields = zip(columns, types, strict=True)
    schema = arrow.schema(
        [(_encode(name), arrow.string() if kind is None else kind) for name, kind in fields]
    )
    with parquet.ParquetWriter(stream, schema) as writer:
        for batch in batches():
            writer.write_table(arrow.table(list(map(as_array, batch, types)), schema=schema))


_WRITERS: dict[str, Callable[[Any, Sequence[str], Rows], None]] = {
    "jsonl": _write_json_lines,
    "csv": _write_delimited(","),
    "tsv": _write_delimited("\t"),
    "xlsx": _write_xlsx,
    "parquet": _write_parquet,
}
