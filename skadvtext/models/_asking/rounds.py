"""Advance many texts together, so that a method that adapts to replies still fills batches."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, TypeVar

from skadvtext.models._asking.variants import Variant

Result = TypeVar("Result")

#: The work on one text. It yields the variants that it wants asked about, is sent one reply for
#: each, and returns its result.
Task = Generator[Sequence[Variant], list[Any], Result]


class RoundSize(NamedTuple):
    """How much a model is best asked at once."""

    #: The most characters in one call, which bounds its memory.
    characters: int = 2_000_000
    #: So many characters take no longer than one.
    free_characters: int = 0


#: A pass on a GPU costs the same for one sentence or a hundred, and the host waits after each call.
ON_A_GPU = RoundSize(characters=16_000_000, free_characters=40_000)


def run_in_rounds(
    tasks: Iterable[Task[Result]], ask: Callable[[Iterable[Variant]], list[Any]]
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
        answers = ask(chain.from_iterable(requests))
        bounds = accumulate(map(len, requests), initial=0)
        replies = [answers[start:end] for start, end in pairwise(bounds)]
    return results


def ask_streamed(
    requests: Iterable[Iterable[str]], ask: Callable[[list[str]], Iterable[Any]]
) -> list[list[Any]]:
    """Return the replies to each request, holding only a bounded share of its texts at once."""
    replies: list[Any] = []
    pending: list[str] = []
    held, bounds, most = 0, [0], RoundSize().characters
    for request in requests:
        for text in request:
            pending.append(text)
            held += len(text)
            if held > most:
                replies.extend(ask(pending))
                pending, held = [], 0
        bounds.append(len(replies) + len(pending))
    if pending:
        replies.extend(ask(pending))
    return [replies[start:end] for start, end in pairwise(bounds)]
