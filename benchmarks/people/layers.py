"""How many layered spam texts the guard catches, and what layers cost honest and plain ones."""

import base64
import copy
import random
import tracemalloc
from itertools import permutations

import numpy as np
from anyascii import anyascii

from benchmarks.common.field_protocol import (
    OPTIONS,
    everyday,
    field_target,
    passed,
    raw_sms,
    spam_sets,
)
from benchmarks.common.harness import percent, queries_per_text, run_tables
from benchmarks.common.layer_forms import HONEST, TRICKS
from benchmarks.people.evasion import GUARD, cpu_time
from skadvtext import TamperDetector, TextRepairer
from skadvtext.repair import LayerRepairer

SPAM_PER_PAIR = 12
BEYOND_ASCII = ("Variation selectors", "Regional indicators", "Boxed letters", "Upside down")


def keeps_the_message(pair):
    """Some tricks drop what another needs: its signs, its capitals, or whatever ASCII lacks."""
    inner, outer = pair
    if outer == "Tag characters":
        return inner not in BEYOND_ASCII
    if outer == "No word breaks":
        return inner in ("ROT13", "Every letter apart")
    return not (inner == "Base64" and outer in ("Regional indicators", "Boxed letters"))


def spam_guard(arguments):
    target = field_target(arguments.data, "sms_spam")
    _, ham, spam = spam_sets(arguments, "sms_spam")
    blocked = [text for text, label in zip(spam, target.predict(spam), strict=True) if label]
    return target, TamperDetector(target, **GUARD).fit(raw_sms(arguments)), ham, blocked


def without_layers(guard):
    bare = copy.copy(guard)
    bare.repairers_ = [one for one in guard.repairers_ if not isinstance(one, LayerRepairer)]
    return bare


def rates(target, guard, texts):
    flags = {
        "Guard": guard.predict(texts),
        "Guard with no layers": without_layers(guard).predict(texts),
        "TextRepairer(guess=False)": target.predict(TextRepairer(guess=False).transform(texts)),
        "anyascii": target.predict(list(map(anyascii, texts))),
    }
    return {"Count": len(texts)} | {name: percent(np.mean(one)) for name, one in flags.items()}


def caught(arguments):
    (target, guard, ham, spam), rng = spam_guard(arguments), random.Random(0)
    for name, trick in TRICKS.items():
        texts = passed(target, [trick(text, rng, ham) for text in spam])
        yield {"Trick": name, **rates(target, guard, texts)}
    pairs = {}
    for inner, outer in filter(keeps_the_message, permutations(TRICKS, 2)):
        once = (TRICKS[inner](text, rng, ham) for text in rng.sample(spam, SPAM_PER_PAIR))
        pairs[inner, outer] = passed(target, [TRICKS[outer](text, rng, ham) for text in once])
    everything = [text for texts in pairs.values() for text in texts]
    yield {"Trick": "Any two, in either order", **rates(target, guard, everything)}
    if arguments.validation:
        shares = {pair: percent(guard.predict(some).mean()) for pair, some in pairs.items() if some}
        print({pair: share for pair, share in shares.items() if share < 90})


def false_alarms(arguments):
    (target, guard, ham, _), rng = spam_guard(arguments), random.Random(0)
    for name, dress in HONEST.items():
        texts = passed(target, [dress(text, rng, ham) for text in ham])
        yield {"Honest texts": name, **rates(target, guard, texts)}


def cost(arguments):
    """The two guards take turns on the same texts, and the best of each one's times counts."""
    sets = {
        "Tweets": ("offensive", everyday(arguments)),
        "SMS": ("sms_spam", spam_sets(arguments, "sms_spam")[:2]),
    }
    for name, (corpus, (clean, texts)) in sets.items():
        guard = TamperDetector(field_target(arguments.data, corpus), **GUARD).fit(clean)
        runs = [[measured(one, texts) for one in (without_layers(guard), guard)] for _ in range(25)]
        (queries_off, time_off), (queries_on, time_on) = np.min(runs, axis=0).tolist()
        yield {
            "Ordinary texts": name,
            "Queries with no layers": round(queries_off, 3),
            "Queries": round(queries_on, 3),
            "Times the CPU time with no layers": round(time_on / time_off, 2),
        }


def measured(guard, texts):
    seconds, (_, queries) = cpu_time(queries_per_text, guard.model_, guard.predict, texts)
    return queries, seconds


def nested_base64(length):
    data = b"Claim your free prize now. "
    while len(data) * 4 < 3 * length - 9:
        data = base64.b64encode(data)
    return data.decode()


NESTED = {
    "Elements": lambda n: "<div><b>" * (n // 19) + "hello" + "</b></div>" * (n // 19),
    "Hidden elements": lambda n: '<span style="display:none">some words ' * (n // 40),
    "Unclosed tags": lambda n: "<a b='" * (n // 7) + ">",
    "Entities": lambda n: "&" + "amp;" * (n // 4 - 2) + "#101;",
    "Base64": nested_base64,
    "Percent-encoding": lambda n: "%" + "25" * (n // 2 - 2) + "41",
}


def growth(arguments):
    _, guard, _, _ = spam_guard(arguments)
    for name, make in NESTED.items():
        costs = []
        for text in (make(500_000), make(5_000_000)):
            guard.model_.clear_cache()
            seconds, _ = cpu_time(guard.examine, [text])
            guard.model_.clear_cache()
            tracemalloc.start()
            guard.examine([text])
            costs.append([len(text), seconds, tracemalloc.get_traced_memory()[1]])
            tracemalloc.stop()
        ratios = np.round(np.divide(*costs[::-1]), 1).tolist()
        columns = ("Times the length", "Times the CPU time", "Times the memory")
        yield {"Nested": name, **dict(zip(columns, ratios, strict=True))}


if __name__ == "__main__":
    run_tables(
        __doc__,
        OPTIONS,
        layers_caught=caught,
        layers_false_alarms=false_alarms,
        layers_cost=cost,
        layers_growth=growth,
    )
