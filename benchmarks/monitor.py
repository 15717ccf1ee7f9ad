"""How soon ProbeMonitor notices a search among other traffic, its false alarms, and its cost."""

import pickle
import random
import time

import numpy as np
from data import corpus, evasion, tfidf_target
from datasketch import MinHash, MinHashLSH
from harness import percent, run_tables

from skadvtext import ProbeMonitor, make_attack_set
from skadvtext.models import CallableModel

N_SEARCHES, N_CLEAN, SOON = 200, 5000, 10


def queries_of(attack, target, text):
    asked = []
    model = CallableModel(
        lambda X: asked.extend(X) or target.predict_proba(X), output="probabilities"
    )
    make_attack_set(model, [text], attack=attack)
    return asked


def noticed_among(monitor, clean, searches):
    """Shuffle the searches, each in its order, into the traffic. Return the flags of each."""
    lanes = [clean, *searches]
    turns = [lane for lane, texts in enumerate(lanes) for _ in texts]
    random.Random(0).shuffle(turns)
    waiting = list(map(iter, lanes))
    flags = monitor.observe([next(waiting[lane]) for lane in turns])
    turns = np.array(turns)
    return [flags[turns == lane] for lane in range(len(lanes))]


def padded(searches, words, share):
    rng = random.Random(0)

    def pad(text):
        return " ".join([text, *rng.choices(words, k=round(share * len(text.split())))])

    return [list(map(pad, search)) for search in searches]


def searches_noticed(arguments):
    target, reviews = (
        tfidf_target(arguments.data, "sst2"),
        corpus(arguments.data, "sst2", "test").text,
    )
    clean = [*reviews[N_SEARCHES:], *evasion(arguments.data, "everyday_test").text]
    clean += corpus(arguments.data, "sms_spam", "test").query("label == 0").text.tolist()
    kinds = {
        name: [queries_of(name.lower(), target, text)[:50] for text in reviews[:N_SEARCHES]]
        for name in ("PWWS", "DeepWordBug", "Pruthi")
    }
    sessions = evasion(arguments.data, "human_sessions").groupby("session").text.agg(list)
    kinds["People, six tries or more"] = [tries for tries in sessions if len(set(tries)) >= 6]
    words = sorted(set(" ".join(clean).split()))
    for share in (0.25, 0.5, 1):
        kinds[f"PWWS, with {share:.0%} more random words"] = padded(kinds["PWWS"], words, share)
    for name, searches in kinds.items():
        alarms, *flags = noticed_among(clean[:N_CLEAN], searches)
        yield {
            "Search": name,
            "Count": len(flags),
            f"Noticed within {SOON} queries": percent(np.mean([one[:SOON].any() for one in flags])),
            "Median query": int(np.median([one.argmax() + 1 for one in flags if one.any()] or [0]))
            or None,
            "False alarms": round(100 * float(alarms.mean()), 2),
        }


def templated(arguments):
    rng, tweets = random.Random(0), evasion(arguments.data, "everyday_test").text
    notice = "Your order {} has been sent, and will arrive within {} days. Thank you for shopping."
    kinds = {
        "Order notices": [
            notice.format(rng.randrange(10**6), rng.randrange(9)) for _ in range(2000)
        ],
        "Retweets of 50 tweets": [
            f"RT @user{n}: {rng.choice(tweets[:50].tolist())}" for n in range(2000)
        ],
    }
    for name, texts in kinds.items():
        yield {
            "Traffic": name,
            "Marked": percent(ProbeMonitor().observe(texts).mean()),
            "Marked, each from its own sender": percent(
                ProbeMonitor().observe(texts, range(2000)).mean()
            ),
        }


def seconds(function, texts):
    start = time.process_time()
    function(texts)
    return (time.process_time() - start) / len(texts)


def with_datasketch(texts):
    index, blank = MinHashLSH(0.5, num_perm=96), MinHash(96)
    for key, text in enumerate(texts):
        sketch = blank.copy()
        sketch.update_batch([text[at : at + 4].encode() for at in range(len(text) - 3)])
        index.query(sketch)
        index.insert(key, sketch)


def ten_windows(texts, window):
    monitor, times, sizes = ProbeMonitor(window=window), [], []
    for start in range(0, 10 * window, window):
        times.append(seconds(monitor.observe, texts[start : start + window]))
        sizes.append(len(pickle.dumps(monitor)))
    return times, sizes


def cost(arguments):
    window, texts = 3000, corpus(arguments.data, "offensive", "train").text.tolist()
    bare, sketched = (
        min(seconds(function, texts[:window]) for _ in range(7))
        for function in (tfidf_target(arguments.data, "offensive").predict, with_datasketch)
    )
    times, sizes = np.min([ten_windows(texts, window) for _ in range(7)], axis=0)
    ratios = {
        "Time, against the TF-IDF target's": np.mean(times) / bare,
        "datasketch's MinHashLSH, against the same": sketched / bare,
        "Time in the tenth window, against the first": times[-1] / times[0],
        "Memory after ten windows, against one": sizes[-1] / sizes[0],
    }
    return [{"Measure": name, "Ratio": round(ratio, 2)} for name, ratio in ratios.items()]


if __name__ == "__main__":
    run_tables(__doc__, monitor=searches_noticed, monitor_templated=templated, monitor_cost=cost)
