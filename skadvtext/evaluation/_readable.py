"""Estimate whether a person could still read the original in an attacked text.

An attack that destroys its message gets past any guard, and gains its sender nothing.
"""

from __future__ import annotations

from typing import Any

from rapidfuzz.fuzz import partial_ratio

from skadvtext.repair import LayerRepairer, apply_repairs, skeleton
from skadvtext.text import fields_of

# How alike, from 0 to 100, the original's letters and some stretch of the shown ones must be.
_LEAST_ALIKE = 85
_LAYERS, _FOR_PROGRAMS = LayerRepairer(), ("hidden", "encoded")


def is_readable(original: Any, attacked: Any) -> bool:
    pairs = zip(fields_of(original), fields_of(attacked), strict=True)
    return all(old == new or _shows(old, new) for (_, old), (_, new) in pairs)


def _shows(original: str, attacked: str) -> bool:
    repairs = peeled.draft.repairs if (peeled := _LAYERS.peel(attacked)) else ()
    shown = apply_repairs(attacked, (one for one in repairs if one.kind not in _FOR_PROGRAMS))
    letters = skeleton(original)
    # With fewer letters shown, the two would swap their parts.
    return partial_ratio(letters, skeleton(shown).ljust(len(letters))) >= _LEAST_ALIKE
