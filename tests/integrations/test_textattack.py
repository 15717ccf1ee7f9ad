"""The bridge, against the real TextAttack. Run it with ``tox -e textattack``."""

import pickle
from collections import OrderedDict

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.base import clone

from skadvtext import CheckHardDetector, MSPDetector, make_attack_set
from skadvtext.integrations import (
    TextAttackAuxiliary,
    TextAttackGenerator,
    TextAttackModel,
    as_textattack_victim,
)
from skadvtext.io import read_attack_log
from skadvtext.models import CallableModel, as_model
from skadvtext.perturb import get_perturbation
from tests.pair_toys import agreement_model
from tests.toys import LABELS, TEXTS, lexicon_labels, lexicon_logits, lexicon_model

RECIPES = ["PWWSRen2019", "DeepWordBugGao2018", "Pruthi2019"]


def build(textattack, recipe, model=None):
    victim = as_textattack_victim(model or lexicon_model())
    return getattr(textattack.attack_recipes, recipe).build(victim)


def test_its_pwws_proposes_what_ours_does(textattack):
    text = "the charming geese were never boring , and a ring rang"
    theirs = TextAttackAuxiliary(build(textattack, "PWWSRen2019")).variants(text)
    assert sorted(theirs) == sorted(get_perturbation("pwws").variants(text))


@pytest.mark.parametrize("recipe", RECIPES)
def test_as_an_auxiliary(textattack, recipe, attacks):
    auxiliary = TextAttackAuxiliary(build(textattack, recipe))
    detector = clone(CheckHardDetector(lexicon_labels, auxiliary=auxiliary, lambda_adv=0.5))
    scores = detector.fit(TEXTS).adversarial_score([*attacks.X[:6], "", "?!"])
    assert scores.max() > 0
    assert detector.adversarial_score(attacks.X[5::-1]).tolist() == scores[5::-1].tolist()


@pytest.mark.parametrize("recipe", RECIPES)
def test_as_a_generator(textattack, recipe):
    generator, state = TextAttackGenerator(build(textattack, recipe)), np.random.get_state()[1]
    found = make_attack_set(lexicon_model(), TEXTS[:6], LABELS[:6], attack=generator)
    attacked = found.subset(found.y == 1)
    assert len(attacked) >= 3
    assert (lexicon_labels(attacked.X) != attacked.task_labels).all()
    assert all(attacked.perturbed_spans)
    assert (np.random.get_state()[1] == state).all()
    again = make_attack_set(lexicon_model(), TEXTS[:6], LABELS[:6], attack=generator)
    assert again.X.tolist() == found.X.tolist()


def test_a_generator_takes_our_budget_confidence_and_defence(textattack):
    generator, model = TextAttackGenerator(build(textattack, "DeepWordBugGao2018")), lexicon_model()
    detector = MSPDetector(model, threshold=-1.5).fit(TEXTS)
    for target, options, status in [
        (model, {}, "succeeded"),
        (model, {"max_queries": 3}, "out_of_budget"),
        (model, {"min_confidence": 0.9}, "failed"),
        (detector, {}, "failed"),
    ]:
        assert make_attack_set(target, TEXTS[:1], attack=generator, **options).status[0] == status


def test_our_model_as_its_victim(textattack, tiny_bert):
    result = build(textattack, "PWWSRen2019").attack(TEXTS[0], 1)
    assert lexicon_labels([result.perturbed_text()]).tolist() == [0]
    hard = as_textattack_victim(CallableModel(lexicon_labels, classes=[0, 1]))
    assert hard(["good", "bad"]).tolist() == [[0, 1], [1, 0]]


def test_its_wrapper_as_our_target(textattack, tiny_bert):
    network, tokenizer = pickle.loads(pickle.dumps(tiny_bert))
    tokenizer.model_max_length = 30
    wrapper = textattack.models.wrappers.HuggingFaceModelWrapper(network.eval(), tokenizer)
    expected = as_model(tiny_bert).predict_logits(TEXTS)
    np.testing.assert_allclose(TextAttackModel(wrapper).predict_logits(TEXTS), expected, atol=1e-4)
    probabilities = TextAttackModel(as_textattack_victim(lexicon_model())).predict_logits(TEXTS)
    np.testing.assert_allclose(np.exp(probabilities), softmax(lexicon_logits(TEXTS), axis=1))


def test_an_unwrapped_attack_says_what_to_do(textattack):
    attack = build(textattack, "Pruthi2019")
    with pytest.raises(TypeError, match="TextAttackAuxiliary"):
        CheckHardDetector(lexicon_labels, auxiliary=attack).fit(TEXTS)
    with pytest.raises(ValueError, match="TextAttackGenerator"):
        make_attack_set(lexicon_model(), TEXTS, attack=attack)


def test_a_recipe_attacks_one_text_of_a_pair_and_textattack_attacks_our_pair_model(
    textattack, tmp_path
):
    model, pairs = agreement_model(), [("a good one", "the film is great though")]
    recipe = textattack.attack_recipes.DeepWordBugGao2018.build(as_textattack_victim(model))
    found = make_attack_set(model, pairs, attack=TextAttackGenerator(recipe))
    assert (found.X[1][0], found.predictions.tolist()) == ("a good one", [1, 0])

    result = recipe.attack(OrderedDict(premise=pairs[0][0], hypothesis=pairs[0][1]), 1)
    logger = textattack.loggers.CSVLogger(str(tmp_path / "log.csv"))
    logger.log_attack_result(result)
    logger.flush()
    log = read_attack_log(tmp_path / "log.csv")
    assert log.X.tolist() == [pairs[0], result.perturbed_result.attacked_text.tokenizer_input]
    assert log.fields == ("premise", "hypothesis")
