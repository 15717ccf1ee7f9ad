"""Stretches that mix letters with signs and disguise nothing: addresses, markup, notation, keys.

No guess touches them, so a pattern here must be too narrow to spell a message in.
"""

from __future__ import annotations

import re

import regex

from skadvtext.repair._kinds.foreign import verbatim_spans

#: White space that no span crosses. It stands in for what is ordinary.
BARRIER = "\x1f"

_ADDRESSES = r"""
    (?i:https?://|www\.|(?<![a-z])(?:[a-z]{2,12}+://|mailto:|tel:\+?\d))[^\s<>"]++ | https?\b
    | <\w++(?:\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))++\s*+/?>
    | (?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.]++
    | (?<![\w.-])(?:[\w-]++\.)++[a-z]{2,12}+/\S++
    | (?<![\w.-])(?:[\w-]{2,}+\.)++
      (?i:com|org|net|gov|edu|info|biz|xyz|io|co|uk|de|es|fr|nl|pl|ru|cn|jp|kr|br|id)\b
    | (?<=\p{L}{3})@\p{L}{4}\w++  # a mention that has lost its space
    | (?<!\w)\w{4,}+=[/"']*+(?!\w++://)[\w/.+-]++"*+ | (?<!\w)(?:href|src)=["']?
    | (?<![\w\#])(?:\#\w++)++ | (?<=\w{3}|\\n|\p{Arabic})\#\w{4,}+
"""
_MARKUP = r"""
    (?:&lt;|<)/?\w++\s?/?(?:&gt;|>) | &?\#\d{2,4};\w*+ | &\w{2,6}+; | \b(?:amp|quot);
    | \\u[0-9a-fA-F]{4} | \\n
    | (?<!\S)[:;]['-]?[DdPpOoSsv3](?![\w:;])  # faces
    | \((?P<eye>[^\x00-\u052f])\S(?P=eye)\)
"""
_CHAT_MARKUP = r"""
    <(?:t:-?\d{1,13}+(?::[a-zA-Z])?|[@\#][!&]?(?:\d++|[A-Z\d]{9,12}+)|a?:\w{1,32}+:\d++|![a-z]++)>
    | (?<![\w:]):[a-z]{2,}+(?:_[a-z]{2,}+){0,4}+:(?!\w)  # an emoji by its name
    | (?:[\U0001f1e6-\U0001f1ff]{2})++  # the flags that the fold has left
"""
# A pronoun's contraction, without its apostrophe, may be another word.
_CONTRACTIONS = r"(?<![\w'\u2019])(?i:(?:i|you|s?he|it|we|they|who)['\u2019](?:ll|re|ve|d))(?!\w)"
_DATES_AND_AMOUNTS = r"""
    (?<!\w)(?:\d{1,4}+[-/]?)?(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)
      (?:[-/]?\d{2,4}+){1,2}+(?!\w)
    | (?<![\w$@])(?:AU?|CA?|HK|MX|N[TZ]|R|SG?|US)\$\d[\d.,]*+(?![\w$@])
    | (?<!\w)\d{8}T\d{4,6}+Z?(?!\w)
    | (?<![\w$@])(?:[A-Z]{0,2}\p{Sc}\d[\d.,]*+(?i:k|mm?|bn?|p|/\p{L}{1,6}+)
      | \d[\d.,]*+(?:[-x/]\d[\d.]*+)?-?(?i:[kmgt](?:i?b|bit|bps|hz)|[kmc]m|[km]g|mph
        | px|pt|dpi|bit|ms|ppm|p/\p{L}{1,6}+))(?![\w$@])
"""
# Leet in capitals has the same form, so the last is no model's name among shouted words.
_NAMES_OF_THINGS = r"""
    (?<![\w/.~$\\-])(?:(?:~|\.\.?|\$\w++)?(?:/[\w.+-]{2,}+){2,}+/?|~/[\w./+-]++  # paths
      | [A-Za-z]:\\[\w.\\-]++)
    | (?<![\w/.+-])[\w/+-]++(?:\.[\w+-]++){0,8}?\.(?:[ch]|bz2|cfg|conf|cpp|deb|dll|docx?|exe|gif|gz
      | html?|ini|jpe?g|js|log|mp[34]|pdf|php|pl|pm|png|py|rpm|sh|so|tar|tgz|txt|xlsx?|xml|zip)
      (?![\w-]|\.\w)(?<=\w\w\.\w+)  # files
    | (?<![\w.-])[a-zA-Z][\w+]*+(?:-[a-z]++){0,3}+[-/_]?v?(?<=\d|[-/_v])\d*+
      (?:\.\d++){1,4}+  # releases
      (?:[a-z]{1,4}+\d*+)?(?:[-.][a-z]{0,4}+\d++[a-z]{0,4}+){0,5}+(?!\w)
    | (?<![\w$@*!.-]|\p{Lu}{2}\W)\p{Lu}\d{2,4}+(?:['\u2019]s)?(?![\w$@*]|[!.-]\w)  # models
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
# Each needs a number, or two signs, that no disguise has so.
_CODE = r"""
    (?<!\S)(?=\S{0,300}?(?:
        \w=[^\s&;]{0,99}+[&;]\w{1,30}+[=<] | \w\w\[\w{0,2}\d?\](?!\p{L}) | \$\{?\w\w+[}:+] | =3D=
        | \w(?:\^|\*\*)[(\d] | \(\d[-+*/]\w | \d/\d\*\w | \[0-9 | 0-9[\]._]
        | \w\w_\d++[_.]\d | _[A-Z]++_\d | \w\w/\w[\w.-]++/\w++[-_./]\w
    ))\S{1,400}+
"""
# These have spaces in them: fingerprints, sums, and the marks of a quotation.
_SPACED = re.compile(
    r"(?m)(?<!\w)(?:[0-9A-F]{4} {1,2}){3,}+[0-9A-F]{0,4}|^(?:> ?)++"
    r"| (?:[-+*<>=]|==) (?=\d(?! [-+*] ))"
)
#: The short last line of a key that is wrapped.
KEY_ENDING = r"\n(?<=[A-Za-z0-9+/]{60}\n|[A-Za-z0-9+/]{60}\r\n)[A-Za-z0-9+/]{1,39}+=*+(?!\S)"
# Random letters change their case every few places, which no name or disguise does for so long.
_KEYS = r"""
    (?<![\w+/-])(?=(?:[\w+/-]{0,60}?[a-z][+/\d_-]*+[A-Z]){3})(?=[\w+/-]{0,60}?[a-zA-Z0-9]{8})
      (?:[\w+/-]{40,}+|(?!\S{0,30}?(?:[a-z]{3}[A-Z][a-z][a-z\d]{2}\w{0,9}?){2})[\w+/-]{20,}+)=*+
    | (?<![\w+/])(?=\S{0,20}?[a-z])(?=\S{1,20}?[A-Z])[a-zA-Z0-9+/]{6,}+==?+(?!\S)
    | (?<![\w-])(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-f]*+\d)[0-9a-f]{16,}+)(?!\w)
"""
_ORDINARY = regex.compile(
    "\n|".join(
        [
            _CHAT_MARKUP,
            _CODE,
            _ADDRESSES,
            _MARKUP,
            _NOTATION,
            _DATES_AND_AMOUNTS,
            _NAMES_OF_THINGS,
            _CONTRACTIONS,
        ]
    ),
    regex.VERBOSE,
)
_KEY = regex.compile(f"{_KEYS}|{KEY_ENDING}", regex.VERBOSE)
_MAY_BE_KEY = re.compile(r"(?<![\w+/-])[\w+/-]{16}|=(?!\S)", re.ASCII)
# Most texts have none of them, which this finds out faster.
_MAY_BE_ORDINARY = re.compile(
    r"[#&@\\<=;:/\d\xb0\xb1\xbc-\xbe\xd7\xf7\u02b0\u0640\u1d48\u1d57\u2080-\u2089\u2190-\u22ff"
    r"\ufdf0-\ufdfd\U0001f1e6-\U0001f1ff]|\w\.\w|http|\(\S{3}\)|\+\+|['\u2019](?i:ll|re|ve|d)"
)

# The patterns are slow, so each is tried on the few tokens that may have it. A tag has spaces, and
# a shouted word tells what follows it.
_STRETCH = re.compile(
    r"(?<![^\s\x1f])(?![a-z]++(?!\S))(?:[A-Z]{2,}+ (?=\S))*+(?:<\w[^<>]{0,2000}+>|[^\s\x1f])++"
)


def without_ordinary(text: str) -> str:
    if spans := list(verbatim_spans(text)):
        characters = list(text)
        for start, end in spans:
            characters[start:end] = BARRIER * (end - start)
        text = "".join(characters)
    if " " in text or ">" in text:
        text = _SPACED.sub(barrier, text)
    if _MAY_BE_KEY.search(text):
        text = _KEY.sub(barrier, text)
    if not _MAY_BE_ORDINARY.search(text):
        return text
    return _STRETCH.sub(_without_kinds, text)


def _without_kinds(stretch: re.Match[str]) -> str:
    return _ORDINARY.sub(barrier, stretch[0]) if _MAY_BE_ORDINARY.search(stretch[0]) else stretch[0]


def barrier(found: regex.Match[str] | re.Match[str]) -> str:
    return BARRIER * len(found[0])
