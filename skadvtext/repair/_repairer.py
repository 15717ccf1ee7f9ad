"""What makes guesses at what a stretch of text said before."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Self

from skadvtext._utils.repairs import Repair
from skadvtext.repair._failures import UNREAD, Unread


class Repairer(ABC):
    """A source of guesses at what a text said before. Subclass it and write `propose`.

    Attributes
    ----------
    is_slow : bool
        Set it to True in a class that has guesses for most words of most texts. A detector then
        consults it only where there is other cause for doubt.

    Examples
    --------
    >>> import re
    >>> class Backwards(Repairer):
    ...     def propose(self, text):
    ...         for match in re.finditer(r"\\bezirp\\b", text):
    ...             yield Repair(*match.span(), "prize", 8.0, "backwards")
    >>> [repair.replacement for repair in Backwards().propose("claim your ezirp")]
    ['prize']
    """

    is_slow = False

    @abstractmethod
    def propose(self, text: str) -> Iterable[Repair]:
        """Yield guesses, in any order. They may overlap, and must depend on `text` alone."""

    def __sklearn_clone__(self) -> Self:
        return self


def checked_repairs(repairer: Repairer, text: str) -> Iterator[Repair]:
    if (proposed := repairer.propose(text)) is UNREAD:
        raise Unread
    for repair in proposed:
        if not (
            isinstance(repair, Repair)
            and 0 <= repair.start <= repair.end <= len(text)
            and isinstance(repair.replacement, str)
            and math.isfinite(repair.plausibility)
        ):
            raise ValueError(
                f"{type(repairer).__name__}.propose gave {repair!r} for a text of {len(text)} "
                "characters. It must yield Repairs, with a span inside the text, a string as the "
                "replacement and a finite plausibility."
            )
        yield repair
