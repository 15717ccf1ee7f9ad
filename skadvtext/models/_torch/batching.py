"""Run a network over many inputs, in batches of similar length under a token budget."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
import torch

from skadvtext._utils.ragged import Ints, bounds_of, ranges, row_sums
from skadvtext.models._replies import Floats
from skadvtext.models._torch.settings import stated_precision
from skadvtext.models._torch.tokens import Encoded

Inputs = dict[str, torch.Tensor]
#: Takes a batch's tensors, and the places of its rows among all inputs. Returns their outputs.
Forward = Callable[[Inputs, Ints], torch.Tensor]

# Tokens per batch, and how many of them may be padding. A CPU gains nothing once a batch
# outgrows its caches; a GPU is idle unless the batch is large.
_CPU_BUDGET, _CPU_PADDING = 1536, 48
_GPU_BUDGET, _GPU_PADDING = 131_072, 8192


class Batcher:
    """Form batches for one device. A call copies its inputs there at once, and its outputs back.

    Parameters
    ----------
    pad_id : int or None
        None if padding could change the network's answer: batches then hold one length.
    eos_id : int or None
        Given for networks that need every row to have equally many of this token.
    share : float, default=1
        The share of the usual budget, for a network that needs more memory for each token. With 0,
        each input is run alone.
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

    def run(self, encoded: Encoded, forward: Forward) -> Floats:
        """Return the row that `forward` gives for each input, in order."""
        order, outputs = self.run_sorted(encoded, forward)
        return outputs[np.argsort(order)]

    def run_sorted(self, encoded: Encoded, forward: Forward) -> tuple[Ints, Floats]:
        """Return the order in which the inputs were run, and the batches' outputs end to end."""
        # Memory that another program held may be free again.
        self.budget = max(self.budget, min(2 * self.budget, self._full_budget))
        kinds = np.zeros(len(encoded), np.int64)
        if self._eos_id:
            kinds = row_sums(encoded.flat() == self._eos_id, bounds_of(encoded.lengths))
        shapes = kinds << 32 | encoded.lengths
        order = np.argsort(shapes, kind="stable")
        sizes, widths = np.array(list(self._plan(shapes))).T
        outputs, row, token = [], 0, 0
        with torch.inference_mode(), stated_precision(self.device):
            flat = self.padded(encoded.take(order), np.repeat(widths, sizes)).items()
            for size, width in zip(sizes.tolist(), widths.tolist(), strict=True):
                inputs = {k: v.as_strided((size, width), (width, 1), token) for k, v in flat}
                outputs += self._run_batch(inputs, order[row : row + size], forward)
                row, token = row + size, token + size * width
            # Through float32: numpy has no bfloat16, and MPS no float64.
            return order, torch.cat(outputs).float().cpu().numpy().astype(np.float64)

    def padded(self, encoded: Encoded, widths: Ints) -> Inputs:
        """Pad each input on the right to its width, and move them to the device, end to end."""
        bounds = bounds_of(widths)
        runs = np.column_stack([encoded.lengths, widths - encoded.lengths]).ravel()
        mask = np.repeat(np.tile([True, False], len(widths)), runs)
        arrays = {"attention_mask": mask.astype(np.int64)}
        places = ranges(encoded.starts, encoded.lengths)
        for name, values in encoded.columns.items():
            arrays[name] = np.full(bounds[-1], self._pad_id if name == "input_ids" else 0, np.int64)
            arrays[name][mask] = values[places]
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    def _plan(self, shapes: Ints) -> Iterator[tuple[int, int]]:
        """Yield the rows and the width of each batch, with the inputs sorted by shape."""
        rows = tokens = width = own_kind = 0
        for shape, left in np.transpose(np.unique(shapes, return_counts=True)).tolist():
            kind, length = divmod(shape, 2**32)
            while left:
                if rows and (
                    kind != own_kind
                    or (rows + 1) * length > self.budget
                    or rows * length - tokens > self._padding
                ):
                    yield rows, width
                    rows = tokens = 0
                taken = min(left, max(1, self.budget // length - rows))
                rows, tokens, left = rows + taken, tokens + taken * length, left - taken
                width, own_kind = length, kind
        yield rows, width

    def _run_batch(self, inputs: Inputs, places: Ints, forward: Forward) -> list[torch.Tensor]:
        half, width = len(places) // 2, inputs["input_ids"].shape[1]
        if not half or len(places) * width <= self.budget:
            try:
                return [forward(dict(inputs), places)]
            except RuntimeError as error:
                if not half or not _is_out_of_memory(error):
                    raise
            # Outside the handler, whose traceback would keep the failed batch's memory in use.
            if self.device.type == "cuda":
                torch.cuda.empty_cache()
            self.budget = half * width
        return [
            output
            for part in (slice(half), slice(half, None))
            for output in self._run_batch(
                {name: one[part] for name, one in inputs.items()}, places[part], forward
            )
        ]


def _is_out_of_memory(error: RuntimeError) -> bool:
    message = str(error).lower()
    return isinstance(error, torch.cuda.OutOfMemoryError) or any(
        sign in message
        for sign in ("out of memory", "can't allocate memory", "invalid buffer size")
    )
