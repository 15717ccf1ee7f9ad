"""What a stretch of text may have been before."""

from skadvtext._utils.repairs import Repair, apply_repairs, best_apart
from skadvtext.repair._allowance import Allowance
from skadvtext.repair._costs import COSTS
from skadvtext.repair._disguise import DisguiseRepairer, FoldRepairer
from skadvtext.repair._draft import Draft
from skadvtext.repair._evidence import fit_evidence
from skadvtext.repair._failures import Unread
from skadvtext.repair._fold import SURE
from skadvtext.repair._habits import disguise_of, is_deliberate
from skadvtext.repair._languages import check_languages
from skadvtext.repair._layers import (
    LAYER_KINDS,
    LAYOUT,
    MAX_DEPTH,
    LayerRepairer,
    Part,
    Peeled,
    lifted,
    spelled_out,
)
from skadvtext.repair._names import find_names, found_names, names_in
from skadvtext.repair._padding import PADDING, PaddingRepairer, SeamRepairer, count_words
from skadvtext.repair._reading_record import change_in_reading, record_reading
from skadvtext.repair._repairer import Repairer, checked_repairs
from skadvtext.repair._screen import ScreenedRepairer
from skadvtext.repair._skeleton import bone, skeleton
from skadvtext.repair._synonyms import NeighborRepairer, Swap, SynonymRepairer, suspects
from skadvtext.repair._terms import terms
from skadvtext.repair._text_repairer import TextRepairer
from skadvtext.repair._vocabulary import (
    FAMILIAR_FROM,
    check_vocabulary,
    count_odd_spellings,
    familiar_spellings,
    known_words,
    spelling_of,
)
from skadvtext.repair._word_origins import LOG_BILLION, content_words, origins
from skadvtext.repair._words import Span, plain_words, without_stray_marks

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
BUILT_IN = (
    DisguiseRepairer,
    LayerRepairer,
    NeighborRepairer,
    PaddingRepairer,
    ScreenedRepairer,
    SeamRepairer,
    SynonymRepairer,
)
