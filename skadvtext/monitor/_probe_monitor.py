"""Notice someone who keeps editing one text until the classifier gives way."""

from __future__ import annotations

import threading
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.parameters import check_count, check_number
from skadvtext._utils.seeds import digest
from skadvtext.models import check_labels
from skadvtext.monitor._fitting import LOWEST_THRESHOLD, USUAL_THRESHOLD, learn
from skadvtext.monitor._memory import Memory, Trace, trace_of
from skadvtext.monitor._routine import Routine
from skadvtext.monitor._store import Store, check_store, without_secrets
from skadvtext.monitor._strikes import Strikes
from skadvtext.repair import FoldRepairer, apply_repairs, check_languages
from skadvtext.text import check_texts

_PARAMETERS = ("window", "similarity", "min_copies", "language", "fpr", "store")
_LEARNED = ("_counts", "_routine")
_REBUILT = ("_fold", "_memory", "_routine", "_lock", "_shared", "_strikes")
_MOST_FITTED, _TEXTS_AT_ONCE = 100_000, 100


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
    fpr : float, default=0.005
        The share of texts like those of `fit` that may be marked. It has no effect before `fit`.
    store : str, optional
        The address of a Redis or Valkey server, such as ``"redis://localhost:6379/0"``, which needs
        the extra "serve". Monitors with one address share their window, which outlives them by a
        week. They should be copies of one fitted monitor. :func:`~skadvtext.save` leaves the
        address out, and a pickle its password, so set this attribute after loading.

    Attributes
    ----------
    threshold_ : float
        The evidence in their shared words above which near-copies are marked.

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
        fpr: float = 0.005,
        store: str | None = None,
    ) -> None:
        check_count(window, "window")
        check_number(similarity, "similarity", "[0.3, 1]")
        check_count(min_copies, "min_copies")
        check_number(fpr, "fpr", "(0, 1)")
        check_store(store)
        self.fpr, self.store, self.threshold_ = fpr, store, USUAL_THRESHOLD
        self._shared: Store | None = None
        self.window, self.similarity, self.min_copies = window, similarity, min_copies
        self.language, self._fold = language, FoldRepairer(check_languages(language))
        self._memory, self._routine = Memory(window, min_copies), Routine()
        self._lock, self._strikes = threading.Lock(), Strikes(window)

    def __repr__(self) -> str:
        shown = {**vars(self), "store": self.store and without_secrets(self.store)}
        return f"ProbeMonitor({', '.join(f'{name}={shown[name]!r}' for name in _PARAMETERS)})"

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__() | {"store": self.store})
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.__copy__()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            arrays = {name: array.copy() for name, array in self._arrays().items()}
        if self._shared:  # the window is the store's, and a copy will read it from there
            arrays = {name: one for name, one in arrays.items() if name.startswith(_LEARNED)}
        own = {name: one for name, one in vars(self).items() if name not in _REBUILT}
        return own | arrays | {"store": self.store and without_secrets(self.store)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        ProbeMonitor.__init__(self, **{name: state[name] for name in _PARAMETERS if name in state})
        self.threshold_ = LOWEST_THRESHOLD  # nearest to the rule of the formats that saved none
        arrays = self._arrays()
        for name in arrays.keys() & state.keys():  # format 2 has the fingerprints alone
            saved = np.atleast_1d(state[name])
            # The depth of a bucket follows min_copies, which may have been set since.
            depth = min(saved.shape[-1], arrays[name].shape[-1])
            arrays[name][..., :depth] = saved[..., :depth]
        vars(self).update({name: state[name] for name in state.keys() - arrays.keys()})

    def fit(self, texts: Any) -> Self:
        """Learn which wording is routine, how rare each word is, and the threshold for `fpr`.

        Wording that two of the texts share no longer makes near-copies, so leave out known spam: a
        search on it would go unnoticed. What an earlier `fit` learned is replaced, and the window
        is kept.

        Parameters
        ----------
        texts : one-dimensional collection of str
            Earlier traffic in its order, of which the last 100,000 texts are used. A threshold
            for an `fpr` of 0.005 needs a few thousand.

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
        learned = learn(folded, self.similarity, self.min_copies, self.fpr)
        with self._lock:
            self._routine, self._memory.rarity, self.threshold_ = learned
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

        Raises
        ------
        ConnectionError
            If the store doesn't answer. A later call tries again.
        """
        texts = check_texts(texts, "texts")
        senders = (
            [""] * len(texts) if senders is None else check_labels(senders, len(texts), "senders")
        )
        noticed = np.zeros(len(texts), dtype=bool)
        self._catch_up()
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            rows = range(start, min(start + _TEXTS_AT_ONCE, len(texts)))
            noticed[rows] = self._observe(
                [
                    trace_of(texts[at], self._folded(texts[at]), senders[at], self._routine)
                    for at in rows
                ]
            )
        return noticed

    def count_strikes(self, senders: Any, stopped: Any) -> NDArray[np.int_]:
        """Take the outcomes of the next texts, and count each sender's recent stopped ones.

        A strike counts for an hour, and at most 100 do. With a `store` they are shared. They are
        not saved.

        Parameters
        ----------
        senders : array-like
            Who sent each text.
        stopped : array-like of bool
            Whether it was blocked or flagged.

        Returns
        -------
        ndarray of int
            For each text, its sender's strikes so far, with its own.

        Examples
        --------
        >>> ProbeMonitor().count_strikes(["a", "b", "a"], [True, False, False]).tolist()
        [1, 0, 1]
        """
        are_stopped = list(map(bool, stopped))
        keys = [digest(str(one)) for one in check_labels(senders, len(are_stopped), "senders")]
        with self._lock:
            self._connect()
            count = self._shared.count_strikes if self._shared else self._strikes.count
            return np.array(count(keys, are_stopped), dtype=int)

    def take_over(self, fitted: ProbeMonitor) -> None:
        # Take what another monitor has learned, and keep the window and the strikes.
        with self._lock:
            self._routine, self._memory.rarity = fitted._routine, fitted._memory.rarity
            self.threshold_, self.fpr = fitted.threshold_, fitted.fpr
            self.language, self._fold = fitted.language, fitted._fold

    def _connect(self) -> None:
        if self.store != (self._shared and self._shared.address):
            self._shared = Store(self.store) if self.store else None

    def _catch_up(self) -> None:
        with self._lock:
            self._connect()
            for entry in self._shared.news() if self._shared else ():
                self._memory.add(*entry)

    def _observe(self, traces: list[Trace]) -> list[bool]:
        with self._lock:
            seen = [self._memory.observe(one, self.similarity, self.min_copies) for one in traces]
            if self._shared:
                new = [
                    (one, own)
                    for one, (_, own) in zip(traces, seen, strict=True)
                    if own is not None
                ]
                self._shared.add(new, self.window)
        return [score > self.threshold_ for score, _ in seen]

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
