"""Run a script's tables, and save each with the commit, machine and command that made it.

A table is a function of the arguments that yields rows. A script ends with `run_tables`.
"""

import argparse
import json
import multiprocessing
import os
import pickle
import platform
import resource
import sqlite3
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pooch

from skadvtext.models import as_model, language

RESULTS = Path(__file__).parents[1] / "results"


def run_tables(description, options=None, **tables):
    """Make each table, or those that the command line names. `options` adds arguments."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder with attacks/ and corpora/")
    parser.add_argument(
        "--cache",
        type=Path,
        default=pooch.os_cache("skadvtext") / "benchmarks",
        help="where replies, attacks and targets are kept, so that a stopped run resumes",
    )
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    parser.add_argument(
        "--dtype",
        default="bfloat16",
        help="that of the trained transformers; float32 is faster where the CPU lacks bfloat16",
    )
    for flag, settings in (options or {}).items():
        parser.add_argument(flag, **settings)
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("SKADVTEXT_DATA", str(arguments.data / "lexicons"))
    made = provenance(arguments)
    for name in arguments.only:
        if getattr(tables[name], "is_resumable", False):
            for row in tables[name](arguments):
                with (RESULTS / f"{name}.jsonl").open("a") as log:
                    log.write(json.dumps({**row, **made}) + "\n")
            continue
        rows = [print(row, flush=True) or row for row in tables[name](arguments)]
        print(pd.DataFrame(rows).to_string(index=False, na_rep=""), flush=True)
        content = json.dumps({**made, "rows": rows}, indent=1, default=float)
        if rows and not getattr(arguments, "validation", False):
            (RESULTS / f"{name}.json").write_text(content + "\n")


def resumable(table):
    """Mark a table that takes hours: each row is appended to its file as it comes."""
    table.is_resumable = True
    return table


def finished_rows(name):
    path = RESULTS / f"{name}.jsonl"
    lines = path.read_text().splitlines() if path.exists() else []
    return {row["name"]: row for row in map(json.loads, lines)}


def provenance(arguments):
    def git(*words):
        return subprocess.check_output(["git", *words], cwd=RESULTS.parents[1], text=True).strip()

    changed = git("status", "--porcelain", "--", "skadvtext", "benchmarks/*.py")
    folders = {arguments.data: "DATA", arguments.cache: "CACHE"}
    words = [folders.get(Path(word), word) for word in sys.argv[1:]]
    return {
        "commit": git("rev-parse", "--short", "HEAD") + ("+changes" if changed else ""),
        "machine": machine(),
        "command": " ".join(["python -m", sys.modules["__main__"].__spec__.name, *words]),
    }


def machine():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    if (torch := sys.modules.get("torch")) and torch.cuda.is_available():
        return f"one {torch.cuda.get_device_name()}"
    return f"{os.cpu_count()} cores of {names[0] if names else platform.processor()}"


def keep_on_disk(cache, path):
    """Put a record on disk behind a cache of replies. Queries count as usual; times don't."""
    if "fetch_batch" in vars(cache):
        return
    record = sqlite3.connect(path, timeout=600, check_same_thread=False)
    record.execute("pragma journal_mode = wal")  # lets several benchmarks run at once
    record.execute("create table if not exists replies (question blob primary key, reply blob)")
    fetch_batch = cache.fetch_batch

    def replay(kind, texts, compute):
        keys = {text: f"{kind}\0{text}".encode(errors="surrogatepass") for text in texts}
        query = "select reply from replies where question = ?"
        found = {text: record.execute(query, (key,)).fetchone() for text, key in keys.items()}
        if new := [text for text in texts if found[text] is None]:
            found |= {t: (pickle.dumps(reply),) for t, reply in zip(new, compute(new), strict=True)}
            with record:
                rows = [(keys[text], *found[text]) for text in new]
                record.executemany("insert or ignore into replies values (?, ?)", rows)
        return [pickle.loads(found[text][0]) for text in texts]

    cache.fetch_batch = lambda kind, texts, compute: fetch_batch(
        kind, texts, lambda new: replay(kind, new, compute)
    )


def recorded(arguments, model=None, name="default"):
    """Return a model whose replies are kept on disk, as are the default language model's."""
    model, reader = as_model(model), "distilbert/distilgpt2"
    keep_on_disk(model.cache, arguments.cache / f"{name}.sqlite")
    readings = language.cache_of(reader, language.commit_of(reader))
    keep_on_disk(readings, arguments.cache / "readings.sqlite")
    return model


def saved(path, make):
    """Return what `path` holds, making it first if need be."""
    if not path.exists():
        print(f"Making {path.stem}", flush=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def in_new_process(function, *arguments):
    """Run a function where memory is its own, and no reply is on record."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage would include the parent's peak
        return round(int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)


def queries_per_text(model, method, texts):
    """Call `method` from a cold cache. Return its result and its cost."""
    model.clear_cache()
    before = model.n_queries_
    return method(texts), (model.n_queries_ - before) / len(texts)


def percent(share):
    return round(100 * float(share), 1)
