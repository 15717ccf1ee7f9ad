"""Read only the disguises that could matter to one target."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from skadvtext.repair._base import Repair
from skadvtext.repair._disguise import DisguiseRepairer
from skadvtext.repair._habits import is_deliberate
from skadvtext.repair._screen import Screen
from skadvtext.repair._vocabulary import terms


@dataclass(frozen=True)
class ScreenedRepairer(DisguiseRepairer):
    """Guess at telling words and at deliberate disguises, and prefer the telling word."""

    #: The words that move the target towards a protected label.
    telling: frozenset[str] = field(default=frozenset(), kw_only=True, repr=False)
    #: What a guess gains, in nats, for being one of them.
    preference: float = field(default=0.0, kw_only=True, repr=False)
    #: A guess this plausible has the whole text read, since disguises seldom come alone.
    cause: float = field(default=-float("inf"), kw_only=True, repr=False)
    #: With False, every text is read whole.
    screens: bool = field(default=True, kw_only=True, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_screen"}

    def propose(self, text: str) -> Iterator[Repair]:
        if not (worth_reading := self._screen(text) if self.screens else text):
            return iter(())
        guesses = self._read(worth_reading)
        mattering = [one for one in guesses if self._matters(one)]
        if self.screens and all(one.plausibility < self.cause for one in mattering):
            return iter(_unbeaten(mattering, guesses))
        guesses = guesses if worth_reading == text else self._read(text)
        return (one for one in guesses if one.plausibility > 0 or self._matters(one))

    def is_telling(self, words: str) -> bool:
        return not self.telling.isdisjoint(terms(words))

    def _read(self, text: str) -> list[Repair]:
        return [
            guess._replace(plausibility=guess.plausibility + self.preference)
            if self._reveals(guess, text)
            else guess
            for guess in self._reader.propose(text)
        ]

    def _reveals(self, guess: Repair, text: str) -> bool:
        found = self.telling.intersection(terms(guess.replacement))
        return bool(found and found.difference(terms(text[guess.start : guess.end])))

    def _matters(self, guess: Repair) -> bool:
        return (guess.plausibility > 0 and is_deliberate(guess)) or self.is_telling(
            guess.replacement
        )

    @property
    def _own_words(self) -> frozenset[str]:
        return super()._own_words | self.telling

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self._reader.lexicon, self.telling)


def _unbeaten(kept: Sequence[Repair], guesses: Sequence[Repair]) -> list[Repair]:
    """Drop a guess where a harmless one at the same span is likelier."""
    best: Mapping[tuple[int, int], float] = {
        guess[:2]: guess.plausibility
        for guess in sorted(set(guesses) - set(kept), key=lambda one: one.plausibility)
    }
    return [one for one in kept if one.plausibility >= best.get(one[:2], one.plausibility)]
