"""The commonest filter of all: a list of blocked words and phrases."""

from __future__ import annotations

import io
import os
import re
import warnings
from collections.abc import Iterable
from typing import Any, Self

import regex

from skadvtext._utils.encodings import encoding_of
from skadvtext._utils.files import FilePath
from skadvtext._utils.rows import check_texts
from skadvtext._utils.seeds import digest
from skadvtext.models._base import Model
from skadvtext.text import UNSPACED, fields_of, normalized

_TOKEN = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]++|.", regex.V1)
_COMMENT, _SEPARATOR = re.compile(r"#+(?:\s|$)"), re.compile(r"[,;\t|\uff0c\u3001]")
_QUOTED, _WILDCARD = re.compile(r"""(["'])(.+)\1"""), re.compile(r"\*?\w{3,}\.?\*|\*\w{3,}")
_LARGEST_FILE = 2**24
#: Ends an entry in the tree of tokens.
_END = ""


class WordListModel(Model):
    """Give class 1, "blocked", to a text that has a listed word or phrase, and else 0, "passed".

    Entries match whole words, in any letter case and with any spaces between them. In a script
    without spaces they match anywhere. "spam" and "ham" are other names of the two classes. A guard
    takes the entries as its telling words.

    Parameters
    ----------
    words : collection of str
        The blocked words and phrases. No sign in them has a special meaning.

    Examples
    --------
    >>> model = WordListModel(["casino", "free money"])
    >>> model.predict(["FREE  money!", "free time", "casinos"]).tolist()
    [1, 0, 0]
    """

    def __init__(self, words: Iterable[str]) -> None:
        super().__init__({"ham": 0, "spam": 1}, classes=[0, 1])
        listed = check_texts(list(words) if isinstance(words, set | frozenset) else words, "words")
        self.words = tuple(sorted({" ".join(entry.split()) for entry in listed} - {""}))
        if not self.words:
            raise ValueError("The list has no words, so it would block nothing.")
        self._tree = _tree_of(self.words)

    @classmethod
    def from_file(cls, path: FilePath) -> Self:
        """Read one entry a line, or one line of them between commas.

        A line that starts with ``#`` and a space is a comment.
        """
        name = os.fspath(path)
        with open(path, "rb") as stream:
            content = stream.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise ValueError(f"{name} is over the limit of 16 MiB for a list of words.")
        try:
            text = content.decode(encoding_of(io.BytesIO(content), name))
        except UnicodeError as error:
            raise ValueError(f"{name} is not text ({error}). Save it as UTF-8.") from error
        if not (entries := _entries(text.removeprefix("\ufeff"), name)):
            raise ValueError(f"{name} has no words, so it would block nothing.")
        if patterns := list(filter(_WILDCARD.fullmatch, entries)):
            warnings.warn(
                f"{patterns[0]!r} in {name} matches only itself: a * stands for no other letters. "
                "List each form of the word.",
                stacklevel=2,
            )
        return cls(entries)

    def __repr__(self) -> str:
        return f"WordListModel({len(self.words):,} entries)"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.words,)

    @property
    def class_names_(self) -> list[str]:
        return ["passed", "blocked"]

    @property
    def content_digest(self) -> str:
        return digest("\n".join(sorted({"".join(_tokens(one)) for one in self.words}))).hex()

    def compute_labels(self, texts: list[str]) -> list[int]:
        return [int(any(self._blocks(text) for _, text in fields_of(row))) for row in texts]

    def _blocks(self, text: str) -> bool:
        begun: list[dict[str, Any]] = []
        for token in _tokens(text):
            begun = [node[token] for node in (self._tree, *begun) if token in node]
            if any(_END in node for node in begun):
                return True
        return False


def is_word_list(name: Any) -> bool:
    is_path = isinstance(name, str | os.PathLike) and not os.path.isdir(name)
    return is_path and os.fspath(name).lower().endswith(".txt")


def _tokens(text: str) -> list[str]:
    # Turkish has a capital dotted I, whose lower case would keep the dot as a mark.
    return _TOKEN.findall(" ".join(normalized("NFC", text).replace("\u0130", "i").lower().split()))


def _tree_of(entries: Iterable[str]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for entry in entries:
        node = tree
        for token in [*_tokens(entry), _END]:
            node = node.setdefault(token, {})
    return tree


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
