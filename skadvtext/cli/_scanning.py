"""The commands that go through a file of any size, a row at a time."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from skadvtext.cli import _options as options
from skadvtext.cli._console import ADVICE, Notices, say
from skadvtext.cli._reading import Labels, Reading
from skadvtext.cli._reviews import decisions_in
from skadvtext.cli._target import Target, digest_of


def scan(
    file: options.File,
    detector: options.DetectorFile,
    target: Target,
    reading: Reading,
    labels: Labels,
    output: options.TableOutput = "-",
    explain: Annotated[
        bool, typer.Option("--explain", help="Add what each signal gave to each text's score.")
    ] = False,
    report: Annotated[str | None, typer.Option(help="An HTML page to review the flags in.")] = None,
    report_rows: Annotated[
        int, typer.Option(min=1, help="The most texts that the report lists, flagged ones first.")
    ] = 10_000,
    reviewed: Annotated[
        list[str] | None,
        typer.Option(help="Earlier decisions, which the report's download will then hold too."),
    ] = None,
    sample: Annotated[
        int,
        typer.Option(min=0, help="How many texts a guard's report asks to have reviewed first."),
    ] = 100,
    resume: Annotated[bool, typer.Option("--resume", help="Continue an interrupted scan.")] = False,
    stream: Annotated[
        bool, typer.Option("--stream", help="Print a line of JSON for each line, as it comes.")
    ] = False,
    monitor: Annotated[
        bool, typer.Option("--monitor", help="Mark near-copies of recent rows, as a search leaves.")
    ] = False,
    monitor_file: options.MonitorFile = None,
    sender_column: Annotated[
        str | None, typer.Option(help="As --monitor, among each sender's own rows.")
    ] = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Score every text of a file, and say which look tampered with.

    The output has the input's columns, then score, adversarial, label and, where the method has
    them, corrected_label, suspect_words, repaired_text, truncated and reason. The last is action:
    block, review or pass. The monitor adds probing. A pair has repaired_first and repaired_second.

    \b
    Example:
      skadvtext scan new.csv --detector detector.skadv --output out.csv --report out.html
    """
    from skadvtext.detectors import detector_and_threshold
    from skadvtext.evaluation import Report
    from skadvtext.io import journal_path, load_monitor, scan_file, scan_stream
    from skadvtext.models import is_targets_failure

    if report == "-":
        raise ValueError("--report needs a file's name, such as report.html.")
    if reviewed and not report:
        raise ValueError("--reviewed goes into the page for review, so add --report.")
    if stream and (output != "-" or report or resume):
        raise ValueError(
            "--stream prints its lines, so it takes no --output, --report or --resume."
        )
    journal = journal_path(output)
    options.check_distinct(
        [file, detector, monitor_file, *target.files, *(reviewed or ())], [output, journal, report]
    )
    notices = Notices()
    decisions: dict[str, Any] = {}

    def load() -> tuple[Any, str]:
        estimator = target.load_detector(detector)
        inner = detector_and_threshold(estimator)[0].set_params(n_jobs=jobs, verbose=False)
        decisions.update(decisions_in(reading, reviewed or [], notices, labels, inner))
        notices.release()
        return estimator, f"{digest_of(detector)} {target.identity(inner.model_)}"

    watch = load_monitor(monitor_file) if monitor_file else monitor
    if stream:
        total, n_bad = scan_stream(load()[0], reading.file(file), watch, sender_column, explain)
        say(
            f"Answered {total} lines." + f" Not checked: {n_bad} (see their problem)." * bool(n_bad)
        )
        return

    def write_report(estimator: Any, findings: Any) -> None:
        title = f"Scan of {options.name_of(file)}"
        page = Report(estimator, title=title, max_rows=report_rows, sample_size=sample)
        if decisions:
            page.carry({key: one.line() for key, one in decisions.items()})
        for number, (columns, finding) in enumerate(findings, start=1):
            page.add(number, finding, columns)
        page.save(str(report))

    try:
        counts = scan_file(
            load,
            reading.file(file, notices=notices),
            output,
            resume=resume,
            explain=explain,
            verbose=options.shows_progress(quiet),
            monitor=watch,
            sender_column=sender_column,
            on_findings=write_report if report else None,
        )
    except KeyboardInterrupt:
        say("Interrupted." + (" Add --resume to continue." if journal else ""))
        raise
    except Exception as error:
        if (
            journal
            and Path(journal).exists()
            and (is_targets_failure(error) or isinstance(error, OSError))
        ):
            error.add_note(f"{ADVICE}The finished rows are kept: add --resume to continue.")
        elif is_targets_failure(error):
            error.add_note(f"{ADVICE}With an --output file, --resume would continue from here.")
        raise
    written = " and ".join(path for path in (output, report) if path and path != "-")
    said = [f"Flagged {counts.flagged} of {counts.total} texts."]
    if counts.block:
        said.append(
            f"With the filter's own, {counts.block} are to block and {counts.review} to review."
        )
    if counts.unread:
        said.append(f"Left partly unread: {counts.unread} (the column truncated).")
    say(" ".join(said + [f"Wrote {written}."] * bool(written)))


def repair(
    file: options.File,
    reading: Reading,
    output: options.TableOutput = "-",
    language: options.Language = None,
    vocabulary: options.Vocabulary = None,
    guess: Annotated[
        bool, typer.Option(help="--no-guess undoes only layers, fonts and look-alikes.")
    ] = True,
    ordinary: Annotated[
        str | None,
        typer.Option(help="A file of ordinary texts, to learn how much evidence a guess needs."),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Undo disguised words, with no classifier.

    The output has the input's columns, then repaired_text and truncated. A .txt output has the
    repaired texts alone.

    \b
    Example:
      skadvtext repair messages.csv --output plain.csv
    """
    from skadvtext import TextRepairer
    from skadvtext.io import repair_file

    options.check_distinct([file, ordinary, *(vocabulary or ())], [output])
    repairer = TextRepairer(
        language=options.split(language) or "en",
        vocabulary=options.words_in(vocabulary),
        guess=guess,
    )
    texts = reading.texts(ordinary) or []
    total, changed, unread = repair_file(repairer.fit(texts), reading.file(file), output)
    if not quiet:
        say(f"Changed {changed} of {total} texts." + f" Wrote {output}." * (output != "-"))
    if unread:
        say(f"Left partly unread: {unread} (the column truncated).")
