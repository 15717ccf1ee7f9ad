"""Guess the words behind a disguise, in the scripts that put spaces between words."""

from skadvtext.repair._words.lexicon import get_lexicon, scripts_of
from skadvtext.repair._words.ordinary import BARRIER, KEY_ENDING, without_ordinary
from skadvtext.repair._words.reader import WordReader
from skadvtext.repair._words.respelling import respelled
from skadvtext.repair._words.spans import COMMON, Span, edges, plain_words, without_stray_marks
from skadvtext.repair._words.tricks import DOUBTFUL, WORD_TRICKS
