"""What the frozen samples were asked, and the models that they were fitted with."""

import json
import pickle
from functools import cache
from pathlib import Path

from tests.toys import lexicon_model, tfidf_pipeline

FROZEN = Path(__file__).parent / "frozen"

TEXTS = [
    "the film is good though long",
    "the plot is gerat though long",
    "the cast is estimable though long",
    "the music is muffle yet long",
    "the film is g00d and l.o.v.e.l.y though long",
    "the ending is suuuperb, gr*at and lov ely though",
    "theplot isgreat though",
    "the film is g\u043eod and lov\u200bely though long",
    "\ufeffthe script is dull yet long\u200e",
    "1,250 long-term films of 2004-05 are awfull yet long @name #tag http://example.com/a",
    "The Cast isn\u2019t Lovxly, though the cafe\u0301 is",
    "",
    "the plot is long " * 12 + "and dlul yet",
]
WORDS = ["good", "awful yet"]
PAIRS = [("g00d", "so good"), ("good", "so l0vely though"), ("good", "so bad")]
NOTICES = [f"Your order {n} has been sent, and is on its way." for n in range(10)]
PADDED_SEARCH = [
    f"{'so ' * n}claim {'very ' * n}several wonderful {'new ' * n}prizes before {word} tomorrow"
    for n, word in enumerate(("a", "b", "c", "d"))
]
SEARCH = [f"the film is good though long and {word}" for word in ("a", "b", "c", "d", "e")]


@cache
def expected(folder):
    return json.loads((FROZEN / folder / "expected.json").read_text())


@cache
def foreign_objects():
    """Other libraries' objects stay out of the pickles, since their own formats change."""
    from tests.tiny import tiny_model

    network, tokenizer = tiny_model("bert")
    return {"network": network, "tokenizer": tokenizer, "pipeline": tfidf_pipeline()}


def target(name):
    objects = foreign_objects()
    return {
        "lexicon": lexicon_model(),
        "tiny": (objects["network"], objects["tokenizer"]),
        "pipeline": objects["pipeline"],
        "named": None,
    }[name]


class Pickler(pickle.Pickler):
    def persistent_id(self, value):
        return next((name for name, one in foreign_objects().items() if one is value), None)


class Unpickler(pickle.Unpickler):
    def persistent_load(self, name):
        return foreign_objects()[name]


def answers(estimator):
    """Return all that an estimator says of the texts, as JSON."""
    said = {"predict": estimator.predict(TEXTS).tolist()}
    if hasattr(estimator, "decision_function"):
        said["decision_function"] = estimator.decision_function(TEXTS).tolist()
    if hasattr(estimator, "correct"):
        said["correct"] = estimator.correct(TEXTS).tolist()
    if hasattr(estimator, "suggest"):
        said["suggest"] = [[one.word for one in row] for row in estimator.suggest(TEXTS, 3)]
    if hasattr(estimator, "explain"):
        said["explain"] = list(estimator.explain(TEXTS))
    return said
