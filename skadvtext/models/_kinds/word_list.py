"""The commonest filter of all: a list of blocked words and phrases."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable
from itertools import accumulate
from typing import Any, Self

from skadvtext._utils.encodings import encoding_of
from skadvtext._utils.files import FilePath
from skadvtext._utils.rows import check_texts
from skadvtext._utils.seeds import digest
from skadvtext.models._base import Model
from skadvtext.models._kinds.phrases import Phrases, readings, split
from skadvtext.text import fields_of

_COMMENT, _SEPARATOR = re.compile(r"#+(?:\s|$)"), re.compile(r"[,;\t|\uff0c\u3001]")
_QUOTED = re.compile(r"""(["'])(.+)\1""")
# No word of western Europe has so many in a row, but Cyrillic or Greek read as theirs does.
_ALL_ACCENTS = re.compile("[\xa1-\xff]{4}")
_LARGEST_FILE = 2**24


class WordListModel(Model):
    """Give class 1, "blocked", to a text that has a listed word or phrase, and else 0, "passed".

    Entries match whole words, in any letter case and with any spaces between them. In a script
    without spaces they match anywhere. "spam" and "ham" are other names of the two classes. A guard
    takes the entries as its telling words.

    Parameters
    ----------
    words : collection of str
        The blocked words and phrases. A single ``*`` at either end matches the rest of a word, and
        no other sign has a special meaning.
    allow : collection of str, default=()
        Phrases in the same form. An entry that is found inside one of them doesn't block.

    Examples
    --------
    >>> model = WordListModel(["casino", "free money"])
    >>> model.predict(["FREE  money!", "free time", "casinos"]).tolist()
    [1, 0, 0]
    """

    def __init__(self, words: Iterable[str], allow: Iterable[str] = ()) -> None:
        super().__init__({"ham": 0, "spam": 1}, classes=[0, 1])
        self.words, self.allow = _checked(words, "words"), _checked(allow, "allow")
        if not self.words:
            raise ValueError("The list has no words, so it would block nothing.")
        self._blocked, self._allowed = Phrases(self.words), Phrases(self.allow)

    @classmethod
    def from_file(
        cls, path: FilePath, allow: FilePath | None = None, encoding: str | None = None
    ) -> Self:
        """Read one entry a line, or one line of them between commas; likewise the `allow` file.

        A line that starts with ``#`` and a space is a comment.
        """
        if not (entries := _read(path, encoding)):
            raise ValueError(f"{os.fspath(path)} has no words, so it would block nothing.")
        return cls(entries, _read(allow, encoding) if allow else ())

    def __repr__(self) -> str:
        return f"WordListModel({len(self.words):,} entries)"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.words, self.allow)

    @property
    def class_names_(self) -> list[str]:
        return ["passed", "blocked"]

    @property
    def content_digest(self) -> str:
        entries = [*self.words, *(f"\0{one}" for one in self.allow)]
        return digest("\n".join(sorted({"".join(split(one)) for one in entries}))).hex()

    def compute_labels(self, texts: list[str]) -> list[int]:
        return [int(any(self._blocks(text) for _, text in fields_of(row))) for row in texts]

    def _blocks(self, text: str) -> bool:
        tokens = readings(text)
        # For each token, the last one of the allowed phrases that start there or earlier.
        reach = [-1] * len(tokens)
        for first, last in self._allowed.spans(tokens) if self.allow else ():
            reach[first] = last
        reach = list(accumulate(reach, max)) if self.allow else reach
        return any(reach[first] < last for first, last in self._blocked.spans(tokens))


def is_word_list(name: Any) -> bool:
    is_path = isinstance(name, str | os.PathLike) and not os.path.isdir(name)
    return is_path and os.fspath(name).lower().endswith(".txt")


def _checked(entries: Iterable[str], name: str) -> tuple[str, ...]:
    listed = check_texts(list(entries) if isinstance(entries, set | frozenset) else entries, name)
    return tuple(sorted({" ".join(entry.split()) for entry in listed} - {""}))


def _read(path: FilePath, encoding: str | None) -> list[str]:
    name = os.fspath(path)
    with open(path, "rb") as stream:
        content = stream.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise ValueError(f"{name} is over the limit of 16 MiB for a list of words.")
    advice = "Save it as UTF-8, or give its encoding with --list-encoding (in Python, encoding=)."
    try:
        text = content.decode(own := encoding or encoding_of(io.BytesIO(content), name))
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"{name} can't be read as text ({error}). {advice}") from error
    if own == "cp1252" and not encoding and _ALL_ACCENTS.search(text):
        raise ValueError(f"{name} is in an old encoding of another alphabet. {advice}")
    return _entries(text.removeprefix("\ufeff"), name)


def _entries(text: str, name: str) -> list[str]:
    lines = [line.strip().strip(",;").strip() for line in text.splitlines()]
    lines = [line for line in lines if line and not _COMMENT.match(line)]
    if len(lines) == 1:
        lines = [part.strip() for part in _SEPARATOR.split(lines[0])]
    elif 2 * len(crowded := list(filter(_SEPARATOR.search, lines))) >= len(lines) > 0:
        raise ValueError(
            f"{name} has lines such as {crowded[0]!r:.60}, which could be a phrase, several words "
            "or a row of a table. Put one word or phrase on each line, and nothing else."
        )
    return [quoted[2] if (quoted := _QUOTED.fullmatch(line)) else line for line in lines if line]
