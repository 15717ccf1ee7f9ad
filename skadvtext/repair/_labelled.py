"""The labelled cases that stand beside each script's table. tables/README.md has their format."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

import regex

from skadvtext.repair._languages import TABLES

_NAMED_CHARACTER = regex.compile(r"\{([A-Z][A-Z0-9 -]+)\}|\{U\+([0-9A-F]{4,6})\}")


class LabelledCase(NamedTuple):
    language: str
    #: "fold" if ``guess=False`` must read it too, and else "guess"; "keep" if it must not change.
    reader: str
    text: str
    #: Empty for a text that must not change.
    expected: str


def labelled_cases(script: str) -> list[LabelledCase]:
    path = TABLES / f"{script}.cases.tsv"
    lines = path.read_text("utf-8").split("\n") if path.is_file() else []
    rows = (line.split("\t") for line in lines if line and not line.startswith("#"))
    return [LabelledCase(*map(_with_named_characters, [*row, ""][:4])) for row in rows]


def _with_named_characters(cell: str) -> str:
    return _NAMED_CHARACTER.sub(
        lambda found: unicodedata.lookup(found[1]) if found[1] else chr(int(found[2], 16)), cell
    )
