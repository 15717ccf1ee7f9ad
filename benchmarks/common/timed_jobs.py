"""Time detectors and attacks by their public names alone, so that any commit can be timed."""

import contextlib
import gc
import io
import os
import tempfile
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import transformers

import skadvtext
from benchmarks.common.data import attack_log, corpus, reference_rows, tfidf_target
from benchmarks.common.host_time import DEFAULT_MODEL, Meter, tiny_target
from skadvtext import cli
from skadvtext.attacks import ATTACK_NAMES
from skadvtext.models import as_model
from skadvtext.perturb import _wordnet

#: Each detector's class and options. CheckHARD has the threshold of its reference scores.
DETECTORS = {
    "CheckHARD": ("CheckHard", {"lambda_adv": 0.38}),
    "CheckHARD, max_queries=25": ("CheckHard", {"lambda_adv": 0.38, "max_queries": 25}),
    **{
        name: (name, {})
        for name in ("MSP", "Doctor", "Mahalanobis", "MLE", "RDE", "Trusted", "FGWS", "RSV", "WDR")
    },
    "ADDMU": ("ADDMU", {}),
    "Tamper": ("Tamper", {}),
    "Tamper, protect": ("Tamper", {"protect": 0}),
}
ATTACKS = (*ATTACK_NAMES, "disguise", "adaptive")
_N_FITTED, _WARM_UP = 160, "A warm and funny story, told with charm and wit."
#: What `scan` is given as its model.
MODEL = None


class Job(NamedTuple):
    method: str
    #: "predict", "decision_function", "scan" or "make_attack_set".
    call: str
    #: "sentences", "reviews" or "reference rows".
    texts: str
    count: int
    #: "tiny", "tiny:" and a tokenizer's name, "DistilBERT" or "TF-IDF".
    target: str = "tiny"


class Timing(NamedTuple):
    seconds: float
    host_seconds: float
    operations: int
    queries: int
    answers: list


def time_jobs(data, jobs):
    return [time_job(data, job) for job in jobs]


def time_job(data, job):
    """The weights and tables are loaded, but no text, word or synonym has been met."""
    global MODEL
    warnings.simplefilter("ignore")
    transformers.logging.disable_progress_bar()
    MODEL, texts = as_model(_target(data, job.target)), _texts(data, job.texts)[: job.count]
    with tempfile.TemporaryDirectory() as folder:
        run = _runner(data, job, Path(folder))
        run([_WARM_UP])
        _wordnet.synonyms.cache_clear()
        gc.collect()  # what loading has left to collect would fall on either commit by chance
        before = MODEL.n_queries_
        with Meter() as meter:
            answers = run(texts)
    queries = MODEL.n_queries_ - before
    return Timing(meter.seconds, meter.host_seconds, meter.operations, queries, list(answers))


def _runner(data, job, folder):
    if job.method in ATTACKS:

        def attack(texts):
            found = skadvtext.make_attack_set(MODEL, texts, attack=job.method)
            by_original = dict(zip(found.groups[found.y == 1], found.X[found.y == 1], strict=True))
            return [by_original.get(row) for row in range(len(texts))]

        return attack
    skadvtext.save(_fitted(data, job.method, job.target), path := folder / "detector.skadv")
    if job.call != "scan":
        return getattr(skadvtext.load(path, model=MODEL), job.call)

    def scan(texts):
        source, output = folder / "texts.jsonl", folder / f"{len(os.listdir(folder))}.jsonl"
        pd.DataFrame({"text": texts}).to_json(source, orient="records", lines=True)
        words = ["scan", source, "-d", path, "-m", f"{__name__}:MODEL", "-o", output, "-q"]
        with contextlib.suppress(SystemExit), contextlib.redirect_stderr(io.StringIO()):
            cli.main(list(map(str, words)))
        return pd.read_json(output, lines=True).adversarial

    return scan


@cache
def _fitted(data, method, target):
    name, options = DETECTORS[method]
    kind = getattr(skadvtext.detectors, f"{name}Detector")
    rows = attack_log(data, "pwws", "val").subset(slice(_N_FITTED))
    detector = kind(as_model(_target(data, target)), **options)
    if "lambda_adv" in options or "protect" in options:
        return detector.fit(rows.X[rows.y == 0])
    return detector.fit(rows.X, rows.y)


@cache
def _target(data, name):
    if name == "TF-IDF":
        return tfidf_target(data, "sst2")
    if name == "DistilBERT":
        network = transformers.AutoModelForSequenceClassification.from_pretrained(DEFAULT_MODEL)
        return network, transformers.AutoTokenizer.from_pretrained(DEFAULT_MODEL)
    return tiny_target(name.partition(":")[2] or DEFAULT_MODEL)


@cache
def _texts(data, kind):
    if kind == "reference rows":
        return reference_rows(data).X.tolist()
    if kind == "reviews":
        return corpus(data, "imdb", "test").text.tolist()
    return np.concatenate([corpus(data, "sst2", split).text for split in ("test", "dev")]).tolist()
