"""Tune an encoder with LoRA to give a text's class and to mark its edited tokens, and run it.

One linear head reads each token's state. Its last output is the token's mark, and the others are
averaged over the tokens into the logits.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional
from transformers import get_linear_schedule_with_warmup

from skadvtext._utils.ragged import Ints
from skadvtext.models._replies import Floats
from skadvtext.models._torch.batching import Batcher, Inputs
from skadvtext.models._torch.devices import (
    faster_half_precision,
    pick_device,
    seeded,
    training_precision,
    working_copy,
)
from skadvtext.models._torch.half import CheckedHalf
from skadvtext.models._torch.loading import load_network, load_tokenizer
from skadvtext.models._torch.matmul import speed_up_linear_layers
from skadvtext.models._torch.settings import stated_precision
from skadvtext.models._torch.tokens import Encoded, Tokens, without_surrogates

#: One text, or the two of a pair.
Fields = tuple[str, ...]
#: The head, and two factors for each linear layer, whose product is added to its weight.
Weights = Mapping[str, Floats]

WINDOW = 128
_RANK, _SCALE = 8, 2
# A step moves an output as much more as a layer is wider. So the rate is for this width.
_RATE, _WIDTH = 6e-4, 768
_SMOOTHING, _WEIGHT_OF_MARKS = 0.04, 5.0
# The marks start at the log-odds of an edit. From 0, the quickest way down to those is for all
# tokens to take one state, and an encoder that does so early on never recovers.
_USUAL_MARK, _FEWEST_WARM_UP_STEPS = -2.5, 60


class Lesson(NamedTuple):
    fields: Fields
    #: The field, the start and the end of each edit.
    edits: Sequence[tuple[int, int, int]]
    #: Each class's probability. They are all 0 where the edits may have changed the class.
    answer: Floats


class Encoder:
    def __init__(self, name: str, revision: str | None, device_name: str) -> None:
        self.device = pick_device(device_name, fall_back=True)
        with torch.random.fork_rng([]):  # an unused layer that it lacks is drawn at random
            self.network = load_network("AutoModel", name, revision).to(self.device, torch.float32)
        self.tokens = Tokens(load_tokenizer(name, revision), self.network.eval(), WINDOW)
        self.batcher = Batcher(self.device, self.tokens.tokenizer.pad_token_id)
        self.head = torch.empty(0)

    def token_starts(self, texts: Sequence[str]) -> list[list[int]]:
        found = self.tokens.tokenizer(
            list(map(without_surrogates, texts)),
            add_special_tokens=False,
            return_offsets_mapping=True,
            verbose=False,
        )
        return [[start for start, _ in spans] for spans in found["offset_mapping"]]

    def room(self, n_fields: int) -> int:
        """Return how many tokens of text a window holds."""
        return self.tokens.limit - self.tokens.tokenizer.num_special_tokens_to_add(n_fields > 1)

    def _encode(self, rows: Sequence[Fields]) -> tuple[Encoded, list[Ints]]:
        """Return the inputs, and for each row its tokens' field, start and end; -1 for no field."""
        columns = (list(map(without_surrogates, texts)) for texts in zip(*rows, strict=True))
        found = self.tokens.tokenizer(
            *columns, truncation=True, max_length=self.tokens.limit, return_offsets_mapping=True
        )
        places = [
            np.column_stack([[-1 if one is None else one for one in found.sequence_ids(at)], spans])
            for at, spans in enumerate(found["offset_mapping"])
        ]
        return Encoded.of(**{name: found[name] for name in self.tokens.input_names}), places

    def _outputs(self, network: Any, inputs: Inputs) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each row's logits, and each token's mark."""
        states, mask = network(**inputs).last_hidden_state, inputs["attention_mask"][..., None]
        with torch.autocast(self.device.type, enabled=False):
            outputs = states.float() @ self.head[:-1] + self.head[-1]
        return (outputs[..., :-1] * mask).sum(1) / mask.sum(1), outputs[..., -1]


class Tuner(Encoder):
    def learn(
        self, batches: Iterable[Sequence[Lesson]], n_steps: int, n_classes: int, seed: int
    ) -> Weights:
        import peft
        from peft.helpers import disable_input_dtype_casting

        dtype, layers = training_precision(self.device), _linear_layers(self.network)
        with torch.inference_mode(False), torch.enable_grad(), stated_precision(self.device):
            if self.device.type == "cpu":  # where the fused kernel's gradient is slow
                self.network.set_attn_implementation("eager")
            # The edits do the work of dropout, which would take a CPU a fifth of its time.
            config = peft.LoraConfig(r=_RANK, lora_alpha=_SCALE * _RANK, target_modules=layers)
            with seeded(self.network, seed):
                network = peft.get_peft_model(self.network.to(dtype), config).eval()
            shape = (width := self.network.config.hidden_size) + 1, n_classes + 1
            self.head = torch.zeros(shape, device=self.device)
            self.head[-1, -1] = _USUAL_MARK
            adapters = (one for one in network.parameters() if one.requires_grad)
            learned = [self.head.requires_grad_(), *adapters]
            optimizer = torch.optim.AdamW(learned, _RATE * _WIDTH / width, eps=1e-6, foreach=True)
            warm_up = max(n_steps // 10, min(n_steps // 3, _FEWEST_WARM_UP_STEPS))
            schedule = get_linear_schedule_with_warmup(optimizer, warm_up, n_steps)
            for lessons in batches:
                autocast = torch.autocast(self.device.type, dtype, enabled=dtype != torch.float32)
                with autocast, disable_input_dtype_casting(network):
                    loss = self._loss(network, lessons)
                loss.backward()
                torch.nn.utils.clip_grad_norm_(learned, 1.0)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
        weights = {"head": self.head}
        for name in layers:
            layer = self.network.get_submodule(name)
            weights[f"{name} in"] = layer.lora_A["default"].weight
            weights[f"{name} out"] = _SCALE * layer.lora_B["default"].weight
        return {name: one.detach().half().cpu().numpy() for name, one in weights.items()}

    def _loss(self, network: Any, lessons: Sequence[Lesson]) -> torch.Tensor:
        encoded, places = self._encode([lesson.fields for lesson in lessons])
        width = int(encoded.lengths.max())
        flat = self.batcher.padded(encoded, np.full(len(lessons), width))
        inputs = {name: one.view(-1, width) for name, one in flat.items()}
        is_edit = np.zeros((len(lessons), width), np.float32)
        for row, lesson, own in zip(is_edit, lessons, places, strict=True):
            for field, start, end in lesson.edits:
                row[: len(own)][(own[:, 0] == field) & (own[:, 1] < end) & (own[:, 2] > start)] = 1
        answers = torch.tensor(np.array([one.answer for one in lessons], np.float32))
        answers = answers.lerp(answers.mean(1, keepdim=True), _SMOOTHING).to(self.device)
        logits, marks = self._outputs(network, inputs)
        of_classes = -(answers * logits.log_softmax(1)).sum() / answers.sum().clamp(min=1)
        mask = inputs["attention_mask"]
        of_marks = functional.binary_cross_entropy_with_logits(
            marks, torch.from_numpy(is_edit).to(self.device), mask, reduction="sum"
        )
        return of_classes + _WEIGHT_OF_MARKS * of_marks / mask.sum()


class Tuned(Encoder):
    def __init__(self, name: str, revision: str | None, device_name: str, weights: Weights) -> None:
        super().__init__(name, revision, device_name)
        layers = _linear_layers(self.network)
        if weights.keys() != {"head", *(f"{one} {end}" for one in layers for end in ("in", "out"))}:
            raise ValueError(f"{name!r} is not the encoder that this student was tuned on.")
        tensor = partial(torch.tensor, dtype=torch.float32, device=self.device)
        self.head = tensor(weights["head"])
        with torch.no_grad(), stated_precision(self.device):
            for one in layers:
                change = tensor(weights[f"{one} out"]) @ tensor(weights[f"{one} in"])
                self.network.get_submodule(one).weight += change
        self._precision = faster_half_precision(self.network)
        self._check = CheckedHalf(self._precision or "bfloat16")
        self._plain = working_copy(self.network, self.device, None)
        speed_up_linear_layers(self.network)

    def read(self, rows: Sequence[Fields]) -> tuple[Floats, list[Floats]]:
        """Return each row's logits, and its tokens: their field, start, end and mark."""
        encoded, places = self._encode(rows)
        n_classes, width = self.head.shape[1] - 1, self.tokens.limit

        def forward(inputs: Inputs, _: Ints) -> torch.Tensor:
            logits, marks = self._outputs(self.network, inputs)
            return torch.hstack([logits, functional.pad(marks, (0, width - marks.shape[1]))])

        logits, marks = np.hsplit(self.batcher.run(encoded, forward), [n_classes])
        pairs = zip(places, marks, strict=True)
        return logits, [np.column_stack([own, row[: len(own)]]) for own, row in pairs]

    def winners(self, rows: Sequence[Fields]) -> Ints:
        """Return the column of each row's largest logit, in half precision where that is safe."""
        encoded = self.tokens.encode_strings([row if len(row) > 1 else row[0] for row in rows])

        def logits(network: Any, some: Ints) -> Floats:
            return self.batcher.run(encoded.take(some), lambda x, _: self._outputs(network, x)[0])

        everyone, exact = np.arange(len(rows)), partial(logits, self.network)
        if not (self._precision and self._check.pays):
            return exact(everyone).argmax(axis=1)
        return self._check.winners(everyone, partial(logits, self._half), exact)

    @cached_property
    def _half(self) -> Any:
        return working_copy(self._plain, self.device, getattr(torch, str(self._precision)))


def _linear_layers(network: Any) -> list[str]:
    layers = network.named_modules()
    return [name for name, one in layers if type(one) is torch.nn.Linear and "pooler" not in name]
