"""How rare some evidence is among honest texts, kind by kind.

Portuguese slang stretches rude words all day, and never hides a paragraph. So each kind is compared
with itself, and one that honest texts show takes nothing from the others.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from skadvtext.models import Floats

#: How strongly a text shows each kind.
Kinds = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class HonestKinds:
    n_honest: float
    #: For each kind, two rows: its strength in the texts that show it, and their honesty.
    shown: Mapping[str, Floats]

    @classmethod
    def of(cls, texts: Sequence[Kinds], honesty: Floats) -> HonestKinds:
        shown = defaultdict(list)
        for kinds, share in zip(texts, honesty.tolist(), strict=True):
            for kind, strength in kinds.items():
                shown[kind].append((strength, share))
        return cls(float(honesty.sum()), {kind: np.array(shown[kind]).T for kind in sorted(shown)})

    def surprise(self, kinds: Kinds, more_chances: float) -> float:
        """The kinds add up, so another one never helps."""
        return sum(max(self._of_one(*one) - more_chances, 0) for one in sorted(kinds.items()))

    def _of_one(self, kind: str, strength: float) -> float:
        if kind not in self.shown:
            return strength
        strengths, honesty = self.shown[kind]
        log_count = np.logaddexp.reduce(np.log(honesty) + np.minimum(strengths - strength, 0))
        return float(-np.logaddexp(log_count - np.log(self.n_honest), -strength))
