"""What gets past a guard that was fitted on a site's raw traffic: by one trick, and in 20 tries."""

import warnings

import pandas as pd

from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import percent, run_tables
from benchmarks.common.site_protocol import all_sites
from benchmarks.people.sites import fitted
from skadvtext.attacks import DISGUISE_NAMES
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


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, retries=retries)
