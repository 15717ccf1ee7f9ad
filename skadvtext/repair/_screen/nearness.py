"""Which telling words a plain word may stand for: misspelt, stretched, split or run together.

The decoder would find the same, by the same costs, but it searches the whole language. An index of
the few words that matter, by sound and by deletions, is a hundred times as fast.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from rapidfuzz.distance import OSA, Prefix

from skadvtext.repair._base import Repair
from skadvtext.repair._skeleton import skeleton
from skadvtext.repair._words import COMMON, WordReader, respelled

SHORTEST_WORD = 3
_LONGEST_PART, _MANY_WORDS = 16, 9
# The log-probability from which a listed word is not taken for several, or for a dear slip.
_LISTED_WHOLE = -15.5
# A harmless word must explain a slip better by this many nats to rule a telling one out.
_BENEFIT_OF_DOUBT = 3.0
_REPEATED = re.compile(r"(.)(?=\1)")
_SAME_SOUNDS = bytes.maketrans(b"cqzv", b"kksu")

#: What it costs to mean some words and write them so, the words, and the trick.
_Option = tuple[float, str, str]


class Nearness:
    def __init__(self, reader: WordReader, telling: Collection[str], preference: float) -> None:
        self.reader, self.known, self.costs = reader, reader.lexicon.known, reader.costs
        self.min_plausibility = reader.min_plausibility - preference
        listed = reader.lexicon.originals.keys() & telling
        #: What each telling word costs, as the original of a disguise.
        self.telling = {
            word: reader.decoder.cost_alone(word)
            for word in sorted(listed)
            if len(word) >= SHORTEST_WORD
        }
        letters = frozenset[str]().union(*(one.alphabet for one in reader.lexicon.languages))
        self._vowels = "".join(sorted(reader.tricks.vowels & letters))
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        self._by_deletion: dict[str, list[str]] = defaultdict(list)
        for word in self.telling:
            self._by_sound[_sound(word)].append(word)
            for key in _deletions(word):
                self._by_deletion[key].append(word)

    def far_words(self) -> set[str]:
        """Return the listed words at which there is no guess, all at once."""

        def is_far(word: str) -> bool:
            return word not in self._by_deletion and _sound(word) not in self._by_sound

        listed = self.reader.lexicon.originals.items()
        far = {
            word for word, own in listed if own > COMMON or (own > _LISTED_WHOLE and is_far(word))
        }
        return far | self.telling.keys()

    def may_be_leet(self, written: str) -> bool:
        """Return whether a telling word, with signs for its letters, would explain a token."""
        return self._explain(written, self._by_sound.get(_sound(written.lower())), "leet")

    def may_be_masked(self, written: str, letters: str, edit: str) -> bool:
        """Return whether it would, with one letter replaced and the others left."""
        return self._explain(written, self._by_deletion.get(letters), "masked", edit)

    def guesses(self, written: str) -> list[Repair]:
        """Guess at a word of letters alone that is neither common nor telling."""
        word = written.lower()
        likelihood = self.known.get(word, -math.inf)
        # No honest reading of it costs more than this.
        unlisted = self.costs["unknown_word"] + self.costs["unknown_letter"] * (len(word) + 4)
        limit = min(-likelihood, unlisted) - self.costs["name"] * written.istitle()
        limit -= self.min_plausibility
        options = self._misspelt(word, limit)
        if likelihood < _LISTED_WHOLE:
            options += self._apart(word)
        if not options or min(options)[0] >= limit or word in self.reader.familiar:
            return []
        as_written = self.reader.honest.word(written)
        if min(options)[0] < (limit := as_written - self.min_plausibility):
            limit = min(limit, self._as_harmless_slip(word) + _BENEFIT_OF_DOUBT)
        best = {option[1]: option for option in sorted(options, reverse=True) if option[0] < limit}
        return [self._repair(written, as_written, option) for option in best.values()]

    def joined(self, written: str, pieces: Sequence[str]) -> list[Repair]:
        """Guess that spaces were put into a telling word."""
        if (word := "".join(pieces).lower()) not in self.telling:
            return []
        edits = self.costs["spaced"] + self.costs["same_separator"] * (len(pieces) - 1)
        as_written = sum(map(self.reader.honest.core, pieces))
        guess = self._repair(written, as_written, (self.telling[word] + edits, word, "spaced"))
        is_familiar = written.casefold() in self.reader.familiar
        return [guess] if guess.plausibility > self.min_plausibility and not is_familiar else []

    def _repair(self, written: str, as_written: float, option: _Option) -> Repair:
        cost, meant, trick = option
        spelled = respelled(meant, written, self.reader.lexicon)
        return Repair(0, len(written), spelled, as_written - cost, trick)

    def _explain(self, written: str, words: Iterable[str] | None, *edits: str) -> bool:
        if not words:
            return False
        cost = min(map(self.telling.__getitem__, words)) + sum(map(self.costs.__getitem__, edits))
        as_written = self.reader.honest.core(written) if written[0].isalnum() else math.inf
        return as_written - cost > self.reader.min_plausibility

    def _misspelt(self, word: str, limit: float) -> list[_Option]:
        options = [self._by_its_sound(one, word) for one in self._by_sound.get(_sound(word), ())]
        for key in filter(self._by_deletion.__contains__, _deletions(word)):
            for meant in self._by_deletion[key]:
                least = self.costs["dropped_double" if key == word else "swap"]
                if self.telling[meant] + least < limit and OSA.distance(meant, word) == 1:
                    options.append((self.telling[meant] + self._slip(meant, word), meant, "typo"))
        return options

    def _by_its_sound(self, meant: str, word: str) -> _Option:
        costs, squeezed = self.costs, [_REPEATED.sub("", one) for one in (meant, word)]
        cost, n_sounds = self.telling[meant], OSA.distance(*squeezed)
        if (added := len(word) - len(squeezed[1]) - len(meant) + len(squeezed[0])) > 0:
            cost += costs["repeats"] + costs["first_repeat" if added > 1 else "doubling"]
        elif added or not n_sounds:
            cost += costs["dropped_double"]
        if n_sounds:
            cost += costs["sound_alike"] + n_sounds * costs["same_sound"]
        return cost, meant, "sound_alike" if n_sounds else "repeats" if added > 0 else "typo"

    def _slip(self, meant: str, word: str) -> float:
        at, vowels = Prefix.similarity(meant, word), self.reader.tricks.vowels
        if len(meant) < len(word):
            return self.costs["added_letter"]
        if len(meant) > len(word):
            inner = "dropped_vowel" if meant[at] in vowels else "dropped_letter"
            return self.costs[inner if 0 < at < len(word) else "dropped_edge"]
        if meant[at + 1 :] != word[at + 1 :]:
            return self.costs["swap"]
        return self.costs["changed_vowel" if {meant[at], word[at]} <= vowels else "changed_letter"]

    def _as_harmless_slip(self, word: str) -> float:
        """Return the cost of the word as one common slip in a word that doesn't tell."""
        lexicon, cost_of = self.reader.lexicon, self.reader.decoder.cost_alone
        others = {*_deletions(word), *_swaps(word)}
        for at in range(1, len(word) + 1):
            others.update([word[:at] + one + word[at:] for one in self._vowels + word[at - 1]])
        listed = (one for one in others if one in lexicon.originals and one not in self.telling)
        costs = (cost_of(other) + self._slip(other, word) for other in listed if other != word)
        return min(costs, default=math.inf)

    def _apart(self, word: str) -> list[_Option]:
        """Return the likeliest words that it is made of, if one tells or there are several."""
        originals, telling = self.reader.lexicon.originals, self.telling
        cuts = range(1, len(word))
        if len(word) < _MANY_WORDS and not any(
            word[:at] in telling or word[at:] in telling for at in cuts
        ):
            return []
        cost_of, beginnings = self.reader.decoder.cost_among_others, self.reader.lexicon.beginnings
        best: dict[int, tuple[float, list[str]]] = {0: (self.costs["run_together"], [])}
        for start in (at for at in range(len(word)) if at in best):
            cost, words = best[start]
            cost += self.costs["missing_space"] * bool(start)
            for end in range(start + 1, min(start + _LONGEST_PART, len(word)) + 1):
                if (part := word[start:end]) not in beginnings:
                    break
                if part in originals and (total := cost + cost_of(part)) < math.inf:
                    best[end] = min((total, [*words, part]), best.get(end, (math.inf, [])))
        cost, words = best.get(len(word), (math.inf, []))
        tells = len(words) > 2 or (len(words) == 2 and not telling.keys().isdisjoint(words))
        return [(cost, " ".join(words), "run_together")] * tells


def _sound(word: str) -> str:
    """Return a skeleton that the usual other spellings of a sound share."""
    spelled = word.replace("ph", "f").replace("x", "ks").encode(errors="replace")
    return skeleton(spelled.translate(_SAME_SOUNDS, b"hy").decode())


def _deletions(word: str) -> list[str]:
    return [word] + [word[:at] + word[at + 1 :] for at in range(len(word))]


def _swaps(word: str) -> list[str]:
    return [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
