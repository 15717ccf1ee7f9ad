"""What `make_attack_set` can run: an attack, a disguise, or the bridge to another library's."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Self

from skadvtext.attacks._goal import Goal
from skadvtext.attacks._rows import Outcome


class Attacker(ABC):
    needs_scores = True
    #: Whether `after` changes it.
    learns = False

    @abstractmethod
    def run(
        self, goal: Goal, texts: list[str], truth: Any, max_queries: int | None, seed: int
    ) -> list[Outcome]:
        """Attack texts whose true label is `truth`.

        :meta private:
        """

    def after(self, lesson: Any) -> Self:
        """Return the attacker as it is once it has learned an outcome's lesson.

        :meta private:
        """
        return self
