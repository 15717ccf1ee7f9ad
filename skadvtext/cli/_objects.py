"""Reach a user's own Python object, named as file.py:name or package.module:name."""

from __future__ import annotations

import os
import re
import runpy
import sys
from importlib import import_module
from typing import Any

_PYTHON_OBJECT = re.compile(r"(.+\.py|[\w.]+):([A-Za-z_]\w*)")


def python_object(name: str) -> re.Match[str] | None:
    return None if os.path.isdir(name) else _PYTHON_OBJECT.fullmatch(name)


def import_object(name: str, flag: str) -> Any:
    sys.path.append(os.getcwd())
    source, _, attribute = name.rpartition(":")
    members = runpy.run_path(source) if source.endswith(".py") else vars(import_module(source))
    if attribute not in members:
        raise ValueError(f"{flag} {name}: {source} defines no {attribute!r}.")
    return members[attribute]
