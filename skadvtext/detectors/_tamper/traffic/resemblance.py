"""How much a text is like those that the target blocks: a linear model of character n-grams.

It sees two things that a filter of words doesn't: the skeleton, which most disguises leave whole,
and the shape, in which a new name is like the old ones (capitals, then digits, between emoji).
scikit-learn's vectorizers take many times as long as the filter itself, so the n-grams of a whole
batch are hashed at once. Only the hashes are kept.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from skadvtext.models import Floats
from skadvtext.repair import bone
from skadvtext.text import normalized

Ints = NDArray[Any]

# Saved weights mean nothing under other values of these.
_BITS, _MULTIPLIER = 18, np.uint32(0x9E3779B1)
_NONE = 2**_BITS
_SKELETON, _SHAPE = 0, 1
_ORDERS = {_SKELETON: (3, 5), _SHAPE: (5,)}
#: No more of a text is read. A message further on is found as a window.
_MOST_CHARACTERS = 2000
_TEXTS_AT_ONCE, _FEWEST_TEXTS = 1000, 2


@dataclass(frozen=True, eq=False)
class Resemblance:
    #: The hashes that several texts had, with the weight and the rarity of each.
    hashes: Ints
    weights: Floats
    rarities: Floats
    #: The rarity of any other n-gram.
    unseen: float
    intercept: float
    #: Past this many n-grams a text is judged by their mean, so that length is no evidence.
    usual_size: float

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Return the log-odds that the target blocks texts like each of these."""
        sums, sizes = np.zeros(len(texts), complex), np.zeros(len(texts))
        for hashes, starts, counts in _n_grams(texts):
            sums += np.add.reduceat(self._table.take(hashes), starts, dtype=complex)
            sizes += counts
        return sums.real / _length(sums.imag, sizes, self.usual_size) + self.intercept

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_table"}

    @cached_property
    def _table(self) -> NDArray[np.complex64]:
        """Each hash's part of the sum and of the norm, as one number, which is fetched at once."""
        table = np.full(_NONE + 1, self.unseen**2 * 1j, np.complex64)
        table[_NONE] = 0
        table[self.hashes] = self.weights * self.rarities + self.rarities**2 * 1j
        return table


def count_n_grams(texts: Sequence[str]) -> sparse.csr_array:
    def block(some: Sequence[str]) -> sparse.csr_array:
        found = list(_n_grams(some))
        rows = [np.repeat(np.arange(len(some), dtype=np.int32), counts) for *_, counts in found]
        columns = [hashes[hashes != _NONE].astype(np.int32) for hashes, *_ in found]
        places = np.concatenate(rows), np.concatenate(columns)
        return sparse.csr_array((np.ones(len(places[0]), np.float32), places), (len(some), _NONE))

    starts = range(0, len(texts), _TEXTS_AT_ONCE)
    return sparse.vstack([block(texts[at : at + _TEXTS_AT_ONCE]) for at in starts], format="csr")


def fit_resemblance(
    counts: sparse.csr_array, is_blocked: NDArray[np.bool_], importance: Floats, strength: float
) -> Resemblance:
    n_texts = np.bincount(counts.indices, minlength=_NONE)
    rarities = np.log((1 + len(is_blocked)) / (1 + np.maximum(n_texts, 1))) + 1
    # An n-gram of one text alone would only record that text, unless a moderator chose it.
    n_texts[counts[importance > 1].indices] += _FEWEST_TEXTS
    hashes, sizes = np.flatnonzero(n_texts >= _FEWEST_TEXTS), counts.sum(axis=1)
    unseen, usual_size = float(rarities.max()), float(max(np.quantile(sizes, 0.9), 1))
    if not len(hashes):
        hashes = np.zeros(1, dtype=int)
    lengths = _length(counts @ rarities**2, sizes, usual_size)
    rows = sparse.csr_matrix(counts[:, hashes] * rarities[hashes] / lengths[:, None])
    model = LogisticRegression(C=strength, solver="liblinear", random_state=0)
    model.fit(rows, is_blocked, importance)
    intercept = float(model.intercept_[0])
    return Resemblance(hashes, model.coef_[0], rarities[hashes], unseen, intercept, usual_size)


def _length(norms: Floats, sizes: Floats, usual_size: float) -> Floats:
    return np.sqrt(np.maximum(norms, 1) * np.maximum(sizes / usual_size, 1))


def _n_grams(texts: Sequence[str]) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Yield, for each view and order: a hash for each place, where each text starts, and its count.

    The last places of a text begin no n-gram, and have the hash `_NONE`.
    """
    cut = [normalized("NFC", f" {text[:_MOST_CHARACTERS]} ") for text in texts]
    points = np.frombuffer("".join(cut).encode("utf-32-le", "surrogatepass"), "<u4")
    bounds = np.cumsum([0, *map(len, cut)])
    for view, symbols in enumerate(_symbols(points)):
        is_kept = symbols > 0
        is_kept[bounds[:-1]] = True  # so that no text is empty
        kept = np.flatnonzero(is_kept)
        edges = np.searchsorted(kept, bounds)
        starts, ends, longest = edges[:-1], edges[1:], max(_ORDERS[view])
        symbols = np.append(symbols[kept], np.zeros(longest, np.uint32))
        mixed = np.full(len(kept), view, np.uint32)
        for n in range(1, longest + 1):
            mixed = (mixed + symbols[n - 1 : n - 1 + len(kept)]) * _MULTIPLIER
            if n in _ORDERS[view]:
                hashes = (mixed >> (32 - _BITS)).astype(np.intp)
                hashes[np.maximum(ends - np.arange(1, n)[:, None], starts)] = _NONE
                yield hashes, starts, np.maximum(ends - starts - n + 1, 0)


@cache
def _symbol_tables() -> NDArray[np.uint32]:
    return np.zeros((2, 0x110000), np.uint32)


def _symbols(points: Ints) -> list[Ints]:
    """Return each character's symbol in both views; 0 where a view leaves it out."""
    tables, points = _symbol_tables(), points.astype(np.intp)
    for point in np.unique(points[tables[_SHAPE][points] == 0]).tolist():
        tables[_SKELETON, point] = zlib.crc32(bone(chr(point)).encode())
        tables[_SHAPE, point] = zlib.crc32(_shape(chr(point)).encode())
    return [table[points] for table in tables]


def _shape(character: str) -> str:
    if character.isalpha():
        return "capital" if character.isupper() else "letter"
    if character.isdigit() or character.isspace():
        return "digit" if character.isdigit() else "space"
    return "punctuation" if character.isascii() else "symbol"
