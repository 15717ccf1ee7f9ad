"""Notice a protected label that the target never gives, which would leave a guard dead."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping
from typing import Any

from skadvtext._utils.pairs import like
from skadvtext.guard._ask import Asker
from skadvtext.models import WordListModel, sort_labels

_WORDS_ASKED_AGAIN = 50


def warn_of_unseen_labels(
    asker: Asker, of_texts: Collection[Any], telling: Mapping[str, float], host: str
) -> None:
    """Scores show a class that never wins, and a list its entries. Labels alone show neither."""
    model, protected = asker.model, list(asker.protected)
    if "logits" in model.offers or isinstance(model.core, WordListModel):
        return
    seen = {*of_texts, *model.core.labels_given}
    if not seen.issuperset(protected):  # these are in the cache, unless workers asked about them
        blocked = [like(host, word) for word in telling if telling[word] >= 1]
        seen.update(case.reply.label for case in asker.open(blocked[:_WORDS_ASKED_AGAIN]))
    unseen = [label for label in protected if label not in seen]
    if unseen and (model.classes_ is None or unseen == protected):
        warnings.warn(
            f"No text had the label {' or '.join(map(repr, unseen))}, which protect names. The "
            f"target gave only {sort_labels(seen)!r:.200}. If that label is a mistake, the guard "
            "will stop nothing by it. Otherwise fit on traffic that has some such texts.",
            stacklevel=2,
        )
