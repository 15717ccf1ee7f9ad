"""Read a table of original and attacked texts, as most repositories publish them."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from itertools import islice
from typing import Any

from skadvtext._utils.rows import check_rows, is_missing
from skadvtext.attacks import AttackSet, Group, Outcome, assemble
from skadvtext.io._logs.cells import TRUTH_COLUMNS, Endings, read_prediction
from skadvtext.io._logs.markup import as_rows, markup_of, unmark
from skadvtext.io._tables.cells import is_blank, read_flag, read_label
from skadvtext.io._tables.header import ROWS_SEARCHED, normalize
from skadvtext.io._tables.table import Table
from skadvtext.text import changed_spans

_FORMS = ("{}_text", "{}text", "text_{}", "{}_texts", "{}_sentence", "{}", "{}s")
_OLD, _NEW = (
    ("original", "clean", "source", "orig"),
    ("perturbed", "adversarial", "attacked", "adv"),
)
_ORIGINALS, _ATTACKS = (
    [form.format(word) for word in words for form in _FORMS] for words in (_OLD, _NEW)
)
_LABEL_FORMS = ("{}_label", "label_{}", "{}_true_label", "{}_gold")
_TRUTHS = [*TRUTH_COLUMNS, *(form.format(word) for word in _OLD for form in _LABEL_FORMS)]
_NEW_TRUTHS = [form.format(word) for word in (*_NEW, "new") for form in _LABEL_FORMS]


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


def from_pairs_table(table: Table, columns: tuple[str, str], given: str | None) -> AttackSet:
    label = table.require(given, "--label-column") if given else table.find(*_TRUTHS)
    endings, originals, attacks, labels, names = Endings(table), [], [], [], []
    # Beside a status or a third label, it is the attacked model's answer.
    is_answer = given or endings.has_status or len({*map(table.find, _TRUTHS)} - {None}) != 1
    new_label, n_relabelled = None if is_answer else table.find(*_NEW_TRUTHS), 0
    for line, row in table.rows():
        original, attack = (_text(row.get(column)) for column in columns)
        if is_blank(original) and is_blank(attack):
            raise ValueError(f"Line {line} of {table.name} has no text in {columns[0]!r}.")
        if label and (truth := read_label(row.get(label))) is None:
            raise ValueError(f"Line {line} of {table.name} has no value in {label!r}.")
        if new_label and read_label(row.get(new_label)) not in (None, truth):
            n_relabelled += 1
            continue
        status, name = endings.of(line, row)
        names.append(name)
        originals.append(original)
        attacks.append(original if is_blank(attack) or status != "succeeded" else attack)
        labels.append(read_prediction(row.get(label or "")))
    if n_relabelled:
        _set_aside(n_relabelled, len(originals), table.name, label, new_label)
    return _paired_or_not(originals, attacks, labels, names, table.name)


def _set_aside(n: int, n_left: int, name: str, label: Any, new_label: Any) -> None:
    message = (
        f"{n} of the {n + n_left} pairs of {name} have another true label in {new_label!r} than in "
        f"{label!r}. Those are no attacks, and are set aside. If {new_label!r} holds a model's "
        f"answers, say so with --label-column {label} (label_column= in Python)."
    )
    if not n_left:
        raise ValueError(message)
    warnings.warn(message, stacklevel=2)


def _paired_or_not(
    originals: list[str], attacks: list[str], labels: list[Any], names: list[str], name: str
) -> AttackSet:
    is_paired = [not is_blank(text) for text in originals]
    if not any(is_paired):
        raise ValueError(f"{name} holds no attack results that have an original.")
    kept = [at for at, text in enumerate(attacks) if not is_blank(text)]
    rows = as_rows(
        [(originals if is_paired[at] else attacks)[at] for at in kept]
        + [attacks[at] for at in kept],
        name,
    )
    both = list(zip(rows, rows[len(kept) :], strict=False))
    markup, groups = markup_of([new for old, new in both if new != old]), dict[Any, Group]()
    for at, texts in zip(kept, both, strict=True):
        old, new = check_rows([unmark(text, markup)[0] for text in texts], name)
        outcome = Outcome("succeeded", text=new, spans=changed_spans(old, new), attack=names[at])
        if is_paired[at] and new == old:
            outcome = Outcome("failed", attack=names[at])
        key, original = ((old, labels[at]), old) if is_paired[at] else (at, None)
        group = groups.setdefault(key, Group(original, labels[at], None, []))
        groups[key] = group._replace(outcomes=[*group.outcomes, outcome])
    return assemble(groups.values())


def _text_columns(table: Table, usual: list[str]) -> list[str]:
    """A column called "adversarial" may as well say whether a row is."""
    names = dict.fromkeys(filter(None, map(table.find, usual)))
    top = [row for _, row in islice(table.rows(), ROWS_SEARCHED)] if names else []
    return [
        name for name in names if not top or any(read_flag(row.get(name)) is None for row in top)
    ]


def _text(cell: Any) -> str:
    return "" if is_missing(cell) else str(cell)
