"""How CheckHARD's time and memory grow, with a TF-IDF target; and the memory of a scan.

Each case runs in a new process, so that its peak memory is its own.
"""

import sys
import tempfile
import time
from pathlib import Path

import joblib

from benchmarks.common.data import corpus, tfidf_target
from benchmarks.common.harness import in_new_process, peak_megabytes, percent, run_tables
from skadvtext import CheckHardDetector, save
from skadvtext.cli import main as command_line
from skadvtext.models import CallableModel

CASES = [("sst2", 533), ("sst2", 10_000), ("sst2", 100_000), ("imdb", 500)]
SCANNED_ROWS = (10_000, 100_000)


def distinct_texts(data, name, n):
    """Number the test texts, so that repeating them gives no cache hits."""
    texts = corpus(data, name, "test").text.tolist()
    return [f"{texts[at % len(texts)]} #{'!' * (at // len(texts))}" for at in range(n)]


def score(data, folder, name, n):
    pipeline, inside = joblib.load(folder / f"{name}.joblib"), []

    def timed(texts):
        start = time.perf_counter()
        labels = pipeline.predict(texts)
        inside.append(time.perf_counter() - start)
        return labels

    model, texts = CallableModel(timed, batch_size=sys.maxsize), distinct_texts(data, name, n)
    detector = CheckHardDetector(model, lambda_adv=0.38).fit(texts[:1])
    detector.predict(["Load the table."])
    inside.clear()
    start = time.perf_counter()
    detector.decision_function(texts)
    seconds = time.perf_counter() - start
    return {
        "Texts": f"{n} {name}",
        "Queries": model.n_queries_,
        "Microseconds a query": round(1e6 * seconds / model.n_queries_),
        "Outside the model %": percent(1 - sum(inside) / seconds),
        "Peak MB": peak_megabytes(),
    }


def scan(folder, n):
    arguments = ["scan", f"{folder}/{n}.txt", "-d", f"{folder}/d.skadv", "-o", f"{folder}/out.csv"]
    try:
        command_line(
            [*arguments, "-q", "-m", f"{folder}/sst2.joblib", "--report", f"{folder}/r.html"]
        )
    except SystemExit as stop:
        if stop.code:
            raise RuntimeError("The scan failed.") from stop
    return {"Rows scanned": n, "Peak MB": peak_megabytes()}


def scaling(arguments):
    for name in ("sst2", "imdb"):
        joblib.dump(tfidf_target(arguments.data, name), arguments.cache / f"{name}.joblib")
    return [in_new_process(score, arguments.data, arguments.cache, *case) for case in CASES]


def scan_memory(arguments):
    target = tfidf_target(arguments.data, "sst2")
    detector = CheckHardDetector(target, lambda_adv=0.38, max_queries=12).fit(["Fine."])
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        joblib.dump(target, folder / "sst2.joblib")
        save(detector, folder / "d.skadv")
        for n in SCANNED_ROWS:
            (folder / f"{n}.txt").write_text("\n".join(distinct_texts(arguments.data, "sst2", n)))
            yield in_new_process(scan, folder, n)


if __name__ == "__main__":
    run_tables(__doc__, scaling=scaling, scan_memory=scan_memory)
