"""One text under attack: the edits that are open to a search, and its query budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from skadvtext._utils.seeds import seed_from
from skadvtext.attacks._rows import Outcome
from skadvtext.exceptions import SearchOver
from skadvtext.models import Edits, Task, edits_of
from skadvtext.perturb import Perturbation
from skadvtext.text import EditedText, Word


class SearchSpace:
    """What a search works with. Methods that query are generators: use ``yield from``.

    Attributes
    ----------
    original : EditedText
        The text under attack, with no edits.
    words : list of Word
        The words that may change.
    rng : numpy.random.Generator
        Seeded by the text.
    found : EditedText or None
        The success to report.
    """

    def __init__(
        self,
        text: str,
        window: tuple[int, int],
        perturbation: Perturbation,
        unknown_token: str,
        max_queries: int | None,
        seed: int,
    ) -> None:
        self.original = EditedText(text)
        self.words = perturbation.changeable_words(text, window)
        self.unknown_token = unknown_token
        self.found: EditedText | None = None
        self.out_of_budget = False
        self._perturbation = perturbation
        self._max_queries = max_queries
        self._seed = seed_from(seed, text)
        self.rng = np.random.default_rng(self._seed)
        self._options: dict[Word, list[str]] = {}
        self._verdicts: dict[Edits, tuple[float, bool]] = {}

    @property
    def n_queries(self) -> int:
        """Count distinct variants, cached or not, so that a result never depends on the cache."""
        return len(self._verdicts)

    def options(self, words: Sequence[Word]) -> dict[Word, list[str]]:
        """Return the replacements of each of `words` that has any."""
        if new := [word for word in words if word not in self._options]:
            self._options |= self._perturbation.options(self.original.original, new, self._seed)
        return {word: self._options[word] for word in words if self._options[word]}

    def neighbors(self, current: EditedText, word: Word) -> list[EditedText]:
        """Return the allowed texts that differ from `current` in `word`."""
        options = self.options([word]).get(word, [])
        edited = [current.replace(word, new) for new in options if new != current.edits.get(word)]
        return self.allowed(edited) if current.edits else edited

    def allowed(self, edited: list[EditedText]) -> list[EditedText]:
        """Return those of the texts whose edits are allowed together."""
        return self._perturbation.combinable(edited)

    def measure(self, probes: Iterable[EditedText]) -> Task[list[float]]:
        """Return the progress of texts that only serve to rank words."""
        verdicts = yield from self._ask(probes)
        self._stop_if(self.out_of_budget)
        return [progress for progress, _ in verdicts]

    def attempt(self, edited: Sequence[EditedText], *, stop: bool = True) -> Task[list[float]]:
        """Return the progress of allowed texts. With `stop`, the best success ends the search."""
        verdicts = yield from self._ask(edited)
        has_won = self._keep_best_success(verdicts, edited.__getitem__)
        self._stop_if(self.out_of_budget or (stop and has_won))
        return [progress for progress, _ in verdicts]

    def best_alone(self, words: Sequence[Word]) -> Task[list[float]]:
        """Attempt each replacement of these words as a lone edit, and go on after a success.

        Return the most progress for each word that has a replacement.
        """
        options = self.options(words)
        lone = [((word.start, word.end, new),) for word in options for new in options[word]]
        owners = [word for word in options for _ in options[word]]
        verdicts = yield from self._verdicts_of(lone)
        self._keep_best_success(
            verdicts, lambda at: self.original.replace(owners[at], lone[at][0][2])
        )
        self._stop_if(self.out_of_budget)
        bounds = accumulate(map(len, options.values()), initial=0)
        return [max(verdicts[start:end])[0] for start, end in pairwise(bounds)]

    def first_success(self, edited: Sequence[EditedText]) -> Task[bool]:
        """Make the first allowed text that succeeds `found`, if any does. The search goes on."""
        verdicts = yield from self._ask(edited := self.allowed(list(edited)))
        wins = [one for one, (_, succeeded) in zip(edited, verdicts, strict=False) if succeeded]
        self.found = wins[0] if wins else self.found
        self._stop_if(self.out_of_budget)
        return bool(wins)

    def best(self, edited: Sequence[EditedText]) -> Task[tuple[EditedText, float]]:
        """Attempt the texts, and return the best with its progress; -1 if there is none."""
        if not edited:
            return self.original, -1.0
        progress = yield from self.attempt(edited)
        return edited[int(np.argmax(progress))], max(progress)

    def outcome(self) -> Outcome:
        if self.found is not None:
            return Outcome("succeeded", self.n_queries, self.found.text, self.found.spans)
        return Outcome("out_of_budget" if self.out_of_budget else "failed", self.n_queries)

    def _ask(self, edited: Iterable[EditedText]) -> Task[list[tuple[float, bool]]]:
        return self._verdicts_of(edits_of(one.edits) for one in edited)

    def _verdicts_of(self, variants: Iterable[Edits]) -> Task[list[tuple[float, bool]]]:
        """Return the verdicts of as many variants as the budget allows, in order."""
        allowed, new = list[Edits](), dict[Edits, None]()
        for edits in variants:
            if edits not in self._verdicts and edits not in new:
                if len(self._verdicts) + len(new) == self._max_queries:
                    self.out_of_budget = True
                    break
                new[edits] = None
            allowed.append(edits)
        if new:
            verdicts = yield [(self.original.original, edits) for edits in new]
            self._verdicts.update(zip(new, verdicts, strict=True))
        return [self._verdicts[edits] for edits in allowed]

    def _keep_best_success(
        self, verdicts: list[tuple[float, bool]], edited: Callable[[int], EditedText]
    ) -> bool:
        if wins := [row for row, (_, succeeded) in enumerate(verdicts) if succeeded]:
            self.found = edited(max(wins, key=verdicts.__getitem__))
        return bool(wins)

    @staticmethod
    def _stop_if(over: bool) -> None:
        if over:
            raise SearchOver
