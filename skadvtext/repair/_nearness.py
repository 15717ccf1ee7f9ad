"""Which telling words a word of letters alone may stand for: misspelt, stretched or run together.

The decoder would find the same, by the same costs, but it searches the whole language. An index of
the few words that matter, by sound and by deletions, is a hundred times as fast.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache

from rapidfuzz.distance import OSA

from skadvtext.repair._base import Repair
from skadvtext.repair._skeleton import skeleton
from skadvtext.repair._words import WordReader, respelled

#: The log-probability of a word that is taken as written.
COMMON = -11.5
SHORTEST_WORD = 3
_LONGEST_PART, _MANY_WORDS = 16, 12
# The log-probability from which a listed word is not taken for several.
_LISTED_WHOLE = -15.5
# A harmless word must explain a slip better by this many nats to rule a telling one out.
_BENEFIT_OF_DOUBT = 3.0
_REPEATED = re.compile(r"(.)(?=\1)")
_SAME_SOUNDS = str.maketrans("cqzv", "kksu", "hy")

#: What it costs to mean some words and write them so, the words, and the trick.
_Option = tuple[float, str, str]


class Nearness:
    def __init__(self, reader: WordReader, telling: Collection[str], preference: float) -> None:
        self.min_plausibility = reader.min_plausibility - preference
        self.reader, self.known, self.costs = reader, reader.lexicon.known, reader.costs
        self.telling = frozenset(word for word in telling if len(word) >= SHORTEST_WORD)
        self._beginnings = {word[:SHORTEST_WORD] for word in self.telling}
        self._endings = {word[-SHORTEST_WORD:] for word in self.telling}
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        self._by_deletion: dict[str, list[str]] = defaultdict(list)
        for word in sorted(self.telling & reader.lexicon.originals.keys()):
            self._by_sound[_sound(word)].append(word)
            for key in _deletions(word):
                self._by_deletion[key].append(word)
        self.guesses = lru_cache(20_000)(self._guesses)

    def sounds_telling(self, written: str) -> bool:
        """Return whether a telling word is what is left of it without leet, repeats and signs."""
        return _sound(written.lower()) in self._by_sound

    def lacks_a_letter(self, letters: str) -> bool:
        return len(letters) > 1 and letters in self._by_deletion

    def _guesses(self, written: str) -> tuple[Repair, ...]:
        word = written.lower()
        likelihood = self.known.get(word, -math.inf)
        if likelihood > COMMON or len(word) < SHORTEST_WORD or word in self.telling:
            return ()
        options = self._misspelt(word)
        if likelihood < _LISTED_WHOLE and self._may_be_several(word):
            options += self._apart(word)
        if not options or word in self.reader.familiar:
            return ()
        as_written = self.reader.honest.word(written)
        limit = as_written - self.min_plausibility
        if min(options)[0] < limit:
            limit = min(limit, self._as_harmless_slip(word) + _BENEFIT_OF_DOUBT)
        lexicon = self.reader.lexicon
        return tuple(
            Repair(0, len(written), respelled(meant, written, lexicon), as_written - cost, trick)
            for cost, meant, trick in sorted(options)
            if cost < limit
        )

    def _misspelt(self, word: str) -> list[_Option]:
        options = [
            self._by_its_sound(meant, word) for meant in self._by_sound.get(_sound(word), ())
        ]
        keys = _deletions(word)
        if not self._by_deletion.keys().isdisjoint(keys):
            near = {meant for key in keys for meant in self._by_deletion.get(key, ())}
            options += [self._by_a_slip(one, word) for one in near if OSA.distance(one, word) == 1]
        return options and list({one[1]: one for one in sorted(options, reverse=True)}.values())

    def _by_its_sound(self, meant: str, word: str) -> _Option:
        costs, squeezed = self.costs, [_REPEATED.sub("", one) for one in (meant, word)]
        cost, n_sounds = self.reader.decoder.cost_alone(meant), OSA.distance(*squeezed)
        if (added := len(word) - len(squeezed[1]) - len(meant) + len(squeezed[0])) > 0:
            cost += costs["repeats"] + costs["first_repeat" if added > 1 else "doubling"]
        elif added:
            cost += costs["dropped_double"]
        if n_sounds:
            return (
                cost + costs["sound_alike"] + n_sounds * costs["same_sound"],
                meant,
                "sound_alike",
            )
        return cost, meant, "repeats" if added > 0 else "typo"

    def _by_a_slip(self, meant: str, word: str) -> _Option:
        at = next((at for at, pair in enumerate(zip(meant, word)) if pair[0] != pair[1]), len(word))  # noqa: B905
        vowels = self.reader.tricks.vowels
        if len(meant) < len(word):
            edit = "added_letter"
        elif len(meant) > len(word):
            is_inner = "dropped_vowel" if meant[at] in vowels else "dropped_letter"
            edit = is_inner if 0 < at < len(word) else "dropped_edge"
        elif sorted(meant) == sorted(word):
            edit = "swap"
        else:
            edit = "changed_vowel" if {meant[at], word[at]} <= vowels else "changed_letter"
        return self.reader.decoder.cost_alone(meant) + self.costs[edit], meant, "typo"

    def _as_harmless_slip(self, word: str) -> float:
        """Return the cost of the word as one slip in a word that doesn't tell."""
        lexicon = self.reader.lexicon
        others = {*_deletions(word), *_swaps(word)}
        for at in range(len(word) + 1):
            if word[:at] not in lexicon.beginnings:
                break
            for longer, _ in lexicon.continuations(word[:at]):
                others.update((longer + word[at:], longer + word[at + 1 :]))
        listed = (others & lexicon.originals.keys()) - self.telling - {word}
        return min((self._by_a_slip(other, word)[0] for other in listed), default=math.inf)

    def _may_be_several(self, word: str) -> bool:
        ends_tell = (
            word[:SHORTEST_WORD] in self._beginnings or word[-SHORTEST_WORD:] in self._endings
        )
        return ends_tell or len(word) >= _MANY_WORDS

    def _apart(self, word: str) -> Iterator[_Option]:
        """Yield the likeliest words that it is made of, if one tells or there are several."""
        decoder, originals = self.reader.decoder, self.reader.lexicon.originals
        best: dict[int, tuple[float, list[str]]] = {0: (self.costs["run_together"], [])}
        for start in range(len(word)):
            if start in best:
                cost, words = best[start]
                cost += self.costs["missing_space"] * bool(start)
                for end in range(start + 1, min(start + _LONGEST_PART, len(word)) + 1):
                    part = word[start:end]
                    if part in originals and (own := decoder.cost_among_others(part)) < math.inf:
                        best[end] = min((cost + own, [*words, part]), best.get(end, (math.inf, [])))
        cost, words = best.get(len(word), (math.inf, []))
        if len(words) > 2 or (len(words) == 2 and not self.telling.isdisjoint(words)):
            yield cost, " ".join(words), "run_together"


def _sound(word: str) -> str:
    """Return a skeleton that the usual other spellings of a sound share."""
    return skeleton(word.replace("ph", "f").replace("x", "ks").translate(_SAME_SOUNDS))


def _deletions(word: str) -> list[str]:
    return [word] + [word[:at] + word[at + 1 :] for at in range(len(word))]


def _swaps(word: str) -> list[str]:
    return [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
