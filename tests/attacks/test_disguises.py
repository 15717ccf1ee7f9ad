"""The search for the words to hide, in each script, and the attack that adapts to a guard."""

import numpy as np
import pytest

from skadvtext import TamperDetector, make_attack_set
from skadvtext.attacks import Disguise
from skadvtext.models import CallableModel
from tests.toys import spam_filter

FILTER, HAM, SPAM = spam_filter()
# It blocks a text in which it knows no word, and stop words tell.
WEIGHTS = {"my": 2, "out": 2, "song": -2, "love": -0.5}


def logits(texts):
    return np.array([[0, 1 + sum(WEIGHTS.get(w, 0) for w in text.split())] for text in texts])


def labels(texts):
    return logits(texts).argmax(axis=1)


TARGETS = {"scores": CallableModel(logits, output="logits"), "labels": labels}


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_stop_words_are_hidden_and_innocent_words_are_left(target):
    found = make_attack_set(target, ["check out my song my friend"], attack="spaced")
    hidden = found.X[1]
    assert [hidden[start:end][::2] for start, end in found.perturbed_spans[1]] == [
        "out",
        "my",
        "my",
    ]


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_what_proved_telling_is_tried_first_in_the_next_text(target):
    texts = ["check out my song friend", "friend check my song out"]
    together, alone = (
        make_attack_set(target, some, attack="spaced") for some in (texts, texts[1:])
    )
    assert together.y.tolist() == [0, 1, 0, 1]
    assert together.n_queries[3] <= 3 < alone.n_queries[1]


@pytest.mark.parametrize("attack", ["disguise", "adaptive"])
def test_the_workers_change_no_result(attack):
    one, two = (make_attack_set(FILTER, SPAM[:12], attack=attack, n_jobs=n) for n in (1, 2))
    assert one.y.sum() > 8
    assert (one.X.tolist(), one.n_queries.tolist()) == (two.X.tolist(), two.n_queries.tolist())


@pytest.mark.parametrize("attack", ["leet", "adaptive", Disguise(["leet", "padding", "rot13"])])
@pytest.mark.parametrize("budget", [1, 2, 5, 25])
def test_the_search_counts_towards_the_budget(attack, budget):
    found = make_attack_set(FILTER, SPAM[:6], attack=attack, max_queries=budget)
    assert found.n_queries.max() <= budget


@pytest.mark.parametrize("trick", ["leet", "lookalike", "invisible", "spaced", "repeats", "masked"])
@pytest.mark.parametrize(
    ("word", "rest"),
    [
        ("заработок", "привет"),
        ("κέρδος", "γεια"),
        ("ربحية", "مرحبا"),
        ("도박장", "안녕"),
        ("赌场网", "你好"),
    ],
)
def test_each_trick_works_in_each_script(trick, word, rest):
    blocks = lambda texts: [word in text for text in texts]  # noqa: E731
    found = make_attack_set(blocks, [f"{rest} {word}"], attack=trick)
    assert found.predictions.tolist() == [True, False]
    assert found.X[1].startswith(f"{rest} ")


def test_the_adaptive_attack_tries_again_when_it_is_flagged():
    guard = TamperDetector(FILTER, protect="spam", repairers=[])
    with pytest.warns(UserWarning, match="replaces the built-in"):
        guard.fit([*HAM, *SPAM])
    once = make_attack_set(FILTER, SPAM[:20], attack="adaptive")
    adaptive = make_attack_set(guard, SPAM[:20], attack="adaptive")
    assert not guard.predict(adaptive.X[adaptive.y == 1]).any()
    assert adaptive.y.sum() > np.sum(guard.predict(once.X[once.y == 1]) == 0)
