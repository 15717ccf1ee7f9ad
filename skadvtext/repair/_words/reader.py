"""Weigh the readings of each odd span of a text against the span as honest writing."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import regex
from anyascii import anyascii

from skadvtext._utils.repairs import Repair
from skadvtext.repair._fold import is_some_spelling
from skadvtext.repair._words.decoder import Decoder, Decoding
from skadvtext.repair._words.honest import HonestText
from skadvtext.repair._words.lexicon import Lexicon, scripts_of, shuffle_key
from skadvtext.repair._words.plain import PlainWords
from skadvtext.repair._words.respelling import respelled
from skadvtext.repair._words.spans import LONGEST_SPAN, edges, find_spans
from skadvtext.repair._words.tricks import DOUBTFUL, Tricks
from skadvtext.repair._words.unlisted import unlisted_readings, unstretched
from skadvtext.text import normalized

_MOST_GUESSES, _SPANS_REMEMBERED = 4, 20_000
# No word and edit together cost less, so a likelier span needs no search.
_CHEAPEST_REPAIR = 11.0
_LETTERS = regex.compile(r"[\p{L}\p{M}\p{N}]++")
_VISIBLE_LETTER = regex.compile(r"(?!\p{Default_Ignorable_Code_Point})\p{L}")
_MANY_MARKS = regex.compile(r"(?<=\p{M}{2})\p{M}++")
_APOSTROPHES = str.maketrans(
    "\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}\xb4", "'''"
)
# The signs around a word that stand for no letter.
_MERE_PUNCTUATION = regex.compile(r"[.,:;?\"')\u2026\u201c\u201d]*+(?:!!++)?")
_LAST_NUMBER = regex.compile(r"\d(?:\W?\d)++$")
# Above this cost, a word that no guess explains shows that the text is in words of its own.
_UNLISTED, _WELL_EXPLAINED, _MOST_COMPANY, _FOR_A_HABIT = 16.5, 3.0, 4, 4.0
# A word of this cost or less is what it says, unless the target shows otherwise.
_WELL_KNOWN = 13.5
_BEHIND_THE_BEST, _LISTED_WITH_ACCENTS, _FEWEST_SPACED = 1.0, 15.5, 3


class _Span(NamedTuple):
    guesses: list[Repair]
    is_unlisted_word: bool = False


class WordReader:
    def __init__(
        self,
        lexicon: Lexicon,
        tricks: Sequence[str],
        costs: Mapping[str, float],
        min_plausibility: float,
        familiar: frozenset[str],
    ) -> None:
        self.lexicon, self.names, self.costs = lexicon, tricks, costs
        self.min_plausibility, self.familiar = min_plausibility, familiar
        self._scripts = {"LATIN", *(one.script.upper() for one in lexicon.languages)}
        self.tricks = Tricks(lexicon.languages)
        self.decoder = Decoder(lexicon, self.tricks, tricks, costs)
        self.plain = PlainWords(self.decoder, frozenset(tricks))
        self.honest = HonestText(lexicon, costs)
        self._read = lru_cache(_SPANS_REMEMBERED)(self._read_span)

    def guesses(self, span: str) -> list[Repair]:
        """Return those at one span, whatever stands around it."""
        return self._read(span).guesses

    def propose(self, text: str) -> list[Repair]:
        own, foreign, unlisted = list[Repair](), list[list[Repair]](), list[tuple[int, int]]()
        for start, end in find_spans(text, self.lexicon):
            if end - start > LONGEST_SPAN:
                continue
            span = text[start:end]
            found = self._read(span)
            guesses = [Repair(start + a, start + b, *rest) for a, b, *rest in found.guesses]  # type: ignore[arg-type]
            if span.isascii() or not self.lexicon.is_foreign(span):
                own += guesses
            else:
                foreign.append(guesses)
            if found.is_unlisted_word:
                unlisted.append((start, end))
        # In a text of another script, some words look like ours by chance.
        if 2 * sum(any(one.plausibility > 0 for one in some) for some in foreign) > len(foreign):
            own += [guess for guesses in foreign for guess in guesses]
        if "repeats" in self.names:
            own += unstretched(text)
        return list(self._in_context(own, text, unlisted)) if own else []

    def _in_context(
        self, guesses: list[Repair], text: str, unlisted: list[tuple[int, int]]
    ) -> Iterator[Repair]:
        """Doubt a word of another language than the text's, and a slip in a text of slang.

        One shuffled word may be a slip, but several are a habit.
        """
        shuffles = {one for one in guesses if _is_shuffle(one, text)}
        n_shuffled = len(
            {text[one.start : one.end].lower() for one in shuffles if one.plausibility > 0}
        )
        code, company = self.lexicon.language_of(text), unlisted[: _MOST_COMPANY + 1]
        for guess in guesses:
            doubt = min(self.lexicon.foreignness(guess.replacement, code), self.costs["loanword"])
            if guess in shuffles and n_shuffled > 1:
                doubt -= _FOR_A_HABIT * min(n_shuffled - 1, 2)
            elif guess.kind in DOUBTFUL:
                others = sum(end <= guess.start or guess.end <= start for start, end in company)
                doubt += self.costs["unlisted_company"] * min(others, _MOST_COMPANY)
            if guess.plausibility - doubt > self.min_plausibility:
                yield guess._replace(plausibility=guess.plausibility - doubt)

    def _read_span(self, span: str) -> _Span:
        """Return the guesses for one span, which never depend on what stands around it."""
        plain = span
        if not span.isascii():
            plain = normalized("NFC", _MANY_MARKS.sub("", span)).translate(_APOSTROPHES)
        found = self._decode(plain)
        if len(plain) == len(span):
            return found
        whole = [
            Repair(0, len(span), plain[:start] + words + plain[end:], plausibility, kind)
            for start, end, words, plausibility, kind in found.guesses
        ]
        return found._replace(guesses=whole)

    def _decode(self, span: str) -> _Span:
        first, last = edges(span)
        core, honest = span[first:last], self.honest
        if core.casefold() in self.familiar or not _VISIBLE_LETTER.search(span):
            return _Span([])
        around, as_written = honest.edge(span[:first] + span[last:]), honest.core(core)
        is_unlisted = core.isalpha() and core.islower() and as_written > _UNLISTED
        as_written += around
        if span[first - 1 : first] == "@" or (span[last:] == "\u2026" and core.isalpha()):
            as_written = min(as_written, honest.name(core) + 1)
        limit = as_written - self.min_plausibility
        if limit < _CHEAPEST_REPAIR and span.isascii():
            return _Span([])
        listed = self._evident(self._decodings(span, first, last, around, limit), core, span)
        guesses = [
            Repair(a, b, respelled(words, span[a:b], self.lexicon), as_written - cost, trick)
            for cost, words, a, b, trick in islice(listed, _MOST_GUESSES)
        ]
        if core.isalpha() and (self.lexicon.cost(core) or math.inf) < _WELL_KNOWN:
            guesses = [_doubted(one) if one[:2] == (first, last) else one for one in guesses]
        if self._is_foreign_name(core):
            bare = {core.lower(), anyascii(core).lower()}
            guesses = [one if one.replacement.lower() in bare else _doubted(one) for one in guesses]
        best = max((one.plausibility for one in guesses), default=-math.inf)
        for cost, word, trick in self._unlisted(core):
            # Only the target can tell a name from the words that it seems to be made of.
            plausibility = max(as_written - around - cost, best - _BEHIND_THE_BEST)
            if cost + around < limit and all(word != one.replacement for one in guesses):
                guesses.append(Repair(first, last, word, plausibility, trick))
        return _Span(guesses, is_unlisted and best < _WELL_EXPLAINED)

    def _decodings(
        self, span: str, first: int, last: int, around: float, limit: float
    ) -> list[Decoding]:
        """Return the readings that cost less than `limit`, best first."""
        core, edge, found = span[first:last], self.honest.edge, list[Decoding]()
        key = self.lexicon.key(core)
        if self.plain.can_read(core) and _MERE_PUNCTUATION.fullmatch(span[:first] + span[last:]):
            readings = list(self.plain.readings(key, limit - around))
        else:
            starts = {at: edge(span[:at]) for at in range(max(0, first - 4), first + 1)}
            ends = {at: edge(span[at:]) for at in range(last, min(last + 6, len(span)) + 1)}
            found, cost_of = self.decoder.decode(span, starts, ends, limit), self.decoder.cost_alone
            readings = [
                (cost + cost_of(one), one, trick) for cost, one, trick in self.plain.shuffled(key)
            ]
        found += [
            Decoding(around + cost, words, first, last, trick) for cost, words, trick in readings
        ]
        best = {one.words: one for one in sorted(found, reverse=True) if one.cost < limit}
        return sorted(best.values())

    def _evident(self, decodings: list[Decoding], core: str, span: str) -> Iterator[Decoding]:
        """Yield the readings for which the span shows some sign of a disguise."""
        pieces, scripts = _LETTERS.findall(self.lexicon.key(core)), scripts_of(span)
        if len(scripts) > 1 and _has_words_of_two_scripts(pieces):
            return
        is_in_own_script = len(scripts) == 1 and scripts <= self._scripts
        may_be_lookalike = not self._is_proper(core, is_in_own_script and scripts != {"LATIN"})
        number = _LAST_NUMBER.search(core)
        n_digits = sum(map(str.isdecimal, number[0])) if number else 0
        for decoding in decodings:
            if _LETTERS.findall(decoding.words) == pieces:
                return  # the likeliest reading that is left is the words as they stand
            _, *later_words = decoding.words.split()
            if later_words and later_words[-1].isalpha() and len(later_words[-1]) <= n_digits:
                continue  # the number that ends a name is no word
            # Spelling a word in the letters of another of the languages is no disguise.
            if is_in_own_script and scripts_of(decoding.words) != scripts:
                continue
            is_too_short = " " in core and len(decoding.words) < _FEWEST_SPACED
            if (may_be_lookalike or decoding.trick != "lookalike") and not is_too_short:
                yield decoding

    def _is_proper(self, core: str, is_one_alphabet: bool) -> bool:
        """Return whether a word's unusual letters are its spelling, or a symbol."""
        if core.isascii():
            return False
        is_listed = (self.lexicon.cost(core) or math.inf) < _LISTED_WITH_ACCENTS
        return len(core) < _FEWEST_SPACED or is_listed or (is_one_alphabet and core.isalpha())

    def _is_foreign_name(self, core: str) -> bool:
        """Such a name may lose its accents, but only the target can show that it hides a word."""
        if core.isascii() or not (core.istitle() and core.isalpha()):
            return False
        is_ours = any(set(core.lower()) <= one.alphabet for one in self.lexicon.languages)
        return not is_ours and is_some_spelling(core, "latin")

    def _unlisted(self, core: str) -> list[tuple[float, str, str]]:
        """Return the cost, word and trick of the best reading of each trick that needs no list."""
        best: dict[str, tuple[float, str, str]] = {}
        for edits, word, trick in unlisted_readings(core, self.tricks, self.costs):
            cost = (
                self.honest.core(word) + self.costs[trick] + edits + self.costs["unlisted_original"]
            )
            if trick in self.names and (trick not in best or cost < best[trick][0]):
                best[trick] = cost, word, trick
        return list(best.values())


def _has_words_of_two_scripts(pieces: list[str]) -> bool:
    scripts = [scripts_of(piece) for piece in pieces if len(piece) > 1]
    return len({script for own in scripts if len(own) == 1 for script in own}) > 1


def _is_shuffle(guess: Repair, text: str) -> bool:
    written, meant = text[guess.start : guess.end].lower(), guess.replacement.lower()
    return guess.kind == "typo" and shuffle_key(written) == shuffle_key(meant)


def _doubted(guess: Repair) -> Repair:
    return guess._replace(plausibility=min(guess.plausibility, 0))
