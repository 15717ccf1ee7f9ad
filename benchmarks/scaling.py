"""How CheckHARD's time and memory grow, with a TF-IDF target; and the memory of a scan.

Each case runs in a new process, so that its peak memory is its own.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import joblib
from common import corpus, parse, parser, percent, report, tfidf_target

from skadvtext import CheckHardDetector, save
from skadvtext.cli import main as command_line
from skadvtext.models import CallableModel

CASES = [("sst2", 533), ("sst2", 10_000), ("sst2", 100_000), ("imdb", 500)]
SCANNED_ROWS = (10_000, 100_000)


def distinct_texts(data, name, n):
    """Number the test texts, so that repeating them gives no cache hits."""
    texts = corpus(data, name, "test").text.tolist()
    return [f"{texts[at % len(texts)]} #{'!' * (at // len(texts))}" for at in range(n)]


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage would include the parent's peak
        return round(int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)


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


def in_new_process(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def main():
    data = parse(parser(__doc__)).data
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        targets = {name: tfidf_target(data, name) for name in ("sst2", "imdb")}
        for name, target in targets.items():
            joblib.dump(target, folder / f"{name}.joblib")
        report("scaling", [in_new_process(score, data, folder, *case) for case in CASES])

        detector = CheckHardDetector(targets["sst2"], lambda_adv=0.38, max_queries=12)
        save(detector.fit(["Fine."]), folder / "d.skadv")
        for n in SCANNED_ROWS:
            (folder / f"{n}.txt").write_text("\n".join(distinct_texts(data, "sst2", n)))
        report("scan_memory", [in_new_process(scan, folder, n) for n in SCANNED_ROWS])


if __name__ == "__main__":
    main()
