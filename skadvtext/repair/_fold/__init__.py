"""The fold: undo what needs no guess, and so no word list. Proper spelling stays as it is."""

from skadvtext.repair._fold.fold import Fold
from skadvtext.repair._fold.hidden import ANY_HIDDEN
from skadvtext.repair._fold.marks import TATWEEL
from skadvtext.repair._fold.pieces import SURE, is_some_spelling
from skadvtext.repair._fold.twins import twins
