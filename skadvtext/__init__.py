"""Tell whether a text was tampered with to fool a classifier, where, and what its label is."""

from importlib.metadata import version

import lazy_loader

from skadvtext._earlier.modules import keep_old_modules
from skadvtext._earlier.states import upgrade_old_states

# __init__.pyi lists the names. They load on first use, so the command line starts at once.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name[0].isupper()] + ["load", "make_attack_set", "save"]
__version__ = version(__name__)

keep_old_modules()
upgrade_old_states()
