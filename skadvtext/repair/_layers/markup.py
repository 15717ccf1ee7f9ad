"""What a reader sees of HTML, and apart from it what the page holds but doesn't show."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from skadvtext.repair._fold import SURE
from skadvtext.repair._layers.language import Words, is_prose
from skadvtext.repair._layers.stretch import (
    HIDDEN,
    INLINE,
    LAYOUT,
    MARKUP,
    ROUTINE,
    Stretch,
    TooTangled,
    Use,
)
from skadvtext.repair._layers.styles import Look, Sheet
from skadvtext.repair._layers.tags import CLOSE, COMMENT, OPEN, TEXT, Piece, cut_up


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_BLOCKS = _names(
    "address article aside blockquote body center dd details div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol option p pre section summary "
    "table tbody td tfoot th thead tr ul"
)
_VOID = _names("area base br col embed hr img input link meta source track wbr")
_UNSHOWN = _names("iframe noscript script style template title")
_INLINE = _names(
    "a abbr b bdi bdo big button cite code del em font i ins kbd label mark q s small span strike "
    "strong sub sup textarea tt u var"
)
_KNOWN = _BLOCKS | _VOID | _UNSHOWN | _INLINE
_NEVER_PROSE = _names("class d href rel sizes src srcset style viewbox")
_SHORTEST_NOTE, _NEW_BLOCK = 12, "\N{PARAGRAPH SEPARATOR}"
_COMMENT = re.compile(r"(?s)<[!?]-{0,2}+(?:\[CDATA\[)?(.*?)(?:--|\]\])?>")
_ENTITY = r"&(?:#[0-9]{1,12}+;?|#[xX][0-9a-fA-F]{1,12}+;?|[a-zA-Z][a-zA-Z0-9]{1,31}+;)"
_ENTITIES = re.compile(f"(?:{_ENTITY})++")


class _Unseen(NamedTuple):
    """Neighbouring pieces that show nothing."""

    start: int
    end: int
    plausibility: float
    breaks_line: bool
    hidden: str


def entities(text: str, words: Words) -> Iterator[Stretch]:
    for run in _ENTITIES.finditer(text) if "&" in text else ():
        if (says := html.unescape(run[0])) != run[0]:
            yield Stretch(*run.span(), says, MARKUP, plausibility=_intent(says, run))


def html_text(text: str, words: Words) -> Iterator[Stretch]:
    if "<" not in text or ">" not in text:
        return
    pieces, is_unfinished = cut_up(text)
    ends = [*(piece.start for piece in pieces[1:]), len(text)]
    tags = _true_tags(text, pieces, ends)
    run: list[_Unseen] = []
    for unseen in _unseen(text, pieces, ends, tags):
        if run and run[-1].end < unseen.start:
            yield from _removal(text, run)
            run = []
        run.append(unseen)
    yield from _removal(text, run) if run else ()
    for piece, end in zip(pieces, ends, strict=True):
        for note in _notes(text, piece, end) if piece.what == COMMENT or piece.tag in tags else ():
            if len(note) >= _SHORTEST_NOTE:
                yield Stretch(piece.start, end, note, HIDDEN, Use.NOTE)
    if is_unfinished:
        raise TooTangled


def _intent(says: str, run: re.Match[str]) -> float:
    """Programs escape punctuation, and some of them accents, but none a plain letter or digit."""
    is_unseen = not (says.isprintable() or says.isspace())
    if any(one.isalnum() and one.isascii() for one in says):
        return SURE
    if is_unseen and _is_in_word(run.string, *run.span()):
        return SURE
    return LAYOUT if any(map(str.isalnum, says)) else ROUTINE


def _true_tags(text: str, pieces: list[Piece], ends: list[int]) -> set[str]:
    """In plain text, angle brackets also hold addresses, comparisons and placeholders."""
    closed = {piece.tag for piece in pieces if piece.what == CLOSE}
    tags = set[str]()
    for piece, end in zip(pieces, ends, strict=True):
        if piece.tag:
            has_values = all(value is not None for _, value in piece.attributes)
            is_splitter = _is_in_word(text, piece.start, end) and not piece.attributes
            is_paired = piece.what == OPEN and piece.tag in closed
            if is_paired or is_splitter or (has_values and piece.tag in _KNOWN):
                tags.add(piece.tag)
    return {one.tag for one in pieces} - {""} if tags & _BLOCKS else tags


def _unseen(text: str, pieces: list[Piece], ends: list[int], tags: set[str]) -> Iterator[_Unseen]:
    styles = (a for a, b in pairwise(range(len(pieces))) if _is_sheet(pieces[a], pieces[b]))
    sheet = Sheet(text[pieces[at + 1].start : ends[at + 1]] for at in styles)
    inside, n_open = [("", Look())], Counter[str]()
    for (start, what, tag, attributes), end in zip(pieces, ends, strict=True):
        look = inside[-1][1]
        if what == COMMENT:
            yield _Unseen(start, end, LAYOUT, False, "")
        elif tag not in tags:
            if look.is_hidden and text[start:end].strip():
                is_code = inside[-1][0] in ("script", "style") and not is_prose(text[start:end], 2)
                yield _Unseen(start, end, LAYOUT, False, "" if is_code else text[start:end])
            elif look.is_gone:
                yield _Unseen(start, end, LAYOUT, False, " ")
        else:
            breaks_line = tag in _BLOCKS or tag == "br"
            plausibility = LAYOUT if tag in _BLOCKS else INLINE if tag != "br" else ROUTINE
            if what == OPEN and tag not in _VOID:
                look = sheet.look(tag, {name: value or "" for name, value in attributes}, look)
                look = look._replace(is_gone=True) if tag in _UNSHOWN else look
                inside.append((tag, look))
                n_open[tag] += 1
            elif what == CLOSE and n_open[tag]:
                while (closed := inside.pop()[0]) != tag:
                    n_open[closed] -= 1
                n_open[tag] -= 1
            yield _Unseen(
                start, end, plausibility, breaks_line and not look.is_gone, _NEW_BLOCK * breaks_line
            )


def _removal(text: str, run: list[_Unseen]) -> Iterator[Stretch]:
    start, end = run[0].start, run[-1].end
    breaks_line = any(one.breaks_line for one in run)
    splits_word = not breaks_line and _is_in_word(text, start, end)
    plausibility = SURE if splits_word else max(one.plausibility for one in run)
    # Hidden filler is as deliberate, and a message in it is judged apart.
    for hidden in filter(str.strip, "".join(one.hidden for one in run).split(_NEW_BLOCK)):
        plausibility = SURE
        yield Stretch(start, end, hidden, HIDDEN, Use.ASIDE)
    is_inside = breaks_line and start > 0 and end < len(text)
    yield Stretch(start, end, "\n" * is_inside, MARKUP, plausibility=plausibility)


def _notes(text: str, piece: Piece, end: int) -> Iterator[str]:
    """Yield what a comment says, or a tag's attributes."""
    if piece.what == COMMENT:
        yield found[1] if (found := _COMMENT.fullmatch(text, piece.start, end)) else ""
    elif piece.attributes:
        yield " ".join([piece.tag, *(name for name, value in piece.attributes if value is None)])
        yield from (value for name, value in piece.attributes if value and name not in _NEVER_PROSE)


def _is_sheet(tag: Piece, content: Piece) -> bool:
    return (tag.what, tag.tag, content.what) == (OPEN, "style", TEXT)


def _is_in_word(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start].isalnum() and text[end : end + 1].isalnum()
