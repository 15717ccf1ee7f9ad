"""Look words up in WordNet: English in the packaged table, other languages through nltk."""

from __future__ import annotations

import json
import lzma
import os
import threading
from collections import Counter, defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from skadvtext.text import Word, split_words

# WordNet's rules of detachment, as (ending, what replaces it).
_SUFFIX_RULES = {
    "noun": (
        ("s", ""), ("ses", "s"), ("ves", "f"), ("xes", "x"), ("zes", "z"),
        ("ches", "ch"), ("shes", "sh"), ("men", "man"), ("ies", "y"),
    ),
    "verb": (
        ("s", ""), ("ies", "y"), ("es", "e"), ("es", ""),
        ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""),
    ),
    "adj": (("er", ""), ("est", ""), ("er", "e"), ("est", "e")),
    "adv": (),
}  # fmt: skip
_ENDINGS = {part: tuple(end for end, _ in rules) for part, rules in _SUFFIX_RULES.items()}

_EXPECTED_AFTER = {
    word: parts
    for words, parts in {
        "a an the my your his its our their": ("noun", "adj", "adv"),
        "to can could may might must should will would": ("verb", "adv"),
        "very too so quite rather": ("adj", "adv"),
    }.items()
    for word in words.split()
}

_NLTK_LOCK = threading.Lock()


@cache
def _table() -> Any:
    return json.loads(lzma.decompress((files(__package__) / "data/wordnet.json.xz").read_bytes()))


@cache
def _uses() -> Counter[str]:
    return sum(map(Counter, _table()["counts"].values()), Counter())


def _base_forms(word: str, part: str) -> list[str]:
    """Return the forms under which WordNet lists a lower-case word as one part of speech."""
    table = _table()
    if irregular := table["exceptions"][part].get(word):
        bases = irregular.split()
    elif word.endswith(_ENDINGS[part]):
        bases = [word[: -len(end)] + new for end, new in _SUFFIX_RULES[part] if word.endswith(end)]
    else:
        return [word] if word in table["synonyms"][part] else []
    return [form for form in (word, *bases) if form in table["synonyms"][part]]


def english_lemmas(word: str, part: str) -> list[str]:
    """Return the one-word lemmas of the senses that `word` has as one part of speech."""
    entries = _table()["synonyms"][part]
    return [lemma for form in _base_forms(word.lower(), part) for lemma in entries[form].split()]


@lru_cache(maxsize=100_000)
def parts_of_speech(word: str) -> tuple[str, ...]:
    """Return what an English word can be, commonest first; nothing if WordNet lacks it."""
    counts = _table()["counts"]
    uses = {
        part: sum(counts[part].get(form, 0) for form in forms)
        for part in _SUFFIX_RULES
        if (forms := _base_forms(word.lower(), part))
    }
    return tuple(sorted(uses, key=lambda part: -uses[part]))


def guess_part_of_speech(text: str, word: Word) -> str | None:
    """Return a word's commonest part of speech among those that the word before it allows."""
    parts = parts_of_speech(word.text)
    before = text[max(0, word.start - 20) : word.start].lower().split()
    expected = _EXPECTED_AFTER.get(before[-1], parts) if before else parts
    return next((part for part in (*(p for p in parts if p in expected), *parts)), None)


@lru_cache(maxsize=100_000)
def synonyms(word: str, language: str = "eng") -> tuple[str, ...]:
    """Return every other one-word lemma of every sense of `word`.

    English ones come commonest first: the word that an attacker replaced is likely a common
    one, so a detector on a budget finds it sooner.
    """
    if language == "eng":
        lemmas = [lemma for part in _SUFFIX_RULES for lemma in english_lemmas(word, part)]
        uses = _uses().get
        lemmas = sorted(dict.fromkeys(lemmas), key=lambda lemma: (-uses(lemma, 0), len(lemma)))
    else:
        lemmas = _multilingual_lemmas(word, language)
    return tuple(lemma for lemma in dict.fromkeys(lemmas) if lemma != word)


@cache
def _irregular_forms() -> dict[str, list[str]]:
    forms = defaultdict(list)
    for exceptions in _table()["exceptions"].values():
        for form, bases in exceptions.items():
            for base in bases.split():
                forms[base].append(form)
    return dict(forms)


def inflections(lemma: str) -> list[str]:
    """Return every spelling that WordNet would reduce to `lemma`, whether a word or not."""
    regular = [
        lemma.removesuffix(base) + ending
        for rules in _SUFFIX_RULES.values()
        for ending, base in rules
        if lemma.endswith(base)
    ]
    return [lemma, *regular, *_irregular_forms().get(lemma, ())]


def _multilingual_lemmas(word: str, language: str) -> list[str]:
    # The reader seeks in open files, so threads take turns and each process has its own.
    with _NLTK_LOCK:
        reader = _nltk_reader(language, os.getpid())
        synsets = reader.synsets(word, lang=language)
        lemmas = [lemma for synset in synsets for lemma in synset.lemma_names(language)]
    return [lemma for lemma in lemmas if "_" not in lemma and len(split_words(lemma)) == 1]


@cache
def _nltk_reader(language: str, process_id: int) -> Any:
    try:
        from nltk.corpus.reader import CorpusReader, WordNetCorpusReader
        from nltk.corpus.reader.wordnet import WordNetError
        from nltk.corpus.util import LazyCorpusLoader
    except ImportError as error:
        raise ImportError(
            f"WordNet for language={language!r} needs nltk: install the 'multilingual' extra."
        ) from error
    for corpus in ("omw-2.0", "omw-1.4"):
        languages = LazyCorpusLoader(corpus, CorpusReader, r".*/wn-data-.*\.tab", encoding="utf8")
        try:
            languages.ensure_loaded()
            reader = LazyCorpusLoader("wordnet", WordNetCorpusReader, languages)
            reader.synsets("a", lang=language)
        except LookupError:
            continue
        except WordNetError as error:
            raise ValueError(
                f"nltk's WordNet has no language={language!r}. Give an ISO 639-3 code such as "
                "'fra', 'spa' or 'ita'."
            ) from error
        return reader
    raise LookupError(
        f"WordNet for language={language!r} needs nltk's data. Run: "
        "python -m nltk.downloader wordnet omw-1.4"
    )
