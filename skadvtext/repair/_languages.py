"""What the files of `tables` say about each language and script."""

from __future__ import annotations

import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import regex

TABLES = files("skadvtext.repair") / "tables"
#: The scripts without spaces that have a word list.
UNSPACED_SCRIPTS = ("han", "kana", "hangul")


@dataclass(frozen=True)
class Script:
    """tables/README.md explains each field. A script with no table has none of them."""

    name: str
    letters: str = ""
    vowels: str = ""
    common_tricks: str = "leet masked spaced lookalike"
    other_alphabets: list[str] = field(default_factory=list)
    same: Mapping[str, str] = field(default_factory=dict)
    similar: Mapping[str, str] = field(default_factory=dict)
    usual_signs: Mapping[str, str] = field(default_factory=dict)
    rare_signs: Mapping[str, str] = field(default_factory=dict)
    typed_as: Mapping[str, str] = field(default_factory=dict)
    shapes: Mapping[str, str] = field(default_factory=dict)
    sounds: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Language:
    """tables/README.md explains each field."""

    code: str
    script: str
    word_list: str
    #: Whether that list is its own. If not, English lends it the words that spam has anywhere.
    has_words: bool = True
    letters: str = ""
    prefixes: str = ""
    suffixes: str = ""
    common_tricks: str = ""
    min_evidence: Mapping[str, float] = field(default_factory=dict)
    compounds: bool = False
    joiners: bool = False
    romanized: bool = False
    listed_in_latin: bool = False

    @property
    def alphabet(self) -> frozenset[str]:
        return frozenset(get_script(self.script).letters + self.letters)


@cache
def get_script(name: str) -> Script:
    return Script(name, **_read(name)) if (TABLES / f"{name}.toml").is_file() else Script(name)


@cache
def all_languages() -> dict[str, Language]:
    entries = _read("languages").items()
    return {code: Language(code, **{"word_list": code, **entry}) for code, entry in entries}


def get_languages(codes: tuple[str, ...]) -> list[Language]:
    return [all_languages()[code] for code in codes]


def check_languages(language: object, *, need_words: bool = False) -> tuple[str, ...]:
    """Return the tables' codes for a code, or a list of them."""
    listed = language if isinstance(language, list | tuple) and language else [language]
    codes = [_code(one) if isinstance(one, str) else "" for one in listed]
    known = all_languages()
    served = sorted(code for code in known if known[code].has_words or not need_words)
    if not all(code in known for code in codes):
        raise ValueError(
            f"language must be one of these codes, or a list of them, not {language!r}: "
            f"{', '.join(served)}."
        )
    if unserved := [code for code in codes if code not in served]:
        raise ValueError(
            f"There is no word list for language={unserved[0]!r}, so its words can't be guessed. "
            "TextRepairer(guess=False) still undoes its fonts, hidden characters and look-alikes. "
            f"Otherwise language must be one of: {', '.join(served)}."
        )
    return tuple(dict.fromkeys(codes))


def _code(tag: str) -> str:
    """Drop a tag's region and script, unless they mean traditional Chinese. Resolve old codes."""
    code, *rest = regex.split("[-_]", tag.strip().lower())
    if code not in all_languages():
        from langcodes import Language as Tag
        from langcodes import tag_is_valid

        code = (tag_is_valid(code) and Tag.get(code).language) or code
    return "zh-hant" if code == "zh" and rest[:1] in (["hant"], ["tw"], ["hk"], ["mo"]) else code


def is_chinese(codes: tuple[str, ...]) -> bool:
    return any(language.script == "han" for language in get_languages(codes))


def frequency_bands(word_list: str) -> Iterator[tuple[float, list[str]]]:
    """Yield each log-probability of one of wordfreq's lists with its words, commonest first."""
    from wordfreq import get_frequency_list

    for centibels, words in enumerate(get_frequency_list(word_list)):
        yield -centibels * math.log(10) / 100, words


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((TABLES / f"{name}.toml").read_text("utf-8"))
