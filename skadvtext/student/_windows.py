"""Cut a text that is longer than the encoder reads into windows, so that none of it is unread."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

# A piece may have a few more tokens alone than it had in its text.
_SPARE_TOKENS = 4


class Window(NamedTuple):
    #: The number of its row, and where each field's piece starts in that row's text.
    row: int
    starts: tuple[int, ...]
    fields: tuple[str, ...]
    n_tokens: int

    @property
    def as_asked(self) -> Any:
        return self.fields if len(self.fields) > 1 else self.fields[0]


def windows_of(rows: Sequence[Any], encoder: Any) -> list[Window]:
    """Return the windows of texts or pairs, in order. A pair's short text is in each."""
    all_fields = [row if isinstance(row, tuple) else (row,) for row in rows]
    starts, windows = iter(encoder.token_starts([t for row in all_fields for t in row])), []
    room = encoder.room(len(all_fields[0]))
    for at, fields in enumerate(all_fields):
        own = [next(starts) for _ in fields]
        if (n_tokens := sum(map(len, own))) <= room:
            windows.append(Window(at, (0,) * len(fields), tuple(map(str, fields)), n_tokens))
            continue
        rooms = [max(room // len(own), room - n_tokens + len(one)) for one in own]
        pieces = list(map(_pieces, fields, own, rooms))
        for step in range(max(map(len, pieces))):
            firsts, texts, sizes = zip(*(one[step % len(one)] for one in pieces), strict=True)
            windows.append(Window(at, firsts, texts, sum(sizes)))
    return windows


def _pieces(text: str, token_starts: list[int], room: int) -> list[tuple[int, str, int]]:
    """Return the start, the text and the number of tokens of pieces of about equal length."""
    cuts, n = [0], len(token_starts)
    while n - cuts[-1] > room:
        left = n - cuts[-1]
        even = cuts[-1] + left // -(-left // max(room - _SPARE_TOKENS, 1))
        # Half a word would look like an edit.
        near = range(even, (cuts[-1] + even) // 2, -1)
        cuts.append(next((at for at in near if _parts_words(text, token_starts[at])), even))
    bounds = [0, *(token_starts[at] for at in cuts[1:]), len(text)]
    sizes = np.diff([*cuts, n]).tolist()
    return [(at, text[at:end], n) for at, end, n in zip(bounds, bounds[1:], sizes, strict=False)]


def _parts_words(text: str, at: int) -> bool:
    return any(map(str.isspace, text[max(at - 1, 0) : at + 1]))
