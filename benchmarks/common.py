"""What the benchmarks share: their arguments, data, targets and tables."""

import argparse
import json
import os
import pickle
import platform
import sqlite3
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_cache_path
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skadvtext import make_attack_set
from skadvtext.io import read_attack_log
from skadvtext.models import CallableModel, as_model

RESULTS = Path(__file__).parent / "results"
EXPERIMENT_LOG = RESULTS / "experiments.jsonl"
N_REFERENCE_ORIGINALS = 300


def parser(description):
    """Return the arguments that every benchmark takes."""
    arguments = argparse.ArgumentParser(description=description.splitlines()[0])
    arguments.add_argument("data", type=Path, help="the folder with attacks/ and corpora/")
    arguments.add_argument(
        "--cache",
        type=Path,
        default=user_cache_path("skadvtext") / "benchmarks",
        help="where replies and attacks are kept, so that a stopped run resumes",
    )
    return arguments


def parse(arguments):
    parsed = arguments.parse_args()
    parsed.cache.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("SKADVTEXT_DATA", str(parsed.data / "lexicons"))
    return parsed


def run_tables(description, **tables):
    """Make and report each table, or those that the command line names."""
    arguments = parser(description)
    arguments.add_argument("--only", nargs="+", choices=tables, default=tables)
    arguments = parse(arguments)
    for name in arguments.only:
        report(name, [print(row, flush=True) or row for row in tables[name](arguments)])


def read_tsv(path):
    return pd.read_csv(path, sep="\t", quoting=3, keep_default_na=False)


def corpus(data, name, split):
    return read_tsv(data / "corpora" / name / f"{split}.tsv.gz")


def attack_log(data, attack, split):
    return read_attack_log(data / "attacks" / f"sst2_{attack}_{split}.csv")


def reference_rows(data, attack="pwws"):
    """Return the first 300 originals of a test log, with their successful attacks."""
    log = attack_log(data, attack, "test")
    return log.subset(log.groups < N_REFERENCE_ORIGINALS)


def tfidf_target(data, name):
    """Train a fast target: logistic regression on words and pairs of words."""
    train = corpus(data, name, "train")
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return make_pipeline(vectorizer, LogisticRegression(C=10, max_iter=1000)).fit(
        train.text, train.label
    )


def recorded_default_model(cache):
    """Return the default model behind a record on disk. Queries count as usual; times don't."""
    model = as_model(None)
    record = sqlite3.connect(cache / "default.sqlite", timeout=60)
    record.execute("pragma journal_mode = wal")  # lets several benchmarks run at once
    record.execute("create table if not exists replies (text text primary key, logits blob)")

    def recorded(text):
        return record.execute("select logits from replies where text = ?", (text,)).fetchone()

    def default_model(texts):
        if new := [text for text in texts if recorded(text) is None]:
            rows = zip(new, map(np.ndarray.tobytes, model.predict_logits(new)), strict=True)
            with record:
                record.executemany("insert or ignore into replies values (?, ?)", rows)
        return np.array([np.frombuffer(recorded(text)[0]) for text in texts])

    return CallableModel(default_model, output="logits", classes=[0, 1], batch_size=2048)


def saved(path, make):
    """Return what `path` holds, making it first if need be."""
    if not path.exists():
        print(f"Making {path.stem}", flush=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def saved_attacks(cache, key, model, frame, **options):
    attack = partial(make_attack_set, model, frame.text, frame.label, **options)
    return saved(cache / f"{key}-{len(frame)}.pickle", attack)


def finished_cells():
    lines = EXPERIMENT_LOG.read_text().splitlines() if EXPERIMENT_LOG.exists() else []
    return {record["name"]: record for record in map(json.loads, lines)}


def queries_per_text(model, method, texts):
    """Call `method` from a cold cache. Return its result and its cost."""
    model.clear_cache()
    before = model.n_queries_
    return method(texts), (model.n_queries_ - before) / len(texts)


def report(name, rows):
    """Print a table, and save it with the hardware under results/."""
    print(pd.DataFrame(rows).to_string(index=False, na_rep=""), flush=True)
    RESULTS.mkdir(exist_ok=True)
    content = {"hardware": hardware(), "rows": rows}
    (RESULTS / f"{name}.json").write_text(json.dumps(content, indent=1, default=float) + "\n")


def hardware():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{os.cpu_count()} cores of {names[0] if names else platform.processor()}"


def percent(share):
    return round(100 * float(share), 1)
