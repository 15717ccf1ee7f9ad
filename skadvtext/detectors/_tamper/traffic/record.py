"""All that a guard keeps of the traffic that it was fitted on. No message is in it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from skadvtext._utils.seeds import digest
from skadvtext.detectors._tamper.traffic.resemblance import Resemblance
from skadvtext.models import Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Traffic:
    languages: tuple[str, ...] = ()
    #: Each telling word's pull, which is 1 where it is just enough to be blocked alone.
    telling: Mapping[str, float] = field(default_factory=dict, repr=False)
    #: None where too few texts were blocked to learn it from.
    resemblance: Resemblance | None = field(default=None, repr=False)
    n_blocked: int = 0
    n_honest: int = 0
    #: How many of the honest texts show each kind of disguise.
    habits: Mapping[str, int] = field(default_factory=dict)
    #: What missed texts advertise.
    names: tuple[str, ...] = ()
    #: By a hash of each text that a moderator judged, whether it is to be stopped.
    verdicts: Mapping[str, bool] = field(default_factory=dict, repr=False)

    def rarity(self, habit: str, usual_share: float) -> float:
        """Return minus the log of the share of honest texts that show a kind of disguise."""
        return math.log((self.n_honest + 1 / usual_share) / (self.habits.get(habit, 0) + 1))

    def likeness(self, texts: Sequence[str], unknown: float, doubt: float) -> Floats:
        """Return each text's resemblance, which is nearer to `unknown` the less was blocked."""
        if self.resemblance is None or not texts:
            return np.full(len(texts), unknown)
        trust = self.n_blocked / (self.n_blocked + doubt)
        return trust * self.resemblance(texts) + (1 - trust) * unknown

    def verdict(self, text: str) -> bool | None:
        return self.verdicts.get(fingerprint(text)) if self.verdicts else None


def fingerprint(text: str) -> str:
    """A text that comes back from a spreadsheet may have lost the space around it."""
    return digest(" ".join(text.split())).hex()
