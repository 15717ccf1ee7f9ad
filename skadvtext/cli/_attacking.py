"""The commands that attack a classifier, and that measure detectors on attacks."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from skadvtext.cli import _options as options
from skadvtext.cli._console import Notices, say, show_audit, show_comparison
from skadvtext.cli._reading import Labels, Reading
from skadvtext.cli._student import Student
from skadvtext.cli._target import Target

_Attacks = Annotated[
    list[str] | None,
    typer.Option(
        "--attack",
        help="A search: pwws, deepwordbug, pruthi, textbugger, textfooler, bae, kuleshov, "
        "faster_alzantot, iga, pso, or hard_label for a target that gives labels alone. "
        "Or people's tricks: leet, lookalike, invisible, spaced, "
        "repeats, masked, run_together, padding, or disguise for a mix. Or layers: "
        "tag_characters, variation_selectors, base64, hexadecimal, percent, rot13, entities, "
        "markup, hidden_filler, regional_letters, boxed_letters, upside_down, right_to_left, "
        "no_breaks or letters_apart. Or adaptive, which tries mixes of these until one passes. "
        "May be repeated.",
    ),
]
_MaxQueries = Annotated[int | None, typer.Option(help="The most queries for one text.")]


def attack(
    file: options.File,
    output: Annotated[str, typer.Option("--output", "-o", help="The log to write; - to print it.")],
    target: Target,
    labels: Labels,
    reading: Reading,
    attacks: _Attacks = None,
    editable: options.Editable = None,
    min_confidence: Annotated[
        float | None, typer.Option(help="Go on until a wrong class has this probability.")
    ] = None,
    max_queries: _MaxQueries = None,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
    quiet: options.Quiet = False,
) -> None:
    """Attack clean texts, by default with PWWS, and write a log in TextAttack's columns.

    \b
    Example:
      skadvtext attack reviews.csv --model MODEL --attack pwws --output attacks.csv
    """
    from skadvtext import make_attack_set
    from skadvtext.io import check_output, read_labelled_lines, write_attack_log

    options.check_distinct([file, *target.files], [output])
    check_output(output)
    _check_names(attacks)
    notices = Notices()
    source = reading.file(file, notices=notices)
    texts, given, lines, _ = read_labelled_lines(source, labels.label_column)
    model = target.load()
    notices.release()
    found = make_attack_set(
        model,
        texts,
        labels.for_model(texts, given, lines, model),
        attack=attacks or "pwws",
        editable=editable or "second",
        min_confidence=min_confidence,
        max_queries=max_queries,
        random_state=seed,
        n_jobs=jobs,
        verbose=options.shows_progress(quiet),
    )
    write_attack_log(found, output, model=model)
    say(f"Wrote {output}: {found.summary()}.")


def audit(
    file: options.File,
    target: Target,
    labels: Labels,
    reading: Reading,
    guard: Annotated[
        str | None, typer.Option("--detector", "-d", help="A file that 'fit' wrote.")
    ] = None,
    report: Annotated[str, typer.Option("--report", help="The HTML page to write.")] = "audit.html",
    protect: options.Protect = None,
    attacks: _Attacks = None,
    editable: options.Editable = None,
    max_queries: _MaxQueries = 500,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
    quiet: options.Quiet = False,
) -> None:
    """Find out how often each trick beats a classifier, with and without a guard.

    \b
    Example:
      skadvtext audit messages.csv --model MODEL --protect spam --detector guard.skadv
    """
    from skadvtext.detectors import detector_and_threshold
    from skadvtext.evaluation import audit_page, run_trials, save_page, summarise
    from skadvtext.io import read_labelled_lines

    options.check_is_page(report, "audit.html")
    options.check_distinct([file, *target.files, guard], [report])
    _check_names(attacks)
    notices = Notices()
    source = reading.file(file, notices=notices)
    texts, given, lines, _ = read_labelled_lines(source, labels.label_column)
    estimator = target.load_detector(guard) if guard else None
    model = detector_and_threshold(estimator)[0].target if guard else target.load()
    notices.release()
    truths = labels.for_model(texts, given, lines, model)
    question = estimator, attacks or "auto", options.protected(protect, model)
    settings: dict[str, Any] = {"max_queries": max_queries, "random_state": seed, "n_jobs": jobs}
    settings["editable"] = editable
    trials = run_trials(model, texts, truths, *question, options.shows_progress(quiet), **settings)
    show_audit(summarise(trials))
    save_page(report, audit_page(trials, f"Audit on {options.name_of(file)}"))
    say(f"Wrote {report}.")


def compare(
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="An attack log, or a table of originals and attacks."),
    ],
    target: Target,
    labels: Labels,
    reading: Reading,
    student: Student,
    method: Annotated[
        list[str] | None,
        typer.Option(
            help="As for 'fit', or your own class, as mine.py:Mine. May be repeated. By default, "
            "the six main ones."
        ),
    ] = None,
    fit_on: Annotated[
        str | None, typer.Option(help="Attacks to fit on, so that all of FILE is measured on.")
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", help="A table of every measure, with intervals.")
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(help="A .md or .tex file for the AUROCs, with a column for each attack."),
    ] = None,
    scores: Annotated[str | None, typer.Option(help="A table of each text's score.")] = None,
    baseline: Annotated[
        str | None, typer.Option(help="A --method, from which --output gives paired differences.")
    ] = None,
    transfer: Annotated[
        bool, typer.Option("--transfer", help="Fit on each attack of the log, and measure on each.")
    ] = False,
    editable: options.Editable = None,
    seed: options.Seed = 0,
    quiet: options.Quiet = False,
) -> None:
    """Fit detectors on half of an attack log or on another, and measure them on the rest.

    \b
    Example:
      skadvtext compare attacks.csv --model MODEL --method tamper --method msp
    """
    from skadvtext import evaluation
    from skadvtext.io import check_output, read_attacks, write_table

    options.check_distinct([file, fit_on, student.student, *target.files], [output, table, scores])
    for path in filter(None, (output, scores)):
        check_output(path)
    if table and not table.lower().endswith((".md", ".tex")):
        raise ValueError("--table needs a name that ends in .md or .tex.")
    attacks = read_attacks(reading.file(file, labels.label_column))
    train = read_attacks(reading.file(fit_on, labels.label_column)) if fit_on else None
    model = target.load()
    usual = ["tamper", "checkhard", "fgws", "msp", "doctor", "mahalanobis"]
    names = method or (usual if "logits" in model.offers else usual[:2])
    if baseline and baseline.lower() not in map(str.lower, names):
        raise ValueError(f"--baseline must be one of the methods compared: {', '.join(names)}.")
    detectors = [
        options.make_detector(name, model, editable=editable, random_state=seed) for name in names
    ]
    student.give_to(detectors, model, reading, verbose=not quiet, random_state=seed)
    named = evaluation.by_name(detectors)
    sets: Any = labels.against(attacks, model)
    sources: Any = None if train is None else labels.against(train, model)
    if transfer:
        sources = sources.by_attack() if sources else "each"
    results, each_text = evaluation.compare(
        named,
        sets.by_attack() if transfer or table else sets,
        fit_on=sources,
        baseline=baseline
        and dict(zip(map(str.lower, names), named, strict=True))[baseline.lower()],
        return_scores=True,
        random_state=seed,
        verbose=options.shows_progress(quiet),
    )
    for name, frame in ((output, results), (scores, each_text.astype({"text": str}))):
        if name:
            write_table(name, list(frame), frame.to_numpy().tolist)
    if table:
        wide = evaluation.wide_table(results).reset_index()
        is_latex = table.lower().endswith(".tex")
        text = (
            wide.to_latex(index=False, escape=True) if is_latex else wide.to_markdown(index=False)
        )
        evaluation.save_page(table, f"{text}\n")
    if "-" not in (output, scores):
        show_comparison(results)


def _check_names(attacks: list[str] | None) -> None:
    from skadvtext.attacks import ATTACK_NAMES, DISGUISE_NAMES

    known = [*ATTACK_NAMES, *DISGUISE_NAMES]
    if unknown := [name for name in attacks or () if name not in known]:
        raise ValueError(f"Unknown --attack {unknown[0]!r}. Choose from: {', '.join(known)}.")
