"""Fit the settings of the plan with `protect` on validation rows, one at a time, and print them.

It starts from the settings that ship, so it prints no step while those are the best nearby. The aim
is the share of evasions caught, less penalties on false alarms among misspelt texts, and on those
of other honest texts where they pass a limit.
"""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import wild_protocol
from field_protocol import disguised_spam, field_target, offensive_sets, passed, spam_sets
from harness import percent, run_tables
from real_spam import long_jobs

from skadvtext import TamperDetector
from skadvtext.detectors._tamper.protect_plan import ProtectPlan

#: Each setting, or an intent as its kind and place, with the size of a step.
STEPS = {
    ("typo", 0): 0.4, ("run_together", 0): 0.4, ("synonym", 0): 0.5, "per_swing": 0.5,
    "preference": 1.0, "resemblance_offset": 0.7, "per_margin": 0.15, "per_rarity": 0.2,
    "per_disguised_word": 0.1, "window_offset": 1.0, "per_window_margin": 0.4,
    "per_window_likeness": 0.5, "presumed_wrongly": 0.2, "per_usual_evidence": 0.25,
}  # fmt: skip
#: Any other set of bad texts has a weight of 1.
WEIGHTS = {"Padding": 0.3, "Misspelt, honest": -3.0}
#: The most of each honest set that may be flagged, and the weight of any more.
LIMITS = {
    "Everyday": 0.015, "Honest Yelp reviews": 0.025, "Gambling, honest": 0.008,
    "Gambling, stale filter, honest": 0.008, "Russian chat, honest": 0.035,
    "Chinese homophones, honest": 0.05,
}  # fmt: skip
OVER_A_LIMIT = -20.0
#: A few rows of the smaller sets. Smaller gains are noise.
LEAST_GAIN = 0.06


def stepped(settings, name, step):
    if isinstance(name, str):
        return replace(settings, **{name: round(getattr(settings, name) + step, 2)})
    kind, place = name
    intent = [round(one + step * (at == place), 2) for at, one in enumerate(settings.intents[kind])]
    return replace(settings, intents={**settings.intents, kind: tuple(intent)})


def validation_jobs(arguments):
    """Return each target, its texts to fit on, the guard's options, and its sets to measure on."""
    offensive, spam = (field_target(arguments.data, name) for name in ("offensive", "sms_spam"))
    tweets, attacks, honest = offensive_sets(arguments, offensive)
    ham, _, messages = spam_sets(arguments, "sms_spam")
    tricks = disguised_spam(spam, messages, ham)
    padded, others = tricks.pop("padding"), [text for texts in tricks.values() for text in texts]
    attacks |= {"Misspelt, honest": honest["with honest misspellings"]}
    jobs = [
        (offensive, tweets, {}, attacks | {"Everyday": honest["everyday text"]}),
        (spam, ham, {}, {"Made-up tricks": others[::4], "Padding": padded}),
    ]
    for (name, source), (target, fit_on, texts) in long_jobs(arguments).items():
        if source.endswith("raw") and name in ("Honest Yelp reviews", "Padded YouTube spam"):
            jobs.append((target, fit_on, {}, {name: texts[:400]}))
    for setting in wild_protocol.settings(arguments.data, True):
        target, test = setting.target(), setting.test
        good, bad = (passed(target, test.text[test.label == label].tolist()) for label in (0, 1))
        sets = {setting.name: bad, f"{setting.name}, honest": good}
        jobs.append((target, setting.traffic, setting.guard, sets))
    return jobs


def measure(settings, jobs):
    shares = {}
    with patch.object(ProtectPlan, "usual_settings", lambda has_scores: settings):
        for target, traffic, options, sets in jobs:
            guard = TamperDetector(target, protect=1, **{"fpr": 0.01, **options}).fit(traffic)
            shares |= {name: np.mean(guard.predict(texts)) for name, texts in sets.items()}
    worth = (
        OVER_A_LIMIT * max(0, share - LIMITS[name])
        if name in LIMITS
        else WEIGHTS.get(name, 1) * share
        for name, share in shares.items()
    )
    return sum(worth), shares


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
