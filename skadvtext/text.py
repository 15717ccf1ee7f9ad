"""Split a text into words with character spans, and apply edits."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from skadvtext._utils.pairs import like
from skadvtext._utils.rows import MAX_TEXT_LENGTH, check_texts

__all__ = ["MAX_TEXT_LENGTH", "EditedText", "Word", "check_texts", "split_words"]

#: The scripts that are written without spaces, as the inside of a character class.
WITHOUT_SPACES = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
#: Those and Korean, which leaves many spaces out.
UNSPACED = WITHOUT_SPACES + r"\p{Hangul}\u30fc"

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


def word_spans(text: str, start: int, end: int) -> NDArray[np.int64]:
    """Return the start and the end of each word that `words_within` gives, in two columns."""
    return np.array([word[1:] for word in words_within(text, start, end)], np.int64).reshape(-1, 2)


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
