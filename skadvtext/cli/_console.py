"""Print for people: results on standard output, everything else on standard error."""

from __future__ import annotations

import math
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

#: Starts a note on an error that the user should be shown.
ADVICE = "To go on: "
# Control codes could rewrite the screen, and direction marks could reorder what is shown.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BAR_WIDTH = 25
_HEADINGS = {
    "auroc": "AUROC",
    "f1": "F1",
    "tpr": "Caught",
    "fpr": "False\nalarms",
    "top_1": "Word\nfound",
    "attacked_accuracy": "Right,\nattacked",
    "clean_accuracy": "Right,\nclean",
    "queries": "Queries\nper text",
}


def harmless(text: object) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(message: object) -> None:
    print(harmless(" ".join(str(message).split())), file=sys.stderr)


class Notices:
    """Hold back what was read until the model has loaded, so that a mistake stays one line."""

    def __init__(self) -> None:
        self._held: list[str] = []

    def hold(self, message: str) -> None:
        self._held.append(message)

    def release(self) -> None:
        while self._held:
            say(self._held.pop(0))


def show(*renderables: Any) -> None:
    Console(markup=False, highlight=False, emoji=False).print(*renderables)


def show_comparison(results: Any) -> None:
    """Print the main measures of `evaluation.compare`, with their counts and intervals."""
    parts = results.groupby(list(results.filter(["fitted_on", "attack"])), sort=False)
    for names, part in parts:
        if len(parts) > 1:
            show(Text(harmless("Fitted on " * (len(names) > 1) + ", measured on ".join(names))))
        _show_measures(part[part["originals"] == "all"].filter(regex="^(?!difference)"))


def _show_measures(of_all: Any) -> None:
    values = of_all.pivot_table(index="detector", columns="metric", values="value", sort=False)
    table = Table("Detector", box=box.SIMPLE_HEAD, padding=0, caption_justify="left")
    shown = {metric: heading for metric, heading in _HEADINGS.items() if metric in values}
    for heading in shown.values():
        table.add_column(heading, justify="right", min_width=len("100-100"))
    intervals = of_all.dropna().set_index(["detector", "metric"])[["low", "high"]] * 100
    ranges = {key: f"{low:.0f}-{high:.0f}" for key, low, high in intervals.itertuples()}
    for name, row in values.iterrows():
        numbers = (row[metric] * (1 if metric == "queries" else 100) for metric in shown)
        cells = ("-" if math.isnan(number) else f"{number:.1f}" for number in numbers)
        table.add_row(harmless(name), *cells)
        if ranges:
            table.add_row("", *(ranges.get((name, metric), "") for metric in shown), style="dim")
    n_attacked, n_clean = values[["n_attacked", "n_clean"]].max()
    notes = [f"Measured on {n_attacked:,.0f} attacks and {n_clean:,.0f} clean texts."]
    notes += ["Below each share is its 95% interval."] * bool(ranges)
    if "clean_accuracy" in values:
        before = values["clean_accuracy_before"].max()
        notes.append(f"Right: accuracy after correction. Before it, clean was {before:.1%}.")
    table.caption = " ".join(notes) + "\n"
    show(table)


def show_audit(results: Any) -> None:
    """Print the frame of `evaluation.audit`, and its verdict."""
    from skadvtext.evaluation import audit_verdict

    columns = {
        "attacked": ("Attacked", ",.0f"),
        "success_rate": ("Got\nthrough", ".0%"),
        "success_rate_guarded": ("With the guard:\nany flag stops", ".0%"),
        "queries": ("Queries\nper text", ".1f"),
        "success_rate_corrected": ("Only a corrected\nlabel stops", ".0%"),
    }
    table = Table(Column("Attack", no_wrap=True), box=box.SIMPLE_HEAD)
    shown = {name: columns[name] for name in columns if name in results}
    for heading, _ in shown.values():
        table.add_column(heading, justify="right")
    for attack, row in results.iterrows():
        table.add_row(attack, *(format(row[name], style) for name, (_, style) in shown.items()))
    show(table)
    say(audit_verdict(results))


def show_defences(defences: Any) -> None:
    """Print a comparison of defences as a chart, and its verdict."""
    from skadvtext.evaluation import DEFENCES

    table = Table("Defence", box=box.SIMPLE_HEAD)
    for heading, side in (("Stopped", "right"), ("", "left"), ("False alarms", "right")):
        table.add_column(heading, justify=side)  # type: ignore[arg-type]
    for name, stopped, false_alarms in defences.frame().itertuples():
        bar = "#" * round(_BAR_WIDTH * stopped)
        table.add_row(DEFENCES[name], f"{stopped:.1%}", bar, f"{false_alarms:.2%}")
    show(table)
    for way in defences.groups:
        table = Table(box=box.SIMPLE_HEAD)
        table.add_column(Text(f"False alarms by {harmless(way)}"))
        for heading in ("Honest texts", DEFENCES["alone"], "With the guard"):
            table.add_column(heading, justify="right")
        for row in defences.false_alarms_by(way).itertuples():
            name = Text(harmless(row.Index))
            table.add_row(name, f"{row.texts:,}", f"{row.alone:.2%}", f"{row.guard:.2%}")
        show(table)
    print(defences.verdict())


def marked(text: str, spans: Iterable[tuple[int, int]]) -> Text:
    """Highlight spans, with brackets too, for a terminal or a file that has no colour."""
    pieces, position = Text(), 0
    for start, end in sorted(spans):
        pieces.append(harmless(text[position:start]))
        pieces.append(f"[[{harmless(text[start:end])}]]", style="bold red")
        position = end
    return pieces.append(harmless(text[position:]))


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each distinct warning once, as one line."""
    seen: set[tuple[type, str]] = set()

    def show_once(message: Warning | str, category: type, *_: Any, **__: Any) -> None:
        # A file is read in chunks, each of which would repeat a warning with other counts.
        key = (category, str(message) if category is UserWarning else "")
        if key not in seen:
            seen.add(key)
            say(f"Warning: {message}")

    with warnings.catch_warnings():
        warnings.showwarning = show_once
        yield
