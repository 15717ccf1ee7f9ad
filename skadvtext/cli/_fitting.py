"""The commands that write a detector."""

from __future__ import annotations

import warnings
from typing import Annotated, Any

import typer

from skadvtext.cli import _options as options
from skadvtext.cli import _updating as updating
from skadvtext.cli._console import Notices, say
from skadvtext.cli._objects import python_object
from skadvtext.cli._reading import Labels, Reading
from skadvtext.cli._reviews import arguments_of_fit, say_what_was_learned
from skadvtext.cli._student import Student
from skadvtext.cli._target import Target

_Output = Annotated[str, typer.Option("--output", "-o", help="The detector file to write.")]
_Fpr = Annotated[
    float | None, typer.Option(help="Flag at most this share of clean text, such as 0.01.")
]


def fit(
    file: options.File,
    output: _Output,
    target: Target,
    labels: Labels,
    reading: Reading,
    student: Student,
    update: Annotated[
        str | None,
        typer.Option(help="An earlier detector, whose settings are kept. --output may replace it."),
    ] = None,
    forget: Annotated[
        bool,
        typer.Option("--forget", help="With --update, drop decisions that aren't given again."),
    ] = False,
    method: Annotated[
        str | None, typer.Option(help=f"One of: {', '.join(options.METHODS)}. The first is usual.")
    ] = None,
    fpr: _Fpr = None,
    protect: options.Protect = None,
    editable: options.Editable = None,
    language: options.Language = None,
    vocabulary: options.Vocabulary = None,
    max_queries: Annotated[
        int | None, typer.Option(help="The most queries for one text (tamper and checkhard).")
    ] = None,
    max_word_queries: Annotated[
        int | None, typer.Option(help="With --protect, the most queries about single words.")
    ] = None,
    reviewed: Annotated[
        list[str] | None,
        typer.Option(help="A report's download, or a table of texts and labels. May be repeated."),
    ] = None,
    missed: Annotated[
        list[str] | None,
        typer.Option(help="A file of texts that should have been stopped. May be repeated."),
    ] = None,
    cleared: Annotated[
        list[str] | None,
        typer.Option(help="A file of texts that were flagged wrongly. May be repeated."),
    ] = None,
    monitor_file: Annotated[
        str | None,
        typer.Option(help="Also fit a monitor on the texts that pass, and write it there."),
    ] = None,
    jobs: options.Jobs = None,
    seed: Annotated[
        int | None, typer.Option(help="The seed of anything drawn; by default 0.")
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Fit a detector, and save it.

    With --protect, FILE is traffic as it came, spam and all, or the service's journal. Otherwise it
    holds clean texts, texts with an 'adversarial' column of 1 and 0, or an attack log.

    \b
    Example:
      skadvtext fit messages.csv --model MODEL --protect spam --fpr 0.01 --output guard.skadv
      skadvtext fit journal --model MODEL --update guard.skadv --output new.skadv
    """
    from skadvtext import AttackSet, save
    from skadvtext.exceptions import EarlierGuardWarning
    from skadvtext.io import read_training_data
    from skadvtext.models import is_word_list

    _check_output(
        [
            file,
            *target.files,
            student.student,
            *(vocabulary or ()),
            *(reviewed or ()),
            *(missed or ()),
            *(cleared or ()),
        ],
        output,
        monitor_file,
    )
    options.check_distinct([update], [monitor_file])
    if method and python_object(method):
        raise ValueError(
            "A detector's file holds no code, so only compare takes your own --method."
        )
    if (update and method) or (forget and not update):
        raise ValueError("--update keeps the old --method, and --forget goes with --update alone.")
    if (reviewed or missed or cleared) and not (protect or update or is_word_list(target.model)):
        raise ValueError(
            "--reviewed, --missed and --cleared need --protect, the label that is to be stopped."
        )
    notices = Notices()
    data = read_training_data(reading.file(file, labels.label_column, notices=notices))
    with warnings.catch_warnings(action="ignore", category=EarlierGuardWarning):
        old = update and updating.load_to_fit_again(target, update)
    model = old.model if old else target.load()
    is_new_guard = not old and (method or "tamper").lower() == "tamper"
    detector = options.make_detector(
        updating.with_settings_of(old) if old else method or "tamper",
        model,
        fpr=fpr,
        protect=options.protected(protect, model) if is_new_guard else options.labels_in(protect),
        editable=editable,
        language=options.split(language),
        vocabulary=options.words_in(vocabulary),
        max_queries=max_queries,
        max_word_queries=max_word_queries,
        n_jobs=jobs,
        random_state=seed,
        verbose=options.shows_progress(quiet),
    )
    files = reviewed or [], missed or [], cleared or []
    judged = arguments_of_fit(reading, *files, notices, labels, detector)
    if old and not forget:
        updating.check_nothing_is_forgotten(old, judged, str(update))
    if not old or student != Student():
        settings = {"language": getattr(detector, "language", "en"), "random_state": seed or 0}
        student.give_to([detector], model, reading, verbose=not quiet, **settings)
    notices.release()
    if isinstance(data, AttackSet):
        attacks = labels.against(data, model)
        data = attacks.X.tolist(), attacks.y.tolist()
    texts, y = data
    detector.fit(texts, y, **judged)
    if old:
        updating.say_what_changes(old, detector, texts)
        for path in filter(None, (output, monitor_file)):
            updating.keep_previous(path)
    save(detector.set_params(verbose=False, n_jobs=None), output)
    say(
        f"Wrote {output}: {type(detector).__name__} with threshold {detector.threshold_:.3g}, "
        f"from {_source(detector, len(texts), y)}."
    )
    if judged:
        say_what_was_learned(detector, judged)
    if monitor_file:
        _fit_monitor(
            detector, [one for at, one in enumerate(texts) if not (y and y[at])], monitor_file
        )


def _fit_monitor(detector: Any, texts: list[Any], output: str) -> None:
    """Spam is left out, since a search on a wording that the monitor has seen goes unnoticed."""
    from skadvtext import save
    from skadvtext.guard import not_as_traffic
    from skadvtext.io import editable_text, monitor_for

    with not_as_traffic():
        passed = [one.text for one in detector.examine(texts) if one.action == "pass"]
    monitor = monitor_for(detector).fit([editable_text(one, detector.fields_) for one in passed])
    save(monitor, output)
    say(f"Wrote {output}: a monitor, from the {len(passed)} texts that pass.")


def _source(detector: Any, n_texts: int, y: list[int] | None) -> str:
    if not getattr(detector, "is_raw_", False):
        return f"{n_texts - sum(y or ())} clean and {sum(y or ())} attacked texts"
    n_passed = len(detector.clean_scores_) or n_texts
    n_flagged = (detector.clean_scores_ > detector.threshold_).sum()
    return f"{n_texts} texts. The target passes {n_passed}, of which {n_flagged} would be flagged"


def recalibrate(
    detector: options.DetectorFile,
    output: _Output,
    target: Target,
    reading: Reading,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Recent texts, as for 'fit'.")
    ] = None,
    fpr: _Fpr = None,
    quiet: options.Quiet = False,
) -> None:
    """Move a detector's threshold to new traffic or a new --fpr, without learning again.

    \b
    Example:
      skadvtext recalibrate this_week.csv --detector guard.skadv --output new.skadv
    """
    from skadvtext import AttackSet, save
    from skadvtext.io import read_training_data

    _check_output([file, *target.files], output)
    clean, notices = None, Notices()
    if file is not None:
        data = read_training_data(reading.file(file, notices=notices))
        texts, y = (data.X.tolist(), data.y.tolist()) if isinstance(data, AttackSet) else data
        clean = [text for row, text in enumerate(texts) if not (y and y[row])]
    estimator = updating.load_to_fit_again(target, detector, is_measured_anew=file is not None)
    notices.release()
    before = estimator.threshold_
    if file is not None and getattr(estimator, "review_", None):
        say("The reviewed sample was of other traffic, so the new threshold is set without it.")
    estimator.set_params(verbose=options.shows_progress(quiet)).recalibrate(clean, fpr=fpr)
    save(estimator.set_params(verbose=False), output)
    scores = estimator.clean_scores_
    kind = "passed" if getattr(estimator, "is_raw_", False) else "clean"
    say(
        f"Wrote {output}: threshold {estimator.threshold_:.3g} for fpr={estimator.fpr_}. The old "
        f"one, {before:.3g}, flags {(scores > before).mean():.1%} of {len(scores)} {kind} texts."
    )


def _check_output(inputs: list[str | None], *outputs: str | None) -> None:
    if "-" in outputs:
        raise ValueError("A detector is a binary file: give --output a name, such as d.skadv.")
    options.check_distinct(inputs, list(outputs))
