"""Read a user's file as texts, with their labels or as a training set."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

from skadvtext._utils.files import FilePath
from skadvtext._utils.pairs import USUAL_NAMES, Form, Pair
from skadvtext._utils.rows import is_missing
from skadvtext.attacks import AttackSet
from skadvtext.io._chats import read_chat
from skadvtext.io._decisions import (
    Decision,
    Stops,
    check_is_traffic,
    decisions_in,
    has_decisions,
    is_from_report,
    is_from_scan,
    labelled_in,
)
from skadvtext.io._logs.markup import LINE_BREAK, markup_of, unmark
from skadvtext.io._logs.pairs import PairColumns
from skadvtext.io._logs.reader import from_table, from_text_log, is_textattack_table, read_log
from skadvtext.io._mail.boxes import mail_format, open_mail, open_mail_folder
from skadvtext.io._service_journal import journal_files, open_service_journal
from skadvtext.io._tables.cells import read_flag, read_label
from skadvtext.io._tables.formats import format_of
from skadvtext.io._tables.header import OTHER_TEXT_COLUMNS, normalize
from skadvtext.io._tables.kinds import binary_format
from skadvtext.io._tables.source import open_source
from skadvtext.io._tables.table import Layout, Row, Table, read_table
from skadvtext.text import MAX_TEXT_LENGTH, fields_of


@dataclass(frozen=True)
class TextFile:
    """A file of texts, with whatever the user said about it."""

    path: FilePath
    #: Empty if they are to be found, one, or the two of a pair.
    text_columns: tuple[str, ...] = ()
    encoding: str | None = None
    layout: Layout = Layout()  # noqa: RUF009 - it is frozen
    pairs: PairColumns = PairColumns()  # noqa: RUF009
    #: Is told what was read.
    announce: Callable[[str], None] | None = None
    #: Whether it may name its texts as our own files do, whatever `text_columns` says.
    usual_columns: bool = False

    @property
    def wanted(self) -> list[str]:
        if self.usual_columns:
            return [*self.text_columns, "text", *USUAL_NAMES, *OTHER_TEXT_COLUMNS]
        return list(self.text_columns) or ["text", *OTHER_TEXT_COLUMNS, *self.pairs.wanted]


@dataclass(frozen=True)
class TextTable:
    table: Table
    columns: tuple[str, ...]
    file: TextFile
    #: The attacks, if the file is a log.
    log: AttackSet | None = None

    def rows(self) -> Iterator[tuple[int, dict[str, Any], Any]]:
        """Yield each row's line, cells, and text or pair. An empty cell is an empty text."""
        form = Form(self.columns)
        for line, row in self.table.rows():
            texts = [self._text(line, row, column) for column in self.columns]
            yield line, row, Pair.of(texts, form) if len(texts) == 2 else texts[0]

    def _text(self, line: int, row: dict[str, Any], column: str) -> str:
        cell = row.get(column, [])
        if isinstance(cell, list | dict | bytes):
            raise ValueError(f"Row {line} of {self.table.name} has no text in {column!r}.")
        text = "" if is_missing(cell) else str(cell)
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(
                f"Line {line} of {self.table.name} has a text of {len(text):,} characters, "
                f"over the limit of {MAX_TEXT_LENGTH:,}. Split it, or cut it."
            )
        return text

    def checked_texts(self) -> Iterator[Any]:
        """Yield every text, then say what was read, or refuse a column with nothing in it."""
        count, empty, table = 0, list(self.columns), self.table
        for _, _, row in self.rows():
            count += 1
            if empty:
                texts = dict(zip(self.columns, fields_of(row), strict=True))
                empty = [column for column in empty if not texts[column][1].strip()]
            yield row
        if count and empty and table.format != "mail":
            raise ValueError(
                f"The column {empty[0]!r} of {table.name} has only empty cells. Give "
                f"--text-column one of: {table.shown}."
            )
        if self.file.announce:
            names = " and ".join(map(repr, self.columns))
            column = f", columns {names}" if len(self.columns) > 1 else f", column {names}"
            if self.log or table.format in ("one text a line", "mail"):
                column = ""
            read = f"Read {table.name} as {table.format}{column}: {count:,} rows."
            self.file.announce(f"{read} Not read: {table.left_out}." if table.left_out else read)

    def texts(self) -> list[Any]:
        if texts := list(self.checked_texts()):
            return texts
        raise ValueError(f"{self.table.name} has no rows of text.")

    def labels(self, column: str) -> Iterator[tuple[int, Any]]:
        for line, row in self.table.rows():
            if (label := read_label(row.get(column))) is None:
                raise ValueError(f"Line {line} of {self.table.name} has no value in {column!r}.")
            yield line, label


@contextmanager
def open_texts(file: TextFile) -> Iterator[TextTable]:
    """Open a table of texts. A log is one too: its originals and attacks, without markup."""
    if journal_files(file.path):
        with open_service_journal(file.path) as table:
            own = tuple(name for name in table.columns if name in ("text", *USUAL_NAMES))
            yield TextTable(table, own, file)
        return
    if os.path.isdir(file.path):
        with open_mail_folder(file.path) as table:
            yield _with_text_column(table, file)
        return
    with open_source(file.path, file.encoding) as source:
        if kind := mail_format(source, file.layout.format):
            with open_mail(source, kind) as table:
                yield _with_text_column(table, file)
            return
        is_open = file.layout.format in (None, "jsonl") and not binary_format(source)
        if is_open and format_of(source.name) not in ("csv", "tsv") and (chat := read_chat(source)):
            yield _with_text_column(chat, file)
            return
        found = from_text_log(source)
        if not found:
            table = read_table(source, file.wanted, file.layout)
            has_texts = file.text_columns or (
                table.find("text") and not table.find("perturbed_text")
            )
            is_asked_for = file.pairs.original or file.pairs.perturbed
            found = from_table(table, file.pairs) if is_asked_for or not has_texts else None
        yield _as_table(*found, source.name, file) if found else _with_text_column(table, file)


def read_labelled(file: TextFile, label_column: str | None) -> tuple[list[str], list[Any] | None]:
    """Return clean texts and their task labels: from `label_column`, else from any "label"."""
    texts, labels, *_ = read_labelled_lines(file, label_column)
    return texts, labels


class Labelled(NamedTuple):
    texts: list[str]
    labels: list[Any] | None
    #: The line of each label, where that is known.
    lines: list[int]
    #: Each text's cell in the other columns that were asked for.
    columns: dict[str, list[Any]]


def read_labelled_lines(
    file: TextFile, label_column: str | None, by: Sequence[str] = ()
) -> Labelled:
    """As `read_labelled`, with the line of each label, and the columns that --by names."""
    with open_texts(replace(file, pairs=replace(file.pairs, label=label_column))) as found:
        texts, table = found.texts(), found.table
        named = {name: table.require(name, "--by") for name in by}
        others = {name: [row.get(own) for _, row, _ in found.rows()] for name, own in named.items()}
        if found.log:
            originals = found.log.subset(found.log.y == 0)
            labels = originals.task_labels.tolist()
            return Labelled(originals.X.tolist(), None if None in labels else labels, [], others)
        # What scan writes as the label is the target's guess.
        usual = "input_label" if is_from_scan(table) else "label"
        column = (
            table.require(label_column, "--label-column") if label_column else table.find(usual)
        )
        rows = list(found.labels(column)) if column else []
        return Labelled(texts, [label for _, label in rows] or None, [at for at, _ in rows], others)


def read_training_data(file: TextFile) -> AttackSet | tuple[list[str], list[int] | None]:
    """Return an attack log, or texts with their "adversarial" column if they have one."""
    with open_texts(file) as found:
        texts, table = found.texts(), found.table
        if found.log:
            return found.log
        check_is_traffic(table)
        column = table.find("adversarial", "is_adversarial")
        if column in (None, *found.columns):
            return texts, None
        return texts, [_flag(*cell, table.name) for cell in found.labels(str(column))]


def read_decided(
    file: TextFile, kind: str | None = None, stops: Stops | None = None
) -> list[Decision]:
    """Return a file's decisions.

    Given a `kind`, the file may be a plain list of such texts, and others are left out. Given
    `stops`, it may be a table of texts and labels.
    """
    with open_texts(file) as found:
        texts, table = found.texts(), found.table
        if kind and not has_decisions(table):
            return [Decision(text, kind, kind == "missed") for text in texts]
        if stops and (file.pairs.label or not (is_from_report(table) or has_decisions(table))):
            return labelled_in(table, texts, file.pairs.label, stops)
        decisions = list(decisions_in(table, texts))
    # Those of one kind are no sample, wherever they were drawn.
    return (
        [one._replace(sample=False) for one in decisions if one.decision == kind]
        if kind
        else decisions
    )


def read_attacks(file: TextFile) -> AttackSet:
    with open_source(file.path, file.encoding) as source:
        attacks, how = read_log(source, file.pairs, file.layout)
    _as_table(attacks, how, source.name, file).texts()
    return attacks


def _flag(line: int, value: Any, name: str) -> int:
    if (flag := read_flag(value)) is None:
        raise ValueError(
            f"Line {line} of {name} has {value!r:.80} in the adversarial column, which must hold "
            "1 and 0, or true and false."
        )
    return flag


def _as_table(log: AttackSet, how: str, name: str, file: TextFile) -> TextTable:
    columns = log.fields or ("text",)

    def rows() -> Iterator[Row]:
        for number, (row, y) in enumerate(zip(log.X, log.y.tolist(), strict=True), start=1):
            texts = (text for _, text in fields_of(row))
            yield number, {**dict(zip(columns, texts, strict=True)), "is_attack": y}

    return TextTable(Table(name, how, [*columns, "is_attack"], rows), columns, file, log)


def _with_text_column(table: Table, file: TextFile) -> TextTable:
    if file.usual_columns and not (file.text_columns and all(map(table.find, file.text_columns))):
        file = replace(file, text_columns=USUAL_NAMES * all(map(table.find, USUAL_NAMES)))
    if columns := tuple(table.require(name, "--text-column") for name in file.text_columns):
        if len(columns) > 2 or len(set(columns)) < len(columns):
            raise ValueError(
                "Give --text-column once or, for a pair, once for each of two columns."
            )
        is_log = is_textattack_table(table)
        return TextTable(reduce(_unmarked, columns, table) if is_log else table, columns, file)
    likely = [name for name in table.columns if normalize(name) in OTHER_TEXT_COLUMNS]
    likely = likely if file.layout.header else table.columns
    if exact := table.find("text"):
        likely = [exact]
    if len(likely) != 1:
        headerless = ", or use --no-header if the first row is data" if file.layout.header else ""
        raise ValueError(
            f"Can't tell which column of {table.name} holds the texts: {table.shown}. Name it "
            f"with --text-column{headerless}. For pairs, give --text-column twice."
        )
    return TextTable(table, (likely[0],), file)


def _unmarked(table: Table, column: str) -> Table:
    """Return a log's table, without the markup in one column."""
    attacks, result = table.find("perturbed_text") or column, table.find("result_type") or ""
    changed = (row for _, row in table.rows() if normalize(row.get(result)) != "skipped")
    markup = markup_of([str(row.get(attacks)) for row in changed])

    def rows() -> Iterator[Row]:
        for line, row in table.rows():
            text = str(row.get(column) or "").replace(LINE_BREAK, "\n")
            yield line, {**row, column: unmark(text, markup)[0]}

    return replace(table, rows=rows)
