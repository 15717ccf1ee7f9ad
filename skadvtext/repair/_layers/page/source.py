"""Parse a page by the WHATWG rules, and keep the way back to its source.

The parser tells no places. So each run of text and each comment first gets a mark with its place,
which the parser takes for more of the same.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from rapidfuzz.distance import Prefix
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from skadvtext.repair._layers.page.tags import FORMATTING, plain_brackets

# Unicode keeps these for a program's own use.
_BRACKET, _AMPERSAND, _BEFORE, _AFTER = "\ufdd0\ufdd1\ufdd2\ufdd3"
_UNFIT = re.compile("[\0\ud800-\udfff\ufdd0-\ufdd3]")
_RUN = re.compile(r"(?:^|(?<=>))(?=\s*+(?!<[a-zA-Z/!?])\S)(?:[^<>]|<(?![a-zA-Z/!?]))*+|<!--(?!-?>)")
_MARK = re.compile(f"{_BEFORE}([0-9]++){_AFTER}")
_OPENING = re.compile(r"<(?=[a-zA-Z/])(?:([a-zA-Z]++)(?=[\s/>])([^<]*?>)?)?")
# The parser takes quadratic time over tags that are never closed, and copies some of them.
_MOST_TAGS, _COPIES_PER_CHARACTER, _MOST_COPIES, _ALIKE_KEPT = 20_000, 20, 2_000_000, 3


class Source:
    def __init__(self, text: str) -> None:
        #: Where the parsed part ends. It is less than the length if the rest would cost too much.
        self.end = _affordable(text)
        self._plain = _UNFIT.sub("\ufffd", text[: self.end]).replace("\r", " ")
        characters = list(self._plain)
        for at in plain_brackets(text[: self.end]):
            characters[at] = _BRACKET
        #: The runs that no node has yet been seen to hold, by their starts.
        self._unseen: dict[int, int] = {}
        marked = _RUN.sub(self._with_mark, "".join(characters))
        self.tree = LexborHTMLParser(marked, options=LexborDocumentOptions.WO_EVENTS)

    def parts(self, content: str) -> Iterator[tuple[int | None, str]]:
        """Yield the parts of a node's text, each with its place in the source if it has one.

        Entities are left as they are written.
        """
        unmarked, *marked = _MARK.split(content)
        if unmarked:
            yield None, _restored(unmarked)
        for start, part in zip(map(int, marked[::2]), marked[1::2], strict=True):
            self._unseen.pop(start, None)
            n = Prefix.similarity(part := _restored(part), self._plain[start : start + len(part)])
            yield from ((at, own) for at, own in ((start, part[:n]), (None, part[n:])) if own)

    def plain(self, content: str) -> str:
        return (
            "".join(part for _, part in self.parts(content))
            if _AFTER in content
            else _restored(content)
        )

    def dropped(self) -> list[tuple[int, int]]:
        """Return the runs that are in no node, once all of those have been read."""
        return list(self._unseen.items())

    def _with_mark(self, run: re.Match[str]) -> str:
        if run[0] == "<!--":
            return f"<!--{_BEFORE}{run.end()}{_AFTER}"
        self._unseen[run.start()] = run.end()
        return f"{_BEFORE}{run.start()}{_AFTER}{run[0].replace('&', _AMPERSAND)}"


def _restored(part: str) -> str:
    return part.replace(_BRACKET, "<").replace(_AMPERSAND, "&")


def _affordable(text: str) -> int:
    """Each tag may make the parser copy every formatting element that has been opened so far."""
    left, alike, n_open = min(_COPIES_PER_CHARACTER * len(text), _MOST_COPIES), Counter[str](), 0
    for n_tags, tag in enumerate(_OPENING.finditer(text)):
        if n_tags == _MOST_TAGS or (left := left - n_open) < 0:
            return tag.start()
        if tag[1] and tag[1].lower() in FORMATTING:
            alike[tag[0]] += 1
            # A bracket between quotes may hide what sets it apart from the others.
            is_whole = tag[2] and not (tag[2].count('"') % 2 or tag[2].count("'") % 2)
            n_open += alike[tag[0]] <= _ALIKE_KEPT or not is_whole
    return len(text)
