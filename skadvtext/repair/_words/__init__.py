"""Guess the words behind a disguise, in the scripts that put spaces between words."""

from skadvtext.repair._words.lexicon import get_lexicon, scripts_of, shuffle_key
from skadvtext.repair._words.reader import WordReader
from skadvtext.repair._words.spans import (
    COMMON,
    Span,
    edges,
    plain_words,
    unbroken,
    without_stray_marks,
)
from skadvtext.repair._words.tangles import Tangles
from skadvtext.repair._words.tricks import DOUBTFUL, WORD_TRICKS
