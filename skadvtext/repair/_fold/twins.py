"""Which letters of a script a character looks like, by the tables and by Unicode's own."""

from __future__ import annotations

import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from skadvtext.repair._fold.fonts import plain_form
from skadvtext.repair._fold.pieces import proper_letters, script_of_letter
from skadvtext.repair._languages import get_script


class Twin(NamedTuple):
    letter: str
    #: Whether no reader could tell the two apart.
    is_same: bool


def twins(character: str, script: str) -> list[Twin]:
    """Return the letters of a script that a character of another looks like, closest first."""
    if listed := listed_twins(script).get(character):
        return listed
    if character in script_of_letter():
        return _with_accent(character, script)
    latin = _latin_twin(character)
    if latin is None or script == "latin":
        return [latin] if latin else []
    return [Twin(one.letter, False) for one in listed_twins(script).get(latin.letter, [])]


def closest_twin(letter: str, script: str, codes: tuple[str, ...]) -> Twin | None:
    return next(iter(proper_twins(letter, script, codes)), None)


def proper_twins(letter: str, script: str, codes: tuple[str, ...]) -> list[Twin]:
    return [twin for twin in twins(letter, script) if twin.letter in proper_letters(codes, script)]


def _with_accent(character: str, script: str) -> list[Twin]:
    bare = unicodedata.normalize("NFD", character)[0]
    return [Twin(twin.letter, False) for twin in listed_twins(script).get(bare, [])]


@cache
def listed_twins(script: str) -> dict[str, list[Twin]]:
    table, found = get_script(script), dict[str, list[Twin]]()
    for entries, is_same in ((table.same, True), (table.similar, False)):
        for letter, others in entries.items():
            for other in others:
                found.setdefault(other, []).append(Twin(letter, is_same))
    return found


@lru_cache(maxsize=20_000)
def _latin_twin(character: str) -> Twin | None:
    from confusable_homoglyphs.confusables import confusables_data

    if listed := listed_twins("latin").get(character):
        return listed[0]
    # The table sets the letters of right-to-left scripts between two marks.
    listed_there = confusables_data.get(character) or confusables_data.get(
        f"\u200e{character}\u200e", ()
    )
    similar = [plain_form(character), *(one["c"] for one in listed_there)]
    letter = next((one for one in similar if one.isascii() and one.isalpha()), "")
    if letter == "l" and not character.islower():  # Unicode files every upright stroke under l
        letter = "I"
    return Twin(letter, True) if len(letter) == 1 else None
