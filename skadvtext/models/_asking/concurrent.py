"""Keep several calls in flight, and stop them all at the first failure or at Ctrl-C."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# In seconds: how long a failure waits for replies in flight, and how often Ctrl-C is looked for.
_GRACE, _TICK = 1.0, 0.05
_STOPPED: ContextVar[threading.Event | None] = ContextVar("stopped", default=None)


def for_each(function: Callable[[Item], None], items: Sequence[Item], n_threads: int) -> None:
    """Call `function` on each item. Raise the first error, after which no call is begun.

    An executor would wait for its threads, even at exit, and a call to a server can't be cut short.
    """
    waiting, stopped, errors = deque(items), threading.Event(), list[BaseException]()

    def work() -> None:
        _STOPPED.set(stopped)
        while not stopped.is_set():
            try:
                item = waiting.popleft()
            except IndexError:
                return
            try:
                with suppress(_StoppedError):
                    function(item)
            except BaseException as error:
                errors.append(error)
                stopped.set()

    threads = [threading.Thread(target=work, daemon=True) for _ in items[:n_threads]]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive() and not errors:
                thread.join(_TICK)
        deadline = time.monotonic() + _GRACE
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
    finally:
        stopped.set()
    if errors:
        raise errors[0]


def pause(seconds: float) -> None:
    """Sleep. In a call of `for_each` that has been stopped, give the item up instead."""
    if (stopped := _STOPPED.get()) is None:
        time.sleep(seconds)
    elif stopped.wait(seconds):
        raise _StoppedError


class _StoppedError(Exception):
    pass
