"""Write a file again with its disguised words undone, a row at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from skadvtext._utils.files import FilePath, atomic_write
from skadvtext.io._tables.table import IS_CUT
from skadvtext.io._tables.writers import beside_input, check_output, write_table
from skadvtext.io._texts import TextFile, open_texts
from skadvtext.repair import TextRepairer, apply_repairs
from skadvtext.text import fields_of


def repaired_columns(n_texts: int) -> list[str]:
    return ["repaired_text"] if n_texts == 1 else ["repaired_first", "repaired_second"]


def repair_file(repairer: TextRepairer, file: TextFile, output: FilePath) -> tuple[int, int, int]:
    """Add a column of repaired texts, or write them alone to .txt.

    Count the rows, those that changed, and those of which a part was left unread.
    """
    is_plain = str(output).lower().endswith(".txt")
    if not is_plain:
        check_output(output)
    with open_texts(file) as texts:
        if is_plain and len(texts.columns) > 1:
            raise ValueError("A .txt file holds one text a line. For pairs, write a .csv file.")
        total, columns = sum(1 for _ in texts.checked_texts()), texts.table.columns
        changed = unread = 0

        def rows() -> Iterator[list[Any]]:
            nonlocal changed, unread
            changed = unread = 0
            for _, cells, text in texts.rows():
                given = [one for _, one in fields_of(text)]
                repairs, are_cut = zip(*repairer.read(given), strict=True)
                repaired = list(map(apply_repairs, given, repairs))
                is_cut = int(any(are_cut) or cells.get(IS_CUT, False))
                changed, unread = changed + (repaired != given), unread + is_cut
                yield [*map(cells.get, columns), *repaired, is_cut]

        if is_plain:
            with atomic_write(output) as stream:
                lines = (row[-2].replace("\n", " ") + "\n" for row in rows())
                stream.writelines(line.encode("utf-8", "backslashreplace") for line in lines)
        else:
            added = [*repaired_columns(len(texts.columns)), "truncated"]
            write_table(output, beside_input(columns, added), rows)
    return total, changed, unread
