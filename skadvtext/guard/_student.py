"""The student: a linear model of character n-grams that has learned the target's labels.

It sees what a filter of words doesn't: parts of words; the skeleton, which most disguises leave
whole; and the shape, in which a new name is like the old ones (capitals, then digits, between
emoji). scikit-learn's vectorizers take many times as long as the filter itself, so the n-grams of a
whole batch are hashed at once. Only the hashes are kept.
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
#: The lengths of the n-grams in each view of a text: its skeleton, its shape and its letters.
Orders = tuple[tuple[int, ...], ...]

_ORDERS: Orders = ((3, 5), (5,), (1, 2, 4))
# Saved weights mean nothing under other values of these.
_BITS, _MULTIPLIER = 18, np.uint32(0x9E3779B1)
_N_HASHES = 2**_BITS
#: No more of a text is read. A message further on is found as a window.
MOST_CHARACTERS = 3000
# A text's place in its block and a hash fit into 32 bits together.
_TEXTS_AT_ONCE = 500
_FEWEST_TEXTS, _STRENGTH = 2, 10.0


@dataclass(frozen=True, eq=False)
class Student:
    #: The hashes that several texts had, with the weight and the rarity of each.
    hashes: Ints
    weights: Floats
    rarities: Floats
    #: The rarity of any other n-gram.
    unseen: float
    intercept: float
    orders: Orders = _ORDERS

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Return the log-odds that the target blocks texts like each of these."""
        blocks = [block @ self._table for block in _blocks(texts, self.orders)]
        sums, norms = np.concatenate([np.empty((0, 2)), *blocks]).T
        return sums / np.sqrt(np.maximum(norms, 1)) + self.intercept

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_table"}

    @cached_property
    def _table(self) -> NDArray[np.float32]:
        """Each hash's part of the sum and of the norm."""
        table = np.tile(np.array([0, self.unseen**2], np.float32), (_N_HASHES, 1))
        table[self.hashes] = np.column_stack([self.weights * self.rarities, self.rarities**2])
        return table


def n_grams(texts: Sequence[str]) -> sparse.csr_array:
    """Return which n-grams each text has. How often it has them would let a long text shout."""
    return sparse.vstack(list(_blocks(texts, _ORDERS)), format="csr")


def fit_student(
    present: sparse.csr_array, is_blocked: NDArray[np.bool_], importance: Floats
) -> Student:
    n_texts = np.bincount(present.indices, minlength=_N_HASHES)
    rarities = np.log((1 + len(is_blocked)) / (1 + np.maximum(n_texts, 1))) + 1
    # An n-gram of one text alone would only record that text, unless a moderator chose it.
    n_texts[present[importance > 1].indices] += _FEWEST_TEXTS
    hashes = np.flatnonzero(n_texts >= _FEWEST_TEXTS)
    lengths = np.sqrt(np.maximum(present @ rarities**2, 1))
    rows = sparse.csr_matrix(present[:, hashes] * rarities[hashes] / lengths[:, None])
    model = LogisticRegression(C=_STRENGTH, solver="liblinear", random_state=0)
    model.fit(rows, is_blocked, importance)
    unseen, intercept = float(rarities.max()), float(model.intercept_[0])
    return Student(hashes, model.coef_[0], rarities[hashes], unseen, intercept)


def _blocks(texts: Sequence[str], orders: Orders) -> Iterator[sparse.csr_array]:
    for at in range(0, len(texts), _TEXTS_AT_ONCE):
        some = texts[at : at + _TEXTS_AT_ONCE]
        keys = np.sort(np.concatenate(list(_keys(some, orders))))
        keys = keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]
        starts = np.searchsorted(keys, np.arange(len(some) + 1, dtype=np.uint32) << _BITS)
        places = (keys & (_N_HASHES - 1)).astype(np.int32), starts.astype(np.int32)
        yield sparse.csr_array((np.ones(len(keys), np.float32), *places), (len(some), _N_HASHES))


def _keys(texts: Sequence[str], orders: Orders) -> Iterator[Ints]:
    """Yield, for each view and order, each n-gram's hash with its text's place in the high bits."""
    cut = [normalized("NFC", f" {text[:MOST_CHARACTERS]} ") for text in texts]
    points = np.frombuffer("".join(cut).encode("utf-32-le", "surrogatepass"), "<u4")
    owners = np.repeat(np.arange(len(cut), dtype=np.uint32) << _BITS, list(map(len, cut)))
    for view, (symbols, lengths) in enumerate(zip(_symbols(points), orders, strict=False)):
        symbols, owner = symbols[symbols > 0], owners[symbols > 0]
        mixed = np.full(len(symbols), view, np.uint32)
        for n in range(1, max(lengths) + 1):
            last = symbols[n - 1 :]
            mixed = (mixed[: len(last)] + last) * _MULTIPLIER
            if n in lengths:
                first = owner[: len(last)]
                yield (first | mixed >> (32 - _BITS))[first == owner[n - 1 :]]


@cache
def _symbol_tables() -> NDArray[np.uint32]:
    return np.zeros((len(_ORDERS), 0x110000), np.uint32)


def _symbols(points: Ints) -> list[Ints]:
    """Return each character's symbol in each view; 0 where a view leaves it out."""
    tables, points = _symbol_tables(), points.astype(np.intp)
    for point in np.unique(points[tables[-1][points] == 0]).tolist():
        views = (view(chr(point)) for view in (bone, _shape, _letter))
        tables[:, point] = [zlib.crc32(one.encode(errors="surrogatepass")) for one in views]
    return [table[points] for table in tables]


def _shape(character: str) -> str:
    if character.isalpha():
        return "capital" if character.isupper() else "letter"
    if character.isdigit() or character.isspace():
        return "digit" if character.isdigit() else "space"
    return "punctuation" if character.isascii() else "symbol"


def _letter(character: str) -> str:
    return " " if character.isspace() else character.lower()
