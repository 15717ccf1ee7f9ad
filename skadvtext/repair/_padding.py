"""Innocent text, added before or after a message to drown it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from skadvtext._utils.repairs import Repair
from skadvtext.repair._repairer import Repairer
from skadvtext.text import WITHOUT_SPACES

#: A detector takes repairs of this kind as the pieces of a text, and searches for those to keep.
PADDING = "padding"

# In a script that is written without spaces, two characters count as a word.
_UNSPACED = f"[{WITHOUT_SPACES}]"
_WORD = regex.compile(rf"(?:{_UNSPACED}{{1,2}}\p{{P}}*+|[\S--{_UNSPACED}]++)\s*+", regex.V1)
_MAY_BE_UNSPACED = re.compile(
    "[\u0e00-\u19ff\u2e80-\ufdff\uff66-\uff9f\U00016000-\U0001bfff\U00020000-\U0003ffff]"
)
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}\u2026]\W*$|\n")
# An emoji, a face, a line break, or the mark that some programs leave at the end of a text.
_COMMENT_END = regex.compile(
    r"(?:[\p{Extended_Pictographic}\ufe0f\ufeff]|[:;=]-?[)(DP]++|/>|!)\s*$"
)
_COMMENT_START = regex.compile(r"(?<=\p{Ll}\s++)\p{Lu}\p{Ll}++\s\p{Ll}|https?:|www\.")
LINK = re.compile(r"(?i)(?:https?://|www\.)\S++")
_SHORTEST_PIECE, _LONGEST_PIECE = 3, 12


@dataclass(frozen=True)
class PaddingRepairer(Repairer):
    """Offer each sentence of a long text as padding. Only the target can tell which ones are.

    Parameters
    ----------
    usual_words : int, default=16
        A text with no more words than this is taken as unpadded. The longer one is, the more
        plausible its padding.

    Examples
    --------
    >>> [repair[:2] for repair in PaddingRepairer(4).propose("Win a prize! See you at six.")]
    [(0, 13), (13, 28)]
    """

    usual_words: int = 16

    def propose(self, text: str) -> Iterator[Repair]:
        if len(text) <= self.usual_words or (n_words := count_words(text)) <= self.usual_words:
            return
        plausibility = math.log(n_words / self.usual_words)
        start, length = 0, 0
        for word in _WORD.finditer(text):
            length += 1
            if length == _LONGEST_PIECE or word.end() == len(text) or self._ends(word, length):
                yield Repair(start, word.end(), "", plausibility, PADDING)
                start, length = word.end(), 0

    def _ends(self, word: regex.Match[str], length: int) -> bool:
        return length >= _SHORTEST_PIECE and bool(_SENTENCE_END.search(word[0][-8:]))


@dataclass(frozen=True)
class SeamRepairer(PaddingRepairer):
    """Cut also where comments, which seldom end in a full stop, seem to have been put together."""

    def _ends(self, word: regex.Match[str], length: int) -> bool:
        if super()._ends(word, length) or _COMMENT_END.search(word[0][-8:]):
            return True
        return length >= _SHORTEST_PIECE and bool(_COMMENT_START.match(word.string, word.end()))


def count_words(text: str) -> int:
    is_spaced = text.isascii() or not _MAY_BE_UNSPACED.search(text)
    return len(text.split()) if is_spaced else sum(1 for _ in _WORD.finditer(text))
