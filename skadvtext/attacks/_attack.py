"""An attack is a perturbation and a search; a recipe is a name for the two."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any

from skadvtext._utils.files import FilePath
from skadvtext.attacks._attacker import Attacker
from skadvtext.attacks._genetic import GeneticSearch
from skadvtext.attacks._goal import Goal
from skadvtext.attacks._greedy import GreedySearch, RankedSearch
from skadvtext.attacks._hard_label import HardLabelSearch
from skadvtext.attacks._rows import Outcome
from skadvtext.attacks._search import Search
from skadvtext.attacks._space import SearchSpace
from skadvtext.attacks._swarm import ParticleSwarmSearch
from skadvtext.exceptions import SearchOver
from skadvtext.models import Task
from skadvtext.perturb import Perturbation, as_perturbation, get_perturbation

_SEARCHES: dict[str, Search] = {
    "pwws": RankedSearch("weighted"),
    "deepwordbug": RankedSearch("unknown", step=2),
    "pruthi": GreedySearch(),
    "textbugger": RankedSearch("deletion"),
    "textfooler": RankedSearch("deletion"),
    "bae": RankedSearch("deletion"),
    "kuleshov": GreedySearch(),
    "faster_alzantot": GeneticSearch(population=60, generations=40),
    "iga": GeneticSearch(population=60, generations=20, improved=True),
    "pso": ParticleSwarmSearch(particles=60, iterations=20),
    "hard_label": HardLabelSearch(),
}


@dataclass(frozen=True)
class Attack(Attacker):
    """What words may become, and how to choose among the edits.

    Parameters
    ----------
    perturbation : Perturbation, str, Candidates, mapping or function
        The candidates and constraints.
    search : Search, default=RankedSearch()
        The search.

    Examples
    --------
    >>> from skadvtext.perturb import ChangedWords, Perturbation, WordNetSynonyms
    >>> two_synonyms = Perturbation(WordNetSynonyms(), [ChangedWords(max_count=2)])
    >>> attack = Attack(two_synonyms, GreedySearch())
    """

    perturbation: Perturbation
    search: Search = field(default_factory=RankedSearch)

    def __post_init__(self) -> None:
        if not isinstance(self.search, Search):
            raise TypeError(f"search must be a search such as GreedySearch(), not {self.search!r}.")
        object.__setattr__(self, "perturbation", as_perturbation(self.perturbation))

    @property
    def needs_scores(self) -> bool:  # type: ignore[override]
        return self.search.needs_scores

    def run(
        self, goal: Goal, texts: list[str], truth: Any, max_queries: int | None, seed: int
    ) -> list[Outcome]:
        unknown = goal.target.unknown_token
        tasks = (
            self._attack(SearchSpace(text, window, self.perturbation, unknown, max_queries, seed))
            for text, window in zip(texts, goal.target.windows(texts), strict=True)
        )
        return goal.run(tasks, truth)

    def _attack(self, space: SearchSpace) -> Task[Outcome]:
        with contextlib.suppress(SearchOver):
            [progress] = yield from space.measure([space.original])
            yield from self.search.run(space, progress)
        if space.found is not None and not self.perturbation.allows(space.found):
            space.found = None
        return space.outcome()


def get_attack(
    name: str, *, vectors: FilePath | None = None, sememes: FilePath | None = None
) -> Attack:
    """Return a published attack.

    Parameters
    ----------
    name : str
        One of `ATTACK_NAMES`.
    vectors : str or path, optional
        Word vectors in text format, for the recipes that use embedding neighbours.
    sememes : str or path, optional
        A HowNet-shaped candidate file, for "pso".

    Examples
    --------
    >>> get_attack("pwws").search
    RankedSearch(by='weighted', step=None)
    """
    return Attack(get_perturbation(name, vectors=vectors, sememes=sememes), _SEARCHES[name])
