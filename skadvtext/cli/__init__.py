"""The ``skadvtext`` command: parse arguments, call the library, print."""

from skadvtext.cli._app import main

__all__ = ["main"]
