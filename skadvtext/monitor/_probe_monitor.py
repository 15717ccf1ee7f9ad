"""Notice someone who keeps editing one text until the classifier gives way."""

from __future__ import annotations

import threading
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_count, check_number
from skadvtext._utils.seeds import seed_from
from skadvtext.models import check_labels
from skadvtext.monitor._fingerprints import fingerprint
from skadvtext.monitor._memory import Memory, Trace
from skadvtext.monitor._routine import Routine
from skadvtext.monitor._words import Words, shared, words_of
from skadvtext.repair import FoldRepairer, apply_repairs, check_languages
from skadvtext.text import check_texts

_PARAMETERS = ("window", "similarity", "min_copies", "language")
_REBUILT = ("_fold", "_memory", "_routine", "_lock")
# A text with less than this share of words of its own is not compared as a whole.
_OWN_SHARE = 2 / 3
# Honest texts that are this alike show a wording, since later ones may be more alike.
_ROUTINE_SIMILARITY, _MOST_FITTED = 0.4, 100_000


class ProbeMonitor:
    """Tell which texts of a stream are yet another near-copy of recent ones.

    No check of a single text holds against a search, but a search needs many near-copies, and so
    does a person who edits until the filter gives way. Two texts are near-copies if, once folded,
    they are alike as a whole, or share rare words in the same order whatever else they hold. Exact
    repeats don't count. It keeps hashes, not texts, in about 1 kB for each text of the window.
    Threads may share it, and :func:`~skadvtext.save` stores it.

    Parameters
    ----------
    window : int, default=100_000
        How many recent texts are remembered.
    similarity : float, default=0.5
        The Jaccard similarity of character 4-grams from which a text is a near-copy.
    min_copies : int, default=3
        How many different near-copies must have come before.
    language : str or list of str, default="en"
        The languages of the traffic, whose letters the fold leaves alone.

    Examples
    --------
    >>> message = "Call this number before noon today to claim your free {}"
    >>> tries = [message.format(word) for word in ("prize", "pr1ze", "gift", "win")]
    >>> ProbeMonitor().observe([*tries, "see you at six"]).tolist()
    [False, False, False, True, False]
    """

    def __init__(
        self,
        *,
        window: int = 100_000,
        similarity: float = 0.5,
        min_copies: int = 3,
        language: Any = "en",
    ) -> None:
        check_count(window, "window")
        check_number(similarity, "similarity", "[0.3, 1]")
        check_count(min_copies, "min_copies")
        self.window, self.similarity, self.min_copies = window, similarity, min_copies
        self.language, self._fold = language, FoldRepairer(check_languages(language))
        self._memory, self._routine = Memory(window, min_copies), Routine()
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"ProbeMonitor({', '.join(f'{n}={getattr(self, n)!r}' for n in _PARAMETERS)})"

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            arrays = {name: array.copy() for name, array in self._arrays().items()}
        return {name: one for name, one in vars(self).items() if name not in _REBUILT} | arrays

    def __setstate__(self, state: dict[str, Any]) -> None:
        ProbeMonitor.__init__(self, **{name: state[name] for name in _PARAMETERS if name in state})
        arrays = self._arrays()
        for name in arrays.keys() & state.keys():  # format 2 has the fingerprints alone
            saved = np.atleast_1d(state[name])
            # The depth of a bucket follows min_copies, which may have been set since.
            depth = min(saved.shape[-1], arrays[name].shape[-1])
            arrays[name][..., :depth] = saved[..., :depth]
        vars(self).update({name: state[name] for name in state.keys() - arrays.keys()})

    def fit(self, texts: Any) -> Self:
        """Learn which wording is routine, and how rare each word is.

        Wording that two of the texts share no longer makes near-copies, so leave out known spam: a
        search on it would go unnoticed. What an earlier `fit` learned is replaced, and the window
        is kept.

        Parameters
        ----------
        texts : one-dimensional collection of str
            Earlier traffic, of which the last 100,000 texts are used.

        Returns
        -------
        self

        Examples
        --------
        >>> notices = [f"Your order {n} has been sent, and is on its way." for n in range(40)]
        >>> bool(ProbeMonitor().fit(notices[:20]).observe(notices[20:]).any())
        False
        """
        folded = list(map(self._folded, check_texts(texts, "texts")[-_MOST_FITTED:]))
        memory, routine = Memory(max(len(folded), 1), self.min_copies), Routine()
        earlier: list[Words] = []
        for text in folded:
            words = words_of(text)
            trace = _trace(text, text, words, "", routine)
            copies = memory.copies(trace, min(self.similarity, _ROUTINE_SIMILARITY))
            if copies:
                routine.learn(max((words[shared(words, earlier[at])] for at in copies), key=len))
            memory.add(trace, bool(copies))
            earlier.append(words)
        with self._lock:
            self._routine, self._memory.rarity = routine, memory.rarity
        return self

    def observe(self, texts: Any, senders: Any = None) -> NDArray[np.bool_]:
        """Take the next texts of the stream, in order.

        Parameters
        ----------
        texts : one-dimensional collection of str
            How the stream is cut into calls changes nothing.
        senders : array-like, optional
            Who sent each text. Only one sender's own texts then count.

        Returns
        -------
        ndarray of bool
            Whether each text is a further step of a search.
        """
        texts = check_texts(texts, "texts")
        senders = (
            [""] * len(texts) if senders is None else check_labels(senders, len(texts), "senders")
        )
        noticed = np.zeros(len(texts), dtype=bool)
        for row, (text, sender) in enumerate(zip(texts, senders, strict=True)):
            folded = self._folded(text)
            trace = _trace(text, folded, words_of(folded), sender, self._routine)
            with self._lock:
                noticed[row] = self._observe(trace)
        return noticed

    def _observe(self, trace: Trace) -> bool:
        places = self._memory.copies(trace, self.similarity, self.min_copies)
        copies = set(self._memory.digests[places].tolist())
        if int(trace.digest) in copies:
            return False
        self._memory.add(trace, bool(copies))
        return len(copies) >= self.min_copies

    def _folded(self, text: str) -> str:
        is_plain = text.isascii() and text.isprintable()
        return text if is_plain else apply_repairs(text, self._fold.propose(text))

    def _arrays(self) -> dict[str, NDArray[Any]]:
        """Return all of its state, by the names that pickles and files have for it."""
        memory = self._memory
        indexes = {"words": memory.words, "routine": self._routine}
        return {
            "_n_seen": memory.n_seen,
            "_texts": memory.digests,
            "_senders": memory.senders,
            "_prints": memory.prints.prints,
            "_buckets": memory.prints.buckets,
            "_counts": memory.rarity.counts,
            **{f"_{n}_{part}": a for n, one in indexes.items() for part, a in vars(one).items()},
        }


def _trace(text: str, folded: str, words: Words, sender: Any, routine: Routine) -> Trace:
    own = routine.without(words)
    whole = fingerprint(folded) if len(own) >= _OWN_SHARE * len(words) else None
    return Trace(np.uint64(seed_from(text)), np.uint64(seed_from(sender)), whole, own)
