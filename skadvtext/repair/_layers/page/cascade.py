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

#: The widths of a desktop's window, of a phone, and of a screen on which every rule that we are
#: unsure of holds too. Text is hidden only if none of them shows it.
SCREENS = DESKTOP, PHONE, UNSURE = 1280, 400, 1279

_WIDTH = re.compile(r"\((min|max)-(?:device-)?width ?: ?(\d{1,5})px\)")
_LONGEST_STYLE, _LONGEST_SHEET, _LONGEST_SELECTOR, _DEEPEST_RULE = 10_000, 200_000, 300, 4
_EMBEDDED = re.compile(r"(?i)url\([^()]*+\)")
_LONG_NUMBER = re.compile(r"(?=[0-9]{100})0*+([0-9]{0,20})[0-9]*+")
_TO_AN_ANCESTOR, _TO_A_SIBLING = (
    re.compile(r"[^\s>+~,]\s+(?=[^\s>+~])"),
    re.compile(r"~|:nth|-type"),
)
# A selector may try every way up the tree. These are in steps of its search.
_STEPS_PER_CHARACTER, _MOST_STEPS, _STEPS_PER_MATCH = 4000, 10**9, 500
# Every browser knows these. It drops a whole rule for one that it doesn't know.
_PSEUDO = re.compile(r'"[^"]*"|\'[^\']*\'|\\.|(::?[\w-]+)')
_USUAL_PSEUDO = re.compile(
    r"(?i)::?(?:after|before|first-letter|first-line)|::(?:marker|placeholder|selection|-webkit-.*)"
    r"|:(?:active|any-link|checked|disabled|empty|enabled|focus(?:-visible|-within)?|has|hover|is"
    r"|lang|link|not|root|target|visited|where|(?:first|last|only|nth|nth-last)-(?:child|of-type))"
)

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
        if rules:
            self._match(rules, source)
        own = {rule.screens for rule in rules}
        others = (one for one in SCREENS[1:] if any((one in s) != (DESKTOP in s) for s in own))
        self.screens = (DESKTOP, *others)
        # A rule that was left out may be the one that shows a text again.
        if self.is_cut:
            self._matched.clear()

    def style(self, element: LexborNode, inline: str, screen: int) -> Declarations:
        """Return an element's declarations, the strongest last."""
        if len(inline) > _LONGEST_STYLE:
            inline = _EMBEDDED.sub("url()", inline)
            if len(inline) > _LONGEST_STYLE:
                self.is_cut, inline = True, "all:revert"
        own, rules = _inline(inline), self._matched.get(element.mem_id, ())
        found = (one for rule in rules if screen in rule.screens for one in rule.declarations)
        return tuple(sorted([*found, *own], key=lambda one: one[2])) if rules else own

    def _rules(self, source: Source) -> Iterator[_Rule]:
        left = _LONGEST_SHEET
        for sheet in source.tree.css("style"):
            if (sheet.attributes.get("type") or "text/css").lower() == "text/css":
                css, screens = source.plain(sheet.text()), _screens(sheet.attributes.get("media"))
                rules = tinycss2.parse_stylesheet(_with_short_numbers(css[:left]), True, True)
                yield from _flattened(rules, screens)
                self.is_cut, left = self.is_cut or len(css) > left, max(left - len(css), 0)

    def _match(self, rules: list[_Rule], source: Source) -> None:
        left, (size, depth, width) = (
            min(_STEPS_PER_CHARACTER * source.end, _MOST_STEPS),
            _shape(source.tree.root),
        )
        for rule in rules:
            ups, sideways = (
                len(one.findall(rule.selector)) for one in (_TO_AN_ANCESTOR, _TO_A_SIBLING)
            )
            steps = size * math.comb(depth + ups, ups) * width**sideways
            left -= steps * size ** rule.selector.lower().count(":has") + _STEPS_PER_MATCH
            try:
                elements = source.tree.css(rule.selector) if left >= 0 else []
            except SelectolaxError:  # such as :visited, which holds for no page that is new
                continue
            left -= _STEPS_PER_MATCH * len(elements) * len(rule.declarations)
            if left < 0:
                self.is_cut = True
                return
            for element in elements:
                self._matched[element.mem_id].append(rule)


def _flattened(rules: Iterable[Any], screens: tuple[int, ...], depth: int = 0) -> Iterator[_Rule]:
    for rule in rules if screens and depth < _DEEPEST_RULE else ():
        if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            selectors, is_sure = _selectors(rule.prelude)
            held = screens if is_sure else tuple(one for one in screens if one == UNSURE)
            yield from (_Rule(rank, one, declarations, held) for one, rank in selectors)
        elif rule.type == "at-rule" and rule.content and rule.lower_at_keyword in _GROUPS:
            own = _GROUPS[rule.lower_at_keyword](_flat(rule.prelude))
            inner = tinycss2.parse_rule_list(rule.content, True, True)
            yield from _flattened(inner, tuple(one for one in screens if one in own), depth + 1)


def _screens(queries: str | None) -> tuple[int, ...]:
    """A condition that can't be told, such as a dark theme, is one that we are unsure of."""

    def holds(condition: str, screen: int) -> bool:
        if width := _WIDTH.fullmatch(condition):
            return screen >= int(width[2]) if width[1] == "min" else screen <= int(width[2])
        is_unknown = condition.startswith(("(", "not "))
        return screen == UNSURE if is_unknown else condition in ("", "all", "screen")

    listed = " ".join((queries or "").lower().replace("only ", "").split()).split(",")
    return tuple(
        screen
        for screen in SCREENS
        if any(all(holds(one.strip(), screen) for one in own.split(" and ")) for own in listed)
    )


_GROUPS = {"media": _screens, "supports": lambda _: (UNSURE,), "layer": lambda _: SCREENS}


def _selectors(prelude: list[Any]) -> tuple[list[tuple[str, tuple[int, int, int]]], bool]:
    """Return a rule's selectors, and whether a browser surely takes them: one bad one drops all."""
    groups: list[list[Any]] = [[]]
    for token in prelude:
        groups.append([]) if token == "," else groups[-1].append(token)
    written = [one for one in map(_flat, groups) if len(one) <= _LONGEST_SELECTOR]
    try:
        parsed = [(one, next(iter(cssselect2.parser.parse(one)))) for one in written]
    except (cssselect2.SelectorError, RecursionError, StopIteration):
        return [], True
    pseudos = filter(None, _PSEUDO.findall(",".join(written)))
    is_sure = len(written) == len(groups) and all(map(_USUAL_PSEUDO.fullmatch, pseudos))
    return [(text, one.specificity) for text, one in parsed if not one.pseudo_element], is_sure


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
    return (
        tuple(sorted(_declarations(_with_short_numbers(style)), key=lambda one: one[2]))
        if style
        else ()
    )


def _declarations(source: Any) -> Declarations:
    return tuple(
        (one.lower_name, _flat(one.value).lower(), one.important)
        for one in tinycss2.parse_blocks_contents(source, True, True)
        if one.type == "declaration" and one.lower_name in PROPERTIES
    )


def _with_short_numbers(css: str) -> str:
    """Python refuses a number of thousands of digits, and its first ones say enough."""
    return _LONG_NUMBER.sub(lambda found: found[1] or "0", css)


def _flat(values: list[Any]) -> str:
    try:
        written = tinycss2.serialize(one for one in values if one.type != "comment")
        return written.strip().encode(errors="replace").decode()  # an escape may give a surrogate
    except RecursionError:  # brackets, hundreds deep
        return ""
