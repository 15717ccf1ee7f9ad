"""The disguises that have a name."""

from __future__ import annotations

from collections.abc import Sequence

from skadvtext.attacks._adaptive import AdaptiveDisguise
from skadvtext.attacks._disguise import TRICK_NAMES, Disguise
from skadvtext.attacks._layers import LAYER_TRICKS

#: The names that `attack=` accepts besides `ATTACK_NAMES`: each trick, a mix of those on words,
#: the layers around a whole message, and the attack that tries mixes of all on a guard.
DISGUISE_NAMES = (*TRICK_NAMES, "disguise", *LAYER_TRICKS, "adaptive")


def get_disguise(name: str, filler: Sequence[str] = ()) -> Disguise:
    if name == "adaptive":
        return AdaptiveDisguise(filler=filler)
    return Disguise(() if name == "disguise" else name, filler=filler)
