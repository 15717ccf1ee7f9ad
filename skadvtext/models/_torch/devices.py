"""Put a network on a device, in a precision, without touching the user's own."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from skadvtext.models._torch.adapters import stock_network
from skadvtext.models._torch.matmul import has_bfloat16

CPU = torch.device("cpu")
# A smaller network spends its time elsewhere than in multiplying matrices.
_FEWEST_WEIGHTS = 8_000_000


def pick_device(device: str, *, fall_back: bool = False) -> torch.device:
    """Resolve a device's name. With `fall_back`, one that is absent here means "auto"."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    best = torch.device(next(kind for kind, present in available.items() if present))
    if device == "auto":
        return best
    try:
        chosen = torch.device(f"cuda:{device}" if device.isdigit() else device)
    except RuntimeError as error:
        raise ValueError(
            f"device={device!r} is not a device. Use 'auto', 'cpu', 'cuda', 'cuda:1' or 'mps'."
        ) from error
    is_beyond = chosen.type == "cuda" and (chosen.index or 0) >= torch.cuda.device_count()
    if available.get(chosen.type, True) and not is_beyond:
        return chosen
    if not fall_back:
        raise ValueError(f"device={device!r} is not available on this machine. Use 'auto'.")
    warnings.warn(f"device={device!r} is not available here; using {best}.", stacklevel=2)
    return best


def working_copy(network: Any, device: torch.device, dtype: torch.dtype | None) -> Any:
    """Copy a network's structure, in eval mode, sharing each weight that needs no conversion.

    Modes, hooks and settings then never touch the user's object.
    """
    # A model that accelerate has spread or offloaded stays as it is, and its hooks move the inputs.
    hooks, in_full = _hooks(network), _kept_in_float32(network, dtype)

    def convert(name: str, tensor: torch.Tensor, cast: bool) -> torch.Tensor:
        if hooks:
            return tensor.detach()
        own = torch.float32 if any(f".{layer}." in f".{name}." for layer in in_full) else dtype
        return tensor.detach().to(device, own if cast and tensor.is_floating_point() else None)

    # Buffers such as rotary frequencies stay in float32 when weights are halved.
    memo: dict[int, Any] = {
        id(buffer): convert(name, buffer, cast=buffer.dtype != torch.float32)
        for name, buffer in network.named_buffers()
    }
    memo |= {id(hook): hook for hook in hooks}
    for name, weight in network.named_parameters():
        plain = type(weight) is torch.nn.Parameter  # quantised weights are used as they are
        memo[id(weight)] = (
            torch.nn.Parameter(convert(name, weight, True), False) if plain else weight
        )
    return _without_autocast(copy.deepcopy(network, memo)).eval()


def faster_half_precision(network: Any) -> str | None:
    """Return the half precision, if any, in which this machine runs a float32 network faster."""
    weights = list(network.parameters())
    is_plain = all(
        type(one) is torch.nn.Parameter and one.dtype == torch.float32 for one in weights
    )
    in_layers = sum(one.numel() for name, one in network.named_parameters() if "embed" not in name)
    if not is_plain or _hooks(network) or in_layers < _FEWEST_WEIGHTS:
        return None
    if (device := weights[0].device).type == "cuda":
        return "float16" if torch.cuda.get_device_capability(device) >= (7, 0) else None
    return "bfloat16" if device.type == "cpu" and has_bfloat16() else None


def training_precision(device: torch.device) -> torch.dtype:
    is_fast = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else has_bfloat16()
    return torch.bfloat16 if is_fast and device.type in ("cuda", "cpu") else torch.float32


def _without_autocast(network: Any) -> Any:
    """Training in mixed precision leaves a wrapper on `forward`, which no pickle can hold."""
    # accelerate's unwrap_model goes too far on a copy, and strips transformers' own decorators.
    if original := vars(network).pop("_original_forward", None):
        network.forward = original
        if getattr(original, "__func__", None) is type(network).forward:
            del network.forward
    return network


def is_on_cpu(network: Any) -> bool:
    """Return whether it is on the CPU alone, with nothing of accelerate's on it."""
    return network.device == CPU and not (_hooks(network) or "_original_forward" in vars(network))


def on_cpu(network: Any) -> Any:
    """Return a network whose pickle opens on another machine, which may have no GPU."""
    if is_on_cpu(network):
        return network
    return working_copy(_gathered(network) if _hooks(network) else network, CPU, None)


@contextmanager
def seeded(network: Any, seed: int) -> Iterator[None]:
    """Seed a network's own devices for a while. torch's calls would reach every device."""
    places = {weight.device for weight in network.parameters()}
    places |= {torch.device(at) for hook in _hooks(network) if (at := _runs_on(hook)) is not None}
    with ExitStack() as stack:
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(seed)
        for device in (one for one in places if one.type not in ("cpu", "meta")):
            module = torch.get_device_module(device.type)
            stack.callback(module.set_rng_state, module.get_rng_state(device), device)
            module.set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)
        yield


def _hooks(network: Any) -> list[Any]:
    return [layer._hf_hook for layer in network.modules() if "_hf_hook" in vars(layer)]


def _runs_on(hook: Any) -> Any:
    return getattr(hook, "execution_device", None)


def _gathered(network: Any) -> Any:
    """Return a copy that holds the weights which accelerate keeps elsewhere, and has no hooks."""
    from accelerate.hooks import ModelHook, remove_hook_from_module
    from accelerate.utils.modeling import get_state_dict_offloaded_model

    values = get_state_dict_offloaded_model(network)
    memo: dict[int, Any] = {id(hook): ModelHook() for hook in _hooks(network)}
    for name, own in network.state_dict(keep_vars=True).items():
        is_weight = type(own) is torch.nn.Parameter
        memo[id(own)] = torch.nn.Parameter(values[name], False) if is_weight else values[name]
    whole = remove_hook_from_module(copy.deepcopy(network, memo), recurse=True)
    for layer in whole.modules():  # accelerate leaves a bound method there, which may not unpickle
        if getattr(layer.forward, "__func__", None) is type(layer).forward:
            vars(layer).pop("forward", None)
    vars(stock_network(whole)).pop("hf_device_map", None)
    return whole


def _kept_in_float32(network: Any, dtype: torch.dtype | None) -> list[str]:
    """Return the layers that transformers never loads in this precision, since they overflow."""
    lists = {
        torch.float16: ("_keep_in_fp32_modules", "_keep_in_fp32_modules_strict"),
        torch.bfloat16: ("_keep_in_fp32_modules_strict",),
    }
    named = (getattr(network, name, None) for name in (lists.get(dtype, ()) if dtype else ()))
    return [layer for layers in named for layer in layers or ()]
