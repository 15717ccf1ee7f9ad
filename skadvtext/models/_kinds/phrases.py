"""Find a list's words and phrases in a text, in any letter case and with wildcards."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

import regex

from skadvtext.text import UNSPACED, normalized

_TOKEN = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]++|.", regex.V1)
# Several stars, as in f***, are how the word is written.
_OPEN_START, _OPEN_END = re.compile(r"\*[^*]*?\w\w"), re.compile(r"\w\*$")
#: In the tree, the first ends an entry, and the second stands for the rest of a word.
_END, _REST = "", "\0\0"
_TURKISH_LETTERS = re.compile("[\u0130\u0131\u011e\u011f\u015e\u015f]")
_DOTLESS, _A_TURKISH_WORD = "\u0131", 1e-6


class Phrases:
    def __init__(self, entries: Iterable[str]) -> None:
        self._tree: dict[str, Any] = {}
        self._lengths: set[int] = set()
        for entry in entries:
            node = self._tree
            for key in [*self._keys(entry), _END]:
                node = node.setdefault(key, {})

    def spans(self, tokens: list[tuple[str, ...]]) -> Iterator[tuple[int, int]]:
        """Yield the first and the last token of each match."""
        begun: list[tuple[int, dict[str, Any]]] = []
        for at, forms in enumerate(tokens):
            keys = (
                {key for form in forms for key in self._fitting(form)} if self._lengths else forms
            )
            begun = [
                (first, node[key])
                for first, node in ((at, self._tree), *begun)
                for key in keys
                if key in node
            ]
            yield from ((first, at) for first, node in begun if _END in node)

    def _keys(self, entry: str) -> list[str]:
        is_open_before = bool(_OPEN_START.match(entry))
        is_open_after = bool(_OPEN_END.search(entry)) and entry.count("*") == 1 + is_open_before
        keys = split(entry[is_open_before : len(entry) - is_open_after])
        self._lengths |= {len(keys[0])} if is_open_before else set()
        self._lengths |= {len(keys[-1])} if is_open_after else set()
        keys[0] = _REST * is_open_before + keys[0]
        keys[-1] += _REST * is_open_after
        return keys

    def _fitting(self, token: str) -> Iterator[str]:
        yield token
        for n in (n for n in self._lengths if n <= len(token)):
            yield from (token[:n] + _REST, _REST + token[-n:])
            yield from (_REST + token[at : at + n] + _REST for at in range(len(token) - n + 1))


def split(text: str) -> list[str]:
    # Turkish has a capital dotted I, whose lower case would keep the dot as a mark.
    folded = normalized("NFC", normalized("NFC", text).replace("\u0130", "i").casefold())
    return _TOKEN.findall(" ".join(folded.split()))


def readings(text: str) -> list[tuple[str, ...]]:
    """Return the lower-case forms of each token. In Turkish, I is the capital of a dotless i."""
    usual = split(text)
    if "I" not in text:
        return [(token,) for token in usual]
    turkish, is_turkish = (
        split(normalized("NFC", text).replace("I", _DOTLESS)),
        bool(_TURKISH_LETTERS.search(text)),
    )
    return [
        (one,)
        if one == other
        else (other,)
        if is_turkish and _is_turkish_word(other)
        else (one, other)
        for one, other in zip(usual, turkish, strict=True)
    ]


def _is_turkish_word(token: str) -> bool:
    """Without this, one Turkish letter anywhere would hide every capital I from the list."""
    from wordfreq import word_frequency

    return word_frequency(token, "tr") > _A_TURKISH_WORD
