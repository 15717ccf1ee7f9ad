"""Classes that users' pickles name by a module which no longer exists."""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

#: Each old module, the package that has its classes now, and their names.
MOVED = {
    "skadvtext.detectors._base": ("skadvtext.detectors", ("Suggestion",)),
    "skadvtext.detectors._corrector": ("skadvtext.detectors", ("PredictionCorrector",)),
    "skadvtext.repair._origins": (
        "skadvtext.detectors._tamper",
        ("SplitWordRepairer", "WordOriginRepairer"),
    ),
}


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        home, names = MOVED[self.__name__]
        if name not in names:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(import_module(home), name)


def keep_old_modules() -> None:
    for name in MOVED:
        sys.modules[name] = _OldModule(name)
