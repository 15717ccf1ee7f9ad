"""Read a table in any supported format, a row at a time."""

from __future__ import annotations

import json
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from skadvtext._utils.parameters import check_choice
from skadvtext.io._tables import delimited
from skadvtext.io._tables.cells import count_filled
from skadvtext.io._tables.formats import FORMATS, require
from skadvtext.io._tables.header import (
    ROWS_SEARCHED,
    Record,
    find_header,
    guess_header,
    name_columns,
    normalize,
)
from skadvtext.io._tables.kinds import detect_format, is_table
from skadvtext.io._tables.limits import check_unpacked
from skadvtext.io._tables.source import Source

Row = tuple[int, dict[str, Any]]
#: A row of mail has this cell beside its columns: whether a part of its text is missing.
IS_CUT = "\0is cut"
Records = Callable[[], Iterator[Record]]


@dataclass(frozen=True)
class Layout:
    """What a user may say about a file. Whatever is None is worked out from the file."""

    format: str | None = None
    delimiter: str | None = None
    header: bool = True
    sheet: str | None = None


@dataclass(frozen=True)
class Table:
    """Column names, and a function that yields each row with its line number."""

    name: str
    format: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    #: What the file holds besides its rows, in words.
    left_out: str = ""

    def find(self, *names: str) -> str | None:
        """Return the column with the first of `names` that the table has, however it is spelled."""
        for name in names:
            if name in self.columns and name != normalize(name):
                return name
            matches = [column for column in self.columns if normalize(column) == normalize(name)]
            if len(matches) > 1:
                raise ValueError(
                    f"{self.name} has {len(matches)} columns called {name!r}. Rename all but one."
                )
            if matches:
                return matches[0]
        return None

    def require(self, name: str, flag: str) -> str:
        """Return the column that a flag names."""
        if column := self.find(name):
            return column
        raise ValueError(f"{self.name} has no column {name!r}. Give {flag} one of: {self.shown}.")

    @property
    def shown(self) -> str:
        return ", ".join(repr(column[:40]) for column in self.columns[:12])


def read_table(source: Source, wanted: Collection[str], layout: Layout) -> Table:
    """Open a table whose header is expected to name one of the `wanted` columns."""
    wanted = {normalize(name) for name in wanted}
    if layout.format is not None:
        check_choice(layout.format, "--format", FORMATS)
    kind = layout.format or detect_format(source)
    if kind == "parquet":
        return _parquet(source)
    if kind == "xlsx":
        return _grid(
            source.name, "xlsx", _sheet(source, wanted, layout.sheet), wanted, layout.header
        )
    if kind == "jsonl":
        return _json_lines(source)
    if kind != "txt":
        delimiter = layout.delimiter or ("\t" if layout.format == "tsv" else None)
        dialect, position = delimited.sniff(source, wanted if layout.header else (), delimiter)
        if (
            kind
            or delimiter
            or (position is not None and is_table(source, dialect, position, wanted))
        ):
            shown = "TSV" if dialect.delimiter == "\t" else "CSV"
            return _grid(source.name, shown, lambda: dialect.records(source), wanted, layout.header)
    return Table(source.name, "one text a line", ["text"], lambda: _plain_lines(source))


def _plain_lines(source: Source) -> Iterator[Row]:
    for number, line in enumerate(source.lines(), start=1):
        if line.strip():
            yield number, {"text": line.removesuffix("\n")}


def _grid(
    name: str, shown: str, records: Records, wanted: Collection[str], has_header: bool
) -> Table:
    """Make a table of rows of cells, below whatever titles stand above the header."""
    numbered = list(islice(records(), ROWS_SEARCHED))
    top = [cells for _, cells in numbered]
    if not top:
        raise ValueError(f"{name} is empty.")
    header: Sequence[Any] = [None] * max(map(len, top))
    skipped = 0
    if has_header:
        position = find_header(numbered, wanted)
        if position:
            warnings.warn(f"Skipped {position} row(s) above the header of {name}.", stacklevel=2)
        skipped = 1 + (guess_header(top) if position is None else position)
        header = top[skipped - 1]

    used = {at for at, cell in enumerate(header) if count_filled([cell])}
    for line, cells in islice(records(), skipped, None):
        if count_filled(cells[len(header) :]):
            raise ValueError(
                f"Line {line} of {name} has {len(cells)} cells, but the table has {len(header)} "
                "columns. Put quotation marks around a text that holds the delimiter, or set "
                "--delimiter."
            )
        if len(used) < len(header):
            used.update(at for at, cell in enumerate(cells) if count_filled([cell]))
    names = {at: column for at, column in enumerate(name_columns(header)) if at in used}
    needed = min((at for at in names if normalize(names[at]) in wanted), default=-1)

    def rows() -> Iterator[Row]:
        for line, cells in islice(records(), skipped, None):
            row = {column: cells[at] if at < len(cells) else "" for at, column in names.items()}
            if shown != "xlsx" and len(cells) <= needed:
                raise ValueError(
                    f"Line {line} of {name} ends before the column {names[needed]!r}. Put "
                    "quotation marks around a text that holds a line break, or set --format."
                )
            yield line, row

    return Table(name, shown, list(names.values()), rows)


def _json_lines(source: Source) -> Table:
    def parse(text: str, line: int) -> Any:
        try:
            return json.loads(text.removeprefix("\ufeff"), strict=False)
        except (ValueError, RecursionError) as error:
            line += getattr(error, "lineno", 1) - 1 if text.count("\n") > 1 else 0
            raise ValueError(
                f"Line {line} of {source.name} is not JSON ({getattr(error, 'msg', error)}). Each "
                'line must be one object, such as {"text": "..."}.'
            ) from error

    is_array = "".join(source.first_lines()).lstrip().startswith("[")

    def rows() -> Iterator[Row]:
        values: Any = (
            enumerate(parse(source.whole(), 1), start=1)
            if is_array
            else ((line, parse(row["text"], line)) for line, row in _plain_lines(source))
        )
        for line, value in values:
            if not isinstance(value, dict | str):
                raise ValueError(f"Row {line} of {source.name} is not a JSON object or a string.")
            yield line, value if isinstance(value, dict) else {"text": value}

    columns = list({key: None for _, row in rows() for key in row})
    if not columns:
        raise ValueError(f"{source.name} is empty.")
    return Table(source.name, "JSON" if is_array else "JSON Lines", columns, rows)


@contextmanager
def _read_by_library(source: Source, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # they pass on whatever their zip, XML and Thrift readers raise
        raise ValueError(f"{source.name} is not a readable {kind} file: {error}") from error


def _parquet(source: Source) -> Table:
    parquet, size = require("pyarrow.parquet", "Parquet"), source.size
    with _read_by_library(source, "Parquet"):
        file = parquet.ParquetFile(source.stream, buffer_size=2**20, pre_buffer=False)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        unpacked, columns = sum(one.total_byte_size for one in groups), file.schema_arrow.names
    check_unpacked(source.name, unpacked, size)

    def rows() -> Iterator[Row]:
        with _read_by_library(source, "Parquet"):
            # Small batches, since a long text that many rows share is stored once.
            batches = file.iter_batches(batch_size=16)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), start=1)

    return Table(source.name, "Parquet", columns, rows)


def _sheet(source: Source, wanted: Collection[str], title: str | None) -> Records:
    openpyxl = require("openpyxl", "An xlsx file")
    unescape = require("openpyxl.utils.escape", "An xlsx file").unescape
    with _read_by_library(source, "xlsx"):
        unpacked = sum(member.file_size for member in zipfile.ZipFile(source.stream).infolist())
    check_unpacked(source.name, unpacked, source.size)
    with _read_by_library(source, "xlsx"):
        book = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)

    def records(sheet: Any) -> Iterator[Record]:
        with _read_by_library(source, "xlsx"):
            sheet.reset_dimensions()  # some programs record them wrongly, which would hide rows
            for line, cells in enumerate(sheet.iter_rows(values_only=True), start=1):
                if count_filled(cells):
                    yield line, [unescape(one) if isinstance(one, str) else one for one in cells]

    tops = {sheet: list(islice(records(sheet), ROWS_SEARCHED)) for sheet in book.worksheets}
    sheets = [sheet for sheet in tops if (sheet.title == title if title else tops[sheet])]
    sheets = [sheet for sheet in sheets if find_header(tops[sheet], wanted) is not None] or sheets
    if len(sheets) != 1:
        raise ValueError(f"Choose a sheet of {source.name} with --sheet: {book.sheetnames}.")
    return lambda: records(sheets[0])
