"""Advance many texts together, so that a method that adapts to replies still fills batches."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from itertools import pairwise
from typing import Any, TypeVar

Result = TypeVar("Result")

#: The work on one text. It yields the texts that it wants asked about, is sent one reply for
#: each, and returns its result.
Task = Generator[Iterable[str], list[Any], Result]

_CHARACTERS_HELD = 2_000_000


def run_in_rounds(
    tasks: Iterable[Task[Result]], ask: Callable[[list[str]], Iterable[Any]]
) -> list[Result]:
    """Run every task to its end, pooling the requests of each round."""
    running = dict(enumerate(tasks))
    results: list[Any] = [None] * len(running)
    replies: list[Any] = [None] * len(running)
    while running:
        requests = []
        for (index, task), reply in zip(list(running.items()), replies, strict=True):
            try:
                requests.append(task.send(reply))
            except StopIteration as finished:
                results[index] = finished.value
                del running[index]
        replies = ask_streamed(requests, ask)
    return results


def ask_streamed(
    requests: Iterable[Iterable[str]], ask: Callable[[list[str]], Iterable[Any]]
) -> list[list[Any]]:
    """Return the replies to each request, holding only a bounded share of its texts at once."""
    replies: list[Any] = []
    pending: list[str] = []
    held, bounds = 0, [0]
    for request in requests:
        for text in request:
            pending.append(text)
            held += len(text)
            if held > _CHARACTERS_HELD:
                replies.extend(ask(pending))
                pending, held = [], 0
        bounds.append(len(replies) + len(pending))
    if pending:
        replies.extend(ask(pending))
    return [replies[start:end] for start, end in pairwise(bounds)]
