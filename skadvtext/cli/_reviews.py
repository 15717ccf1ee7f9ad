"""Turn files of decisions into arguments of `fit`, and say what a guard has learned from them."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import Any

from skadvtext.cli._console import Notices, say
from skadvtext.cli._reading import Labels, Reading

_ESTIMATES = {
    "false_alarms": "False alarms: {} of the honest texts that the filter passes",
    "right_flags": "Flags that are right: {}",
    "let_through": "Bad text that the filter lets through: {} of all that it passes",
}
_MOST_NAMES_SHOWN = 30


def decisions_in(
    reading: Reading,
    paths: list[str],
    notices: Notices,
    labels: Labels | None = None,
    guard: Any = None,
) -> dict[str, Any]:
    """With the `labels` and the `guard` that give them meaning, a file may be a table of labels."""
    from skadvtext.io import latest

    if guard and paths and getattr(guard, "protect", None) is None:
        raise ValueError("Only a guard with --protect has decisions to review.")
    how = (labels.label_column, partial(labels.stops, guard)) if labels else ()
    return latest(one for path in paths for one in reading.decided(path, None, notices, *how))


def arguments_of_fit(
    reading: Reading,
    reviewed: list[str],
    missed: list[str],
    cleared: list[str],
    notices: Notices,
    *how: Any,
) -> dict[str, Any]:
    decisions = list(decisions_in(reading, reviewed, notices, *how).values())
    for kind, paths in (("missed", missed), ("cleared", cleared)):
        decisions += [one for path in paths for one in reading.decided(path, kind, notices)]
    if not (reviewed or missed or cleared):
        return {}
    known = [one for one in decisions if one.stop is not None]
    samples = defaultdict[str, dict[Any, bool]](dict)
    for one in (one for one in known if one.sample):
        # Where a file doesn't name its samples, each day's decisions are taken for one.
        samples[one.draw or (one.time or "")[:10]][one.text] = one.stop
    return {
        "reviewed": list(samples.values()),
        "missed": [one.text for one in known if one.stop and not one.sample],
        "cleared": [one.text for one in known if not (one.stop or one.sample)],
        "names": {one.text: one.names for one in known if one.names is not None},
    }


def say_what_was_learned(guard: Any, judged: dict[str, Any]) -> None:
    from skadvtext.guard import FEWEST_IN_A_SAMPLE

    n_sampled = sum(map(len, judged["reviewed"]))
    n_missed, n_cleared = len(judged["missed"]), len(judged["cleared"])
    say(
        f"It learned from a sample of {n_sampled} texts, and from {n_missed} more to stop and "
        f"{n_cleared} more to pass."
    )
    if names := guard.traffic_.names:
        more = len(names) - _MOST_NAMES_SHOWN
        say(
            f"They taught these names: {', '.join(names[:_MOST_NAMES_SHOWN])}"
            f"{f' and {more} more' * (more > 0)}. To drop one, change it beside its text in the "
            "report."
        )
    elif n_missed:
        say("The texts to stop have no name to teach, so only their like will be flagged.")
    if not guard.review_:
        say(
            f"The threshold is set as without a review: that needs {FEWEST_IN_A_SAMPLE} or more "
            "decisions on the report's sample of this very file."
        )
        return
    say(f"From {guard.review_.n_decisions} sampled texts of this file, with 90% intervals:")
    for name, (estimate, low, high, counted, of) in guard.review_estimates().dropna().iterrows():
        say("  " + _ESTIMATES[name].format(f"{estimate:.1%} ({low:.1%} to {high:.1%})"))
        if name == "right_flags":
            say(f"  Of the {of:,.0f} flags that were decided, {counted:,.0f} are right.")
