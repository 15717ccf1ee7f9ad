"""For the corrector: read a text with its rare words in their common forms, whatever its score.

A search for synonyms can keep the score down, but it can't keep a rare word from being replaced.
No one choice of common forms is often right, so the target's answers to a few are averaged.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from skadvtext._utils.pairs import field_of, like
from skadvtext.detectors import Rewrite
from skadvtext.models import Floats, Model
from skadvtext.repair import Repair, Swap, SynonymRepairer, apply_repairs, best_apart, content_words
from skadvtext.text import Word


class _Taste(NamedTuple):
    """How one reading chooses. A word's effect is how far it moves the target when it is alone."""

    least: float
    per_rarity: float = 1.0
    per_effect: float = 0.0
    for_no_effect: float = 0.0

    def odds(self, swap: Swap, effects: Mapping[str, float]) -> float:
        odds = self.per_rarity * swap.rarer + swap.log_chance
        if not self.per_effect:
            return odds
        # Attackers replace the words that matter, by some that the target may never have seen.
        old, new = effects[swap.origin], effects[swap.word.text.lower()]
        odds += self.per_effect * math.log((1 + old) / (1 + new))
        return odds + self.for_no_effect * (new == 0)


# Chosen on validation rows. The first needs no query for single words.
_TASTES = [_Taste(-0.5), _Taste(1.0, 0.5, 1.5, 2.0), _Taste(1.0, 1.0, 2.0)]


def rewrites(
    texts: list[str], repairer: SynonymRepairer, model: Model, margin_scale: float, is_cheap: bool
) -> list[Rewrite]:
    """Only a cheap target is asked about single words, of which a text may need hundreds.

    In a pair a word has no effect of its own, apart from the other text.
    """
    swaps = [[one for one in repairer.swaps(text) if _is_content(one)] for text in texts]
    tastes, effects = _TASTES[:1], dict[str, float]()
    if is_cheap and field_of(texts[0]) is None:
        words = {w for some in swaps for one in some for w in (one.origin, one.word.text.lower())}
        tastes, effects = _TASTES, _effects(sorted(words), model, margin_scale)
    readings = [[best_apart(_chosen(some, one, effects)) for one in tastes] for some in swaps]
    asked = [
        like(t, apply_repairs(t, r))
        for t, own in zip(texts, readings, strict=True)
        for r in [[], *own]
    ]
    logits = model.logits(asked).reshape(len(texts), len(tastes) + 1, -1)
    return [_verdict(*pair, model, margin_scale) for pair in zip(readings, logits, strict=True)]


def _is_content(swap: Swap) -> bool:
    return bool(content_words([Word(swap.origin, 0, 0)]))


def _effects(words: list[str], model: Model, margin_scale: float) -> dict[str, float]:
    logits = model.logits(["", *words])
    spreads = margin_scale * np.ptp(logits[1:] - logits[0], axis=1)
    return dict(zip(words, spreads.round(3).tolist(), strict=True))


def _chosen(swaps: Sequence[Swap], taste: _Taste, effects: Mapping[str, float]) -> Iterator[Repair]:
    for _, own in groupby(swaps, lambda swap: swap.word):
        odds, best = max((taste.odds(swap, effects), swap) for swap in own)
        if odds > taste.least:
            yield best.repair()


def _verdict(
    readings: list[list[Repair]], logits: Floats, model: Model, margin_scale: float
) -> Rewrite:
    """The first row of `logits` is that of the text as it came."""
    own, mean = int(logits[0].argmax()), logits[1:].mean(axis=0)
    rival = int(mean.argmax())
    best = int((logits[1:, rival] - logits[1:, own]).argmax())
    label, new = model.labels_of(logits[[0, best + 1]])
    if rival == own:
        return Rewrite([], label, -math.inf)
    return Rewrite(readings[best], new, round(margin_scale * float(mean[rival] - mean[own]), 3))
