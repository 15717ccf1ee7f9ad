"""Which declarations hold for each element of a page, on one screen."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import cssselect2
import tinycss2
from selectolax.lexbor import LexborNode, SelectolaxError

from skadvtext.repair._layers.page.looks import PROPERTIES
from skadvtext.repair._layers.page.source import Source

#: The widths of a desktop's window and of a phone. Text is hidden only if neither shows it.
SCREENS = DESKTOP, PHONE = 1280, 400

_WIDTH = re.compile(r"\((min|max)-(?:device-)?width ?: ?(\d{1,5})px\)")
_LONGEST_STYLE, _LONGEST_SHEET, _LONGEST_SELECTOR, _DEEPEST_RULE = 10_000, 200_000, 300, 4
_TO_AN_ANCESTOR, _TO_A_SIBLING = (
    re.compile(r"[^\s>+~,]\s+(?=[^\s>+~])"),
    re.compile(r"~|:nth|-type"),
)
# A selector may try every way up the tree. These are in steps of its search.
_STEPS_PER_CHARACTER, _STEPS_PER_MATCH = 4000, 500

#: Each property with its value, and whether that is important.
Declarations = tuple[tuple[str, str, bool], ...]


class _Rule(NamedTuple):
    specificity: tuple[int, int, int]
    selector: str
    declarations: Declarations
    screens: tuple[int, ...]


class Cascade:
    def __init__(self, source: Source) -> None:
        self._matched = defaultdict[int, list[_Rule]](list)
        #: Whether some rules were left out, for their cost.
        self.is_cut = False
        rules = sorted(self._rules(source), key=lambda rule: rule.specificity)
        is_responsive = any(rule.screens != SCREENS for rule in rules)
        self.screens = SCREENS if is_responsive else (DESKTOP,)
        if rules:
            self._match(rules, source)

    def style(self, element: LexborNode, inline: str, screen: int) -> Declarations:
        """Return an element's declarations, the strongest last."""
        own = _inline(inline[:_LONGEST_STYLE])
        rules = self._matched.get(element.mem_id, ())
        found = (one for rule in rules if screen in rule.screens for one in rule.declarations)
        return tuple(sorted([*found, *own], key=lambda one: one[2])) if rules else own

    def _rules(self, source: Source) -> Iterator[_Rule]:
        left = _LONGEST_SHEET
        for sheet in source.tree.css("style"):
            if (sheet.attributes.get("type") or "text/css").lower() == "text/css":
                css, screens = source.plain(sheet.text()), _screens(sheet.attributes.get("media"))
                yield from _flattened(tinycss2.parse_stylesheet(css[:left], True, True), screens)
                self.is_cut, left = self.is_cut or len(css) > left, max(left - len(css), 0)

    def _match(self, rules: list[_Rule], source: Source) -> None:
        left, (size, depth, width) = _STEPS_PER_CHARACTER * source.end, _shape(source.tree.root)
        for rule in rules:
            ups, sideways = (
                len(one.findall(rule.selector)) for one in (_TO_AN_ANCESTOR, _TO_A_SIBLING)
            )
            steps = size * math.comb(depth + ups, ups) * width**sideways
            if (steps := steps * size ** rule.selector.count(":has")) > left:
                self.is_cut = True
                continue
            try:
                elements = source.tree.css(rule.selector)
            except SelectolaxError:  # such as :visited, which holds for no page that is new
                continue
            left -= steps + _STEPS_PER_MATCH * len(elements) * len(rule.declarations)
            for element in elements:
                self._matched[element.mem_id].append(rule)


def _flattened(rules: Iterable[Any], screens: tuple[int, ...], depth: int = 0) -> Iterator[_Rule]:
    for rule in rules if screens and depth < _DEEPEST_RULE else ():
        if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            for selector, specificity in _selectors(rule.prelude):
                yield _Rule(specificity, selector, declarations, screens)
        elif rule.type == "at-rule" and rule.content and rule.lower_at_keyword in _GROUPS:
            own = _GROUPS[rule.lower_at_keyword](_flat(rule.prelude))
            inner = tinycss2.parse_rule_list(rule.content, True, True)
            yield from _flattened(inner, tuple(one for one in screens if one in own), depth + 1)


def _screens(queries: str | None) -> tuple[int, ...]:
    """A condition that can't be told, such as a dark theme, holds on the phone alone."""

    def holds(condition: str, screen: int) -> bool:
        if width := _WIDTH.fullmatch(condition):
            return screen >= int(width[2]) if width[1] == "min" else screen <= int(width[2])
        is_unknown = condition.startswith(("(", "not "))
        return screen == PHONE if is_unknown else condition in ("", "all", "screen")

    listed = " ".join((queries or "").lower().replace("only ", "").split()).split(",")
    return tuple(
        screen
        for screen in SCREENS
        if any(all(holds(one.strip(), screen) for one in own.split(" and ")) for own in listed)
    )


_GROUPS = {"media": _screens, "supports": lambda _: (PHONE,), "layer": lambda _: SCREENS}


def _selectors(prelude: list[Any]) -> list[tuple[str, tuple[int, int, int]]]:
    """A browser drops the whole rule if one selector of its list is wrong."""
    groups: list[list[Any]] = [[]]
    for token in prelude:
        groups.append([]) if token == "," else groups[-1].append(token)
    written = [one for one in map(_flat, groups) if len(one) <= _LONGEST_SELECTOR]
    try:
        parsed = [(one, next(iter(cssselect2.parser.parse(one)))) for one in written]
    except (cssselect2.SelectorError, RecursionError):
        return []
    return [(text, one.specificity) for text, one in parsed if not one.pseudo_element]


def _shape(root: Any) -> tuple[int, int, int]:
    """Return how many nodes a tree has, how deep it is, and the most children of one node."""
    size, depth, width, level = 0, 0, 1, [root]
    while level:
        children = [list(node.iter()) for node in level]
        size, depth, width = size + len(level), depth + 1, max(width, *map(len, children))
        level = [child for some in children for child in some]
    return size, depth, width


@lru_cache(maxsize=1024)
def _inline(style: str) -> Declarations:
    return tuple(sorted(_declarations(style), key=lambda one: one[2])) if style else ()


def _declarations(source: Any) -> Declarations:
    return tuple(
        (one.lower_name, _flat(one.value).lower(), one.important)
        for one in tinycss2.parse_blocks_contents(source, True, True)
        if one.type == "declaration" and one.lower_name in PROPERTIES
    )


def _flat(values: list[Any]) -> str:
    try:
        return tinycss2.serialize(one for one in values if one.type != "comment").strip()
    except RecursionError:  # brackets, hundreds deep
        return ""
