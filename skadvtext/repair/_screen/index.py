"""An index of the telling words, which says whether the guesser could find one in a token.

It makes no guess itself. A search costs as much as ten to a hundred answers of a linear classifier,
and a look-up by sound, by deletions or by sorted letters less than one.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from rapidfuzz.distance import OSA

from skadvtext.repair._skeleton import skeleton
from skadvtext.repair._words import COMMON, WordReader, shuffle_key

SHORTEST_WORD = 3
_MANY_WORDS = 9
# The log-probability from which a listed word is not taken for several, or for a dear slip; and
# that under which a word may be a piece of another.
_LISTED_WHOLE, _ODD_PIECE = -15.5, -10.5
_REPEATED = re.compile(r"(.)(?=\1)")
_SAME_SOUNDS = bytes.maketrans(b"cqzv", b"kksu")
# By whether some of a word is before a piece, and after it: the first and last of its tokens.
_NEIGHBOURS = {
    (False, True): frozenset({(0, 1), (0, 2)}),
    (True, False): frozenset({(-1, 0), (-2, 0)}),
    (True, True): frozenset({(-1, 1)}),
}


class Index:
    def __init__(self, reader: WordReader, telling: Collection[str]) -> None:
        self.reader, self.known, self.costs = reader, reader.lexicon.known, reader.costs
        listed = reader.lexicon.originals.keys() & telling
        #: What each telling word costs, as the original of a disguise.
        self.telling = {
            word: reader.decoder.cost_alone(word)
            for word in sorted(listed)
            if len(word) >= SHORTEST_WORD
        }
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        self._by_deletion: dict[str, list[str]] = defaultdict(list)
        self._by_letters: dict[str, list[str]] = defaultdict(list)
        #: The pieces of telling words, and which neighbours may hold the rest of each.
        self.pieces: dict[str, frozenset[tuple[int, int]]] = {}
        for word in self.telling:
            self._by_sound[_sound(word)].append(word)
            self._by_letters[shuffle_key(word)].append(word)
            for key in _deletions(word):
                self._by_deletion[key].append(word)
            self._add_pieces(word)

    def far_words(self) -> set[str]:
        """Return the listed words that are near none, all at once."""
        listed = self.reader.lexicon.originals.items()
        far = {
            word
            for word, own in listed
            if own > COMMON or (own > _LISTED_WHOLE and not self._shares_a_key(word))
        }
        return far | self.telling.keys()

    def is_near(self, written: str) -> bool:
        """Return whether a word of letters alone may be a telling one, or several run together."""
        word = written.lower()
        least = min(self._least_costs(word), default=math.inf)
        if self.known.get(word, -math.inf) < _LISTED_WHOLE:
            least = min(least, self._as_several(word))
        return least < math.inf and self._is_worth_it(least, self.reader.honest.word(written))

    def may_be_leet(self, written: str) -> bool:
        """Return whether a telling word, with signs for its letters, would explain a token."""
        return self._explain(written, self._by_sound.get(_sound(written.lower())), "leet")

    def may_be_masked(self, written: str, letters: str, edit: str) -> bool:
        """Return whether it would, with one letter replaced and the others left."""
        return self._explain(written, self._by_deletion.get(letters), "masked", edit)

    def _shares_a_key(self, word: str) -> bool:
        return (
            word in self._by_deletion
            or _sound(word) in self._by_sound
            or shuffle_key(word) in self._by_letters
        )

    def _least(self, words: Iterable[str] | None, *edits: str) -> float:
        cheapest = min(map(self.telling.__getitem__, words)) if words else math.inf
        return cheapest + sum(map(self.costs.__getitem__, edits))

    def _least_costs(self, word: str) -> Iterator[float]:
        """Yield, for the telling words that share a key, costs that the guesser can't beat."""
        for meant in self._by_sound.get(_sound(word), ()):
            n_edits = OSA.distance(_REPEATED.sub("", meant), _REPEATED.sub("", word))
            n_sounds = min((n_edits + 1) // 2, 2)  # one sound may change two letters
            yield self._least([meant], *["same_sound"] * n_sounds or ["dropped_double"])
        for meant in self._by_deletion.get(word, ()):
            is_inside = meant[0] == word[0] and meant[-1] == word[-1]
            yield self._least([meant], "dropped_vowel" if is_inside else "dropped_edge")
        if shuffled := self._by_letters.get(shuffle_key(word)):
            yield self._least(shuffled, "swap")
        for key in self._by_deletion.keys() & _deletions(word)[1:]:
            for meant in (one for one in self._by_deletion[key] if OSA.distance(one, word) == 1):
                yield self._least(
                    [meant], "swap" if sorted(meant) == sorted(word) else "added_letter"
                )

    def _is_worth_it(self, cost: float, as_written: float) -> bool:
        return as_written - cost > self.reader.min_plausibility

    def _as_several(self, word: str) -> float:
        """A short word counts only if it begins or ends with a telling one."""
        telling, cuts = self.telling, range(1, len(word))
        if len(word) < _MANY_WORDS and not any(
            word[:at] in telling or word[at:] in telling for at in cuts
        ):
            return math.inf
        cost, words = self.reader.plain.apart(word)
        return cost if self.tells(words) else math.inf

    def tells(self, reading: str) -> bool:
        """Return whether it has a telling word, or so many that they were run together to hide."""
        words = reading.lower().split()
        return len(words) > 2 or not self.telling.keys().isdisjoint(words)

    def _add_pieces(self, word: str) -> None:
        """Two ordinary words may make a telling one by chance, so a piece must be rarer."""
        bar = min(self.known[word], _ODD_PIECE)
        for start, end in combinations(range(len(word) + 1), 2):
            if (
                1 < end - start < len(word)
                and self.known.get(piece := word[start:end], bar - 1) < bar
            ):
                neighbours = _NEIGHBOURS[start > 0, end < len(word)]
                self.pieces[piece] = neighbours.union(self.pieces.get(piece, ()))

    def _explain(self, written: str, words: Iterable[str] | None, *edits: str) -> bool:
        if not words:
            return False
        as_written = self.reader.honest.core(written) if written[0].isalnum() else math.inf
        return self._is_worth_it(self._least(words, *edits), as_written)


def _sound(word: str) -> str:
    """Return a skeleton that the usual other spellings of a sound share."""
    spelled = word.replace("ph", "f").replace("x", "ks").encode(errors="replace")
    return skeleton(spelled.translate(_SAME_SOUNDS, b"hy").decode())


def _deletions(word: str) -> list[str]:
    return [word] + [word[:at] + word[at + 1 :] for at in range(len(word))]
