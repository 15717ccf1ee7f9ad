"""Fit the costs of repair/_costs.py on validation rows, one cost at a time, and print them.

The aim is the share of disguised texts restored, less a penalty on clean texts changed.
"""

import random

import numpy as np

from benchmarks.common.data import corpus, evasion, same_words
from benchmarks.common.harness import percent, run_tables
from skadvtext.repair import DisguiseRepairer, apply_repairs, best_apart

OPTIONS = {"--passes": {"type": int, "default": 1}}
#: The weight of each set, and for clean ones the share of changes that costs nothing.
RESTORED = {"NoisyHate": 2.0, "Ad-Word": 0.7, "Misspelt": 0.2, "en": 1.0, "de": 0.4, "es": 0.4}
CHANGED = {
    "Tweets": (4.0, 0.065),
    "AG News": (4.0, 0.04),
    "German": (0.7, 0.1),
    "Spanish": (0.7, 0.1),
}


def damaged(text, rng):
    """Take five words, and drop, swap, space, join or replace some letters of a long one."""
    words = [word for word in text.split() if word.isalpha()][:5]
    long = [at for at, word in enumerate(words[:-1]) if len(word) > 3]
    if not long:
        return None
    at = rng.choice(long)
    word, cut = words[at], rng.randrange(1, len(words[at]) - 2)
    forms = [
        f"{word[:cut]}{word[cut + 1 :]} ",
        f"{word[:cut]}{word[cut + 1]}{word[cut]}{word[cut + 2 :]} ",
        " ".join(word) + " ",
        word,
        word.translate(str.maketrans("aeios", "43105")) + " ",
    ]
    return " ".join(words), " ".join([*words[:at], rng.choice(forms) + " ".join(words[at + 1 :])])


def validation_sets(data):
    rng = random.Random(0)
    clean = {
        "en": evasion(data, "everyday_val").text,
        **{code: corpus(data, f"tweets_{code}", "train").text for code in ("de", "es")},
    }
    pairs = {
        "NoisyHate": ("en", evasion(data, "noisyhate_val")[["clean", "perturbed"]].to_numpy()),
        "Ad-Word": ("en", evasion(data, "ad_word")[::60][["clean", "perturbed"]].to_numpy()),
        "Misspelt": ("en", evasion(data, "honest_misspellings")[::20].to_numpy()),
        **{
            code: (code, list(filter(None, (damaged(text, rng) for text in texts[:400]))))
            for code, texts in clean.items()
        },
    }
    texts = {
        "Tweets": ("en", clean["en"][1500:]),
        "AG News": ("en", corpus(data, "ag_news", "train").text[::30]),
        "German": ("de", clean["de"][400:650]),
        "Spanish": ("es", clean["es"][400:650]),
    }
    return pairs, texts


def measure(costs, pairs, texts):
    repairers = {
        code: DisguiseRepairer(code, costs=costs, min_plausibility=0) for code in ("en", "de", "es")
    }

    def repaired(code, text):
        return apply_repairs(text, best_apart(repairers[code].propose(text)))

    shares = {
        name: np.mean([same_words(repaired(code, hidden), plain) for plain, hidden in rows])
        for name, (code, rows) in pairs.items()
    }
    shares |= {
        name: np.mean([repaired(code, text) != text for text in rows])
        for name, (code, rows) in texts.items()
    }
    gain = sum(weight * shares[name] for name, weight in RESTORED.items())
    for name, (weight, free) in CHANGED.items():
        gain -= weight * (max(0, shares[name] - free) + 0.2 * shares[name])
    return gain, shares


def fit_costs(arguments):
    sets, costs = validation_sets(arguments.data), dict(DisguiseRepairer().costs)
    best, shares = measure(costs, *sets)
    for name in [*costs] * arguments.passes:
        for sign in (1, -1):
            start = costs[name]
            step = sign * max(0.2, round(0.12 * start, 1))
            while (trial := {**costs, name: round(costs[name] + step, 1)})[name] >= 0:
                gain, found = measure(trial, *sets)
                if gain < best + 0.002:  # smaller gains are noise
                    break
                best, shares, costs = gain, found, trial
            if costs[name] != start:
                print(name, costs[name], round(best, 3), flush=True)
                break
    print(costs)
    return [{"Validation set": name, "%": percent(share)} for name, share in shares.items()]


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, fit_costs=fit_costs)
