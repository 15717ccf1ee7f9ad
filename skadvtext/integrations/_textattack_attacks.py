"""TextAttack's attacks as auxiliaries and as generators."""

from __future__ import annotations

import copy
import math
import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from skadvtext._utils.pairs import like
from skadvtext._utils.seeds import seed_from
from skadvtext.attacks import Attacker, Goal, Outcome
from skadvtext.integrations._textattack_models import as_textattack_victim, import_textattack
from skadvtext.perturb import Candidates, Perturbation
from skadvtext.text import Word, changed_spans

_GLOBAL_RANDOM_LOCK = threading.RLock()


class TextAttackAuxiliary(Perturbation):
    """Use a TextAttack attack's transformation and constraints as a detector's auxiliary.

    Parameters
    ----------
    attack : textattack.Attack
        A built recipe. Its model and its search are not used, nor is any transformation that
        reaches beyond one word.
    """

    def __init__(self, attack: Any) -> None:
        super().__init__([_Transformations(_checked(attack))], stop_words=())


@dataclass(frozen=True, eq=False)
class _Transformations(Candidates):
    attack: Any

    def propose(self, text: str, words: Sequence[Word], seed: int) -> list[Sequence[str]]:
        original = import_textattack().shared.AttackedText(str(text))
        theirs, position = [], 0
        for word in original.words:
            start = text.find(word, position)
            position = start + len(word)
            theirs.append((start, position))
        proposals: list[Sequence[str]] = []
        for word in words:
            indices = [
                at
                for at, (start, end) in enumerate(theirs)
                if start < word.end and word.start < end
            ]
            with _seeded(seed, text, word.start):
                changed = self.attack.get_transformations(
                    original, original_text=original, indices_to_modify=tuple(indices)
                )
            replacements = (_replacement(text, word, one.text) for one in changed)
            proposals.append(sorted({new for new in replacements if new is not None}))
        return proposals


def _replacement(text: str, word: Word, changed: str) -> str | None:
    """Return what `word` became, or None if more than that word changed."""
    before, after = text[: word.start], text[word.end :]
    if changed.split() == (before + after).split():
        return ""
    if changed.startswith(before) and changed[len(before) :].endswith(after):
        return changed[len(before) : len(changed) - len(after)]
    return None


@dataclass(frozen=True, eq=False)
class TextAttackGenerator(Attacker):
    """Run a TextAttack attack in :func:`~skadvtext.make_attack_set`.

    Its transformation, constraints and search are kept. Its goal becomes that of
    `make_attack_set`, so the model, `min_confidence`, `max_queries` and a defence all apply.

    Parameters
    ----------
    attack : textattack.Attack
        A built recipe that needs no gradients.
    """

    attack: Any

    def __post_init__(self) -> None:
        if not _checked(self.attack).is_black_box:
            raise ValueError("This attack needs gradients, which a target here doesn't offer.")

    def run(
        self, goal: Goal, texts: list[str], truth: Any, max_queries: int | None, seed: int
    ) -> list[Outcome]:
        textattack = import_textattack()
        objective = _goal_function(goal, truth, max_queries or math.inf)
        attack = textattack.Attack(
            objective,
            [*self.attack.pre_transformation_constraints, *self.attack.constraints],
            self.attack.transformation,
            copy.copy(self.attack.search_method),
        )
        outcomes = []
        for text in texts:
            attack.clear_cache()
            objective.origin = text
            with _seeded(seed, text):
                result = attack.attack(str(text), 0)
            spent = objective.num_queries
            if isinstance(result, textattack.attack_results.SuccessfulAttackResult):
                found = like(text, result.perturbed_result.attacked_text.text)
                outcomes.append(Outcome("succeeded", spent, found, changed_spans(text, found)))
            else:
                outcomes.append(
                    Outcome("out_of_budget" if spent == max_queries else "failed", spent)
                )
        return outcomes


def _goal_function(goal: Goal, truth: Any, budget: float) -> Any:
    """Return a TextAttack goal function whose model outputs are our (progress, success)."""

    class Objective(import_textattack().goal_functions.UntargetedClassification):  # type: ignore[misc]
        origin = ""

        def _call_model_uncached(self, attacked: list[Any]) -> Any:
            texts = [like(self.origin, one.text) for one in attacked]
            return np.array(goal.judge(texts, truth) if texts else [])

        def _get_score(self, output: Any, _: Any) -> float:
            return float(output[0])

        def _is_goal_complete(self, output: Any, _: Any) -> bool:
            return bool(output[1])

        def _get_displayed_output(self, output: Any) -> int:
            return int(output[1])

    return Objective(as_textattack_victim(goal.target), query_budget=budget)


def _checked(attack: Any) -> Any:
    if not isinstance(attack, import_textattack().Attack):
        raise TypeError(
            f"attack must be a built textattack.Attack, such as PWWSRen2019.build(victim), not "
            f"{attack!r}."
        )
    return attack


@contextmanager
def _seeded(*parts: object) -> Iterator[None]:
    """TextAttack draws from the global generators: seed them, and put them back afterwards."""
    with _GLOBAL_RANDOM_LOCK:
        states, seed = (random.getstate(), np.random.get_state()), seed_from(*parts) % 2**32
        random.seed(seed)
        np.random.seed(seed)
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])
