"""Keep the caller's settings of torch from changing an answer, and leave them as they were."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch


@contextmanager
def stated_precision(device: torch.device) -> Iterator[None]:
    """Compute in the precision of the weights, with no autocast and no TensorFloat-32."""
    with ExitStack() as stack:
        for kind in {"cpu", device.type}:
            if torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind):
                stack.enter_context(torch.autocast(kind, enabled=False))
        stack.enter_context(_PROCESS_SETTINGS)
        yield


class _ProcessSettings:
    """The settings that all threads share. The first in sets them, and the last out resets them."""

    def __init__(self) -> None:
        self._lock, self._undo, self._n_inside = threading.Lock(), ExitStack(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_inside:
                self._set()
            self._n_inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_inside -= 1
            if not self._n_inside:
                self._undo.close()

    def _set(self) -> None:
        cuda, undo = torch.backends.cuda, self._undo
        # cuDNN plans its attention anew for each shape, and here every batch has another.
        undo.callback(cuda.enable_cudnn_sdp, cuda.cudnn_sdp_enabled())
        cuda.enable_cudnn_sdp(False)
        # torch 2.9 added a setting for each back end, and won't tell the older one if they differ.
        backends: Any = (cuda.matmul, getattr(torch.backends.mkldnn, "matmul", None))
        own = {one: one.fp32_precision for one in backends if hasattr(one, "fp32_precision")}
        if own and set(own.values()) <= {"none", "ieee"}:
            return
        for backend, precision in own.items():
            undo.callback(setattr, backend, "fp32_precision", precision)
            backend.fp32_precision = "ieee"
        undo.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
        torch.set_float32_matmul_precision("highest")


_PROCESS_SETTINGS = _ProcessSettings()
