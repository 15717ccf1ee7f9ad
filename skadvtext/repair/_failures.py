"""Keep a fault of the reader from costing more than the one text that brings it out."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

Propose = TypeVar("Propose", bound=Callable[..., Any])

#: The guesses of a built-in repairer at a text on which it failed.
UNREAD: Iterator[Any] = iter(())


class Unread(Exception):  # noqa: N818
    """A text could not be read, and is to be marked as truncated."""


@contextmanager
def failing_alone() -> Iterator[None]:
    """Turn an error into `Unread`, unless it is of the machine, and would fail every text."""
    try:
        yield
    except (OSError, ImportError, Warning, Unread):
        raise
    except Exception as error:
        # The error's own words may quote the text.
        warnings.warn(
            f"The reader failed on a text with {type(error).__name__}, so that text is marked as "
            "truncated.",
            RuntimeWarning,
            stacklevel=1,
        )
        raise Unread from error


def fails_alone(propose: Propose) -> Propose:
    """Let a repairer's `propose` give `UNREAD` where it would raise."""

    @wraps(propose)
    def guarded(repairer: Any, text: str) -> Any:
        try:
            with failing_alone():
                found = propose(repairer, text)
                return iter(list(found)) if isinstance(found, Iterator) else found
        except Unread:
            return UNREAD

    return cast(Propose, guarded)
