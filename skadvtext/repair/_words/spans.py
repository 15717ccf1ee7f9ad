"""Find the stretches of a text that may be a word in disguise.

They come from white space, not from a pattern for words, since a disguise breaks such patterns.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

import regex

from skadvtext.repair._kinds import BARRIER, barrier, without_ordinary
from skadvtext.repair._languages import UNSPACED_SCRIPTS
from skadvtext.repair._words.lexicon import Lexicon
from skadvtext.text import UNSPACED, Word

Span = tuple[int, int]
#: No longer span is searched.
LONGEST_SPAN = 400

_TOKEN = re.compile(r"\S+")
# One such character among letters may be a look-alike, unless its language is in use.
_UNSPACED_RUN, _UNSPACED_ANY = (regex.compile(f"[{UNSPACED}]{{{n},}}+") for n in (2, 1))
# A raised digit is a power, a footnote or a doubled word, and never a letter.
_ALNUM = r"[[\p{L}\p{N}]--[\u00aa\u00ba\u00b2\u00b3\u00b9\u00bc-\u00be\u2070-\u2089]]"
_CORE = regex.compile(
    rf"{_ALNUM}(?:.*{_ALNUM})?[\p{{M}}--\p{{Variation_Selector}}]*+", regex.S | regex.V1
)
_PART = regex.compile(r"(?:[^-/,.;:?!\"()\\\u2013\u2014\u2026]|(?<!!)!(?!!))++")
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d])[-._](?=[^\W\d])")
_SILENT = regex.compile(r"[\p{M}\p{Cf}]++")
_PLAIN_WORD = regex.compile(
    r"(?<![\p{L}\p{N}\p{M}@_])\p{L}[\p{L}\p{M}]*+(?:['\u2019]\p{L}++)?+(?![\p{N}_])"
)
_STRAY, _STRAY_AT_END = regex.compile(r"[\s\p{Cf}]*+"), regex.compile(r"(?r)[\s\p{Cf}]*+")
_USUAL_EDGES = ".,!?:;\"'()\u2026\u201c\u201d\u00ab\u00bb\u060c\u061f"
# A word at least this common is taken as written, unless its letters are part of a spaced word.
COMMON = -11.5
_FEWEST_SPACED, _MOST_SPACED, _MOST_PIECES = 3, 100, 3


def find_spans(text: str, lexicon: Lexicon) -> Iterator[Span]:
    text = without_ordinary(text)
    if not text.isascii():
        is_in_use = any(one.script in UNSPACED_SCRIPTS for one in lexicon.languages)
        text = (_UNSPACED_ANY if is_in_use else _UNSPACED_RUN).sub(barrier, text)
    known, tokens = lexicon.known, list(_TOKEN.finditer(text))
    cores = [lexicon.key(token[0].strip(_USUAL_EDGES)[:LONGEST_SPAN]) for token in tokens]
    for at, (token, core) in enumerate(zip(tokens, cores, strict=True)):
        if known.get(core, COMMON) > COMMON and len(core) > 2:
            continue
        if known.get(core, COMMON) <= COMMON or not core.isalpha() or not token[0].isascii():
            yield token.span()
            yield from _parts(token)
        yield from _broken_words(tokens, cores, at, lexicon)
    if len(tokens) >= _FEWEST_SPACED:
        yield from _spaced_letters(tokens)


def plain_words(text: str) -> list[Word]:
    """Return the words that are made of letters, without numbers, addresses, tags and mentions."""
    return [Word(found[0], *found.span()) for found in _PLAIN_WORD.finditer(without_ordinary(text))]


def without_stray_marks(text: str, start: int, end: int) -> Span:
    """Narrow a span by the invisible marks that programs leave at the ends of a text."""
    start = _STRAY.match(text, start, end).end()
    return start, _STRAY_AT_END.match(text, start, end).start()


def unbroken(word: str) -> str:
    """Drop the signs that stand between a word's syllables."""
    return word if word.isalpha() else _BETWEEN_LETTERS.sub("", word)


def edges(span: str) -> Span:
    """Return where the first letter or digit stands, and where the last ends."""
    core = _CORE.search(span)
    return core.span() if core else (0, len(span))


def _parts(token: re.Match[str]) -> Iterator[Span]:
    """Punctuation may also stand between words, of which only some are hidden."""
    if not token[0].isalnum() and len(parts := list(_PART.finditer(token[0]))) > 1:
        for part in parts:
            if len(part[0]) > 3:
                yield token.start() + part.start(), token.start() + part.end()


def _broken_words(
    tokens: list[re.Match[str]], cores: list[str], at: int, lexicon: Lexicon
) -> Iterator[Span]:
    """Yield the neighbours of an odd or short token that make a commoner word with it."""
    own = lexicon.known.get(cores[at], -99.0)
    if own > -9:
        return
    for first in range(max(0, at - _MOST_PIECES + 1), at + 1):
        for last in range(max(at, first + 1), min(first + _MOST_PIECES, len(tokens))):
            if lexicon.originals.get(unbroken("".join(cores[first : last + 1])), -99.0) > own:
                start, end = tokens[first].start(), tokens[last].end()
                span, ending = tokens[at].string[start:end], tokens[last][0]
                is_contraction = ending.startswith(("'", "n't"))  # as tokenizers leave "ca n't"
                if BARRIER not in span and all(cores[first : last + 1]) and not is_contraction:
                    yield start, end


def _spaced_letters(tokens: list[re.Match[str]]) -> Iterator[Span]:
    run: list[re.Match[str]] = []
    for token in [*tokens, None]:
        if token and _is_one_letter(token[0]):
            is_apart = run and BARRIER in token.string[run[-1].end() : token.start()]
            if not is_apart and len(run) < _MOST_SPACED:
                run.append(token)
                continue
        if len(run) >= _FEWEST_SPACED:
            yield run[0].start(), run[-1].end()
            yield from _between_wide_gaps(run)
        if run:
            run = [token] if token and _is_one_letter(token[0]) else []


def _between_wide_gaps(run: list[re.Match[str]]) -> Iterator[Span]:
    """A wider gap, or a comma, may end a spaced word; one that is unknown spoils only its part."""
    first = 0
    for at, token in enumerate(run):
        is_last = at + 1 == len(run)
        if (
            is_last
            or run[at + 1].start() - token.end() > 1
            or (len(token[0]) > 1 and token[0][-1] in ",.!?")
        ):
            if _FEWEST_SPACED <= at + 1 - first < len(run):
                yield run[first].start(), token.end()
            first = at + 1


def _is_one_letter(token: str) -> bool:
    if len(token) > 1 and token.isalnum():
        return len(set(token.lower())) == 1 and not token.isdigit()
    token = token if token.isascii() else _SILENT.sub("", token)
    return len(token) <= 4 and sum(map(str.isalnum, token)) <= 1
