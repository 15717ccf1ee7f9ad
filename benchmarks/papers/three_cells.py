"""Find why CheckHARD's F1 is under its paper's on pruthi, textbugger and bae, without RoBERTa.

This is a diagnosis, not a result. A text is flagged above 0.5, where the support disagrees and some
word flips the target, which gives about the paper's false-positive rate.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.common import plan
from benchmarks.common.bench import ATTACK_CAP, Bench
from benchmarks.common.data import corpus, saved_attacks
from benchmarks.common.harness import finished_rows, percent, recorded, run_tables
from benchmarks.papers.gap import ACCURACY, UNDER_ATTACK
from skadvtext import CheckHardDetector
from skadvtext.attacks import get_attack
from skadvtext.models import CallableModel
from skadvtext.perturb import SentenceSimilarity
from skadvtext.text import split_words

#: The paper's TPR, FPR and F1, from its Table 2.
PAPER = {
    "pwws": (89.2, 12.5, 86.9),
    "deepwordbug": (75.3, 14.9, 77.2),
    "pruthi": (68.4, 12.9, 66.1),
    "textbugger": (85.4, 12.5, 83.7),
    "bae": (80.2, 12.1, 79.1),
}
THREE = ("pruthi", "textbugger", "bae")
ORIGINALS, BAE_ORIGINALS = 300, 200


def f1_of(tpr, fpr, attacks_per_original):
    caught = tpr * attacks_per_original
    return percent(2 * caught / (caught + fpr + attacks_per_original))


def papers_success(attack):
    clean = ACCURACY["sst2"]["cnn"]
    return (clean - UNDER_ATTACK["sst2", "cnn"][attack]) / clean


def rates(arguments):
    """From the stored results alone."""
    records = finished_rows("experiments")
    for cell, _ in plan.TEN_ATTACKS:
        if cell.detector == "CheckHard" and cell.attack in THREE:
            ours, (tpr, fpr, f1) = records[cell.name]["all"], PAPER[cell.attack]
            share = ours["attacks"][0] / (cell.originals or ORIGINALS)
            yield {
                "Attack": cell.attack,
                "Our TPR": percent(ours["tpr"][0]),
                "Paper's TPR": tpr,
                "Our FPR": percent(ours["fpr"][0]),
                "Paper's FPR": fpr,
                "Our F1": percent(ours["f1"][0]),
                "Its rates on our set": f1_of(tpr / 100, fpr / 100, share),
                "Paper's F1": f1,
            }


@dataclass(frozen=True)
class SparingShortTexts(SentenceSimilarity):
    """TextAttack's rule, which doesn't check a text that is shorter than the window."""

    def allows(self, edited):
        is_short = len(split_words(edited[0].original)) < self.window
        return [True] * len(edited) if is_short else super().allows(edited)


def with_similarity(name, rule):
    attack = get_attack(name)
    rules = [*attack.perturbation.constraints[:-1], rule]
    return replace(attack, perturbation=replace(attack.perturbation, constraints=rules))


def variants():
    for name in PAPER:
        yield name, "as shipped", get_attack(name)
    yield "bae", "cosine 0.95", with_similarity("bae", SentenceSimilarity(0.95, 15))
    yield "bae", "short texts unchecked", with_similarity("bae", SparingShortTexts(0.9, 15))


def scores_with_stand_in(target, auxiliary, texts, opinions, max_queries):
    """The stand-in gives every variant the label that DistilBERT gives the text itself."""
    scores = np.empty(len(texts))
    for label in (0, 1):
        support = CallableModel(lambda some, label=label: [label] * len(some), classes=[0, 1])
        options = {"support_models": [support], "max_queries": max_queries, "lambda_adv": 0.5}
        with warnings.catch_warnings(action="ignore"):  # that a constant support is at chance
            detector = CheckHardDetector(target, auxiliary=auxiliary, **options).fit(texts[:4])
        scores[opinions == label] = detector.adversarial_score(texts[opinions == label])
    return scores


def transfer(arguments):
    target, strong = Bench(arguments).target("cnn", "sst2"), recorded(arguments)
    for name, recipe, attack in variants():
        frame = corpus(arguments.data, "sst2", "test")[
            : BAE_ORIGINALS if name == "bae" else ORIGINALS
        ]
        key = f"cnn-sst2-{name}-{'test' if recipe == 'as shipped' else recipe}"
        test = saved_attacks(
            arguments.cache, key, target, frame, attack=attack, max_queries=ATTACK_CAP
        )
        opinions, attacked = strong.predict(test.X), test.y == 1
        runs = {plan.BUDGET: attack}
        if name != "bae":  # textbugger's encoder is slow, and passes nearly every lone edit
            runs[None] = replace(attack.perturbation, constraints=())
        for budget, auxiliary in runs.items():
            flags = scores_with_stand_in(target, auxiliary, test.X, opinions, budget) > 0.5
            holds = opinions == test.task_labels
            tpr, fpr = flags[attacked].mean(), flags[~attacked].mean()
            yield {
                "Attack": name,
                "Recipe": recipe,
                "Success": percent(test.success_rate),
                "Paper's success": percent(papers_success(name)),
                "max_queries": budget or "none",
                "Fool the support too": percent(np.mean(~holds[attacked])),
                "TPR on those": percent(flags[attacked & ~holds].mean()),
                "TPR on the others": percent(flags[attacked & holds].mean()),
                "FPR": percent(fpr),
                "F1": f1_of(tpr, fpr, attacked.sum() / len(frame)),
                "F1, paper's mix": f1_of(
                    tpr, fpr, papers_success(name) * ACCURACY["sst2"]["cnn"] / 100
                ),
                "Paper's F1": PAPER[name][2],
            }


if __name__ == "__main__":
    run_tables(__doc__, three_cells_rates=rates, three_cells_transfer=transfer)
