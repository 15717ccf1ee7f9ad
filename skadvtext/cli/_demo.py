"""``skadvtext demo``: the whole job on a few bundled sentences, which were made up for it."""

from __future__ import annotations

from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated, Any

import typer

from skadvtext.cli import _options as options
from skadvtext.cli._console import marked, say, show, show_comparison

_EXAMPLES, _REVIEWS = 4, 32
_DISGUISED = (
    "cl41m a fr33 p r i z e",
    "you are our lucky w!nn3r, collect your c*sh",
    "get a freeee c\u0430sino b.o.n.u.s when you can",
    "Sorry, I missed your message. We should go hiking if it stays dry. Click to claim your gift "
    "card reward. The garden looks great this year. See you both next week.",
)
_DECISIONS = (
    '{"row": 7, "decision": "missed", "text": "Best evening ever with VEXOLA55"}\n'
    '{"row": 9, "decision": "cleared", "text": "Our band is called Fr33 Pr1ze"}\n'
)
_HONEST = (
    "see u at 6, gonna be l8",
    "The plumbr is coming on Friday",
    "Gate B12, 10:45, long-term parking",
)


def bundled(name: str) -> tuple[list[str], Any]:
    from skadvtext.io import TextFile, read_labelled

    with as_file(files(__package__) / "data" / f"{name}.tsv") as path:
        return read_labelled(TextFile(path), "label")


def demo(
    report: Annotated[str, typer.Option(help="The HTML report to write.")] = "skadvtext-demo.html",
    sample_files: Annotated[
        bool,
        typer.Option("--sample-files", help="Only write the files that the manual's week uses."),
    ] = False,
    quiet: options.Quiet = False,
) -> None:
    """Guard a spam filter against people's tricks, then a transformer against a program's.

    The first run downloads two small models, about 620 MB.

    \b
    Example:
      skadvtext demo
    """
    if sample_files:
        _write_sample_files()
        return
    options.check_distinct([], [report])
    page = guard_a_spam_filter()
    page.save(report)
    _guard_a_transformer(options.shows_progress(quiet))
    show(f"Open the spam filter's report: {report}\nThen try your own: skadvtext --help")


def _spam_filter() -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    return make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(*bundled("messages"))


def _write_sample_files() -> None:
    import joblib
    import pandas as pd

    names = week, labelled, model, decisions = (
        "week.csv",
        "labelled.csv",
        "filter.joblib",
        "decisions.jsonl",
    )
    if taken := [name for name in names if Path(name).exists()]:
        raise ValueError(f"There is a {taken[0]} here already. Run this in an empty folder.")
    messages = pd.DataFrame(dict(zip(("text", "label"), bundled("messages"), strict=True)))
    messages.drop(messages.index[::7]).to_csv(week, index=False)
    messages[::7].to_csv(labelled, index=False)
    joblib.dump(_spam_filter(), model)
    Path(decisions).write_text(_DECISIONS)
    say(f"Wrote {', '.join(names)}.")


def guard_a_spam_filter() -> Any:
    from skadvtext import TamperDetector
    from skadvtext.evaluation import Report

    (texts, _), spam_filter = bundled("messages"), _spam_filter()
    guard = TamperDetector(spam_filter, protect="spam", fpr=0.02).fit(texts)
    show("1. People disguise spam. The guard was fitted on messages with no labels.\n")
    messages = [*_DISGUISED, *_HONEST]
    for finding in guard.examine(messages):
        _show_finding(finding, str)
    return Report.from_estimator(guard, messages, title="A guarded spam filter")


def _guard_a_transformer(verbose: bool) -> None:
    from skadvtext import TamperDetector, make_attack_set
    from skadvtext.evaluation import compare, split_by_original
    from skadvtext.models import as_model

    model = as_model()
    texts, labels = (column[:_REVIEWS] for column in bundled("reviews"))
    show("2. A program swaps words and letters until a sentiment model errs.\n")
    say(f"Attacking {len(texts)} reviews with PWWS and DeepWordBug. The target is {model!r}.")
    attacks = make_attack_set(model, texts, labels, attack=["pwws", "deepwordbug"], verbose=verbose)
    train, test = split_by_original(attacks, test_size=0.5, seed=0)
    guard = TamperDetector(model).fit(train.X, train.y)
    findings = guard.examine(test.X[test.y == 1])
    for finding in [one for one in findings if one.flagged][:_EXAMPLES]:
        _show_finding(finding, (model.class_names_ or []).__getitem__)
    others = ("checkhard", "msp", "doctor", "mahalanobis")
    detectors = [guard, *(options.make_detector(method, model) for method in others)]
    results = compare(detectors, test, fit_on=train, n_resamples=0, verbose=verbose)
    show(f"Fitted on {len(train)} texts, and measured on others (too few to rank by):")
    show_comparison(results)


def _show_finding(finding: Any, name: Any) -> None:
    show("  text    ", marked(finding.text, [(one.start, one.end) for one in finding.repairs]))
    if finding.flagged:
        show(f"  read as  {finding.repaired_text}")
        labels = f"{name(finding.label)}, restored to {name(finding.corrected_label)}"
        show(
            f"  {finding.action:<7}  {labels}"
            + f" ({finding.reason})" * bool(finding.reason)
            + "\n"
        )
    else:
        show(f"  {finding.action:<7}  {name(finding.label)}\n")
