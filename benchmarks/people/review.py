"""What one round of 100 decisions does for a guard. The traffic's labels stand for a moderator."""

import copy
import random
import warnings
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import percent, run_tables
from benchmarks.common.site_protocol import all_sites
from benchmarks.people.sites import caught_at, each_site, fitted
from skadvtext import TamperDetector

warnings.simplefilter("ignore")

N_DRAWS, N_WRONG = 5, 5
#: Their test rows are of a later time, or have disguises that their traffic lacks.
NOT_AT_RANDOM = ("Mail", "Game chat", "Russian chat", "Chinese homophones")


def truths_of(site):
    return dict(zip(site.traffic, map(bool, site.week.label), strict=True))


def decisions(site, guard, draw, n_wrong):
    rng, truths, drawing = random.Random(draw), truths_of(site), copy.copy(guard)
    drawing.seed_ = draw
    sample = drawing.sample_for_review(site.traffic)
    wrong = rng.sample(sample, n_wrong)
    return {text: truths[text] != (text in wrong) for text in sample}


@cache
def reviewed(data, validation, at, n_wrong):
    """Return, for each draw, a site's guard after the review and its flags on the test rows."""
    site, target, guard, *_ = fitted(data, validation, at)
    samples = (decisions(site, guard, draw, n_wrong) for draw in range(N_DRAWS))
    guards = [
        TamperDetector(target, **site.guard).fit(site.traffic, reviewed=one) for one in samples
    ]
    return [(one, one.predict(site.test.text) == 1) for one in guards]


def one_round(arguments):
    for at, (site, _, _, *groups) in enumerate(each_site(arguments.data, arguments.validation)):
        runs, with_slips = (
            reviewed(arguments.data, arguments.validation, at, n) for n in (0, N_WRONG)
        )
        row = {"Site": site.name, "fpr": 100 * site.fpr}
        flags = {
            "reviewed": [one for _, one in runs],
            f"{N_WRONG} wrong": [one for _, one in with_slips],
        }
        for measure, group, digits in zip(("False alarms", "Caught"), groups, (2, 1), strict=True):
            for name, some in flags.items() if group.any() else ():
                row[f"{measure}, {name}"] = round(100 * np.mean([f[group] for f in some]), digits)
        yield row


def intervals(arguments):
    rows = []
    for at, site in enumerate(all_sites(arguments.data, arguments.validation)):
        if site.name in NOT_AT_RANDOM:
            continue
        *_, is_honest, is_missed = fitted(arguments.data, arguments.validation, at)
        covered = []
        for guard, flags in reviewed(arguments.data, arguments.validation, at, 0):
            found, let_through = guard.review_estimates(), is_missed[is_honest | is_missed].mean()
            values = pd.Series(
                [flags[is_honest].mean(), is_missed[flags].mean(), let_through], found.index
            )
            covered.append(values.between(found.low, found.high))
        rows.append({"Site": site.name, **pd.DataFrame(covered).mean().map(percent)})
    return [*rows, {"Site": "All", **pd.DataFrame(rows).mean(numeric_only=True).round(1)}]


def every_miss(arguments):
    for site, target, guard, *groups in each_site(arguments.data, arguments.validation):
        texts = [text for text, is_bad in truths_of(site).items() if is_bad]
        missed = [text for text, own in zip(texts, target.predict(texts), strict=True) if not own]
        taught = TamperDetector(target, **site.guard).fit(site.traffic, missed=missed)
        row = {"Site": site.name, "Given": len(missed), "Names": len(taught.traffic_.names)}
        before, after = (one.adversarial_score(site.test.text) for one in (guard, taught))
        row["False alarms"] = round(100 * np.mean(after[groups[0]] > taught.threshold_), 2)
        for name, scores in {"before": before, "after": after}.items() if groups[1].any() else ():
            row[f"Caught at fpr, {name}"] = percent(caught_at(site.fpr, scores, *groups))
        yield row


if __name__ == "__main__":
    run_tables(
        __doc__, OPTIONS, review=one_round, review_intervals=intervals, review_misses=every_miss
    )
