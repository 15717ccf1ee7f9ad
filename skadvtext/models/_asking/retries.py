"""Try a failed call again where that can help, and when the server says (RFC 9110)."""

from __future__ import annotations

import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_random_exponential,
)

from skadvtext.models._asking.concurrent import pause

_BACKOFF = wait_random_exponential(multiplier=0.25, max=30)  # in seconds
_LONGEST_WAIT = 300
# Any other status from 400 to 499 blames the request, which would fail again.
_PASSING = (408, 409, 425, 429)


def with_retries(call: Callable[[], Any], retries: int) -> Any:
    attempts, retry = stop_after_attempt(1 + retries), retry_if_exception(_may_pass)
    return Retrying(sleep=pause, stop=attempts, wait=_wait, retry=retry, reraise=True)(call)


def _may_pass(error: BaseException) -> bool:
    statuses = _found(error, "status_code", "status", "code")
    is_final = any(one in range(400, 500) and one not in _PASSING for one in statuses)
    return isinstance(error, Exception) and not is_final and _asked_wait(error) <= _LONGEST_WAIT


def _wait(state: RetryCallState) -> float:
    return _asked_wait(state.outcome and state.outcome.exception()) + _BACKOFF(state)


def _asked_wait(error: Any) -> float:
    for headers in _found(error, "headers"):
        if value := str(headers.get("Retry-After") or headers.get("retry-after") or "").strip():
            date = parsedate_tz(value)
            return (
                max(mktime_tz(date) - time.time(), 0) if date else int(value.isdecimal() and value)
            )
    return 0


def _found(error: Any, *names: str) -> list[Any]:
    """HTTP clients keep these on the error or on its response, under several names."""
    holders = (error, getattr(error, "response", None))
    values = (getattr(holder, name, None) for holder in holders for name in names)
    return [value for value in values if value is not None]
