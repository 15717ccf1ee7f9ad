"""What the HTML pages share. Users' text stays text in them, and they load nothing."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import Any

import regex
from jinja2 import Environment, PackageLoader, StrictUndefined

from skadvtext._utils.files import FilePath, atomic_write
from skadvtext._utils.pairs import USUAL_NAMES
from skadvtext.detectors import Finding
from skadvtext.repair import spelled_out
from skadvtext.text import fields_of, spans_in

#: Each text of a row: its name if it is in a pair, and its pieces, of the kinds "plain", "mark",
#: "aside" and "gap". A kind that begins with "more " is shown only on request.
Shown = list[tuple[str | None, list[tuple[str, str]]]]

_CHARACTERS_SHOWN, _CONTEXT = 2000, 200
# In lines and in characters, what stays open at each end of a long piece.
_AT_EACH_END, _BESIDE_A_MARK = (3, 250), (2, 100)
# Control codes, zero-width characters and direction marks hide or reorder text, so show them.
# Joiners are left where emoji and some scripts need them.
_INVISIBLE = regex.compile(
    r"""
    (?: (?<=\p{Extended_Pictographic}[\p{Emoji_Modifier}\ufe0f]?)\u200d(?=\p{Extended_Pictographic})
      | (?<=[\u0600-\u06ff\u0900-\u0dff])[\u200c\u200d](?![\p{Cf}\p{Latin}])
      | (?<=\w)\u200c(?=\p{Arabic})
      | \U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f
    )(*SKIP)(*FAIL)
    | [[\p{Cc}\p{Cf}\p{Cs}]--[\t\n\r]]
    """,
    regex.VERSION1 | regex.VERBOSE,
)


def _revealed(value: Any) -> Any:
    if not isinstance(value, str) or hasattr(value, "__html__"):
        return value
    text = spelled_out(value, lambda says: f"\u27e8hidden: {says}\u27e9")
    return _INVISIBLE.sub(lambda found: f"\u27e8U+{ord(found[0]):04X}\u27e9", text)


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=_revealed,
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["number"] = lambda value, style=",": format(value, style)


def render(name: str, *, whole: bool = True, scripts: Sequence[str] = (), **values: Any) -> str:
    """Fill a template, as a whole page or as a part of one. Every value is escaped.

    A whole page may have `scripts`, and its policy lets no other run.
    """
    code = "".join((files(__package__) / "templates" / one).read_text("utf-8") for one in scripts)
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    template = _TEMPLATES.get_template("page.html" if whole else name)
    return template.render(values, folded=folded, body=name, script=code, script_digest=digest)


def highlight(
    row: Any, spans: Iterable[Any] = (), most: int = _CHARACTERS_SHOWN, aside: Iterable[Any] = ()
) -> Shown:
    """Mark spans, and dim those `aside`. Of a very long text, show the start and their edges."""
    names, kinds = getattr(row, "names", USUAL_NAMES), {"mark": [*spans], "aside": [*aside]}
    shown: Shown = []
    for field, text in fields_of(row):
        own = [(*span, kind) for kind in kinds for span in spans_in(kinds[kind], field)]
        shown.append((None if field is None else names[field], list(_pieces(text, own, most))))
    return shown


def folded(shown: Shown) -> Shown:
    """Fold away the middle of each long piece, so that a row is short and its marks are in view."""
    has_marks = any(kind == "mark" for _, pieces in shown for kind, _ in pieces)

    def parts(kind: str, text: str) -> list[tuple[str, str]]:
        lines, length = _BESIDE_A_MARK if has_marks and kind != "mark" else _AT_EACH_END
        head = "".join(text[:length].splitlines(keepends=True)[:lines])
        tail = "".join(text[len(head) :][-length:].splitlines(keepends=True)[-lines:])
        middle = text[len(head) : len(text) - len(tail)]
        if len(middle) < length and len(middle.splitlines()) <= lines:
            return [(kind, text)]
        return [(kind, head), (f"more {kind}", middle), (kind, tail)]

    return [(name, [part for one in pieces for part in parts(*one)]) for name, pieces in shown]


def as_repaired(finding: Finding, most: int = _CHARACTERS_SHOWN) -> Shown:
    """Return the texts of a row that have repairs, as they read with them."""
    fields = {one.field or 0 for one in finding.repairs or ()}
    texts = highlight(finding.repaired_text or "", (), most)
    return [text for field, text in enumerate(texts) if field in fields]


def _pieces(text: str, spans: list[tuple[int, int, str]], most: int) -> Iterator[tuple[str, str]]:
    def shortened(kind: str, start: int, end: int) -> list[tuple[str, str]]:
        kept = most if start == 0 else _CONTEXT
        if len(text) <= most or (left_out := end - start - kept - _CONTEXT) <= 0:
            return [(kind, text[start:end])]
        head, tail = text[start : start + kept], text[end - _CONTEXT : end]
        return [(kind, head), ("gap", f"{left_out:,}"), (kind, tail)]

    position = 0
    for start, end, kind in sorted(spans):
        if position <= start < end:
            yield from shortened("plain", position, start) + shortened(kind, start, end)
            position = end
    yield from shortened("plain", position, len(text))


def save_page(path: FilePath, page: str) -> None:
    with atomic_write(path) as stream:
        stream.write(page.encode())
