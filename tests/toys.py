"""Small targets and texts whose right answers can be worked out by hand."""

import re
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skadvtext.cli._demo import bundled
from skadvtext.models import CallableModel

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the benchmark data is not here")

POSITIVE, NEGATIVE = ("good", "great", "superb", "lovely"), ("bad", "dull", "awful", "weak")
WEIGHTS = {**dict.fromkeys(POSITIVE, 2.0), **dict.fromkeys(NEGATIVE, -2.0)}
# Each frame leans a little the wrong way, so losing the adjective flips the label.
WEIGHTS |= {"though": -0.5, "yet": 0.5}
SUBJECTS = ("film", "plot", "cast", "music", "ending", "script")
TEXTS = [
    f"the {subject} is {adjective} {'though' if adjective in POSITIVE else 'yet'} long"
    for subject, adjective in product(SUBJECTS, np.ravel([POSITIVE, NEGATIVE], order="F"))
]
LABELS = [1, 0] * (len(TEXTS) // 2)

#: Enough texts to tune a student on, in a fixed random order. None is among those above.
MANY_TEXTS = (
    np.random.RandomState(0)
    .permutation(
        [f"{text} the {one} the {other}" for text, one, other in product(TEXTS, SUBJECTS, SUBJECTS)]
    )
    .tolist()
)

ODD_TEXTS = [
    "",
    "   \n\t",
    "?!... ---",
    "caf\u00e9 na\u0308ive \u200bgo\u200dod \U0001f600 \u4e2d\u6587 \u05e9\u05dc\u05d5\u05dd",
    "lone \ud800 surrogate and \x00 null",
    "[SEP] </s> [MASK] <|endoftext|> <SPLIT> good",
    "x" * 3000,
    "a good film " * 120,
]


def lexicon_logits(texts):
    sums = [sum(WEIGHTS.get(word, 0) for word in re.findall(r"\w+", text)) for text in texts]
    return np.column_stack([np.zeros(len(texts)), sums])


def lexicon_labels(texts):
    return lexicon_logits(texts).argmax(axis=1)


def lexicon_model(**options):
    return CallableModel(lexicon_logits, output="logits", **{"classes": [0, 1], **options})


def tfidf_pipeline(labels=LABELS):
    return make_pipeline(TfidfVectorizer(), LogisticRegression(C=20)).fit(TEXTS, labels)


@cache
def spam_filter():
    """Return a filter of the demo's messages, its ham and its spam."""
    texts, labels = map(np.array, bundled("messages"))
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(texts, labels)
    return pipeline, texts[labels == "ham"].tolist(), texts[labels == "spam"].tolist()


class Spy:
    """A function that keeps the batches that it was given."""

    def __init__(self, function=lexicon_labels):
        self.function, self.batches = function, []

    def __call__(self, texts):
        self.batches.append(list(texts))
        return self.function(texts)

    @property
    def texts(self):
        return [text for batch in self.batches for text in batch]
