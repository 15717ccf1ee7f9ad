"""Fit again with an earlier detector's settings, and lose nothing by it."""

from __future__ import annotations

import os
import shutil
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from skadvtext.cli._console import say
from skadvtext.cli._target import Target, digest_of


def load_to_fit_again(target: Target, path: str, *, is_measured_anew: bool = True) -> Any:
    from skadvtext import PredictionCorrector, exceptions

    with warnings.catch_warnings():
        if is_measured_anew:  # their advice is being followed
            warnings.simplefilter("ignore", exceptions.ReadingChangedWarning)
            warnings.simplefilter("ignore", exceptions.TargetChangedWarning)
        estimator = target.load_detector(path)
    if isinstance(estimator, PredictionCorrector):
        raise ValueError(f"{path} is a corrector, whose threshold needs true labels: fit again.")
    return estimator


def with_settings_of(old: Any) -> Any:
    """Return an unfitted twin. An `fpr` that `recalibrate` set is the one that stands."""
    from sklearn.base import clone

    return clone(old).set_params(fpr=old.fpr_) if old.fpr_ else clone(old)


def check_nothing_is_forgotten(old: Any, judged: dict[str, Any], path: str) -> None:
    """A guard keeps only a hash of each decided text, so it can't learn from them again itself."""
    from skadvtext.guard import fingerprint

    known = old.traffic_.verdicts.keys() if hasattr(old, "traffic_") else set()
    given = [*judged.get("reviewed", ()), judged.get("missed", ()), judged.get("cleared", ())]
    if lost := known - {fingerprint(text) for texts in given for text in texts}:
        raise ValueError(
            f"{path} has learned from {len(known)} decisions, and {len(lost)} of them are not in "
            "the files given. Give those again, as --reviewed, --missed or --cleared. To fit "
            "without them, add --forget."
        )


def keep_previous(path: str) -> None:
    """Copy guard.skadv to guard.previous.skadv. One that was there is then named by its digest."""
    if not os.path.isfile(path):
        return
    previous = (own := Path(path)).with_stem(f"{own.stem}.previous")
    if previous.exists():
        previous.replace(own.with_stem(f"{own.stem}.{digest_of(previous)[:12]}"))
    shutil.copy2(own, previous)
    say(f"Kept the file that it replaces as {previous}. Copy that back to undo this.")


def say_what_changes(old: Any, new: Any, texts: list[Any]) -> None:
    from skadvtext.guard import not_as_traffic

    with not_as_traffic():
        before, after = ([one.action for one in own.examine(texts)] for own in (old, new))
    changes = Counter(pair for pair in zip(before, after, strict=True) if pair[0] != pair[1])
    say(f"Of these {len(texts):,} texts, {changes.total():,} get another action than before.")
    for (was, now), n in changes.most_common():
        say(f"  {was} to {now}: {n:,}")
