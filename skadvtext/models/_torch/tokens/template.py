"""Cut spliced ids to the window, and put the special tokens around them, as a tokenizer does."""

from __future__ import annotations

from typing import Any

import numpy as np

from skadvtext._utils.ragged import Bools, Ints, bounds_of, ranges
from skadvtext.models._torch.tokens.encoded import Encoded


class Template:
    """Where a tokenizer puts the one or two texts of an input, learned from an example."""

    def __init__(self, tokenizer: Any, n_fields: int, limit: int, truncation: str) -> None:
        example = tokenizer(*["a"] * n_fields)
        ids, fields = example["input_ids"], example.sequence_ids()
        types = example.get("token_type_ids", [0] * len(ids))
        # A slot is a special token, or all the tokens of a text.
        slots = [at for at, one in enumerate(fields) if one is None or fields.index(one) == at]
        self._ids, self._types = np.array([ids, types], np.intc)[:, slots]
        self._text_slots = [at for at, slot in enumerate(slots) if fields[slot] is not None]
        self._room = limit - fields.count(None)
        self._keeps_end = tokenizer.truncation_side == "left"
        only = {"only_first": [True, False], "only_second": [False, True]}
        self._may_cut = only.get(truncation, [True, True]) if n_fields > 1 else [True]

    def fill(self, ids: Ints, lengths: Ints, with_types: bool) -> tuple[Encoded, Bools]:
        """Return the inputs, and which of them are as the tokenizer would make them.

        `lengths` has a column for each field. A pair in which both texts are cut is left to the
        tokenizer, whose rule for that has changed between releases.
        """
        others = lengths.sum(axis=1, keepdims=True) - lengths
        is_over = lengths + others > self._room
        is_cut = is_over & (lengths > others) & (2 * others <= self._room) & self._may_cut
        kept = np.where(is_cut, self._room - others, lengths)

        starts = np.tile(np.arange(len(self._ids)), (len(lengths), 1))
        sizes = np.ones_like(starts)
        firsts = len(self._ids) + bounds_of(lengths.ravel())[:-1].reshape(lengths.shape)
        starts[:, self._text_slots] = firsts + self._keeps_end * (lengths - kept)
        sizes[:, self._text_slots] = kept
        columns = {"input_ids": np.append(self._ids, ids)[ranges(starts.ravel(), sizes.ravel())]}
        if with_types:
            columns["token_type_ids"] = np.repeat(np.tile(self._types, len(sizes)), sizes.ravel())
        totals = sizes.sum(axis=1)
        is_right = (totals > 0) & (kept.sum(axis=1) <= self._room)
        return Encoded(columns, bounds_of(totals)[:-1], totals), is_right
