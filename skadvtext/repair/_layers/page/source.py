"""Parse a page by the WHATWG rules, and keep the way back to its source.

The parser tells no places. So each run of text and each comment first gets a mark with its place,
which the parser takes for more of the same.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rapidfuzz.distance import Prefix
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from skadvtext.repair._layers.page.tags import FORMATTING, plain_brackets

# Unicode keeps these for a program's own use.
_BRACKET, _AMPERSAND, _BEFORE, _AFTER = "\ufdd0\ufdd1\ufdd2\ufdd3"
_UNFIT = re.compile("[\0\ud800-\udfff\ufdd0-\ufdd3]")
_RUN = re.compile(r"(?:^|(?<=>))(?=\s*+(?!<[a-zA-Z/!?])\S)(?:[^<>]|<(?![a-zA-Z/!?]))*+|<!--(?!-?>)")
_MARK = re.compile(f"{_BEFORE}([0-9]++){_AFTER}")
_OPENING = re.compile(r"<(?=[a-zA-Z/])")
_NAME = re.compile(r"(?a)</?([^\s/>]*+)")
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?"""
# The parser takes quadratic time over the attributes of one element, and over tags that are never
# closed. It also copies some of those.
_MOST_TAGS, _MOST_ATTRIBUTES, _ALIKE_KEPT = 20_000, 1000, 3
_COPIES_PER_CHARACTER, _MOST_COPIES, _CHARACTERS_PER_COPY = 20, 2_000_000, 100
_ATTRIBUTES = re.compile(f"(?a)(?:{_ATTRIBUTE}){{0,{_MOST_ATTRIBUTES}}}+({_ATTRIBUTE})?")
_DOCTYPE = re.compile(r"(?i)<!doctype[^>]{0,300}+>")


class Source:
    def __init__(self, text: str) -> None:
        self._plain = _UNFIT.sub("\ufffd", text).replace("\r", " ")
        characters = list(self._plain)
        for at in plain_brackets(text):
            characters[at] = _BRACKET
        #: Where the parsed part ends. It is less than the length if the rest would cost too much.
        self.end = _affordable(page := "".join(characters))
        #: Whether a browser shows it with the quirks of old pages; both, if that is unsure.
        self.quirks = _quirks(page)
        #: The runs that no node has yet been seen to hold, by their starts.
        self._unseen: dict[int, int] = {}
        marked = _RUN.sub(self._with_mark, page[: self.end])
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


def _quirks(page: str) -> tuple[bool, ...]:
    """The parser knows the doctypes: with quirks, it leaves a table inside a paragraph."""
    if not (doctype := _DOCTYPE.search(page)):
        return (True,)
    if LexborHTMLParser(f"{doctype[0]}<p><table>").css_first("p table"):
        return (True,)
    # What stands before it may be a mail's subject, which its client doesn't put into the page.
    return (True, False) if page[: doctype.start()].strip() else (False,)


def _affordable(page: str) -> int:
    """Charge each tag before the parser gets it, and return where the budget ends.

    A tag may make the parser copy every formatting element that has been opened so far. Each
    bracket is taken for a tag's start, since one that seems to stand between quotes may not.
    """
    left, alike = min(_COPIES_PER_CHARACTER * len(page), _MOST_COPIES), Counter[str]()
    open_copies = link_copies = merged = 0
    for n_tags, opening in enumerate(_OPENING.finditer(page)):
        name: Any = _NAME.match(page, start := opening.start())
        attributes: Any = _ATTRIBUTES.match(page, name.end())
        tag, length = name[1].lower(), attributes.end() - start
        if tag in ("html", "body"):  # each adds its attributes to the first
            merged += len(attributes[0]) // 2
        left -= open_copies + link_copies + length // _CHARACTERS_PER_COPY
        if n_tags == _MOST_TAGS or left < 0 or attributes[1] or merged > 2 * _MOST_ATTRIBUTES:
            return start
        if tag in FORMATTING and page[start + 1] != "/":
            alike[written := page[start : attributes.end()]] += 1
            open_copies += (1 + length // _CHARACTERS_PER_COPY) * (alike[written] <= _ALIKE_KEPT)
        elif tag == "a":  # a link is copied too, but only one is open at a time
            link_copies = max(link_copies, length // _CHARACTERS_PER_COPY)
    return len(page)
