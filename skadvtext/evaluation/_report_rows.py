"""What the report shows of one finding, and which part of its text is marked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from heapq import nlargest
from typing import Any

from skadvtext._utils.pairs import USUAL_NAMES
from skadvtext._utils.rows import is_missing
from skadvtext.detectors import Finding
from skadvtext.evaluation._pages import as_repaired, highlight
from skadvtext.evaluation._shelf import Row
from skadvtext.repair import PADDING, Repair, is_deliberate, terms
from skadvtext.text import fields_of, spans_in, split_words

MOST_COLUMNS, _LONGEST_CELL = 20, 120
_N_TELLING_WORDS, _SEARCHED = 3, 2000
_TAG, _LETTERS = re.compile(r"<[^<>]*>"), re.compile(r"[^\W\d_]{2}")

Span = tuple[int, int, int | None]


def verdict_of(finding: Finding, detector: Any) -> str:
    if finding.flagged:
        return "flagged"
    return "blocked" if finding.label in getattr(detector, "protected_", ()) else "passed"


def is_relabelled(finding: Finding) -> bool:
    return finding.corrected_label is not None and finding.corrected_label != finding.label


def row_of(number: int, finding: Finding, columns: Mapping[Any, Any], detector: Any) -> Row:
    names = detector.model_.class_names_
    texts = [str(text) for _, text in fields_of(finding.text)]
    marked, aside = _spans(finding, detector)
    return {
        "number": number,
        "verdict": verdict_of(finding, detector),
        "columns": {
            _shortened(name): _shortened(cell)
            for name, cell in list(columns.items())[:MOST_COLUMNS]
            if not is_missing(cell) and str(cell)
        },
        "reason": finding.reason,
        "action": finding.action if finding.flagged else None,
        "text": highlight(finding.text, marked, aside=aside),
        "repaired": as_repaired(finding),
        "truncated": finding.truncated,
        "label": _name(finding.label, names),
        "corrected": _name(finding.corrected_label, names) if is_relabelled(finding) else None,
        "score": finding.score,
        "signals": [] if verdict_of(finding, detector) == "blocked" else _largest(finding.signals),
        "whole": dict(zip(("text",) if len(texts) == 1 else USUAL_NAMES, texts, strict=True)),
    }


def _largest(signals: Mapping[str, float] | None) -> list[tuple[str, float]]:
    return sorted(
        (one for one in (signals or {}).items() if one[1] >= 0.05), key=lambda one: -one[1]
    )


def _spans(finding: Finding, detector: Any) -> tuple[list[Span], list[Span]]:
    """Return what to mark, and what to dim as having been added to drown it."""
    traffic = getattr(detector, "traffic_", None)
    telling = traffic.telling if traffic else {}
    if verdict_of(finding, detector) == "blocked":
        return _telling_words(finding, telling), []
    repairs = finding.repairs or []
    aside = [(one.start, one.end, one.field) for one in repairs if _is_filler(one, finding)]
    if aside:
        return list(_between(aside, finding.text)), _joined(aside)
    if finding.reason == "disguise":  # slang and slips may have been put right along the way
        repairs = [one for one in repairs if _may_hide(one, telling)] or repairs
    return [(one.start, one.end, one.field) for one in repairs or finding.suspects], []


def _may_hide(repair: Repair, telling: Mapping[str, float]) -> bool:
    return is_deliberate(repair) or any(word in telling for word in terms(repair.replacement))


def _is_filler(repair: Repair, finding: Finding) -> bool:
    """Words that a reading leaves out, unlike tags or signs, are not what the target blocks."""
    if repair.replacement.strip() or finding.reason in ("disguise", "synonym"):
        return False
    left_out = dict(fields_of(finding.text))[repair.field][repair.start : repair.end]
    return repair.kind == PADDING or bool(_LETTERS.search(_TAG.sub("", left_out)))


def _joined(spans: list[Span]) -> list[Span]:
    """Join neighbours, so that long padding is shortened as one stretch."""
    joined: list[Span] = []
    for start, end, field in spans:
        follows = joined and joined[-1][1:] == (start, field)
        joined.append((joined.pop()[0] if follows else start, end, field))
    return joined


def _between(spans: list[Span], row: Any) -> Iterator[Span]:
    for field, text in fields_of(row):
        own, position = sorted(spans_in(spans, field)), 0
        for start, end in [*own, (len(text), len(text))] if own else ():
            if kept := (stretch := text[position:start]).strip():
                first = start - len(stretch.lstrip())
                yield first, first + len(kept), field
            position = end


def _telling_words(finding: Finding, telling: Mapping[str, float]) -> list[Span]:
    pulls = {
        (word.start, word.end, field): telling[word.text.lower()]
        for field, text in fields_of(finding.text)
        for word in split_words(text[:_SEARCHED])
        if word.text.lower() in telling
    }
    best = nlargest(_N_TELLING_WORDS, pulls, key=pulls.__getitem__)
    return [span for span in best if pulls[span] >= pulls[best[0]] / 2]


def _name(label: Any, names: list[str] | None) -> str:
    return str(names[label] if names else label)


def _shortened(value: Any) -> str:
    text = str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}\u2026"
