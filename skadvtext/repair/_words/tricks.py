"""The ways to hide a word.

A trick yields what the characters at one place may stand for, by the tables of the scripts in use.
The decoder joins the yields of all tricks into words, which is how tricks combine.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex
from anyascii import anyascii

from skadvtext.repair._fold import ANY_HIDDEN, twins
from skadvtext.repair._languages import Language, get_script

#: How many characters are read, the letters that they stand for, and the name of the edit's cost.
Steps = Iterator[tuple[int, str, str]]
#: In place of letters: any one letter, any vowel, and the end of a word.
ANY_LETTER, ANY_VOWEL, WORD_END = "?", "*", " "

#: Most deliberate first: a repair that undoes several is named after the first.
WORD_TRICKS = (
    "invisible", "lookalike", "leet", "masked", "spaced", "repeats", "run_together", "sound_alike",
    "typo",
)  # fmt: skip
#: These leave nothing but letters, so the only sign of them is that the word is not a usual one.
DOUBTFUL = ("run_together", "sound_alike", "typo")

# The vowel signs of Indic scripts are letters in all but name, and so are their joiners.
_SPELLING = regex.compile(r"(?!\p{Inherited})\p{M}|(?<=[\u0600-\u0dff])[\u200c\u200d]")
_ADDED_MARK = regex.compile(r"\p{Inherited}")
_LETTER_ABOVE = regex.compile(r"COMBINING LATIN SMALL LETTER (\w)")
# Names end in numbers, such as 88 and 4D. Those are read only where they have a letter's shape.
_NAME_ENDING = regex.compile(r"\d[dD]\d*+\W*+$")
_IN_LAST_NUMBER = regex.compile(rf"{_NAME_ENDING.pattern}|(?:(?<=\d\W?|\d[dD])|\d\W?)\d[\d\W]*+$")
_EMPHASIS = regex.compile(r"([*_~\xb0])\p{L}++\1")
_LOOK_BACK, _LONGEST_SOUND = 8, 3


class Tricks:
    """One method for each of `WORD_TRICKS`."""

    def __init__(self, languages: list[Language]) -> None:
        names = dict.fromkeys([*(language.script for language in languages), "latin"])
        self.scripts = scripts = [get_script(name) for name in names]
        self._ordinary = frozenset[str]().union(*(language.alphabet for language in languages))
        self.vowels = frozenset("".join(script.vowels for script in scripts))
        self.sounds = {k: v.split() for script in scripts for k, v in script.sounds.items()}
        self._signs: dict[str, list[tuple[str, str, str]]] = {}
        self._shapes: dict[str, list[tuple[str, str, str]]] = {}
        for script in scripts:
            for index, table, edit in (
                (self._signs, script.usual_signs, "usual_sign"),
                (self._signs, script.rare_signs, "rare_sign"),
                (self._shapes, script.typed_as, "transliteration"),
            ):
                for letter, signs in table.items():
                    for sign in signs.split():
                        index.setdefault(sign[0], []).append((sign, letter, edit))
            for shape, letters in script.shapes.items():
                edit = "similar_ascii" if shape.isascii() else "confusable"
                listed = self._shapes.setdefault(shape[0], [])
                listed += [(shape, letter, edit) for letter in letters.split()]
            for letter in script.letters if not script.letters.isascii() else ():
                if (sound := anyascii(letter).lower()).isalpha():
                    self._shapes.setdefault(sound[0], []).append((sound, letter, "transliteration"))
        self.shapes_of = lru_cache(20_000)(self._shapes_of)
        self._letters_of = lru_cache(20_000)(self._possible_letters)

    def invisible(self, span: str, at: int) -> Steps:
        """A character that takes no room, where the fold has left it."""
        if (
            not span[at].isascii()
            and ANY_HIDDEN.match(span, at)
            and not self._is_spelling(span, at)
        ):
            yield 1, "", "invisible_mark"

    def lookalike(self, span: str, at: int) -> Steps:
        """A letter of another script, or with a mark, that looks or sounds like the plain one."""
        character = span[at]
        for form in dict.fromkeys((character, character.lower())):
            for shape, letter, edit in self._shapes.get(form, ()):
                is_cased = edit == "similar_ascii"
                written = span[at : at + len(shape)]
                if shape == (written if is_cased else written.lower()):
                    yield len(shape), letter, edit
        if unicodedata.category(character)[0] == "M":
            if _ADDED_MARK.match(character):
                yield 1, "", "added_mark"
            if named := _LETTER_ABOVE.fullmatch(unicodedata.name(character, "")):
                yield 1, named[1].lower(), "confusable"
            return
        for letters, edit in self.shapes_of(character):
            yield 1, letters, edit
        if not character.isascii() and character.isalnum() and not self._is_ordinary(character):
            yield 1, ANY_LETTER, "unknown_shape"

    def leet(self, span: str, at: int) -> Steps:
        """Digits and symbols for letters: ``fr33``, ``pr!ze``."""
        for sign, letter, edit in self._signs.get(span[at], ()):
            if span.startswith(sign, at):
                yield len(sign), letter, edit
        if span[at].isdecimal() and not _IN_LAST_NUMBER.match(span, at):
            yield 1, ANY_LETTER, "any_digit"

    def masked(self, span: str, at: int) -> Steps:
        """Any symbol in place of a letter: ``fr*e``, ``pr##e``."""
        character = span[at]
        if character in ".,:;'\"()-/\\\N{ARABIC COMMA}\N{HORIZONTAL ELLIPSIS}":
            if 0 < at < len(span.rstrip(".,:;")) - 1:
                yield 1, ANY_LETTER, "punctuation_as_mask"
        elif unicodedata.category(character)[0] in "PS" and not _EMPHASIS.fullmatch(span):
            yield 1, ANY_VOWEL, "masked_vowel"
            yield 1, ANY_LETTER, "masked_letter"

    def spaced(self, span: str, at: int) -> Steps:
        """Any separator between a word's letters: ``p r i z e``, ``f.r.e.e``, ``ca-sh``."""
        character = span[at]
        if not character.isalnum() and not self._is_spelling(span, at):
            is_regular = character.isspace() or character in span[max(0, at - 4) : at]
            yield 1, "", "same_separator" if is_regular else "new_separator"
            if is_regular or character in span[at + 1 : at + 3]:
                yield 1, WORD_END, "separator_between_words"

    def repeats(self, span: str, at: int) -> Steps:
        """Letters typed again and again: ``freeee``, ``priiize``."""
        # Another trick may have set the copies apart, or given each a different shape.
        letters_of = self._letters_of
        own = letters_of(span[at])
        before = [one for one in map(letters_of, span[max(0, at - _LOOK_BACK) : at]) if one]
        if before and not own.isdisjoint(before[-1]) and not _NAME_ENDING.match(span, at):
            after = letters_of(span[at + 1]) if at + 1 < len(span) else frozenset()
            if len(before) > 1 and not own.isdisjoint(before[-2]):
                yield 1, "", "long_repeat"
            else:  # to drop this one is to say that the word had no double letter
                yield 1, "", "doubling" if own.isdisjoint(after) else "first_repeat"

    def run_together(self, span: str, at: int) -> Steps:
        """Words with no space between them: ``claimyour``."""
        if at:
            yield 0, WORD_END, "missing_space"

    def sound_alike(self, span: str, at: int) -> Steps:
        """Another spelling of the same sound: ``phree``, ``kash``."""
        for width in range(1, min(_LONGEST_SOUND, len(span) - at) + 1):
            for meant in self.sounds.get(span[at : at + width].lower(), ()):
                yield width, meant, "same_sound"

    def typo(self, span: str, at: int) -> Steps:
        """A letter dropped, added, changed or swapped: ``prze``, ``pirze``."""
        before, letter, after = (span[i : i + 1].lower() for i in (at - 1, at, at + 1))
        # Readers lean on the first and the last letter, so those who hide a word seldom touch them.
        is_first, is_last = not before.isalnum(), not after.isalnum()
        if not letter.isalpha():
            return
        yield 0, ANY_LETTER, "dropped_edge" if is_first else "dropped_letter"
        if not is_first:
            yield 0, ANY_VOWEL, "dropped_vowel"
        yield 1, letter * 2, "dropped_double"
        if is_last:
            yield 1, letter + ANY_LETTER, "dropped_edge"
        if after.isalpha() and after != letter:
            yield 2, after + letter, "swap"
        if not (is_first and is_last):  # a letter that stands alone may be a word
            yield 1, "", "added_letter"
        yield 1, ANY_LETTER, "changed_letter"
        if letter in self.vowels:
            yield 1, ANY_VOWEL, "changed_vowel"

    def usual_letters(self, sign: str) -> list[str]:
        signs = self._signs.get(sign, ())
        return [letter for own, letter, edit in signs if own == sign and edit == "usual_sign"]

    def typed_for(self, sign: str) -> list[str]:
        """Return the letters of other scripts for which some Latin letters or a digit are typed."""
        shapes = self._shapes.get(sign[0].lower(), ())
        letters = [letter for own, letter, _ in shapes if own == sign.lower()]
        return [
            one for one in dict.fromkeys(letters + self.usual_letters(sign)) if not one.isascii()
        ]

    def _shapes_of(self, character: str) -> tuple[tuple[str, str], ...]:
        """Return the letters that a character looks like, by the tables and by its sound."""
        found, bare = {}, unicodedata.normalize("NFKD", character)[0]
        if not character.isascii():
            found[anyascii(character).strip("()[].").lower()] = "transliteration"
        for script in self.scripts if character.isalpha() or not character.isascii() else ():
            for form in (character.upper()[0], character.lower()[0], bare, character):
                for twin in twins(form, script.name):
                    edit = "confusable" if twin.is_same else "transliteration"
                    if found.get(letter := twin.letter.lower()) != "confusable":
                        found[letter] = edit
        # Outside Latin, a letter with a mark is a letter of its own.
        if (
            bare != character
            and bare.isalpha()
            and (bare.isascii() or not self._is_ordinary(character))
        ):
            found[bare.lower()] = "confusable"
        for stroke, other in ("li", "il") if not character.isascii() else ():
            if found.get(stroke) == "confusable":  # either may be any upright stroke
                found.setdefault(other, "confusable")
        return tuple(pair for pair in found.items() if pair[0].isalpha() and len(pair[0]) <= 2)

    def _is_spelling(self, span: str, at: int) -> bool:
        return not span[at].isascii() and bool(_SPELLING.match(span, at))

    def _is_ordinary(self, character: str) -> bool:
        return character.lower() in self._ordinary

    def _possible_letters(self, character: str) -> frozenset[str]:
        own = {character.lower()} if character.isalpha() else set()
        # An ordinary letter is a copy only of itself, though several may sound alike.
        is_ordinary = character.isascii() or self._is_ordinary(character)
        shapes = () if is_ordinary else (letters for letters, _ in self.shapes_of(character))
        return frozenset({*own, *self.usual_letters(character), *shapes})
