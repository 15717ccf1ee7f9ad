"""The networks behind sentence vectors, masked fills and text probabilities."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from transformers.activations import NewGELUActivation

from skadvtext._utils.ragged import Ints, bounds_of, lengths_of, ranges, row_sums
from skadvtext.models._asking.rounds import RoundSize
from skadvtext.models._asking.variants import Variants, in_parts
from skadvtext.models._language import Passage
from skadvtext.models._replies import Floats
from skadvtext.models._torch.batching import Batcher, Inputs
from skadvtext.models._torch.devices import pick_device, training_precision
from skadvtext.models._torch.loading import load_network, load_tokenizer
from skadvtext.models._torch.matmul import speed_up_linear_layers
from skadvtext.models._torch.settings import stated_precision
from skadvtext.models._torch.tokens import Encoded, Tokens, without_surrogates
from skadvtext.text import EditedText, Word

_NODES_PER_PASS = 512


class _Network:
    auto_class: str

    def __init__(
        self, name: str, revision: str | None, device_name: str, is_exact: bool = True
    ) -> None:
        device = pick_device(device_name, fall_back=True)
        dtype = torch.float32 if is_exact else training_precision(device)
        self.network = load_network(self.auto_class, name, revision).to(device, dtype)
        speed_up_linear_layers(self.network.eval())
        self.tokens = Tokens(load_tokenizer(name, revision), self.network)
        self.tokenizer = self.tokens.tokenizer
        self.batcher = Batcher(device, self.tokenizer.pad_token_id)


class SentenceEncoder(_Network):
    auto_class = "AutoModel"

    def encode(self, texts: list[str]) -> Floats:
        def forward(inputs: Inputs, _: Any) -> torch.Tensor:
            states = self.network(**inputs).last_hidden_state
            total = (states * inputs["attention_mask"][..., None]).sum(1)
            return torch.nn.functional.normalize(total, dim=1)

        parts = in_parts(Variants.unedited(texts), RoundSize().characters)
        return np.vstack([self.batcher.run(self.tokens.encode(part), forward) for part in parts])


class MaskFiller(_Network):
    auto_class = "AutoModelForMaskedLM"

    def __init__(
        self, name: str, revision: str | None, device_name: str, is_exact: bool = True
    ) -> None:
        super().__init__(name, revision, device_name, is_exact)
        pieces = self.tokenizer.convert_ids_to_tokens(range(len(self.tokenizer)))
        # BERT marks the pieces inside a word; RoBERTa and ALBERT mark those that start one.
        start = next((mark for mark in "\u0120\u2581" if mark + "the" in pieces), "")
        self._words = [piece.removeprefix(start) for piece in pieces]
        whole = [
            piece.startswith(start) and word.isalpha() and (word.isascii() or start != "\u0120")
            for piece, word in zip(pieces, self._words, strict=True)
        ]
        self._whole = torch.tensor(whole, device=self.network.device).nonzero()[:, 0]

    def with_mask(self, before: str, after: str) -> str:
        mask: str = self.tokenizer.mask_token
        return before.replace(mask, "") + mask + after.replace(mask, "")

    def fills(self, texts: list[str], n: int) -> list[list[str]]:
        return [first for first, *_ in self._fill_gaps(self._encode_around_mask(texts), n)]

    def fill_words(
        self, passages: Sequence[tuple[str, Sequence[Word]]], n: int
    ) -> list[dict[Word, list[str]]]:
        """Mask some words of each text at once, and return the `n` likeliest for each."""
        mask = self.tokenizer.mask_token
        texts = [
            EditedText(text, dict.fromkeys(words, mask)).text if mask not in text else ""
            for text, words in passages
        ]
        gaps = zip(passages, self._fill_gaps(self.tokens.encode_strings(texts), n), strict=True)
        return [dict(zip(words, found, strict=False)) for (_, words), found in gaps]

    def _fill_gaps(self, encoded: Encoded, n: int) -> list[list[list[str]]]:
        def forward(inputs: Inputs, _: Any) -> torch.Tensor:
            is_gap = inputs["input_ids"] == self.tokenizer.mask_token_id
            # Scoring the vocabulary is a fifth of the work, so do it for the gaps alone.
            head = self.network.get_output_embeddings()
            with head.register_forward_pre_hook(lambda _, args: (args[0][is_gap][:, None],)):
                logits = self.network(**inputs).logits[:, 0, self._whole]
            return self._whole[logits.topk(min(n, len(self._whole))).indices]

        order, ranked = self.batcher.run_sorted(encoded, forward)
        is_gap = encoded.flat() == self.tokenizer.mask_token_id
        counts = row_sums(is_gap, bounds_of(encoded.lengths))[order]
        by_text = np.split(ranked.astype(int), np.cumsum(counts)[:-1])
        return [
            [[self._words[token] for token in gap] for gap in by_text[at].tolist()]
            for at in np.argsort(order)
        ]

    def _encode_around_mask(self, texts: list[str]) -> Encoded:
        """Cut a long text on both sides, so that its gap stays in the window."""
        rows, room = [], self.tokens.limit - 2
        for first, *body, last in self.tokenizer(
            list(map(without_surrogates, texts)), verbose=False
        )["input_ids"]:
            start = max(0, body.index(self.tokenizer.mask_token_id) - room // 2)
            rows.append([first, *body[start : start + room], last])
        return Encoded.of(input_ids=rows)


class CausalScorer(_Network):
    auto_class = "AutoModelForCausalLM"

    def __init__(self, name: str, revision: str | None, device_name: str) -> None:
        super().__init__(name, revision, device_name)
        begin, end = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id
        for layer in list(self.network.modules()):
            if isinstance(getattr(layer, "act", None), NewGELUActivation):
                layer.act = torch.nn.GELU("tanh")  # the same function, in one kernel
        self._start: int = end if begin is None else begin
        self._single_token = lru_cache(maxsize=100_000)(self._find_single_token)
        # Padding on the right can't reach earlier tokens. A batch is small because each of its
        # tokens has a row of logits as long as the vocabulary.
        self._reader = Batcher(self.network.device, pad_id=self._start, share=0.1)

    def log_probabilities(self, texts: list[str]) -> list[float]:
        """Score texts as a tree of tokens, in which a shared beginning is computed once."""
        encoded = self._encode(texts)["input_ids"]
        paths = [(self._start, *ids[1 - self.tokens.limit :]) for ids in encoded]
        totals: dict[tuple[int, ...], float] = {}
        tree = _Tree()
        for path in sorted(set(paths)):
            tree.add(path)
            if len(tree.tokens) >= _NODES_PER_PASS:
                totals.update(self._score(tree))
                tree = _Tree()
        totals.update(self._score(tree))
        return [totals[path] for path in paths]

    def read(self, passages: list[Passage]) -> list[Floats]:
        """Return the log-probability of each word and its alternatives, from one pass a text."""
        encoded = self._encode([text for text, _ in passages], return_offsets_mapping=True)
        room = self.tokens.limit - 1
        rows = zip(passages, encoded["input_ids"], encoded["offset_mapping"], strict=True)
        wanted = [self._wanted(*passage, ids[:room], spans[:room]) for passage, ids, spans in rows]
        counts, flat = lengths_of(wanted), np.concatenate(wanted)
        firsts = bounds_of(counts)[:-1]

        def forward(inputs: Inputs, places: Ints) -> torch.Tensor:
            positions, tokens, _ = flat[ranges(firsts[places], counts[places])].T
            cells = np.stack([np.repeat(np.arange(len(places)), counts[places]), positions, tokens])
            row, position, token = torch.from_numpy(cells).to(self._reader.device)
            logits = self.network(**inputs, use_cache=False).logits
            return logits[row, position, token] - logits.logsumexp(-1)[row, position]

        texts = Encoded.of(input_ids=[[self._start, *ids[:room]] for ids in encoded["input_ids"]])
        order, outputs = self._reader.run_sorted(texts, forward)
        found = np.empty(len(flat))
        found[ranges(firsts[order], counts[order])] = outputs
        values = []
        for (_, words), asked, row in zip(
            passages, wanted, np.split(found, firsts[1:]), strict=True
        ):
            size, slots = sum(1 + len(alternatives) for _, alternatives in words), asked[:, 2]
            sums = np.bincount(slots, row, size)
            values.append(np.where(np.bincount(slots, minlength=size), sums, np.nan))
        return values

    def _wanted(
        self,
        text: str,
        words: Sequence[tuple[Word, Sequence[str]]],
        ids: list[int],
        spans: list[tuple[int, int]],
    ) -> Ints:
        """List each token whose probability is wanted: its place, its id, and the sum it joins."""
        starts, ends = [start for start, _ in spans], [end for _, end in spans]
        wanted, slot = [], 0
        for word, alternatives in words:
            first, last = bisect_right(ends, word.start), bisect_left(starts, word.end)
            wanted += [(at, ids[at], slot) for at in range(first, last)]
            space = " " if word.start and text[word.start - 1] == " " else ""
            for offset, alternative in enumerate(alternatives, start=1):
                if first < last and (token := self._single_token(space + alternative)) is not None:
                    wanted.append((first, token, slot + offset))
            slot += 1 + len(alternatives)
        return np.array(wanted, dtype=np.int64).reshape(-1, 3)

    def _encode(self, texts: list[str], **options: bool) -> Any:
        texts = list(map(without_surrogates, texts))
        return self.tokenizer(texts, add_special_tokens=False, verbose=False, **options)

    def _find_single_token(self, text: str) -> int | None:
        [ids] = self._encode([text])["input_ids"]
        return ids[0] if len(ids) == 1 else None

    @torch.inference_mode()
    def _score(self, tree: _Tree) -> dict[tuple[int, ...], float]:
        if not tree.tokens:
            return dict.fromkeys(tree.paths, 0.0)
        device = self.network.device
        sees = np.eye(len(tree.tokens), dtype=bool)
        for node, parent in enumerate(tree.parents):
            if parent >= 0:
                sees[node] |= sees[parent]
        mask = torch.from_numpy(np.where(sees, 0, -1e30).astype(np.float32))
        with stated_precision(device):
            logits = self.network(
                input_ids=torch.tensor([tree.tokens], device=device),
                position_ids=torch.from_numpy(sees.sum(1) - 1).to(device)[None],
                attention_mask=mask.to(device)[None, None],
                use_cache=False,
            ).logits[0]
        # The whole table is too large to copy back.
        nodes = [node for nodes in tree.paths.values() for node in nodes]
        following = [token for path in tree.paths for token in path[1:]]
        steps = logits.log_softmax(-1)[nodes, following].cpu().numpy()
        rows = np.split(steps, np.cumsum(lengths_of(tree.paths.values()))[:-1])
        return {
            path: float(row.sum(dtype=float)) for path, row in zip(tree.paths, rows, strict=True)
        }


class _Tree:
    """Token sequences merged by prefix. A last token predicts nothing, so it gets no node."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.paths: dict[tuple[int, ...], list[int]] = {}
        self._children: dict[tuple[int, int], int] = {}

    def add(self, path: tuple[int, ...]) -> None:
        nodes, parent = [], -1
        for token in path[:-1]:
            if (parent, token) not in self._children:
                self._children[parent, token] = len(self.tokens)
                self.tokens.append(token)
                self.parents.append(parent)
            parent = self._children[parent, token]
            nodes.append(parent)
        self.paths[path] = nodes
