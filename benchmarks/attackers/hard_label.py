"""How often the search on labels alone succeeds, beside PWWS, which has the scores."""

import numpy as np

from benchmarks.common.data import corpus, tfidf_target
from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import percent, recorded, run_tables
from skadvtext import make_attack_set
from skadvtext.models import HardLabelAdapter, as_model
from skadvtext.repair import count_words

N_TEXTS, BUDGET = 100, 1000


def hard_label(arguments):
    rows = corpus(arguments.data, "sst2", "dev" if arguments.validation else "test")[:N_TEXTS]
    targets = {"TF-IDF": as_model(tfidf_target(arguments.data, "sst2"))}
    if not arguments.validation:
        targets["DistilBERT"] = recorded(arguments)
    for name, model in targets.items():
        for attack, target in (("hard_label", HardLabelAdapter(model)), ("pwws", model)):
            found = make_attack_set(
                target, rows.text, rows.label, attack=attack, max_queries=BUDGET
            )
            won = found.subset(found.y == 1)
            changed = np.divide(list(map(len, won.perturbed_spans)), list(map(count_words, won.X)))
            yield {
                "Target": name,
                "Attack": attack,
                "Succeeded": percent(found.success_rate),
                "Words changed": percent(changed.mean()),
                "Queries for a success": round(won.n_queries.mean()),
            }


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, hard_label=hard_label)
