"""Tell the tags of HTML from the angle brackets of plain text, which a parser would swallow."""

from __future__ import annotations

import re


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


BLOCKS = names(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li listing "
    "main marquee menu nav ol optgroup option p plaintext pre search section summary table tbody "
    "td tfoot th thead tr ul xmp"
)
#: A parser opens these again in each block, until they are closed.
FORMATTING = names("b big code em font i nobr s small strike strong tt u")
_OTHERS = names(
    "a abbr area base bdi bdo br button cite col del embed iframe img input ins kbd label link "
    "mark meta noscript q script source span style sub sup template textarea title track var wbr"
)
#: It also matches an address in brackets, and a comparison.
TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)>")
_ATTRIBUTES = re.compile(r"""(?:[\s/]*+[^\s=]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S++))*+[\s/]*+""")
_ADDRESS = re.compile(r"(?i)<(?:[^\s<>=@]++@|[a-z]{2,12}+:/|(?:mailto|url):)[^\s<>]*+>")
_OPENER = re.compile(r"<(?:!--|/?[a-zA-Z][^\s/<>]*+|[/!?])")


def plain_brackets(text: str) -> list[int]:
    """Return the places of the brackets that open nothing, though a parser would think so.

    They hold addresses, comparisons and placeholders, or are never closed.
    """
    tags, last_tag = _true_tags(text), text.rfind(">")
    last_comment = max(text.rfind("-->"), text.rfind("--!>"))

    def is_plain(opener: re.Match[str]) -> bool:
        start = opener.start()
        if opener[0] == "<!--":
            return start + 2 > last_comment
        if start > last_tag:
            return True
        if address := _ADDRESS.match(text, start):
            return not is_in_word(text, *address.span())
        name = opener[0].lstrip("</!?").lower()
        return bool(name) and name not in tags and tags.isdisjoint(BLOCKS)

    return [opener.start() for opener in _OPENER.finditer(text) if is_plain(opener)]


def is_in_word(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start].isalnum() and text[end : end + 1].isalnum()


def _true_tags(text: str) -> set[str]:
    found = list(TAG.finditer(text))
    tags = {one[2].lower() for one in found if one[1]} & {o[2].lower() for o in found if not o[1]}
    for tag in found:
        if (name := tag[2].lower()) not in tags and _ATTRIBUTES.fullmatch(tag[3]):
            is_known = name in BLOCKS or name in FORMATTING or name in _OTHERS
            if is_known or is_in_word(text, *tag.span()):
                tags.add(name)
    return tags
