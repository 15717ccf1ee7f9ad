"""The fourth step: from rows of signals to scores, by how each is spread among honest texts.

A signal counts by its surprise among the honest texts that are its peers.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skadvtext.detectors import Tail
from skadvtext.guard._kinds import HonestKinds
from skadvtext.guard._signals import SIGNALS, Row
from skadvtext.models import Floats
from skadvtext.repair import LAYER_KINDS

# Texts are of like length if they are in the same one of so many bands, each of so many texts.
_MOST_BANDS, _FEWEST_IN_A_BAND = 8, 200
# All honest texts together weigh as much as so many of a text's own peers.
_PEERS_BORROWED = 20
# A text longer than this share of the honest ones has had more chances than they show.
_USUAL_LENGTHS = 0.95
# What fewer of the honest texts than this reach is rare, if there are enough of them to tell.
_RARE = 0.01
# The group of the disguised texts, beside the bands.
_DISGUISED = -1


class Rows(NamedTuple):
    """Many rows, as arrays."""

    signals: Floats
    log_lengths: Floats
    #: Whether words are disguised. A layer doesn't count, or it would make a repair look usual.
    is_disguised: NDArray[np.bool_]
    kinds: NDArray[np.object_]

    @classmethod
    def of(cls, rows: Sequence[Row], n_signals: int) -> Rows:
        return cls(
            np.reshape([row.signals for row in rows], (len(rows), n_signals)),
            np.log([max(row.n_words, 1) for row in rows]),
            np.array([bool(row.disguises.difference(LAYER_KINDS)) for row in rows], dtype=bool),
            np.array([row.kinds for row in rows], dtype=object),
        )

    def take(self, which: Any) -> Rows:
        return Rows(*(column[which] for column in self))


@dataclass(frozen=True, eq=False)
class Judge:
    """The signals of a site's honest texts. No text is in it."""

    names: tuple[str, ...]
    signals: Floats
    log_lengths: Floats
    is_disguised: NDArray[np.bool_]
    #: How much each text counts, from 0 to 1.
    honesty: Floats
    #: For each signal that goes by kind.
    kinds: Mapping[str, HonestKinds] | None = None

    @classmethod
    def of(cls, names: Sequence[str], rows: Rows, honesty: Floats) -> Judge:
        rows, honesty = rows.take(honesty > 0), honesty[honesty > 0]
        kinds = {
            name: HonestKinds.of([row.get(name, {}) for row in rows.kinds], honesty)
            for name in compress(names, stand_alone(names))
        }
        return cls(tuple(names), *rows[:3], honesty, kinds)

    def surprises(self, rows: Rows) -> Floats:
        log_shares = np.zeros(rows.signals.shape)
        if not len(self.honesty):
            return log_shares
        for column, (everyone, by_group) in enumerate(self._tails):
            values, own = np.nan_to_num(rows.signals[:, column]), log_shares[:, column]
            own[:] = -everyone.surprise(values) if everyone.count else 0
            groups = self._groups(column, rows.log_lengths, rows.is_disguised)
            for group in by_group.keys() & set(groups.tolist()):
                peers, inside = by_group[group], groups == group
                borrowed = own[inside] + np.log(_PEERS_BORROWED)
                reached = np.logaddexp(peers.log_count(values[inside]), borrowed)
                own[inside] = reached - np.log(peers.count + _PEERS_BORROWED)
        log_shares[np.isnan(rows.signals)] = -1  # as much as the average text
        more_chances = np.maximum(rows.log_lengths - self._longest_usual, 0)
        is_of_a_search = np.array([SIGNALS[name].peers != "all" for name in self.names])
        # A text longer than the honest ones is unlike them in any way, so all signals count less.
        # But once a search has found something rare in it, length counts against the search alone.
        is_found = (log_shares[:, is_of_a_search] < np.log(_RARE)).any(axis=1, keepdims=True)
        is_found &= len(self.honesty) >= _FEWEST_IN_A_BAND
        surprises = np.maximum(
            -log_shares - more_chances[:, None] * (is_of_a_search | ~is_found), 0
        )
        for name, honest in (self.kinds or {}).items():
            for at in np.flatnonzero(rows.kinds):
                found = honest.surprise(rows.kinds[at].get(name, {}), more_chances[at])
                surprises[at, self.names.index(name)] = found
        # Rounded, so that texts with equal signals tie, whoever their peers are.
        return surprises.round(6) + 0.0

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    def _groups(self, column: int, log_lengths: Floats, is_disguised: Any) -> NDArray[np.intp]:
        bands = np.searchsorted(self._band_edges, log_lengths)
        by_disguise = SIGNALS[self.names[column]].peers == "length and disguise"
        return np.where(is_disguised, _DISGUISED, bands) if by_disguise else bands

    @cached_property
    def _band_edges(self) -> Floats:
        n_bands = min(_MOST_BANDS, len(self.honesty) // _FEWEST_IN_A_BAND)
        return np.unique(np.quantile(self.log_lengths, np.arange(1, n_bands) / max(n_bands, 1)))

    @cached_property
    def _longest_usual(self) -> float:
        return float(np.quantile(self.log_lengths, _USUAL_LENGTHS, method="higher"))

    @cached_property
    def _tails(self) -> list[tuple[Tail, dict[int, Tail]]]:
        tails = []
        for column, values in enumerate(self.signals.T):
            groups = self._groups(column, self.log_lengths, self.is_disguised)
            has_peers = SIGNALS[self.names[column]].peers != "all" and len(set(values)) > 1
            by_group = {
                group: Tail(values[groups == group], self.honesty[groups == group])
                for group in (np.unique(groups).tolist() if has_peers else ())
            }
            tails.append((Tail(values, self.honesty), by_group))
        return tails


def stand_alone(names: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([SIGNALS[name].peers == "kind" for name in names])


def weighed(names: Sequence[str], surprises: Floats, weights: Floats) -> Floats:
    """Return what each signal adds. One that stands alone adds what the others fall short of it."""
    parts, is_alone = surprises * weights, stand_alone(names)
    others = parts[:, ~is_alone].sum(axis=1, keepdims=True)
    parts[:, is_alone] = np.maximum(parts[:, is_alone] - others, 0)
    return parts


def usual_weights(names: Sequence[str]) -> Floats:
    return np.array([SIGNALS[name].weight for name in names], dtype=float)
