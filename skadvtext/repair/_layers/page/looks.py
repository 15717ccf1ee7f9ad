"""Whether an element's text can be seen, and whether it begins a line, by its styles."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color4 import parse_color
from webcolors import html5_parse_legacy_color

from skadvtext.repair._layers.page.tags import BLOCKS, names

_SIZES = ("width", "height", "max-width", "max-height")
_OFFSETS = ("left", "top", "margin-left", "margin-top", "text-indent")
PROPERTIES = {*_SIZES, *_OFFSETS} | names(
    "all background background-color background-image clip color content-visibility display float "
    "font font-size opacity overflow position text-shadow transform visibility "
    "-webkit-text-fill-color"
)
_UNSHOWN = names(
    "audio datalist defs desc head iframe metadata meter noembed noframes progress rp script style "
    "template title video"
)
_WITH_BACKGROUND = names("body marquee table tbody td tfoot th thead tr")
_IN_THE_LINE = re.compile(r"contents|initial|math|unset|(?:-webkit-)?inline.*|.* inline|ruby.*")
_OUTSIDE, _INSIDE = "block|inline", "flex|flow|flow-root|grid|list-item|math|ruby|table"
_DISPLAY = re.compile(
    rf"contents|inherit|initial|none|revert|revert-layer|unset|ruby-text|.*\(.*|{_OUTSIDE}|{_INSIDE}"
    rf"|(?:{_OUTSIDE})\s+(?:{_INSIDE})|(?:{_INSIDE})\s+(?:{_OUTSIDE})|(?:.*\s)?list-item(?:\s.*)?"
    r"|inline-(?:block|flex|grid|table)|-webkit-(?:inline-)?(?:box|flex)"
    r"|table-(?:caption|cell|column|row|(?:column|footer|header|row)-group)"
)
#: What `all` does, as far as it can bring text back.
_RESET = dict.fromkeys(sorted(PROPERTIES - {"all", "background", "font"}), "initial")
_LENGTH = re.compile(r"([+-]?(?:[0-9]*+\.)?[0-9]++(?:e[+-]?[0-9])?)([a-z%]*)")
_PIXELS = {"": 1, "px": 1, "pt": 1.33, "pc": 16, "mm": 3.8, "cm": 38, "in": 96, "rem": 16}
_PIXELS |= {"vw": 4, "vh": 4}
_OF_THE_FONT = {"em": 1, "ex": 0.5, "ch": 0.5, "%": 0.01}
_SIZE_IN_FONT = re.compile(r"(?:^|\s)(?![1-9]00\s)([\d.]++[a-z%]*+)(?:\s*+/\s*+\S++)?+\s++[^\s\d/]")
_NO_AREA = re.compile(r"scale[xy]?\(0(?:\.0*)?[,)]|rect\((?:[01](?:px)?[\s,]*){4}\)")
_MEDIUM, _SMALLEST_READABLE, _FAINTEST, _OFF_THE_SCREEN, _LEAST_CONTRAST = 16, 3, 0.1, -2000, 0.1

#: Red, green, blue and opacity, from 0 to 1. None is a picture, or a colour that can't be read.
Colour = tuple[float, ...] | None
_BLACK, _BLUE = (0, 0, 0, 1), (0, 0, 0.93, 1)


class Look(NamedTuple):
    """What an element passes on to those inside it, and whether it begins a line itself."""

    is_block: bool = False
    #: It takes no room, so the letters on its two sides touch.
    is_gone: bool = False
    is_invisible: bool = False
    opacity: float = 1
    size: float = _MEDIUM
    colour: Colour = _BLACK
    background: Colour = (1, 1, 1, 1)
    #: The colours of the page's links and of its text.
    links: Colour = _BLUE
    text: Colour = _BLACK
    is_drawing: bool = False

    @property
    def is_hidden(self) -> bool:
        if self.is_gone or self.is_invisible or self.is_drawing or self.size < _SMALLEST_READABLE:
            return True
        if self.colour is None or self.background is None:
            return self.opacity < _FAINTEST
        contrast = max(abs(a - b) for a, b in zip(self.colour[:3], self.background, strict=False))
        return contrast * self.colour[3] * self.opacity < _LEAST_CONTRAST


def look_of(
    tag: str,
    attributes: Mapping[str, str],
    declarations: Iterable[tuple[str, str, bool]],
    parent: Look,
    has_quirks: bool,
) -> Look:
    """With quirks, tables inherit no font, colours need no "#", and lengths no unit."""
    look, style = (
        _by_its_tag(tag, attributes, parent, has_quirks),
        dict(_longhands(declarations, has_quirks)),
    )
    if not style:
        return look
    if "display" in style:
        display = style["display"]
        is_as_its_tag = display.startswith("revert")
        is_block = look.is_block if is_as_its_tag else not _IN_THE_LINE.fullmatch(display)
        is_block = parent.is_block if display == "inherit" else is_block
        unshown = _UNSHOWN if is_as_its_tag else _UNSHOWN - {"head", "title"}
        is_gone = parent.is_gone or display == "none" or tag in unshown
        look = look._replace(is_block=is_block, is_gone=is_gone)
    is_moved = style.get("position") in ("absolute", "fixed")
    is_block = look.is_block or is_moved or style.get("float") in ("left", "right")
    colour, written = look.colour, style.get("-webkit-text-fill-color") or style.get("color")
    if written in ("inherit", "unset", "currentcolor"):
        colour = parent.colour
    elif written:
        colour = _colour(written, has_quirks)
    # What lies behind an element that has been moved is not known.
    background = None if is_moved else look.background
    if "background-color" in style:
        own = _colour(style["background-color"], has_quirks)
        background = _over(own, None if is_moved else parent.background)
    visibility = style.get("visibility", "inherit")
    size = _font_size(style["font-size"], parent.size) if "font-size" in style else look.size
    opacity = _pixels(style.get("opacity", ""), 1)
    return look._replace(
        is_block=is_block,
        is_gone=look.is_gone or _is_out_of_sight(style, is_block, size),
        is_invisible=visibility in ("hidden", "collapse")
        or (parent.is_invisible and visibility in ("inherit", "unset")),
        opacity=parent.opacity * (1 if opacity is None else min(opacity, 1)),
        size=size,
        colour=None if style.get("text-shadow", "none") != "none" else colour,
        background=None if style.get("background-image", "none") != "none" else background,
        text=colour if tag == "body" else look.text,
    )


def _by_its_tag(tag: str, attributes: Mapping[str, str], parent: Look, has_quirks: bool) -> Look:
    """Apply a browser's own styles, and the attributes that stand for styles."""
    is_unshown = tag in _UNSHOWN or attributes.get("hidden") is not None
    is_closed = tag == "dialog" and "open" not in attributes
    look = Look(
        tag in BLOCKS or tag == "br", parent.is_gone or is_unshown or is_closed, *parent[2:]
    )
    if tag in ("svg", "text", "foreignobject"):
        return look._replace(
            is_drawing=tag == "svg",
            is_block=tag != "svg",
            colour=None if tag == "text" else look.colour,
        )
    if tag == "table" and has_quirks:
        look = look._replace(size=_MEDIUM, colour=look.text)
    elif tag in ("button", "select", "textarea", "mark"):
        return look._replace(size=_MEDIUM, colour=_BLACK, background=None)
    elif tag == "a" and "href" in attributes:
        return look._replace(colour=look.links)
    elif tag == "font":
        size = _MEDIUM if re.match(r"\s*[+-]?\d", attributes.get("size", "")) else look.size
        return look._replace(size=size, colour=_legacy(attributes.get("color")) or look.colour)
    elif tag == "body":
        text = _legacy(attributes.get("text")) or look.colour
        look = look._replace(colour=text, text=text, links=_legacy(attributes.get("link")) or _BLUE)
    if tag in _WITH_BACKGROUND and attributes:
        own = _legacy(attributes.get("bgcolor")) or look.background
        return look._replace(background=None if attributes.get("background") else own)
    return look


def _longhands(
    declarations: Iterable[tuple[str, str, bool]], has_quirks: bool
) -> Iterator[tuple[str, str]]:
    """A browser skips a declaration that is not valid, so an earlier one then stands."""
    for name, value, _ in declarations:
        if name == "all":
            yield from _RESET.items()
        elif name == "font":
            size = found[1] if (found := _SIZE_IN_FONT.search(value)) else "medium"
            yield "font-size", size if _is_valid("font-size", size, False) else "medium"
        elif name == "background":
            yield "background-color", _colour_among(value)
            yield (
                "background-image",
                value if re.search(r"(?:url|gradient|var)\(", value) else "none",
            )
        elif _is_valid(name, value, has_quirks):
            yield name, value


def _is_valid(name: str, value: str, has_quirks: bool) -> bool:
    if name == "display":
        return bool(_DISPLAY.fullmatch(value[:100]))
    if name not in (*_SIZES, *_OFFSETS, "font-size") or not (length := _LENGTH.fullmatch(value)):
        return True
    number = float(length[1])
    return bool((length[2] or has_quirks or not number) and (number >= 0 or name in _OFFSETS))


def _is_out_of_sight(style: Mapping[str, str], is_block: bool, size: float) -> bool:
    def is_under(bar: float, *properties: str) -> bool:
        lengths = (
            _pixels(style[one], size)
            for one in properties
            if one in style and "%" not in style[one]
        )
        return any(length is not None and length < bar for length in lengths)

    has_box = is_block or style.get("display", "").startswith("inline-")
    position = style.get("position")
    is_clipped = style.get("overflow") in ("hidden", "clip") and is_under(
        _SMALLEST_READABLE, *_SIZES
    )
    return bool(
        (has_box and (is_clipped or style.get("content-visibility") == "hidden"))
        or (has_box and _NO_AREA.search(style.get("transform", "")))
        or (has_box and is_under(_OFF_THE_SCREEN, *_OFFSETS[2:]))
        or (position in ("absolute", "fixed") and _NO_AREA.search(style.get("clip", "")))
        or (position in ("absolute", "fixed") and is_under(_OFF_THE_SCREEN / 4, *_OFFSETS[:2]))
        or (position == "relative" and is_under(_OFF_THE_SCREEN, *_OFFSETS[:2]))
    )


def _font_size(value: str, inherited: float) -> float:
    if value in ("inherit", "unset", "smaller", "larger"):
        return inherited
    if (size := _pixels(value, inherited)) is None or size < 0:
        return _MEDIUM
    # A browser may keep a share of the default size readable, however small it is.
    is_share = size and value.endswith(tuple(_OF_THE_FONT))
    return max(size, min(inherited, _SMALLEST_READABLE)) if is_share else size


def _pixels(value: str, font_size: float) -> float | None:
    if not (found := _LENGTH.fullmatch(value)):
        return None
    if found[2] in _OF_THE_FONT:
        return float(found[1]) * _OF_THE_FONT[found[2]] * font_size
    return float(found[1]) * _PIXELS[found[2]] if found[2] in _PIXELS else None


def _over(own: Colour, behind: Colour) -> Colour:
    if own is None or own[3] == 1:
        return own
    return behind and (
        *(a * own[3] + b * (1 - own[3]) for a, b in zip(own[:3], behind, strict=False)),
        1,
    )


@lru_cache(maxsize=1024)
def _colour(value: str, has_quirks: bool = False) -> Colour:
    is_bare = has_quirks and re.fullmatch(r"(?:[0-9a-f]{3}){1,2}", value)
    colour = _parsed_colour(f"#{value}" if is_bare else value[:100])
    try:
        return tuple(min(max(one, 0), 1) for one in colour.to("srgb"))
    except (
        ArithmeticError,
        AttributeError,
        NotImplementedError,
    ):  # no colour, or one of another space
        return None


@lru_cache(maxsize=1024)
def _colour_among(shorthand: str) -> str:
    words = tinycss2.parse_component_value_list(shorthand[:300])
    return next((one.serialize() for one in words if _parsed_colour(one)), "transparent")


def _parsed_colour(value: Any) -> Any:
    try:
        return parse_color(value)
    except (ArithmeticError, ValueError):  # as for "color()"
        return None


@lru_cache(maxsize=1024)
def _legacy(value: str | None) -> Colour:
    try:
        return (
            (*(one / 255 for one in html5_parse_legacy_color(value.strip())), 1) if value else None
        )
    except ValueError:
        return None
