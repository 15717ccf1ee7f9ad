"""Spread chunks of texts over joblib's workers, each of which loads the model once."""

from __future__ import annotations

import hashlib
import math
import operator
import os
import pickle
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from numbers import Integral
from typing import Any, TypeVar

import cloudpickle
import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from tqdm.auto import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST_CHUNK = 512
_CHUNKS_PER_WORKER = 4
_PROGRESS_STEPS, _SMALLEST_SHOWN_CHUNK = 20, 16


def map_chunks(
    function: Callable[[list[Item]], Iterable[Result]],
    items: Sequence[Item],
    *,
    n_jobs: int | None,
    verbose: bool,
    description: str,
    largest: int = _LARGEST_CHUNK,
) -> list[Result]:
    """Apply `function` to consecutive chunks of `items`, and join the results in order."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}.")
    workers = effective_n_jobs(n_jobs)
    size = min(_chunk_size(len(items), workers, verbose), largest)
    chunks = [list(items[start : start + size]) for start in range(0, len(items), size)]
    outputs: Iterable[Iterable[Result]] = map(function, chunks)
    if workers > 1 and len(chunks) > 1:
        outputs = _in_workers(_Shipped(function), chunks, n_jobs)
    results: list[Result] = []
    with tqdm(total=len(items), desc=description, unit="text", disable=not verbose) as progress:
        for output in outputs:
            results.extend(output)
            progress.update(len(results) - progress.n)
    return results


def _chunk_size(n_items: int, workers: int, verbose: bool) -> int:
    size = math.ceil(n_items / (workers * _CHUNKS_PER_WORKER if workers > 1 else 1))
    if verbose:
        size = min(size, max(n_items // _PROGRESS_STEPS, _SMALLEST_SHOWN_CHUNK))
    return max(1, size)


def _in_workers(function: _Shipped, chunks: list[Any], n_jobs: int | None) -> Iterable[Any]:
    backend, _ = get_active_backend()
    if type(backend).__name__ == "DaskDistributedBackend":
        return _on_dask(function, chunks, backend)
    try:
        parallel = Parallel(n_jobs, return_as="generator", batch_size=1)
    except ValueError:  # this backend can only return everything at the end
        parallel = Parallel(n_jobs, batch_size=1)
    return parallel(delayed(operator.call)(function, chunk) for chunk in chunks)


def _on_dask(function: _Shipped, chunks: list[Any], backend: Any) -> Iterator[Any]:
    """Ask the cluster directly, with the function as a task that the scheduler can run again.

    joblib would scatter it to one worker, and lose the job with that worker. It would also wait
    for ever for a chunk that Dask has given up.
    """
    submit = partial(backend.client.submit, **{**backend.submit_kwargs, "pure": False})
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # its advice is to scatter
        received = submit(_Received, *function.payload)
    futures = []
    try:
        with backend.retrieval_context():  # frees the thread, if this is itself a Dask task
            # A client that is still connecting can reorder its tasks, so wait for this one.
            if error := received.exception():
                raise error
            futures = [submit(operator.call, received, chunk) for chunk in chunks]
            for future in futures:
                yield future.result()
    finally:
        backend.client.cancel([received, *futures])


class _Shipped:
    """A function that is pickled once, and unpickled once by each worker that receives it."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function

    def __call__(self, chunk: Any) -> Any:
        return self.function(chunk)

    @cached_property
    def payload(self) -> tuple[bytes, np.ndarray]:
        # joblib writes a large array to shared memory once, but would send bytes with each chunk.
        pickled: bytes = cloudpickle.dumps(self.function)
        return hashlib.blake2b(pickled).digest(), np.frombuffer(pickled, np.uint8)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Received, self.payload


class _Received:
    """The worker's side. It unpickles when called, so that a scheduler in between never does."""

    _latest: tuple[bytes, Callable[[Any], Any]] | None = None
    _loading = threading.Lock()  # a Dask worker may have several threads

    def __init__(self, digest: bytes, pickled: np.ndarray) -> None:
        self.digest, self.pickled = digest, pickled

    def __call__(self, chunk: Any) -> Any:
        with _Received._loading:
            latest = _Received._latest
            if latest is None or latest[0] != self.digest:
                # joblib and Dask limit torch's threads in a worker, but not the tokenizer's.
                os.environ.setdefault("RAYON_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", "1"))
                latest = _Received._latest = self.digest, pickle.loads(self.pickled.tobytes())
        return latest[1](chunk)
