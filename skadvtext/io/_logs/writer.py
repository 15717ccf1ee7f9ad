"""Write an attack set in the columns of TextAttack's CSV log."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from skadvtext._utils.files import FilePath
from skadvtext._utils.pairs import USUAL_NAMES
from skadvtext.attacks import AttackSet, Goal, Spans
from skadvtext.io._logs.markup import BRACKETS, with_names
from skadvtext.io._tables.writers import write_table
from skadvtext.models import as_model
from skadvtext.text import changed_spans, spans_in

_COLUMNS = (
    "original_text", "perturbed_text", "original_score", "perturbed_score", "original_output",
    "perturbed_output", "ground_truth_output", "num_queries", "result_type",
)  # fmt: skip


def write_attack_log(attacks: AttackSet, path: FilePath, *, model: Any) -> None:
    """Write a log that :func:`read_attack_log`, and tools made for TextAttack, can read.

    It has one row per successful attack, and one for each original that has none. An attack
    that ran out of budget is written as "Failed". A set of several attacks gets one more column,
    ``attack``.

    Parameters
    ----------
    attacks : AttackSet
        The set.
    path : str or path
        A ``.csv`` file, or another table format.
    model : any input of :func:`~skadvtext.models.as_model`
        The attacked model, for the score columns: 1 minus the true class's probability.
    """
    target, texts, outputs = as_model(model), attacks.X.tolist(), attacks.predictions.tolist()
    if None in outputs:  # a set made of pairs
        outputs = target.labels(texts)
    truths = attacks.truths(target, outputs)
    goal = Goal(target, min_confidence=None)
    (target.logits if goal.has_scores else target.labels)(texts)  # in full batches, for the cache
    scores = [goal.judge([text], truth)[0][0] for text, truth in zip(texts, truths, strict=True)]

    has_several = len(set(attacks.attack[attacks.y == 1])) > 1

    if not np.isin(attacks.groups, attacks.groups[attacks.y == 0]).all():
        raise ValueError(
            "A log gives each attack with its original, and this set has attacks without one. "
            "Write its X, y and attack as a table instead."
        )

    def rows() -> Iterator[list[Any]]:
        for first in np.flatnonzero(attacks.y == 0):
            found = np.flatnonzero((attacks.groups == attacks.groups[first]) & (attacks.y == 1))
            skipped = attacks.status[first] == "skipped"
            mark = partial(_cell, is_marked=not skipped)
            for row in found if len(found) else [first]:
                queries = attacks.n_queries[row]
                yield [
                    mark(texts[first], changed_spans(texts[row], texts[first])),
                    mark(texts[row], attacks.perturbed_spans[row]),
                    *(scores[first], scores[row], outputs[first], outputs[row], truths[first]),
                    None if np.isnan(queries) else int(queries),
                    "Successful" if len(found) else "Skipped" if skipped else "Failed",
                    *[attacks.attack[row]] * has_several,
                ]

    write_table(path, [*_COLUMNS, *["attack"] * has_several], rows, default="csv")


def _cell(row: Any, spans: Spans, *, is_marked: bool) -> str:
    if isinstance(row, str):
        return _mark(row, spans) if is_marked else row
    texts = [_cell(text, spans_in(spans, at), is_marked=is_marked) for at, text in enumerate(row)]
    return with_names(texts, getattr(row, "names", USUAL_NAMES))


def _mark(text: str, spans: Spans) -> str:
    """Mark the changed words, and what already looks marked, so that unmarking restores it."""
    if literal := [match.span(1) for match in BRACKETS.finditer(text)]:
        apart = [(a, b) for a, b in spans if all(b <= start or end <= a for start, end in literal)]
        spans = literal + apart
    for start, end in sorted(spans, reverse=True):
        if start < end:
            text = f"{text[:start]}[[{text[start:end]}]]{text[end:]}"
    return text
