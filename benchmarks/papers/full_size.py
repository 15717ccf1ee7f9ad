"""The CheckHARD paper's cells at full size: whole training sets, and no budget. It wants a GPU.

BERT and RoBERTa are tuned whole for two passes over the training rows. The support is RoBERTa, or
BERT for RoBERTa, and the auxiliary is the attack.
"""

import re

from benchmarks.common.bench import originals_of
from benchmarks.common.harness import percent
from benchmarks.common.targets import load_target
from skadvtext import CheckHardDetector, make_attack_set
from skadvtext.evaluation import compare

#: The data, the target and the attack; the originals to fit and to measure on; the paper's F1.
CELLS = [
    ("sst2", "cnn", "pwws", 872, 1821, 86.9),
    ("sst2", "lstm", "pwws", 872, 1821, 85.3),
    ("sst2", "bert", "pwws", 872, 1821, 86.1),
    ("sst2", "roberta", "pwws", 872, 1821, 87.3),
    ("imdb", "cnn", "pwws", 60, 200, 91.6),
    ("imdb", "bert", "pwws", 30, 100, 94.9),
    ("sst2", "cnn", "bae", 100, 300, 79.1),
    ("sst2", "cnn", "deepwordbug", 872, 1821, 77.2),
    ("sst2", "cnn", "textbugger", 200, 500, 83.7),
    ("sst2", "cnn", "pruthi", 300, 600, 66.1),
]


def full_size(arguments):
    for data, kind, attack, *sizes, paper in CELLS:
        if not re.search(arguments.cells, f"{data} {kind} {attack}"):
            continue
        target = load_target(arguments, kind, data)
        support = load_target(arguments, "bert" if kind == "roberta" else "roberta", data)
        frames = originals_of(arguments, data, sizes, is_cut=kind in ("cnn", "lstm"))
        val, test = (make_attack_set(target, one.text, one.label, attack=attack) for one in frames)
        detector = CheckHardDetector(target, auxiliary=attack, support_models=[support])
        results = compare([detector], test, fit_on=val, max_clean_loss=None)
        own = results.query("originals == 'all'").set_index("metric")
        yield {
            "Data, target, attack": f"{data}, {kind}, {attack}",
            "Originals: fit, test": ", ".join(str(len(one)) for one in frames),
            "F1": percent(own.value["f1"]),
            "±": percent((own.high["f1"] - own.low["f1"]) / 2),
            "False alarms": percent(own.value["fpr"]),
            "The paper's F1": paper,
        }
