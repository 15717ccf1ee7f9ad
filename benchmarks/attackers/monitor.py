"""How soon ProbeMonitor notices a search among other traffic, its false alarms, and its cost."""

import pickle
import random
import time
from copy import copy

import numpy as np
from datasketch import MinHash, MinHashLSH

from benchmarks.common.data import corpus, evasion, tfidf_target
from benchmarks.common.harness import percent, run_tables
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
    """Mix new random words into each query, at random places."""
    rng = random.Random(0)

    def pad(text):
        own = text.split()
        for word in rng.choices(words, k=round(share * len(own))):
            own.insert(rng.randint(0, len(own)), word)
        return " ".join(own)

    return [list(map(pad, search)) for search in searches]


def ordinary(data, split):
    """Return reviews to attack, and other texts: reviews, tweets and text messages, shuffled."""
    reviews = corpus(data, "sst2", split).text.tolist()
    tweets = evasion(data, {"dev": "everyday_val", "test": "everyday_test"}[split]).text
    clean = [
        *reviews[N_SEARCHES:],
        *tweets,
        *corpus(data, "sms_spam", split).query("label == 0").text,
    ]
    random.Random(0).shuffle(clean)
    return reviews[:N_SEARCHES], clean[:N_CLEAN]


def searches_noticed(arguments):
    target, (_, earlier) = tfidf_target(arguments.data, "sst2"), ordinary(arguments.data, "dev")
    reviews, clean = ordinary(arguments.data, "test")
    kinds = {
        name: [queries_of(name.lower(), target, text)[:50] for text in reviews]
        for name in ("PWWS", "DeepWordBug", "Pruthi")
    }
    sessions = evasion(arguments.data, "human_sessions").groupby("session").text.agg(list)
    kinds["People, six tries or more"] = [tries for tries in sessions if len(set(tries)) >= 6]
    words = sorted(set(" ".join(clean).split()))
    for share in (0.25, 1, 5):
        kinds[f"PWWS, with {share:.0%} more random words"] = padded(kinds["PWWS"], words, share)
    for name, searches in kinds.items():
        row = {"Search": name, "Count": len(searches)}
        for state, monitor in (("no fit", ProbeMonitor()), ("fitted", ProbeMonitor().fit(earlier))):
            alarms, *flags = noticed_among(monitor, clean, searches)
            row[f"Noticed, {state}"] = percent(np.mean([one[:SOON].any() for one in flags]))
            row[f"False alarms, {state}"] = round(100 * float(alarms.mean()), 2)
        yield row


def templated(arguments):
    rng, (_, earlier) = random.Random(0), ordinary(arguments.data, "dev")
    tweets = evasion(arguments.data, "everyday_test").text.tolist()
    names, goods = ["Ada", "Bo", "Cem", "Dita", "Eli"], ["lamp", "red kettle", "garden hose", "rug"]
    templates = {
        "Order notices": lambda: (
            f"Your order {rng.randrange(10**6)} has been sent, and will arrive within "
            f"{rng.randrange(9)} days. Thank you for shopping."
        ),
        "Notices with four slots": lambda: (
            f"Hi {rng.choice(names)}, your {rng.choice(goods)} leaves depot {rng.randrange(99)} "
            f"at {rng.randrange(24)}:00. Reply STOP to opt out."
        ),
        "One viewer's comments": lambda: (
            f"Great video, loved part {rng.randrange(10**4)} of the series, thanks!"
        ),
        "Retweets of 50 tweets": lambda: (
            f"RT @user{rng.randrange(10**4)}: {rng.choice(tweets[:50])}"
        ),
    }
    kinds = {name: [make() for _ in range(2300)] for name, make in templates.items()}
    earlier += [text for texts in kinds.values() for text in texts[2000:]]
    kinds = {name: texts[:2000] for name, texts in kinds.items()}
    kinds["Ordinary texts"] = ordinary(arguments.data, "test")[1]
    for name, texts in kinds.items():
        yield {
            "Traffic": name,
            "Marked, no fit": percent(ProbeMonitor().observe(texts).mean()),
            "Marked, fitted": percent(ProbeMonitor().fit(earlier).observe(texts).mean()),
        }


def news(arguments):
    """Stories of one event share many rare words. The searches are on SST-2's short sentences."""
    train, test = (
        corpus(arguments.data, "ag_news", one).text.tolist() for one in ("train", "test")
    )
    target, half = tfidf_target(arguments.data, "sst2"), len(test) // 2
    searches = [
        queries_of("pwws", target, text)[:SOON] for text in ordinary(arguments.data, "test")[0]
    ]
    for name, earlier, texts in (
        ("Not fitted", [], test),
        ("Fitted on 7,600 training stories", train[-len(test) :], test),
        ("Fitted on the earlier half", test[:half], test[half:]),
    ):
        monitor = ProbeMonitor().fit(earlier)
        row = {
            "Monitor": name,
            "Stories marked": round(100 * copy(monitor).observe(texts).mean(), 2),
        }
        for share in (0.25, 1, 5):
            hidden = padded(searches, sorted(set(" ".join(texts).split())), share)
            flags = noticed_among(copy(monitor), texts, hidden)[1:]
            row[f"Noticed, with {share:.0%} more words"] = percent(np.mean(list(map(any, flags))))
        yield row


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
    run_tables(
        __doc__,
        monitor=searches_noticed,
        monitor_templated=templated,
        monitor_news=news,
        monitor_cost=cost,
    )
