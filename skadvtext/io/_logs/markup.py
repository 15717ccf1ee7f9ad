"""The marks that TextAttack puts around changed words and around the names of a pair's parts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from skadvtext._utils.pairs import USUAL_NAMES, Form, Pair
from skadvtext.attacks import Spans

Markup = re.Pattern[str] | None

LINE_BREAK = "<SPLIT>"
# How a changed word is marked in a file, in a terminal and in HTML.
BRACKETS = re.compile(r"\[\[([^\[\]]++)\]\]")
_MARKS = (
    BRACKETS,
    re.compile(r"\x1b\[\d+m([^\x1b]*+)\x1b\[0m"),
    re.compile(r"<font color ?= ?\w+>([^<]*+)</font>"),
)
_BREAK = rf"(?:^|\r?\n|{LINE_BREAK}|>>>>)"
_NAME_IN_STYLE = re.compile(
    _BREAK + r"(?:\[{4}|(?:\x1b\[\d+m|<[bu]>|<font [^<>]{,30}>){2})"
    r"(\w+)(?:\]{4}|(?:\x1b\[0m|</\w+>){2}):(?: |$)"
)
# With no style, only a task's usual names tell a pair from an email's "Subject: ...".
_PART = r"(?:premise|hypothesis|question|sentence|text|context|passage|answer|claim)_?\w?"
_NAME_IN_PLAIN = re.compile(rf"{_BREAK}({_PART}): ", re.I)


def as_rows(cells: Sequence[str], name: str) -> list[Any]:
    """Return a log's texts with their line breaks or, if all name two fields, its pairs."""
    for names in (_NAME_IN_STYLE, _NAME_IN_PLAIN):
        parts = [names.split(cell) if names.match(cell) else [] for cell in cells]
        counts = {len(some) // 2 for some in parts}
        if counts == {2}:
            return [Pair.of(map(_with_breaks, some[2::2]), _form(some[1::2])) for some in parts]
        if names is _NAME_IN_STYLE and counts - {0}:
            raise ValueError(
                f"The texts of {name} have {' or '.join(map(str, sorted(counts)))} named fields. "
                "A log must hold single texts, or pairs."
            )
    return list(map(_with_breaks, cells))


def _with_breaks(text: str) -> str:
    return text.replace(LINE_BREAK, "\n")


def _form(names: Sequence[str]) -> Form:
    first, second = (name.lower() for name in names)
    return Form((first, second) if first != second else ())


def with_names(texts: Sequence[str], names: Sequence[str]) -> str:
    """Write a pair as TextAttack does."""
    names = names if all(re.fullmatch(r"\w+", name) for name in names) else USUAL_NAMES
    parts = zip(names, texts, strict=True)
    return LINE_BREAK.join(f"[[[[{name.capitalize()}]]]]: {text}" for name, text in parts)


def markup_of(rows: list[Any]) -> Markup:
    """Return the kind of mark that most rows have. Any other kind is part of the text."""
    texts = [row if isinstance(row, str) else " ".join(row) for row in rows]
    common = (mark for mark in _MARKS if 2 * sum(map(bool, map(mark.search, texts))) >= len(texts))
    return next(common, None)


def unmark(text: Any, markup: Markup) -> tuple[Any, Spans]:
    """Return a text or a pair without its marks, and where the marked words stand in it."""
    if isinstance(text, Pair):
        plain, places = zip(*(unmark(one, markup) for one in text), strict=True)
        return Pair.of(plain, text.form), [(*span, at) for at in (0, 1) for span in places[at]]
    pieces, spans, position, length = [], [], 0, 0
    for match in markup.finditer(text) if markup else ():
        pieces.append(text[position : match.start()] + match[1])
        length += len(pieces[-1])
        spans.append((length - len(match[1]), length))
        position = match.end()
    return "".join(pieces) + text[position:], spans
