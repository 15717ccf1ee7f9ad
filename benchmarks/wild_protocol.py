"""The filters, raw traffic and labelled texts on which the guard is measured against real spam.

With `--validation`, no test row is read. Part of the training or traffic rows stands in, and since
those have few disguises in Russian and none in Chinese, made-up ones are put on their bad texts.
"""

import random
import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from data import wild
from made_up import homophones, mixed_script
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

_CHARACTERS = {"analyzer": "char", "ngram_range": (1, 2)}


class Setting(NamedTuple):
    name: str
    train: pd.DataFrame
    traffic: list
    #: The texts as they came, their true labels, and the texts before a program disguised them.
    test: pd.DataFrame
    guard: dict
    vectorizer: dict | None = None

    def target(self):
        return trained(self.train.text, self.train.label, **(self.vectorizer or {}))


def trained(texts, labels, **vectorizer):
    steps = TfidfVectorizer(**vectorizer), LogisticRegression(C=10, max_iter=300)
    return make_pipeline(*steps).fit(texts, labels)


@cache
def settings(data, validation):
    train, traffic, test = _parts(data, "gambling_id", validation)
    if validation:
        traffic, test = traffic[:3500], traffic[3500:]
    stale = train[(train.label == 0) | (train.styled == 0)]
    gambling = traffic.text.tolist(), test, {"language": ["id", "en"], "fpr": 0.005}
    return [
        Setting("Gambling", train, *gambling),
        Setting("Gambling, stale filter", stale, *gambling),
        _russian(data, validation),
        _chinese(data, validation),
    ]


def _parts(data, name, validation):
    test = None if validation else wild(data, f"{name}_test")
    return wild(data, f"{name}_train"), wild(data, f"{name}_traffic"), test


def _russian(data, validation):
    train, traffic, test = _parts(data, "telegram_ru", validation)
    if validation:
        rng, train, test = random.Random(0), train[::2], train[1::2]
        texts = [
            mixed_script(row.text, rng) if row.label else row.text for row in test.itertuples()
        ]
        test = test.assign(text=texts)
    guard = {"language": ["ru", "en"], "fpr": 0.02}
    return Setting("Russian chat", train, traffic.text.tolist(), test, guard)


def _chinese(data, validation):
    train, traffic, test = _parts(data, "toxicloak_zh", validation)
    if validation:
        rng, keywords = random.Random(0), _keywords(pd.concat([train, traffic]))
        train, test = train[:1400], train[1400:]
        hidden = [keywords.sub(lambda word: homophones(word[0], rng), text) for text in test.text]
        test = test.assign(homophone_keywords=hidden)
    texts = np.where(test.label == 1, test.homophone_keywords, test.text)
    test = test.assign(undisguised=test.text, text=texts)
    guard = {"language": "zh", "fpr": 0.02}
    return Setting("Chinese homophones", train, traffic.text.tolist(), test, guard, _CHARACTERS)


def _keywords(rows):
    """Return a pattern of the pairs of characters that bad texts have far more often."""
    counter = CountVectorizer(analyzer="char", ngram_range=(2, 2), binary=True)
    counts = counter.fit_transform(rows.text)
    good, bad = (counts[rows.label.to_numpy() == label].sum(axis=0).A1 for label in (0, 1))
    words = counter.get_feature_names_out()[(bad >= 4) & (bad >= 5 * (good + 0.5))]
    return re.compile("|".join(word for word in words if re.fullmatch("[\u4e00-\u9fa5]+", word)))
