"""Fit the settings of the plan with `protect` on validation rows, one at a time, and print them.

It starts from the settings that ship, so it prints no step while those are the best nearby. The aim
is the share of evasions caught, less a penalty on false alarms among misspelt texts.
"""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from field_protocol import disguised_spam, field_target, offensive_sets, spam_sets
from harness import percent, run_tables

from skadvtext import TamperDetector
from skadvtext.detectors._tamper.protect_plan import ProtectPlan

#: Each setting, or an intent as its kind and place, with the size of a step.
STEPS = {
    ("typo", 0): 0.4, ("typo", 1): 1, ("padding", 0): 0.4, ("slip", 0): 0.5, ("synonym", 0): 0.5,
    ("run_together", 0): 0.4, "min_plausibility": 1.0, "per_swing": 0.5, "block_softness": 0.1,
    "rivals_within": 1.0, "tempering": 0.1,
}  # fmt: skip
WEIGHTS = {"NoisyHate": 1.0, "Made-up tricks": 1.0, "Padding": 0.3, "Misspelt, honest": -3.0}
#: Two of NoisyHate's rows. Smaller gains are noise.
LEAST_GAIN = 0.015


def stepped(settings, name, step):
    if isinstance(name, str):
        return replace(settings, **{name: round(getattr(settings, name) + step, 2)})
    kind, place = name
    intent = [round(one + step * (at == place), 2) for at, one in enumerate(settings.intents[kind])]
    return replace(settings, intents={**settings.intents, kind: tuple(intent)})


def validation_jobs(arguments):
    """Return each target, its clean texts to fit on, and its sets to measure on."""
    offensive, spam = (field_target(arguments.data, name) for name in ("offensive", "sms_spam"))
    tweets, attacks, honest = offensive_sets(arguments, offensive)
    ham, _, messages = spam_sets(arguments, "sms_spam")
    tricks = disguised_spam(spam, messages, ham)
    padded, others = tricks.pop("padding"), [text for texts in tricks.values() for text in texts]
    return [
        (offensive, tweets, attacks | {"Misspelt, honest": honest["with honest misspellings"]}),
        (spam, ham, {"Made-up tricks": others[::2], "Padding": padded}),
    ]


def measure(settings, jobs):
    shares = {}
    with patch.object(ProtectPlan, "usual_settings", lambda has_scores: settings):
        for target, clean, sets in jobs:
            guard = TamperDetector(target, protect=1, fpr=0.01).fit(clean)
            shares |= {name: np.mean(guard.predict(texts)) for name, texts in sets.items()}
    return sum(WEIGHTS[name] * share for name, share in shares.items()), shares


def fit_settings(arguments):
    arguments.validation = True
    jobs, settings = validation_jobs(arguments), ProtectPlan.usual_settings(has_scores=True)
    best, shares = measure(settings, jobs)
    for name, size in STEPS.items():
        for step in (size, -size):
            start = settings
            while (trial := measure(stepped(settings, name, step), jobs))[0] >= best + LEAST_GAIN:
                settings, (best, shares) = stepped(settings, name, step), trial
                print(name, f"{step:+}", round(best, 3), flush=True)
            if settings is not start:
                break
    print(settings)
    return [{"Validation set": name, "%": percent(share)} for name, share in shares.items()]


if __name__ == "__main__":
    run_tables(__doc__, fit_settings=fit_settings)
