"""Base64, hexadecimal and percent-encoding. Random bytes are hardly ever text, so keys drop out."""

from __future__ import annotations

import binascii
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote, unquote_plus

from skadvtext.repair._layers.language import Words
from skadvtext.repair._layers.stretch import ENCODED, Stretch, Use, in_phrases

Tokens = list[re.Match[str]]

_BASE64 = re.compile(r"([A-Za-z0-9+/_-]{2,}+)(=*+)")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{2,}|[A-Z]{3,}")
_URL_SAFE = str.maketrans("-_", "+/")
_HEX = re.compile(r"(?i)(?:\\x|\\u00|0x|(?<![a-z0-9]))((?:[0-9a-f]{2})++)(?=0x|[^a-z0-9]|$)()")
_BETWEEN_LINES, _BETWEEN_BYTES = re.compile(r"[\s>]{1,9}"), re.compile(r"[\s:,;.-]{0,9}")
_ESCAPE = re.compile(r"(?i)(?:\\x|\\u00)(?=[0-7][0-9a-f])|\\x(?=[0-9a-f]{2})")
_ESCAPED_TOKEN = re.compile(r"(?i)(?<!\S)(?=\S*?(?:%|\\x|\\u00)[0-9a-f]{2})\S++")
# No encoder escapes an ASCII letter or digit.
_ESCAPED_LETTER = re.compile(r"(?i)%(?:[46][1-9a-f]|[57][0-9a])|(?:^|(?<=%3\d))%3\d")
_ESCAPED_WORDS = re.compile(r"(?i)%20|%25[2-7][0-9a-f]|%[c-f][0-9a-f]%[89ab]")
# A browser sends the spaces of a form as plus signs.
_AS_A_FORM = re.compile(r"(?i)[a-z\d]\+[a-z%][^+]{0,30}\+[a-z%\d]")
_LINK, _SURELY_MEANT = re.compile(r"(?i)[^%]{0,200}?(?:://|www\.|mailto:|\w\.[a-z]{2,12}/)"), 3
_NO_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]")
# A long text may have a stray byte, or be glued to a few other characters.
_BYTES_PER_STRAY, _MAY_BE_GLUED, _SHORTEST = 12, 24, 4


def base64_text(text: str, words: Words) -> Iterator[Stretch]:
    lines = _wrapped(_BASE64.finditer(text), _BETWEEN_LINES)
    return in_phrases(_decoded(lines, _from_base64), text)


def hex_text(text: str, words: Words) -> Iterator[Stretch]:
    return in_phrases(_decoded(_wrapped(_HEX.finditer(text), _BETWEEN_BYTES), _from_hex), text)


def percent_text(text: str, words: Words) -> Iterator[Stretch]:
    """One escaped letter may be a percentage and a number, but several are not."""
    tokens = [(token, _ESCAPE.sub("%", token[0])) for token in _ESCAPED_TOKEN.finditer(text)]
    n_letters = sum(len(_ESCAPED_LETTER.findall(escaped)) for _, escaped in tokens)
    for token, escaped in tokens:
        is_form = _AS_A_FORM.search(escaped) and not _LINK.match(escaped)
        has_words = _ESCAPED_WORDS.search(escaped) and not _LINK.match(escaped)
        if is_form or has_words or _ESCAPED_LETTER.search(escaped):
            says = (unquote_plus if is_form else unquote)(escaped)
            is_sure = n_letters >= _SURELY_MEANT and " " not in says
            yield Stretch(*token.span(), says, ENCODED, Use.SURE if is_sure else Use.DECODED)


def _wrapped(tokens: Iterator[re.Match[str]], between: re.Pattern[str]) -> Iterator[Tokens]:
    """Group the lines of one block: they are of one length, but for a shorter last one."""
    block: Tokens = []
    for token in tokens:
        if block:
            last, width = block[-1], len(block[0][1])
            is_open = len(last[1]) == width >= len(token[1]) and not last[2]
            if not (is_open and between.fullmatch(token.string, last.end(), token.start())):
                yield block
                block = []
        if block or not _PLAIN_WORD.fullmatch(token[0]):
            block.append(token)
    if block:
        yield block


def _decoded(blocks: Iterator[Tokens], decode: Callable[[str], str]) -> Iterator[Stretch]:
    """What seems a block's last line may be the next word, and its lines may be words apart."""
    for block in blocks:
        has_tail = len(block) > 1 and len(block[-1][1]) < len(block[0][1])
        options = [[block], [block[:-1], block[-1:]]] if has_tail else [[block]]
        options += [[[line] for line in block]] * (len(block) > 1 + has_tail)
        readings = [
            [one for lines in option if (one := _read(lines, decode))] for option in options
        ]
        yield from max(readings, key=_merit)


def _read(lines: Tokens, decode: Callable[[str], str]) -> Stretch | None:
    encoded = "".join(line[1] for line in lines)
    if len(encoded) + len(lines[-1][2]) < _SHORTEST or not (says := decode(encoded)):
        return None
    return Stretch(lines[0].start(), lines[-1].end(), says, ENCODED, Use.DECODED)


def _merit(stretches: list[Stretch]) -> tuple[int, bool]:
    """Prefer the most text; then two words that were encoded apart, to the two as one word."""
    says = "".join(one.says for one in stretches)
    return len(says) - 3 * says.count("\ufffd"), len(stretches) == 2 and " " not in says


def _from_base64(encoded: str) -> str:
    standard = encoded.translate(_URL_SAFE)
    for skipped in range(4 if len(encoded) >= _MAY_BE_GLUED else 1):
        usable = standard[skipped : len(standard) - ((len(standard) - skipped) % 4 == 1)]
        if says := _as_text(binascii.a2b_base64(usable + "==")):
            return says
    return ""


def _from_hex(encoded: str) -> str:
    return _as_text(bytes.fromhex(encoded))


def _as_text(data: bytes) -> str:
    """Every other byte is empty where ASCII was saved as UTF-16."""
    data = data.replace(b"\0", b"") if 3 * data.count(0) > len(data) else data
    text, n_stray = _NO_TEXT.subn("\ufffd", data.decode(errors="replace"))
    return text if n_stray <= len(data) // _BYTES_PER_STRAY else ""
