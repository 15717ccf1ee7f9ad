"""A monitor in a file: its arguments, and its arrays, which are packed since most are empty."""

from __future__ import annotations

import copy
import inspect
import zlib
from typing import Any

import numpy as np

from skadvtext.io._saved.codec import decode, encode
from skadvtext.monitor import ProbeMonitor

# This keeps the arrays that a file can ask for near 1 GiB.
_LARGEST_WINDOW, _MOST_ENTRIES = 1_000_000, 6_000_000


def describe_monitor(monitor: ProbeMonitor, arrays: list[bytes]) -> dict[str, Any]:
    _check_size(monitor.window, monitor.min_copies)
    parameters, places = {}, {}
    # A copy has the arrays that its arguments call for, also where one was set later.
    for name, value in copy.copy(monitor).__getstate__().items():
        if name.startswith("_") and isinstance(value, np.ndarray):
            places[name] = len(arrays)
            arrays.append(zlib.compress(value.astype(value.dtype.newbyteorder("<")).tobytes(), 1))
        elif (
            name in inspect.signature(ProbeMonitor).parameters and name != "store"
        ):  # it may have a password
            parameters[name] = encode(value, arrays)
    return {"parameters": parameters, "packed": places, "threshold": monitor.threshold_}


def build_monitor(description: dict[str, Any], arrays: list[bytes]) -> ProbeMonitor:
    parameters = {name: decode(one, arrays) for name, one in description["parameters"].items()}
    _check_size(parameters["window"], parameters["min_copies"])
    monitor = ProbeMonitor(**parameters, store=None)  # no file may choose a server
    state = monitor.__getstate__()
    del state["threshold_"]
    if "threshold" in description:
        state["threshold_"] = float(description["threshold"])
    for name, place in description["packed"].items():
        empty = state[name]
        try:
            content = zlib.decompressobj().decompress(arrays[place], empty.nbytes + 1)
        except zlib.error as error:
            raise ValueError(f"{name} can't be unpacked") from error
        state[name] = np.frombuffer(content, empty.dtype.newbyteorder("<")).reshape(empty.shape)
    monitor.__setstate__(state)
    return monitor


def _check_size(window: int, min_copies: int) -> None:
    if window > _LARGEST_WINDOW or max(window, 2**14) * (min_copies + 1) > _MOST_ENTRIES:
        raise ValueError(
            f"A file holds a monitor with a window of up to {_LARGEST_WINDOW:,} texts, and fewer "
            "where min_copies is over 5. Use a smaller window, or pickle it."
        )
