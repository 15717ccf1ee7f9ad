"""What the HTML pages share. Users' text stays text in them, and they load nothing."""

from __future__ import annotations

import html
from collections.abc import Iterable
from importlib.resources import files
from string import Template

import regex

from skadvtext._utils.files import FilePath, atomic_write
from skadvtext.repair import spelled_out

_CHARACTERS_SHOWN, _CONTEXT = 2000, 200
# Control codes, zero-width characters and direction marks hide or reorder text, so show them.
_INVISIBLE = regex.compile(r"[[\p{Cc}\p{Cf}\p{Cs}]--[\t\n\r]]", regex.VERSION1)


def escape(text: str) -> str:
    text = spelled_out(text, lambda says: f"\u27e8hidden: {says}\u27e9")
    shown = _INVISIBLE.sub(lambda found: f"\u27e8U+{ord(found[0]):04X}\u27e9", text)
    return html.escape(shown)


def highlight(text: str, spans: Iterable[tuple[int, int]], most: int = _CHARACTERS_SHOWN) -> str:
    """Mark spans. Of a very long text, show the start and what surrounds them."""

    def shortened(start: int, end: int) -> str:
        kept = most if start == 0 else _CONTEXT
        if len(text) <= most or end - start <= kept + _CONTEXT:
            return escape(text[start:end])
        gap = f'<span class="gap"> [{end - start - kept - _CONTEXT:,} characters] </span>'
        return escape(text[start : start + kept]) + gap + escape(text[end - _CONTEXT : end])

    pieces, position = [], 0
    for start, end in sorted(spans):
        if position <= start < end:
            pieces += [shortened(position, start), f"<mark>{shortened(start, end)}</mark>"]
            position = end
    return "".join(pieces) + shortened(position, len(text))


def fill(name: str, **values: str) -> str:
    """Fill a template of this package, and give it the style sheet."""
    folder = files(__package__) / "data"
    style = (folder / "style.css").read_text("utf-8")
    return Template((folder / name).read_text("utf-8")).substitute(values, style=style)


def whole_page(title: str, body: str) -> str:
    return fill("page.html", title=escape(title), body=body)


def save_page(path: FilePath, page: str) -> None:
    with atomic_write(path) as stream:
        stream.write(page.encode())
