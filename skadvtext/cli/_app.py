"""Put the commands together, and turn a user's mistake into one line."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from skadvtext.cli import _attacking, _defences, _demo, _fitting, _scanning, _serving
from skadvtext.cli._console import ADVICE, plain_warnings, say
from skadvtext.cli._options import with_groups

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    _demo.demo, _fitting.fit, _scanning.scan, _serving.serve, _scanning.repair,
    _defences.compare_defences, _attacking.audit, _fitting.recalibrate, _attacking.attack,
    _attacking.compare,
):  # fmt: skip
    app.command()(with_groups(command))


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find the texts that were tampered with to fool a classifier.

    \b
    Example:
      skadvtext fit reviews.csv --model MODEL --output detector.skadv
      skadvtext scan new.csv --detector detector.skadv --output out.csv --report out.html
    """
    if show_version or context.invoked_subcommand is None:
        print(version("skadvtext") if show_version else context.get_help())
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit."""
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # transformers heeds it too
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that files are tidied
    try:
        with plain_warnings():
            status = app(arguments, prog_name="skadvtext", standalone_mode=False)
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except Exception as error:
        status = _explain(error)
    finally:
        signal.signal(signal.SIGTERM, earlier)
    sys.exit(status or 0)


def _explain(error: Exception) -> int:
    if hasattr(error, "format_message"):  # typer's own, about the arguments
        say(f"Error: {error.format_message()} See --help.")
        return 2
    from skadvtext.models import is_targets_failure

    expected = isinstance(error, ValueError | TypeError | OSError | ImportError | LookupError)
    if not (expected or is_targets_failure(error)) or os.environ.get("SKADVTEXT_DEBUG"):
        raise error
    notes = [note for note in getattr(error, "__notes__", ()) if note.startswith(ADVICE)]
    advice = " ".join(note.removeprefix(ADVICE) for note in notes)
    if is_targets_failure(error):
        cause = f"{type(error).__name__}: {error!s:.600}".rstrip(":. ")
        advice = advice or "Run the command again once it works."
        say(f"Error: The target failed with {cause}. {advice}")
    elif isinstance(error, OSError) and error.filename:
        say(f"Error: {error.strerror}: {error.filename}" + f". {advice}" * bool(advice))
    else:
        say(f"Error: {error} {advice}")
    return 1
