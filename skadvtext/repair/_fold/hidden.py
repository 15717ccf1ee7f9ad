"""Characters that show nothing, put inside a word or in place of the spaces between words.

Which of the two it is shows in the pieces that they leave: the pieces of a word are short and few,
and the text around them has ordinary spaces.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

from skadvtext._utils.repairs import Repair
from skadvtext.repair._fold.pieces import LONGEST_WORD, SURE, WordCost
from skadvtext.repair._languages import Language
from skadvtext.text import UNSPACED

HIDDEN = (
    r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\N{BRAILLE PATTERN BLANK}\ufff9-\ufffb]"
    r"--\p{White_Space}]"
)
ANY_HIDDEN = regex.compile(HIDDEN, regex.V1)
_GAP = regex.compile(HIDDEN + "++", regex.V1)
_TOKEN, _SPACE = regex.compile(r"\P{White_Space}++"), regex.compile(r"\p{White_Space}")
# These take up room. The four Hangul fillers also count as letters.
_BLANK = regex.compile(r"[\N{BRAILLE PATTERN BLANK}\u115f\u1160\u3164\uffa0]")
_NEVER_A_SPACE = regex.compile(r"[\N{SOFT HYPHEN}\p{M}]++")
_DIRECTIONS = regex.compile(r"[\p{Bidi_Control}\p{Variation_Selector}]++")
_TAGS = regex.compile(r"[\U000e0000-\U000e01ef]++")
_ALNUM, _UNSPACED = regex.compile(r"[\p{L}\p{N}\p{M}]"), regex.compile(f"[{UNSPACED}]")
_HANGUL = regex.compile(r"\p{Hangul}")
_JOINERS = r"[\u200c\u200d]"
_EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]"
_WORD_BREAKING = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_PROPER = regex.compile(
    rf"""(?<={_EMOJI})[\u200d\ufe0e\ufe0f\U000e0020-\U000e007f]++  # emoji, joined or as flags
    | \u200d(?={_EMOJI}) | \ufe0f(?=\u20e3)
    | (?<=[\u0900-\u0dff]){_JOINERS}                    # Indic scripts spell with joiners
    | (?<={_WORD_BREAKING})[\u200b-\u200d] | \u200b(?={_WORD_BREAKING})  # these mark word ends
    | (?<=\p{{Mongolian}})[\u180b-\u180f]
    | (?<=\p{{Han}})[\ufe00-\ufe02\U000e0100-\U000e011f]  # the forms of characters in names
    """,
    regex.VERBOSE,
)
_PERSIAN_JOINER = regex.compile(rf"(?<=\p{{Arabic}}\p{{M}}?){_JOINERS}|\u200c(?=\p{{Arabic}})")
_MIXED_DIRECTIONS = regex.compile(
    r"[\p{Arabic}\p{Hebrew}]\p{M}?\p{Bidi_Control}++[^\p{Arabic}\p{Hebrew}]"
    r"|[^\p{Arabic}\p{Hebrew}\p{Bidi_Control}\p{M}]\p{Bidi_Control}++[\p{Arabic}\p{Hebrew}]"
)
_USUAL_EDGES = ".,!?:;\"'()"
_WORDLIKE, _LONGER_THAN_A_WORD, _LONGEST_JOINED, _MOST_PIECES_OF_A_WORD = 3.0, 20, 30, 4
# What it costs, in nats, for a word list to overrule the look of the pieces at one gap.
_AGAINST_THE_LOOK = 2.0


def without_hidden(
    text: str, languages: list[Language], word_cost: WordCost | None
) -> Iterator[Repair]:
    if not ANY_HIDDEN.search(text):
        return
    # Persian spells with joiners, so they stay unless the Arabic script is known to be Arabic.
    in_arabic = [one.joiners for one in languages if one.script == "arabic"]
    keeps_joiners, is_alone = any(in_arabic) or not in_arabic, not _SPACE.search(text.strip())
    for token in _TOKEN.finditer(text):
        gaps = [one.span() for one in _GAP.finditer(token[0]) if not _is_proper(one, keeps_joiners)]
        if gaps and _ALNUM.search(_GAP.sub("", token[0])):
            for repair in _repairs(token[0], gaps, is_alone, word_cost):
                yield repair._replace(
                    start=repair.start + token.start(), end=repair.end + token.start()
                )


def _is_proper(gap: regex.Match[str], keeps_joiners: bool) -> bool:
    token, start, end = gap.string, gap.start(), gap.end()
    patterns = [_PROPER, _PERSIAN_JOINER] if keeps_joiners else [_PROPER]
    if any((found := one.match(token, start)) and found.end() == end for one in patterns):
        return True
    if _MIXED_DIRECTIONS.search(token, max(0, start - 2), end + 1):
        return True
    is_in_word = start and _ALNUM.match(token, start - 1) and _ALNUM.match(token, end)
    return not is_in_word and bool(_DIRECTIONS.fullmatch(gap[0]) or _TAGS.fullmatch(gap[0]))


def _repairs(
    token: str, gaps: list[tuple[int, int]], is_alone: bool, word_cost: WordCost | None
) -> Iterator[Repair]:
    inner = [(start, end) for start, end in gaps if start and end < len(token)]
    if not inner:  # programs leave stray marks at the ends of words, and they hide nothing
        gaps = [gap for gap in gaps if _BLANK.search(token, *gap)]
    spaces = _spaces(token, inner, is_alone, word_cost) if inner else []
    yield from (Repair(start, end, " ", SURE, "invisible") for start, end in spaces)
    bounds = [0, *(edge for gap in spaces for edge in gap), len(token)]
    dropped = iter(sorted(set(gaps) - set(spaces)))
    gap = next(dropped, None)
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        inside = []
        while gap and gap[1] <= end:
            inside.append(gap)
            gap = next(dropped, None)
        if end - start > LONGEST_WORD or _UNSPACED.search(_GAP.sub("", token[start:end])):
            yield from (Repair(*one, "", SURE, "invisible") for one in inside)
        elif inside:
            yield Repair(start, end, "".join(_pieces(token, inside, start, end)), SURE, "invisible")


def _pieces(token: str, gaps: list[tuple[int, int]], start: int, end: int) -> list[str]:
    return [token[a:b] for (_, a), (b, _) in pairwise([(0, start), *gaps, (end, 0)])]


def _spaces(
    token: str, gaps: list[tuple[int, int]], is_alone: bool, word_cost: WordCost | None
) -> list[tuple[int, int]]:
    """Return the gaps that stand for a space."""
    gaps = [gap for gap in gaps if _may_be_a_space(token, *gap)]
    if not gaps:
        return []
    pieces = [_GAP.sub("", piece) for piece in _pieces(token, gaps, 0, len(token))]
    # A Hangul syllable is two or three letters.
    length = sum(len(unicodedata.normalize("NFD", one)) for one in "".join(pieces) if one.isalnum())
    is_blank = any(_BLANK.search(token, *gap) for gap in gaps)
    if all(_BLANK.search(token, *gap) for gap in gaps) and len(pieces) > _MOST_PIECES_OF_A_WORD:
        # A list would join the short words of a message, and it has no slang.
        return gaps if 2 * sum(len(one) > 1 for one in pieces) > len(pieces) else []
    if is_alone and len(pieces) > 2:
        looks_spaced = length / len(pieces) >= _WORDLIKE - (len(pieces) > 3) / 2 and length > 10
    else:
        is_long = length > _LONGER_THAN_A_WORD or (is_alone and min(map(len, pieces)) > _WORDLIKE)
        looks_spaced = length / len(pieces) >= _WORDLIKE and (is_blank or is_long)
    if word_cost is None or _HANGUL.search("".join(pieces)):
        return gaps if looks_spaced else []
    return [gaps[at - 1] for at in _word_starts(pieces, looks_spaced, word_cost)]


def _may_be_a_space(token: str, start: int, end: int) -> bool:
    sides = token[start - 1] + token[end]
    is_unspaced = _UNSPACED.search(sides) and not _HANGUL.search(sides)
    return not (is_unspaced or _NEVER_A_SPACE.fullmatch(token, start, end))


def _word_starts(pieces: list[str], looks_spaced: bool, word_cost: WordCost) -> list[int]:
    """Return the pieces, after the first, that begin a word in the likeliest reading."""
    per_space = -_AGAINST_THE_LOOK if looks_spaced else _AGAINST_THE_LOOK
    best = [(0.0, 0)]
    for end in range(1, len(pieces) + 1):
        options, word = list[tuple[float, int]](), ""
        for start in range(end - 1, -1, -1):
            word = pieces[start] + word
            if options and len(word) > _LONGEST_JOINED:
                break
            cost = word_cost(word.strip(_USUAL_EDGES)) + per_space
            options.append((best[start][0] + cost, start))
        best.append(min(options))
    starts = [best[-1][1]]
    while starts[-1]:
        starts.append(best[starts[-1]][1])
    return starts[-2::-1]
