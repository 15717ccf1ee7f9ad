"""Dig telling words out of a stretch in which several tricks have run together.

The decoder pays for each edit, so it gives up on "cooontaaacttyouu" or "t.e.x.ta r-e-p-l-y". Their
skeletons have no edits left, and fall apart into common words.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import regex

from skadvtext._utils.repairs import Repair, apply_repairs, best_apart
from skadvtext.repair._cutting import Gap, cheapest_cut
from skadvtext.repair._fold import Fold
from skadvtext.repair._habits import is_deliberate
from skadvtext.repair._kinds import BARRIER, without_ordinary
from skadvtext.repair._languages import UNSPACED_SCRIPTS
from skadvtext.repair._padding import LINK
from skadvtext.repair._skeleton import bone, skeleton
from skadvtext.repair._terms import terms
from skadvtext.repair._words.reader import WordReader
from skadvtext.text import UNSPACED

# The log-probability that a word needs, by the length of its skeleton: any string can be cut into
# short ones.
_RAREST = {1: -4.5, 2: -8.0, 3: -10.5}
_RAREST_LONGER, _LONGEST_WORD = -12.5, 14
# In nats: a letter of an unknown word, one that no word explains, and the tangle itself.
_AS_WRITTEN, _UNEXPLAINED, _TANGLE = 3.0, 4.0, 6.0
_GAPS = (Gap(0.0, _UNEXPLAINED),)
# What a word gains for being telling, and a reading for each character that the skeleton drops.
_FOR_TELLING, _PER_DROPPED, _MOST_DROPPED = 2.0, 1.5, 8
_SHORTEST_STRETCH, _LONGEST_STRETCH, _SHORTEST_TELLING, _STRETCHES_REMEMBERED = 6, 2000, 3, 5000
_EDGES = ".,!?:;\"'()"
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_NUMBER = re.compile(r"\d{3,}")
# A longer token may be a whole message that only begins as an address does.
_ADDRESS, _LONGEST_ADDRESS = re.compile(r"(?i)https?://|^www\.|[@#]\w{4}|^[&<]"), 60
# A token that begins or ends with a lone letter goes on in its neighbour.
_STRETCH = re.compile(r"(?:\S*(?<![\w'\u2019])\w |\S+ (?=\w(?![\w'\u2019])))*+\S*")
# Any compound can be cut into other words, so a stretch must show a trick: stretched letters,
# spaced ones, leet in two places, more letters in a row than a word has, or a word that runs into
# capitals or a number.
_TRICK = re.compile(
    r"(?i)([^\W\d])\1\1|(?<![^\W_])[^\W_]([\W_])[^\W_]\2[^\W_]"
    r"|[a-z][\d@$][a-z].{0,20}[a-z][\d@$]|[^\W_]{20}"
    r"|(?-i:[a-z]{2}[A-Z]{3}|[A-Z]{3}[a-z]{2}|[a-z]{2}\d{4}|\d{2}[a-z]{5})"
)


class Tangles:
    def __init__(self, reader: WordReader, fold: Fold, telling: Collection[str]) -> None:
        self.reader, self.fold, self.telling = reader, fold, frozenset(telling)
        self._words: dict[str, tuple[float, str]] = {}
        is_spaced = all(one.script not in UNSPACED_SCRIPTS for one in reader.lexicon.languages)
        for word, likelihood in reader.lexicon.originals.items() if is_spaced else ():
            likelihood += _FOR_TELLING * (word in self.telling)
            if likelihood > _RAREST_LONGER and word.isalpha():
                bones, option = skeleton(word), (-likelihood, word)
                if bones and likelihood > _RAREST.get(len(bones), _RAREST_LONGER):
                    self._words[bones] = min(option, self._words.get(bones, option))
        self._beginnings = {one[:n] for one in self._words for n in range(1, len(one) + 1)}
        self.dig = lru_cache(_STRETCHES_REMEMBERED)(self._dig)

    def guesses(self, text: str, others: Sequence[Repair]) -> Iterator[Repair]:
        """Yield the readings that bring out more telling words than the `others` do."""
        for found in _STRETCH.finditer(text):
            core = found[0].strip(_EDGES + " ")
            if not self.may_be_tangled(core) or not (dug := self.dig(core)):
                continue
            start = found.start() + found[0].index(core)
            end, (words, plausibility) = start + len(core), dug
            rivals = [one for one in others if one.start < end and start < one.end]
            taken = best_apart(one for one in rivals if one.plausibility > 0)
            first = min([start, *(one.start for one in taken)])
            last = max([end, *(one.end for one in taken)])
            shifted = [one._replace(start=one.start - first, end=one.end - first) for one in taken]
            if self._n_telling(words) > self._n_telling(apply_repairs(text[first:last], shifted)):
                best = max([plausibility, *(one.plausibility + 0.5 for one in taken)])
                # It takes their place, so it must show the disguise that they do.
                kind = next((one.kind for one in taken if is_deliberate(one)), "run_together")
                yield Repair(start, end, words, best, kind)

    def may_be_tangled(self, core: str) -> bool:
        if not _SHORTEST_STRETCH <= len(core) <= _LONGEST_STRETCH:
            return False
        if not core.isascii() and (_UNSPACED.search(core) or self.reader.lexicon.is_foreign(core)):
            return False  # what another script sounds like is no word of ours
        word = core.casefold()
        is_known = word in self.reader.lexicon.known or word in self.reader.familiar
        is_address = len(core) <= _LONGEST_ADDRESS and _ADDRESS.search(core)
        if is_known or is_address or LINK.match(core):
            return False
        has_trick = _TRICK.search(core) or (not core.isascii() and self.fold(core).repairs)
        return bool(has_trick and without_ordinary(core).strip(BARRIER + _EDGES))

    def _dig(self, stretch: str) -> tuple[str, float] | None:
        """Return the words of a stretch and their plausibility, if a telling one was buried."""
        written_words = terms(stretch)
        stretch = stretch if stretch.isascii() else self.fold(stretch).text
        bones, places = _skeleton_with_places(stretch)
        cost, cuts = cheapest_cut(bones, self._beginnings, self._cost_of, _GAPS, overlaps=True)
        parts = [cut._replace(word=cut.word and self._words[cut.word][1]) for cut in cuts]
        words, n_dropped = list[str](), 0
        for start, end, word in parts:
            written = stretch[places[start] : places[end]]
            if word is None:
                words.append(written.strip())
            else:
                words.append(word + written[len(written.rstrip(".,!?")) :])
                n_dropped += max(len(written.rstrip(_EDGES + " ")) - len(word), 0)
        buried = self.telling.intersection(one.word for one in parts) - {*written_words}
        plausibility = _AS_WRITTEN * len(bones) - cost - _TANGLE
        plausibility += _PER_DROPPED * min(n_dropped, _MOST_DROPPED)
        plausibility += (_UNEXPLAINED - _AS_WRITTEN) * bones.count("#")
        is_worth_it = len(parts) > 1 and any(len(word) >= _SHORTEST_TELLING for word in buried)
        return (" ".join(words), plausibility) if is_worth_it and plausibility > 0 else None

    def _cost_of(self, bones: str, start: int) -> float | None:
        return (
            self._words[bones][0] if bones in self._words and len(bones) <= _LONGEST_WORD else None
        )

    def _n_telling(self, text: str) -> int:
        return len(self.telling.intersection(terms(text)))


def _skeleton_with_places(stretch: str) -> tuple[str, list[int]]:
    """Return a skeleton with "#" for each number, and where each of its letters and its end are."""
    bones, places = list[str](), list[int]()
    for at, character in enumerate(_NUMBER.sub(lambda number: "\0" * len(number[0]), stretch)):
        for letter in "#" if character == "\0" else bone(character):
            if not bones or letter != bones[-1]:
                bones.append(letter)
                places.append(at)
    return "".join(bones), [0, *places[1:], len(stretch)]
