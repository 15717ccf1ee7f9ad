"""Keep a column of texts readable by a vectorizer when scikit-learn is set to output frames.

A vectorizer takes whatever its input yields, and a frame yields the names of its columns.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeVar

import pandas as pd

Kind = TypeVar("Kind", bound=type)


class TextFrame(pd.DataFrame):
    """A frame of one column, which yields that column's texts."""

    def __iter__(self) -> Iterator[str]:
        return iter(self.iloc[:, 0])

    def to_string(self, *args: Any, **kwargs: Any) -> Any:  # it counts columns by iterating
        return pd.DataFrame(self).to_string(*args, **kwargs)


def yields_texts(kind: Kind) -> Kind:
    """Decorate a transformer's class, after scikit-learn has wrapped its methods."""
    for name in ("transform", "fit_transform"):
        setattr(kind, name, _with_texts_out(getattr(kind, name)))
    return kind


def _with_texts_out(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def run(*args: Any, **kwargs: Any) -> Any:
        output = method(*args, **kwargs)
        if isinstance(output, pd.DataFrame):
            return TextFrame(output)
        return output.to_series() if hasattr(output, "to_series") else output  # of polars

    return run
