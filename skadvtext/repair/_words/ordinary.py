"""Stretches that mix letters with signs and disguise nothing: addresses, markup, notation, keys.

No guess touches them, so a pattern here must be too narrow to spell a message in.
"""

from __future__ import annotations

import re

import regex

#: White space that no span crosses. It stands in for what is ordinary.
BARRIER = "\x1f"

_ADDRESSES = r"""
    (?i:https?://|www\.|(?<![a-z])(?:[a-z]{2,12}+://|mailto:|tel:\+?\d))[^\s<>"]++ | https?\b
    | <\w++(?:\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))++\s*+/?>
    | (?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.]++
    | (?<![\w.-])(?:[\w-]++\.)++[a-z]{2,12}+/\S++
    | (?<![\w.-])(?:[\w-]{2,}+\.)++
      (?i:com|org|net|gov|edu|info|biz|xyz|io|co|uk|de|es|fr|nl|pl|ru|cn|jp|kr|br|id)\b
    | (?<!\w)\w{4,}+=[/"']*+(?!\w++://)[\w/.+-]++"*+ | (?<!\w)(?:href|src)=["']?
    | (?<![\w\#])\#\w++ | (?<=\w{3}|\\n|\p{Arabic})\#\w{4,}+
"""
_MARKUP = r"""
    (?:&lt;|<)/?\w++\s?/?(?:&gt;|>) | &?\#\d{2,4};\w*+ | &\w{2,6}+; | \b(?:amp|quot);
    | \\u[0-9a-fA-F]{4} | \\n
    | (?<!\S)[:;]['-]?[DdPpOoSsv3](?![\w:;])  # faces
"""
_NOTATION = r"""
    (?<!\S)[=\xb1\xd7\xf7\u2190-\u22ff](?!\S) | (?<!\w)\d++(?:[+/]\d++){2,}+
    | (?<!\w)(?:\d{4}-\d\d-\d\dT)?\d\d?:\d\d(?::\d\d(?:\.\d{1,9}+)?)?  # times, and versions
      (?:Z|[+-]\d\d:?\d\d|(?i:[ap]m))?(?!\w)
    | (?<![\w.])v?\d{1,4}+(?:\.\d{1,4}+){1,3}+(?:a|b|rc|pl)\d{1,2}+(?!\w)
    | (?<!\S)\p{L}=(?:\p{L}{1,2}+[\xb2\xb3]|\d{1,9}+)(?=[.,;)]?(?!\S))  # equations
    | (?<!\w)(?:(?:\p{Lu}\p{Ll}?){1,4}+[\u2080-\u2089]{1,3}+){1,9}+  # chemistry
      (?:\p{Lu}\p{Ll}?){0,3}+(?!\p{L})
    | (?<=\d)(?:\u02e2\u1d57|[\u207f\u02b3]\u1d48|\u1d57\u02b0)  # ordinals in raised letters
    | (?<!\w)(?:\d{1,9}+(?:\xb0[CF]|\p{Sc}/\p{L}{1,3}+)|[\xbc-\xbe]\p{L}{1,3}+)(?!\w)  # amounts
    | (?<!\S)(?:[Nn]\xb0\d{1,9}+|[Cg]\+\+\d{0,2}+)(?!\w)
    | (?<![\w-])(?i:0x[0-9a-f]++  # hexadecimal numbers, hashes and ids
      | (?=(?:[a-f]{0,9}+\d){3})(?=\d*+[a-f-])[0-9a-f]{8,}+(?:-[0-9a-f]{4,12}+){0,4}+)(?!\w)
    | [\ufdf0-\ufdfd] | (?<!\w)\p{Arabic}{1,3}\u0640++(?!\w)  # Arabic phrases, and lone prefixes
"""
#: The short last line of a key that is wrapped.
KEY_ENDING = r"\n(?<=[A-Za-z0-9+/]{60}\n|[A-Za-z0-9+/]{60}\r\n)[A-Za-z0-9+/]{1,39}+=*+(?!\S)"
# Random letters change their case every few places, which no name or disguise does for so long.
_KEYS = r"""
    (?<![\w+/-])(?=(?:[\w+/-]{0,60}?[a-z][+/\d_-]*+[A-Z]){3})(?=[\w+/-]{0,60}?[a-zA-Z0-9]{8})
      (?:[\w+/-]{40,}+|(?!\S{0,30}?(?:[a-z]{3}[A-Z][a-z][a-z\d]{2}\w{0,9}?){2})[\w+/-]{20,}+)=*+
    | (?<![\w+/])(?=\S{0,20}?[a-z])(?=\S{1,20}?[A-Z])[a-zA-Z0-9+/]{6,}+==?+(?!\S)
    | (?<![\w-])(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-f]*+\d)[0-9a-f]{16,}+)(?!\w)
"""
_WRONG_ENCODING = r"(?<!\S)\S*?(?:\ufffd|\xf0\u0178|\xe2\u20ac)\S*+"
_ORDINARY = regex.compile(
    "|".join([_ADDRESSES, _MARKUP, _NOTATION, _WRONG_ENCODING]), regex.VERBOSE
)
_KEY = regex.compile(f"{_KEYS}|{KEY_ENDING}", regex.VERBOSE)
_MAY_BE_KEY = re.compile(r"(?<![\w+/-])[\w+/-]{16}|=(?!\S)", re.ASCII)
# Most texts have none of them, which this finds out faster.
_MAY_BE_ORDINARY = re.compile(
    r"[#&@\\<=;:\xb0\xb1\xbc-\xbe\xd7\xe2\xf0\xf7\u02b0\u0640\u1d48\u1d57\u2080-\u2089\u2190-\u22ff"
    r"\ufdf0-\ufdfd\ufffd]|\w\.\w\w|http|\d[+/.]\d|\d\W/|\+\+|0[xX]|[0-9a-fA-F]{8}"
)


def without_ordinary(text: str) -> str:
    if _MAY_BE_KEY.search(text):
        text = _KEY.sub(barrier, text)
    if not _MAY_BE_ORDINARY.search(text):
        return text
    return _ORDINARY.sub(barrier, text)


def barrier(found: regex.Match[str]) -> str:
    return BARRIER * len(found[0])
