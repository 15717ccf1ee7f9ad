"""What each attack costs, how often it wins, and how much of a text it leaves."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from skadvtext.attacks import AttackSet
from skadvtext.models import language
from skadvtext.text import fields_of, split_words

_COLUMNS = ("n_attacks", "success_rate", "queries", "words_changed", "similarity")


def attack_quality(
    attack_set: AttackSet, *, encoder: Any = "sentence-transformers/all-MiniLM-L6-v2"
) -> pd.DataFrame:
    """Measure each attack of a set, so that a reader can tell a strong one from a destructive one.

    Parameters
    ----------
    attack_set : AttackSet
        For one that was made elsewhere, pass ``attack_set.against(model)``. Until then, every text
        that was changed counts as a success.
    encoder : str, path or None, default="sentence-transformers/all-MiniLM-L6-v2"
        The sentence encoder behind `similarity`. None leaves that NaN, and loads nothing.

    Returns
    -------
    DataFrame
        One row per attack. `success_rate` is a share of the originals that it was tried on and
        that the target gets right. The others are means over its `n_attacks` successes: `queries`;
        `words_changed`, the share of words that were replaced, added or dropped; and `similarity`,
        the cosine to the original. A high cosine doesn't prove that the meaning was kept: a text
        is near to its own negation, so read a sample too. What is unknown is NaN.

    Examples
    --------
    >>> attacks = AttackSet.from_pairs(["a fine old film"], ["a f1ne old film"], attack="leet")
    >>> attack_quality(attacks, encoder=None).loc["leet", "words_changed"].item()
    0.25
    """
    if not isinstance(attack_set, AttackSet):
        raise TypeError(f"Expected an AttackSet, not {type(attack_set).__name__}.")
    rows = {name or "attacks": attack_set.of_attack(name) for name in attack_set.names}
    measures = {name: _measures(one, encoder) for name, one in rows.items()}
    return pd.DataFrame.from_dict(measures, "index", columns=list(_COLUMNS)).rename_axis("attack")


def _measures(attacks: AttackSet, encoder: Any) -> list[float]:
    won = attacks.y == 1
    rows = zip(attacks.originals()[won], attacks.X[won], strict=True)
    pairs = [_changed_parts(old, new) for old, new in rows if old is not None]
    changed = [Levenshtein.normalized_distance(*map(_words, pair)) for pair in pairs]
    cosines = language.cosines(encoder, pairs) if encoder and pairs else []
    means = [
        pd.Series(one, dtype=float).mean() for one in (attacks.n_queries[won], changed, cosines)
    ]
    return [int(np.sum(won)), attacks.success_rate, *means]


def _changed_parts(old: Any, new: Any) -> tuple[str, str]:
    """A pair's untouched text would make any attack look faithful."""
    both = [(a, b) for (_, a), (_, b) in zip(fields_of(old), fields_of(new), strict=True) if a != b]
    return " ".join(a for a, _ in both), " ".join(b for _, b in both)


def _words(text: str) -> list[str]:
    return [word.text for word in split_words(text)]
