"""A search that needs labels alone (Maheshwary, Maheshwary and Pudi, 2021)."""

from __future__ import annotations

from dataclasses import dataclass

from skadvtext._utils.parameters import check_count
from skadvtext.attacks._search import Search
from skadvtext.attacks._space import SearchSpace
from skadvtext.models import Task
from skadvtext.text import EditedText, Word

_DRAWN_AT_ONCE = 16
# Starts go through these shares of the words in turn, so that an easy text gets few changes.
_SHARES = (0.3, 0.6, 1.0, 1.0)
_WORDS_SWAPPED_TO_SHRINK = 3


@dataclass(frozen=True)
class HardLabelSearch(Search):
    """Replace words at random until the label flips, then give back words while it stays flipped.

    The paper then runs a genetic search for similarity. This one instead looks for other
    replacements of the words that are left, by which one more can be given back.

    Parameters
    ----------
    starts : int, default=800
        The most random texts that are tried for a first flip.
    """

    starts: int = 800
    needs_scores = False

    def __post_init__(self) -> None:
        check_count(self.starts, "starts")

    def run(self, space: SearchSpace, progress: float) -> Task[None]:
        options = space.options(space.words)
        for turn in range(-(-self.starts // _DRAWN_AT_ONCE) if options else 0):
            share = _SHARES[turn % len(_SHARES)]
            drawn = [_at_random(space, options, share) for _ in range(_DRAWN_AT_ONCE)]
            if (yield from space.first_success(sorted(drawn, key=lambda one: len(one.edits)))):
                break
        while space.found and len(space.found.edits) > 1:
            if not (
                (yield from self._give_back(space, space.found))
                or (yield from self._trade(space, space.found))
            ):
                return

    def _give_back(self, space: SearchSpace, current: EditedText) -> Task[bool]:
        """Find the words that can each go back alone, and give back as many of them as will."""
        spare = []
        for word in current.edits:
            if (yield from space.first_success([_without(current, [word])])):
                spare.append(word)
        runs = [_without(current, spare[:end]) for end in range(len(spare), 1, -1)]
        yield from space.first_success([one for one in runs if one.edits])
        return bool(spare)

    def _trade(self, space: SearchSpace, current: EditedText) -> Task[bool]:
        words = list(current.edits)
        for at in space.rng.permutation(len(words))[:_WORDS_SWAPPED_TO_SHRINK]:
            fewer = _without(current, [words[at]])
            others = [one for word in fewer.edits for one in space.neighbors(fewer, word)]
            if (yield from space.first_success(others[: 4 * _DRAWN_AT_ONCE])):
                return True
        return False


def _at_random(space: SearchSpace, options: dict[Word, list[str]], share: float) -> EditedText:
    words, rng = list(options), space.rng
    chosen = [words[at] for at in rng.permutation(len(words))[: max(1, round(share * len(words)))]]
    edits = [(word, options[word][rng.integers(len(options[word]))]) for word in chosen]
    # A perturbation may limit how many words change.
    while len(edits) > 1 and not space.allowed([EditedText(space.original.original, dict(edits))]):
        edits = edits[: len(edits) // 2]
    return EditedText(space.original.original, dict(edits))


def _without(edited: EditedText, words: list[Word]) -> EditedText:
    return EditedText(
        edited.original, {w: new for w, new in edited.edits.items() if w not in words}
    )
