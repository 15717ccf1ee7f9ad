"""Get logits and features from a sequence classification network."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.special import softmax

from skadvtext._utils.ragged import Ints
from skadvtext._utils.seeds import seed_from
from skadvtext.models._asking.cache import some_of
from skadvtext.models._replies import Floats, binary_names, read_logits
from skadvtext.models._torch.adapters import stock_network
from skadvtext.models._torch.batching import Batcher, Inputs
from skadvtext.models._torch.devices import faster_half_precision, seeded, working_copy
from skadvtext.models._torch.half import CheckedHalf
from skadvtext.models._torch.matmul import speed_up_linear_layers
from skadvtext.models._torch.settings import stated_precision
from skadvtext.models._torch.tokens import Encoded, Tokens

# Stock heads that read the first token alone, above layers built as BERT's are.
_BERT_LIKE = {"Bert", "Camembert", "Electra", "Roberta", "XLMRoberta"}
# Stock networks whose answer doesn't change with masked padding on the right.
_PADDABLE = _BERT_LIKE | {"Albert", "Deberta", "DebertaV2", "DistilBert", "ModernBert", "MPNet"}
_PADDABLE |= {"Bart", "MBart", "MT5", "T5"}
# Stock left-to-right networks, whose head reads the last token that is not padding.
_DECODERS = {
    "Gemma", "Gemma2", "GPT2", "GPTJ", "GPTNeo", "GPTNeoX", "Llama", "Mistral", "Mixtral", "OPT",
    "Phi", "Phi3", "Qwen2", "Qwen3",
}  # fmt: skip
# On a GPU, so few tokens take no longer in float32 than a second pass would, to check them.
_FEWEST_TOKENS_IN_HALF = 4096


class Classifier:
    """A working copy of a network, with its tokenizer and batching."""

    def __init__(self, network: Any, tokens: Tokens, device: torch.device, dtype: str) -> None:
        self.network = working_copy(network, device, getattr(torch, dtype, None))
        self.tokens = tokens
        config = self.network.config
        self.n_outputs: int = config.num_labels
        names = [str(config.id2label[index]) for index in range(self.n_outputs)]
        self.class_names = names if self.n_outputs > 1 else binary_names(names[0])

        stock = type(network).__module__.startswith("transformers.")
        family = type(network).__name__.removesuffix("ForSequenceClassification") if stock else ""
        problem = getattr(config, "problem_type", None)
        self.is_multilabel = problem == "multi_label_classification" and self.n_outputs > 1
        own_pad = getattr(config, "pad_token_id", None)
        self._picks_pad = family in _DECODERS and own_pad is None
        self._needs_mask = family not in _BERT_LIKE | {"DistilBert"}
        mixes_rows = _rounds_by_batch(self.network)
        pad_id = tokens.tokenizer.pad_token_id if family in _PADDABLE else None
        devices = (one.device for one in self.network.parameters() if one.device.type != "meta")
        self.batcher = Batcher(
            next(devices, device),
            pad_id=(own_pad or 0) if family in _DECODERS else pad_id,
            # BART refuses a batch whose rows differ in their count of "</s>".
            eos_id=config.eos_token_id if config.is_encoder_decoder else None,
            share=0 if mixes_rows else 1,
        )
        if own_pad is None:
            config.pad_token_id = -1  # a decoder refuses any batch without one, padded or not
        config.use_cache = False
        if not mixes_rows:
            _finish_first_token_only(self.network, family)
        speed_up_linear_layers(self.network)
        half = faster_half_precision(self.network)
        self._make_half: Any = half and partial(Classifier, network, tokens, device, half)
        self._half: Classifier | None = None
        self.check = CheckedHalf(half) if half else CheckedHalf()

    @property
    def gains_from_half(self) -> bool:
        return bool(self._make_half) and self.check.pays

    @property
    def is_on_gpu(self) -> bool:
        return self.batcher.device.type != "cpu"

    def labels_in_half(self, texts: Sequence[str]) -> list[int]:
        encoded, everyone = self.tokens.encode(texts), np.arange(len(texts))

        def exact(some: Ints) -> Floats:
            return read_logits(self._run(encoded.take(some)), some_of(texts, some), "logits")

        def half(some: Ints) -> Floats:
            self._half = self._half or self._make_half()
            logits = self._half._run(encoded.take(some))
            return logits if self.n_outputs > 1 else np.hstack([np.zeros_like(logits), logits])

        if not self.is_on_gpu or encoded.lengths.sum() >= _FEWEST_TOKENS_IN_HALF:
            try:
                return self.check.winners(everyone, half, exact).tolist()
            except RuntimeError:  # no memory for the copy, or a layer that lacks this precision
                self._make_half = self._half = None
        return exact(everyone).argmax(axis=1).tolist()

    def run(self, texts: Sequence[str], features: str | None = None) -> Floats:
        """Return each text's logits, followed in the same row by the `features` asked for."""
        return self._run(self.tokens.encode(texts), features)

    def _run(self, encoded: Encoded, features: str | None = None) -> Floats:
        def forward(inputs: Inputs, places: Ints) -> torch.Tensor:
            if features not in (None, "head"):
                return self._with_hidden_states(inputs, str(features))
            # transformers would wait for the device, to see whether a mask hides anything.
            if not self._needs_mask and encoded.lengths[places[0]] == inputs["input_ids"].shape[1]:
                del inputs["attention_mask"]
            return self._with_head_input(inputs) if features else self._forward(inputs).logits

        return self.batcher.run(encoded, forward)

    @property
    def has_dropout(self) -> bool:
        layers = self.network.modules()
        return any(isinstance(layer, torch.nn.Dropout) for layer in layers)

    def dropout_variance(self, text: str, passes: int, rate: float, seed: int) -> float:
        """Run a text alone and under its own seed, so that nothing else changes its draws."""
        for layer in self.network.modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = rate
        device = self.batcher.device
        if device.type == "mps":  # its fused attention has no dropout without gradients
            stock_network(self.network).set_attn_implementation("eager")
        copies = self.tokens.encode_strings([text]).take(np.zeros(passes, np.int64))
        flat = self.batcher.padded(copies, copies.lengths)
        inputs = {name: one.view(passes, -1) for name, one in flat.items()}
        draws = seeded(self.network, seed_from(seed, text))
        with torch.inference_mode(), stated_precision(device), draws:
            self.network.train()
            try:
                logits = self._forward(inputs).logits.float().cpu().numpy()
            finally:
                self.network.eval()
        return float(softmax(read_logits(logits, [text] * passes, "logits"), axis=1).var(0).mean())

    def _forward(self, inputs: Inputs, **options: bool) -> Any:
        if self._picks_pad:  # any token will do that ends no text
            ids = inputs["input_ids"]
            pad = min(set(range(len(ids) + 1)) - set(_at_last_token(ids, inputs).tolist()))
            inputs["input_ids"] = ids.masked_fill(inputs["attention_mask"] == 0, pad)
            self.network.config.pad_token_id = pad
        return self.network(**inputs, **options, return_dict=True)

    def _with_head_input(self, inputs: Inputs) -> torch.Tensor:
        layers = [
            layer
            for layer in self.network.modules()
            if isinstance(layer, torch.nn.Linear) and layer.out_features == self.n_outputs
        ]
        if not layers:
            raise ValueError("The model doesn't end in a linear layer. Use features='logits'.")
        seen: list[torch.Tensor] = []
        with layers[-1].register_forward_hook(lambda _, args, out: seen.extend((args[0], out))):
            logits = self._forward(inputs).logits
        entering, leaving = seen[-2:]
        if entering.ndim == 3:  # GPT-2 scores every position, then keeps one of them
            kept = (leaving.to(logits.device) - logits[:, None]).abs().sum(-1).argmin(1)
            entering = entering[torch.arange(len(kept)), kept.to(entering.device)]
        return torch.cat([logits, entering.to(logits.device)], dim=1)

    def _with_hidden_states(self, inputs: Inputs, features: str) -> torch.Tensor:
        _register_layers(type(self.network), self.network.config)
        output = self._forward(inputs, output_hidden_states=True)
        layers = output.get("hidden_states") or output["decoder_hidden_states"]
        # The token that sums a text up comes first in BERT, but last in GPT-2, XLNet and BART.
        starts_with_cls = int(inputs["input_ids"][0, 0]) == self.tokens.tokenizer.cls_token_id
        is_first = (
            starts_with_cls and "hidden_states" in output and not hasattr(self.network, "score")
        )
        chosen = layers[-1:] if features == "last_layer" else layers[1:]
        tokens = (layer[:, 0] if is_first else _at_last_token(layer, inputs) for layer in chosen)
        vectors = torch.stack([one.to(output.logits.device) for one in tokens]).mean(0)
        return torch.cat([output.logits, vectors], dim=1)


def _rounds_by_batch(network: Any) -> bool:
    """Return whether a layer quantises its input on a scale that the whole batch sets."""
    kinds = {kind for layer in network.modules() for kind in type(layer).__mro__}
    return any(
        ".quantized.dynamic." in kind.__module__ or kind.__name__ == "Linear8bitLt"
        for kind in kinds
    )


def _at_last_token(values: torch.Tensor, inputs: Inputs) -> torch.Tensor:
    last = inputs["attention_mask"].sum(1).to(values.device) - 1
    return values[torch.arange(len(last), device=values.device), last]


_REGISTERED: set[type] = set()


def _register_layers(kind: type, config: Any) -> None:
    """Build one weightless instance: transformers 5 learns a class's layers in its constructor.

    Otherwise a network that was only unpickled, as in a worker, returns no hidden states.
    """
    if kind not in _REGISTERED and kind.__module__.startswith("transformers."):
        with torch.device("meta"):
            kind(copy.deepcopy(config))
        _REGISTERED.add(kind)


def _finish_first_token_only(network: Any, family: str) -> None:
    """Drop the other tokens after the last attention: the head never reads them."""
    if getattr(network.config, "chunk_size_feed_forward", 0):
        return
    if family == "DistilBert":
        last = network.base_model.transformer.layer[-1].sa_layer_norm
    elif family in _BERT_LIKE:
        last = network.base_model.encoder.layer[-1].attention.output
    else:
        return
    last.register_forward_pre_hook(lambda _, states: tuple(state[:, :1] for state in states))
