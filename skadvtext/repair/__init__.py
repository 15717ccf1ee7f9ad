"""What a stretch of text may have been before."""

from skadvtext.repair._base import Repair, Repairer, apply_repairs, best_apart, checked_repairs
from skadvtext.repair._disguise import DisguiseRepairer
from skadvtext.repair._lexicon import check_languages
from skadvtext.repair._padding import PADDING, PaddingRepairer, count_words
from skadvtext.repair._spans import plain_words, without_stray_marks
from skadvtext.repair._synonyms import NeighborRepairer, SynonymRepairer, oddness, suspects
from skadvtext.repair._text_repairer import TextRepairer
from skadvtext.repair._vocabulary import FAMILIAR_FROM, count_odd_spellings, familiar_spellings
from skadvtext.repair._word_origins import LOG_BILLION, content_words, origins

__all__ = [
    "DisguiseRepairer",
    "NeighborRepairer",
    "PaddingRepairer",
    "Repair",
    "Repairer",
    "SynonymRepairer",
    "TextRepairer",
]

#: The repairers that are data, and so can be saved.
BUILT_IN = (DisguiseRepairer, NeighborRepairer, PaddingRepairer, SynonymRepairer)
