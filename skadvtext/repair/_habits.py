"""The kinds of guess that honest writing resembles, each of which may need its own evidence.

They are the tricks, but three are divided. Where people leave out vowels all day, a swapped letter
is still rare. They stretch a short exclamation far more often than a word that tells. And two short
words often make a longer one by chance, which a row of single letters never does.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import regex

from skadvtext._utils.repairs import Repair

_LONGEST_EXCLAMATION = 3
_STYLED = regex.compile(r"[\u1d00-\u1dbf\u2070-\u27bf\uff00-\uffef\U0001d400-\U0001f1ff]")
_STRETCHED = regex.compile(r"(\p{L})\1\1")
_DELIBERATE = (
    "invisible",
    "lookalike",
    "leet",
    "masked",
    "spaced",
    "traditional",
    "halves",
    "pinyin",
)


def is_deliberate(guess: Repair) -> bool:
    """Return whether the guess undoes what no slip of the hand explains."""
    return guess.kind in _DELIBERATE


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


def disguise_of(guess: Repair, text: str) -> str:
    """Return a guess's habit, with two kinds apart.

    Many like fonts, but nobody mixes two scripts. Many lose a space, but few stretch the words too.
    """
    if guess.kind in ("repeats", "run_together") and " " in guess.replacement:
        is_stretched = _STRETCHED.search(text, guess.start, guess.end)
        return "tangled" if is_stretched else habit_of(guess, text)
    is_styled = guess.kind == "lookalike" and _STYLED.search(text, guess.start, guess.end)
    return "font" if is_styled else habit_of(guess, text)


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
