"""What the guard costs on the default model, what it keeps on labels alone, and natural words."""

import time

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common.data import attack_log, corpus, evasion, reference_rows, saved_attacks
from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import (
    in_new_process,
    percent,
    queries_per_text,
    recorded,
    run_tables,
)
from benchmarks.common.targets import load_target
from benchmarks.programs.field import LOGGED, both_val_logs
from skadvtext import MSPDetector, TamperDetector
from skadvtext.models import HardLabelAdapter
from skadvtext.repair import NeighborRepairer

#: Enough test originals for a hundred successes of each attack.
NATURAL = {"kuleshov": 330, "faster_alzantot": 260, "bae": 300}
_HALF_OF_VALIDATION = 150


def logs(arguments):
    """Return (texts, y) to fit on, and the sets to measure on."""
    if not arguments.validation:
        sets = {name: reference_rows(arguments.data, name) for name in LOGGED}
        return both_val_logs(arguments.data), sets
    val = {name: attack_log(arguments.data, name, "val") for name in LOGGED}
    first, second = (log.subset(log.groups < _HALF_OF_VALIDATION) for log in val.values())
    fit_on = (
        np.append(first.X, second.X[second.y == 1]),
        np.append(first.y, second.y[second.y == 1]),
    )
    return fit_on, {
        name: log.subset(log.groups >= _HALF_OF_VALIDATION) for name, log in val.items()
    }


def default_model(arguments):
    model, ((X, y), sets) = recorded(arguments), logs(arguments)
    clean, attacked = (sets["pwws"].X[sets["pwws"].y == flag] for flag in (0, 1))
    settings = [
        ("scores", "clean text", True),
        ("scores", "logs", True),
        ("scores", "clean text", False),
        ("labels", "clean text", True),
        ("labels", "clean text", False),
    ]
    for gives, fitted_on, early_stop in settings:
        target = model if gives == "scores" else HardLabelAdapter(model)
        detector = TamperDetector(target, fpr=0.05, early_stop=early_stop)
        detector.fit(*((X, y) if fitted_on == "logs" else (X[y == 0],)))
        alarms, queries = queries_per_text(model, detector.predict, clean)
        row = {"Target gives": gives, "Fitted on": fitted_on, "early_stop": early_stop}
        for name, one in sets.items():
            row[f"AUROC, {name}"] = percent(roc_auc_score(one.y, detector.decision_function(one.X)))
        yield row | {
            "PWWS caught": percent(detector.predict(attacked).mean()),
            "False alarms": percent(alarms.mean()),
            "Queries per clean text": round(queries, 1),
        }


def seconds_bare_and_guarded(detector, texts):
    detector.predict(["Lod the wieghts, and the tabels.", "A tiresome, rattling plot."] * 4)
    seconds = []
    for method in (detector.model_.predict, detector.predict):
        detector.model_.clear_cache()
        start = time.process_time()
        method(texts)
        seconds.append(time.process_time() - start)
    return seconds


def default_model_time(arguments):
    (X, y), sets = logs(arguments)
    detector = TamperDetector(recorded(arguments), fpr=0.05).fit(X[y == 0])
    clean = sets["pwws"].X[sets["pwws"].y == 0]
    bare, guarded = in_new_process(seconds_bare_and_guarded, detector, clean)
    yield {"Clean texts": len(clean), "Times the bare target's time": round(guarded / bare, 1)}


def aurocs(detectors, clean, attacked):
    y = np.repeat([0, 1], [len(clean), len(attacked)])
    return {"Attacks": len(attacked)} | {
        name: percent(roc_auc_score(y, detector.adversarial_score([*clean, *attacked])))
        for name, detector in detectors.items()
    }


def fitted_detectors(model, clean):
    detectors = {
        "MSP": MSPDetector(model),
        "TamperDetector": TamperDetector(model),
        "With NeighborRepairer": TamperDetector(model, repairers=["auto", NeighborRepairer()]),
    }
    return {name: detector.fit(clean) for name, detector in detectors.items()}


def natural(arguments):
    dev, test = (corpus(arguments.data, "sst2", split) for split in ("dev", "test"))
    model = load_target(arguments, "cnn", "sst2")
    detectors = fitted_detectors(recorded(arguments, model, "cnn"), dev.text[:300])
    for name, n_originals in NATURAL.items():
        frame, split = (
            (dev[300:380], "val") if arguments.validation else (test[:n_originals], "test")
        )
        options = {"attack": name, "max_queries": 2000}
        found = saved_attacks(arguments.cache, f"cnn-sst2-{name}-{split}", model, frame, **options)
        yield {"Attack": name, **aurocs(detectors, frame.text, found.X[found.y == 1])}


def by_people(arguments):
    model, (X, y) = recorded(arguments), both_val_logs(arguments.data)
    detectors = fitted_detectors(model, X[y == 0])
    for name in ("human_substitutions", "advglue_sst2"):
        rows = evasion(arguments.data, name).query("clean != ''")
        fools = model.predict(rows.clean) != model.predict(rows.perturbed)
        yield {"Set": name, **aurocs(detectors, rows.clean.unique(), rows.perturbed[fools])}


if __name__ == "__main__":
    run_tables(
        __doc__,
        OPTIONS,
        guard=default_model,
        guard_time=default_model_time,
        natural=natural,
        by_people=by_people,
    )
