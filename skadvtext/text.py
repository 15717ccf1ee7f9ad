"""Check input, split a text into words with character spans, and apply edits."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from skadvtext._utils.pairs import Form, Pair, like, row_of

__all__ = ["MAX_TEXT_LENGTH", "EditedText", "Word", "check_texts", "split_words"]

#: The longest text accepted, in characters: more than any novel.
MAX_TEXT_LENGTH = 5_000_000

# Attacks hide behind combining marks, zero-width characters and look-alikes of "x", "-"
# and "'", so none of those ends a word.
_LETTERS = r"[\p{L}\p{N}\u00d7][\p{L}\p{N}\p{M}\p{Cf}\u00d7]*+"
_JOINER = r"(?:['\u2019]?[-\u02d7]|['`\u2019]|[_*@]++)"
_WORD = regex.compile(rf"(?<!\p{{Cf}})\p{{Cf}}*+{_LETTERS}(?:{_JOINER}{_LETTERS})*+")
_PIECE = 500  # characters, more than any word has


class Word(NamedTuple):
    """A word of a text, such that ``text[start:end] == word.text``."""

    text: str
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    """Split a text into words.

    Examples
    --------
    >>> [word.text for word in split_words("It's a well-made film.")]
    ["It's", 'a', 'well-made', 'film']
    """
    return [Word(match[0], *match.span()) for match in _WORD.finditer(text)]


def normalized(form: Literal["NFC", "NFKC"], word: str) -> str:
    """Normalise piece by piece, since the time is quadratic in a run of combining marks."""
    if word.isascii():
        return word
    starts = range(0, len(word), _PIECE)
    return "".join(unicodedata.normalize(form, word[at : at + _PIECE]) for at in starts)


def words_within(text: str, start: int, end: int) -> Iterator[Word]:
    for match in _WORD.finditer(text):
        first, last = match.span()
        if first >= end:
            return
        if last > start:
            yield Word(match[0], first, last)


@dataclass(frozen=True)
class EditedText:
    """A text with some of its words replaced.

    Attributes
    ----------
    original : str
        The text before any edit.
    edits : mapping of Word to str
        Words of `original`, and what each became.

    Examples
    --------
    >>> text = "a boring ring"
    >>> edited = EditedText(text).replace(split_words(text)[2], "band")
    >>> edited.text, edited.spans
    ('a boring band', [(9, 13)])
    """

    original: str
    edits: Mapping[Word, str] = field(default_factory=dict)

    def replace(self, word: Word, replacement: str) -> EditedText:
        """Return a copy in which `word` reads `replacement`."""
        edits = {**self.edits, word: replacement}
        if replacement == word.text:
            del edits[word]
        return EditedText(self.original, edits)

    @property
    def text(self) -> str:
        """The text with the edits applied."""
        pieces, position = [], 0
        for word, replacement in self._in_order():
            pieces += [self.original[position : word.start], replacement]
            position = word.end
        return like(self.original, "".join(pieces) + self.original[position:])

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Where each replacement stands in `text`."""
        spans, shift = [], 0
        for word, replacement in self._in_order():
            spans.append((word.start + shift, word.start + shift + len(replacement)))
            shift += len(replacement) - len(word.text)
        return spans

    def _in_order(self) -> list[tuple[Word, str]]:
        return sorted(self.edits.items(), key=lambda edit: edit[0].start)


def changed_spans(original: Any, changed: Any) -> list[Any]:
    """Return the spans of the words of `changed` that `original` doesn't have in that place.

    In a pair, each span ends with its field.
    """
    if isinstance(changed, tuple):
        fields = enumerate(map(changed_spans, original, changed))
        return [(*span, field) for field, spans in fields for span in spans]
    words = split_words(changed)
    steps = Levenshtein.editops(
        [word.text for word in split_words(original)], [word.text for word in words]
    )
    return [words[step.dest_pos][1:] for step in steps if step.tag != "delete"]


def spans_in(spans: Iterable[Any], field: int | None) -> list[tuple[int, int]]:
    """Return the spans of one text of a pair, or with None those of a single text."""
    return [(start, end) for start, end, *own in spans if field is None or own == [field]]


def fields_of(row: Any) -> list[tuple[int | None, str]]:
    """Return each text of a row with its field, which is None for a single text."""
    return list(enumerate(row)) if isinstance(row, tuple) else [(None, row)]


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
