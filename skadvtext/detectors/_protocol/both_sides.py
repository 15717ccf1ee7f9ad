"""From what a method says of each editable text, to what a user is told of the row.

Every list here has `n` results for each row, one after the other: 2 if both texts of a pair are
editable, and else 1.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from skadvtext._utils.pairs import Side, field_of, like, row_of
from skadvtext._utils.repairs import in_field
from skadvtext.detectors._protocol.findings import N_SUGGESTIONS, Finding, Suggestion
from skadvtext.models import Floats, Model

Result = TypeVar("Result")

_ROWS_PER_LABEL = 20


def by_row(results: Sequence[Result], n: int) -> list[Sequence[Result]]:
    return [results[at : at + n] for at in range(0, len(results), n)]


def strongest(scores: Floats, n: int) -> NDArray[np.int_]:
    """Return the position of each row's highest score."""
    return np.arange(0, len(scores), n) + scores.reshape(-1, n).argmax(axis=1)


def located(suggestions: Sequence[Suggestion], text: str) -> list[Suggestion]:
    return [replace(one, field=field_of(text)) for one in suggestions]


def best_of(lists: Sequence[Sequence[Suggestion]], k: int) -> list[Suggestion]:
    return sorted((one for some in lists for one in some), key=lambda one: -one.score)[:k]


def as_shares(
    lists: Sequence[Sequence[Suggestion]], scores: Sequence[float]
) -> list[list[Suggestion]]:
    """Turn shares of each text's evidence into shares of the row's. The scores are log-odds."""
    return [
        [replace(one, score=one.score * weight) for one in some]
        for some, weight in zip(lists, softmax(scores).tolist(), strict=True)
    ]


def of_the_row(finding: Finding) -> Finding:
    """Return a finding on one text of a pair as a finding on the pair."""
    side, repaired = finding.text, finding.repaired_text
    if not isinstance(side, Side):
        return finding
    return replace(
        finding,
        text=side.pair,
        suggestions=finding.suggestions and located(finding.suggestions, side),
        repairs=finding.repairs and [in_field(one, side.field) for one in finding.repairs],
        repaired_text=None if repaired is None else row_of(like(side, repaired)),
    )


def merged(findings: Sequence[Finding], model: Model, has_shares: bool) -> Finding:
    """The more suspicious text decides. The other adds its words and repairs, if it is flagged."""
    if has_shares:
        words = as_shares(
            [one.suggestions or [] for one in findings], [one.score for one in findings]
        )
        findings = [replace(one, suggestions=own) for one, own in zip(findings, words, strict=True)]
    best, *others = sorted(map(of_the_row, findings), key=lambda one: -one.score)
    for other in others:
        best = replace(
            best,
            truncated=best.truncated or other.truncated,
            is_blocked=best.is_blocked or other.is_blocked,
        )
        if other.suggestions:
            both = best_of([best.suggestions or [], other.suggestions], N_SUGGESTIONS)
            best = replace(best, suggestions=both)
        if other.repairs:
            best = _with_both_repairs(best, other, model)
    return best


def _with_both_repairs(best: Finding, other: Finding, model: Model) -> Finding:
    repairs = [*(best.repairs or ()), *(other.repairs or ())]
    field = repairs[-1].field
    pair = best.repaired_text.with_text(field, other.repaired_text[field])
    [label] = model.labels([pair])
    if label == best.label != best.corrected_label:  # together they would undo the correction
        return best
    repairs.sort(key=lambda one: (one.field, one.start))
    return replace(best, repairs=repairs, repaired_text=pair, corrected_label=label)


def warn_if_labels(rows: Sequence[Any], fields: Sequence[int]) -> None:
    """A frame of texts and their classes has two columns as well."""
    for field in fields:
        values = {row[field] for row in rows}
        if len(values) * _ROWS_PER_LABEL <= len(rows) and not any(" " in one for one in values):
            warnings.warn(
                f"X was read as sentence pairs, but its column {rows[0].names[field]!r} looks like "
                "labels. If it is, pass the column of texts alone.",
                stacklevel=4,
            )
