"""Marks that decorate a word: underlines, strokes, piles of accents, and stretched Arabic.

Accents are also spelling, and names bring them into any language. So a word loses its marks only
where no language could spell it so; one that might be a foreign word is left to the guesses.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from functools import partial

import regex

from skadvtext._utils.repairs import Repair
from skadvtext.repair._fold.pieces import is_some_spelling, proper_letters, word_by_word
from skadvtext.repair._languages import get_script

# The marks that belong to no script of their own.
_MARKS = (
    r"\u0300-\u036f\u0488\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20e2\u20e4-\u20ff\ufe20-\ufe2f"
)
_LOOSE_MARK = regex.compile(f"[{_MARKS}]")
_MARKED_LETTER = regex.compile(rf"\P{{M}}\p{{M}}*?[{_MARKS}]")
_ACCENTED = r"[[\p{Latin}\p{Cyrillic}]&&\p{Decomposition_Type=Canonical}]"
_ANY = regex.compile(rf"[{_MARKS}\N{{ARABIC TATWEEL}}]|{_ACCENTED}", regex.V1)
_IS_ACCENTED = regex.compile(_ACCENTED, regex.V1)
_CLUSTER = regex.compile(r"\P{M}\p{M}*+|\p{M}++")
_LINES = regex.compile(r"^[\u0332-\u0337\u035f]++")
#: The line that stretches an Arabic word.
TATWEEL = regex.compile(r"(?<=[\p{Arabic}\p{M}])\N{ARABIC TATWEEL}++(?=\p{Arabic})")
# Stress in Russian, tones in Yoruba, and the dot that a lower-cased Turkish capital keeps.
_SPELLING_MARK = regex.compile(
    r"(?<=[\p{Cyrillic}\u03aa\u03ab\u1eb9\u1ecd\u025b\u0254])[\u0300\u0301](?!\p{M})|(?<=i)\u0307(?!\p{M})"
)
# Alone, one of these may stand for its letter, which is for the guesses to say.
_SMALL_LETTER_ABOVE = regex.compile(r"(?<!\p{M})[\u0363-\u036f\u1dd3-\u1df4](?!\p{M})")
_CYRILLIC, _ALNUM = regex.compile(r"\p{Cyrillic}"), regex.compile(r"[\p{L}\p{N}]")
_MOST_SPELLING_MARKS, _FEWEST_ALIKE = 2, 3


def without_marks(text: str, codes: tuple[str, ...]) -> Iterator[Repair]:
    return word_by_word(text, partial(_plain_word, codes)) if _ANY.search(text) else iter(())


def _plain_word(codes: tuple[str, ...], found: regex.Match[str]) -> str:
    word = found[0]
    if not _ANY.search(word):
        return word
    if len(TATWEEL.findall(word)) > 1:  # one stretch is ordinary typography
        word = TATWEEL.sub("", word)
    if not _ALNUM.search(word):  # marks on punctuation draw faces, unless they are a line or a pile
        is_pile = len(word) > _FEWEST_ALIKE
        return _LOOSE_MARK.sub("", word) if is_pile else _LINES.sub("", word)
    composed = unicodedata.normalize("NFC", word)
    script = "cyrillic" if _CYRILLIC.search(composed) else "latin"
    proper = proper_letters(codes, script)
    if not _is_decorated(composed, script, proper):
        return word
    keep = proper | proper_letters(codes, "latin")
    return "".join(_bare(cluster, keep) for cluster in _CLUSTER.findall(composed))


def _is_decorated(word: str, script: str, proper: frozenset[str]) -> bool:
    rest, n_spelling = _SPELLING_MARK.subn("", _SMALL_LETTER_ABOVE.sub("", word))
    if _MARKED_LETTER.search(rest) or n_spelling > _MOST_SPELLING_MARKS:
        return True
    accented = _IS_ACCENTED.findall(word)
    if len(accented) < 2 or proper.issuperset(accented):
        return False
    if script == "cyrillic":  # Latin letters among Cyrillic ones are the next step's business
        return False
    parts = [unicodedata.normalize("NFD", letter.lower()) for letter in accented]
    # One accent on vowels and consonants alike, through most of a word, is a font.
    is_uniform = (
        len({part[1:] for part in parts}) == 1
        and len({part[0] in get_script(script).vowels for part in parts}) == 2
        and len(parts) >= max(_FEWEST_ALIKE, len(word) / 2)
    )
    return is_uniform or not is_some_spelling("".join(accented), script)


def _bare(cluster: str, keep: frozenset[str]) -> str:
    if not _IS_ACCENTED.match(cluster) or cluster[0] in keep:
        return _LOOSE_MARK.sub("", cluster)
    return _LOOSE_MARK.sub("", unicodedata.normalize("NFD", cluster))
