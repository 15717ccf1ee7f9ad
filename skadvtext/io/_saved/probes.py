"""Notice that a loaded detector has another target than the one that it was fitted on.

A file keeps what the target said of a few made-up texts, and loading asks about them again. They
are sentences of our own and a guard's telling words, so no user's message leaves in this way.
"""

from __future__ import annotations

import warnings
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from heapq import nlargest
from typing import Any

import numpy as np
from scipy.special import log_softmax

from skadvtext._utils.pairs import USUAL_NAMES, Form, Pair
from skadvtext.detectors import BaseDetector
from skadvtext.exceptions import TargetChangedWarning
from skadvtext.models import Model, TransformerModel
from skadvtext.repair import known_words

#: Starts each probe, so that it is known for one in the target's logs.
_MARK = "Probe:"
_SENTENCES = (
    "thanks, that was lovely, and I will see you at home tomorrow",
    "urgent, click this link or call now to claim your free cash prize",
    "you stupid idiot, I hate you and your awful, boring film",
    "the company said on Monday that the team won, and prices rose",
)
_N_WORDS, _N_EDGES, _MOST_FILLER = 6, 3, 31
# Log-probabilities below the floor are mostly rounding. The others may move by a little, and by a
# share of their size; by many times that in half precision.
_FLOOR, _SLACK, _SHARE, _IF_HALVED = -8.0, 0.02, 0.01, 12


def record_replies(detector: BaseDetector) -> dict[str, Any] | None:
    """Return the probes with the target's replies. A target that is down must not cost the fit."""
    try:
        with _leaving_no_trace(detector):
            return _replies(detector, _probes(detector))
    except Exception as error:
        warnings.warn(
            f"The target failed on some probe texts ({error!r:.200}). The file is whole, but "
            "loading it won't notice another target.",
            stacklevel=3,
        )
        return None


def change_in_target(detector: BaseDetector) -> str | None:
    if not (then := detector.probe_replies_):
        return None
    try:
        with _leaving_no_trace(detector):
            return _change(then, _replies(detector, then["texts"]))
    except Exception:  # a file opens without its target, whose failure shows at its first use
        return None


def warn_if_target_changed(detector: BaseDetector) -> None:
    if change := change_in_target(detector):
        warnings.warn(
            f"The target is not the one that this detector was fitted on: {change}. It still "
            "works, but its threshold may be wrong. Run recalibrate on recent texts (skadvtext "
            "recalibrate FILE) or, to learn what the new target blocks, fit again.",
            TargetChangedWarning,
            stacklevel=3,
        )


def _probes(detector: BaseDetector) -> list[str]:
    traffic = getattr(detector, "traffic_", None)
    telling: Mapping[str, float] = traffic.telling if traffic else {}
    words = sorted(telling, key=lambda word: -telling[word])
    ranks = np.geomspace(1, len(words), _N_WORDS).round().astype(int) if words else ()
    texts = [*_SENTENCES, *(words[rank - 1] for rank in ranks)]
    if traffic and words and "logits" not in detector.target.offers:
        listed = known_words(traffic.languages)
        filler = nlargest(_MOST_FILLER, sorted(listed.keys() - telling), key=listed.__getitem__)
        texts += [text for word in words[:_N_EDGES] for text in _edge(detector, word, filler)]
    return [f"{_MARK} {text}" for text in dict.fromkeys(texts)]


def _edge(detector: BaseDetector, word: str, filler: list[str]) -> list[str]:
    """Labels show a retraining only near the boundary, so dilute a word until its label turns."""
    diluted = [" ".join([word, *filler[:n]]) for n in range(len(filler) + 1)]

    def label(text: str) -> Any:
        return detector.target.labels(_as_rows(detector, [f"{_MARK} {text}"]))

    turn = bisect_left(diluted, True, lo=1, key=lambda text: label(text) != label(word))
    return diluted[turn - 1 : turn + 1] if turn < len(diluted) else []


def _as_rows(detector: BaseDetector, texts: list[str]) -> list[Any]:
    if not detector.fields_:
        return texts
    pairs = ((f"{_MARK} {_SENTENCES[0]}", text) for text in texts)
    order = 1 if 1 in detector.fields_ else -1
    return [Pair.of(pair[::order], Form(USUAL_NAMES)) for pair in pairs]


def _replies(detector: BaseDetector, texts: list[str]) -> dict[str, Any]:
    model, rows = detector.target, _as_rows(detector, texts)
    model.expect(getattr(detector, "protected_", ()))
    scores = log_softmax(model.logits(rows), axis=1) if "logits" in model.offers else None
    return {
        "texts": texts,
        "labels": model.labels(rows),
        "scores": None if scores is None else np.maximum(scores, _FLOOR).round(4).tolist(),
        "is_halved": _is_halved(model.core),
        "content": getattr(model.core, "content_digest", None),
    }


def _change(then: dict[str, Any], now: dict[str, Any]) -> str | None:
    if then["content"] and now["content"] and then["content"] != now["content"]:
        return "the list has other entries"
    differs = np.array([a != b for a, b in zip(then["labels"], now["labels"], strict=True)])
    if then["scores"] and np.shape(then["scores"]) == np.shape(now["scores"]):
        factor = _IF_HALVED if then["is_halved"] or now["is_halved"] else 1
        is_same = np.isclose(now["scores"], then["scores"], factor * _SHARE, factor * _SLACK)
        # Rounding may turn the label of a text on the boundary, which its scores then show.
        is_same_winner = np.argmax(now["scores"], axis=1) == np.argmax(then["scores"], axis=1)
        differs = ~is_same.all(axis=1) | (differs & is_same_winner)
    if not differs.any():
        return None
    return f"it answers {differs.sum()} of {len(differs)} probe texts otherwise"


def _is_halved(model: Model) -> bool:
    if not isinstance(model, TransformerModel):
        return False
    return "16" in str(getattr(model.model, "dtype", "") if model.dtype == "auto" else model.dtype)


@contextmanager
def _leaving_no_trace(detector: BaseDetector) -> Iterator[None]:
    """A label that only a probe was given must not be warned of as new in the traffic."""
    core = detector.model_.core
    given = core.labels_given
    try:
        yield
    finally:
        core.labels_given = given
