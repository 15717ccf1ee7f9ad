"""The words that are probed in many texts, and what each may become."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np

from skadvtext._utils.ragged import Ints, lengths_of
from skadvtext.models import Floats, Variants, sizes_of
from skadvtext.text import Word

#: The words of one text, each with its options or with an iterator that finds a few at a time.
Chosen = list[tuple[Word, list[str] | Iterator[list[str]]]]


class ProbedWords:
    """Each array has one entry for each word, and the words of a text stand together."""

    def __init__(self, texts: list[str], chosen: list[Chosen]) -> None:
        self.texts = texts
        self.words = [word for own in chosen for word, _ in own]
        sources = [source for own in chosen for _, source in own]
        self._options = [one if isinstance(one, list) else [] for one in sources]
        self._undrawn = {at: one for at, one in enumerate(sources) if not isinstance(one, list)}
        #: The number of the word's text.
        self.rows = np.repeat(np.arange(len(texts)), lengths_of(chosen))
        self.starts = np.array([word.start for word in self.words], np.int64)
        self.ends = np.array([word.end for word in self.words], np.int64)
        #: How many options are known, and whether there may be more.
        self.counts = lengths_of(self._options)
        self.has_more = np.zeros(len(sources), bool)
        self.has_more[list(self._undrawn)] = True
        self._characters = sizes_of(texts)[self.rows]

    def draw(self, places: Ints, *, everything: bool = False) -> None:
        """Find some more options of these words, or all of them."""
        for at in places[self.has_more[places]].tolist():
            steps = self._undrawn[at]
            more = None if everything else next(steps, None)
            self._options[at] += chain.from_iterable(steps) if more is None else more
            self.counts[at], self.has_more[at] = len(self._options[at]), more is not None

    def characters(self, places: Ints, steps: Ints) -> int:
        """Return the length of so many variants for each of these words, taken together."""
        return int(self._characters[places] @ steps)

    def variants(self, places: Ints, firsts: Ints, steps: Ints) -> Variants:
        """Return so many variants for each of these words, from its option `first` on."""
        spans = zip(places.tolist(), firsts.tolist(), (firsts + steps).tolist(), strict=True)
        news = chain.from_iterable(self._options[at][first:last] for at, first, last in spans)
        each = np.repeat(places, steps)
        return Variants.one_edit_each(
            self.texts, self.rows[each], self.starts[each], self.ends[each], news
        )

    def all_variants(self) -> Variants:
        return self.variants(np.arange(len(self.rows)), 0 * self.counts, self.counts)

    def by_text(self, values: Floats, places: Ints | None = None) -> list[dict[Word, float]]:
        """Return each text's words with their values: those in these places, or all."""
        found: list[dict[Word, float]] = [{} for _ in self.texts]
        rows, numbers = self.rows.tolist(), values.tolist()
        for at in range(len(rows)) if places is None else places.tolist():
            found[rows[at]][self.words[at]] = numbers[at]
        return found
