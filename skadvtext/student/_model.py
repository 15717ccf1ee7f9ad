"""A support model for those who have none: the target's replies, learned on an encoder."""

from __future__ import annotations

import random
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import langcodes
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.exceptions import NotFittedError

from skadvtext._utils.pairs import as_asked
from skadvtext._utils.parameters import check_count
from skadvtext._utils.rows import check_rows
from skadvtext._utils.seeds import fixed_seed, seed_from
from skadvtext.models import Floats, Model, as_model, known_classes, language, pack, unpack
from skadvtext.student import _course as course
from skadvtext.student import _frozen as frozen
from skadvtext.student._edits import Editor, pull_of_words
from skadvtext.student._windows import Window, windows_of

#: The default encoders, by whether the student is tuned and whether it reads English alone.
_ENCODERS = {
    (True, True): "FacebookAI/roberta-base",
    (True, False): "FacebookAI/xlm-roberta-base",
    (False, True): "intfloat/e5-small-v2",
    (False, False): "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_FEWEST_OF_A_CLASS, _FEWEST_TO_TUNE = 5, 100
_ONE_HELD_OUT_IN, _TEXTS_FOR_AGREEMENT = 4, 1000
_CHARACTERS_READ_AT_ONCE = 500_000
#: The mark of a text that has no token.
_NO_MARK = -20.0
_SAVED = ("encoder", "revision_", "weights_", "agreement_", "_classes")
_SAVED_IF_TUNED = ("fine_tune", "language", "steps", "random_state", "learned_")


class Verdicts(NamedTuple):
    """What a tuned student makes of some texts, from one pass. Each has a row for each text."""

    logits: Floats
    #: For each class, its greatest lead over the other classes in any window.
    leads: Floats
    #: For the text, or each text of a pair, the highest log-odds that a token of it was edited.
    marks: Floats


class StudentModel(Model):
    """A second classifier that has learned the target's replies, and no true label.

    An attack that was aimed at the target seldom fools it too. So it serves in `support_models`
    and, with `fine_tune`, in :class:`~skadvtext.StudentDetector`. It is saved with its detector.

    Parameters
    ----------
    model : any input of :func:`as_model`
        The target. It is asked only in `fit`.
    encoder : str or path, optional
        An encoder on the hub or in a folder. With `fine_tune`, the default is RoBERTa for English
        and XLM-R otherwise. Without, it is e5-small-v2 or a multilingual MiniLM.
    fine_tune : bool, default=False
        False fits a ridge regression on the frozen encoder, in seconds. True tunes the encoder with
        LoRA, on texts that are edited at random, and teaches it to mark the edits. That is far more
        accurate, and takes minutes on a CPU. It keeps a quarter of the texts for thresholds.
    language : str or list of str, default="en"
        Language codes. Synonyms are among the edits only if English is one.
    steps : int, optional
        The batches to tune on. By default 150 to 750, by the amount of text.
    verbose : bool, default=True
        Show the time that is left, where tuning takes more than a few seconds.
    random_state : int, RandomState or None, default=0
        The seed of the edits and the first weights.

    Attributes
    ----------
    agreement_ : float
        The share of texts that it did not learn from, on which it gives the target's label.

    Examples
    --------
    >>> words = "superb lovely great fine fun dreadful dull awful bad weak".split()
    >>> student = StudentModel(None).fit([f"The plot is {word}." for word in words])
    >>> student.predict(["The cast is wonderful.", "The cast is terrible."]).tolist()
    [1, 0]
    """

    # For pickles that lack them.
    fine_tune, steps, verbose, random_state = False, None, True, 0
    language: Sequence[str | None] = ("en",)
    #: A checksum of each text that a tuned student learned from.
    learned_: NDArray[np.int64] | None = None

    def __init__(
        self,
        model: Any = None,
        *,
        encoder: Any = None,
        fine_tune: bool = False,
        language: str | Sequence[str] = "en",
        steps: int | None = None,
        verbose: bool = True,
        random_state: Any = 0,
    ) -> None:
        super().__init__()
        if steps is not None:
            check_count(steps, "steps")
        tags = [language] if isinstance(language, str) else language
        self.language = [langcodes.Language.get(tag).language for tag in tags]
        self.model, self.fine_tune, self.steps = as_model(model), bool(fine_tune), steps
        self.encoder = str(encoder or _ENCODERS[self.fine_tune, set(self.language) == {"en"}])
        self.verbose, self.random_state = verbose, fixed_seed(random_state)
        self.revision_: str | None = None
        self.weights_: Any = None

    def __repr__(self) -> str:
        return f"StudentModel(encoder={self.encoder!r}{', fine_tune=True' * self.fine_tune})"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_tuned"}

    def fit(self, texts: Any) -> Self:
        """Learn the target's replies to some ordinary texts, best a few thousand.

        Returns
        -------
        self
        """
        rows = as_asked(list(dict.fromkeys(check_rows(texts, "texts"))))
        # On a copy, so that an error or an interrupt leaves an earlier fit as it was.
        fitted = self.unfitted()
        (fitted._fit_tuned if self.fine_tune else fitted._fit_frozen)(rows)
        self.__dict__ = vars(fitted)
        return self

    def unfitted(self) -> StudentModel:
        names = "encoder", "fine_tune", "language", "steps", "verbose", "random_state"
        return StudentModel(self.model, **{name: getattr(self, name) for name in names})

    def compute_logits(self, texts: list[str]) -> Floats:
        if self.fine_tune:
            return self._verdicts(texts).logits
        weights = self._fitted_weights()
        return self._vectors(texts) @ weights[:-1] + weights[-1]

    def compute_labels(self, texts: list[str]) -> list[Any]:
        windows = windows_of(texts, self._tuned) if self.fine_tune else ()
        if len(windows) != len(texts):
            return self.labels_of(self.compute_logits(texts))
        classes = known_classes(self, ())
        return [classes[at] for at in self._tuned.winners([one.fields for one in windows])]

    def has_learned(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        if self.learned_ is None:
            return super().has_learned(texts)
        return np.isin(_checksums(as_asked(texts)), self.learned_)

    def verdicts(self, texts: Sequence[str]) -> Verdicts:
        def compute(new: Sequence[Any]) -> list[bytes]:
            return pack(np.hstack(self._verdicts(new)))

        rows = unpack(self.cache.fetch("verdicts", as_asked(texts), compute))
        n_classes = len(known_classes(self, ()))
        return Verdicts(*np.hsplit(rows, [n_classes, 2 * n_classes]))

    def marked_tokens(self, texts: Sequence[str]) -> list[Floats]:
        # Each text's tokens: their field, start, end, and log-odds of an edit.
        found: list[list[Floats]] = [[] for _ in texts]
        with self.cache.lock:
            for window, _, tokens in self._read(as_asked(texts)):
                tokens[:, 1:3] += np.take(window.starts, tokens[:, :1].astype(int))
                found[window.row].append(tokens)
        return list(map(np.vstack, found))

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _SAVED + _SAVED_IF_TUNED * self.fine_tune}

    @classmethod
    def restore(cls, state: dict[str, Any], target: Model) -> StudentModel:
        student, names = cls(target), _SAVED + _SAVED_IF_TUNED * ("fine_tune" in state)
        vars(student).update({name: state[name] for name in names})
        return student

    def _fit_frozen(self, rows: list[Any]) -> None:
        y = self._learn_classes(rows)
        self.revision_ = language.commit_of(self.encoder)
        self.weights_, self.agreement_ = frozen.fit_ridge(self._vectors(rows), y)

    def _fit_tuned(self, rows: list[Any]) -> None:
        if len(rows) < _FEWEST_TO_TUNE:
            raise ValueError(
                f"A tuned student needs at least {_FEWEST_TO_TUNE} distinct texts, and does best "
                f"with a few thousand, but got {len(rows)} sample(s). They need no labels."
            )
        spare, rng = held_out(rows), random.Random(self.random_state)
        rows = sorted(set(rows) - set(spare), key=seed_from)
        self.revision_, device = language.commit_of(self.encoder), language.device_of(self.model)
        tuner = language.tuning().Tuner(self.encoder, self.revision_, device)
        windows = [one for some in _in_parts(rows) for one in _numbered(rows, some, tuner)]
        n_steps = self.steps or course.steps_for(windows)
        windows = course.as_many_as_serve(windows, n_steps)
        answers = self._answers([one.as_asked for one in windows])
        texts = list(dict.fromkeys(text for one in windows for text in one.fields))
        filler = language.filler_for_training(self.encoder, self.revision_, device)
        pulls = pull_of_words([" ".join(one.fields) for one in windows], answers)
        editor = Editor(pulls, "en" in self.language, rng)
        fills, filler = course.fills_of(texts, filler, editor, self.verbose), None
        lessons = course.batches(windows, answers, fills, editor, rng)
        steps = course.progress(range(n_steps), "Tuning the student", self.verbose)
        batches = (next(lessons) for _ in steps)
        self.weights_ = tuner.learn(batches, n_steps, answers.shape[1], self.random_state)
        self.learned_ = np.unique(_checksums(rows[: windows[-1].row + 1]))
        self._check_agreement(spare[:_TEXTS_FOR_AGREEMENT])

    def _check_agreement(self, rows: list[Any]) -> None:
        own, given = self.labels(rows), self.model.labels(rows)
        self.agreement_ = float(np.mean([a == b for a, b in zip(own, given, strict=True)]))
        if len(set(own)) == 1 < len(set(given)):
            warnings.warn(
                f"The student gives {own[0]!r} to all texts that it did not learn from, so it has "
                "not learned the target's labels. Give it more texts of the other labels, more "
                "steps, or an encoder that reads their language.",
                stacklevel=4,
            )

    def _answers(self, rows: list[Any]) -> Floats:
        """Return the target's probabilities, or else its labels as probabilities."""
        if "logits" not in self.model.offers:
            y = self._learn_classes(rows)
            return np.eye(y.max() + 1)[y]
        logits = self.model.logits(rows)
        self._learn_classes(rows)
        self._classes = self.model.classes_
        return softmax(logits, axis=1)

    def _learn_classes(self, rows: list[Any]) -> NDArray[np.int_]:
        counts = Counter(labels := self.model.labels(rows))
        classes = [one for one in known_classes(self.model, labels) if one in counts]
        if sum(counts[one] >= _FEWEST_OF_A_CLASS for one in classes) < 2:
            raise ValueError(
                f"A student needs {_FEWEST_OF_A_CLASS} distinct texts with each of two labels, but "
                f"the target gave these {dict(counts)!r:.200}. Add texts that it labels otherwise."
            )
        self._classes = self.model.as_array(classes)
        return np.array(list(map(classes.index, labels)))

    def _fitted_weights(self) -> Any:
        if self.weights_ is None:
            raise NotFittedError(
                "Fit a StudentModel before you use it: StudentModel(model).fit(texts)."
            )
        return self.weights_

    def _vectors(self, rows: Sequence[Any]) -> Floats:
        return frozen.vectors(self.encoder, self.revision_, rows, self.model)

    @cached_property
    def _tuned(self) -> Any:
        weights, device = self._fitted_weights(), language.device_of(self.model)
        return language.tuning().Tuned(self.encoder, self.revision_, device, weights)

    def _read(self, rows: Sequence[Any]) -> Iterator[tuple[Window, Floats, Floats]]:
        for some in _in_parts(rows):
            windows = _numbered(rows, some, self._tuned)
            logits, tokens = self._tuned.read([one.fields for one in windows])
            yield from zip(windows, logits, (own[own[:, 0] >= 0] for own in tokens), strict=True)

    def _verdicts(self, rows: Sequence[Any]) -> Verdicts:
        """The logits are the windows' mean, since a part of a text may well have another class."""
        shape = len(rows), len(self._fitted_weights()["head"].T) - 1
        sums, sizes, leads = np.zeros(shape), np.zeros((len(rows), 1)), np.full(shape, -np.inf)
        marks = np.full((len(rows), 2), _NO_MARK)
        for window, logits, tokens in self._read(rows):
            at, size, (second, first) = window.row, window.n_tokens + 1, np.sort(logits)[-2:]
            sums[at] += size * logits
            sizes[at] += size
            leads[at] = np.maximum(leads[at], logits - np.where(logits == first, second, first))
            np.maximum.at(marks[at], tokens[:, 0].astype(int), tokens[:, 3])
        return Verdicts(sums / sizes, leads, marks)


def held_out(rows: Sequence[Any]) -> list[Any]:
    """Return those of some distinct rows that a tuned student would not learn from."""
    return sorted(rows, key=seed_from)[::_ONE_HELD_OUT_IN]


def _checksums(rows: Sequence[Any]) -> NDArray[np.int64]:
    return np.array([seed_from(row) >> 32 for row in rows], np.int64)


def _in_parts(rows: Sequence[Any]) -> list[Sequence[int]]:
    """Return the rows' numbers, in parts that keep the memory of their tokens small."""
    sizes = [sum(map(len, row)) if isinstance(row, tuple) else len(row) for row in rows]
    parts = np.cumsum(sizes) // _CHARACTERS_READ_AT_ONCE
    return [
        one.tolist() for one in np.split(np.arange(len(rows)), 1 + np.flatnonzero(np.diff(parts)))
    ]


def _numbered(rows: Sequence[Any], some: Sequence[int], encoder: Any) -> list[Window]:
    windows = windows_of([rows[at] for at in some], encoder)
    return [one._replace(row=some[one.row]) for one in windows]
