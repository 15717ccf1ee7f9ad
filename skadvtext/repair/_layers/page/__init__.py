"""What a browser shows of HTML, with scripts off and nothing fetched.

`source` parses it and keeps the way back to the text, `cascade` finds each element's styles,
`looks` says which of them hide text, and `walk` puts it together. If unsure, text stays.
"""

from skadvtext.repair._layers.page.tags import BLOCKS, TAG, is_in_word
from skadvtext.repair._layers.page.walk import Piece, What, pieces_of
