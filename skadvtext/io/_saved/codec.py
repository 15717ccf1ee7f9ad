"""Turn parameters and learned state into JSON and raw arrays, and back.

Anything but a JSON scalar or list becomes ``{tag: payload}``. Decoding builds plain
containers, arrays and the classes listed here, and never imports a name found in the file.
"""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from skadvtext import attacks, guard, perturb, repair
from skadvtext._earlier.guards import EarlierRecord

_CLASSES: dict[str, Any] = {
    "Pool": perturb.Pool,
    **{kind.__name__: kind for kind in (*repair.BUILT_IN, *guard.STATE_CLASSES)},
    **{
        name: getattr(package, name)
        for package in (perturb, attacks)
        for name in package.__all__
        if dataclasses.is_dataclass(getattr(package, name)) and name != "AttackSet"
    },
}
_NAMES = {kind: name for name, kind in _CLASSES.items()}
_RETIRED = ("Resemblance", "Settings", "SplitWordRepairer", "Traffic", "WordOriginRepairer")
_MOST_PADDED_CHARACTERS = 2**20
_DTYPES = {"b": "|b1", "i": "<i8", "u": "<u8", "f": "<f8", "half": "<f2"}


@dataclasses.dataclass(frozen=True)
class LeftOut:
    """Stands for a user's own repairer, which is code."""

    name: str


def encode(value: Any, arrays: list[bytes]) -> Any:
    """Return JSON for `value`, appending the bytes of its numeric arrays to `arrays`."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if isinstance(value, list):
        return [encode(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": encode(list(value), arrays)}
    if isinstance(value, Set):
        return {"set": encode(sorted(value), arrays)}
    if isinstance(value, Mapping):
        return {"dict": [encode(list(pair), arrays) for pair in value.items()]}
    if type(value) in _NAMES:
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"object": [_NAMES[type(value)], encode(fields, arrays)]}
    if isinstance(value, repair.Repairer):
        return {"repairer": type(value).__name__}
    if hasattr(value, "__array__"):
        return _encode_array(np.asarray(value), arrays)
    raise TypeError(f"it holds {value!r}, which is code, not data")


def _encode_array(array: np.ndarray, arrays: list[bytes]) -> Any:
    if array.dtype.kind not in _DTYPES:
        return {"strings" if array.dtype.kind == "U" else "objects": encode(array.tolist(), arrays)}
    dtype = _DTYPES["half" if array.dtype == np.float16 else array.dtype.kind]
    arrays.append(array.astype(dtype).tobytes())
    return {"array": [len(arrays) - 1, dtype, list(array.shape)]}


def decode(value: Any, arrays: list[bytes]) -> Any:
    match value:
        case list():
            return [decode(item, arrays) for item in value]
        case {"float": str(text)}:
            return float(text)
        case {"tuple": list(items)}:
            return tuple(decode(items, arrays))
        case {"set": list(items)}:
            return frozenset(decode(items, arrays))
        case {"dict": list(pairs)}:
            return dict(decode(pairs, arrays))
        case {"object": [str(name), fields]} if name in _CLASSES:
            return _CLASSES[name](**decode(fields, arrays))
        case {"object": [str(name), fields]} if name in _RETIRED:
            return EarlierRecord(**decode(fields, arrays))
        case {"repairer": str(name)}:
            return LeftOut(name)
        case {"strings": list(items)}:
            if len(items) * max(map(len, items), default=0) > _MOST_PADDED_CHARACTERS:
                return np.array(items, dtype=object)  # numpy would pad each to the longest
            return np.array(items, dtype=str)
        case {"objects": list(items)}:
            return np.array(decode(items, arrays), dtype=object)
        case {"array": [int(position), str(dtype), list(shape)]} if dtype in _DTYPES.values():
            content, arrays[position] = arrays[position], b""  # each is used once
            return np.frombuffer(content, dtype).reshape(shape).copy()
        case dict():
            raise ValueError(f"unknown kind of value: {str(value)[:60]}")
    return value
