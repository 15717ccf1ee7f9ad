"""Accuracy of CheckHARD and the one-query detectors on PWWS attacks against the default model.

Everything is fitted on the validation log and measured on the reference rows.
"""

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.common.data import attack_log, read_tsv, reference_rows
from benchmarks.common.harness import percent, recorded, run_tables
from skadvtext import (
    CheckHardDetector,
    DoctorDetector,
    MahalanobisDetector,
    MSPDetector,
    PredictionCorrector,
    make_attack_set,
)


def detection(name, detector, val, test):
    detector.fit(val.X, val.y)
    yield f"{name}: AUROC", percent(roc_auc_score(test.y, detector.decision_function(test.X)))
    yield f"{name}: F1", percent(f1_score(test.y, detector.predict(test.X)))


def checkhard(data, model, val, test):
    detector = CheckHardDetector(model)
    yield from detection("CheckHARD", detector, val, test)
    yield "CheckHARD: lambda_adv chosen", round(detector.threshold_, 3)
    reference = read_tsv(data / "attacks" / "checkhard_reference_scores.tsv")
    equal = np.isclose(detector.adversarial_score(reference.text), reference.score)
    yield "CheckHARD: scores equal to the authors', % of rows", percent(equal.mean())
    attacks = test.subset(test.y == 1)
    for k in (1, 3):
        pairs = zip(detector.suggest(attacks.X, k), attacks.perturbed_spans, strict=True)
        hits = [
            any(word.start < end and start < word.end for word in words for start, end in spans)
            for words, spans in pairs
        ]
        yield f"CheckHARD: a changed word in the top {k}, %", percent(np.mean(hits))


def correction(arguments):
    model = recorded(arguments)
    val, test = attack_log(arguments.data, "pwws", "val"), reference_rows(arguments.data)
    was_right = model.predict(test.X) == test.task_labels
    for name, limit in {
        "No correction": 0,
        "The default": "auto",
        "max_clean_loss=None": None,
    }.items():
        right = was_right
        if limit != 0:
            corrector = PredictionCorrector(CheckHardDetector(model), max_clean_loss=limit)
            right = corrector.fit(val.X, val.task_labels).predict(test.X) == test.task_labels
        yield {
            "Corrector": name,
            "Accuracy, attacked": percent(right[test.y == 1].mean()),
            "Accuracy, clean": percent(right[test.y == 0].mean()),
            "Right answers spoiled": percent(np.mean(~right[was_right])),
        }


def own_attack(model, test):
    logged = test.subset((test.groups < 100) & (test.y == 0))
    ours = make_attack_set(model, logged.X, logged.task_labels, attack="pwws")
    yield "pwws success on the first 100: ours", percent(ours.success_rate)
    yield "pwws success on the first 100: TextAttack", percent(logged.success_rate)


def accuracy(arguments):
    model = recorded(arguments)
    val, test = attack_log(arguments.data, "pwws", "val"), reference_rows(arguments.data)
    as_published = MahalanobisDetector(model, features="logits", covariance="empirical")
    figures = [
        *checkhard(arguments.data, model, val, test),
        *detection("MSP", MSPDetector(model), val, test),
        *detection("DOCTOR", DoctorDetector(model), val, test),
        *detection("Mahalanobis, logits", as_published, val, test),
        *detection("Mahalanobis, head", MahalanobisDetector(features="head"), val, test),
        *own_attack(model, test),
    ]
    return [{"Measure": name, "Value": value} for name, value in figures]


if __name__ == "__main__":
    run_tables(__doc__, accuracy=accuracy, correction=correction)
