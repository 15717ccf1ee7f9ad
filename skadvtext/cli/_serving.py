"""The command that answers over HTTP."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from skadvtext.cli import _options as options
from skadvtext.cli._target import Target


def serve(
    detector: options.DetectorFile,
    target: Target,
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Processes; at most one per core.")] = 1,
    token_file: Annotated[
        str | None,
        typer.Option(help="A file with the token that clients must send; or set SKADVTEXT_TOKEN."),
    ] = None,
    journal: Annotated[
        str | None,
        typer.Option(help="A folder in which to keep every text, for fit and scan to read."),
    ] = None,
    journal_days: Annotated[
        int, typer.Option(min=1, max=36500, help="The days after which the journal is deleted.")
    ] = 14,
    candidate: Annotated[
        str | None,
        typer.Option(help="A guard to try. Its verdicts go to the journal and the metrics alone."),
    ] = None,
    strikes: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=100,
            help="Hold all of a sender's texts for review, once so many were stopped in an hour.",
        ),
    ] = None,
    monitor_file: options.MonitorFile = None,
    store: Annotated[
        str | None,
        typer.Option(envvar="SKADVTEXT_STORE", help="A redis:// address for the monitor's window."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.1, help="The seconds after which a request is given up.")
    ] = 30.0,
    max_queue: Annotated[
        int, typer.Option(min=1, help="How many requests a worker holds before it refuses more.")
    ] = 256,
) -> None:
    """Check texts over HTTP, and take up a new detector file as soon as it is written.

    POST /check takes {"texts": [...], "senders": [...]}, and POST /check/mail a raw mail. There are
    also /health, /metrics and /docs. It needs the extra 'serve'.

    \b
    Example:
      skadvtext serve --detector guard.skadv --model MODEL --port 8000 --workers 2
    """
    from skadvtext.serve import Settings, run

    token = (
        Path(token_file).read_text("utf-8-sig") if token_file else os.environ.get("SKADVTEXT_TOKEN")
    )
    settings = Settings(
        os.path.abspath(detector),
        target.load_detector,
        target.sources,
        monitor_file=monitor_file and os.path.abspath(monitor_file),
        journal=journal and os.path.abspath(journal),
        journal_days=journal_days,
        candidate=candidate and os.path.abspath(candidate),
        strikes=strikes,
        store=store,
        token=token and token.strip(),
        timeout=timeout,
        max_queue=max_queue,
    )
    run(settings, host, port, workers)
