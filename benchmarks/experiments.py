"""Reproduce the experiments of the CheckHARD paper and of the out-of-distribution benchmark.

Each cell is appended to results/experiments.jsonl as it finishes. A run skips the cells that
are there, so it can be stopped and resumed; delete the file to start again.
"""

import json
import re
import time
from dataclasses import asdict, dataclass
from functools import cache

import numpy as np
from common import RESULTS, corpus, hardware, parse, saved_attacks
from plan import all_cells
from targets import WORD_NETWORKS, experiment_texts, load_target, target_parser

import skadvtext
from skadvtext import PredictionCorrector, make_attack_set
from skadvtext.evaluation import compare
from skadvtext.perturb import EmbeddingNeighbors, WordNetSynonyms

LOG = RESULTS / "experiments.jsonl"
#: Originals to fit on and to measure on.
SMALL_NETWORK_ROWS, TRANSFORMER_ROWS = (60, 300), (40, 100)
ATTACK_CAP = 2000


@dataclass(frozen=True)
class Bench:
    """Makes each target and attack set once."""

    arguments: object

    def __post_init__(self):
        vars(self)["target"] = cache(lambda *key: load_target(self.arguments, *key))

    def originals(self, cell):
        sizes = SMALL_NETWORK_ROWS if cell.target in WORD_NETWORKS else TRANSFORMER_ROWS
        frames = experiment_texts(self.arguments.data, cell.data)
        return [frame[:size] for frame, size in zip(frames, sizes, strict=True)]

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

    def measure(self, cell):
        """Return each metric's value and interval, on all originals and on the correct ones."""
        val, test = self.attacks(cell)
        if cell.adaptive:
            return {"all": self.accuracy_under_adaptive_attack(cell, val)}
        results = compare([self.detector(cell)], test, fit_on=val).round(4)
        results = results.astype(object).where(results.notna(), None)
        measures = {
            originals: {row.metric: [row.value, row.low, row.high] for row in rows.itertuples()}
            for originals, rows in results.groupby("originals")
        }
        measures["all"]["attacks"] = [int(test.y.sum())]
        return measures

    def accuracy_under_adaptive_attack(self, cell, val):
        """Aim the attack at the corrected label, and count the texts that stay right."""
        corrector = PredictionCorrector(self.detector(cell)).fit(val.X, val.task_labels)
        test = self.originals(cell)[1]
        attacks = make_attack_set(corrector, test.text, test.label, attack=cell.attack)
        status = attacks.status[attacks.y == 0]
        return {
            "clean_accuracy": [round(np.mean(status != "skipped"), 4)],
            "attacked_accuracy": [round(np.mean(status == "failed"), 4)],
        }


def finished_cells():
    lines = LOG.read_text().splitlines() if LOG.exists() else []
    return {record["name"]: record for record in map(json.loads, lines)}


def main():
    arguments = target_parser(__doc__)
    arguments.add_argument("--only", default="", help="a pattern for the cells' names")
    arguments.add_argument("--list", action="store_true", help="name the cells that are left")
    arguments.add_argument(
        "--hub",
        nargs=2,
        action="append",
        default=[],
        metavar=("DATA_SET", "MODEL"),
        help="one more target, such as: imdb textattack/bert-base-uncased-imdb",
    )
    bench = Bench(arguments := parse(arguments))
    for cell in all_cells(arguments.hub):
        if not re.search(arguments.only, cell.name) or cell.name in finished_cells():
            continue
        print(cell.name, flush=True)
        if not arguments.list:
            start, measures = time.perf_counter(), bench.measure(cell)
            record = {"name": cell.name, **asdict(cell), "hardware": hardware(), **measures}
            with LOG.open("a") as log:
                log.write(json.dumps(record) + "\n")
            print(f"  took {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
