"""How Chinese characters and words are said, from pypinyin's tables."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from functools import cache
from itertools import islice, product

import regex

from skadvtext.repair._languages import get_script
from skadvtext.repair._unspaced.segmenter import Segmenter

#: A syllable without its tone, such as "nv".
Syllable = str

LONGEST_SAID = 4
# A disguise is of a word that readers know, and a rarer character is seldom spelled out.
_DEAREST_WORD, _MOST_READINGS, _MOST_WORDS = 16.2, 2, 8
_TONES = regex.compile("[\u0300\u0301\u0304\u030c]")


@cache
def readings(character: str) -> tuple[str, ...]:
    """Return the usual ways to say a character, with tone marks, commonest first."""
    from pypinyin.pinyin_dict import pinyin_dict

    return tuple(pinyin_dict.get(ord(character), "").split(",")[:_MOST_READINGS])


def toneless(reading: str) -> Syllable:
    bare = _TONES.sub("", unicodedata.normalize("NFD", reading.lower()))
    return bare.replace("u\N{COMBINING DIAERESIS}", "v")


@cache
def syllables(character: str) -> tuple[Syllable, ...]:
    return tuple(dict.fromkeys(toneless(one) for one in readings(character) if one))


@cache
def near(syllable: Syllable) -> tuple[Syllable, ...]:
    """Return the syllables that many speakers say alike."""
    initial, final = regex.split("(?=[aeiouv])", syllable + "a", maxsplit=1)
    final, sounds = final[:-1], get_script("han").sounds
    others = [other + final for other in sounds.get(initial, "").split()]
    for ending in (one for one in sounds if one[0] in "aeiou" and final.endswith(one)):
        others += [syllable.removesuffix(ending) + other for other in sounds[ending].split()]
    return tuple(others)


class SoundIndex:
    """The commonest words of each run of syllables."""

    def __init__(self, segmenter: Segmenter) -> None:
        from pypinyin.phrases_dict import phrases_dict

        self.words: dict[tuple[Syllable, ...], list[tuple[float, str]]] = defaultdict(list)
        listed = ((cost, word) for word, cost in segmenter.costs.items() if cost < _DEAREST_WORD)
        for cost, word in sorted(pair for pair in listed if len(pair[1]) <= LONGEST_SAID):
            if word in phrases_dict:
                said = [tuple(toneless(one[0]) for one in phrases_dict[word])]
            else:
                said = list(islice(product(*map(syllables, word)), 1))
            for key in said:
                if len(self.words[key]) < _MOST_WORDS:
                    self.words[key].append((cost, word))
        self.words = dict(self.words)
        self.beginnings = {key[:end] for key in self.words for end in range(1, len(key) + 1)}
        self.syllables = {one for key in self.words for one in key if set(one) & set("aeiouv")}
