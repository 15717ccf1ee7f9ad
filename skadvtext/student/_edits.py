"""Edit texts at random, as attacks do, so that a student learns what an edit looks like."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from skadvtext.attacks import WORD_TRICKS, words_to_hide
from skadvtext.models import Floats
from skadvtext.perturb import ENGLISH_STOP_WORDS, get_perturbation, match_case
from skadvtext.text import EditedText, Word

#: For a word of a text, what a masked language model would put there.
Fills = Mapping[Word, Sequence[str]]

#: How often each kind of edit is drawn.
_SHARES = {"none": 10, "synonym": 11, "typo": 3, "disguise": 2, "fill": 6, "order": 2}
#: These may change the meaning, so they teach the marks and not the class.
_CHANGE_MEANING = ("fill", "order")
_EDITS_OF_A_SENTENCE, _WORDS_OF_A_SENTENCE = (1, 1, 2, 3), 25
_SHARE_MASKED, _LEAST_PULL = 0.15, 0.5


def words_of(text: str) -> list[Word]:
    return [word for word in words_to_hide(text) if word.text.lower() not in ENGLISH_STOP_WORDS]


def pull_of_words(texts: Sequence[str], answers: Floats) -> dict[str, float]:
    """Return how far each word alone moves a linear copy of the target. A search goes for those."""
    words = sorted({word.text for text in texts for word in words_of(text)})
    if not words:
        return {}
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 6), sublinear_tf=True)
    ridge = Ridge().fit(vectorizer.fit_transform(texts), answers)
    pulls = np.square(vectorizer.transform(words) @ ridge.coef_.T).sum(axis=1)
    return dict(zip(words, (pulls / max(pulls.mean(), 1e-12)).tolist(), strict=True))


class Editor:
    def __init__(self, pulls: Mapping[str, float], has_synonyms: bool, rng: random.Random) -> None:
        self._pulls = pulls
        self._rng, self._typos = rng, get_perturbation("deepwordbug").candidates[0]
        self._shares = _SHARES | ({} if has_synonyms else {"synonym": 0})
        synonyms = get_perturbation("pwws").candidates[0]
        self._synonyms: Callable[[str], Sequence[str]] = lru_cache(maxsize=None)(
            lambda word: synonyms.propose(word, [Word(word, 0, len(word))], 0)[0]
        )

    def words_to_mask(self, text: str) -> list[Word]:
        """All are masked at once, so that a text costs one pass."""
        words = self._drawn(text)
        return sorted(words[: 1 + round(_SHARE_MASKED * len(words))], key=lambda word: word.start)

    def edit(self, text: str, fills: Fills) -> tuple[EditedText, bool]:
        """Return the text with a few edits of one kind, and whether it surely keeps its class."""
        rng, words, edits = self._rng, self._drawn(text), dict[Word, str]()
        [kind] = rng.choices(list(self._shares), list(self._shares.values()))
        wanted = rng.choice(_EDITS_OF_A_SENTENCE) * (1 + len(words) // _WORDS_OF_A_SENTENCE)
        for word, options in self._options(kind, text, words, fills):
            options = [one for one in options if one.lower() != word.text.lower()]
            if options and all(word.end < one.start or one.end < word.start for one in edits):
                edits[word] = rng.choice(options)
            if len(edits) == wanted:
                break
        return EditedText(text, edits), not edits or kind not in _CHANGE_MEANING

    def _drawn(self, text: str) -> list[Word]:
        """Return the words in a random order, in which those with a pull tend to come first."""

        def wait(word: Word) -> float:
            return self._rng.expovariate(_LEAST_PULL + self._pulls.get(word.text, 0))

        return sorted(words_of(text), key=wait)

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
