"""The command that says whether a guard pays."""

from __future__ import annotations

from typing import Annotated

import typer

from skadvtext.cli import _options as options
from skadvtext.cli._console import Notices, say, show_defences
from skadvtext.cli._reading import Labels, Reading
from skadvtext.cli._target import Target


def compare_defences(
    file: options.File,
    guard: Annotated[str, typer.Option("--detector", "-d", help="A file that 'fit' wrote.")],
    target: Target,
    labels: Labels,
    reading: Reading,
    report: Annotated[
        str, typer.Option("--report", help="The HTML page to write.")
    ] = "defences.html",
    traffic: Annotated[
        str | None,
        typer.Option(
            help="The file that the guard was fitted on, for self-training to learn from."
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(help="A column to give the false alarms by, beside length. May be repeated."),
    ] = None,
    protect: options.Protect = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Compare a guard with a lower threshold, the fold and self-training, at equal false alarms.

    FILE holds texts with their true classes, and not those that the guard was fitted on.

    \b
    Example:
      skadvtext compare-defences labelled.csv --model MODEL --detector guard.skadv
    """
    from skadvtext.detectors import detector_and_threshold
    from skadvtext.evaluation import save_page, try_defences
    from skadvtext.io import read_labelled, read_labelled_lines

    options.check_is_page(report, "defences.html")
    options.check_distinct([file, *target.files, guard, traffic], [report])
    notices = Notices()
    source = reading.file(file, notices=notices)
    texts, given, lines, columns = read_labelled_lines(source, labels.label_column, by or ())
    if given is None:
        raise ValueError(
            f"{options.name_of(file)} has no column 'label' of true classes, which a comparison "
            "needs. Name the column with --label-column."
        )
    earlier = read_labelled(reading.file(traffic, notices=notices), None)[0] if traffic else None
    estimator = target.load_detector(guard)
    detector = detector_and_threshold(estimator)[0]
    detector.set_params(n_jobs=jobs, verbose=options.shows_progress(quiet))
    notices.release()
    truths = labels.for_model(
        texts, given, lines, detector.target, getattr(detector, "protected_", ())
    )
    defences = try_defences(
        detector.target, texts, truths, estimator, options.labels_in(protect), earlier, columns
    )
    show_defences(defences)
    save_page(report, defences.page(f"Defences on {options.name_of(file)}"))
    say(f"Wrote {report}.")
