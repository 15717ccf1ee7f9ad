"""Show why CheckHARD's false alarms under DeepWordBug are about 40%, where its paper has 15%.

This is a diagnosis on validation rows. The default DistilBERT stands in for RoBERTa as the support.
"""

import numpy as np
import torch
from sklearn.metrics import f1_score

from benchmarks.common.data import corpus
from benchmarks.common.harness import percent, recorded, run_tables
from benchmarks.common.targets import load_target
from skadvtext import CheckHardDetector, make_attack_set
from skadvtext.perturb import get_perturbation


def around_one_half(arguments):
    target, frame = (
        load_target(arguments, "cnn", "sst2"),
        corpus(arguments.data, "sst2", "dev")[:300],
    )
    attacks = make_attack_set(target, frame.text, frame.label, attack="deepwordbug")
    options = {"auxiliary": "deepwordbug", "support_models": [recorded(arguments)]}
    detector = CheckHardDetector(target, lambda_adv=0.5, **options).fit(frame.text[:20])
    scores = detector.adversarial_score(attacks.X)
    known, edits = torch.load(arguments.cache / "cnn-sst2")[0], get_perturbation("deepwordbug")
    options = (edits.options(t, edits.changeable_words(t, (0, len(t))), 0) for t in frame.text)
    typos = [typo.lower() for own in options for some in own.values() for typo in some]
    for name, flags in (("0.5 and more", scores >= 0.5), ("Over 0.5", scores > 0.5)):
        yield {
            "Scores that are flagged": name,
            "Caught": percent(flags[attacks.y == 1].mean()),
            "False alarms": percent(flags[attacks.y == 0].mean()),
            "F1": percent(f1_score(attacks.y, flags)),
            "Typos that the CNN doesn't know": percent(
                np.mean([one not in known for one in typos])
            ),
        }


if __name__ == "__main__":
    run_tables(__doc__, deepwordbug_ties=around_one_half)
