"""What a method is given to learn from."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

FEWEST_CLEAN_TEXTS = 3


@dataclass(frozen=True)
class Sample:
    """The checked arguments of ``fit``.

    Attributes
    ----------
    texts : list of str
        The texts. Of pairs, each text that is editable.
    y : ndarray of int
        1 for an attack, 0 for a clean text.
    task_labels : list or None
        The true classes, as the target spells them.
    groups : list or None
        The group of each row.
    """

    texts: list[str]
    y: NDArray[np.int_]
    task_labels: list[Any] | None = None
    groups: list[Any] | None = None

    @property
    def clean(self) -> list[str]:
        """The texts that were not attacked."""
        return [text for text, attacked in zip(self.texts, self.y, strict=True) if not attacked]

    def take(self, is_kept: NDArray[np.bool_]) -> Sample:
        classes, groups = (
            one and list(compress(one, is_kept)) for one in (self.task_labels, self.groups)
        )
        return Sample(list(compress(self.texts, is_kept)), self.y[is_kept], classes, groups)
