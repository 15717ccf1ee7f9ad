"""Multiply matrices with oneDNN on AMD processors, where torch's default runs at half speed."""

from __future__ import annotations

import platform
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

# Below this many rows, converting to oneDNN's tensors costs more than it saves.
_FEWEST_ROWS = 8


def speed_up_linear_layers(network: Any) -> None:
    """Reroute the float32 layers of a network of our own. The precision stays the same."""
    if not onednn_is_faster():
        return
    for layer in network.modules():
        if type(layer) not in (torch.nn.Linear, Conv1D) or "forward" in vars(layer):
            continue
        weight = layer.weight
        plain = type(weight) is torch.nn.Parameter and weight.dtype == torch.float32
        if plain and weight.device.type == "cpu":
            if type(layer) is Conv1D:  # GPT-2's linear layer, which holds its weight transposed
                weight = weight.detach().T.contiguous()
                layer.weight = torch.nn.Parameter(weight.T, requires_grad=False)
            layer.forward = partial(_linear, weight=weight, bias=layer.bias)


@cache
def onednn_is_faster() -> bool:
    return "AuthenticAMD" in _processor() and torch.backends.mkldnn.is_available()


@cache
def has_bfloat16() -> bool:
    """Without these instructions, bfloat16 is emulated and slower than float32."""
    flags = {"avx512_bf16", "amx_bf16"}
    return not flags.isdisjoint(_processor().split()) and torch.backends.mkldnn.is_available()


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    return info.read_text() if info.exists() else platform.processor()


def _linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    rows = inputs.reshape(-1, inputs.shape[-1])
    if len(rows) < _FEWEST_ROWS or rows.dtype != weight.dtype:
        return torch.nn.functional.linear(inputs, weight, bias)
    outputs = torch.nn.functional.linear(rows.to_mkldnn(), weight, bias).to_dense()
    return outputs.view(*inputs.shape[:-1], -1)
