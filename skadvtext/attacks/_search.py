"""What every search offers an attack."""

from __future__ import annotations

from abc import ABC, abstractmethod

from skadvtext.attacks._space import SearchSpace
from skadvtext.models import Task


class Search(ABC):
    """How an attack chooses among the allowed edits. Subclass it and write `run`."""

    #: False for a search that goes by success alone, and so works on a target's labels.
    needs_scores = True

    @abstractmethod
    def run(self, space: SearchSpace, progress: float) -> Task[None]:
        """Try edits, as a generator that asks through ``yield from space.attempt(...)``.

        `progress` is the original's: the probability of the wrong classes. `space` ends the
        search on a success, or when the budget is spent.
        """
