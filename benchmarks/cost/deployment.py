"""A remote target, the host's work beside a transformer, and how every detector's cost grows."""

import time
import tracemalloc
import warnings

import numpy as np
from sklearn.base import clone

from benchmarks.common.data import corpus, tfidf_target
from benchmarks.common.harness import run_tables
from benchmarks.common.host_time import seconds_outside_the_network
from skadvtext import TamperDetector, make_attack_set
from skadvtext.io._saved.saving import BUILT_IN
from skadvtext.models import CallableModel, TransformerModel
from tests.models.server import serving
from tests.tiny import tiny_model


def remote(arguments):
    target, ham = (
        tfidf_target(arguments.data, "sms_spam"),
        corpus(arguments.data, "sms_spam", "dev"),
    )
    texts = corpus(arguments.data, "sms_spam", "test").text[:500]
    guard = TamperDetector(target, protect=1).fit(ham.text[ham.label == 0])
    expected, serial = guard.adversarial_score(texts), {}
    for size, concurrency, fails_every in ((1, 1, 0), (1, 8, 0), (1, 8, 5), (8, 1, 0), (8, 8, 0)):
        with serving(target.predict_proba, 0.05, fails_every) as server:
            options = {"batch_size": size, "max_concurrency": concurrency, "retries": 8}
            guard.model_ = CallableModel(server.ask, output="probabilities", **options)
            start = time.perf_counter()
            scores = guard.adversarial_score(texts)
            seconds = time.perf_counter() - start
        serial.setdefault(size, seconds)
        yield {
            "batch_size": size,
            "max_concurrency": concurrency,
            "Requests that fail": f"1 in {fails_every}" if fails_every else "none",
            "Times as fast": round(serial[size] / seconds, 1),
            "Scores that differ": int(np.sum(~np.isclose(scores, expected))),
            "Texts answered twice": sum(count > 1 for count in server.answered.values()),
        }


def host(arguments):
    texts = corpus(arguments.data, "imdb", "test").text.sample(260, random_state=0).tolist()
    found = make_attack_set(tfidf_target(arguments.data, "imdb"), texts[:60], attack="deepwordbug")
    job = found.X.tolist(), found.y.tolist(), texts[60:]
    yield {
        "Reviews": len(job[2]),
        "Milliseconds per text": round(1000 * seconds_outside_the_network(*job), 1),
    }


def seconds_to_score(detector, texts):
    detector.model_.clear_cache()
    start = time.process_time()
    detector.decision_function(texts)
    return time.process_time() - start


def cost_of(detector, texts):
    """Return the seconds, and then the memory, each from a cold cache."""
    # One timing of a few milliseconds can be out by a factor of two.
    seconds = min(seconds_to_score(detector, texts) for _ in range(7))
    detector.model_.clear_cache()
    tracemalloc.start()
    detector.decision_function(texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak])


def growth(arguments):
    warnings.simplefilter("ignore")
    target, reviews = (
        tfidf_target(arguments.data, "sst2"),
        corpus(arguments.data, "sst2", "test").text,
    )
    found = make_attack_set(target, reviews[-60:])
    usual, many = reviews[:30].tolist(), reviews[:300].tolist()
    long = [" ".join(many[at : at + 10]) for at in range(0, 300, 10)]
    for name, kind in BUILT_IN.items():
        detector = kind(target, **{"max_queries": 50} if "CheckHard" in name else {})
        if detector.needs == "features":
            detector = clone(detector).set_params(model=TransformerModel(tiny_model()))
        detector.fit(found.X, found.y).decision_function(many)  # fills the word lists' caches
        base, row = cost_of(detector, usual), {"Detector": name.removesuffix("Detector")}
        for what, texts in (("length", long), ("rows", many)):
            seconds, memory = np.round(cost_of(detector, texts) / base, 1)
            row |= {f"Time, 10 times the {what}": seconds, f"Memory, 10 times the {what}": memory}
        yield row


if __name__ == "__main__":
    run_tables(__doc__, remote=remote, host=host, growth=growth)
