"""What gets past a guard that was fitted on a site's raw traffic: by one trick, and in 20 tries."""

import warnings
from collections import defaultdict

import numpy as np
import pandas as pd

from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import percent, run_tables
from benchmarks.common.site_protocol import all_sites
from benchmarks.people.sites import fitted
from skadvtext import ProbeMonitor, make_attack_set
from skadvtext.attacks import DISGUISE_NAMES
from skadvtext.attacks._adaptive import N_TRIES, AdaptiveDisguise
from skadvtext.evaluation import audit

warnings.simplefilter("ignore")

SITES = ("Gambling", "Game chat", "Mail", "Portuguese tweets", "Smishing", "YouTube")
N_TEXTS, LONGEST, N_HONEST = 60, 600, 200


def victims_and_honest(site, target):
    """Return the first short bad texts that the filter blocks, and honest ones to pad with."""
    rows = site.test.assign(given=target.predict(site.test.text))
    bad = rows[(rows.label == 1) & (rows.given == 1) & (rows.text.str.len() < LONGEST)]
    honest = rows[(rows.label == 0) & (rows.given == 0)]
    return bad.text[:N_TEXTS].tolist(), honest.text[:N_HONEST].tolist()


def retries(arguments):
    names = [site.name for site in all_sites(arguments.data, arguments.validation)]
    found = {}
    for name in SITES:
        site, target, guard, *_ = fitted(arguments.data, arguments.validation, names.index(name))
        bad, honest = victims_and_honest(site, target)
        found[name] = audit(target, bad + honest, guard=guard, attacks=list(DISGUISE_NAMES))
    tables = pd.concat(found)
    for attack in DISGUISE_NAMES:
        own = tables.xs(attack, level="attack")
        yield {
            "Attack": attack,
            "With no guard, mean": percent(own.success_rate.mean()),
            "With the guard, mean": percent(own.success_rate_guarded.mean()),
            "And readable, mean": percent(own.success_rate_readable.mean()),
            **own.success_rate_guarded.map(percent),
        }


def with_strikes(arguments):
    """Each stopped try is a strike, so with `--strikes n` a sender has n tries that can pass."""
    names = [site.name for site in all_sites(arguments.data, arguments.validation)]
    through, held = defaultdict(list), defaultdict(list)
    for name in SITES:
        site, target, guard, *_ = fitted(arguments.data, arguments.validation, names.index(name))
        bad, honest = victims_and_honest(site, target)
        actions = [one.action for one in guard.examine(site.test.text[site.test.label == 0])]
        for n in (None, 1, 2, 3):
            attack = AdaptiveDisguise(filler=honest, n_tries=n or N_TRIES)
            through[n].append(
                make_attack_set(guard, bad, attack=attack, max_queries=500).success_rate
            )
            held[n].append(share_held(actions, n or np.inf))
    for n in through:
        yield {
            "--strikes": n or "off",
            "Gets through in 20 tries, mean": percent(np.mean(through[n])),
            "On the worst site": percent(max(through[n])),
            "Honest texts held after one false alarm, mean": percent(np.mean(held[n])),
            "On the site with the most": percent(max(held[n])),
        }


def share_held(actions, n_strikes):
    """Each honest sender has one false alarm, and then sends ten texts within the hour."""
    senders, passes = np.arange(len(actions)) // 10, np.array(actions) == "pass"
    monitor = ProbeMonitor()
    monitor.count_strikes(np.unique(senders), np.ones(senders[-1] + 1))
    return np.mean(monitor.count_strikes(senders, ~passes)[passes] >= n_strikes)


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, retries=retries, strikes=with_strikes)
