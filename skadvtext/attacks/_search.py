"""What every search offers an attack."""

from __future__ import annotations

from abc import ABC, abstractmethod

from skadvtext.attacks._space import SearchSpace
from skadvtext.models._rounds import Task


class Search(ABC):
    """How an attack chooses among the allowed edits."""

    @abstractmethod
    def _run(self, space: SearchSpace, progress: float) -> Task[None]:
        """Try edits, given the original's progress. `space` ends the search on a success."""
