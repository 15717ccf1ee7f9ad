"""Stand in front of the reader, so that only what could matter to one target is read."""

from skadvtext.repair._screen.repairer import ScreenedRepairer
