"""Say why CheckHARD's F1 is under its paper's, by taking one difference away at a time.

This is a diagnosis, not a result: every step after the first works on the test rows.
"""

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold

from benchmarks.common import plan
from benchmarks.common.bench import Bench
from benchmarks.common.harness import finished_rows, percent, resumable, run_tables

TOLERANCE = 3  # points of F1
#: The paper's clean accuracies, from its Table 4.
ACCURACY = {
    "sst2": {"cnn": 81.9, "lstm": 83.5, "bert": 93.3, "roberta": 95.3},
    "imdb": {"cnn": 86.1, "lstm": 87.9, "roberta": 95.1},
}
#: The paper's accuracies under attack with no defence, from its Tables 2 and 4.
UNDER_ATTACK = {
    ("sst2", "cnn"): {
        **{"pwws": 4.5, "deepwordbug": 6.0, "pruthi": 48.4, "textbugger": 15.4, "bae": 25.3},
        **{"textfooler": 1.0, "kuleshov": 29.5, "faster_alzantot": 23.0, "iga": 3.7, "pso": 2.7},
    },
    ("sst2", "lstm"): {"pwws": 4.7},
    ("sst2", "bert"): {"pwws": 13.6},
    ("sst2", "roberta"): {"pwws": 15.0},
    ("imdb", "cnn"): {"pwws": 0.0},
    ("imdb", "lstm"): {"pwws": 0.0},
}


def cross_validated_f1(scores, test, weights):
    """Return the weighted F1 when each fifth of the originals has the others' best threshold."""
    flags = np.zeros(len(scores), dtype=bool)
    for fit, held_out in GroupKFold(5).split(scores, groups=test.groups):
        levels = np.unique(scores[fit])
        thresholds = (levels[:-1] + levels[1:]) / 2
        f1 = [
            f1_score(test.y[fit], scores[fit] > t, sample_weight=weights[fit]) for t in thresholds
        ]
        flags[held_out] = scores[held_out] > thresholds[np.argmax(f1)]
    return percent(f1_score(test.y, flags, sample_weight=weights))


def weights_for(test, accuracies, attacks_per_original):
    """Weigh the originals until each (model, accuracy) holds. An attack goes with its original."""
    originals = test.subset(test.y == 0)
    weights = np.ones(len(originals))
    right = [model.predict(originals.X) == originals.task_labels for model, _ in accuracies]
    for _ in range(100):  # iterative proportional fitting
        for rows, (_, accuracy) in zip(right, accuracies, strict=True):
            weights[rows] *= accuracy / 100 / weights[rows].sum()
            weights[~rows] *= (1 - accuracy / 100) / weights[~rows].sum()
    by_group = dict(zip(originals.groups, weights, strict=True))
    weights = np.array([by_group[group] for group in test.groups])
    weights[test.y == 1] *= attacks_per_original / weights[test.y == 1].sum()
    return weights


def papers_support(cell):
    """Return the support that ours stands for, or None where its accuracy isn't published."""
    if cell.target == "roberta":
        return None
    return "roberta" if cell.data == "imdb" else cell.options["support_models"][-1]


def steps(bench, cell):
    test, scores = bench.attacks(cell)[1], bench.checkhard_scores(cell)
    published = ACCURACY[cell.data]
    accuracies = [(bench.target(cell.target, cell.data), published[cell.target])]
    success = (published[cell.target] - UNDER_ATTACK[cell.data, cell.target][cell.attack]) / 100
    row = {
        "More rows for the threshold": cross_validated_f1(scores, test, np.ones(len(test))),
        "Paper's mix": cross_validated_f1(scores, test, weights_for(test, accuracies, success)),
        "Paper's support": None,
    }
    if "support_models" in cell.options and (support := papers_support(cell)):
        ours = bench.target(cell.options["support_models"][-1], cell.data)
        weights = weights_for(test, [*accuracies, (ours, published[support])], success)
        row["Paper's support"] = cross_validated_f1(scores, test, weights)
    return row


@resumable
def gap(arguments):
    bench, records = Bench(arguments), finished_rows("experiments")
    for cell, (paper, *_) in [*plan.TEN_ATTACKS, *plan.ABLATIONS, *plan.TARGETS, *plan.COST]:
        if cell.detector != "CheckHard" or paper is None or cell.name not in records:
            continue
        measured = percent(records[cell.name]["all"]["f1"][0])
        if paper - measured > TOLERANCE and cell.name not in finished_rows("gap"):
            where = {"Target": f"{cell.data} {cell.target}", "Attack": cell.attack}
            figures = {"Measured": measured, **steps(bench, cell), "Paper": paper}
            yield {"name": cell.name, "row": {**where, "Detector": cell.label, **figures}}


if __name__ == "__main__":
    run_tables(__doc__, gap=gap)
