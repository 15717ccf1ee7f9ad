"""How often a guard that an earlier release saved gives the verdict that it gave then."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common.data import tfidf_target
from benchmarks.common.field_protocol import (
    OPTIONS,
    disguised_spam,
    field_target,
    offensive_sets,
    spam_sets,
)
from benchmarks.common.harness import percent, run_tables
from benchmarks.common.released import at_release, saved_and_flagged
from benchmarks.common.site_protocol import all_sites
from benchmarks.programs.guard import logs
from skadvtext import load, make_attack_set

#: The release of each format.
COMMITS = {1: "3da6e25", 2: "e6ae766", 3: "4d9cf11", 4: "0a51824"}
GUARD = {"protect": 1, "fpr": 0.01}


def jobs(arguments):
    """Yield the first format that has such a guard, its target, options and texts to fit on.

    Then come the texts to compare on, by name.
    """
    sentiment, ((X, y), attacks) = tfidf_target(arguments.data, "sst2"), logs(arguments)
    reviews = attacks["pwws"].X[attacks["pwws"].y == 0].tolist()
    found = make_attack_set(sentiment, reviews, attack=["pwws", "deepwordbug"])
    sets = {"SST-2, clean": reviews, "SST-2, attacked": found.X[found.y == 1].tolist()}
    logged = attacks["deepwordbug"]
    sets["SST-2, DeepWordBug's log"] = logged.X[logged.y == 1].tolist()
    yield 1, sentiment, {"fpr": 0.05}, X[y == 0].tolist(), sets

    offensive, spam = (field_target(arguments.data, name) for name in ("offensive", "sms_spam"))
    tweets, evasions, honest = offensive_sets(arguments, offensive)
    sets = {"NoisyHate's evasions": evasions["NoisyHate"], "Tweets": honest["everyday text"]}
    yield 2, offensive, GUARD, tweets, sets
    clean, ham, messages = spam_sets(arguments, "sms_spam")
    tricks = [text for texts in disguised_spam(spam, messages, clean).values() for text in texts]
    yield 2, spam, GUARD, clean, {"SMS": ham + messages, "SMS under each trick": tricks}
    for site in all_sites(arguments.data, arguments.validation):
        yield 3, site.target(), site.guard, site.traffic, {site.name: site.test.text.tolist()}


def upgrade(arguments):
    warnings.simplefilter("ignore")
    for first, target, options, fit_on, sets in jobs(arguments):
        rows = {name: {"Texts": name, "Count": len(texts)} for name, texts in sets.items()}
        for version in range(first, len(COMMITS) + 1):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "guard.skadv")
                run = partial(at_release, saved_and_flagged, commit=COMMITS[version])
                then, guard = run(target, options, fit_on, sets, path), load(path, model=target)
            for name, texts in sets.items():
                now = guard.predict(texts)
                rows[name][f"Format {version}"] = percent(np.mean(now == then[name]))
                if arguments.validation:
                    print(name, version, "flagged", percent(then[name].mean()), percent(now.mean()))
        yield from rows.values()


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, upgrade=upgrade)
