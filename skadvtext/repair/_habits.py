"""The kinds of guess that honest writing resembles, each of which may need its own evidence.

They are the tricks, but three are divided. Where people leave out vowels all day, a swapped letter
is still rare. They stretch a short exclamation far more often than a word that tells. And two short
words often make a longer one by chance, which a row of single letters never does.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from skadvtext.repair._base import Repair

_LONGEST_EXCLAMATION = 3


def habit_of(guess: Repair, text: str) -> str:
    if guess.kind == "repeats" and len(guess.replacement) <= _LONGEST_EXCLAMATION:
        return "exclamation"
    written, meant = text[guess.start : guess.end].casefold(), guess.replacement.casefold()
    if guess.kind == "spaced" and len(written.split()) == 2:
        return "split"
    if guess.kind != "typo":
        return guess.kind
    if sorted(written) == sorted(meant):
        return "swap"
    is_inside = written[:1] == meant[:1] and written[-1:] == meant[-1:]
    return "dropped" if len(meant) == len(written) + 1 and is_inside else "typo"


def with_evidence(
    guesses: Sequence[Repair], text: str, needed: Mapping[str, float]
) -> list[Repair]:
    """Drop the guesses that lack the evidence for their habit, and worse ones at the same place."""
    if not needed:
        return list(guesses)
    kept, honest = [], set[int]()
    for guess in sorted(guesses, key=lambda one: -one.plausibility):
        places, habit = range(guess.start, guess.end), habit_of(guess, text)
        if habit in needed and guess.plausibility <= needed[habit]:
            honest.update(places)
        elif honest.isdisjoint(places):
            kept.append(guess)
    return kept
