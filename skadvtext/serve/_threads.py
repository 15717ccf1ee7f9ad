"""Run code that may never return."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

Result = TypeVar("Result")


def in_thread(function: Callable[..., Result], *arguments: Any) -> asyncio.Future[Result]:
    """A pool's thread that hangs would keep the process from ending, and this one doesn't."""
    future = Future[Result]()

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        except BaseException as error:  # such as a target's sys.exit()
            future.set_exception(RuntimeError(type(error).__name__))

    future.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)
