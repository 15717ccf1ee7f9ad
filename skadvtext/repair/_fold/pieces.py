"""What the steps of the fold share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache

import regex

from skadvtext._utils.repairs import Repair
from skadvtext.repair._languages import all_languages, get_languages, get_script
from skadvtext.text import UNSPACED

#: How unlikely a string is as one word, in nats.
WordCost = Callable[[str], float]

#: The plausibility of the fold's repairs. No honest reading explains them.
SURE = 8.0
#: The scripts whose letters pass for each other's.
ALPHABETIC = ("latin", "cyrillic", "greek")
# A repair is of a whole word, so that a report can mark it, but never of an endless one.
LONGEST_WORD = 60
_WORD = regex.compile(
    rf"[[\p{{L}}\p{{N}}\p{{M}}\u24b6-\u24e9\u249c-\u24b5\U0001ccd6-\U0001ccf9\U0001f110-\U0001f189]"
    rf"--[{UNSPACED}]]{{1,{LONGEST_WORD}}}+|[{UNSPACED}]\p{{M}}{{0,{LONGEST_WORD}}}+",
    regex.V1,
)


def word_by_word(text: str, plain: Callable[[regex.Match[str]], str]) -> Iterator[Repair]:
    """Yield a repair of each word that `plain` changes."""
    for word in _WORD.finditer(text):
        if not word[0].isascii() and (replacement := plain(word)) != word[0]:
            yield Repair(word.start(), word.end(), replacement, SURE, "lookalike")


@cache
def alphabets(script: str) -> list[frozenset[str]]:
    """Return the letters of each language that is written in a script."""
    table = get_script(script)
    others = [frozenset(table.letters + letters) for letters in table.other_alphabets]
    return [one.alphabet for one in all_languages().values() if one.script == script] + others


@cache
def proper_letters(codes: tuple[str, ...], script: str) -> frozenset[str]:
    """Return a script's letters in these languages, in both cases."""
    own = [one.alphabet for one in get_languages(codes) if one.script == script]
    # Text in a script that was not named may be in any of its languages, but Latin is English.
    unnamed = [frozenset(get_script(script).letters)] if script == "latin" else alphabets(script)
    letters = frozenset[str]().union(*(own or unnamed))
    return letters | {one.upper() for one in letters if len(one.upper()) == 1}


@cache
def script_of_letter() -> dict[str, str]:
    """Return the script of every letter that some language of the tables has."""
    return {
        form: script
        for script in ALPHABETIC
        for letter in frozenset[str]().union(*alphabets(script))
        for form in (letter, letter.upper())
        if len(form) == 1
    }


def is_some_spelling(word: str, script: str) -> bool:
    """Return whether any one language has all the letters of a word."""
    letters = set(filter(str.isalpha, word.replace("\u0130", "i").lower()))
    return any(letters <= alphabet for alphabet in alphabets(script))
