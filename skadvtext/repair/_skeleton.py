"""What is left of a text when all that a disguise can change is taken away.

Fonts, accents, scripts, leet, case and separators leave it the same, and a Chinese character
becomes its sound. Different words may share a skeleton, so it finds candidates and proves nothing.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

from skadvtext.repair._languages import get_script

_REPEATED = re.compile(r"(.)(?=\1)")
# These are punctuation far more often than letters.
_NEVER_LETTERS = "!(|+\xa1"


@lru_cache(maxsize=1)
def _signs() -> dict[int, str]:
    """Return the letter that each sign passes for. Every upright stroke is an i."""
    usual = get_script("latin").usual_signs.items()
    signs = {sign: letter for letter, listed in usual for sign in listed.split()}
    signs |= dict.fromkeys("l1", "i")
    return {ord(sign): letter for sign, letter in signs.items() if sign not in _NEVER_LETTERS}


@lru_cache(maxsize=50_000)
def bone(character: str) -> str:
    """Return what one character adds to a skeleton, which may be nothing."""
    if unicodedata.category(character)[0] not in "LN":
        return _signs().get(ord(character), "")
    return "".join(filter(str.isalnum, anyascii(character).lower())).translate(_signs())


def skeleton(text: str) -> str:
    if text.isascii():
        return _REPEATED.sub("", text.encode().translate(*_ascii_bones()).decode())
    return _REPEATED.sub("", "".join(map(bone, text)))


@lru_cache(maxsize=1)
def _ascii_bones() -> tuple[bytes, bytes]:
    """Return the same as a table of bytes, and the bytes to drop, which is many times as fast."""
    bones = [bone(chr(point)) for point in range(128)]
    dropped = bytes(point for point, own in enumerate(bones) if not own)
    return "".join(own or " " for own in bones).encode().ljust(256), dropped
