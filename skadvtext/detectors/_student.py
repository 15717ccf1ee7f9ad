"""Flag a text on which a tuned student disagrees with the target, or in which it sees an edit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skadvtext._utils.pairs import as_asked, field_of
from skadvtext.detectors._protocol import (
    LOGIT_UNIT,
    CorrectsMixin,
    LearnedDetector,
    Sample,
    SuggestsMixin,
    Tail,
    check_enough_unseen,
    fit_weights,
    with_shared_docs,
)
from skadvtext.models import Floats, Model, known_classes, match_labels
from skadvtext.student import StudentModel, held_out
from skadvtext.text import Word, split_words

_USUAL_WEIGHTS = {"disagreement": 1.0, "edit": 1.0, "low_confidence": 0.5}


@with_shared_docs
class StudentDetector(CorrectsMixin, SuggestsMixin, LearnedDetector):
    """Learn what an edit looks like, from ordinary texts. It asks the target once for each text.

    The student is an encoder that is tuned on the target's replies while words are edited at
    random. So it keeps the right label under an attack, and marks the words that were changed. It
    also sees attacks that nobody listed, such as paraphrase. Labels alone are enough.

    Each signal counts by how rare it is among the clean texts that the student did not learn from,
    and those alone set the threshold. `correct` gives the student's label. The scores of `suggest`
    are the student's probabilities that a word was edited.

    Parameters
    ----------
    $model
    student : StudentModel, optional
        One with ``fine_tune=True``. If it is fitted, it is used as it is and shared by clones, so a
        grid search trains nothing. Otherwise `fit` tunes a copy on three quarters of the clean
        texts, which takes minutes on a CPU. Give it a few thousand.
    language : str or list of str, default="en"
        The language codes of the student that `fit` makes, if none is given.
    $threshold
    $common

    Attributes
    ----------
    student_ : StudentModel
        The student in use.
    signals_ : list of str
        "disagreement" and "edit". Where `y` held attacks and the target gives scores, also
        "low_confidence".
    weights_ : ndarray
        Each signal's weight. They are equal, unless `y` held attacks.
    $attributes

    Examples
    --------
    >>> detector = StudentDetector().fit(ordinary_texts)  # doctest: +SKIP
    >>> detector.suggest(["The plot is rattling."])[0][0].word  # doctest: +SKIP
    'rattling'
    """

    student_: StudentModel

    def __init__(
        self,
        model: Any = None,
        student: StudentModel | None = None,
        *,
        language: str | Sequence[str] = "en",
        threshold: float | str = "auto",
        fpr: float | None = None,
        editable: str = "second",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.student = student
        self.language = language
        self.threshold = threshold
        self.fpr = fpr
        self.editable = editable
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def explain(self, X: Any) -> pd.DataFrame:
        """Return what each of `signals_` adds to each text's score: its surprise, times its weight.

        Returns
        -------
        DataFrame
            One row per text, which sums to its `adversarial_score`.
        """
        fitted, texts = self.fitted_and_suspects(X)
        rows = np.reshape(
            fitted.map_texts(fitted.measure, texts, "Explaining"), (-1, len(self.signals_))
        )
        return pd.DataFrame(self._surprises(rows) * self.weights_, columns=self.signals_)

    def models_in_use(self) -> list[Model]:
        return [self.model_, self.student_]

    def prepare(self, sample: Sample) -> None:
        student = self.student or StudentModel(
            self.model_, fine_tune=True, language=self.language, random_state=self.seed_
        )
        if not (isinstance(student, StudentModel) and student.fine_tune):
            raise TypeError(f"student must be a StudentModel(fine_tune=True), not {student!r}.")
        clean = list(dict.fromkeys(as_asked(sample.clean)))
        if student.weights_ is None:  # before minutes are spent on it
            check_enough_unseen(self, sample.y, len(held_out(clean)))
            student = student.unfitted().fit(clean)
        self.student_ = student
        given, classes = self.model_.labels(sample.texts), known_classes(self.student_, ())
        matches = match_labels(classes, self.model_, given, "The student's labels", self.student_)
        self.student_labels_ = [matches[one] for one in classes]
        has_margin = sample.y.any() and "logits" in self.model_.offers
        self.signals_ = list(_USUAL_WEIGHTS)[: 3 if has_margin else 2]

    def measure(self, texts: list[str]) -> Floats:
        signals = []
        if "low_confidence" in self.signals_:  # first, so that the labels come from these
            signals.append(-np.diff(np.sort(self.model_.logits(texts))[:, -2:])[:, 0])
        logits, _, marks = self.student_.verdicts(texts)
        labels = self.model_.labels(texts)
        is_given = np.array([[own == label for own in self.student_labels_] for label in labels])
        given, others = (np.where(one, logits, -np.inf).max(1) for one in (is_given, ~is_given))
        # Of a class that it never met, the student has no opinion.
        disagreement = np.where(is_given.any(axis=1), others - given, 0)
        edit = marks[np.arange(len(texts)), [field_of(text) or 0 for text in texts]]
        return np.column_stack([disagreement, edit, *signals]) / LOGIT_UNIT

    def learn(self, rows: Floats, y: NDArray[np.int_], classes: NDArray[np.int_]) -> None:
        self.clean_signals_ = rows[y == 0]
        usual = np.array([_USUAL_WEIGHTS[name] for name in self.signals_])
        self.weights_ = fit_weights(usual, self._surprises(rows), y)

    def judge(self, rows: Floats) -> Floats:
        return self._surprises(rows) @ self.weights_

    def correct_texts(self, texts: list[str]) -> list[Any]:
        return [self.student_labels_[at] for at in self.student_.verdicts(texts).logits.argmax(1)]

    def score_words(self, texts: list[str]) -> list[dict[Word, float]]:
        found = []
        for text, tokens in zip(texts, self.student_.marked_tokens(texts), strict=True):
            chances = np.zeros(len(text))
            for _, start, end, mark in tokens[tokens[:, 0] == (field_of(text) or 0)]:
                span = chances[int(start) : int(end)]
                np.maximum(span, np.exp(-np.logaddexp(0, -mark)), out=span)
            found.append({one: chances[one.start : one.end].max() for one in split_words(text)})
        return found

    def _surprises(self, rows: Floats) -> Floats:
        tails = (Tail(clean, np.ones(len(clean))) for clean in self.clean_signals_.T)
        return np.column_stack([one.surprise(own) for one, own in zip(tails, rows.T, strict=True)])
