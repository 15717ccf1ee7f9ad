"""Go through a page in the order in which it is shown."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from skadvtext.repair._layers.language import is_prose
from skadvtext.repair._layers.page.cascade import Cascade, Declarations
from skadvtext.repair._layers.page.looks import Look, look_of
from skadvtext.repair._layers.page.source import Source
from skadvtext.repair._layers.page.tags import names

_NEVER_PROSE = names("class d href rel sizes src srcset style viewbox")
_STYLING = names("background bgcolor color hidden link open size text")
_SHORTEST_NOTE = 12


class What(Enum):
    SHOWN = auto()
    HIDDEN = auto()
    #: A new line, and one inside what is hidden.
    BREAK = auto()
    HIDDEN_BREAK = auto()
    COMMENT = auto()
    ATTRIBUTE = auto()


class Piece(NamedTuple):
    what: What
    text: str = ""
    #: Where the source has that text, if it is known.
    start: int | None = None


def pieces_of(text: str) -> tuple[list[Piece], bool]:
    """Return a page's pieces, and whether some was too dear to read, and is taken as shown."""
    source = Source(text)
    cascade = Cascade(source)
    pieces = list(_walk(source, cascade))
    pieces += (Piece(What.HIDDEN, text[start:end]) for start, end in source.dropped())
    rest = [Piece(What.SHOWN, text[source.end :], source.end)] * (source.end < len(text))
    return pieces + rest, cascade.is_cut or bool(rest)


def _walk(source: Source, cascade: Cascade) -> Iterator[Piece]:
    """Each entry of the stack is the next node inside an element, with how that looks."""
    document: Any = source.tree.root
    views = list(product(cascade.screens, source.quirks))
    stack = [(document.parent.child, "", tuple(Look() for _ in views))]
    while stack:
        node, parent, looks = stack.pop()
        if node is None:
            yield from _break(looks)
            continue
        stack.append((node.next, parent, looks))
        if node.is_text_node:
            yield from _text(source, node.text_content, parent, looks)
        elif node.is_comment_node:
            parts = list(source.parts(node.html[len("<!--") : -len("-->")]))
            if len(says := "".join(part for _, part in parts)) >= _SHORTEST_NOTE:
                yield Piece(What.COMMENT, says, parts[0][0])
        elif node.is_element_node:
            tag, values = node.tag.lower(), node.attributes
            attributes = {name: source.plain(value or "") for name, value in values.items()}
            styling = tuple(
                (name, "" if name == "href" else own[:200])
                for name, own in attributes.items()
                if name in _STYLING or name == "href"
            )
            looks = tuple(
                _look(
                    tag,
                    styling,
                    cascade.style(node, attributes.get("style", ""), screen),
                    outer,
                    has_quirks,
                )
                for (screen, has_quirks), outer in zip(views, looks, strict=True)
            )
            yield from _break(looks)
            yield from _notes(tag, attributes) if attributes else ()
            stack.append((node.child, tag, looks))


@lru_cache(maxsize=4096)  # a page repeats its few styles
def _look(
    tag: str,
    attributes: tuple[tuple[str, str], ...],
    style: Declarations,
    parent: Look,
    has_quirks: bool,
) -> Look:
    return look_of(tag, dict(attributes), style, parent, has_quirks)


def _break(looks: tuple[Look, ...]) -> Iterator[Piece]:
    if any(look.is_block for look in looks):
        yield Piece(What.HIDDEN_BREAK if all(look.is_gone for look in looks) else What.BREAK)


def _text(source: Source, content: str, parent: str, looks: tuple[Look, ...]) -> Iterator[Piece]:
    is_space = content.isspace()
    if not all(look.is_gone if is_space else look.is_hidden for look in looks):
        yield from (Piece(What.SHOWN, part, start) for start, part in source.parts(content))
    elif (hidden := source.plain(content)) and (
        parent not in ("script", "style") or is_prose(hidden, 2)
    ):
        yield Piece(What.HIDDEN, hidden)


def _notes(tag: str, attributes: dict[str, str]) -> Iterator[Piece]:
    """Words with no value are what a parser makes of a sentence in angle brackets."""
    notes = [value for name, value in attributes.items() if name not in _NEVER_PROSE]
    notes.append(" ".join([tag, *(name for name, value in attributes.items() if not value)]))
    return (Piece(What.ATTRIBUTE, note) for note in notes if len(note) >= _SHORTEST_NOTE)
