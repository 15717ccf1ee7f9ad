"""Turn a cell of the plan into its target, attack sets, detector and measures."""

from functools import cache, partial

import numpy as np
from scipy.stats import binomtest

import skadvtext
from benchmarks.common.data import corpus, saved_attacks
from benchmarks.common.targets import WORD_NETWORKS, experiment_texts, load_target
from skadvtext import PredictionCorrector, make_attack_set
from skadvtext.evaluation import compare
from skadvtext.models import CallableModel
from skadvtext.perturb import EmbeddingNeighbors, WordNetSynonyms

#: Originals to fit on and to measure on.
SMALL_NETWORK_ROWS, TRANSFORMER_ROWS = (60, 300), (40, 100)
ATTACK_CAP = 2000


def final_labels(corrector):
    """Return a model that is certain of the corrected label, and so gives nothing else away."""

    def one_hot(texts):
        return (corrector.predict(texts)[:, None] == corrector.classes_).astype(float)

    return CallableModel(one_hot, output="probabilities", classes=corrector.classes_.tolist())


def with_interval(outcomes):
    interval = binomtest(int(outcomes.sum()), len(outcomes)).proportion_ci(method="wilson")
    return np.round([outcomes.mean(), *interval], 4).tolist()


def originals_of(arguments, data, sizes, is_cut=True):
    frames = experiment_texts(arguments.data, data, is_cut)
    return [frame[:size] for frame, size in zip(frames, sizes, strict=True)]


class Bench:
    """Makes each target and attack set once."""

    def __init__(self, arguments):
        self.arguments = arguments
        self.target = cache(partial(load_target, arguments))

    def originals(self, cell):
        sizes = SMALL_NETWORK_ROWS if cell.target in WORD_NETWORKS else TRANSFORMER_ROWS
        if cell.originals:
            sizes = cell.originals // 2, cell.originals
        return originals_of(self.arguments, cell.data, sizes)

    def attacks(self, cell):
        """Return the validation set and the test set."""
        name = f"{cell.target.replace('/', '-')}-{cell.data}-{cell.attack}"
        model = self.target(cell.target, cell.data)
        options = {"attack": cell.attack, "max_queries": ATTACK_CAP}
        return [
            saved_attacks(self.arguments.cache, f"{name}-{split}", model, frame, **options)
            for split, frame in zip(("val", "test"), self.originals(cell), strict=True)
        ]

    def detector(self, cell):
        options = dict(cell.options)
        if "support_models" in options:
            names = options["support_models"]
            options["support_models"] = [self.target(name, cell.data) for name in names]
        if cell.detector == "FGWS":  # as in its paper
            options["corpus"] = corpus(self.arguments.data, cell.data, "train").text.tolist()
            options["auxiliary"] = [WordNetSynonyms(), EmbeddingNeighbors()]
        kind = getattr(skadvtext, f"{cell.detector}Detector")
        return kind(self.target(cell.target, cell.data), **options)

    def corrector(self, cell, val):
        return PredictionCorrector(self.detector(cell), max_clean_loss=None).fit(
            val.X, val.task_labels
        )

    def measure(self, cell):
        """Return each metric's value and interval, on all originals and on the correct ones."""
        val, test = self.attacks(cell)
        if cell.sees:
            return {"all": self.accuracy_under_adaptive_attack(cell, val)}
        detector = self.detector(cell)
        # Here, since `compare` reuses these queries and then clears the cache.
        corrector = self.corrector(cell, val) if hasattr(detector, "correct") else None
        results = compare([detector], test, fit_on=val, max_clean_loss=None).round(4)
        results = results.astype(object).where(results.notna(), None)
        measures = {
            originals: {row.metric: [row.value, row.low, row.high] for row in rows.itertuples()}
            for originals, rows in results.groupby("originals")
        }
        measures["all"]["attacks"] = [int(test.y.sum())]
        if corrector:
            sent = test.subset((test.y == 1) | ~np.isin(test.groups, test.groups[test.y == 1]))
            accuracy = corrector.score(sent.X, sent.task_labels)
            measures["all"]["accuracy_under_attack"] = [round(accuracy, 4)]
        return measures

    def accuracy_under_adaptive_attack(self, cell, val):
        """Aim the attack at the corrected label, and count the texts that stay right."""
        corrector, test = self.corrector(cell, val), self.originals(cell)[1]
        victim = corrector if cell.sees == "scores" else final_labels(corrector)
        attacks = make_attack_set(victim, test.text, test.label, attack=cell.attack)
        status = attacks.status[attacks.y == 0]
        return {
            "clean_accuracy": with_interval(status != "skipped"),
            "accuracy_under_attack": with_interval(status == "failed"),
        }
