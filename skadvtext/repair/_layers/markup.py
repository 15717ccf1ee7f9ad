"""What a reader sees of HTML, and apart from it what the page holds but doesn't show."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from skadvtext.repair._fold import SURE
from skadvtext.repair._layers.language import Words
from skadvtext.repair._layers.page import BLOCKS, TAG, Piece, What, is_in_word, pieces_of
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

#: A browser reads some entities with no semicolon too. In a link's query, they are names.
UNENDED_ENTITY = (
    r"&(?:shy|nbsp|[aeiounycAEIOUNYC](?:acute|grave|circ|uml|tilde|cedil))(?!;|\w{0,30}=)"
)
_ENTITY = r"&(?:#[0-9]{1,12}+;?|#[xX][0-9a-fA-F]{1,12}+;?|[a-zA-Z][a-zA-Z0-9]{1,31}+;)"
_ENTITIES = re.compile(f"(?:{UNENDED_ENTITY}|{_ENTITY})++")
_OF_A_PAGE = BLOCKS | {"style"}
_NEW_BLOCK = "\N{PARAGRAPH SEPARATOR}"
_LINE_BREAKS = re.compile(r"(?i)(?:<br\s*/?>|\s)*+")


def entities(text: str, words: Words) -> Iterator[Stretch]:
    for run in _ENTITIES.finditer(text) if "&" in text else ():
        if (says := html.unescape(run[0])) != run[0]:
            yield Stretch(*run.span(), says, MARKUP, plausibility=_intent(says, run))


def html_text(text: str, words: Words) -> Iterator[Stretch]:
    """Keep the shown text where it stands, and replace what lies between."""
    if "<" not in text or ">" not in text:
        return
    pieces, is_cut = pieces_of(text)
    reached, between, notes = 0, list[Piece](), list[Stretch]()
    for piece in [*pieces, Piece(What.SHOWN, "", len(text))]:
        # A parser moves stray text to before its table, and so out of the source's order.
        if piece.what is What.SHOWN and piece.start is not None and piece.start >= reached:
            if piece.start > reached or any(one.what is What.SHOWN for one in between):
                yield from _replacement(text, reached, piece.start, between)
                notes += _notes(text, reached, piece.start, between)
            reached, between = piece.start + len(piece.text), []
        else:
            between.append(piece)
    yield from notes
    if is_cut:
        raise TooTangled


def has_layout(text: str) -> bool:
    return any(tag[2].lower() in _OF_A_PAGE for tag in TAG.finditer(text))


def _intent(says: str, run: re.Match[str]) -> float:
    """Programs escape punctuation, and some of them accents, but none a plain letter or digit."""
    is_unseen = not (says.isprintable() or says.isspace())
    if any(one.isalnum() and one.isascii() for one in says):
        return SURE
    if is_unseen and is_in_word(run.string, *run.span()):
        return SURE
    return LAYOUT if any(map(str.isalnum, says)) else ROUTINE


def _replacement(text: str, start: int, end: int, pieces: list[Piece]) -> Iterator[Stretch]:
    shown = "".join(
        one.text if one.what is What.SHOWN else _NEW_BLOCK * (one.what is What.BREAK)
        for one in pieces
    )
    lines = [line if line.strip() else " " * bool(line) for line in shown.split(_NEW_BLOCK)]
    says = (
        lines[0]
        if len(lines) == 1
        else "\n".join([lines[0].strip(), *filter(str.strip, lines[1:-1]), lines[-1].strip()])
    )
    says = says.lstrip() if start == 0 else says
    says = says.rstrip() if end == len(text) else says
    hidden = "".join(
        one.text
        if one.what is What.HIDDEN
        else _NEW_BLOCK * (one.what in (What.BREAK, What.HIDDEN_BREAK))
        for one in pieces
    )
    asides = list(filter(str.strip, hidden.split(_NEW_BLOCK))) if start < end else []
    yield from (Stretch(start, end, one, HIDDEN, Use.ASIDE) for one in asides)
    # Hidden filler is as deliberate as a split word, and a message in it is judged apart.
    is_deliberate = asides or (not says and is_in_word(text, start, end))
    if says != text[start:end]:
        plausibility = SURE if is_deliberate else _by_its_tags(text[start:end])
        yield Stretch(start, end, says, MARKUP, plausibility=plausibility)


def _by_its_tags(markup: str) -> float:
    if _LINE_BREAKS.fullmatch(markup):
        return ROUTINE
    return LAYOUT if "<!" in markup or has_layout(markup) else INLINE


def _notes(text: str, start: int, end: int, pieces: list[Piece]) -> Iterator[Stretch]:
    """Yield what the comments and the attributes say."""
    for what, says, place in pieces if start < end else ():
        if what in (What.COMMENT, What.ATTRIBUTE):
            own = (
                (start, end)
                if place is None
                else (place - len("<!--"), place + len(says) + len("-->"))
            )
            yield Stretch(max(own[0], 0), min(own[1], len(text)), says, HIDDEN, Use.NOTE)
