"""The checks that any detector must pass."""

from __future__ import annotations

import inspect
import pickle
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from skadvtext._utils.rows import check_rows
from skadvtext.detectors import BaseDetector, check_y
from skadvtext.exceptions import TextCutWarning

__all__ = ["check_detector"]

_ODD_TEXTS = [
    "",
    " \n\t",
    "?!...",
    "caf\u00e9 \u200bgo\u200dod \U0001f600 \u4e2d\u6587",
    "x" * 3000,
]
_TEXTS_SCORED_ALONE = 24


def check_detector(detector: Any, X: Any, y: Any) -> None:
    """Fit a clone of a detector, and check that it keeps the rules that all detectors keep.

    Parameters
    ----------
    detector : BaseDetector
        It is not changed.
    X : collection of str, or of pairs
        Clean and attacked texts.
    y : array-like of 0/1 or bool
        1 for an attacked text. Both values must be present.

    Raises
    ------
    AssertionError
        It names the rule that is broken.

    Examples
    --------
    >>> from skadvtext import MSPDetector
    >>> X = ["A charming journey.", "A dull mess.", "A witching journeying.", "A leaden deal."]
    >>> check_detector(MSPDetector(), X, [0, 0, 1, 1])
    """
    texts = check_rows(X)
    y = check_y(y, len(texts))
    if not y.any():
        raise ValueError("y must mark some texts as attacked, or the sign can't be checked.")
    if not isinstance(detector, BaseDetector):
        raise AssertionError(f"A detector must derive from BaseDetector, unlike {detector!r}.")
    _attempt(
        "__init__ must name each parameter, inherited ones such as fpr too: a clone loses those "
        "that come through *args or **kwargs",
        lambda: _require(inspect.getfullargspec(type(detector).__init__)[1:3] == (None, None)),
    )
    with warnings.catch_warnings(action="ignore", category=TextCutWarning):
        twin = _attempt("It must be possible to clone a detector", lambda: clone(detector))
        fitted = _attempt("A clone must fit, and return itself", lambda: _fit(twin, texts, y))
        for rule, check in _RULES.items():
            _attempt(rule, lambda check=check: _require(check(fitted, texts, y)))  # type: ignore[misc]


def _attempt(rule: str, action: Callable[[], Any]) -> Any:
    try:
        return action()
    except Exception as error:
        cause = f" ({type(error).__name__}: {error})" if str(error) else ""
        raise AssertionError(f"{rule}{cause}.") from error


def _require(holds: Any) -> None:
    if not holds:
        raise AssertionError


def _fit(detector: BaseDetector, texts: list[str], y: Any) -> BaseDetector:
    _require(detector.fit(texts, y) is detector)
    return detector


def _afresh(detector: BaseDetector, texts: list[str]) -> Any:
    for model in detector.models_in_use():
        model.cache.clear()
    return detector.adversarial_score(texts)


def _close(scores: Any, expected: Any) -> bool:
    """Allow for a network's rounding, which differs with the size of a batch."""
    return np.allclose(scores, expected, rtol=1e-3, atol=1e-6 + 1e-4 * np.std(expected))


def _ignores_its_batch(detector: BaseDetector, texts: list[str], _: Any) -> bool:
    together, step = _afresh(detector, texts), -(-len(texts) // _TEXTS_SCORED_ALONE)
    alone = [_afresh(detector, [text])[0] for text in texts[::step]]
    return _close(_afresh(detector, texts[::-1])[::-1], together) and _close(
        alone, together[::step]
    )


def _outputs_agree(detector: BaseDetector, texts: list[str], _: Any) -> bool:
    margins = detector.adversarial_score(texts) - detector.threshold_
    return np.array_equal(detector.decision_function(texts), margins) and np.array_equal(
        detector.predict(texts), margins > 0
    )


def _has_the_right_sign(detector: BaseDetector, texts: list[str], y: Any) -> bool:
    return roc_auc_score(y, detector.adversarial_score(texts)) >= 0.5


def _findings_agree(detector: BaseDetector, texts: list[str], _: Any) -> bool:
    found = [(one.text, one.score, one.flagged, one.label) for one in detector.examine(texts)]
    columns = detector.adversarial_score(texts), detector.predict(texts)
    return found == list(zip(texts, *columns, detector.model_.labels(texts), strict=True))


def _spans_are_right(detector: Any, texts: list[str], _: Any) -> bool:
    rows = (
        zip(texts, detector.suggest(texts, 3), strict=True) if hasattr(detector, "suggest") else ()
    )
    return all(
        (text if one.field is None else text[one.field])[one.start : one.end] == one.word
        for text, words in rows
        for one in words
    )


def _takes_any_text(detector: BaseDetector, *_: Any) -> bool:
    rows = [(text, text) for text in _ODD_TEXTS] if detector.fields_ else _ODD_TEXTS
    return all(np.isfinite(detector.adversarial_score(rows))) and not detector.examine([])


def _survives_pickling(detector: BaseDetector, texts: list[str], _: Any) -> bool:
    return _close(_afresh(pickle.loads(pickle.dumps(detector)), texts), _afresh(detector, texts))


def _fits_the_same_again(detector: BaseDetector, texts: list[str], y: Any) -> bool:
    if detector.random_state is None:
        return True
    return _close(_afresh(clone(detector).fit(texts, y), texts), _afresh(detector, texts))


_RULES: dict[str, Callable[[BaseDetector, list[str], Any], bool]] = {
    "A text's score must not depend on its batch": _ignores_its_batch,
    "predict and decision_function must follow adversarial_score: write score_texts, and "
    "override none of the three": _outputs_agree,
    "The sign must be such that attacks score higher, with an AUROC of 0.5 or more": (
        _has_the_right_sign
    ),
    "examine must agree with adversarial_score, predict and the target": _findings_agree,
    "A suggestion's span must hold its word": _spans_are_right,
    "Any text must get a finite score, even an empty one": _takes_any_text,
    "A fitted detector must pickle, and score the same afterwards": _survives_pickling,
    "A clone, fitted on the same rows, must score the same": _fits_the_same_again,
}
