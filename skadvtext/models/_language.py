"""Language models and a sentence encoder, by name: loaded once, on first use, and cached."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np

from skadvtext.models._asking.cache import ReplyCache, pack, unpack
from skadvtext.models._base import Model
from skadvtext.models._replies import Floats
from skadvtext.text import Word

#: A text, and some of its words, each with what might have stood in its place.
Passage = tuple[str, Sequence[tuple[Word, Sequence[str]]]]

_CACHE_BYTES, _GAPS_AT_ONCE = 64 * 2**20, 8192
_LOAD_LOCK = threading.Lock()
_DEVICE: ContextVar[str | None] = ContextVar("device", default=None)


def beside(target: Model, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Return `function`, with any language model that it uses on the target's device."""
    return partial(_run_beside, target, function)


def _run_beside(target: Model, function: Callable[[Any], Any], argument: Any) -> Any:
    token = _DEVICE.set(target.core.torch_device)
    try:
        return function(argument)
    finally:
        _DEVICE.reset(token)


def release() -> None:
    _load_once.cache_clear()


def cosines(name: str, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Return the similarity of each (original, variant) pair of texts."""
    encoder, cache = _load("SentenceEncoder", name)

    def compute(missing: list[tuple[str, str]]) -> list[float]:
        olds, news = zip(*missing, strict=True)
        # Variants are many and their vectors large, so only the originals' are kept.
        originals = unpack(cache.fetch("vector", olds, lambda new: pack(encoder.encode(new))))
        return (originals * encoder.encode(list(news))).sum(axis=1).tolist()

    return cache.fetch_by_repr("cosine", pairs, compute)


def vectors(name: str, revision: str | None, texts: list[Any]) -> Floats:
    """Return each text's vector, of length 1."""
    encoder, cache = _load("SentenceEncoder", name, revision)
    with cache.lock:
        return encoder.encode(texts)


def log_probabilities(name: str, texts: Sequence[str]) -> list[float]:
    """Return each text's log-probability. Texts that start alike share that work."""
    scorer, cache = _load("CausalScorer", name)
    return cache.fetch("log_probability", texts, scorer.log_probabilities)


def read(name: str, revision: str | None, passages: Sequence[Passage]) -> list[Floats]:
    """Return, per passage, the log-probability of each word and then of its alternatives.

    All are given the text before the word, so one pass serves them. An alternative of several
    tokens would need a pass of its own, and gets NaN.
    """
    scorer, cache = _load("CausalScorer", name, revision)

    def compute(missing: list[Passage]) -> list[bytes]:
        return [row.tobytes() for row in scorer.read(missing)]

    return list(map(np.frombuffer, cache.fetch_by_repr("reading", passages, compute)))


def fills(
    name: str, gaps: Iterable[tuple[str, str]], n: int, revision: str | None = None
) -> Iterator[list[str]]:
    """Yield the `n` likeliest words for the gap between each (before, after)."""
    waiting = iter(gaps)
    while some := list(islice(waiting, _GAPS_AT_ONCE)):
        filler, cache = _load("MaskFiller", name, revision)
        texts = [filler.with_mask(before, after) for before, after in some]
        yield from map(str.split, cache.fetch(f"fills {n}", texts, partial(_filled, filler, n)))


def _filled(filler: Any, n: int, texts: list[str]) -> list[str]:
    return list(map(" ".join, filler.fills(texts, n)))


def commit_of(name: str) -> str | None:
    """Return the commit that a hub model stands at now, or None for a folder."""
    from skadvtext.models._torch.loading import resolve_commit

    return None if os.path.isdir(name) else resolve_commit(name, None)


def cache_of(name: str, revision: str | None) -> ReplyCache:
    """Return the replies of a left-to-right language model."""
    return _load("CausalScorer", name, revision)[1]


def tuning() -> Any:
    """Return the module that tunes an encoder. It loads torch."""
    from skadvtext.models._torch import tuning

    return tuning


def filler_for_training(name: str, revision: str | None, device: str) -> Any:
    """Return the encoder as a masked language model, or None if it has no such head."""
    from skadvtext.models._torch.language import MaskFiller

    try:
        return MaskFiller(name, revision, device, is_exact=False)
    except ValueError:
        return None


def device_of(target: Model) -> str:
    return _or_usual(target.core.torch_device)


def _or_usual(device: str | None) -> str:
    return device if device and device != "auto" else os.environ.get("SKADVTEXT_DEVICE", "auto")


def _load(kind: str, name: str, revision: str | None = None) -> tuple[Any, ReplyCache]:
    with _LOAD_LOCK:
        return _load_once(kind, str(name), revision, _or_usual(_DEVICE.get()))


@lru_cache(maxsize=4)
def _load_once(kind: str, name: str, revision: str | None, device: str) -> tuple[Any, ReplyCache]:
    from skadvtext.models._torch import language

    # "bae" asks for hundreds of cosines a text. Once they overflow, each pass repeats them all.
    cache = ReplyCache() if kind == "SentenceEncoder" else ReplyCache(_CACHE_BYTES)
    return getattr(language, kind)(name, revision, device), cache
