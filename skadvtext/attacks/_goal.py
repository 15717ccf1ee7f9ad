"""What counts as success against a model, bare or defended, and how near a text has come."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from skadvtext._utils.pairs import as_asked
from skadvtext._utils.rows import check_rows
from skadvtext.models import (
    Floats,
    Model,
    Task,
    TextCutWarning,
    Variant,
    Variants,
    as_model,
    detectors_in,
    final_step,
    margins_of,
    run_in_rounds,
)

Result = TypeVar("Result")


class Goal:
    """Make the target give a wrong label, with at least `min_confidence` if that is set."""

    def __init__(self, target: Model, min_confidence: float | None) -> None:
        self.target = target
        self.min_confidence = min_confidence
        self.has_scores = "logits" in target.offers

    def labels(self, texts: Sequence[str]) -> list[Any]:
        """Return the labels that the attacked system gives."""
        return self.target.labels(texts)

    def run(self, tasks: Iterable[Task[Result]], truth: Any) -> list[Result]:
        """Run searches together, and send each the verdicts of the variants that it yields."""

        def ask(asked: Iterable[Variant]) -> list[tuple[float, bool]]:
            return [one for part in self.target.in_parts(asked) for one in self.judge(part, truth)]

        return run_in_rounds(tasks, ask)

    def judge(self, texts: Sequence[str], truth: Any) -> list[tuple[float, bool]]:
        """Return each text's progress, where more is better, and whether it succeeds."""
        progress, fooled = self._past_defence(texts, truth, *self._past_target(texts, truth))
        return list(zip(progress.tolist(), fooled.tolist(), strict=True))

    def _past_target(self, texts: Sequence[str], truth: Any) -> tuple[Floats, NDArray[np.bool_]]:
        if not self.has_scores:
            fooled = np.array([label != truth for label in self.target.labels(texts)])
            return fooled.astype(float), fooled
        probabilities = softmax(self.target.logits(texts), axis=1)
        is_wrong = np.array([label != truth for label in np.asarray(self.target.classes_).tolist()])
        wrong, fooled = probabilities[:, is_wrong], is_wrong[probabilities.argmax(axis=1)]
        if self.min_confidence is None:
            return wrong.sum(axis=1), fooled
        return wrong.max(axis=1), fooled & (wrong.max(axis=1) >= self.min_confidence)

    def _past_defence(
        self, texts: Sequence[str], truth: Any, progress: Floats, fooled: NDArray[np.bool_]
    ) -> tuple[Floats, NDArray[np.bool_]]:
        return progress, fooled


class _EvadeDetector(Goal):
    """Also raise no flag. Among texts that fool the target, the less suspicious is better."""

    def __init__(self, detector: Any, min_confidence: float | None) -> None:
        super().__init__(_target_of(detector), min_confidence)
        self.detector = detector

    def _past_defence(
        self, texts: Sequence[str], truth: Any, progress: Floats, fooled: NDArray[np.bool_]
    ) -> tuple[Floats, NDArray[np.bool_]]:
        rows = np.flatnonzero(fooled)
        if len(rows):
            with _cut_quietly():
                suspicion = margins_of(self.detector, _picked(texts, rows))
            progress[rows] = 1 + expit(-suspicion) + (suspicion <= 0)
            fooled[rows] = suspicion <= 0
        return progress, fooled


class WhereCorrected(NamedTuple):
    """A detector that stops a text only where it corrects the label, and not at any flag."""

    detector: Any


class _EvadeCorrectedLabel(_EvadeDetector):
    def _past_defence(
        self, texts: Sequence[str], truth: Any, progress: Floats, fooled: NDArray[np.bool_]
    ) -> tuple[Floats, NDArray[np.bool_]]:
        rows = np.flatnonzero(fooled)
        with _cut_quietly():
            findings = self.detector.examine(_picked(texts, rows))
        fooled[rows] = [finding.corrected_label != truth for finding in findings]
        progress[rows] = 1 + fooled[rows]
        return progress, fooled


class _SurviveCorrection(Goal):
    """Be wrong after correction, whether the target or the corrector is to blame."""

    def __init__(self, corrector: Any, min_confidence: float | None) -> None:
        super().__init__(corrector.detector_.target, min_confidence)
        self.corrector = corrector

    def labels(self, texts: Sequence[str]) -> list[Any]:
        with _cut_quietly():
            classes = self.corrector.predict(list(texts)).tolist()
        own = {task: label for label, task in self.corrector.label_map_.items()}
        return [own.get(task, task) for task in classes]

    def _past_defence(
        self, texts: Sequence[str], truth: Any, progress: Floats, fooled: NDArray[np.bool_]
    ) -> tuple[Floats, NDArray[np.bool_]]:
        wrong = np.array([label != truth for label in self.labels(texts)])
        succeeded = wrong if self.min_confidence is None else wrong & fooled
        rows = np.flatnonzero(fooled)
        with _cut_quietly():
            scores = self.corrector.detector_.adversarial_score(_picked(texts, rows))
        progress[rows] = 1 + expit(self.corrector.lambda_mis_ - scores)
        return progress + 2 * succeeded, succeeded


class _AfterSteps(Goal):
    """Attack a defence that gets its texts through the earlier steps of a pipeline."""

    def __init__(self, steps: Any, inner: Goal) -> None:
        super().__init__(inner.target, inner.min_confidence)
        self.steps, self.inner = steps, inner

    def labels(self, texts: Sequence[str]) -> list[Any]:
        return self.inner.labels(self._transformed(texts))

    def judge(self, texts: Sequence[str], truth: Any) -> list[tuple[float, bool]]:
        return self.inner.judge(self._transformed(texts), truth)

    def _transformed(self, texts: Sequence[str]) -> list[str]:
        changed: Any = as_asked(texts)
        for _, step in self.steps:
            if texts and step not in (None, "passthrough"):
                changed = step.transform(changed)
        return check_rows(changed)


def _picked(texts: Sequence[str], rows: NDArray[np.intp]) -> list[str]:
    return list(texts.take(rows)) if isinstance(texts, Variants) else [texts[row] for row in rows]


def _target_of(defence: Any) -> Model:
    """Return the one classifier that a detector, or all those of a stack or a vote, guard."""
    first, *others = (detector.target for detector in detectors_in(defence))
    sources = {_source(one.core) for one in (first, *others)}
    if len(sources) > 1:
        raise ValueError("The detectors of this ensemble guard different models. Give them one.")
    return next((one for one in (first, *others) if "logits" in one.offers), first)


def _source(model: Model) -> Any:
    """Detectors that were given one bare object each have their own adapter around it."""
    inner = next(
        (vars(model)[name] for name in ("estimator", "function", "model") if name in vars(model)),
        model,
    )
    return inner if isinstance(inner, str) else id(inner)


def goal_for(model: Any, min_confidence: float | None) -> Goal:
    """Tell a detector or a corrector from a bare model by what it can do."""
    if isinstance(model, WhereCorrected):
        return _EvadeCorrectedLabel(model.detector, min_confidence)
    last = final_step(model)
    if not (detectors_in(last) or hasattr(last, "lambda_mis")):
        return Goal(as_model(model), min_confidence)
    if isinstance(model, Pipeline):
        return _AfterSteps(model.steps[:-1], goal_for(model.steps[-1][1], min_confidence))
    if model is not last:
        inner = model.estimator if isinstance(model, FrozenEstimator) else model.best_estimator_
        return goal_for(inner, min_confidence)
    check_is_fitted(model)
    kind = _SurviveCorrection if hasattr(model, "lambda_mis") else _EvadeDetector
    return kind(model, min_confidence)


@contextmanager
def _cut_quietly() -> Iterator[None]:
    """The originals have been warned about; their variants would repeat it every round."""
    with warnings.catch_warnings(action="ignore", category=TextCutWarning):
        yield
