"""The options that say how to read a file, and what its labels stand for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skadvtext.cli._console import Notices, say
from skadvtext.cli._options import split

if TYPE_CHECKING:
    from skadvtext import AttackSet
    from skadvtext.io import TextFile
    from skadvtext.models import Model


@dataclass(frozen=True)
class Reading:
    text_column: Annotated[
        list[str] | None,
        typer.Option(help="The column of texts, if not 'text'. Give it twice for pairs."),
    ] = None
    original_column: Annotated[
        str | None, typer.Option(help="In a table of attacks, the column of originals.")
    ] = None
    perturbed_column: Annotated[
        str | None, typer.Option(help="In a table of attacks, the column of attacked texts.")
    ] = None
    encoding: Annotated[str | None, typer.Option(help="FILE's encoding, if it is misdetected.")] = (
        None
    )
    delimiter: Annotated[
        str | None, typer.Option(help="FILE's delimiter, such as ';' or 'tab'.")
    ] = None
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format", help="FILE's format: csv, tsv, jsonl, parquet, xlsx, txt, eml, mbox."
        ),
    ] = None
    sheet: Annotated[str | None, typer.Option(help="The sheet of an xlsx FILE.")] = None
    no_header: Annotated[
        bool, typer.Option("--no-header", help="FILE's first row is data; columns are 1, 2, ...")
    ] = False

    def file(
        self, path: str, label_column: str | None = None, *, notices: Notices | None = None
    ) -> TextFile:
        from skadvtext.io import Layout, PairColumns, TextFile

        delimiter = "\t" if self.delimiter in ("tab", "\\t") else self.delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise ValueError(f"--delimiter must be one character, or 'tab', not {delimiter!r}.")
        layout = Layout(self.file_format, delimiter, not self.no_header, self.sheet)
        pairs = PairColumns(self.original_column, self.perturbed_column, label_column)
        announce = notices.hold if notices else say
        return TextFile(path, tuple(self.text_column or ()), self.encoding, layout, pairs, announce)

    def texts(self, path: str | None) -> list[Any] | None:
        from skadvtext.io import read_labelled

        return read_labelled(self.file(path), None)[0] if path else None

    def decided(
        self,
        path: str,
        kind: str | None,
        notices: Notices,
        label_column: str | None = None,
        stops: Any = None,
    ) -> list[Any]:
        """Read a report's download, a table of labels or, given its `kind`, a list of texts."""
        from skadvtext.io import is_download, read_decided

        if is_download(path):  # its columns are not named as the traffic's are
            reading, label_column = Reading(), None
        elif path.lower().removesuffix(".gz").endswith(".txt"):
            reading = Reading(encoding=self.encoding)
        elif kind is None:  # another tool's export, or the download as a spreadsheet saves it
            reading = Reading(self.text_column)
        else:
            reading = replace(self, file_format=None, sheet=None)
        file = reading.file(path, label_column, notices=notices)
        return read_decided(replace(file, usual_columns=True), kind, stops)


@dataclass(frozen=True)
class Labels:
    label_column: Annotated[
        str | None, typer.Option(help="The true classes: by default 'label', else the model's.")
    ] = None
    label_map: Annotated[
        list[str] | None,
        typer.Option(help="The model's label for each of FILE's, such as neg=0,pos=1."),
    ] = None

    def for_model(
        self,
        texts: list[str],
        labels: list[Any] | None,
        lines: list[int],
        model: Model,
        expected: Sequence[Any] = (),
    ) -> list[Any] | None:
        """Return a file's labels as the model knows them. It may not have given the `expected`."""
        return labels and self._matched(labels, lines, texts, model, expected)

    def stops(
        self, guard: Any, texts: list[Any], labels: list[Any], lines: list[int]
    ) -> list[bool]:
        """Return whether each of a moderator's labels is one that the guard is to stop."""
        from skadvtext.guard import protected_labels
        from skadvtext.models import as_model

        model = as_model(guard.model)
        protected = protected_labels(guard.protect, model, model.labels(texts[:100]))
        return [one in protected for one in self._matched(labels, lines, texts, model, protected)]

    def against(self, attacks: AttackSet, model: Model) -> AttackSet:
        import numpy as np

        if None not in (labels := attacks.task_labels.tolist()):
            matched = self._matched(labels, [], attacks.X.tolist(), model)
            attacks = replace(attacks, task_labels=np.array(matched))
        return attacks.against(model)

    def _matched(
        self,
        labels: list[Any],
        lines: list[int],
        texts: list[str],
        model: Model,
        expected: Sequence[Any] = (),
    ) -> list[Any]:
        from skadvtext.models import known_classes, match_labels

        mapping = self._mapping()
        mapped = [mapping.get(str(label).casefold(), label) for label in labels]
        seen = [*model.labels(texts), *expected] if model.classes_ is None else []
        matches: dict[Any, Any] = {}
        for label in dict.fromkeys(mapped):
            try:
                matches |= match_labels([*matches, label], model, seen, "")
            except ValueError:
                row, own = mapped.index(label), model.class_names_ or known_classes(model, seen)
                place = f"Line {lines[row]} has" if lines else "The file has"
                raise ValueError(
                    f"{place} the label {label!r:.80}, but the model's are {own}. Correct it, or "
                    f"say what it stands for, as in --label-map {labels[row]!s:.40}={own[0]}."
                ) from None
        return [matches[label] for label in mapped]

    def _mapping(self) -> dict[str, Any]:
        from skadvtext.io import read_label

        pairs = [entry.rpartition("=") for entry in split(self.label_map) or ()]
        if not all(old and new for old, _, new in pairs):
            raise ValueError("--label-map must hold pairs, such as neg=0,pos=1.")
        return {str(read_label(old)).casefold(): read_label(new) for old, _, new in pairs}
