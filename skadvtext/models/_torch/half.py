"""Get float32's labels at nearly the speed of half precision.

Half precision moves a margin a little, which changes only a label that is near the boundary. So
those texts are asked about again in float32. How near is near comes from the errors that are
measured: on the first texts, on all that are asked again, and on a sample of the rest.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from skadvtext._utils.ragged import Ints
from skadvtext.models._replies import Floats

#: From the numbers of some texts to their logits.
Run = Callable[[Ints], Floats]

_FIRST_TEXTS, _SPOT_CHECK_EVERY = 64, 100
# The band is so many times the largest error seen. Errors are largest near the boundary, where the
# first texts may not be, so it is also at least this share of their widest margin. float16's errors
# are a fifth of bfloat16's.
_ROOM, _LEAST_SHARES = 2.5, {"bfloat16": 0.08, "float16": 0.016}
# If more than this share of so many texts is asked again, half precision gains nothing.
_MOST_ASKED_AGAIN, _TEXTS_TO_JUDGE = 0.3, 1000


class CheckedHalf:
    def __init__(self, precision: str = "bfloat16") -> None:
        self.band, self._least_share = 0.0, _LEAST_SHARES[precision]
        self.n_texts = self.n_asked_again = 0

    @property
    def pays(self) -> bool:
        is_wasted = self.n_asked_again > _MOST_ASKED_AGAIN * self.n_texts
        return self.n_texts < _TEXTS_TO_JUDGE or not is_wasted

    def winners(self, texts: Ints, half: Run, exact: Run) -> NDArray[np.intp]:
        """Return the column of each text's largest logit, as `exact` would have it."""
        logits, numbers = half(texts), self.n_texts + np.arange(len(texts))
        is_finite = np.isfinite(logits.sum(axis=1))
        logits[~is_finite] = 0  # an overflow decides nothing
        margins = np.diff(np.sort(logits, axis=1)[:, -2:])[:, 0]
        is_first = numbers < _FIRST_TEXTS
        self.band = max(self.band, self._least_share * margins[is_first].max(initial=0))
        is_open, wanted = np.ones(len(texts), bool), is_first | (numbers % _SPOT_CHECK_EVERY == 0)
        # Each round may show a larger error, which widens the band for the next.
        while len(rows := np.flatnonzero(is_open & (wanted | (margins <= self.band)))):
            right = exact(texts[rows])
            errors = np.ptp(right - logits[rows], axis=1)[is_finite[rows]]
            self.band = max(self.band, _ROOM * errors.max(initial=0))
            logits[rows], is_open[rows] = right, False
        self.n_texts += len(texts)
        self.n_asked_again += int(np.sum(~is_open))
        return logits.argmax(axis=1)
