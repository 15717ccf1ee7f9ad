"""Markdown inside a word, and its comments.

Between words it hides nothing from a filter, and is left. An asterisk also masks a letter, so a
word is joined only where it comes out as a listed one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from skadvtext.repair._layers.language import WORD, Words
from skadvtext.repair._layers.stretch import HIDDEN, LAYOUT, MARKUP, Stretch, TooTangled, Use

#: Signs of emphasis, code or a link that touch a letter on both sides.
IN_A_WORD = re.compile(
    r"\w(?:\|\||[*~`]{1,6}+\[?|\[|\]\(\S{0,200}?\))\S{0,1}[\w(]|\[\]\(|\]: ?[#<]"
)
_TOKEN = re.compile(r"(?<!\S)(?=\S{0,200}?[*~`|\]])\S{3,400}+(?!\S)")
_COMMENT = re.compile(r"""(?m)^ {0,3}\[[^\]\n]{1,40}\]: ?(?:#|<>) +[("'](.*)[)"'] *$""")
_EMPTY_SPAN = re.compile(r"\*{4}|~{4}|`{2}")
_SPOILER = re.compile(r"\|\|(.*?)\|\|")
_CLEARLY_BETTER = 2.5
# A token takes the parser as long as a hundred words of prose take the rest.
_MOST_PARSED = 1000


def markdown_text(text: str, words: Words) -> Iterator[Stretch]:
    if not IN_A_WORD.search(text):
        return
    taken = n_parsed = 0
    comments = [*_COMMENT.finditer(text), None]
    for comment in comments:
        tokens = _TOKEN.finditer(text, taken, comment.start() if comment else len(text))
        for token in (one for one in tokens if IN_A_WORD.search(one[0])):
            if (n_parsed := n_parsed + 1) > _MOST_PARSED:
                raise TooTangled
            says = _shown(token[0])
            is_joined = len(WORD.findall(says)) < len(WORD.findall(token[0]))
            if is_joined and _is_better(says, token[0], words):
                yield Stretch(*token.span(), says, MARKUP)
        if comment:
            yield Stretch(*comment.span(), comment[1], HIDDEN, Use.NOTE)
            yield Stretch(*comment.span(), "", MARKUP, plausibility=LAYOUT)
        taken = comment.end() if comment else 0


def _is_better(says: str, written: str, words: Words) -> bool:
    """A link's address is left out, and may have had words of its own."""
    pieces = set(WORD.findall(written))
    joined = [word for word in WORD.findall(says) if word not in pieces]
    is_doubtful = not (written.isascii() and any(one in written for one in ("**", "](", "||")))
    return any(words.saving(word) > _CLEARLY_BETTER or not is_doubtful for word in joined)


@lru_cache(maxsize=2 * _MOST_PARSED)  # each round meets the same tokens
def _shown(token: str) -> str:
    """Unlike CommonMark, chat programs have spoilers, and show nothing of an empty span."""
    token = _SPOILER.sub(r"\1", token)
    for source in (token, _EMPTY_SPAN.sub("", token)):
        [inline] = _parser().parseInline(source)
        shown = "".join(one.content for one in inline.children if one.type != "image")
        if shown != token:
            break
    return shown


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
