"""The three parts of what a word may become: candidates, constraints, and the two together."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Self

from skadvtext.perturb._stop_words import ENGLISH_STOP_WORDS
from skadvtext.text import EditedText, Word, words_within

#: The replacements of each word.
Options = dict[Word, list[str]]

_CHARACTERS_HELD = 2_000_000


class Candidates(ABC):
    """A source of replacements for words. Subclass it and write `propose`."""

    @abstractmethod
    def propose(self, text: str, words: Sequence[Word], seed: int) -> list[Sequence[str]]:
        """Return the replacements for each of `words`, which are words of `text`.

        A word's replacements may depend on `text` and `seed`, but not on the other `words`.
        """


class Constraint(ABC):
    """A test that edits must pass. Subclass it and write `allows`.

    Attributes
    ----------
    cumulative : bool
        True if edits are judged together. If False, each is judged once, alone in the original.
    """

    @property
    def cumulative(self) -> bool:
        return True

    @abstractmethod
    def allows(self, edited: Sequence[EditedText]) -> Sequence[bool]:
        """Return whether each edited text passes."""


@dataclass(frozen=True)
class Perturbation:
    """Candidates and constraints: an attack without its search, or a detector's auxiliary.

    Parameters
    ----------
    candidates : Candidates, mapping, function, or a list of them
        Where replacements come from. A mapping or a function gives a word's replacements.
    constraints : list of Constraint, default=()
        Tests that every edit must pass.
    stop_words : collection of str, default=English stop words
        Lower-case words that are never changed.
    min_word_length : int, default=1
        Shorter words are never changed.

    Examples
    --------
    >>> Perturbation({"film": ["movie", "flick"]}).variants("A fine film.")
    ['A fine movie.', 'A fine flick.']
    """

    candidates: Sequence[Candidates]
    constraints: Sequence[Constraint] = ()
    stop_words: Collection[str] = field(default=ENGLISH_STOP_WORDS, kw_only=True, repr=False)
    min_word_length: int = field(default=1, kw_only=True)

    def __post_init__(self) -> None:
        from skadvtext.perturb._lexical import as_candidates

        sources = (
            self.candidates if isinstance(self.candidates, list | tuple) else [self.candidates]
        )
        constraints = (
            [self.constraints] if isinstance(self.constraints, Constraint) else self.constraints
        )
        for constraint in constraints:
            if not isinstance(constraint, Constraint):
                raise TypeError(f"constraints must be Constraint objects, not {constraint!r}.")
        if isinstance(self.stop_words, str):
            raise TypeError("stop_words must be a collection of words, not one string.")
        object.__setattr__(self, "candidates", tuple(map(as_candidates, sources)))
        object.__setattr__(self, "constraints", tuple(constraints))
        object.__setattr__(self, "stop_words", frozenset(map(str.lower, self.stop_words)))

    def __sklearn_clone__(self) -> Self:
        return self

    def variants(self, text: str, *, seed: int = 0) -> list[str]:
        """Return every allowed text that differs from `text` in one word."""
        words = self.changeable_words(text, (0, len(text)))
        return [
            EditedText(text, {word: option}).text
            for word, options in self.options(text, words, seed).items()
            for option in options
        ]

    def allows(self, edited: EditedText) -> bool:
        """Return whether the edits change only words that may change, and pass every constraint."""
        singles = [EditedText(edited.original, {word: new}) for word, new in edited.edits.items()]
        return all(self._may_change(word.text) for word in edited.edits) and all(
            all(constraint.allows([edited] if constraint.cumulative else singles))
            for constraint in self.constraints
        )

    def _may_change(self, word: str) -> bool:
        return len(word) >= self.min_word_length and word.lower() not in self.stop_words

    def changeable_words(self, text: str, window: tuple[int, int]) -> list[Word]:
        return [word for word in words_within(text, *window) if self._may_change(word.text)]

    def options(self, text: str, words: Sequence[Word], seed: int) -> Options:
        # Each word's distinct replacements that pass every constraint as a lone edit.
        proposals = [source.propose(text, words, seed) for source in self.candidates]
        options = merge_options(words, proposals)
        if not self.constraints:
            return options
        kept: Options = {word: [] for word in words}
        pairs = [(word, new) for word, group in options.items() for new in group]
        step = max(1, _CHARACTERS_HELD // (len(text) + 1))
        for start in range(0, len(pairs), step):
            edited = [EditedText(text, {word: new}) for word, new in pairs[start : start + step]]
            for passed in _passing(edited, self.constraints):
                [(word, new)] = passed.edits.items()
                kept[word].append(new)
        return kept

    def options_in_steps(self, text: str, word: Word, seed: int) -> Iterator[list[str]]:
        # The same options, checked only as far as they are read: a constraint may run a network.
        proposals = [source.propose(text, [word], seed) for source in self.candidates]
        waiting, step = merge_options([word], proposals)[word], 2
        if not self.constraints:
            yield waiting
            return
        while waiting:
            edited = [EditedText(text, {word: new}) for new in waiting[:step]]
            yield [one.edits[word] for one in _passing(edited, self.constraints)]
            waiting, step = waiting[step:], 2 * step

    def combinable(self, edited: list[EditedText]) -> list[EditedText]:
        # The combinations of options that are allowed together.
        return _passing(edited, [rule for rule in self.constraints if rule.cumulative])


def merge_options(words: Sequence[Word], proposals: Sequence[Sequence[Sequence[str]]]) -> Options:
    """Join what several sources propose for each word, without repeats or the word itself."""
    merged = {}
    for word, *groups in zip(words, *proposals, strict=True):
        distinct = dict.fromkeys(groups[0] if len(groups) == 1 else chain.from_iterable(groups))
        distinct.pop(word.text, None)
        merged[word] = list(distinct)
    return merged


def _passing(edited: list[EditedText], constraints: Sequence[Constraint]) -> list[EditedText]:
    for constraint in constraints:
        if edited:
            edited = [one for one, ok in zip(edited, constraint.allows(edited), strict=True) if ok]
    return edited


def match_case(replacement: str, word: str) -> str:
    """Give a lower-case replacement the capitals of the word that it replaces."""
    if word.isupper() and len(word) > 1:
        return replacement.upper()
    return replacement[:1].upper() + replacement[1:] if word[:1].isupper() else replacement
