"""The published detectors on attacks against the default model, and three on other tasks.

Each is fitted once, on the PWWS and DeepWordBug validation logs together.
"""

import time

import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

import skadvtext
from benchmarks.common.data import (
    N_REFERENCE_ORIGINALS,
    attack_log,
    corpus,
    reference_rows,
    saved_attacks,
    tfidf_target,
)
from benchmarks.common.harness import (
    in_new_process,
    percent,
    queries_per_text,
    recorded,
    run_tables,
)
from skadvtext import CheckHardDetector, MSPDetector, TamperDetector
from skadvtext.models import as_model

LOGGED = ("pwws", "deepwordbug")
TIMED_EVERY = 11
# AUROC needs no threshold, and giving one spares the queries that would choose it.
DETECTORS = {
    "Tamper": TamperDetector(),
    "CheckHARD": CheckHardDetector(lambda_adv=0.38),
    "MSP": MSPDetector(),
    "DOCTOR": skadvtext.DoctorDetector(),
    "FGWS": skadvtext.FGWSDetector(),
    "RS&V": skadvtext.RSVDetector(threshold=0.5),
    "WDR": skadvtext.WDRDetector(),
    "ADDMU, 20 copies, no dropout": skadvtext.ADDMUDetector(n_copies=20, model_uncertainty=False),
    "Mahalanobis": skadvtext.MahalanobisDetector(features="head"),
    "MLE": skadvtext.MLEDetector(),
    "RDE": skadvtext.RDEDetector(),
    "TRUSTED": skadvtext.TrustedDetector(),
}


def both_val_logs(data):
    """Return the originals once, then both logs' attacks: (texts, y)."""
    first, second = (attack_log(data, attack, "val") for attack in LOGGED)
    return np.append(first.X, second.X[second.y == 1]), np.append(first.y, second.y[second.y == 1])


def test_sets(arguments, model):
    sets = {attack: reference_rows(arguments.data, attack) for attack in LOGGED}
    frame = corpus(arguments.data, "sst2", "test")[:N_REFERENCE_ORIGINALS]
    confident = saved_attacks(arguments.cache, "default-p99", model, frame, min_confidence=0.99)
    return {"PWWS": sets["pwws"], "DeepWordBug": sets["deepwordbug"], "PWWS to 0.99": confident}


def aurocs(detector, sets):
    return {
        name: percent(roc_auc_score(one.y, detector.adversarial_score(one.X)))
        for name, one in sets.items()
    }


def fitted_detectors(arguments):
    model, val = recorded(arguments), both_val_logs(arguments.data)
    for name, detector in DETECTORS.items():
        if name != "Tamper":  # guard.py measures it on the same rows
            yield name, clone(detector).set_params(model=model).fit(*val)


def accuracy(arguments):
    sets = test_sets(arguments, recorded(arguments))
    for name, detector in fitted_detectors(arguments):
        _, queries = queries_per_text(detector.model_, detector.decision_function, sets["PWWS"].X)
        yield {"Detector": name, **aurocs(detector, sets), "Queries per text": round(queries, 1)}


def seconds_a_text(detector, texts):
    detector.predict(["Lod the wieghts, and the tabels."])
    start = time.perf_counter()
    detector.decision_function(texts)
    return (time.perf_counter() - start) / len(texts)


def wall_time(arguments):
    texts = reference_rows(arguments.data).X[::TIMED_EVERY]
    seconds = {
        name: in_new_process(seconds_a_text, detector, texts)
        for name, detector in fitted_detectors(arguments)
    }
    for name, taken in seconds.items():
        share = round(taken / seconds["CheckHARD"], 2)
        yield {"Detector": name, "Seconds per text": round(taken, 3), "Share of CheckHARD's": share}


def other_tasks(arguments):
    for data_set in ("ag_news", "imdb"):
        model = as_model(tfidf_target(arguments.data, data_set))
        frame = corpus(arguments.data, data_set, "test").sample(frac=1, random_state=0)
        key = f"tfidf-{data_set}"
        val = saved_attacks(arguments.cache, f"{key}-val", model, frame[:60], attack=LOGGED)
        sets = {
            name: saved_attacks(
                arguments.cache, f"{key}-{name}", model, frame[100:200], attack=name
            )
            for name in LOGGED
        }
        for name in ("Tamper", "FGWS", "MSP"):
            detector = clone(DETECTORS[name]).set_params(model=model).fit(val.X, val.y)
            _, queries = queries_per_text(model, detector.decision_function, sets["pwws"].X)
            row = {"Data": data_set, "Detector": name, **aurocs(detector, sets)}
            yield row | {"Queries per text": round(queries, 1)}


if __name__ == "__main__":
    run_tables(
        __doc__,
        field=accuracy,
        field_time=wall_time,
        tamper_other_tasks=other_tasks,
    )
