"""Letters that stand for others, or in another order: ROT13, upside-down and backwards text."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from string import ascii_letters, ascii_lowercase, ascii_uppercase

from skadvtext._utils.repairs import Repair, apply_repairs
from skadvtext.repair._fold import SURE
from skadvtext.repair._layers.language import Words, best_runs
from skadvtext.repair._layers.stretch import ENCODED, Stretch, Use

_ROTATED = "".join(one[13:] + one[:13] for one in (ascii_lowercase, ascii_uppercase))
_ROT13 = str.maketrans(ascii_letters, _ROTATED)
_TOKEN = re.compile(r"\S+")

#: What each character looks like when it is turned over. The generators differ.
_TURNED_SMALL = {
    "a": "\u0250", "c": "\u0254", "e": "\u01dd\u0259", "f": "\u025f", "g": "\u0183\u0253\u1d77",
    "h": "\u0265", "i": "\u1d09\u0131", "j": "\u027e\u017f", "k": "\u029e", "m": "\u026f",
    "l": "\u0283\u05df\ua781\u026d", "r": "\u0279", "t": "\u0287", "v": "\u028c", "w": "\u028d",
    "y": "\u028e", ".": "\u02d9", "!": "\xa1", "?": "\xbf", "&": "\u214b", "_": "\u203e",
    ";": "\u061b", '"': "\u201e",
}  # fmt: skip
_TURNED_CAPITALS = {
    "A": "\u2200\u2c6f\ua4ef", "B": "\U00010412\u15fa\ua4ed\u1660", "C": "\u0186\u2183\ua4db",
    "D": "\u15e1\u25d6\ua4f7", "E": "\u018e\u2203\ua4f1", "F": "\u15b5\u2132\ua4de",
    "G": "\u2141\u05e4\ua4e8", "J": "\u148b\ua4e9", "K": "\u22ca\ua4d8\ua7b0",
    "L": "\u02e5\u2142\ua4f6\ua780", "P": "\u0500\ua4d2", "Q": "\u038c\u1ff8\ua779",
    "R": "\u1d1a\ua4e4", "T": "\u22a5\u2534\ua4d5\ua7b1", "U": "\u2229\u0548\ua4f5",
    "V": "\u039b\u0245\ua4e5\u1d27", "Y": "\u2144", "M": "\ua7fd", "N": "\u1d0e",
}  # fmt: skip
_TURNED_DIGITS = {
    "1": "\u0196\u21c2", "2": "\u1105\u218a\u15ad", "3": "\u0190\u218b", "4": "\u3123\u152d\u07c8",
    "5": "\u03db", "7": "\u3125\u2c62",
}  # fmt: skip
_SWAPPED = "bq dp nu ',"
_MIRRORED = str.maketrans("()[]{}<>", ")(][}{><")
_BRACKET = re.compile(r"[][(){}<>]")
#: The letters that hardly any language has.
TURNED_LETTER = re.compile(
    "[\u0250\u0254\u01dd\u025f\u0183\u0265\u1d09\u029e\u026f\u0279\u0287\u028c\u028d\u028e"
    "\u2200\u2c6f\u0186\u018e\u2132\u2141\u22a5\u2534\u2229\u2144\u1d1a\u0500\ua4d0-\ua4f7]"
)
# In nats: what a run of words must gain, and what one turned letter counts as.
_ROTATED_FROM, _IN_COMPANY_FROM, _BACKWARDS_FROM, _PER_TURNED_LETTER = 9.0, 2.5, 20.0, 5.0
_DIP, _BY_CHANCE_PER_WORD = 6.0, 0.2
# A longer token has so many pieces that some are words by chance.
_LONGEST_TOKEN = 60
_OVERRIDE, _EMBEDDINGS = "\u202e", "\u202a\u202b\u202d\u202e\u2066\u2067\u2068"
_LEFTWARD, _ISOLATES = "\u202b\u202e\u2067", "\u2066\u2067\u2068"
_DIRECTION = re.compile(f"([{_EMBEDDINGS}\u202c\u2069])")
_OVERRIDDEN = re.compile(f"[{_EMBEDDINGS}][^\n\r\u2029]*+")
_RIGHT_TO_LEFT, _DEEPEST = re.compile("[\u0590-\u08ff]{2}"), 125


def rot13(text: str) -> str:
    return text.translate(_ROT13)


def backwards(text: str) -> str:
    return text[::-1]


def rotated_text(text: str, words: Words) -> Iterator[Stretch]:
    """One short word may be chance, but less so where the text is full of the kind."""
    tokens, gains = _gains(text, rot13, words)
    distinct = {token[0].lower(): gain for token, gain in zip(tokens, gains, strict=True)}
    total = sum(gain for gain in distinct.values() if gain > _IN_COMPANY_FROM)
    has_company = total > _ROTATED_FROM + _BY_CHANCE_PER_WORD * len(tokens)
    bar = _IN_COMPANY_FROM if has_company else _ROTATED_FROM + _for_length(tokens)
    return _runs(tokens, gains, bar, rot13)


def backward_text(text: str, words: Words) -> Iterator[Stretch]:
    tokens, gains = _gains(text, backwards, words)
    return _runs(tokens, gains, _BACKWARDS_FROM + _for_length(tokens), backwards)


def upside_down_text(text: str, words: Words) -> Iterator[Stretch]:
    if not TURNED_LETTER.search(text):
        return
    table = _upright_table(text)

    def upright(some: str) -> str:
        """Some generators leave the order as it was, and some don't mirror brackets."""
        turned = some.translate(table)
        is_in_order = words.fluency(turned) > words.fluency(turned[::-1]) + _IN_COMPANY_FROM
        turned = turned if is_in_order else turned[::-1]
        first = _BRACKET.search(turned)
        return turned.translate(_MIRRORED) if first and first[0] in ")]}>" else turned

    tokens, gains = _gains(text, lambda token: token.translate(table)[::-1], words)
    for at, token in enumerate(tokens):
        if n_turned := len(TURNED_LETTER.findall(token[0])):
            gains[at] = _PER_TURNED_LETTER * n_turned
    runs = _runs(tokens, gains, _PER_TURNED_LETTER / 2, upright)
    yield from (one for one in runs if TURNED_LETTER.search(text, one.start, one.end))


def overridden_text(text: str, words: Words) -> Iterator[Stretch]:
    """A right-to-left override shows its text backwards, up to its end or that of the line.

    Any right-to-left group shows the isolates inside it in the other order.
    """
    for line in _OVERRIDDEN.finditer(text):
        if any(one in line[0] for one in _LEFTWARD) and not _RIGHT_TO_LEFT.search(line[0]):
            stretches = list(_as_shown(line))
            yield from stretches if _reads_no_worse(line, stretches, words) else ()


def _reads_no_worse(line: re.Match[str], stretches: list[Stretch], words: Words) -> bool:
    """Where nothing obeys an override, it is one more hidden character to split a word with."""
    before = line.string[max(0, line.start() - _LONGEST_TOKEN) : line.start()]
    at = line.start()
    repairs = [Repair(one.start - at, one.end - at, one.says, SURE, ENCODED) for one in stretches]
    shown, written = apply_repairs(line[0], repairs), _DIRECTION.sub("", line[0])
    return words.fluency(before + shown) > words.fluency(before + written) - _ROTATED_FROM / 2


def _as_shown(line: re.Match[str]) -> Iterator[Stretch]:
    groups: list[tuple[str, list[str]]] = []
    # Letters outside an isolate hold their neighbours in place. These are the groups with some.
    anchored = set[int]()
    start = end = line.start()
    has_override = False
    closers = "\u202c" * min(len(_DIRECTION.findall(line[0])), _DEEPEST)
    for piece in _DIRECTION.split(line[0] + closers):
        start, end = start if groups else end, min(end + len(piece), line.end())
        if not _DIRECTION.fullmatch(piece):
            if groups:
                groups[-1][1].append(piece[::-1] if groups[-1][0] == _OVERRIDE else piece)
                anchored |= {len(groups)} if any(map(str.isalpha, piece)) else set()
        elif piece in _EMBEDDINGS:
            groups += [(piece, [])] * (len(groups) < _DEEPEST)
            has_override |= piece == _OVERRIDE
        elif groups:
            is_free, anchored = len(groups) not in anchored, anchored - {len(groups)}
            opener, pieces = groups.pop()
            is_swapped = opener in _LEFTWARD and is_free and sum(map(bool, pieces)) > 1
            shown = "".join(reversed(pieces) if opener == _OVERRIDE or is_swapped else pieces)
            has_override |= is_swapped
            if groups:
                anchored |= {len(groups)} if opener not in _ISOLATES else set()
                groups[-1][1].append(shown)
            elif has_override:
                has_override = False
                yield Stretch(start, end, shown, ENCODED)


def _upright_table(text: str) -> dict[int, int]:
    """A generator that leaves capitals or digits as they are leaves M and 6 too."""
    pairs = _SWAPPED.split()
    for table, pair in ((_TURNED_CAPITALS, "MW"), (_TURNED_DIGITS, "69")):
        pairs += [pair] * any(form in text for forms in table.values() for form in forms)
    forms = (_TURNED_SMALL | _TURNED_CAPITALS | _TURNED_DIGITS).items()
    upright = {ord(form): ord(plain) for plain, turned in forms for form in turned}
    return upright | {ord(pair[at]): ord(pair[1 - at]) for pair in pairs for at in (0, 1)}


def _for_length(tokens: list[re.Match[str]]) -> float:
    """A longer text has more places at which chance may strike."""
    return 2 * math.log(1 + len(tokens) / 10)


def _gains(
    text: str, turn: Callable[[str], str], words: Words
) -> tuple[list[re.Match[str]], list[float]]:
    tokens = list(_TOKEN.finditer(text))
    distinct = {token[0] for token in tokens if len(token[0]) <= _LONGEST_TOKEN}
    gains = {token: words.fluency(turn(token)) - words.fluency(token) for token in distinct}
    return tokens, [gains.get(token[0], 0.0) for token in tokens]


def _runs(
    tokens: list[re.Match[str]], gains: list[float], bar: float, turn: Callable[[str], str]
) -> Iterator[Stretch]:
    for first, last in best_runs(gains, bar, _DIP):
        start, end = tokens[first].start(), tokens[last - 1].end()
        yield Stretch(start, end, turn(tokens[0].string[start:end]), ENCODED, Use.GUESSED)
