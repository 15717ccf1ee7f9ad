"""Tokens have kinds, which are recognised before any guess.

`ordinary` has those that mix letters with signs and hide nothing, such as dates and paths, and no
guess touches them. `foreign` has those that the fold leaves too. `contacts` reads the disguises of
addresses and telephone numbers, which have no word for the other guesses to find.
"""

from skadvtext.repair._kinds.contacts import contact_guesses
from skadvtext.repair._kinds.foreign import verbatim_spans
from skadvtext.repair._kinds.ordinary import BARRIER, KEY_ENDING, barrier, without_ordinary
