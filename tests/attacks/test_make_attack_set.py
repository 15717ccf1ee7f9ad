from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline

from skadvtext import CheckHardDetector, MSPDetector, PredictionCorrector, make_attack_set, perturb
from skadvtext.attacks import (
    ATTACK_NAMES,
    Attack,
    GeneticSearch,
    GreedySearch,
    ParticleSwarmSearch,
    RankedSearch,
    get_attack,
)
from skadvtext.models import CallableModel
from skadvtext.text import split_words
from tests.toys import LABELS, ODD_TEXTS, TEXTS, Spy, lexicon_labels, lexicon_logits, lexicon_model

SEARCHES = [
    RankedSearch(),
    RankedSearch("deletion", step=1),
    RankedSearch("weighted"),
    GreedySearch(),
    GeneticSearch(6, 5),
    GeneticSearch(6, 5, improved=True),
    ParticleSwarmSearch(6, 8),
]
BLAND = {"good": ["great", "okay"], "superb": ["okay"], "lovely": ["okay"], "film": ["movie"]}


def small(name):
    """Return a recipe with distilgpt2 in place of the large language models."""
    attack = get_attack(name)
    candidates, constraints = attack.perturbation.candidates, attack.perturbation.constraints
    constraints = [
        replace(one, model="distilbert/distilgpt2") if isinstance(one, perturb.Fluency) else one
        for one in constraints
    ]
    if name == "bae":
        candidates = [replace(candidates[0], model="distilbert/distilbert-base-uncased")]
    perturbation = replace(attack.perturbation, candidates=candidates, constraints=constraints)
    return replace(attack, perturbation=perturbation)


@pytest.mark.parametrize("name", ATTACK_NAMES)
def test_every_recipe_attacks_and_serves_as_an_auxiliary(name):
    texts = [f"I have to say that {text}, as these things go." for text in TEXTS[:4]]
    found = make_attack_set(lexicon_model(), [*texts, "", "?!"], attack=small(name))
    attacked = found.subset(found.y == 1)
    assert len(attacked) >= 1
    assert (lexicon_labels(attacked.X) != attacked.task_labels).all()
    again = make_attack_set(lexicon_model(), texts[::-1], attack=small(name))
    assert set(again.X[again.y == 1]) == set(attacked.X)
    detector = CheckHardDetector(lexicon_labels, auxiliary=small(name), lambda_adv=0.5).fit(texts)
    assert detector.adversarial_score([texts[attacked.groups[0]]])[0] > 0


def test_the_rows_and_their_fields():
    texts = ["a good film though", "a bad film", "the film yet", "good though"]
    found = make_attack_set(lexicon_model(), texts, [1, 1, 1, 1], attack=Attack(BLAND))
    assert found.X.tolist() == [texts[0], "a okay film though", *texts[1:], "okay though"]
    assert found.y.tolist() == [0, 1, 0, 0, 0, 1]
    assert found.groups.tolist() == [0, 0, 1, 2, 3, 3]
    assert found.task_labels.tolist() == [1] * 6
    assert found.predictions.tolist() == [1, 0, 0, 1, 1, 0]
    assert found.perturbed_spans == [[], [(2, 6)], [], [], [], [(0, 4)]]
    assert found.status.tolist()[1:5] == ["succeeded", "skipped", "failed", "succeeded"]
    assert found.success_rate == pytest.approx(2 / 3)


@pytest.mark.parametrize("search", SEARCHES, ids=repr)
def test_a_search_combines_edits_within_its_constraints(search):
    text = "good superb lovely film though"
    free = make_attack_set(lexicon_model(), [text], attack=Attack(BLAND, search))
    assert [word.text for word in split_words(free.X[1])][:3] == ["okay"] * 3
    two_words = perturb.Perturbation(BLAND, [perturb.ChangedWords(max_count=2)])
    limited = make_attack_set(lexicon_model(), [text], attack=Attack(two_words, search))
    assert limited.status.tolist() == ["failed"]


@pytest.mark.parametrize("search", SEARCHES, ids=repr)
@pytest.mark.parametrize("budget", [1, 4, 6])
def test_the_budget_is_a_hard_cap(search, budget):
    model = lexicon_model()
    found = make_attack_set(
        model, ["good superb lovely film though"], attack=Attack(BLAND, search), max_queries=budget
    )
    assert found.status.tolist() == ["out_of_budget"]
    assert model.n_queries_ == found.n_queries[0] == budget


def test_ranking_starts_with_the_word_that_matters():
    attack = Attack({"film": ["bad"], "good": ["bad"]})
    assert make_attack_set(lexicon_model(), ["film good"], attack=attack).X[1] == "film bad"


def test_texts_advance_together():
    spy = Spy(lexicon_logits)
    make_attack_set(CallableModel(spy, output="logits", batch_size=10_000), TEXTS)
    assert len(spy.batches) <= 8


def test_min_confidence_goes_on_past_the_boundary():
    attack = Attack({"good": ["okay"], "film": ["bad"], "plot": ["dull"]})
    texts = ["good film plot though", "good though"]
    found = make_attack_set(lexicon_model(), texts, attack=attack, min_confidence=0.95)
    assert found.status.tolist() == ["succeeded", "succeeded", "failed"]
    assert softmax(lexicon_logits(found.X[1:2]))[0, 0] >= 0.95


def test_a_list_runs_every_attack_and_seeds_differ():
    found = make_attack_set(lexicon_model(), TEXTS[:1], attack=["pwws", "deepwordbug"])
    assert found.y.tolist() == [0, 1, 1]
    sets = [
        make_attack_set(lexicon_model(), TEXTS, attack="deepwordbug", random_state=seed).X.tolist()
        for seed in (0, 0, 1)
    ]
    assert sets[0] == sets[1] != sets[2]


def test_task_labels_keep_their_spelling():
    found = make_attack_set(lexicon_model(classes=["neg", "pos"]), TEXTS[:2], ["POS", "NEG"])
    assert found.task_labels.tolist() == ["POS", "POS", "NEG", "NEG"]


def test_success_is_judged_by_the_models_own_labels():
    lenient = FixedThresholdClassifier(LogisticRegression(C=20), threshold=1e-4)
    pipeline = make_pipeline(TfidfVectorizer(), lenient).fit(TEXTS, LABELS)
    assert not make_attack_set(pipeline, TEXTS, attack=Attack({"good": ["bad"]})).y.any()


def test_odd_texts_are_attacked_or_left_without_an_error():
    found = make_attack_set(lexicon_model(), ODD_TEXTS, attack=["pwws", "pruthi"], max_queries=300)
    assert found.X[found.y == 0].tolist() == ODD_TEXTS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": lexicon_labels}, "needs probabilities or logits"),
        ({"attack": "textfool"}, "Choose from: pwws"),
        ({"attack": []}, "attack must be"),
        ({"labels": [1]}, "labels must hold one label per text"),
        ({"labels": ["yes", "no"]}, "can't be matched.*label_map"),
        ({"texts": "good"}, "texts is a single string"),
        ({"min_confidence": 99}, "min_confidence must be"),
        ({"max_queries": 0}, "max_queries must be"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        make_attack_set(**{"model": lexicon_model(), "texts": TEXTS[:2], **arguments})


def test_an_adaptive_attack_also_avoids_the_flag():
    attack, texts = (
        Attack({"good": ["okay"], "film": ["bad"]}),
        ["good plot though", "good film yet"],
    )
    detector = MSPDetector(lexicon_model(), threshold=np.log(0.3)).fit(texts)
    assert detector.predict(make_attack_set(lexicon_model(), texts, attack=attack).X).any()
    found = make_attack_set(detector, texts, attack=attack)
    assert found.X[found.y == 1].tolist() == ["okay bad yet"]
    assert found.status[0] == "failed"


def test_an_adaptive_attack_must_survive_correction():
    detector = CheckHardDetector(lexicon_model(), auxiliary={"okay": ["good"]})
    corrector = PredictionCorrector(detector, lambda_mis=0.5).fit(TEXTS, LABELS)
    undone = make_attack_set(corrector, ["good though"], attack=Attack({"good": ["okay"]}))
    assert undone.status.tolist() == ["failed"]
    found = make_attack_set(corrector, ["good though"], attack=Attack({"good": ["okay", "meh"]}))
    assert found.X[1] == "meh though"
    assert corrector.predict(found.X).tolist() == [1, 0]


def test_against_keeps_the_attacks_that_fool_another_model():
    found = make_attack_set(lexicon_model(), ["good though", "superb though"], attack=Attack(BLAND))
    found.X[3] = "fine though"
    with pytest.warns(UserWarning, match=r"1 of 2 attacks \(50%\)"):
        kept = found.against(lambda texts: [int("fine" not in text) for text in texts])
    assert kept.X.tolist() == ["good though", "superb though", "fine though"]
    assert kept.status.tolist() == ["failed", "succeeded", "succeeded"]
