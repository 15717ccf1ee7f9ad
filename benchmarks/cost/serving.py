"""The service on loopback: its rate against the bare target's, and a long run with mishaps."""

import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path

import joblib
import numpy as np

from benchmarks.common.data import corpus
from benchmarks.common.field_protocol import everyday, field_target
from benchmarks.common.harness import recorded, run_tables
from benchmarks.common.service import service, wait_for
from benchmarks.people.evasion import GUARD, OPTIONS
from skadvtext import MSPDetector, TamperDetector, save
from skadvtext.io import TextFile, read_labelled
from skadvtext.models import ThresholdAdapter

CLIENTS, LONG_RUN, WARM_UP, PARTS = 8, 100_000, 200, 15
KILLED_RUN = 20_000


def ask_each(served, texts, senders=False, on_each=lambda at: None):
    """Send one text a request from all clients. Return each action, or None where none came."""

    def ask_some(first):
        client, actions = served.client(), {}
        for at in range(first, len(texts), CLIENTS):
            on_each(at)
            try:
                status, reply = client.check(texts[at], senders=[at % 500] if senders else None)
            except ConnectionError:
                status = None
            actions[at] = reply["findings"][0]["action"] if status == 200 else None
        return actions

    with ThreadPoolExecutor(CLIENTS) as threads:
        actions = {
            at: one for some in threads.map(ask_some, range(CLIENTS)) for at, one in some.items()
        }
    return [actions[at] for at in range(len(texts))]


def rates(arguments):
    """The bare target is served as an MSPDetector, which asks it once and does nothing more."""
    clean, tweets = everyday(arguments)
    bert = "unitary/toxic-bert"
    targets = (
        ("TF-IDF", field_target(arguments.data, "offensive"), "-m filter.joblib", len(tweets)),
        (
            "toxic-bert",
            ThresholdAdapter(recorded(arguments, bert, "toxic-bert"), "toxic"),
            f"-m {bert} --threshold-label toxic",
            600,
        ),
    )
    for name, target, options, n in targets:
        with tempfile.TemporaryDirectory() as own:
            folder, guard = Path(own), TamperDetector(target, **GUARD).fit(clean)
            joblib.dump(targets[0][1], folder / "filter.joblib")
            save(guard, folder / "guard.skadv")
            save(MSPDetector(target).fit(clean), folder / "bare.skadv")
            rate, actions = {}, {}
            for file, senders in (("bare", False), ("guard", False), ("guard", True)):
                with service(folder, f"-d {file}.skadv {options}", workers=2) as served:
                    ask_each(served, clean[: min(WARM_UP, n // 10)])
                    start = time.perf_counter()
                    # Clients connect anew for each part, since chance gives each its worker.
                    parts = (tweets[at : at + n // PARTS] for at in range(0, n, n // PARTS))
                    actions[file] = [
                        one for part in parts for one in ask_each(served, part, senders)
                    ]
                    rate[file, senders] = n / (time.perf_counter() - start)
        expected = [one.action for one in guard.examine(tweets[:n])]
        yield {
            "Target": name,
            "Requests": n,
            "Actions unlike examine's": int(np.sum(np.array(actions["guard"]) != expected)),
            "Rate, against the bare target's": round(rate["guard", False] / rate["bare", False], 2),
            "With the monitor": round(rate["guard", True] / rate["bare", False], 2),
        }


def long_run(arguments):
    """After a fifth of the requests the file is replaced, and after a third a worker is killed."""
    target, (clean, tweets) = field_target(arguments.data, "offensive"), everyday(arguments)
    pool = [*tweets, *corpus(arguments.data, "offensive", "train").text]
    texts = [f"{pool[at % len(pool)]} {at // len(pool)}" for at in range(LONG_RUN)]
    guard, megabytes = TamperDetector(target, **GUARD).fit(clean), []
    with tempfile.TemporaryDirectory() as own:
        joblib.dump(target, (folder := Path(own)) / "filter.joblib")
        save(guard, folder / "guard.skadv")
        with service(folder, "-d guard.skadv -m filter.joblib", workers=2) as served:

            def on_each(at):
                if at == LONG_RUN // 5:  # another file with the same verdicts
                    save(deepcopy(guard).set_params(verbose=True), folder / "guard.skadv")
                if at == LONG_RUN // 3:
                    wait_for(lambda: served.log.read_text().count("serves the detector") == 4)
                    max(served.workers(), key=lambda one: one.cpu_times().user).kill()
                if at in (LONG_RUN // 2, LONG_RUN * 3 // 4, LONG_RUN - CLIENTS):
                    megabytes.append(sum(one.memory_info().rss for one in served.workers()) / 2**20)

            actions = ask_each(served, texts, True, on_each)
    expected = [one.action for one in guard.examine(texts)]
    yield {
        "Requests": LONG_RUN,
        "Wrong": sum(one not in (own, None) for one, own in zip(actions, expected, strict=True)),
        "Failed": actions.count(None),
        "Memory at three quarters, against half": round(megabytes[1] / megabytes[0], 2),
        "At the end": round(megabytes[2] / megabytes[0], 2),
    }


def with_a_journal(arguments):
    """Three services take turns, so that a change in the machine's speed falls on them all."""
    target, (clean, tweets) = field_target(arguments.data, "offensive"), everyday(arguments)
    options = {
        "": "",
        "A journal": "--journal a",
        "And a candidate": "--journal b --candidate c.skadv",
    }
    with tempfile.TemporaryDirectory() as own, ExitStack() as stack:
        joblib.dump(target, (folder := Path(own)) / "filter.joblib")
        for name in ("guard", "c"):
            save(TamperDetector(target, **GUARD).fit(clean), folder / f"{name}.skadv")
        served, seconds = {}, dict.fromkeys(options, 0.0)
        for name, more in options.items():
            command = f"-d guard.skadv -m filter.joblib {more}"
            served[name] = stack.enter_context(service(folder, command, workers=2))
            wait_for(lambda name=name: not served[name].client().send("/health")[1]["warnings"])
            ask_each(served[name], clean[:WARM_UP])
        for part in np.array_split(np.array(tweets, object), PARTS):
            for name, one in served.items():
                start = time.perf_counter()
                ask_each(one, part.tolist(), senders=True)
                seconds[name] += time.perf_counter() - start
                time.sleep(1)  # so that no service works in another's turn
        rates = {name: round(seconds[""] / seconds[name], 2) for name in list(options)[1:]}
        texts = [f"{tweets[at % len(tweets)]} {at}" for at in range(KILLED_RUN)]
        yield {f"{name}: rate, against none": rate for name, rate in rates.items()} | with_a_kill(
            served["A journal"], folder / "a", texts
        )


def with_a_kill(served, journal, texts):
    answered_at, killed_at = {}, []

    def on_each(at):
        answered_at[at - CLIENTS] = time.monotonic()
        if at == len(texts) // 2:
            max(served.workers(), key=lambda one: one.cpu_times().user).kill()
            killed_at.append(time.monotonic())

    actions = ask_each(served, texts, True, on_each)
    time.sleep(1)
    counts = Counter(read_labelled(TextFile(journal), None)[0])
    lost = [at for at, text in enumerate(texts) if actions[at] and not counts[text]]
    return {
        "Requests, with a worker killed": len(texts),
        "In the journal twice": sum(counts[text] > 1 for text in texts),
        "Answered and not in it": len(lost),
        "Of those, from before its last second": sum(
            abs(killed_at[0] - answered_at.get(at, 0)) > 1 for at in lost
        ),
    }


if __name__ == "__main__":
    run_tables(
        __doc__, OPTIONS, serving=rates, serving_long=long_run, serving_journal=with_a_journal
    )
