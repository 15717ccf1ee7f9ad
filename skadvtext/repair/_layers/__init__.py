"""Layers: ways to give a reader, or a model behind the filter, another text than the filter gets.

Each module finds its `Stretch`es of a text. `peel` puts them in order, and `signs` spares it the
texts that have none.
"""

from skadvtext.repair._layers.invisible import spelled_out
from skadvtext.repair._layers.peel import MAX_DEPTH
from skadvtext.repair._layers.peeled import Part, Peeled, lifted
from skadvtext.repair._layers.repairer import LayerRepairer
from skadvtext.repair._layers.stretch import ENCODED, HIDDEN, INLINE, LAYER_KINDS, LAYOUT, MARKUP
