"""Give a guessed word the capitals, marks and letters that its key leaves out."""

from __future__ import annotations

import regex
from rapidfuzz.distance import Indel

from skadvtext.repair._words.lexicon import Lexicon

_LAST_SIGMA = regex.compile(r"\N{GREEK SMALL LETTER SIGMA}\b")


def respelled(words: str, written: str, lexicon: Lexicon) -> str:
    """Return `words`, which are keys, in the manner of the span that they were read from."""
    spelled = words if written.isascii() else _with_own_letters(words, written, lexicon)
    spelled = _LAST_SIGMA.sub("\N{GREEK SMALL LETTER FINAL SIGMA}", spelled)
    is_upper = written.isupper() and sum(map(str.isalpha, written)) > 1
    n_capitals = len(spelled) if is_upper else int(written[0].isupper())
    capitals = spelled[:n_capitals]
    if capitals and lexicon.is_turkish(words):
        capitals = capitals.replace("i", "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}")
    return capitals.upper() + spelled[n_capitals:]


def _with_own_letters(words: str, written: str, lexicon: Lexicon) -> str:
    """Where a key stands for a character that was written, such as ss for a sharp s, keep that."""
    keys = [lexicon.letter_keys(character)[0] for character in written]
    places: dict[int, int] = {}
    for a, b, size in Indel.opcodes("".join(keys), words).as_matching_blocks():
        places.update(zip(range(a, a + size), range(b, b + size), strict=True))
    letters, at = list(words), 0
    for character, key in zip(written, keys, strict=True):
        found = [places.get(at + offset) for offset in range(len(key))]
        if not key and (before := places.get(at - 1)) is not None:
            letters[before] += character
        elif key and character.islower() and character != key and None not in found:
            for offset, place in enumerate(found):
                letters[place or 0] = "" if offset else character
        at += len(key)
    return "".join(letters)
