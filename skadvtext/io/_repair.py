"""Write a file again with its disguised words undone, a row at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from skadvtext._utils.files import FilePath, atomic_write
from skadvtext.io._tables.writers import beside_input, check_output, write_table
from skadvtext.io._texts import TextFile, open_texts
from skadvtext.repair import TextRepairer
from skadvtext.text import fields_of


def repaired_columns(n_texts: int) -> list[str]:
    return ["repaired_text"] if n_texts == 1 else ["repaired_first", "repaired_second"]


def repair_file(repairer: TextRepairer, file: TextFile, output: FilePath) -> tuple[int, int]:
    """Add a column of repaired texts, or write them alone to .txt. Count rows, and changed ones."""
    is_plain = str(output).lower().endswith(".txt")
    if not is_plain:
        check_output(output)
    with open_texts(file) as texts:
        if is_plain and len(texts.columns) > 1:
            raise ValueError("A .txt file holds one text a line. For pairs, write a .csv file.")
        total, changed, columns = sum(1 for _ in texts.checked_texts()), 0, texts.table.columns

        def rows() -> Iterator[list[Any]]:
            nonlocal changed
            changed = 0
            for _, cells, text in texts.rows():
                given = [one for _, one in fields_of(text)]
                repaired = list(repairer.transform(given))
                changed += repaired != given
                yield [*map(cells.get, columns), *repaired]

        if is_plain:
            with atomic_write(output) as stream:
                lines = (row[-1].replace("\n", " ") + "\n" for row in rows())
                stream.writelines(line.encode("utf-8", "backslashreplace") for line in lines)
        else:
            write_table(output, beside_input(columns, repaired_columns(len(texts.columns))), rows)
    return total, changed
