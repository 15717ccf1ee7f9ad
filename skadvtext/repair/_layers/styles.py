"""Which elements of a page its styles hide. It errs towards hidden, which is asked about too."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color3 import parse_color

_NUMBER = re.compile(r"(-?\d*\.?\d+)\s*([a-z%]*)")
_PIXELS = {"em": 16, "rem": 16, "%": 0.16, "pt": 1.33, "vw": 10, "vh": 10, "cm": 38, "in": 96}
_SIMPLE_SELECTOR = re.compile(r"[\w-]*([.#][\w-]+)|([\w-]+)")
_HIDING = {
    "display": ("none",),
    "visibility": ("hidden", "collapse"),
    "content-visibility": ("hidden",),
    "mso-hide": ("all",),
    "transform": ("scale(0)",),
}
_SIZES = ("width", "height", "max-width", "max-height")
_OFFSETS = ("left", "top", "right", "text-indent", "margin-left", "margin-top")
_SMALLEST_READABLE, _FAINTEST, _OFF_THE_SCREEN, _LEAST_CONTRAST = 3.0, 0.1, -500.0, 0.1

_LONGEST_STYLE, _LONGEST_SHEET = 10_000, 200_000

Colour = tuple[float, ...]


class Look(NamedTuple):
    """What an element passes on to those inside it."""

    is_gone: bool = False
    is_tiny: bool = False
    colour: Colour = (0, 0, 0, 1)
    background: Colour = (1, 1, 1, 1)

    @property
    def is_hidden(self) -> bool:
        contrast = max(abs(a - b) for a, b in zip(self.colour[:3], self.background, strict=False))
        return self.is_gone or self.is_tiny or min(contrast, self.colour[3]) < _LEAST_CONTRAST


class Sheet:
    """A page's rules for one class, id or tag. Of a longer selector only the last part is read."""

    def __init__(self, sheets: Iterable[str]) -> None:
        self.rules: dict[str, dict[str, str]] = {}
        for rule in tinycss2.parse_stylesheet("".join(sheets)[:_LONGEST_SHEET], True, True):
            if rule.type == "qualified-rule":
                declarations = dict(_declarations(rule.content))
                for selector in _flat(rule.prelude).split(","):
                    if found := _SIMPLE_SELECTOR.fullmatch(["", *selector.split()][-1]):
                        self.rules.setdefault(found[1] or found[2], {}).update(declarations)

    def look(self, tag: str, attributes: Mapping[str, str], parent: Look) -> Look:
        if not (attributes or tag in self.rules):
            return parent
        classes = (f".{name}" for name in attributes.get("class", "").lower().split())
        style = {"color": attributes.get("color", ""), "background": attributes.get("bgcolor", "")}
        for selector in (tag, *classes, f"#{attributes.get('id', '').lower()}"):
            style |= self.rules.get(selector, {})
        style |= _inline(attributes.get("style", "")[:_LONGEST_STYLE])
        size = _pixels(style.get("font-size") or style.get("font", "").removeprefix("normal"))
        return Look(
            parent.is_gone or "hidden" in attributes or _is_gone(style),
            parent.is_tiny if size is None else size < _SMALLEST_READABLE,
            _colour(style["color"]) or parent.colour,
            _background(style) or parent.background,
        )


def _is_gone(style: Mapping[str, str]) -> bool:
    def is_under(names: Iterable[str], bar: float) -> bool:
        return any(
            (size := _pixels(style.get(one, ""))) is not None and size < bar for one in names
        )

    is_clipped = "hidden" in style.get("overflow", "") or "clip" in style
    return (
        any(style.get(name) in values for name, values in _HIDING.items())
        or is_under(["opacity"], _FAINTEST)
        or is_under(_OFFSETS, _OFF_THE_SCREEN)
        or (is_clipped and is_under(_SIZES, _SMALLEST_READABLE))
    )


def _background(style: Mapping[str, str]) -> Colour | None:
    """A picture, or a colour that can't be read, is taken as grey, on which all text shows."""
    written = style.get("background-color") or style["background"] or style.get("background-image")
    if not written or written == "none":
        return None
    colour = _colour(written) or (0.5, 0.5, 0.5, 1)
    return colour if colour[3] else None


def _pixels(value: str) -> float | None:
    found = _NUMBER.match(value.strip())
    return float(found[1]) * _PIXELS.get(found[2], 1) if found else None


@lru_cache(maxsize=1024)
def _colour(value: str) -> Colour | None:
    colour = parse_color(value[:100]) if value else None
    return tuple(colour) if isinstance(colour, tuple) else None


@lru_cache(maxsize=1024)
def _inline(style: str) -> dict[str, str]:
    return dict(_declarations(style))


def _declarations(source: Any) -> Iterator[tuple[str, str]]:
    for one in tinycss2.parse_declaration_list(source, True, True):
        if one.type == "declaration":
            yield one.lower_name, _flat(one.value)


def _flat(values: list[Any]) -> str:
    try:
        return tinycss2.serialize(values).strip().lower()
    except RecursionError:  # brackets, hundreds deep
        return ""
