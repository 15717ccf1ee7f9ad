"""The ten sites on which the guard is measured: each a filter, raw traffic and labelled texts.

With `--validation`, no test row is read. The training and traffic rows are cut anew into the three
parts. They have few disguises in Russian and none in Chinese, so those get made-up ones.
"""

import random
import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.common.data import corpus, wild
from benchmarks.common.made_up import homophones, mixed_script

_CHARACTERS = {"analyzer": "char", "ngram_range": (1, 2)}


class Site(NamedTuple):
    name: str
    train: pd.DataFrame
    #: A guard is fitted on their texts. Their labels stand for a moderator.
    week: pd.DataFrame
    #: The texts as they came, and their true labels.
    test: pd.DataFrame
    language: tuple = ("en",)
    fpr: float = 0.01
    vectorizer: dict | None = None

    @property
    def traffic(self):
        return self.week.text.tolist()

    @property
    def guard(self):
        return {"protect": 1, "language": list(self.language), "fpr": self.fpr}

    def target(self):
        return trained(self.train.text, self.train.label, **(self.vectorizer or {}))


def trained(texts, labels, **vectorizer):
    steps = TfidfVectorizer(**vectorizer), LogisticRegression(C=10, max_iter=300)
    return make_pipeline(*steps).fit(texts, labels)


def all_sites(data, validation):
    return [*plain_sites(data, validation), *disguised_sites(data, validation)]


@cache
def plain_sites(data, validation):
    """The six sites whose bad texts are seldom disguised."""

    def parts(name):
        def read(split):
            path = data / "sites" / f"{name}_{split}.jsonl.gz"
            return pd.read_json(path, lines=True, dtype={"text": str})

        return _parts(read, validation)

    def youtube(split):
        return corpus(data, "youtube_spam", "dev" if split == "traffic" else split)

    return [
        Site("Mail", *parts("mail_en")),
        Site("Game chat", *parts("game_en")),
        Site("Korean comments", *parts("comments_ko"), ("ko",), vectorizer=_CHARACTERS),
        Site("Smishing", *parts("smishing_en")),
        Site("Portuguese tweets", *parts("tweets_pt"), ("pt", "en")),
        Site("YouTube", *_parts(youtube, validation)),
    ]


@cache
def disguised_sites(data, validation):
    train, traffic, test = _parts(lambda split: wild(data, f"gambling_id_{split}"), validation)
    stale = train[(train.label == 0) | (train.styled == 0)]
    return [
        Site("Gambling", train, traffic, test, ("id", "en"), 0.005),
        Site("Gambling, stale filter", stale, traffic, test, ("id", "en"), 0.005),
        _russian(data, validation),
        _chinese(data, validation),
    ]


def _parts(read, validation):
    train, traffic = read("train"), read("traffic")
    if not validation:
        return train, traffic, read("test")
    if len(traffic) < 1000:  # half of it would be too few texts for a threshold
        return train[::2], traffic, train[1::2]
    half = len(traffic) // 2
    return train, traffic[:half], traffic[half:]


def _russian(data, validation):
    train, traffic, test = _parts(lambda split: wild(data, f"telegram_ru_{split}"), validation)
    if validation:
        rng, rows = random.Random(0), test.itertuples()
        test = test.assign(text=[mixed_script(r.text, rng) if r.label else r.text for r in rows])
    return Site("Russian chat", train, traffic, test, ("ru", "en"), 0.02)


def _chinese(data, validation):
    train, traffic, test = _parts(lambda split: wild(data, f"toxicloak_zh_{split}"), validation)
    if validation:
        rng, keywords = random.Random(0), _keywords(train)
        hidden = [keywords.sub(lambda word: homophones(word[0], rng), text) for text in test.text]
        test = test.assign(homophone_keywords=hidden)
    test = test.assign(text=np.where(test.label == 1, test.homophone_keywords, test.text))
    return Site("Chinese homophones", train, traffic, test, ("zh",), 0.02, _CHARACTERS)


def _keywords(rows):
    """Return a pattern of the pairs of characters that bad texts have far more often."""
    counter = CountVectorizer(analyzer="char", ngram_range=(2, 2), binary=True)
    counts = counter.fit_transform(rows.text)
    good, bad = (counts[rows.label.to_numpy() == label].sum(axis=0).A1 for label in (0, 1))
    words = counter.get_feature_names_out()[(bad >= 4) & (bad >= 5 * (good + 0.5))]
    return re.compile("|".join(word for word in words if re.fullmatch("[\u4e00-\u9fa5]+", word)))
