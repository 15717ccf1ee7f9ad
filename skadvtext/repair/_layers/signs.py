"""Say, in a few microseconds, which layers a text may have. Most texts have none.

A regular expression takes as long over a text as a linear classifier does. So each is tried only
after a search for a substring, in the text or in its shape.
"""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from skadvtext.repair._layers import encodings, invisible, markdown, markup, spacing, turned
from skadvtext.repair._layers.language import Words
from skadvtext.repair._layers.stretch import Layer

#: In the order in which they are undone.
LAYERS: tuple[Layer, ...] = (
    markup.html_text,
    markup.entities,
    turned.overridden_text,
    spacing.letters_apart,
    invisible.hidden_text,
    turned.upside_down_text,
    markdown.markdown_text,
    encodings.percent_text,
    encodings.hex_text,
    encodings.base64_text,
    spacing.no_breaks,
    turned.rotated_text,
    turned.backward_text,
)
_OF_BYTES: list[Layer] = [encodings.hex_text, encodings.base64_text]
_OF_RARE_CHARACTERS = [turned.overridden_text, invisible.hidden_text, turned.upside_down_text]


def _table(marks: dict[str, str]) -> bytes:
    """Return a translation of bytes, in which whatever has no mark is a space."""
    own = {character: mark for characters, mark in marks.items() for character in characters}
    return "".join(own.get(chr(point), " ") for point in range(256)).encode()


# In a text's shape, "?" is whatever ASCII lacks, "<" may start a layer, and "#" starts a name.
_SHAPE = _table({ascii_letters + digits + "_": "a", "?": "?", "#@": "#", "<&%\\*~`|]=": "<"})
_LOWER = _table(dict(zip(ascii_letters, ascii_lowercase * 2, strict=True)))
_CASES = _table({ascii_lowercase + digits: "a", ascii_uppercase: "A"})
_LONG_RUN, _DIGITS = re.compile("a" * 12 + "(?<![a#]a{12})a*"), digits.encode()
_INNER_CAPITAL = re.compile(r"\s[a-zA-Z\d+/]{0,9}?[a-z\d][A-Z](?![a-z]{3})")
_APART = re.compile(
    r" a [ <?#]{0,12}+a(?!a)(?:[ <?#]{1,12}+a(?!a)){2}(?:[ <?#]{1,12}+aa?+(?!a)){5}"
)
_APART_IN_ANY_SCRIPT = re.compile(r"[a?]([ <?#]{1,3})[a?]\1[a?]\1[a?]\1[a?](?!a)")
# Names in camel case have longer pieces.
_MIXED = re.compile(r"[a-z][A-Z][a-z]?[A-Z]|[A-Z][a-z][A-Z]|[a-zA-Z]\d+[a-zA-Z]|\d{8}")
_PADDED = re.compile(r"=(?<=[\w+/-]{2}=)(?!\w)")
# ROT13 on the outside makes a "k" of the "x" in these.
_BYTES = re.compile(r"(?:(?:[2-9]\w|[a-fA-F]\d|[a-f]{2}){1,5}+[\s:,;.-]{1,2}+(?:0[xk])?){5}")
_ESCAPED = re.compile(r"(?i)(?:%|\\[xk]|\\u00)(?:[3-7c-f][0-9a-f]|2[05])|\+[^\s%]{0,30}%2|%2\w\+")
# Those that every program writes are looked at only beside other layers.
_ENTITY = re.compile(
    r"&(?!(?:amp|lt|gt|quot|nbsp|#3[49]);(?!#\w|\w+;))(?:#\w|\w+;)|" + markup.UNENDED_ENTITY
)
_TAG = re.compile(r"<(?!br ?/?>)[a-zA-Z/!?]")
_RARE = re.compile(
    "[\u0183-\u02af\u1d09\u2132-\u22ca\u202b\u202e\u2067\u2460-\u24e9\ua4d0-\ua4f7\uff21-\uff5a\u200b\u200c\u2060"
    "\xad\U0001ccd6-\U0001ccef\U0001d400-\U0001d7ff\U0001f110-\U0001f189\U000e0000-\U000e01ef]"
    "|[\U0001f1e6-\U0001f1ff]{7}"
)
# What ROT13 makes of "i", "d", "you" and "the".
_LIKE_ROT13 = re.compile(r"(?i)v[b-df-hj-np-tv-xz]|q(?!u)|lbh|\bgur\b")
_WORDS_TURNED, _LIKELY_TURNED = 12_000, 9.0


class Signs:
    def __init__(self, words: Words, spares_lists: bool) -> None:
        self.words, self.spares_lists = words, spares_lists

    def __call__(self, text: str) -> list[Layer]:
        data = text.encode("ascii", "replace")
        shape, letters = data.translate(_SHAPE).decode(), data.translate(_LOWER).split()
        found = _by_signs(text) if "<" in shape else []
        if _LONG_RUN.search(shape):
            found += _by_long_runs(text, shape)
        if data.translate(_CASES).count(b"aA") > 3 and len(_INNER_CAPITAL.findall(text)) > 2:
            found.append(encodings.base64_text)
        if len(data) - len(data.translate(None, _DIGITS)) > 7 and _BYTES.search(text):
            found.append(encodings.hex_text)
        if _APART.search(shape) or "a<a<a<a" in shape or "a#a#a#a" in shape:
            found += [spacing.letters_apart, spacing.no_breaks]
        may_be_turned = not self.spares_lists or _LIKE_ROT13.search(text)
        if may_be_turned and not self._turned_forms.isdisjoint(letters):
            found += self._by_turned_words(letters)
        if not text.isascii():
            found += _OF_RARE_CHARACTERS if _RARE.search(text) else ()
            if ("? ? ? " in shape or "a?a?a" in shape) and _APART_IN_ANY_SCRIPT.search(shape):
                found.append(spacing.letters_apart)
            if "?" * 24 in shape and spacing.LONG_TOKEN.search(text):
                found.append(spacing.no_breaks)
        return found

    def _by_turned_words(self, letters: list[bytes]) -> list[Layer]:
        gain = sum(map(self._turned.__getitem__, self._turned_forms.intersection(letters)))
        return [turned.rotated_text, turned.backward_text] if gain > _LIKELY_TURNED else []

    @cached_property
    def _turned_forms(self) -> frozenset[bytes]:
        return frozenset(self._turned)

    @cached_property
    def _turned(self) -> dict[bytes, float]:
        """Common words in ROT13 and backwards, with what each gains by being turned back."""
        common = [*islice(self.words.costs, _WORDS_TURNED), *self.words.vocabulary]
        plain = [word for word in common if word.isascii() and word.isalpha() and len(word) > 2]
        forms = ((turn(word), word) for turn in (turned.backwards, turned.rot13) for word in plain)
        saving = self.words.saving
        return {form.encode(): saving(word) for form, word in forms if not saving(form)}


def _by_long_runs(text: str, shape: str) -> list[Layer]:
    runs = [text[run.start() : run.end()] for run in _LONG_RUN.finditer(shape)]
    found = _OF_BYTES if any(map(_MIXED.search, runs)) else []
    may_lack_breaks = sum(map(len, runs)) >= spacing.SHORTEST_MESSAGE
    return (
        [*found, spacing.no_breaks]
        if may_lack_breaks and spacing.LONG_TOKEN.search(text)
        else found
    )


def _by_signs(text: str) -> list[Layer]:
    found: list[Layer] = []
    if ("<" in text and _TAG.search(text)) or ("&" in text and _ENTITY.search(text)):
        found += [markup.html_text, markup.entities]
    if ("%" in text or "\\" in text) and _ESCAPED.search(text):
        found += [encodings.percent_text, encodings.hex_text]
    if "=" in text and _PADDED.search(text):
        found.append(encodings.base64_text)
    has_emphasis = "*" in text or "]" in text or "`" in text or "~" in text or "||" in text
    if has_emphasis and markdown.IN_A_WORD.search(text):
        found.append(markdown.markdown_text)
    return found
