"""Read the logs that TextAttack writes: its CSV, in every dialect, and its text log."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from skadvtext._utils.files import FilePath
from skadvtext.attacks import AttackSet, Outcome, Spans, assemble
from skadvtext.io._logs.cells import STATUSES, TRUTH_COLUMNS, Endings, read_prediction
from skadvtext.io._logs.markup import (
    BRACKETS,
    Markup,
    as_rows,
    markup_of,
    unmark,
)
from skadvtext.io._logs.pairs import PairColumns, from_pairs_table
from skadvtext.io._tables.cells import is_blank, read_label, unescape_formula
from skadvtext.io._tables.header import normalize
from skadvtext.io._tables.kinds import binary_format
from skadvtext.io._tables.source import Source, open_source
from skadvtext.io._tables.table import Layout, Table, read_table
from skadvtext.text import changed_spans, fields_of

_RESULT_HEADING = re.compile(r"^-{5,} Result \d+ -{5,}\s*$", re.MULTILINE)
_SUMMARY = re.compile(r"^(\+-{5,}\+|Number of successful attacks:)", re.MULTILINE)
_OPENATTACK_HEADING = re.compile(r"Sample: \d+ ={5,}")


@dataclass
class _Entry:
    original: Any
    perturbed: Any
    status: str
    original_label: Any
    perturbed_label: Any
    truth: Any = None
    n_queries: float = math.nan
    attack: str = ""


def read_attack_log(
    path: FilePath,
    *,
    encoding: str | None = None,
    original_column: str | None = None,
    perturbed_column: str | None = None,
    label_column: str | None = None,
    attack: str | None = None,
) -> AttackSet:
    """Read a log of TextAttack or ``skadvtext attack``, or a table of originals and attacks.

    Changed words come from the log's ``[[markup]]`` or, without it, from a comparison of the
    two texts. A log made against another model may hold attacks that don't fool yours:
    :meth:`AttackSet.against` drops those, and fills in labels that the file lacks. A log of a pair
    task gives pairs, and `fields` has their names.

    Parameters
    ----------
    path : str or path
        A table in any supported format, with its columns in any order, or a text log. It may be
        gzipped.
    encoding : str, optional
        By default it is detected.
    original_column, perturbed_column, label_column : str, optional
        By default they are "original", "clean" or "source"; "perturbed", "adversarial" or
        "attacked"; each with or without "text"; and "label", if there is one. A row with no
        original is kept as an attack. A pair whose texts have different true labels is set
        aside.
    attack : str, optional
        The attack's name. By default, that of a column such as "attack" or "kind", or the file's.

    Returns
    -------
    AttackSet
    """
    columns = PairColumns(original_column, perturbed_column, label_column)
    with open_source(path, encoding) as source:
        found = read_log(source, columns, Layout())[0]
    if attack is None:
        stem = os.path.basename(os.fspath(path)).removesuffix(".gz")
        return found.renamed({"": os.path.splitext(stem)[0]})
    return found.renamed(dict.fromkeys(["", *found.names], attack))


def read_log(source: Source, columns: PairColumns, layout: Layout) -> tuple[AttackSet, str]:
    """Return the attacks, and how they were read."""
    if found := from_text_log(source):
        return found
    table = read_table(source, columns.wanted, layout)
    if found := from_table(table, columns):
        return found
    if next(table.rows(), None) is None and table.columns == ["text"]:
        raise ValueError(f"{source.name} is empty.")
    raise ValueError(
        f"{table.name} is not an attack log: it lacks columns such as original_text and "
        f"perturbed_text. Name two of {table.shown} with --original-column and --perturbed-column."
    )


def from_text_log(source: Source) -> tuple[AttackSet, str] | None:
    lines = [] if binary_format(source) else source.first_lines()
    if any(map(_OPENATTACK_HEADING.match, lines)):
        raise ValueError(
            f"{source.name} looks like OpenAttack's console output, which wraps and pads its "
            "texts. Save the results as a table with the columns original and perturbed."
        )
    if not any(map(_RESULT_HEADING.match, lines)):
        return None
    return _attack_set(list(_text_entries(source)), source.name), "a TextAttack text log"


def from_table(table: Table, columns: PairColumns) -> tuple[AttackSet, str] | None:
    if not (found := columns.find(table)):
        return None
    how = f"an attack log in {table.format}, columns {found[0]!r} and {found[1]!r}"
    if is_textattack_table(table) and columns == PairColumns():
        return _attack_set(list(_table_entries(table)), table.name), how
    return from_pairs_table(table, found, columns.label), how


def is_textattack_table(table: Table) -> bool:
    return all(
        map(table.find, ("original_text", "perturbed_text", "original_output", "perturbed_output"))
    )


def _table_entries(table: Table) -> Iterator[_Entry]:
    texts = ("original_text", "perturbed_text")
    labels = ("original_output", "perturbed_output", "truth")
    columns = {name: table.find(name) for name in (*texts, *labels[:2], "num_queries")}
    columns["truth"], endings = table.find(*TRUTH_COLUMNS), Endings(table)
    for line, row in table.rows():
        cells = {name: row.get(column) for name, column in columns.items() if column}
        place = f"Line {line} of {table.name}"
        if normalize(cells["original_text"]) == "original_text":
            continue  # the header of a second log, joined to the first
        status, attack = endings.of(line, row)
        original, perturbed = (
            unescape_formula("" if cells[name] is None else str(cells[name])) for name in texts
        )
        before, after, truth = (read_prediction(cells.get(name)) for name in labels)
        if before is None or (status == "succeeded" and after is None):
            raise ValueError(f"{place} lacks its original_output or perturbed_output.")
        if status == "succeeded" and is_blank(perturbed):
            raise ValueError(f"{place} is a successful attack, but its perturbed_text is empty.")
        queries = read_label(cells.get("num_queries"))
        n_queries = queries if isinstance(queries, int) and abs(queries) < 2**53 else math.nan
        yield _Entry(original, perturbed, status, before, after, truth, n_queries, attack)


def _text_entries(source: Source) -> Iterator[_Entry]:
    blocks = _RESULT_HEADING.split("".join(source.lines()))[1:]
    for number, block in enumerate(blocks, start=1):
        verdict, _, body = _SUMMARY.split(block)[0].strip("\n").partition("\n")
        before, arrow, after = unmark(verdict, markup_of([verdict]))[0].partition(" --> ")
        status = STATUSES.get(normalize(after), "succeeded")
        paragraphs = re.split(r"\n\s*\n", body.strip("\n"))
        if not arrow or (status == "succeeded" and len(paragraphs) % 2):
            raise ValueError(
                f"Result {number} of {source.name} is incomplete: it must have a line such as "
                "'1 (99%) --> 0 (60%)', the original, and for a success the attacked text."
            )
        half = len(paragraphs) // 2 if status == "succeeded" else len(paragraphs)
        original, perturbed = "\n\n".join(paragraphs[:half]), "\n\n".join(paragraphs[half:])
        labels = [read_label(side.partition(" (")[0]) for side in (before, after)]
        yield _Entry(original, perturbed, status, labels[0], labels[status == "succeeded"])


def _attack_set(entries: list[_Entry], name: str) -> AttackSet:
    if all(is_blank(entry.original) for entry in entries):
        raise ValueError(
            f"{name} holds no attack results{' that have an original' * bool(entries)}."
        )
    cells = [
        (one.original, one.perturbed if one.status == "succeeded" else one.original)
        for one in entries
    ]
    rows = iter(as_rows([cell for both in cells for cell in both], name))
    entries = [replace(entry, original=next(rows), perturbed=next(rows)) for entry in entries]
    markup = markup_of([entry.perturbed for entry in entries if entry.status == "succeeded"])
    classes = {entry.original_label for entry in entries} | {
        entry.perturbed_label for entry in entries if entry.perturbed_label is not None
    }
    return assemble(
        (
            original,
            _truth(entry, classes),
            entry.original_label,
            [replace(outcome, attack=entry.attack)],
        )
        for entry in entries
        for original, outcome in [_read_entry(entry, markup)]
    )


def _read_entry(entry: _Entry, markup: Markup) -> tuple[Any, Outcome]:
    original, perturbed = entry.original, entry.perturbed
    spans: Spans = []
    if entry.status != "skipped":
        original, (perturbed, spans) = unmark(original, markup)[0], unmark(perturbed, markup)
    if entry.status != "succeeded":
        return original, Outcome(entry.status, entry.n_queries)
    # Some recipes report success without a change of label.
    if entry.perturbed_label == entry.original_label:
        return original, Outcome("failed", entry.n_queries)
    # Real brackets are marked only to protect them.
    if not spans or any(BRACKETS.search(text) for _, text in fields_of(perturbed)):
        spans = changed_spans(original, perturbed)
    return original, Outcome("succeeded", entry.n_queries, perturbed, spans, entry.perturbed_label)


def _truth(entry: _Entry, classes: set[Any]) -> Any:
    if entry.truth is not None:
        return entry.truth
    if entry.status == "skipped" and len(classes) == 2:  # it was misclassified
        return next(iter(classes - {entry.original_label}))
    return entry.original_label
