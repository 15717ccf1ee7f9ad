"""Check input, split a text into words with character spans, and apply edits."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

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
        return "".join(pieces) + self.original[position:]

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


def changed_spans(original: str, changed: str) -> list[tuple[int, int]]:
    """Return the spans of the words of `changed` that `original` doesn't have in that place."""
    words = split_words(changed)
    steps = Levenshtein.editops(
        [word.text for word in split_words(original)], [word.text for word in words]
    )
    return [words[step.dest_pos][1:] for step in steps if step.tag != "delete"]


def check_texts(X: Any, name: str = "X") -> list[str]:
    """Return `X` as a list of strings, or raise an error that names the faulty row.

    Parameters
    ----------
    X : one-dimensional collection of str
        A list, tuple, array, Series, data set column or one-column frame.
    name : str, default="X"
        What error messages call the argument.
    """
    texts = _rows(X, name)
    for row, text in enumerate(texts):
        if type(text) is not str:
            texts[row] = text = _as_text(text, f"{name}[{row}]")
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(
                f"Row {row} of {name} has {len(text):,} characters, over the limit of "
                f"{MAX_TEXT_LENGTH:,}. Split it into documents, or cut it."
            )
    return texts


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
        if len(shape) != 2 or shape[1] != 1:
            raise ValueError(
                f"{name} has shape {tuple(shape)}, so row 0 is not one text. Select the one "
                f"column that holds the texts, as in {name}['text']; sentence pairs are not "
                "supported."
            )
        X = X.to_numpy() if hasattr(X, "to_numpy") else X
        return list(np.asarray(X, dtype=object)[:, 0])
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
            f"{place} holds {len(value)} values, but each row must be one string. Sentence "
            "pairs and lists of tokens are not supported: join them into one text."
        )
    raise ValueError(f"{place} is {type(value).__name__}, not a string. Pass the raw text.")


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")
