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

Ints = NDArray[Any]

# Saved weights mean nothing under other values of these.
_BITS, _MULTIPLIER = 18, np.uint32(0x9E3779B1)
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
        weights, squares = self._tables
        sums, norms, sizes = np.zeros((3, len(texts)))
        for rows, hashes in _n_grams(texts):
            sums += np.bincount(rows, weights[hashes], len(texts))
            norms += np.bincount(rows, squares[hashes], len(texts))
            sizes += np.bincount(rows, minlength=len(texts))
        return sums / _length(norms, sizes, self.usual_size) + self.intercept

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_tables"}

    @cached_property
    def _tables(self) -> tuple[Floats, Floats]:
        weights, rarities = np.zeros(2**_BITS), np.full(2**_BITS, self.unseen)
        weights[self.hashes], rarities[self.hashes] = self.weights, self.rarities
        return weights * rarities, rarities**2


def count_n_grams(texts: Sequence[str]) -> sparse.csr_array:
    def block(some: Sequence[str]) -> sparse.csr_array:
        rows, hashes = map(np.concatenate, zip(*_n_grams(some), strict=True))
        places = rows.astype(np.int32), hashes.astype(np.int32)
        return sparse.csr_array((np.ones(len(rows), np.float32), places), (len(some), 2**_BITS))

    starts = range(0, len(texts), _TEXTS_AT_ONCE)
    return sparse.vstack([block(texts[at : at + _TEXTS_AT_ONCE]) for at in starts], format="csr")


def fit_resemblance(
    counts: sparse.csr_array, is_blocked: NDArray[np.bool_], importance: Floats, strength: float
) -> Resemblance:
    n_texts = np.bincount(counts.indices, minlength=2**_BITS)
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


def _n_grams(texts: Sequence[str]) -> Iterator[tuple[Ints, Ints]]:
    """Yield, for each view and order, the row and the hash of every n-gram."""
    starts = [f" {text[:_MOST_CHARACTERS]} " for text in texts]
    points = np.frombuffer("".join(starts).encode("utf-32-le", "surrogatepass"), "<u4")
    owners = np.repeat(np.arange(len(starts)), list(map(len, starts)))
    for view, symbols in enumerate(_symbols(points)):
        rows, symbols = owners[symbols > 0], symbols[symbols > 0]
        hashes = np.full(len(symbols), view, np.uint32)
        for n in range(1, max(_ORDERS[view]) + 1):
            later = symbols[n - 1 :]
            hashes = (hashes[: len(later)] + later) * _MULTIPLIER
            if n in _ORDERS[view]:
                is_inside = rows[: len(later)] == rows[n - 1 :]
                yield rows[n - 1 :][is_inside], (hashes[is_inside] >> (32 - _BITS)).astype(np.intp)


@cache
def _symbol_tables() -> NDArray[np.uint32]:
    return np.zeros((2, 0x110000), np.uint32)


def _symbols(points: Ints) -> list[Ints]:
    """Return each character's symbol in both views; 0 where a view leaves it out."""
    tables = _symbol_tables()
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
