"""Put the commands together, and turn a user's mistake into one line."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from skadvtext.cli import _commands, _demo
from skadvtext.cli._console import plain_warnings, say

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (_demo.demo, _commands.attack, _commands.fit, _commands.scan, _commands.compare):
    app.command()(command)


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
    expected = isinstance(error, ValueError | TypeError | OSError | ImportError | LookupError)
    if not expected or os.environ.get("SKADVTEXT_DEBUG"):
        raise error
    if isinstance(error, OSError) and error.filename:
        say(f"Error: {error.strerror}: {error.filename}")
    else:
        say(f"Error: {error}")
    return 1
