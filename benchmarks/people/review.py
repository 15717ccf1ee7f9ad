"""What one round of 100 decisions does for a guard. The traffic's labels stand for a moderator."""

import copy
import random
import warnings
from functools import cache

import numpy as np

from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import percent, run_tables
from benchmarks.people.sites import caught_at, each_site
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
def reviewed(data, validation, n_wrong):
    """Return each site with its groups of test texts, and for each draw the guard and its flags."""
    found = []
    for site, target, guard, *groups in each_site(data, validation):
        runs = []
        for draw in range(N_DRAWS):
            decided = decisions(site, guard, draw, n_wrong)
            again = TamperDetector(target, **site.guard).fit(site.traffic, reviewed=decided)
            runs.append((again, again.predict(site.test.text) == 1))
        found.append((site, guard.predict(site.test.text) == 1, groups, runs))
    return found


def one_round(arguments):
    right, slipping = (reviewed(arguments.data, arguments.validation, n) for n in (0, N_WRONG))
    for (site, before, groups, runs), (*_, with_slips) in zip(right, slipping, strict=True):
        row = {"Site": site.name, "fpr": 100 * site.fpr}
        flags = {
            "no review": [before],
            "reviewed": [one for _, one in runs],
            f"{N_WRONG} wrong": [one for _, one in with_slips],
        }
        for measure, group, digits in zip(("False alarms", "Caught"), groups, (2, 1), strict=True):
            for name, some in flags.items() if group.any() else ():
                row[f"{measure}, {name}"] = round(100 * np.mean([f[group] for f in some]), digits)
        yield row


def intervals(arguments):
    covered = {}
    for site, _, (is_honest, is_missed), runs in reviewed(arguments.data, arguments.validation, 0):
        for guard, flags in runs if site.name not in NOT_AT_RANDOM else ():
            values = {
                "false_alarms": flags[is_honest].mean(),
                "right_flags": is_missed[flags].mean(),
                "let_through": is_missed[is_honest | is_missed].mean(),
            }
            for name, (_, low, high) in guard.review_estimates().iterrows():
                if not np.isnan(values[name]):
                    covered.setdefault(name, []).append((low <= values[name] <= high, high - low))
    for name, own in covered.items():
        share, width = np.mean(own, axis=0)
        yield {
            "Figure": name,
            "Draws": len(own),
            "Covered": percent(share),
            "Width": percent(width),
        }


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
