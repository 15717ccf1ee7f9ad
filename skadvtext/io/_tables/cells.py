"""Read cells as blanks or labels, and keep a spreadsheet from running text as a formula."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from skadvtext._utils.rows import is_missing

# "1", "1.0", "1E+00", a European "1,0", and Excel's '1 for a number kept as text.
_WHOLE_NUMBER = re.compile(r"'?([+-]?\d{1,18})(?:[.,]0*)?(?:[eE]\+?0+)?")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d*)?(?:[eE][+-]?\d+)?")
# Leading apostrophes count too, so that escaping can always be undone.
_FORMULA = re.compile(r"'*+(?:\s*+[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r])")
_NO = {"0", "false", "no", "clean", "original", "falsch", "faux", "falso", "onwaar"}
_YES = {"1", "true", "yes", "adversarial", "wahr", "vrai", "vero", "verdadero", "waar"}


def read_flag(cell: Any) -> int | None:
    """Return 1 or 0 for a yes or a no, in any of Excel's spellings; None for anything else."""
    word = str(read_label(cell)).casefold()
    return int(word in _YES) if word in _YES | _NO else None


def read_label(cell: Any) -> Any:
    """Return a whole number as an int, another label as stripped text, and a blank as None."""
    if is_blank(cell) or is_missing(cell):
        return None
    text = str(cell).strip()
    whole = _WHOLE_NUMBER.fullmatch(text)
    return int(whole[1]) if whole else text


def escape_formula(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def count_filled(row: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in row)
