"""Splice token ids for as long as a tokenizer is seen to give the same ones."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from skadvtext._utils.ragged import Ints
from skadvtext.models._asking.variants import Variants
from skadvtext.models._torch.tokens.chunks import ChunkTable, cuts_at_spaces
from skadvtext.models._torch.tokens.encoded import Encoded
from skadvtext.models._torch.tokens.spliced import Spliced
from skadvtext.models._torch.tokens.template import Template

_FIRST_CHECKED, _CHECKED_EVERY = 64, 200


def can_splice(tokenizer: Any) -> bool:
    """A class of the user's own may change a text before its back end gets it."""
    is_stock = type(tokenizer).__module__.startswith("transformers.")
    return is_stock and tokenizer.is_fast and cuts_at_spaces(tokenizer.backend_tokenizer)


class Splicer:
    def __init__(self, tokenizer: Any, limit: int, truncation: str, with_types: bool) -> None:
        backend = copy.deepcopy(tokenizer.backend_tokenizer)
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = getattr(tokenizer, "split_special_tokens", False)
        self._table, self._with_types, self._n_spliced = ChunkTable(backend), with_types, 0
        self._template = cache(partial(Template, tokenizer, limit=limit, truncation=truncation))

    def splice(self, texts: Sequence[Any]) -> Spliced:
        if isinstance(texts, Spliced):
            return texts
        if self._table.is_full:
            self._table = ChunkTable(self._table.backend)
        variants = texts if isinstance(texts, Variants) else Variants.unedited(texts)
        return Spliced.of(variants, self._table)

    def encode(
        self, texts: Sequence[Any], from_strings: Callable[[list[Any]], Encoded]
    ) -> Encoded | None:
        """Return the texts' inputs, or None if a sample of them differs from the tokenizer's."""
        spliced = self.splice(texts)
        ids, lengths, is_sound = spliced.layout.tokens(spliced.chosen)
        encoded, is_right = self._template(lengths.shape[1]).fill(ids, lengths, self._with_types)
        places = np.flatnonzero(is_sound & is_right)
        numbers = self._n_spliced + np.arange(len(places))
        self._n_spliced += len(places)
        sample = places[(numbers < _FIRST_CHECKED) | (numbers % _CHECKED_EVERY == 0)]
        if len(sample) and not encoded.take(sample).equals(from_strings([*spliced.take(sample)])):
            return None
        rest = np.flatnonzero(~(is_sound & is_right))
        return encoded.replaced(rest, from_strings([*spliced.take(rest)])) if len(rest) else encoded

    def count_tokens(self, texts: Sequence[str]) -> Ints:
        """Count the tokens of single texts, without special ones. -1 stands for not known."""
        spliced = self.splice(texts)
        _, lengths, is_sound = spliced.layout.tokens(spliced.chosen)
        return np.where(is_sound, lengths[:, 0], -1)
