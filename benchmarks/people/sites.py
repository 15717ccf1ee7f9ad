"""The guard on ten real sites: its false alarms, its catches beside two alternatives, its time."""

import gc
import warnings
from functools import cache

import numpy as np

from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import in_new_process, percent, run_tables
from benchmarks.common.site_protocol import all_sites
from benchmarks.people.evasion import cpu_time
from skadvtext import TamperDetector
from skadvtext.evaluation._self_training import self_trained_scores

warnings.simplefilter("ignore")  # the tables show what the guard warns of


def caught_at(fpr, scores, is_honest, is_missed):
    """Return the share of the misses that score above all but `fpr` of the honest texts."""
    honest = np.sort(scores[is_honest])[::-1]
    return np.mean(scores[is_missed] > honest[int(fpr * len(honest))])


@cache
def fitted(data, validation, at):
    """Return a site, its target and guard, and which passed test texts are honest, and bad."""
    site = all_sites(data, validation)[at]
    target, is_bad = site.target(), site.test.label.to_numpy() == 1
    passes = target.predict(site.test.text) == 0
    guard = TamperDetector(target, **site.guard).fit(site.traffic)
    return site, target, guard, passes & ~is_bad, passes & is_bad


def each_site(data, validation):
    return [fitted(data, validation, at) for at in range(len(all_sites(data, validation)))]


def at_own_threshold(arguments):
    for site, _, guard, is_honest, is_missed in each_site(arguments.data, arguments.validation):
        findings, n_bad = guard.examine(site.test.text), site.test.label.sum()
        flagged = np.array([one.flagged for one in findings])
        blocked = np.array([one.action == "block" for one in findings])
        yield {
            "Site": site.name,
            "Honest texts passed": int(is_honest.sum()),
            "fpr": 100 * site.fpr,
            "False alarms": round(100 * flagged[is_honest].mean(), 2),
            "Honest and blocked": round(100 * blocked[is_honest].mean(), 2),
            "Misses caught": percent(flagged[is_missed].mean()) if is_missed.any() else None,
            "Bad texts": int(n_bad),
            "Stopped by the filter": percent(1 - is_missed.sum() / n_bad),
            "With the guard": percent(1 - np.sum(is_missed & ~flagged) / n_bad),
        }


def at_equal_false_alarms(arguments):
    for site, target, guard, *groups in each_site(arguments.data, arguments.validation):
        texts, is_blocked = site.test.text.tolist(), target.predict(site.traffic) == 1
        scores = {
            "Lower threshold": target.decision_function(texts),
            "Self-training": self_trained_scores(site.traffic, is_blocked, texts, site.language),
            "Guard": guard.adversarial_score(texts),
        }
        if n_missed := int(groups[1].sum()):
            shares = {name: caught_at(site.fpr, one, *groups) for name, one in scores.items()}
            yield {"Site": site.name, "Misses": n_missed} | {
                name: percent(share) for name, share in shares.items()
            }


def without_each_signal(arguments):
    """This table is for choosing, so it is always of validation rows."""
    losses = {}
    for site, _, guard, *groups in each_site(arguments.data, True):
        parts = guard.explain(site.test.text)
        for name in guard.signals_ if groups[1].any() else ():
            whole, rest = (one.sum(axis=1).to_numpy() for one in (parts, parts.drop(columns=name)))
            loss = caught_at(site.fpr, whole, *groups) - caught_at(site.fpr, rest, *groups)
            losses.setdefault(name, []).append(loss)
    for name, own in losses.items():
        with_one_left_out = (np.sum(own) - np.array(own)) / (len(own) - 1)
        if np.any(own):
            yield {
                "Signal": name,
                "Points lost without it, mean": percent(np.mean(own)),
                "Least, with one site left out": percent(with_one_left_out.min()),
                "Most": percent(with_one_left_out.max()),
            }


def measure_time(data, validation, at):
    site, target, guard, *_ = fitted(data, validation, at)
    texts, before = site.test.text.tolist(), guard.model_.n_queries_
    gc.collect()  # what fit left behind is no cost of these texts
    bare = [cpu_time(target.predict, texts)[0] for _ in range(3)]
    seconds, _ = cpu_time(guard.predict, texts)
    bare += [cpu_time(target.predict, texts)[0] for _ in range(2)]
    return (guard.model_.n_queries_ - before) / len(texts), seconds / np.median(bare)


def times(arguments):
    """Each run is a first pass, in a new process that has only fitted the guard."""
    ratios = []
    for at, site in enumerate(all_sites(arguments.data, arguments.validation)):
        queries, ratio = in_new_process(measure_time, arguments.data, arguments.validation, at)
        ratios.append(ratio)
        yield {"Site": site.name, "Queries": round(queries, 2), "Times the CPU time": round(ratio)}
    yield {"Site": "Median", "Times the CPU time": round(np.median(ratios))}


if __name__ == "__main__":
    run_tables(
        __doc__,
        OPTIONS,
        sites=at_own_threshold,
        sites_caught=at_equal_false_alarms,
        sites_signals=without_each_signal,
        sites_time=times,
    )
