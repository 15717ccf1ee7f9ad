"""How often a guard that an earlier release saved gives the verdict that it gave then."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from field_protocol import (
    OPTIONS,
    disguised_spam,
    field_target,
    noisyhate,
    offensive_sets,
    spam_sets,
)
from harness import percent, run_tables
from released import at_release, saved_and_flagged

from skadvtext import load
from skadvtext.exceptions import ReadingChangedWarning

#: The release of format 2.
COMMIT = "e6ae766"


def upgrade(arguments):
    offensive, spam = (field_target(arguments.data, name) for name in ("offensive", "sms_spam"))
    tweets, attacks, honest = offensive_sets(arguments, offensive)
    clean, ham, messages = spam_sets(arguments, "sms_spam")
    tricks = [text for texts in disguised_spam(spam, messages, clean).values() for text in texts]
    jobs = [
        (
            offensive,
            tweets,
            attacks | honest | {"All of NoisyHate": list(noisyhate(arguments).perturbed)},
        ),
        (spam, clean, {"SMS": ham + messages, "SMS under each trick": tricks}),
    ]
    warnings.simplefilter("ignore", ReadingChangedWarning)
    for target, fit_on, sets in jobs:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "guard.skadv")
            then = at_release(saved_and_flagged, target, fit_on, sets, path, commit=COMMIT)
            guard = load(path, model=target)
        for name, texts in sets.items():
            same = np.mean(guard.predict(texts) == then[name])
            yield {"Texts": name, "Count": len(texts), "Same verdict": percent(same)}


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, upgrade=upgrade)
