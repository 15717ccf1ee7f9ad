"""The options that commands share, and what their values stand for.

The library is imported inside functions, here and in the commands, so that --help is instant.
"""

from __future__ import annotations

import dataclasses
import inspect
import os
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any, get_type_hints

import typer

from skadvtext.cli._objects import import_object, python_object

METHODS = {
    "tamper": "TamperDetector",
    "checkhard": "CheckHardDetector",
    "student": "StudentDetector",
    "msp": "MSPDetector",
    "doctor": "DoctorDetector",
    "mahalanobis": "MahalanobisDetector",
    "fgws": "FGWSDetector",
    "rde": "RDEDetector",
    "mle": "MLEDetector",
    "trusted": "TrustedDetector",
    "rsv": "RSVDetector",
    "addmu": "ADDMUDetector",
    "wdr": "WDRDetector",
    "votetrans": "VoteTransDetector",
    "mlmd": "MLMDDetector",
}

File = Annotated[
    str,
    typer.Argument(
        metavar="FILE",
        help="CSV, TSV, JSON Lines, Parquet, xlsx or one text a line, gzipped or not; mail, as "
        ".eml, a folder of them, or mbox; the service's journal; - is standard input.",
    ),
]
TableOutput = Annotated[
    str, typer.Option("--output", "-o", help=".jsonl, .csv, .tsv, .xlsx or .parquet; - to print.")
]
DetectorFile = Annotated[str, typer.Option("--detector", "-d", help="A file that 'fit' wrote.")]
MonitorFile = Annotated[
    str | None, typer.Option(help="Watch for searches with the monitor that 'fit' wrote there.")
]
Protect = Annotated[
    list[str] | None,
    typer.Option(help="A label that attackers want to escape, such as spam. May be repeated."),
]
Language = Annotated[
    list[str] | None, typer.Option(help="The texts' language, if not en. May be repeated.")
]
Vocabulary = Annotated[
    list[str] | None,
    typer.Option(help="More ordinary words: a file of them, or a list such as xbox,lol."),
]
Editable = Annotated[
    str | None,
    typer.Option(help="The text of a pair that attackers can change: second, first or both."),
]
Jobs = Annotated[int | None, typer.Option(help="Worker processes; -1 for one per core.")]
Seed = Annotated[int, typer.Option(help="The seed of anything drawn at random.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show each dataclass among a command's parameters as the options that are its fields."""
    parameters = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {
        name: one.annotation
        for name, one in parameters.items()
        if dataclasses.is_dataclass(one.annotation)
    }
    flat = [one for name, one in parameters.items() if name not in groups]
    for group in groups.values():
        hints = get_type_hints(group, include_extras=True)
        fields = inspect.signature(group).parameters.values()
        flat += [one.replace(annotation=hints[one.name]) for one in fields]

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        command(**values)

    flat = [one.replace(kind=one.KEYWORD_ONLY) for one in flat]
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in flat}
    return run


def name_of(file: str) -> str:
    return "standard input" if file == "-" else os.path.basename(os.path.abspath(file))


def shows_progress(quiet: bool) -> bool:
    return not quiet and sys.stderr.isatty()


def split(values: list[str] | None) -> list[str] | None:
    """Read an option that may be repeated, or list several values with commas."""
    return [part.strip() for value in values for part in value.split(",")] if values else None


def labels_in(values: list[str] | None) -> list[Any] | None:
    from skadvtext.io import read_label

    return list(map(read_label, values)) if values else None


def words_in(values: list[str] | None) -> list[str] | None:
    from skadvtext.io import Layout, TextFile, read_labelled

    words = []
    for value in values or ():
        is_file = os.path.isfile(value) or os.sep in value or value.endswith((".txt", ".csv"))
        file = TextFile(value, layout=Layout("txt"))
        words += split(read_labelled(file, None)[0] if is_file else [value]) or []
    return words or None


def make_detector(method: Any, model: Any, **settings: Any) -> Any:
    """Give the settings to a detector, which may be given by its short name or as file.py:name."""
    settings = {name: value for name, value in settings.items() if value is not None}
    if not isinstance(method, str):
        detector, method = method, type(method).__name__.removesuffix("Detector").lower()
    elif python_object(method):
        detector = _own_detector(method, model)
        if "random_state" not in detector.get_params():
            settings.pop("random_state", None)
    elif method.lower() in METHODS:
        detector = getattr(import_module("skadvtext"), METHODS[method.lower()])(model)
    else:
        raise ValueError(
            f"Unknown --method {method!r}. Choose from: {', '.join(METHODS)}. For compare, it may "
            "also be your own class, as mine.py:Mine."
        )
    if unknown := sorted(settings.keys() - detector.get_params().keys()):
        raise ValueError(f"--{unknown[0].replace('_', '-')} doesn't apply to --method {method}.")
    return detector.set_params(**settings)


def _own_detector(name: str, model: Any) -> Any:
    from skadvtext.detectors import BaseDetector

    own = import_object(name, "--method")
    if isinstance(own, type) and issubclass(own, BaseDetector):
        return own(model)
    if isinstance(own, BaseDetector):
        return own.set_params(model=model)
    raise TypeError(f"--method {name} must derive from skadvtext.detectors.BaseDetector.")


def protected(values: list[str] | None, model: Any) -> list[Any] | None:
    """Read --protect. A word list has only one label to escape, so it needn't be named."""
    from skadvtext.models import WordListModel

    return labels_in(values) or ([1] if isinstance(model.core, WordListModel) else None)


def check_is_page(report: str, example: str) -> None:
    if not report.lower().endswith((".html", ".htm")):
        raise ValueError(f"--report needs the name of an HTML file, such as {example}.")


def check_distinct(inputs: list[str | None], outputs: list[str | None]) -> None:
    """Refuse an output that would replace an input or another output, or can't be written."""
    from skadvtext._utils.files import check_writable

    taken = [path for path in inputs if path not in (None, "-")]
    for output in outputs:
        if output is not None and output != "-":
            if any(_same_file(output, str(path)) for path in taken):
                raise ValueError(f"Writing {output} would replace another file of this command.")
            check_writable(output)
            taken.append(output)


def _same_file(one: str, other: str) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.path.realpath(one) == os.path.realpath(other)
