"""Know the file of `fit` again, without knowing any one of its texts.

Each text sets one bit of a table that has about two for each. Four in ten of all other texts meet a
set bit by chance, so the table can't tell whether a message was sent. A whole file shows in it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from skadvtext.guard._traffic import fingerprint

_TEXTS_PER_BYTE, _BY_CHANCE = 4, 1e-3


def sketch_of(texts: Collection[Any]) -> NDArray[np.uint8]:
    bits = np.zeros(8 * (len(texts) // _TEXTS_PER_BYTE + 1), bool)
    bits[_places(texts, len(bits))] = True
    return np.packbits(bits)


def is_mostly_in(sketch: NDArray[np.uint8], texts: Iterable[Any]) -> bool:
    """Return whether more than half of the distinct texts are in the sketch, beyond chance."""
    bits = np.unpackbits(sketch.astype(np.uint8))
    hits = bits[_places(texts, len(bits))]
    return bool(binom.sf(int(hits.sum()) - 1, len(hits), (1 + bits.mean()) / 2) < _BY_CHANCE)


def _places(texts: Iterable[Any], n_bits: int) -> list[int]:
    return [int(key, 16) % (2**61 - 1) % n_bits for key in set(map(fingerprint, texts))]
