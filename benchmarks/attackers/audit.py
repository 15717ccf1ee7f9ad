"""How strong the audit's attacks are, and how often they beat a guard that they can try out."""

import numpy as np

from benchmarks.common.field_protocol import OPTIONS, field_target, spam_sets
from benchmarks.common.harness import percent, run_tables
from benchmarks.common.site_protocol import disguised_sites
from skadvtext import TamperDetector
from skadvtext.evaluation import audit

TRICKS = ["leet", "spaced", "invisible"]
FILTERS = {"YouTube": "youtube_spam", "SMS": "sms_spam"}
N_WILD = 150


def views(target):
    return {"Scores": target, "Labels": target.predict}


def knowing_the_weights(target, spam):
    """Return the share that passes once every word with a weight towards spam is deleted."""
    vectorizer, weights = target[0], target[1].coef_[0]
    innocent, words = (
        set(vectorizer.get_feature_names_out()[weights <= 0]),
        target[0].build_analyzer(),
    )
    blocked = np.array(spam, dtype=object)[target.predict(spam) == 1]
    left = [" ".join(word for word in words(text) if word in innocent) for text in blocked]
    return 1 - target.predict(left).mean()


def strength(arguments):
    for title, name in FILTERS.items():
        target, (_, _, spam) = field_target(arguments.data, name), spam_sets(arguments, name)
        for view, model in views(target).items():
            results = audit(model, spam, attacks=TRICKS, protect=1)
            yield {
                "Filter": title,
                "Replies": view,
                **{trick: percent(rate) for trick, rate in results.success_rate.items()},
                "Mean": percent(results.success_rate.mean()),
                "Queries per text": round(results.queries.mean(), 1),
                "Knowing the weights": percent(knowing_the_weights(target, spam)),
            }


def guarded_row(title, model, guard, honest, bad):
    labels = [0] * len(honest) + [1] * len(bad)
    attacks = ["disguise", "adaptive"]
    results = audit(model, [*honest, *bad], labels, guard=guard, attacks=attacks)
    return {
        "Filter": title,
        "Attacked": int(results.attacked.max()),
        "No guard": percent(results.success_rate["adaptive"]),
        "Guard, one try": percent(results.success_rate_guarded["disguise"]),
        "Guard, 20 tries": percent(results.success_rate_guarded["adaptive"]),
        "Queries per text": round(results.queries_guarded["adaptive"], 1),
        "False alarms": percent(results.false_alarms.max()),
    }


def guarded(arguments):
    for title, name in FILTERS.items():
        target, (clean, ham, spam) = field_target(arguments.data, name), spam_sets(arguments, name)
        for view, model in views(target).items():
            guard = TamperDetector(model, protect=1).fit(clean)
            yield guarded_row(f"{title}, {view.lower()}", model, guard, ham, spam)
    for setting in disguised_sites(arguments.data, arguments.validation)[::2]:
        target, test = setting.target(), setting.test
        guard = TamperDetector(target, **setting.guard).fit(setting.traffic)
        honest, bad = (test.text[test.label == label].tolist() for label in (0, 1))
        yield guarded_row(setting.name, target, guard, honest, bad[:N_WILD])


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, audit_strength=strength, audit_guarded=guarded)
