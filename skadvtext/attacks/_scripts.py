"""What people write in place of a letter, in each script.

The reader in `repair` has tables of its own. An attack that drew on those could only try what the
guard knows already.
"""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any

from skadvtext.perturb import HOMOGLYPHS


def _by_name(script: str, **forms: str) -> dict[str, str]:
    return {
        unicodedata.lookup(f"{script} {name.replace('_', ' ')}"): form
        for name, form in forms.items()
    }


_CYRILLIC, _GREEK, _ARABIC = "CYRILLIC SMALL LETTER", "GREEK SMALL LETTER", "ARABIC LETTER"
_SIGNS = {
    **{"a": "4@", "b": "8", "e": "3", "g": "9", "i": "1!", "l": "1", "o": "0", "s": "5$", "t": "7"},
    **_by_name(_CYRILLIC, a="@", be="6", ve="8", ze="3", o="0", che="4"),
    **_by_name(_GREEK, alpha="4@", epsilon="3", theta="8", iota="1", omicron="0", tau="7"),
    **_by_name(_ARABIC, alef="1", hamza="2", ain="3", khah="5", tah="6", hah="7", sad="9"),
}
_TWINS = {
    **HOMOGLYPHS,
    **_by_name(_CYRILLIC, a="a", ie="e", i="u", ka="k", o="o", er="p", es="c", u="y", ha="x"),
    **_by_name(_GREEK, alpha="a", iota="i", kappa="k", nu="v", omicron="o", rho="p", upsilon="u"),
    **_by_name(
        _ARABIC,
        yeh="\N{ARABIC LETTER FARSI YEH}",
        kaf="\N{ARABIC LETTER KEHEH}",
        heh="\N{ARABIC LETTER HEH DOACHASHMEE}",
        beh="\N{ARABIC LETTER PEH}",
        feh="\N{ARABIC LETTER VEH}",
        waw="\N{ARABIC LETTER OE}",
    ),
}
_VOWELS = {
    *"aeiou",
    *_by_name(_CYRILLIC, a="", ie="", i="", o="", u="", yeru="", e="", yu="", ya=""),
    *_by_name(_GREEK, alpha="", epsilon="", eta="", iota="", omicron="", upsilon="", omega=""),
}
_MOST_HOMOPHONES = 3


def is_vowel(letter: str) -> bool:
    return unicodedata.normalize("NFD", letter.lower())[0] in _VOWELS


def signs_for(letter: str) -> list[str]:
    """Return the digits and signs that stand for a letter; for a Chinese character, its pinyin."""
    if _is_in("CJK", letter):
        return [_pinyin(letter)]
    if _is_in("HANGUL SYLLABLE", letter):  # no digit looks like one, so a digit is slipped in
        return [letter + "1"]
    return list(_SIGNS.get(letter.lower(), ""))


def twins_of(letter: str) -> list[str]:
    """Return what looks like a letter; for a Chinese character, what sounds like it too."""
    if _is_in("CJK", letter):
        forms = [_to_traditional().convert(letter), *_homophones().get(_pinyin(letter), ())]
        return [form for form in forms if form != letter][:_MOST_HOMOPHONES]
    if _is_in("HANGUL SYLLABLE", letter):
        sounds = (unicodedata.name(one).split()[-1] for one in unicodedata.normalize("NFD", letter))
        return ["".join(unicodedata.lookup(f"HANGUL LETTER {sound}") for sound in sounds)]
    return list(_TWINS.get(letter.lower(), ""))


def _is_in(script: str, letter: str) -> bool:
    return not letter.isascii() and unicodedata.name(letter, "").startswith(script)


def _pinyin(character: str) -> str:
    from pypinyin import lazy_pinyin

    return lazy_pinyin(character)[0]


@cache
def _to_traditional() -> Any:
    from opencc import OpenCC

    return OpenCC("s2t")


@cache
def _homophones() -> dict[str, list[str]]:
    """Return the characters of each sound, the commonest first, as a keyboard offers them."""
    from wordfreq import top_n_list

    by_sound = defaultdict(list)
    for character in dict.fromkeys("".join(top_n_list("zh", 20_000))):
        if _is_in("CJK", character):
            by_sound[_pinyin(character)].append(character)
    return dict(by_sound)
