import numpy as np
import pytest

from skadvtext import TamperDetector
from skadvtext.models import CallableModel
from skadvtext.repair import SynonymRepairer
from tests.toys import TEXTS, Spy, lexicon_labels, lexicon_logits, lexicon_model


def tamper(model=None, **options):
    return TamperDetector(model or lexicon_model(), language_model=None, **options)


@pytest.fixture(scope="module")
def fitted(attacks):
    return tamper().fit(attacks.X, attacks.y)


@pytest.mark.parametrize(
    "damaged", ["lovley", "loely", "lovelly", "l\u043evely", "lov\u200bely", "lov ely"]
)
def test_damage_is_found_located_and_corrected(fitted, damaged):
    texts = [f"the film is {word} though long" for word in ("lovely", damaged)]
    assert fitted.predict(texts).tolist() == [0, 1]
    assert fitted.suggest(texts)[1][0].word == damaged
    assert fitted.correct(texts[1:]).tolist() == [1]


def test_a_compound_may_be_a_synonym():
    best = max(SynonymRepairer().propose("a self-colored film"), key=lambda one: one.plausibility)
    assert best[:3] == (2, 14, "solid")


def test_a_repair_keeps_the_capital():
    best = max(SynonymRepairer().propose("Lovxly"), key=lambda repair: repair.plausibility)
    assert best.replacement == "Lovely"


def test_curly_apostrophes_and_split_accents_are_not_odd():
    usual, typed = "the caf\u00e9 isn't good", "the cafe\u0301 isn\u2019t good"
    one, other = (SynonymRepairer().propose(text) for text in (usual, typed))
    assert {repair[2:] for repair in one if repair.plausibility > -5} == {
        repair[2:] for repair in other if repair.plausibility > -5
    }


def test_an_odd_word_that_changes_nothing_is_no_attack(fitted):
    assert fitted.predict(["the fiml by Kieslowski is lovely though lnog"]).tolist() == [0]


@pytest.mark.parametrize("max_queries", [2, 3, 8, 20, 100])
@pytest.mark.parametrize("method", ["decision_function", "suggest", "correct", "explain"])
def test_max_queries_is_a_hard_cap_over_all_models(attacks, max_queries, method):
    target, support = Spy(lexicon_logits), Spy()
    model = CallableModel(target, output="logits")
    detector = tamper(model, max_queries=max_queries, support_models=[support])
    detector.fit(attacks.X, attacks.y)
    for text in ("", "gerat", "the gerat estimable fiml is dlul though tedious " * 300):
        target.batches.clear()
        support.batches.clear()
        getattr(detector, method)([text])
        assert len(target.texts) + len(support.texts) <= max_queries


def test_a_plain_text_stops_early_and_a_doubtful_one_uses_its_budget(attacks):
    detector = tamper(CallableModel(spy := Spy(lexicon_logits), output="logits"), max_queries=8)
    detector.fit(attacks.X, attacks.y).model_.clear_cache()
    spy.batches.clear()
    detector.predict(["good, great, superb"])
    assert len(spy.texts) == 1
    detector.predict(["the estimable picture is comely though protracted"])
    assert 1 + 6 < len(spy.texts) <= 1 + 8  # a query is kept for a pile that it may not need


def test_repairs_are_joined_when_none_is_enough_alone(fitted):
    one, both = (f"the film is gerat and {word} though dull though" for word in ("long", "suprb"))
    flips = fitted.explain([one, both]).repair_flips
    assert flips[1] > flips[0] + 0.1
    assert {one.word for one in fitted.suggest([both], k=2)[0]} == {"gerat", "suprb"}


def test_explanations_add_up_to_the_score(attacks):
    detector = tamper(support_models=[lexicon_labels]).fit(attacks.X, attacks.y)
    frame = detector.explain(attacks.X)
    np.testing.assert_allclose(frame.sum(axis=1), detector.adversarial_score(attacks.X))
    assert frame.min().tolist() == [0] * len(frame.columns)
    assert list(detector.explain([])) == list(frame)
    assert list(frame)[-1] == "support_disagrees"


def test_a_support_model_that_sees_through_the_attack_counts(attacks):
    truth = dict(zip(attacks.X, attacks.task_labels.tolist(), strict=True))
    detector = tamper(max_queries=2, support_models=[lambda texts: [truth[t] for t in texts]])
    frame = detector.fit(attacks.X, attacks.y).explain(attacks.X)
    np.testing.assert_array_equal(frame.support_disagrees > 0, attacks.y == 1)


def test_the_correction_may_be_any_of_several_classes():
    topics = ("football", "election", "software")

    def logits(texts):
        return [[3 * (t in text) + 0.5 * (t == "football") for t in topics] for text in texts]

    model = CallableModel(logits, output="logits", classes=["sport", "politics", "tech"])
    X = [*(f"the {topic} news" for topic in topics), "the elcetion news", "the sofware news"]
    detector = tamper(model).fit(X, [0, 0, 0, 1, 1])
    assert detector.correct(["an electoin", "new softwre"]).tolist() == ["politics", "tech"]


def test_clean_text_alone_teaches_it_to_catch_attacks():
    detector = tamper().fit(TEXTS)
    assert detector.predict(["a superb cast", "a suprb cast though"]).tolist() == [0, 1]
