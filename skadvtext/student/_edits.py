"""Edit texts at random, as attacks do, so that a student learns what an edit looks like."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from skadvtext.attacks import WORD_TRICKS, words_to_hide
from skadvtext.perturb import ENGLISH_STOP_WORDS, get_perturbation, match_case
from skadvtext.text import EditedText, Word

#: For a word of a text, what a masked language model would put there.
Fills = Mapping[Word, Sequence[str]]

#: How often each kind of edit is drawn.
_SHARES = {"none": 10, "synonym": 9, "typo": 3, "disguise": 2, "fill": 6, "order": 2}
#: These may change the meaning, so they teach the marks and not the class.
_CHANGE_MEANING = ("fill", "order")
_EDITS_OF_A_SENTENCE, _WORDS_OF_A_SENTENCE = (1, 1, 2, 3), 25
_SHARE_MASKED = 0.15


def words_of(text: str) -> list[Word]:
    return [word for word in words_to_hide(text) if word.text.lower() not in ENGLISH_STOP_WORDS]


def words_to_mask(text: str, rng: random.Random) -> list[Word]:
    """All are masked at once, so that a text costs one pass."""
    words = words_of(text)
    n = min(len(words), 1 + round(_SHARE_MASKED * len(words)))
    return sorted(rng.sample(words, n), key=lambda word: word.start)


class Editor:
    def __init__(self, has_synonyms: bool, rng: random.Random) -> None:
        self._rng, self._typos = rng, get_perturbation("deepwordbug").candidates[0]
        self._shares = _SHARES | ({} if has_synonyms else {"synonym": 0})
        synonyms = get_perturbation("pwws").candidates[0]
        self._synonyms: Callable[[str], Sequence[str]] = lru_cache(maxsize=None)(
            lambda word: synonyms.propose(word, [Word(word, 0, len(word))], 0)[0]
        )

    def edit(self, text: str, fills: Fills) -> tuple[EditedText, bool]:
        """Return the text with a few edits of one kind, and whether it surely keeps its class."""
        rng, words, edits = self._rng, words_of(text), dict[Word, str]()
        [kind] = rng.choices(list(self._shares), list(self._shares.values()))
        wanted = rng.choice(_EDITS_OF_A_SENTENCE) * (1 + len(words) // _WORDS_OF_A_SENTENCE)
        for word, options in self._options(kind, text, rng.sample(words, len(words)), fills):
            options = [one for one in options if one.lower() != word.text.lower()]
            if options and all(word.end < one.start or one.end < word.start for one in edits):
                edits[word] = rng.choice(options)
            if len(edits) == wanted:
                break
        return EditedText(text, edits), not edits or kind not in _CHANGE_MEANING

    def _options(
        self, kind: str, text: str, words: list[Word], fills: Fills
    ) -> Iterator[tuple[Word, Sequence[str]]]:
        rng = self._rng
        for word in words if kind != "none" else ():
            if kind == "synonym":
                yield word, [_cased(one, word) for one in self._synonyms(word.text)]
            elif kind == "typo":
                yield word, self._typos.propose(text, [word], rng.getrandbits(32))[0]
            elif kind == "disguise":
                yield word, [rng.choice(list(WORD_TRICKS.values()))(word.text, rng)]
            elif kind == "fill":
                yield word, [_cased(one, word) for one in fills.get(word, ())]
            elif following := next(iter(words_to_hide(text, word.end)), None):
                # The word is dropped, changes places with the next, or another is put between them.
                gap, stray = text[word.end : following.start], rng.choice(words).text
                orders = [[], [following.text, word.text], [word.text, stray, following.text]]
                both = Word(text[word.start : following.end], word.start, following.end)
                yield both, [gap.join(order) or following.text for order in orders]


def _cased(replacement: str, word: Word) -> str:
    """A capital that the text doesn't call for would give the edit away."""
    return match_case(replacement.lower(), word.text)
