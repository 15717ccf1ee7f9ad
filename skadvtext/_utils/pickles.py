"""Let a class open its pickles from earlier releases, without knowing what they lack."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

State = dict[str, Any]
#: By the name of a class: from its state in any release to today's. `_earlier` fills it.
UPGRADES: dict[str, Callable[[State], State]] = {}


class Upgraded:
    def __setstate__(self, state: State) -> None:
        for kind in type(self).__mro__:
            if kind.__module__.startswith("skadvtext.") and kind.__name__ in UPGRADES:
                state = UPGRADES[kind.__name__](state)
        getattr(super(), "__setstate__", vars(self).update)(state)
