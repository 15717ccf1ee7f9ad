"""Share a loaded network and its replies between adapters, and free them on request."""

from __future__ import annotations

import gc
import os
import sys
import threading
import weakref
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skadvtext.models import _language
from skadvtext.models._asking.cache import ReplyCache

if TYPE_CHECKING:
    from skadvtext.models._torch.classifier import Classifier

_LOCK = threading.Lock()


class Shared:
    """What the adapters of one model have in common."""

    def __init__(self) -> None:
        self.cache = ReplyCache()
        self.classifier: Classifier | None = None
        self.commit: str | None = None
        _LOADED.add(self)


_LOADED: weakref.WeakSet[Shared] = weakref.WeakSet()


def release_models() -> None:
    """Free the memory of every network that skadvtext has loaded. Each loads again when needed.

    Examples
    --------
    >>> release_models()
    """
    for shared in list(_LOADED):
        with shared.cache.lock:
            shared.classifier = None
    _language.release()
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()


def slot_of(name: str, revision: str | None, settings: tuple[Any, ...]) -> dict[str, Shared]:
    """Return the place where adapters of one name, revision and settings find each other."""
    with _LOCK:
        return _slot(name, revision, _folder_state(name), settings)


@lru_cache(maxsize=16)
def _slot(*key: Any) -> dict[str, Shared]:
    """Keep recent named models alive: between the fits of a search, nothing else does."""
    return {}


def _folder_state(name: str) -> tuple[Any, ...]:
    """Tell a folder from the same folder with a newer model saved into it."""
    if not os.path.isdir(name):
        return ()
    files = sorted(path for path in Path(name).iterdir() if path.is_file())
    return tuple((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files)
