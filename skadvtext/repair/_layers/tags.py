"""Cut HTML into tags, comments and text, each with its place."""

from __future__ import annotations

import re
from html.parser import HTMLParser
from typing import NamedTuple

OPEN, CLOSE, EMPTY, COMMENT, TEXT = "open", "close", "empty", "comment", "text"
_LINE_BREAK = re.compile("\n")
# Each try may read to the end of the text.
_MOST_UNCLOSED = 8


class Piece(NamedTuple):
    start: int
    what: str
    tag: str = ""
    attributes: tuple[tuple[str, str | None], ...] = ()


class _Cutter(HTMLParser):
    def __init__(self, text: str, start: int, pieces: list[Piece]) -> None:
        super().__init__()
        self.pieces = pieces
        self.line_starts = [start, *(one.end() for one in _LINE_BREAK.finditer(text, start))]

    @property
    def place(self) -> int:
        line, column = self.getpos()
        return self.line_starts[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.pieces.append(Piece(self.place, OPEN, tag, tuple(attrs)))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.pieces.append(Piece(self.place, EMPTY, tag, tuple(attrs)))

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append(Piece(self.place, CLOSE, tag))

    def handle_data(self, data: str) -> None:
        if not (self.pieces and self.pieces[-1].what == TEXT):
            self.pieces.append(Piece(self.place, TEXT))

    def handle_comment(self, data: str) -> None:
        self.pieces.append(Piece(self.place, COMMENT))

    handle_decl = handle_pi = handle_comment  # type: ignore[assignment]


def cut_up(text: str) -> tuple[list[Piece], bool]:
    """Return the pieces, each of which ends where the next starts, and whether any HTML is left.

    The parser is never closed, since it would then take quadratic time over unclosed tags. It
    starts again behind one, which stays text.
    """
    # It raises at an unknown marked section, which to a browser is a comment; and it would hold
    # back text that may end in an entity.
    source = text[: text.rfind(">") + 1].replace("<![", "<!?").replace("&", "?")
    pieces: list[Piece] = []
    start = 0
    for _ in range(_MOST_UNCLOSED):
        cutter = _Cutter(source, start, pieces)
        cutter.feed(source[start:])
        cutter.handle_data("")
        if (start := source.find("<", cutter.place + 1)) < 0:
            return pieces, False
    return pieces, True
