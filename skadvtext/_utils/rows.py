"""Check the rows that a user gave: texts, or pairs of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from skadvtext._utils.pairs import Form, Pair, row_of

#: The longest text accepted, in characters: more than any novel.
MAX_TEXT_LENGTH = 5_000_000


def check_texts(X: Any, name: str = "X") -> list[str]:
    """Return `X` as a list of strings, or raise an error that names the faulty row.

    Parameters
    ----------
    X : one-dimensional collection of str
        A list, tuple, array, Series, data set column or one-column frame.
    name : str, default="X"
        What error messages call the argument.
    """
    rows = _rows(X, name)
    if rows and _is_pair(rows[0]):
        raise ValueError(
            f"{name}[0] holds 2 values, but here each row must be one string. Select the one "
            f"column that holds the texts, as in {name}['text']. Of pairs, take each in turn."
        )
    return _texts(rows, name)


def check_rows(X: Any, name: str = "X") -> list[Any]:
    """As `check_texts`, but the rows may all be pairs: tuples, or two columns."""
    rows = list(map(row_of, _rows(X, name)))
    if not (rows and _is_pair(rows[0])):
        return _texts(rows, name)
    names = tuple(getattr(X, "columns", ()))
    is_frame = len(set(names)) == 2
    form = Form(names, type(X)) if is_frame else Form((), np.ndarray if _width(X) == 2 else None)
    pairs = []
    for row, values in enumerate(rows):
        if not _is_pair(values):
            raise ValueError(
                f"{name}[0] is a pair of texts, but {name}[{row}] is not: {values!r:.80}."
            )
        texts = (_text(value, name, row, f"[{field}]") for field, value in enumerate(values))
        pairs.append(Pair.of(texts, values.form if isinstance(values, Pair) else form))
    return pairs


def _is_pair(row: Any) -> bool:
    return isinstance(row, list | tuple | np.ndarray) and len(row) == 2


def _width(X: Any) -> int | None:
    shape: Any = getattr(X, "shape", ())
    return shape[1] if len(shape) == 2 else None


def _texts(rows: list[Any], name: str) -> list[str]:
    return [_text(value, name, row) for row, value in enumerate(rows)]


def _text(value: Any, name: str, row: int, field: str = "") -> str:
    text = value if type(value) is str else _as_text(value, f"{name}[{row}]{field}")
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(
            f"Row {row} of {name} has {len(text):,} characters, over the limit of "
            f"{MAX_TEXT_LENGTH:,}. Split it into documents, or cut it."
        )
    return text


def _rows(X: Any, name: str) -> list[Any]:
    if isinstance(X, str | bytes):
        raise ValueError(
            f"{name} is a single string, but must be a list of texts. Pass [text] instead."
        )
    if isinstance(X, Mapping | Set) or not (isinstance(X, Iterable) or hasattr(X, "__array__")):
        raise TypeError(
            f"{name} must be a list, array or column of strings, not {type(X).__name__}."
        )
    shape = getattr(X, "shape", None)
    if shape is not None and len(shape) != 1:
        if _width(X) not in (1, 2):
            raise ValueError(
                f"{name} has shape {tuple(shape)}, so row 0 is not one text. Select the one "
                f"column that holds the texts, as in {name}['text'], or the two of a pair."
            )
        cells = np.asarray(X.to_numpy() if hasattr(X, "to_numpy") else X, dtype=object)
        return list(cells[:, 0] if shape[1] == 1 else cells)
    return list(X if isinstance(X, Iterable) else np.asarray(X, dtype=object))


def _as_text(value: Any, place: str) -> str:
    if isinstance(value, str):
        return str.__str__(value)
    if is_missing(value):
        raise ValueError(
            f"{place} is a missing value ({value!r}). Drop that row, or fill it with ''."
        )
    if isinstance(value, bytes):
        raise ValueError(f"{place} is bytes, not a string. Decode it first.")
    if isinstance(value, list | tuple | np.ndarray):
        raise ValueError(
            f"{place} holds {len(value)} values, but each row must be one string, unless all are "
            "pairs of them. Join a list of tokens into one text."
        )
    raise ValueError(f"{place} is {type(value).__name__}, not a string. Pass the raw text.")


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")
