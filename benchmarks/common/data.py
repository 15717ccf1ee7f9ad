"""The benchmarks' corpora, logs and attack sets."""

import re
from functools import partial

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.common.harness import saved
from skadvtext import make_attack_set
from skadvtext.io import read_attack_log

N_REFERENCE_ORIGINALS = 300


def read_tsv(path):
    return pd.read_csv(path, sep="\t", quoting=3, keep_default_na=False)


def corpus(data, name, split):
    return read_tsv(data / "corpora" / name / f"{split}.tsv.gz")


def evasion(data, name):
    return read_tsv(data / "evasion" / f"{name}.tsv.gz")


def wild(data, name):
    return read_tsv(data / "wild" / f"{name}.tsv.gz")


def same_words(one, other):
    """Compare word for word, ignoring case and punctuation."""
    return re.findall(r"[^\W_]+", one.casefold()) == re.findall(r"[^\W_]+", other.casefold())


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


def saved_attacks(cache, key, model, frame, **options):
    attack = partial(make_attack_set, model, frame.text, frame.label, **options)
    return saved(cache / f"{key}-{len(frame)}.pickle", attack)
