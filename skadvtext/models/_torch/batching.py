"""Run a network over many inputs, in batches of similar length under a token budget."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import torch

from skadvtext.models._torch.tokens import Encoding

Item = TypeVar("Item")
Inputs = dict[str, torch.Tensor]
#: Takes a batch's tensors and the encodings behind them; returns one row per input.
Forward = Callable[[Inputs, list[Encoding]], torch.Tensor]

# Tokens per batch, and how many of them may be padding. A CPU gains nothing once a batch
# outgrows its caches; a GPU is idle unless the batch is large.
_CPU_BUDGET, _CPU_PADDING = 1536, 48
_GPU_BUDGET, _GPU_PADDING = 65_536, 4096
_INPUTS_PER_SLAB = 2048


class Batcher:
    """Form batches for one device.

    Parameters
    ----------
    pad_id : int or None
        None if padding could change the network's answer: batches then hold one length.
    eos_id : int or None
        Given for networks that need every row to have equally many of this token.
    share : float, default=1
        The share of the usual budget, for a network that needs more memory for each token.
    """

    def __init__(
        self, device: torch.device, pad_id: int | None, eos_id: int | None = None, share: float = 1
    ) -> None:
        on_cpu = device.type == "cpu"
        self.device = device
        self.budget = self._full_budget = int(share * (_CPU_BUDGET if on_cpu else _GPU_BUDGET))
        self._padding = 0 if pad_id is None else _CPU_PADDING if on_cpu else _GPU_PADDING
        self._pad_id = pad_id or 0
        self._eos_id = eos_id

    def run(
        self, items: list[Item], encode: Callable[[list[Item]], list[Encoding]], forward: Forward
    ) -> list[Any]:
        """Return the float64 row that `forward` gives for each item, in order."""
        rows: list[Any] = []
        # Memory that another program held may be free again.
        self.budget = max(self.budget, min(2 * self.budget, self._full_budget))
        with torch.inference_mode():
            for encodings in _encode_ahead(items, encode):
                slab: list[Any] = [None] * len(encodings)
                for batch in self._plan(encodings):
                    outputs = self._run_batch([encodings[index] for index in batch], forward)
                    for index, output in zip(batch, outputs, strict=True):
                        slab[index] = output
                rows += slab
        return rows

    def _plan(self, encodings: list[Encoding]) -> Iterator[list[int]]:
        shapes = [
            (row["input_ids"].count(self._eos_id) if self._eos_id else 0, len(row["input_ids"]))
            for row in encodings
        ]
        batch: list[int] = []
        tokens = 0
        for index in sorted(range(len(shapes)), key=shapes.__getitem__):
            kind, length = shapes[index]
            if batch and (
                kind != shapes[batch[0]][0]
                or (len(batch) + 1) * length > self.budget
                or len(batch) * length - tokens > self._padding
            ):
                yield batch
                batch, tokens = [], 0
            batch.append(index)
            tokens += length
        if batch:
            yield batch

    def _run_batch(self, batch: list[Encoding], forward: Forward) -> list[Any]:
        try:
            # Through float32: numpy has no bfloat16, and MPS no float64.
            output = forward(self.tensors(batch), batch).float().cpu()
            return list(output.numpy().astype(np.float64))
        except RuntimeError as error:
            if len(batch) == 1 or not _is_out_of_memory(error):
                raise
        # Outside the handler, whose traceback would keep the failed batch's memory in use.
        if self.device.type == "cuda":
            torch.cuda.empty_cache()
        half = len(batch) // 2
        self.budget = min(self.budget, half * len(batch[-1]["input_ids"]))
        return self._run_batch(batch[:half], forward) + self._run_batch(batch[half:], forward)

    def tensors(self, batch: Sequence[Encoding]) -> Inputs:
        """Pad on the right, and move to the device."""
        lengths = np.array([len(row["input_ids"]) for row in batch])
        mask = np.arange(lengths.max()) < lengths[:, None]
        arrays = {"attention_mask": mask.astype(np.int64)}
        for name in batch[0].keys() & {"input_ids", "token_type_ids"}:
            arrays[name] = np.full(mask.shape, self._pad_id if name == "input_ids" else 0, np.int64)
            arrays[name][mask] = [token for row in batch for token in row[name]]
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}


def _encode_ahead(
    items: list[Item], encode: Callable[[list[Item]], list[Encoding]]
) -> Iterator[list[Encoding]]:
    """Yield encoded slabs, encoding the next in a thread while the caller runs this one."""
    slabs = [items[at : at + _INPUTS_PER_SLAB] for at in range(0, len(items), _INPUTS_PER_SLAB)]
    if not slabs:
        return
    ready = encode(slabs[0])
    with ThreadPoolExecutor(1) as thread:
        for slab in slabs[1:]:
            pending = thread.submit(encode, slab)
            yield ready
            ready = pending.result()
    yield ready


def _is_out_of_memory(error: RuntimeError) -> bool:
    message = str(error).lower()
    return isinstance(error, torch.cuda.OutOfMemoryError) or any(
        sign in message
        for sign in ("out of memory", "can't allocate memory", "invalid buffer size")
    )
