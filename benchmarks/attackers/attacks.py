"""Success rate, words changed and queries of the ten attacks on SST-2 test.

Each attack set is saved as it finishes, so a stopped run resumes.
"""

import numpy as np

from benchmarks.common.data import attack_log, corpus, saved_attacks
from benchmarks.common.harness import percent, recorded, run_tables
from benchmarks.common.targets import load_target
from skadvtext.attacks import ATTACK_NAMES, get_attack
from skadvtext.text import EditedText, split_words

DEFAULT_MODEL_TEXTS, DEFAULT_MODEL_CAP = 60, 400
FAST_TARGET_TEXTS, FAST_TARGET_CAP = 300, 2000
LOGGED_TEXTS = 400


def default_model_attacks(arguments, model, name):
    frame = corpus(arguments.data, "sst2", "test")[:DEFAULT_MODEL_TEXTS]
    options = {"attack": name, "max_queries": DEFAULT_MODEL_CAP}
    return saved_attacks(arguments.cache, f"default-{name}", model, frame, **options)


def recover_edits(original, text, spans):
    """Work out the edits from the published spans alone, independently of the search."""
    words, edits, shift = {word.start: word for word in split_words(original)}, {}, 0
    for start, end in spans:
        word = words[start - shift]
        edits[word] = text[start:end]
        shift += end - start - len(word.text)
    return EditedText(original, edits)


def count_valid(model, name, attacks):
    """Count the successes that flip the label and satisfy the recipe's constraints."""
    perturbation, valid = get_attack(name).perturbation, 0
    for row in np.flatnonzero(attacks.y):
        original, text = attacks.X[row - 1], attacks.X[row]
        edited = recover_edits(original, text, attacks.perturbed_spans[row])
        before, after = model.predict([original, text])
        flips = before == attacks.task_labels[row] != after
        valid += bool(flips and edited.text == text and perturbation.allows(edited))
    return valid


def summary(attacks):
    successes = attacks.subset(attacks.y == 1)
    return {
        "Texts": int(np.sum(attacks.y == 0)),
        "Success %": percent(attacks.success_rate),
        "Out of budget": int(np.sum(attacks.status == "out_of_budget")),
        "Words changed": round(np.mean([len(spans) for spans in successes.perturbed_spans]), 2),
        "Queries a success": round(successes.n_queries.mean(), 1),
    }


def checked_summary(model, name, attacks):
    valid = f"{count_valid(model, name, attacks)} of {attacks.y.sum()}"
    return {"Attack": name, **summary(attacks), "Re-checked": valid}


def against_textattack(arguments):
    model = recorded(arguments)
    frame = corpus(arguments.data, "sst2", "test")[:LOGGED_TEXTS]
    for name in ("pwws", "deepwordbug"):
        ours = saved_attacks(arguments.cache, f"uncapped-{name}", model, frame, attack=name)
        yield {"Attack": name, "By": "skadvtext", **summary(ours)}
        yield {
            "Attack": name,
            "By": "TextAttack",
            **summary(attack_log(arguments.data, name, "test")),
        }


def against_default_model(arguments):
    model = recorded(arguments)
    for name in ATTACK_NAMES[:10]:
        yield checked_summary(model, name, default_model_attacks(arguments, model, name))


def against_fast_target(arguments):
    model = load_target(arguments, "cnn", "sst2")
    frame = corpus(arguments.data, "sst2", "test")[:FAST_TARGET_TEXTS]
    for name in ATTACK_NAMES[:10]:
        options = {"attack": name, "max_queries": FAST_TARGET_CAP}
        attacks = saved_attacks(arguments.cache, f"cnn-sst2-{name}-test", model, frame, **options)
        yield checked_summary(model, name, attacks)


if __name__ == "__main__":
    run_tables(
        __doc__,
        attacks_textattack=against_textattack,
        attacks_default_model=against_default_model,
        attacks_fast_target=against_fast_target,
    )
