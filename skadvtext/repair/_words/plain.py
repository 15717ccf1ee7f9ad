"""Read a word of plain letters: misspelt, shuffled, stretched, or run together with others.

Most odd words are of this kind. Each of their characters is a letter as it stands, so they need no
beam. Their few edits are tried in the lexicon's index, at the decoder's costs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, islice, product

from skadvtext.repair._cutting import cheapest_cut
from skadvtext.repair._words.decoder import Decoder
from skadvtext.repair._words.lexicon import shuffle_key

# Letters alone, but for those that pass for others.
_PLAIN = re.compile(r"(?!.*(?:[a-z]I|rn|vv))[a-zA-Z]++")
_LONGEST_PART, _MOST_STRETCHES, _LONGEST_SOUND, _LONGEST_MISSPELT = 20, 16, 3, 30
# In nats, as the original of a disguise.
_CHEAPEST_WORD = 8.0

#: The cost of the edits, the letters that they leave, and the most deliberate trick among them.
Reading = tuple[float, str, str]


class PlainWords:
    def __init__(self, decoder: Decoder, names: frozenset[str]) -> None:
        self.decoder, self.names = decoder, names
        self.lexicon, self.costs, self.tricks = decoder.lexicon, decoder.costs, decoder.tricks
        # Latin letters are also typed for those of another script.
        self._is_latin = all(
            script.name == "latin" or not script.letters for script in self.tricks.scripts
        )

    def can_read(self, word: str) -> bool:
        return self._is_latin and bool(_PLAIN.fullmatch(word))

    def readings(self, word: str, limit: float) -> Iterator[Reading]:
        """Yield the readings of a key that cost less than `limit`, with their words' own cost."""
        originals, cost_alone = self.lexicon.originals, self.decoder.cost_alone
        for spent, letters, trick in self._unstretched(word):
            options = [(0.0, letters, trick)] if trick else []
            if len(letters) <= _LONGEST_MISSPELT:
                options += self._respelled(letters, limit - spent - _CHEAPEST_WORD)
            for edit, meant, own in options:
                if meant in originals and (cost := spent + edit + cost_alone(meant)) < limit:
                    yield cost, meant, trick or own
            if "run_together" in self.names:
                cost, words = self.apart(letters)
                if spent + cost < limit:
                    yield spent + cost, words, trick or "run_together"

    def shuffled(self, word: str) -> list[Reading]:
        """A reader hardly notices the order of the inner letters, so long as the ends stay."""
        others = self.lexicon.by_letters.get(shuffle_key(word), ()) if "typo" in self.names else ()
        return [(self.costs["shuffled"], one, "typo") for one in others if one != word]

    def _unstretched(self, word: str) -> Iterator[Reading]:
        yield 0.0, word, ""
        runs, costs = [(letter, len(list(run))) for letter, run in groupby(word)], self.costs
        if len(runs) == len(word) or "repeats" not in self.names:
            return

        def lengths(letter: str, n: int) -> list[tuple[float, str]]:
            if n < 3:
                return [(0.0, letter * n), (costs["doubling"], letter)][:n]
            to_two = costs["long_repeat"] * (n - 2)
            return [(to_two + costs["first_repeat"], letter), (to_two, letter * 2)]

        for choice in islice(product(*(lengths(*run) for run in runs)), _MOST_STRETCHES):
            if (letters := "".join([own for _, own in choice])) != word:
                yield costs["repeats"] + sum([cost for cost, _ in choice]), letters, "repeats"

    def _respelled(self, word: str, room: float) -> list[Reading]:
        found = self.shuffled(word)
        if "typo" in self.names and room > self.costs["dropped_double"]:
            slips = self._slips(word, room)
            found += [(self.costs["typo"] + self.costs[edit], one, "typo") for edit, one in slips]
        if "sound_alike" in self.names and room > self.costs["same_sound"]:
            onset, each = self.costs["sound_alike"], self.costs["same_sound"]
            for at, once in self._other_sounds(word, 0):
                found.append((onset + each, once, "sound_alike"))
                found += [
                    (onset + 2 * each, one, "sound_alike")
                    for _, one in self._other_sounds(once, at)
                ]
        return found

    def _other_sounds(self, word: str, start: int) -> Iterator[tuple[int, str]]:
        sounds, beginnings = self.tricks.sounds, self.lexicon.beginnings
        for at in range(start, len(word)):
            if word[:at] not in beginnings:
                return
            for end in range(at + 1, min(at + _LONGEST_SOUND, len(word)) + 1):
                for meant in sounds.get(word[at:end], ()):
                    if word[:at] + meant in beginnings:
                        yield at + len(meant), word[:at] + meant + word[end:]

    def _slips(self, word: str, room: float) -> Iterator[tuple[str, str]]:
        """Yield each listed word that is one edit away, after the name of that edit."""
        lexicon, originals, vowels = self.lexicon, self.lexicon.originals, self.tricks.vowels
        may_change = room > min(self.costs["changed_vowel"], self.costs["changed_letter"])
        first = 0 if may_change or room > self.costs["dropped_edge"] else 1
        for at in range(len(word) + 1):
            head, letter, tail = word[:at], word[at : at + 1], word[at + 1 :]
            if head not in lexicon.beginnings:
                return
            if letter and head + tail in originals:
                yield "added_letter", head + tail
            if (
                tail
                and tail[0] != letter
                and (one := head + tail[0] + letter + tail[1:]) in originals
            ):
                yield "swap", one
            rest = letter + tail
            if tail not in lexicon.endings:
                continue
            for new in lexicon.next_letters.get(head, "") if at >= first else "":
                if (one := f"{head}{new}{rest}") in originals:
                    inner = "dropped_vowel" if new in vowels else "dropped_letter"
                    dropped = inner if head and letter else "dropped_edge"
                    yield "dropped_double" if new in (letter, head[-1:]) else dropped, one
                if (
                    may_change
                    and letter
                    and new != letter
                    and (one := f"{head}{new}{tail}") in originals
                ):
                    yield (
                        "changed_vowel" if new in vowels and letter in vowels else "changed_letter",
                        one,
                    )

    def apart(self, word: str) -> tuple[float, str]:
        """Return the likeliest words, two or more, that it is made of."""
        originals, space = self.lexicon.originals, self.costs["missing_space"]

        def cost_of(part: str, start: int) -> float | None:
            is_word = part in originals and part != word and len(part) <= _LONGEST_PART
            return space + self.decoder.cost_among_others(part) if is_word else None

        cost, cuts = cheapest_cut(word, self.lexicon.beginnings, cost_of)
        return cost + self.costs["run_together"] - space, " ".join(one.word or "" for one in cuts)
