"""Detectors that learn from attacks, and make their own when they are given none."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.pairs import row_of, sides_of
from skadvtext._utils.seeds import seed_from
from skadvtext.attacks import make_attack_set
from skadvtext.detectors._protocol.learned import (
    N_FOLDS,
    LearnedDetector,
    assign_folds,
    check_enough_to_learn,
)
from skadvtext.detectors._protocol.sample import Sample
from skadvtext.models import Floats, TextCutWarning

_QUERIES_PER_ATTACK = 1000
_FEWEST_ATTACKS = 2


class SupervisedDetector(LearnedDetector):
    """Learn to tell clean rows from attacked ones."""

    most_texts_attacked = 300

    def fit_scores(self, sample: Sample, needed: bool) -> Floats:
        extended, folds = self.with_attacks(sample)
        return self.cross_fit(extended, folds, needed)[: len(sample.texts)]

    def with_attacks(self, sample: Sample) -> tuple[Sample, NDArray[np.int_]]:
        """Return the sample, followed by attacks of its own if it has too few, and the folds."""
        check_enough_to_learn(self, sample)
        folds = assign_folds(sample, self.seed_)
        if len(set(sample.texts) - set(sample.clean)) >= _FEWEST_ATTACKS:
            return sample, folds
        by_row = dict(zip(map(row_of, sample.texts), folds, strict=True))
        attacks = self._attack(by_row, list(map(row_of, sample.clean)))
        if len(set(attacks.values())) < _FEWEST_ATTACKS:
            raise ValueError(
                f"{type(self).__name__} learns from attacks, but only {len(attacks)} of its own "
                f"succeeded on these {len(sample.clean)} sample(s), too few to spread over "
                f"{N_FOLDS} folds. Give more texts, or attacked ones with y = 1."
            )
        extended = Sample([*sample.texts, *attacks], np.append(sample.y, [1] * len(attacks)))
        return extended, np.append(folds, list(attacks.values()))

    def _attack(self, folds: dict[Any, int], clean: list[Any]) -> dict[str, int]:
        """Return attacks with their original's fold, so that it is scored as a new text."""
        texts = sorted(set(clean), key=lambda text: seed_from(self.seed_, text))
        # fit has already warned of long texts.
        with warnings.catch_warnings(action="ignore", category=TextCutWarning):
            found = make_attack_set(
                self.model_,
                texts[: self.most_texts_attacked],
                attack="pwws",
                editable=self.editable,
                max_queries=_QUERIES_PER_ATTACK,
                random_state=self.seed_,
                n_jobs=self.n_jobs,
                verbose=self.verbose,
            )
        attacks: dict[str, int] = {}
        for text, group in zip(found.X[found.y == 1], found.groups[found.y == 1], strict=True):
            attacks |= dict.fromkeys(sides_of([text], self.fields_), folds[texts[group]])
        return attacks
