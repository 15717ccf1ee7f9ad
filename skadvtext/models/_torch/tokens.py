"""Turn texts into token ids within a model's window."""

from __future__ import annotations

import copy
import re
from bisect import bisect_right
from typing import Any

from cachetools import LRUCache

from skadvtext._utils.pairs import Side
from skadvtext._utils.seeds import digest
from skadvtext.models._torch.adapters import n_virtual_tokens, stock_network

Encoding = dict[str, list[int]]

_SURROGATE = re.compile("[\ud800-\udfff]")
_WINDOW_IF_UNLIMITED = 512
# Cutting a text may change the tokens of the word at the cut, so keep this many more.
_SPARE_TOKENS = 128
_CHARACTERS_PER_TOKEN, _WINDOWS_KEPT = 8, 10_000


class Tokens:
    """A private copy of a tokenizer, which never reads much more text than the model can."""

    def __init__(
        self,
        tokenizer: Any,
        network: Any,
        max_length: int | None = None,
        truncation: str = "longest_first",
        reserved: int = 0,
    ) -> None:
        """`reserved` is how many more tokens than its usual special ones stand beside a text."""
        self.tokenizer = copy.deepcopy(tokenizer)
        self.limit = _smallest_limit(tokenizer, network, max_length)
        self._room = self.limit - reserved - tokenizer.num_special_tokens_to_add()
        self._room_for_two = self.limit - reserved - tokenizer.num_special_tokens_to_add(pair=True)
        self._truncation = truncation
        self._keeps_end = tokenizer.truncation_side == "left"
        self._windows: LRUCache[tuple[bytes, int], tuple[int, int]] = LRUCache(_WINDOWS_KEPT)

    def encode(self, texts: list[Any]) -> list[Encoding]:
        """Return the unpadded inputs of each text, or each pair."""
        are_pairs = isinstance(texts[0], tuple)
        fields = zip(*texts, strict=True) if are_pairs else [texts]
        columns = self.tokenizer(
            *([self._cut(text) for text in field] for field in fields),
            truncation=self._truncation if are_pairs else True,
            max_length=self.limit,
            return_attention_mask=False,
        )
        names = list(columns)
        rows = [dict(zip(names, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return [row if row["input_ids"] else self._empty(names) for row in rows]

    def window(self, text: str) -> tuple[int, int]:
        """Return the span of `text` that the model reads."""
        room = self._room_beside(text) if isinstance(text, Side) else self._room
        if len(text) < room and text.isascii():
            return 0, len(text)
        if (key := (digest(text), room)) not in self._windows:
            self._windows[key] = self._find_window(text, room) if room > 0 else (0, 0)
        return self._windows[key]

    def _room_beside(self, side: Side) -> int:
        """Return how many tokens the tokenizer's truncation leaves to one text of a pair."""
        room = self._room_for_two
        is_short = sum(map(len, side.pair)) < room and all(map(str.isascii, side.pair))
        if is_short or self._truncation == ("only_second", "only_first")[side.field]:
            return room
        own, other = (self._count(self._cut(text)) for text in (side, side.other))
        if self._truncation != "longest_first":
            return room - other
        # Where both are cut, the odd token goes to the longer, or else to the second.
        return max(room - other, (room + (own + side.field > other)) // 2)

    def _find_window(self, text: str, room: int) -> tuple[int, int]:
        piece = self._cut(text)
        if self._count(piece) <= room:
            return 0, len(text)
        if self.tokenizer.is_fast:
            offsets = self._plain(piece, return_offsets_mapping=True)["offset_mapping"]
            left, right = offsets[-room][0], offsets[room - 1][1]
            size = len(piece) - left if self._keeps_end else right
        else:
            sizes = range(1, len(piece))
            size = bisect_right(sizes, room, key=lambda n: self._count(self._keep(piece, n)))
        return (len(text) - size, len(text)) if self._keeps_end else (0, size)

    def _cut(self, text: str) -> str:
        """Drop text far beyond the window: tokenizers read all of it before they truncate."""
        enough = self.limit + _SPARE_TOKENS
        size = enough * _CHARACTERS_PER_TOKEN
        while size < len(text) and self._count(self._keep(text, size)) < enough:
            size *= 4
        return self._keep(text, size)

    def _keep(self, text: str, size: int) -> str:
        return without_surrogates(text[-size:] if self._keeps_end else text[:size])

    def _count(self, text: str) -> int:
        return len(self._plain(text)["input_ids"])

    def _plain(self, text: str, **options: bool) -> Any:
        return self.tokenizer(text, add_special_tokens=False, verbose=False, **options)

    def _empty(self, names: list[str]) -> Encoding:
        """Stand in for a text with no token at all, which GPT-2 can't run."""
        specials = (getattr(self.tokenizer, f"{kind}_token_id") for kind in ("bos", "eos", "unk"))
        token = next((token for token in specials if token is not None), 0)
        return {name: [token if name == "input_ids" else 0] for name in names}


def without_surrogates(text: str) -> str:
    """Replace lone surrogates, one of which makes a tokenizer refuse its whole batch."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _smallest_limit(tokenizer: Any, network: Any, max_length: int | None) -> int:
    positions = getattr(network.config, "max_position_embeddings", None)
    embeddings = getattr(stock_network(network).base_model, "embeddings", None)
    padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    if positions and padding is not None:
        positions -= padding + 1  # RoBERTa and its kin count positions from after the padding
    prompt = n_virtual_tokens(network)
    limits = (tokenizer.model_max_length, positions and positions - prompt, max_length)
    valid = (int(limit) for limit in limits if limit is not None and 0 < limit < 10**9)
    return min(valid, default=_WINDOW_IF_UNLIMITED)
