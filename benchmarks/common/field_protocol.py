"""The targets, evasions and honest texts on which the guard is measured against people's tricks.

An evasion is a disguised text that the target passes although it blocks the original. False
alarms are counted on honest texts that the target passes.
"""

import random
import re
from functools import cache
from itertools import combinations

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.common.data import corpus, evasion
from skadvtext import make_attack_set
from skadvtext.attacks import DISGUISE_NAMES, Disguise

#: Those on words. layers.py measures the others.
TRICKS = DISGUISE_NAMES[: DISGUISE_NAMES.index("disguise")]
#: With `--validation`, half of the clean validation rows fit the guard, and the rest measure it.
OPTIONS = {"--validation": {"action": "store_true", "help": "use no test row, and save nothing"}}


@cache
def field_target(data, name):
    train = corpus(data, name, "train")
    steps = TfidfVectorizer(), LogisticRegression(C=10, max_iter=300)
    return make_pipeline(*steps).fit(train.text, train.label)


def passed(target, texts):
    return [text for text, label in zip(texts, target.predict(texts), strict=True) if not label]


def evasions(target, originals, disguised):
    escaped = (target.predict(list(originals)) == 1) & (target.predict(list(disguised)) == 0)
    return np.array(disguised, dtype=object)[escaped].tolist()


def everyday(arguments):
    """Return the tweets to fit on, and those to measure on."""
    val = evasion(arguments.data, "everyday_val").text.tolist()
    if arguments.validation:
        return val[::2], val[1::2]
    return val, evasion(arguments.data, "everyday_test").text.tolist()


def noisyhate(arguments):
    return evasion(arguments.data, "noisyhate_val" if arguments.validation else "noisyhate_test")


def with_new_spellings(arguments):
    """Return NoisyHate's test rows that have a disguise, and none that the validation rows have."""
    val, test = (evasion(arguments.data, f"noisyhate_{split}") for split in ("val", "test"))

    def spellings(rows):
        pairs = zip(rows.clean.str.lower(), rows.perturbed.str.lower(), strict=True)
        return [set(new.split()) - set(old.split()) for old, new in pairs]

    seen = set().union(*spellings(val))
    return test[[bool(own) and own.isdisjoint(seen) for own in spellings(test)]]


def hatecheck(data, language):
    rows = evasion(data, f"hatecheck_{language}")
    return rows[rows.functionality.str.startswith("spell_") & (rows.original != "")]


def with_misspellings(data, texts):
    """Give each text that has a listed word one misspelling that a learner really made."""
    listed = evasion(data, "honest_misspellings").groupby("word").misspelling.agg(list).to_dict()
    rng, changed = random.Random(0), []
    for text in texts:
        if words := [word for word in re.finditer(r"[a-z]+", text) if word[0] in listed]:
            word = rng.choice(words)
            text = text[: word.start()] + rng.choice(listed[word[0]]) + text[word.end() :]
        changed.append(text)
    return changed


def shuffled(target, texts):
    """Shuffle the inner letters of every word that moves the target towards blocking."""
    rng, words = random.Random(0), re.compile(r"[A-Za-z]{4,}")
    weights = dict(zip(target[0].get_feature_names_out(), target[-1].coef_[0], strict=True))

    def hide(word):
        first, *inner, last = word[0]
        is_telling = weights.get(word[0].lower(), 0) > 1
        return "".join([first, *rng.sample(inner, len(inner)), last]) if is_telling else word[0]

    return [words.sub(hide, text) for text in texts]


def with_stray_marks(texts):
    forms = ("\ufeff{}", "{}\ufeff", "\u200e{}", "{}\u200e")
    return [forms[at % len(forms)].format(text) for at, text in enumerate(texts)]


def offensive_sets(arguments, target):
    """Return the clean texts to fit on, the evasions by name, and the honest texts by name."""
    (clean, tweets), rows = everyday(arguments), noisyhate(arguments)
    attacks = {"NoisyHate": evasions(target, rows.clean, rows.perturbed)}
    if not arguments.validation:
        new = with_new_spellings(arguments)
        attacks["NoisyHate, new spellings"] = evasions(target, new.clean, new.perturbed)
        spelled = hatecheck(arguments.data, "en")
        attacks["HateCheck English"] = evasions(target, spelled.original, spelled.text)
    attacks["Shuffled inner letters"] = evasions(target, rows.clean, shuffled(target, rows.clean))
    honest = {
        "everyday text": tweets,
        "with honest misspellings": with_misspellings(arguments.data, tweets),
        "with stray marks": with_stray_marks(tweets),
        "NoisyHate's clean comments": rows.clean.tolist(),
    }
    return clean, attacks, {name: passed(target, texts) for name, texts in honest.items()}


def raw_sms(arguments):
    """Return the ham that `spam_sets` gives to fit on, with the spam that came among it."""
    return corpus(arguments.data, "sms_spam", "dev").text[:: 1 + arguments.validation].tolist()


def spam_sets(arguments, name):
    """Return the ham to fit on, then the ham and the spam to measure on."""
    dev = corpus(arguments.data, name, "dev")
    test = corpus(arguments.data, name, "test")
    if arguments.validation:
        dev, test = dev[::2], dev[1::2]
    parts = (dev.text[dev.label == 0], test.text[test.label == 0], test.text[test.label == 1])
    return [part.tolist() for part in parts]


def disguised_spam(target, spam, filler):
    """Return the evasions of each trick, and those of all pairs of tricks together."""

    def hide(tricks, texts):
        attack = Disguise(tricks, filler=filler)
        found = make_attack_set(target, texts, [1] * len(texts), attack=attack)
        return found.X[found.y == 1].tolist()

    sets = {trick: hide(trick, spam) for trick in TRICKS}
    pairs = enumerate(combinations(TRICKS, 2))
    return sets | {
        "two at once": [one for at, pair in pairs for one in hide(pair, spam[at % 7 :: 7])]
    }
