"""Turn texts into token ids within a model's window."""

from __future__ import annotations

import copy
import inspect
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from cachetools import LRUCache

from skadvtext._utils.pairs import Side, as_asked
from skadvtext._utils.seeds import digest
from skadvtext.models._asking.rounds import RoundSize
from skadvtext.models._asking.variants import Variants, in_parts
from skadvtext.models._torch.adapters import n_virtual_tokens, stock_network
from skadvtext.models._torch.tokens.chunks import without_surrogates
from skadvtext.models._torch.tokens.encoded import Encoded
from skadvtext.models._torch.tokens.splicer import Splicer, can_splice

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
        self.input_names = ["input_ids"]
        takes = inspect.signature(stock_network(network).forward).parameters
        if "token_type_ids" in takes and "token_type_ids" in tokenizer.model_input_names:
            self.input_names.append("token_type_ids")

    @cached_property
    def splicer(self) -> Splicer | None:
        """It is None where splicing might give other ids than the tokenizer, or once it has."""
        if not can_splice(self.tokenizer):
            return None
        return Splicer(self.tokenizer, self.limit, self._truncation, len(self.input_names) > 1)

    def encode(self, texts: Sequence[Any]) -> Encoded:
        """Return the inputs of texts, pairs or variants."""
        if self.splicer and (encoded := self.splicer.encode(texts, self.encode_strings)):
            return encoded
        self.splicer = None
        return self.encode_strings(as_asked(texts))

    def encode_strings(self, texts: list[Any]) -> Encoded:
        are_pairs = isinstance(texts[0], tuple)
        fields = zip(*texts, strict=True) if are_pairs else [texts]
        columns = self.tokenizer(
            *([self._cut(text) for text in field] for field in fields),
            truncation=self._truncation if are_pairs else True,
            max_length=self.limit,
            return_attention_mask=False,
        )
        return Encoded.of(
            **{
                name: [row or self._empty(name) for row in columns[name]]
                for name in self.input_names
            }
        )

    def windows(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        """Return the span of each text that the model reads."""
        room, fitting = self._room, set[str]()
        if self.splicer:
            singles = [one for one in texts if type(one) is str and not _surely_fits(one, room)]
            for part in in_parts(Variants.unedited(singles), RoundSize().characters):
                counts = zip(part, self.splicer.count_tokens(part).tolist(), strict=True)
                fitting.update(text for text, count in counts if 0 <= count <= room)
        return [(0, len(text)) if text in fitting else self._window(text) for text in texts]

    def _window(self, text: str) -> tuple[int, int]:
        room = self._room_beside(text) if isinstance(text, Side) else self._room
        if _surely_fits(text, room):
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
        encoded = self._plain(piece, return_offsets_mapping=self.tokenizer.is_fast)
        if len(encoded["input_ids"]) <= room:
            return 0, len(text)
        if offsets := encoded.get("offset_mapping"):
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

    def _empty(self, name: str) -> list[int]:
        """Stand in for a text with no token at all, which GPT-2 can't run."""
        specials = (getattr(self.tokenizer, f"{kind}_token_id") for kind in ("bos", "eos", "unk"))
        token = next((token for token in specials if token is not None), 0)
        return [token if name == "input_ids" else 0]


def _surely_fits(text: str, room: int) -> bool:
    return len(text) < room and text.isascii()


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
