"""An attack on whole texts, whose candidates come from the user's function."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from skadvtext._utils.pairs import like
from skadvtext.attacks._attacker import Attacker
from skadvtext.attacks._goal import Goal
from skadvtext.attacks._rows import Outcome
from skadvtext.models import Task
from skadvtext.text import changed_spans, check_texts

# A function may yield for ever.
_MOST_CANDIDATES = 10_000


@dataclass(frozen=True)
class Rewrites(Attacker):
    """Try whole rewrites of a text, such as paraphrases, until one changes the label.

    It needs labels alone. Nothing checks that a rewrite keeps the meaning:
    :func:`~skadvtext.evaluation.attack_quality` estimates that.

    Parameters
    ----------
    function : callable
        From a text to its candidates, best first. A generator is read only as far as is needed.
    name : str, default="rewrites"
        The attack's name in sets and tables.

    Examples
    --------
    >>> from skadvtext import make_attack_set
    >>> spam_filter = lambda texts: ["prize" in text for text in texts]
    >>> attack = Rewrites(lambda text: ["Your prize awaits", "You have won"], name="by hand")
    >>> make_attack_set(spam_filter, ["Claim your prize"], attack=attack).X.tolist()
    ['Claim your prize', 'You have won']
    """

    function: Callable[[str], Iterable[str]]
    name: str = field(default="rewrites")

    needs_scores = False

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"Rewrites takes a function of a text, not {self.function!r:.80}.")

    def run(
        self, goal: Goal, texts: list[str], truth: Any, max_queries: int | None, seed: int
    ) -> list[Outcome]:
        return goal.run((self._attack(text, max_queries) for text in texts), truth)

    def _attack(self, text: str, max_queries: int | None) -> Task[Outcome]:
        asked, found = {str(text)}, self.function(str(text))
        candidates = [found] if isinstance(found, str) else found
        for _, candidate in zip(range(_MOST_CANDIDATES), candidates, strict=False):
            [new] = check_texts([candidate], "The rewrites")
            if new in asked or not new.strip():
                continue
            if len(asked) == max_queries:
                return Outcome("out_of_budget", len(asked))
            asked.add(new)
            [(_, succeeded)] = yield [(text, ((0, len(text), new),))]
            if succeeded:
                return Outcome("succeeded", len(asked), like(text, new), changed_spans(text, new))
        return Outcome("failed", len(asked))
