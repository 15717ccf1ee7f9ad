"""All that a guard keeps of the traffic that it was fitted on. No message is in it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from skadvtext._utils.pairs import Side
from skadvtext._utils.seeds import digest
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.detectors._tamper.traffic.resemblance import Resemblance
from skadvtext.repair import terms
from skadvtext.text import normalized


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

    def likeness(
        self, texts: Iterable[str], unknown: float, settings: Settings
    ) -> dict[str, float]:
        """Return each text's resemblance, which is nearer to `unknown` the less was blocked."""
        found = dict.fromkeys(texts, unknown)
        if self.resemblance is None or not found:
            return found
        trust = self.n_blocked / (self.n_blocked + settings.doubt_of_resemblance)
        values = trust * self.resemblance(list(found)) + (1 - trust) * unknown
        return dict(zip(found, values.tolist(), strict=True))

    def hopes(self, texts: Sequence[str], settings: Settings) -> list[float]:
        """Rank texts, with no query, by their telling words and their resemblance."""
        likeness = self.likeness(texts, settings.unknown_window, settings)
        return [round(likeness[text] + settings.per_pull * self._pull(text), 3) for text in texts]

    def _pull(self, text: str) -> float:
        """Most classifiers weigh a word less the more others stand beside it."""
        words = terms(text)
        pulls = map(self.telling.__getitem__, sorted(self.telling.keys() & words))
        return sum(pulls) / math.sqrt(len(words) + 1)

    def verdict(self, text: str) -> bool | None:
        return self.verdicts.get(fingerprint(text)) if self.verdicts else None


def fingerprint(text: str) -> str:
    """A text that comes back from a spreadsheet may have other spaces, or split accents."""
    if isinstance(text, Side):
        return "".join(map(fingerprint, text.pair))
    return digest(" ".join(normalized("NFC", text).split())).hex()
