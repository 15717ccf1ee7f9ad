"""Read a table of original and attacked texts, as most repositories publish them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from typing import Any

from skadvtext._utils.rows import is_missing
from skadvtext.attacks import AttackSet
from skadvtext.io._logs.cells import TRUTH_COLUMNS, Endings, read_prediction
from skadvtext.io._logs.markup import as_rows, markup_of, unmark
from skadvtext.io._tables.cells import is_blank, read_flag, read_label
from skadvtext.io._tables.header import ROWS_SEARCHED, normalize
from skadvtext.io._tables.table import Table

_FORMS = ("{}_text", "{}text", "text_{}", "{}_texts", "{}_sentence", "{}", "{}s")
_ORIGINALS, _ATTACKS = (
    [form.format(word) for word in words for form in _FORMS]
    for words in (
        ("original", "clean", "source", "orig"),
        ("perturbed", "adversarial", "attacked", "adv"),
    )
)


@dataclass(frozen=True)
class PairColumns:
    """The columns that the user named. The others are found by their usual names."""

    original: str | None = None
    perturbed: str | None = None
    label: str | None = None

    @property
    def wanted(self) -> list[str]:
        return [self.original] if self.original else _ORIGINALS

    def find(self, table: Table) -> tuple[str, str] | None:
        """Return the columns of the originals and of the attacks, if the table has both."""
        flags = {"--original-column": self.original, "--perturbed-column": self.perturbed}
        found = []
        for (flag, given), usual in zip(flags.items(), (_ORIGINALS, _ATTACKS), strict=True):
            names = [table.require(given, flag)] if given else _text_columns(table, usual)
            found.append((flag, names))
        if not all(names for _, names in found):
            return None
        for flag, names in found:
            # Beside "original", a column called "source" tells where a text is from.
            rivals = [name for name in names[1:] if normalize(name) != "source"]
            if rivals and normalize(names[0]) not in ("original_text", "perturbed_text"):
                raise ValueError(f"{table.name} has the columns {names}. Choose one with {flag}.")
        return found[0][1][0], found[1][1][0]


def from_pairs_table(table: Table, columns: tuple[str, str], label: str | None) -> AttackSet:
    label = table.require(label, "--label-column") if label else table.find(*TRUTH_COLUMNS)
    endings, originals, attacks, labels, names = Endings(table), [], [], [], []
    for line, row in table.rows():
        original, attack = (_text(row.get(column)) for column in columns)
        if is_blank(original):
            raise ValueError(f"Line {line} of {table.name} has no text in {columns[0]!r}.")
        if label and read_label(row.get(label)) is None:
            raise ValueError(f"Line {line} of {table.name} has no value in {label!r}.")
        status, name = endings.of(line, row)
        failed = is_blank(attack) or status != "succeeded"
        names.append(name)
        originals.append(original)
        attacks.append(original if failed else attack)
        labels.append(read_prediction(row.get(label or "")))
    if not originals:
        raise ValueError(f"{table.name} holds no attack results.")
    rows = as_rows([*originals, *attacks], table.name)
    originals, attacks = rows[: len(originals)], rows[len(originals) :]
    markup = markup_of([new for old, new in zip(originals, attacks, strict=True) if new != old])
    plain = ([unmark(text, markup)[0] for text in texts] for texts in (originals, attacks))
    return AttackSet.from_pairs(next(plain), next(plain), labels if label else None, attack=names)


def _text_columns(table: Table, usual: list[str]) -> list[str]:
    """A column called "adversarial" may as well say whether a row is."""
    names = dict.fromkeys(filter(None, map(table.find, usual)))
    top = [row for _, row in islice(table.rows(), ROWS_SEARCHED)] if names else []
    return [
        name for name in names if not top or any(read_flag(row.get(name)) is None for row in top)
    ]


def _text(cell: Any) -> str:
    return "" if is_missing(cell) else str(cell)
