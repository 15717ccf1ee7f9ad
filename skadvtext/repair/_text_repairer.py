"""The repairs with no target: a transformer from strings to strings."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from skadvtext._utils.parameters import check_number
from skadvtext._utils.pickles import Upgraded
from skadvtext._utils.repairs import Repair, apply_repairs, best_apart
from skadvtext.repair._disguise import DisguiseRepairer, FoldRepairer
from skadvtext.repair._evidence import fit_evidence, usual_evidence
from skadvtext.repair._failures import UNREAD
from skadvtext.repair._frames import yields_texts
from skadvtext.repair._languages import check_languages
from skadvtext.repair._layers import INLINE, LayerRepairer, lifted
from skadvtext.repair._repairer import Repairer
from skadvtext.repair._vocabulary import count_odd_spellings, familiar_spellings
from skadvtext.text import check_texts

# The least and the most that `fit` allows as the share of ordinary texts that guesses change.
_CHANGED_SHARES = (0.028, 0.04)
# Other unlisted words make a slip likelier to be honest. A guard ignores them, since a sender can
# add them at will, and it has the target to ask.
_COSTS_WITH_NO_TARGET = {"unlisted_company": 2.0}


@yields_texts
class TextRepairer(TransformerMixin, Upgraded, BaseEstimator):
    """Give back the plain text behind disguised words, and leave ordinary text as it is.

    It needs no classifier, and fits at the head of a ``Pipeline``. It undoes layers (markup, hidden
    text, encodings), disguises and clear misspellings, but neither synonyms nor padding, which only
    the target can reveal. Whatever `set_output` says, iterating over its output gives the texts.

    Give `fit` a few hundred ordinary texts or more. It sets how much evidence each kind of guess
    needs, so that 2.8 to 4% of such texts are changed at most.

    Parameters
    ----------
    language : str or list of str, default="en"
        Language codes. A word that is ordinary in any of them is ordinary.
    vocabulary : collection of str, optional
        More words that are ordinary in this traffic: product names, slang.
    guess : bool, default=True
        With False, only layers, fonts, marks, hidden characters and look-alikes of a word's own
        script are undone. That is fast, needs no `fit`, and keeps proper spelling.
    learn_vocabulary : bool, default=False
        Let `fit` learn the spellings that recur in its texts. Those must then be clean: a
        classifier's training set may hold the very disguises that are to be undone.
    min_plausibility : float, default=0.0
        Apply a guess if its log-odds are higher. Raise it to change less.

    Attributes
    ----------
    repairer_ : Repairer
        What proposes the repairs: with `guess`, a :class:`DisguiseRepairer` with a fitted
        `min_evidence`. Calling `fit` is optional.

    Examples
    --------
    >>> TextRepairer().transform(["claim your fr33 p r i z e", "See you at 6."]).tolist()
    ['claim your free prize', 'See you at 6.']
    """

    def __init__(
        self,
        *,
        language: str | Sequence[str] = "en",
        vocabulary: Collection[str] | None = None,
        guess: bool = True,
        learn_vocabulary: bool = False,
        min_plausibility: float = 0.0,
    ) -> None:
        self.language = language
        self.vocabulary = vocabulary
        self.guess = guess
        self.learn_vocabulary = learn_vocabulary
        self.min_plausibility = min_plausibility

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the ordinary texts `X` how much evidence a guess needs."""
        texts, repairer = check_texts(X), self._new_repairer()
        if isinstance(repairer, DisguiseRepairer):
            if self.learn_vocabulary:
                familiar = familiar_spellings(count_odd_spellings(repairer, texts))
                repairer = replace(repairer, familiar=familiar)
            repairer = fit_evidence(repairer, texts, _CHANGED_SHARES)
        self.repairer_ = repairer
        return self

    def transform(self, X: Any) -> NDArray[np.object_]:
        """Return each text with its repairs applied."""
        texts = check_texts(X)
        return np.array(list(map(apply_repairs, texts, self.find_repairs(texts))), dtype=object)

    def find_repairs(self, X: Any) -> list[list[Repair]]:
        """Return the repairs that `transform` applies to each text, in the text's order."""
        return [repairs for repairs, _ in self.read(X)]

    def read(self, X: Any) -> list[tuple[list[Repair], bool]]:
        # Each text's repairs, and whether a part of it was left unread.
        repairer = getattr(self, "repairer_", None) or self._new_repairer()
        vocabulary = frozenset(getattr(repairer, "vocabulary", ()))
        layers = LayerRepairer(repairer.language, vocabulary, spares_lists=not self.guess)
        return [_repairs(text, layers, repairer) for text in check_texts(X)]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the name of the one column."""
        return np.array(["text"] if input_features is None else input_features, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = tags.requires_fit = False
        return tags

    def _new_repairer(self) -> DisguiseRepairer | FoldRepairer:
        check_number(self.min_plausibility, "min_plausibility", "[-10, inf)")
        if not isinstance(self.guess, bool | np.bool_):
            raise ValueError(f"guess must be True or False, not {self.guess!r}.")
        if not self.guess:
            return FoldRepairer(check_languages(self.language))
        codes = check_languages(self.language, need_words=True)
        return DisguiseRepairer(
            codes,
            self.vocabulary,
            min_plausibility=self.min_plausibility,
            costs=_COSTS_WITH_NO_TARGET,
            min_evidence=usual_evidence(codes),
        )


def _repairs(text: str, layers: LayerRepairer, repairer: Repairer) -> tuple[list[Repair], bool]:
    """A link or a bold word hides nothing, so a text with no other markup keeps it."""
    peeled = layers.peel(text)
    draft = peeled.draft if peeled and peeled.plausibility > INLINE else None
    guesses = repairer.propose(draft.text if draft else text)
    is_cut = guesses is UNREAD or bool(peeled and peeled.is_cut)
    repairs = best_apart(guesses)
    return list(lifted(draft, repairs).repairs) if draft else repairs, is_cut
