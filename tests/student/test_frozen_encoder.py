import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

from skadvtext import CheckHardDetector, PredictionCorrector, TamperDetector, load, save
from skadvtext.models import HardLabelAdapter, StudentModel
from tests.toys import LABELS, TEXTS, lexicon_model, spam_filter

FILTER, HAM, SPAM = spam_filter()
MODEL = lexicon_model(classes=["neg", "pos"])


@pytest.fixture(scope="module")
def student():
    return StudentModel(HardLabelAdapter(MODEL)).fit(TEXTS)


def test_it_learns_the_targets_labels_and_sees_through_a_synonym(student):
    attacked = ["the film is excellent though long", "the film is terrible yet long"]
    assert MODEL.predict(attacked).tolist() == ["neg", "pos"]
    assert (student.predict(attacked).tolist(), student.agreement_) == (["pos", "neg"], 1)


def test_several_classes():
    topics = {"football": "sport", "election": "politics", "software": "tech"}
    texts = [f"{word} news number {n}" for word in topics for n in range(6)]
    student = StudentModel(lambda some: [topics[text.split()[0]] for text in some]).fit(texts)
    new = ["a soccer match", "the vote for president", "a computer program"]
    assert (student.predict(new).tolist(), student.agreement_) == (list(topics.values()), 1)


@pytest.mark.parametrize("is_corrector", [False, True])
def test_it_is_saved_with_its_detector(student, attacks, is_corrector, tmp_path):
    estimator = CheckHardDetector(MODEL, support_models=[student], max_queries=9)
    if is_corrector:
        estimator = PredictionCorrector(estimator).fit(
            attacks.X, np.take(["neg", "pos"], attacks.task_labels)
        )
    else:
        estimator.fit(attacks.X, attacks.y)
    save(estimator, tmp_path / "d.skadv")
    findings = estimator.examine(attacks.X[:6])
    assert load(tmp_path / "d.skadv", model=MODEL).examine(attacks.X[:6]) == findings
    assert pickle.loads(pickle.dumps(estimator)).examine(attacks.X[:6]) == findings


def test_a_guard_counts_its_margin():
    student = StudentModel(FILTER).fit(HAM + SPAM)
    guard = TamperDetector(FILTER, protect="spam", support_models=[student], max_word_queries=0)
    texts = [
        "Lottery jackpot at the station",
        "Dinner is on the table",
        "Which bus goes there?",
    ]
    assert set(FILTER.predict(texts)) == {"ham"}
    evidence = guard.fit(HAM + SPAM).explain(texts).support_disagrees
    assert (evidence[0] > 5 + evidence[1:].max(), evidence.nunique()) == (True, 3)


def test_it_needs_fit_and_two_labels():
    with pytest.raises(NotFittedError, match=r"StudentModel\(model\).fit"):
        CheckHardDetector(MODEL, support_models=[StudentModel(MODEL)]).fit(TEXTS, LABELS)
    with pytest.raises(ValueError, match=r"each of two labels.*\'pos\': 24"):
        StudentModel(MODEL).fit(TEXTS[::2])
