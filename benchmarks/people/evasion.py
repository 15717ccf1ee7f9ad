"""How many of people's evasions the guard catches, beside three baselines, and at what cost."""

import gc
import time
from functools import cache
from importlib.resources import files

import numpy as np
from anyascii import anyascii
from symspellpy import SymSpell, Verbosity

from benchmarks.common.field_protocol import (
    OPTIONS,
    disguised_spam,
    evasions,
    everyday,
    field_target,
    noisyhate,
    offensive_sets,
    passed,
    raw_sms,
    spam_sets,
)
from benchmarks.common.harness import (
    in_new_process,
    percent,
    queries_per_text,
    recorded,
    run_tables,
)
from benchmarks.programs.guard import seconds_bare_and_guarded
from skadvtext import MSPDetector, PredictionCorrector, TamperDetector
from skadvtext.models import HardLabelAdapter, ThresholdAdapter

GUARD = {"protect": 1, "fpr": 0.01}
TIMED_TWEETS = 1000


@cache
def speller():
    words = SymSpell()
    words.load_dictionary(files("symspellpy") / "frequency_dictionary_en_82_765.txt", 0, 1)
    return words


def spell_checked(text):
    """The usual remedy: fold to ASCII, then take each word's nearest in a dictionary."""

    def correct(token):
        word = token.strip(".,!?:;\"'()")
        [best] = speller().lookup(word.lower(), Verbosity.TOP, include_unknown=True)
        return token if best.term == word.lower() or not word else token.replace(word, best.term)

    return " ".join(map(correct, anyascii(text).split()))


def flag_rates(target, clean, sets, traffic=None):
    """Yield a row per set, with the share of it that each method flags."""
    traffic = traffic or clean
    msp = MSPDetector(target, fpr=0.01).fit(passed(target, clean))
    methods = {
        "Guard": TamperDetector(target, **GUARD).fit(traffic).predict,
        "Guard, labels alone": TamperDetector(HardLabelAdapter(target), **GUARD)
        .fit(traffic)
        .predict,
        "MSP": msp.predict,
        "anyascii + symspellpy": lambda texts: target.predict(list(map(spell_checked, texts))),
    }
    for name, texts in sets.items():
        row = {"Texts": name, "Count": len(texts)}
        row |= {method: percent(np.mean(flag(texts))) for method, flag in methods.items()}
        yield row


def named(attacks, honest):
    caught = {f"Caught: {name}": texts for name, texts in attacks.items()}
    return caught | {f"False alarms: {name}": texts for name, texts in honest.items()}


def offensive(arguments):
    target = field_target(arguments.data, "offensive")
    clean, attacks, honest = offensive_sets(arguments, target)
    return flag_rates(target, clean, named(attacks, honest))


def toxic_bert(arguments):
    """The times are of new texts, with no reply on record."""
    name, (clean, tweets), rows = "unitary/toxic-bert", everyday(arguments), noisyhate(arguments)
    target = ThresholdAdapter(recorded(arguments, name, "toxic-bert"), "toxic")
    guard = TamperDetector(target, **GUARD).fit(clean)
    attacks, honest = evasions(target, rows.clean, rows.perturbed), passed(target, tweets)
    bar = np.quantile(target.predict_logits(honest)[:, 1], 1 - GUARD["fpr"], method="higher")
    bare, guarded = in_new_process(seconds_bare_and_guarded, guard, tweets[:TIMED_TWEETS])
    yield {
        "Evasions": len(attacks),
        "Caught by a lower threshold": percent(np.mean(target.predict_logits(attacks)[:, 1] > bar)),
        "Caught by the guard": percent(guard.predict(attacks).mean()),
        "Its false alarms": percent(guard.predict(honest).mean()),
        "Times the bare model's time": round(guarded / bare, 2),
    }


def spam(arguments):
    target = field_target(arguments.data, "sms_spam")
    clean, ham, messages = spam_sets(arguments, "sms_spam")
    attacks = disguised_spam(target, messages, clean)
    sets = named(attacks, {"SMS": passed(target, ham)})
    yield from flag_rates(target, clean, sets, raw_sms(arguments))

    target = field_target(arguments.data, "youtube_spam")
    clean, ham, _ = spam_sets(arguments, "youtube_spam")
    if not arguments.validation:  # half of its clean rows are too few for fpr=0.01
        yield from flag_rates(target, clean, named({}, {"YouTube": passed(target, ham)}))


def blocked(arguments):
    target = field_target(arguments.data, "sms_spam")
    clean, _, messages = spam_sets(arguments, "sms_spam")
    texts = sorted(set(messages) - set(passed(target, messages)))
    guard = TamperDetector(target, **GUARD).fit(clean)
    corrector = PredictionCorrector(guard, lambda_mis=guard.threshold_).fit(clean, [0] * len(clean))
    counts = guard.predict(texts).sum(), np.sum(corrector.predict(texts) == 0)
    yield {"Blocked spam": len(texts), "Flagged": int(counts[0]), "Released": int(counts[1])}


def measure_cost(arguments, passed_only):
    target = field_target(arguments.data, "offensive")
    clean, texts = everyday(arguments)
    texts = passed(target, texts) if passed_only else texts
    guard = TamperDetector(target, **GUARD).fit(clean)
    gc.collect()  # what fit left behind is no cost of these texts
    bare = [cpu_time(target.predict, texts)[0] for _ in range(3)]
    seconds, (_, queries) = cpu_time(queries_per_text, guard.model_, guard.predict, texts)
    bare += [cpu_time(target.predict, texts)[0] for _ in range(4)]
    return queries, seconds / np.median(bare)


def cpu_time(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def cost(arguments):
    """Each run is in a new process, so that the guard has seen none of the texts."""
    for name, passed_only in (("All", False), ("Those that the target passes", True)):
        runs = [in_new_process(measure_cost, arguments, passed_only) for _ in range(7)]
        queries, times = np.median(runs, axis=0).tolist()
        costs = {"Queries per text": round(queries, 2), "Times the target's time": round(times, 1)}
        yield {"Tweets": name, **costs}


if __name__ == "__main__":
    run_tables(
        __doc__,
        OPTIONS,
        evasion_cost=cost,
        evasion_offensive=offensive,
        evasion_spam=spam,
        evasion_blocked=blocked,
        toxic_bert=toxic_bert,
    )
