"""A whole message with every letter apart, or with no breaks. Single words have another reader."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import regex

from skadvtext.repair._cutting import Gap, cheapest_cut
from skadvtext.repair._layers.language import Words
from skadvtext.repair._layers.stretch import Stretch, TooTangled, Use
from skadvtext.text import UNSPACED

# With the symbols that other layers read as letters: tags, selectors, and boxed letters.
_LETTER = (
    rf"[[\p{{L}}\p{{N}}\u249c-\u24e9\U0001f110-\U0001f1ff\U000e0020-\U000e01ef]--[{UNSPACED}]]"
)
_FEWEST_APART = 14
_APART = regex.compile(
    rf"(?<!{_LETTER}){_LETTER}"
    rf"(?:[^{_LETTER}]{{1,24}}+{_LETTER}(?!{_LETTER})){{{_FEWEST_APART - 1},}}+",
    regex.V1,
)
_GAP, _GAPS_SAMPLED = regex.compile(rf"[^{_LETTER}]++", regex.V1), 200
# A compound is no message: a token must be longer than those are, or be all of the text.
SHORTEST_MESSAGE = 18
LONG_TOKEN = regex.compile(
    rf"(?<!\S)(?!\S{{0,12}}?(?i:https?:|www\.))"
    rf"(?:[^\s{UNSPACED}]{{{2 * SHORTEST_MESSAGE},}}+|^\w{{{SHORTEST_MESSAGE},}}+\W{{0,3}}$)"
)
_RUN = re.compile(r"(?<![^\W_])(?<!#)(?:[^\W_]|(?<=\w)[@$'\u2019](?=\w))++")
_PIECE = re.compile(r"[\w@$]+")
_CONSONANT = re.compile("(?i)[b-df-hj-np-tv-xz]")
_CHANGE_OF_KIND = re.compile(r"[A-Z]{2}[a-z]|[a-zA-Z]\d[a-zA-Z]")
_CHUNK, _LONG_ENOUGH_TO_TELL, _MOST_CONSONANTS, _MOST_CHANGES = 400, 150, 0.72, 0.1
_AS_LETTERS = str.maketrans("013457@$\u2019", "oieastas'")
# In nats.
_UNLISTED_WORD, _UNLISTED_LETTER, _NUMBER, _DIGIT, _SIGN_AS_LETTER = 8.0, 3.0, 5.0, 1.5, 2.5
_AGAINST_THE_CASE = 3.0
# Of random letters, however they are cut, far fewer fall into listed words of three or more.
_IN_WORDS = 0.45
# Each run is peeled as a text of its own. The reader of words can still take the later ones.
_MOST_RUNS = 100
# A message has a slash now and then, and a path one for every so many characters.
_LONGEST_STEP = 24
# Laughter has few letters, however long it goes on.
_FEWEST_BREAKS, _FEWEST_LETTERS = 3, 10


def letters_apart(text: str, words: Words) -> Iterator[Stretch]:
    for n_runs, run in enumerate(_APART.finditer(text)):
        if n_runs == _MOST_RUNS:
            raise TooTangled
        gaps = Counter(gap[0] for gap in islice(_GAP.finditer(run[0]), _GAPS_SAMPLED))
        separator = min(gaps, key=lambda gap: (gaps[gap] * 3 < max(gaps.values()), len(gap)))
        start, end = _with_signs(run, separator)
        # Each character is followed by one, so a separator that is part of the message stays.
        says = re.sub(f"(?s)(.){re.escape(separator)}", r"\1", text[start:end])
        yield Stretch(start, end, says, "spaced", Use.GUESSED)


def no_breaks(text: str, words: Words) -> Iterator[Stretch]:
    for token in LONG_TOKEN.finditer(text):
        if _is_path_or_query(token[0]):
            continue
        [(commonest, n)] = Counter(token[0]).most_common(1)
        is_apart_too = 3 * n > len(token[0]) and not commonest.isalnum()
        joined = token[0].replace(commonest, "") if is_apart_too else token[0]
        says = _RUN.sub(lambda run: _with_breaks(run[0], words), joined)
        says = says.replace("_", " ")
        pieces = [one.translate(_AS_LETTERS) for one in _PIECE.findall(says) if not one.isdigit()]
        n_listed = sum(len(one) for one in pieces if len(one) > 2 and words.saving(one))
        fewest = _FEWEST_BREAKS if token[0] == text.strip() else 2 * _FEWEST_BREAKS
        is_message = says.count(" ") >= fewest and len(set(says)) >= _FEWEST_LETTERS
        if is_message and n_listed > _IN_WORDS * sum(map(len, pieces)):
            yield Stretch(token.start(), token.end(), says, "run_together")


def _is_path_or_query(token: str) -> bool:
    n_signs = sum(map(token.count, "/\\=&%{"))
    return n_signs > 2 and n_signs * _LONGEST_STEP > len(token)


def _with_signs(run: regex.Match[str], separator: str) -> tuple[int, int]:
    """Take in the signs before the first letter and after the last, which an encoding may need."""
    text, (start, end), step = run.string, run.span(), len(separator) + 1
    while start >= step and text.startswith(separator, start - step + 1):
        if text[start - step].isalnum() or text[start - step].isspace():
            break
        start -= step
    while end + step <= len(text) and text.startswith(separator, end):
        if text[end + step - 1].isalnum() or text[end + step - 1].isspace():
            break
        end += step
    return start, end


def _with_breaks(run: str, words: Words) -> str:
    """Cutting is slow, so what is plainly no language is spared it."""
    if len(run) == 1:
        return run
    chunks = [run[at : at + _CHUNK] for at in range(0, len(run), _CHUNK)]
    cuts = ([one] if _is_random(one) else _words_of(one, words) for one in chunks)
    return "".join(" ".join(pieces) for pieces in cuts)


def _is_random(chunk: str) -> bool:
    """Random letters lack vowels, and Base64 has capitals and digits all over."""
    if len(chunk) < _LONG_ENOUGH_TO_TELL:
        return False
    n_letters = sum(map(str.isalpha, chunk))
    is_mixed = len(_CHANGE_OF_KIND.findall(chunk)) > _MOST_CHANGES * len(chunk)
    return is_mixed or len(_CONSONANT.findall(chunk)) >= _MOST_CONSONANTS * n_letters


def _words_of(run: str, words: Words) -> list[str]:
    """Cut into listed words, which may be in leet, numbers and unlisted stretches."""
    lower = run.lower() if len(run.lower()) == len(run) else run

    def cost_of(word: str, start: int) -> float | None:
        is_word = word in words.costs and word[0].isalpha()
        return words.costs[word] + _oddity(run[start : start + len(word)]) if is_word else None

    gaps = Gap(_UNLISTED_WORD, _UNLISTED_LETTER), Gap(_NUMBER, _DIGIT, lambda at: run[at].isdigit())
    _, cuts = cheapest_cut(lower.translate(_AS_LETTERS), words.beginnings, cost_of, gaps)
    return [run[start:end] for start, end, _ in cuts]


def _oddity(word: str) -> float:
    if word.isalpha():
        return 0.0 if len(word) == 1 or word[1:].islower() or word.isupper() else _AGAINST_THE_CASE
    n_signs = sum(not one.isalpha() and one not in "'\u2019" for one in word)
    return _SIGN_AS_LETTER * n_signs if 2 * n_signs <= len(word) else float("inf")
