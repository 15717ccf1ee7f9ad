"""The one reader of disguises: the fold, then each kind of guess on the result of the last."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from skadvtext._utils.repairs import Repair, best_apart
from skadvtext.repair._draft import Draft
from skadvtext.repair._fold import Fold
from skadvtext.repair._habits import with_evidence
from skadvtext.repair._kinds import contact_guesses, without_ordinary
from skadvtext.repair._languages import is_chinese
from skadvtext.repair._unspaced import (
    CHINESE_TRICKS,
    ChineseReader,
    get_segmenter,
    without_separators,
)
from skadvtext.repair._words import DOUBTFUL, WORD_TRICKS, WordReader, get_lexicon

#: Most deliberate first: a repair that undoes several is named after the first.
TRICKS = (*WORD_TRICKS[:5], *CHINESE_TRICKS, *WORD_TRICKS[5:])

Step = Callable[[str], Iterable[Repair]]

_UNLISTED_WORD, _BEHIND_THE_BEST = 17.0, 0.5


class Reader:
    def __init__(
        self,
        codes: tuple[str, ...],
        vocabulary: frozenset[str],
        tricks: Sequence[str],
        costs: Mapping[str, float],
        min_plausibility: float,
        familiar: frozenset[str],
        min_evidence: Mapping[str, float],
    ) -> None:
        self.min_evidence = min_evidence
        self.costs, self.min_plausibility, self.familiar = costs, min_plausibility, familiar
        self.lexicon = get_lexicon(codes, vocabulary)
        self.fold = Fold(codes, tricks, self._word_cost)
        self.words = WordReader(self.lexicon, tricks, costs, min_plausibility, familiar)
        self.unspaced_steps = self._unspaced_steps(codes, vocabulary, tricks)

    def propose(self, text: str, read_words: Step | None = None) -> list[Repair]:
        draft = self.fold(text)
        found = list(draft.repairs)
        for step in self.unspaced_steps:
            guesses = [
                one for one in step(without_ordinary(draft.text)) if self._stands(one, draft)
            ]
            draft, lifted = self._advance(draft, guesses)
            found += lifted
        guesses = [*(read_words or self.words.propose)(draft.text), *self.contacts(draft.text)]
        return list(dict.fromkeys(found + self._advance(draft, guesses)[1]))

    def contacts(self, text: str) -> list[Repair]:
        return [
            one
            for one in contact_guesses(text, self._word_cost)
            if one.plausibility > self.min_plausibility and one.kind in self.words.names
        ]

    def needs_all_of(self, text: str) -> bool:
        """Return whether a text must be read whole, and not a token at a time."""
        return bool(self.unspaced_steps or self.fold(text).repairs)

    def _unspaced_steps(
        self, codes: tuple[str, ...], vocabulary: frozenset[str], tricks: Sequence[str]
    ) -> list[Step]:
        if not (segmenter := get_segmenter(codes, vocabulary)):
            return []
        steps: dict[str, Step] = {}
        cost_of = segmenter.cost
        if is_chinese(codes):
            latin_cost = self.words.honest.core
            chinese = ChineseReader(segmenter, latin_cost, self.costs, self.min_plausibility)
            steps, cost_of = {name: getattr(chinese, name) for name in CHINESE_TRICKS}, chinese.cost
        steps["spaced"] = partial(without_separators, cost_of=cost_of, costs=self.costs)
        return [steps[name] for name in TRICKS if name in steps and name in tricks]

    def _stands(self, guess: Repair, draft: Draft) -> bool:
        is_familiar = draft.text[guess.start : guess.end].casefold() in self.familiar
        return guess.plausibility > self.min_plausibility and not is_familiar

    def _advance(self, draft: Draft, guesses: list[Repair]) -> tuple[Draft, list[Repair]]:
        """Return the draft with the best guesses applied, and them all as repairs of the input."""
        guesses = with_evidence(guesses, draft.text, self.min_evidence)
        if not draft.repairs:
            taken = best_apart(guess for guess in guesses if guess.plausibility > 0)
            return draft.then(taken, _combine), guesses
        guesses = [self._after_fold(guess, draft) for guess in guesses]
        lifted = [draft.lift([guess], _combine) for guess in guesses]
        taken = best_apart(guess for guess in guesses if guess.plausibility > 0)
        for guess in (one for one in taken if draft.within(one.start, one.end)):
            # The span as it was before the guess may be a name, so it stays a close rival.
            unguessed = guess._replace(
                replacement=draft.text[guess.start : guess.end],
                plausibility=max(guess.plausibility - _BEHIND_THE_BEST, 0),
            )
            lifted.append(draft.lift([unguessed], _combine))
        later = draft.then(taken, _combine)
        return later, lifted + list(later.repairs)

    def _after_fold(self, guess: Repair, draft: Draft) -> Repair:
        """A word in a fancy font is mostly a name, so a doubtful guess at it is only a rival."""
        if guess.kind not in DOUBTFUL or not draft.within(guess.start, guess.end):
            return guess
        return guess._replace(plausibility=min(guess.plausibility, -_BEHIND_THE_BEST))

    def _word_cost(self, word: str) -> float:
        return self.lexicon.cost(word) or _UNLISTED_WORD + len(word)


def _deliberateness(kind: str) -> int:
    return TRICKS.index(kind) if kind in TRICKS else len(TRICKS)


def _combine(earlier: Sequence[Repair], new: Sequence[Repair]) -> tuple[float, str]:
    plausibility = max((one.plausibility for one in earlier), default=0.0)
    plausibility += sum(one.plausibility for one in new)
    return plausibility, min((one.kind for one in (*earlier, *new)), key=_deliberateness)
