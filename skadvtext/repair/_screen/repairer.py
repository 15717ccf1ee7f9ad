"""Read only the disguises that could matter to one target."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import regex

from skadvtext._utils.repairs import Repair, apply_repairs, best_apart
from skadvtext.perturb import match_case, synonyms
from skadvtext.repair._disguise import DisguiseRepairer
from skadvtext.repair._failures import fails_alone
from skadvtext.repair._habits import is_deliberate
from skadvtext.repair._reader import Step
from skadvtext.repair._screen.index import Index
from skadvtext.repair._screen.screen import Screen, Sighting
from skadvtext.repair._screen.tokens import Judge
from skadvtext.repair._terms import terms
from skadvtext.repair._words import Tangles

# The log-probability of a word that no list has.
_UNLISTED = -18.7
# Any long text has two guesses, and reading all its rare words would take most of its time.
_LONGEST_READ_WHOLE = 250
# Alone, such a token is taken for a code.
_MAY_BE_LEET = re.compile(r"[^\W\d_]{2}\d")
# Emoji between two telling words may break a phrase, but people decorate so too.
_PICTURES = regex.compile(r"(?:[\p{Extended_Pictographic}\ufe0f] ?|:[a-z_]{2,30}+: ?){1,6}+(\w++)")
_WORD_BEFORE = regex.compile(r"(?r)(\w++) ?")
_BROKEN_PHRASE = 3.0


@dataclass(frozen=True)
class ScreenedRepairer(DisguiseRepairer):
    """Guess at telling words and at deliberate disguises, and prefer the telling word."""

    #: The words that move the target towards a protected label.
    telling: frozenset[str] = field(default=frozenset(), kw_only=True, repr=False)
    #: What a guess gains, in nats, for being one of them.
    preference: float = field(default=0.0, kw_only=True, repr=False)
    #: Two guesses this plausible have the whole text read, since the screen may have missed others.
    cause: float = field(default=-math.inf, kw_only=True, repr=False)
    #: The plausibility from which a word is taken for a telling word's synonym.
    rare_synonym: float = field(default=math.inf, kw_only=True, repr=False)
    #: With False, every text is read whole.
    screens: bool = field(default=True, kw_only=True, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        caches, state = ("_screen", "_tangles", "_synonyms"), super().__getstate__()
        return {name: value for name, value in state.items() if name not in caches}

    @fails_alone
    def propose(self, text: str) -> Iterator[Repair]:
        yield from self._disguises(text)
        for gap in _PICTURES.finditer(text) if ":" in text or not text.isascii() else ():
            before = gap[1].lower() in self.telling and _WORD_BEFORE.match(text, 0, gap.start())
            if before and before[1].lower() in self.telling:
                yield Repair(before.end(1), gap.start(1), " ", _BROKEN_PHRASE, "spaced")

    def _disguises(self, text: str) -> Iterator[Repair]:
        if not self.screens:
            guesses = list(self._read_whole(text))
        elif seen := self._screen(text):
            guesses = list(self._read(seen, text))
        elif contacts := self._reader.contacts(text):
            return filter(self._matters, self._preferring(contacts, text))
        else:
            return iter(())
        dug = list(self._tangles.guesses(text, guesses)) if "run_together" in self.tricks else []
        return iter(guesses + dug)

    def _read(self, seen: Sighting, text: str) -> Iterator[Repair]:
        if seen.is_foreign and self._reader.needs_all_of(text):
            return self._read_whole(text, self._after_fold)
        guesses = self._preferring(self._sighted(seen, text) + self._reader.contacts(text), text)
        if self._has_cause(guesses, text):
            return self._read_whole(text)
        return iter(_unbeaten([one for one in guesses if self._matters(one)], guesses))

    def _after_fold(self, text: str) -> list[Repair]:
        """Screen what the fold has left, since one styled word is no cause to read all others."""
        if not (seen := self._screen(text)):
            return []
        guesses = self._sighted(seen, text)
        is_whole = self._has_cause(self._preferring(guesses, text), text)
        return self._reader.words.propose(text) if is_whole else guesses

    def _sighted(self, seen: Sighting, text: str) -> list[Repair]:
        guesses = self._reader.words.propose(seen.worth_reading) if seen.worth_reading else []
        for start, end in seen.rare_words:
            for meant, plausibility in self._synonyms.get((word := text[start:end]).lower(), ()):
                guesses.append(Repair(start, end, match_case(meant, word), plausibility, "synonym"))
        return guesses

    def _has_cause(self, guesses: list[Repair], text: str) -> bool:
        """Return whether the screen found so much that it may have missed more."""
        plain = best_apart(g for g in guesses if g.plausibility > self.cause and self._matters(g))
        has_cause = len(plain) > 1 or (plain and _MAY_BE_LEET.search(apply_repairs(text, plain)))
        return bool(has_cause) and len(text) <= _LONGEST_READ_WHOLE

    def _read_whole(self, text: str, read_words: Step | None = None) -> Iterator[Repair]:
        guesses = self._preferring(self._reader.propose(text, read_words), text)
        return (one for one in guesses if one.plausibility > 0 or self._matters(one))

    def _preferring(self, guesses: list[Repair], text: str) -> list[Repair]:
        return [
            guess._replace(plausibility=guess.plausibility + self.preference)
            if guess.kind != "synonym" and self._reveals(guess, text)
            else guess
            for guess in guesses
        ]

    def _reveals(self, guess: Repair, text: str) -> bool:
        found = self.telling.intersection(terms(guess.replacement))
        return bool(found and found.difference(terms(text[guess.start : guess.end])))

    def _matters(self, guess: Repair) -> bool:
        is_plain = guess.plausibility > (0 if is_deliberate(guess) else self.cause)
        return is_plain or not self.telling.isdisjoint(terms(guess.replacement))

    @property
    def _own_words(self) -> frozenset[str]:
        return super()._own_words | self.telling

    @cached_property
    def _screen(self) -> Screen:
        index = Index(self._reader.words, self.telling)
        return Screen(Judge(index, self._tangles, self._synonyms))

    @cached_property
    def _tangles(self) -> Tangles:
        return Tangles(self._reader.words, self._reader.fold, self.telling)

    @cached_property
    def _synonyms(self) -> dict[str, list[tuple[str, float]]]:
        """Return the telling words that each rare English word is a synonym of."""
        known, found, own = self._reader.lexicon.known, defaultdict(list), self._own_words
        for word in sorted(self.telling & known.keys()) if "en" in self.language else ():
            others = {one.lower() for one in synonyms(word)}
            for other in others - own:
                rarer = known[word] - known.get(other, _UNLISTED)
                if (plausibility := rarer - math.log(len(others) + 1)) > self.rare_synonym:
                    found[other].append((word, plausibility))
        return dict(found)


def _unbeaten(kept: Sequence[Repair], guesses: Sequence[Repair]) -> list[Repair]:
    """Drop a guess where a harmless one at the same span is likelier."""
    best = {
        guess[:2]: guess.plausibility
        for guess in sorted(set(guesses) - set(kept), key=lambda one: one.plausibility)
    }
    return [one for one in kept if one.plausibility >= best.get(one[:2], one.plausibility)]
