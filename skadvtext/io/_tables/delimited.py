"""Read CSV and TSV, working out the delimiter and the quoting from the whole file."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from skadvtext.io._tables.cells import count_filled
from skadvtext.io._tables.header import (
    ROWS_SEARCHED,
    Record,
    find_header,
    guess_header,
    is_like_prose,
)
from skadvtext.io._tables.limits import LONGEST_LINE, allow_long_cells, too_long
from skadvtext.io._tables.source import Source

_DELIMITERS = ("\t", ",", ";", "|")
_NO_DELIMITER = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True
    padded: bool = False

    def records(self, source: Source, *, strict: bool = True) -> Iterator[Record]:
        """Yield the cells of each row that isn't blank, with the line where it starts."""
        allow_long_cells()
        line, length, ending = 1, 0, ""

        def lines() -> Iterator[str]:
            nonlocal length, ending
            for text in source.lines(as_they_end=True):
                ending = ending or text[len(text.rstrip("\r\n")) :]
                if (length := length + len(text)) > LONGEST_LINE:
                    raise too_long(source.name, line)
                yield text

        reader = csv.reader(
            lines(),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=strict,
        )
        try:
            for cells in reader:
                hint = line == 1 and _EXCEL_HINT.fullmatch(self.delimiter.join(cells))
                if count_filled(cells) and not hint:
                    # What changed the file's line endings has changed those inside its cells too.
                    yield line, [cell.replace(ending or "\n", "\n") for cell in cells]
                line, length = reader.line_num + 1, 0
        except csv.Error as error:
            raise ValueError(
                f"The row on line {line} of {source.name} has a stray or unclosed quotation mark "
                f"({error}). Double it, or use --delimiter if the columns were split wrongly."
            ) from error


def sniff(
    source: Source, wanted: Collection[str], delimiter: str | None
) -> tuple[Dialect, int | None]:
    """Return the file's dialect, and the row of a header that names a wanted column, if any."""
    if hint := _EXCEL_HINT.fullmatch(next(source.lines(), "")):
        delimiter = delimiter or hint[1]
    trials = []
    for candidate in [delimiter] if delimiter else _DELIMITERS:
        top = _top(source, candidate)
        rows = [cells for _, cells in top]
        position = find_header(top, wanted)
        line, header = top[guess_header(rows) if position is None else position] if top else (0, [])
        steady = sum(len(row) == len(header) for row in rows) if len(header) > 1 else 0
        rank = position is not None, steady, len(header)
        trials.append((rank, candidate, position, line, header))
    (_, _, width), best, position, line, header = max(trials, key=lambda trial: trial[0])
    # In a lone column, commas are text: a European Excel doesn't quote them.
    dialect = Dialect(best if width > 1 or delimiter else _NO_DELIMITER)
    if is_like_prose(header):
        dialect = replace(dialect, padded=True)
    return replace(dialect, quoted=not _is_unquoted(source, dialect, line, width)), position


def _top(source: Source, delimiter: str) -> list[Record]:
    """A quotation mark in plain text may open a cell that never ends, so stop before the limit."""
    top: list[Record] = []
    with suppress(ValueError):
        top.extend(islice(Dialect(delimiter).records(source, strict=False), ROWS_SEARCHED))
    return top


def _is_unquoted(source: Source, dialect: Dialect, header_line: int, width: int) -> bool:
    """Tell whether quotation marks are just text: every line is a row, and some are stray."""
    stray = False
    for line, cells in replace(dialect, quoted=False).records(source):
        if line < header_line:
            continue
        if len(cells) != width or (line == header_line and any('"' in cell for cell in cells)):
            return False
        stray = stray or any('"' in cell and not _is_well_quoted(cell) for cell in cells)
    if not stray or dialect.delimiter == "\t":
        return stray
    try:  # In a CSV, quoted line breaks and delimiters can look like stray marks.
        return any(len(cells) > width for _, cells in dialect.records(source))
    except ValueError:
        return dialect.delimiter == _NO_DELIMITER


def _is_well_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
