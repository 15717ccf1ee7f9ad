import pytest

from skadvtext import Attack, make_attack_set
from skadvtext.attacks import HardLabelSearch
from skadvtext.models import HardLabelAdapter
from skadvtext.perturb import ChangedWords, Perturbation
from tests.toys import LABELS, TEXTS, Spy, lexicon_model

WORDS = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"]
SYNONYMS = {word: [word + "x", word + "y"] for word in WORDS}


def needs_two(texts):
    return [int("bravoy" in text and "echo " not in text) for text in texts]


def test_it_gives_back_every_word_that_the_flip_does_not_need():
    found = make_attack_set(
        needs_two, [" ".join(WORDS)], attack=Attack(SYNONYMS, HardLabelSearch())
    )
    assert [found.X[1][start:end][:-1] for start, end in found.perturbed_spans[1]] == [
        "bravo",
        "echo",
    ]


def test_scores_make_no_difference_to_it():
    model = lexicon_model()
    one, other = (
        make_attack_set(m, TEXTS, LABELS, attack="hard_label")
        for m in (model, HardLabelAdapter(model))
    )
    assert (one.X.tolist(), one.success_rate) == (other.X.tolist(), 1)
    assert {len(spans) for spans in one.subset(one.y == 1).perturbed_spans} == {1}


@pytest.mark.parametrize("budget", [5, 40])
def test_it_keeps_to_the_budget_and_to_the_constraints(budget):
    attack = Attack(Perturbation(SYNONYMS, [ChangedWords(max_count=1)]), HardLabelSearch())
    found = make_attack_set(
        spy := Spy(needs_two), [" ".join(WORDS)], attack=attack, max_queries=budget
    )
    assert (found.y.sum(), len(spy.texts)) == (0, min(budget, 13))
