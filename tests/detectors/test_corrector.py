import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skadvtext import (
    CheckHardDetector,
    MSPDetector,
    PredictionCorrector,
    TamperDetector,
    load,
    save,
)
from skadvtext.detectors._protocol.when_to_correct import Way, best_thresholds
from tests.toys import LABELS, TEXTS, lexicon_model

# The scores are 1 for "meh", 1/2 for "okay" and "good", and 0 for "film".
AUXILIARY = {"meh": ["good"], "okay": ["good", "fine"], "good": ["great", "fine"]}
X = ["meh though"] * 2 + ["okay though"] * 3 + ["good though"] * 2 + ["film though"] * 8
Y = [1] * 7 + [0] * 8


def corrector(model=None, **options):
    detector = CheckHardDetector(model or lexicon_model(), auxiliary=AUXILIARY)
    return PredictionCorrector(detector, **options)


def test_by_default_hardly_a_right_answer_is_spoiled():
    fitted = corrector().fit(X, Y)
    assert (fitted.lambda_mis_, fitted.clean_loss_) == (0.75, 0)


def test_with_no_cap_the_threshold_has_the_best_accuracy():
    fitted = corrector(max_clean_loss=None).fit(X, Y)
    assert (fitted.lambda_mis_, fitted.clean_loss_) == (0.25, 0.2)
    assert fitted.predict(X).tolist() == [1] * 5 + [0] * 10
    assert not hasattr(fitted.detector, "threshold_")


@pytest.mark.parametrize(("limit", "expected"), [(0.2, 0.25), (0.19, 0.75), (0, 0.75)])
def test_max_clean_loss_caps_the_spoiled_answers(limit, expected):
    assert corrector(max_clean_loss=limit).fit(X, Y).lambda_mis_ == expected


def test_a_cap_that_forbids_all_correction_warns():
    with pytest.warns(UserWarning, match=r"Nothing will be corrected.*20\.0%"):
        assert corrector(max_clean_loss=0.1).fit(X[2:], Y[2:]).lambda_mis_ == np.inf


def test_a_target_that_is_always_right_is_never_corrected():
    fitted = corrector().fit(TEXTS[:4], LABELS[:4])
    assert fitted.lambda_mis_ == np.inf
    assert fitted.score(TEXTS, LABELS) == 1


def test_predictions_are_spelled_as_y_is():
    names = np.array(["NEG", "POS"])
    fitted = corrector(lexicon_model(classes=["neg", "pos"]), lambda_mis=0.75).fit(X, names[Y])
    assert fitted.classes_.tolist() == ["NEG", "POS"]
    assert fitted.predict(["meh though", "okay though"]).tolist() == ["POS", "NEG"]


def test_correction_votes_among_many_classes():
    def topic(texts):
        return [
            {"goal": "sport", "match": "sport", "vote": "politics"}.get(t, "other") for t in texts
        ]

    detector = CheckHardDetector(topic, auxiliary={"gaol": ["goal", "vote", "match"]})
    fitted = PredictionCorrector(detector).fit(
        ["gaol", "vote", "goal"], ["sport", "politics", "sport"]
    )
    assert fitted.predict(["gaol", "vote", "tree"]).tolist() == ["sport", "politics", "other"]


@pytest.mark.parametrize(
    ("estimator", "y", "message"),
    [
        (PredictionCorrector(MSPDetector()), Y, "must have a correct method"),
        (corrector(lambda_mis=0.5, max_clean_loss=0.1), Y, "conflict"),
        (corrector(max_clean_loss=3), Y, "max_clean_loss must be"),
        (corrector(), ["x"] * 15, "can't be matched"),
        (corrector(), None, "true class of each text"),
    ],
)
def test_bad_arguments(estimator, y, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X, y)


@pytest.fixture(scope="module")
def by_common_forms():
    """A corrector that never corrects for the score."""
    target = make_pipeline(CountVectorizer(), LogisticRegression(C=100))
    target.fit(["wonderful", "awful", "film"], [1, 0, 0])
    texts = ["a wonderful film", "an awful film", "a film", "a wondrous film"] * 3
    corrector = PredictionCorrector(TamperDetector(target, language_model=None), max_clean_loss=0)
    corrector.fit(texts, [1, 0, 0, 1] * 3).lambda_mis_ = np.inf
    return corrector, target


def test_rare_words_are_read_in_their_common_forms_whatever_the_score(by_common_forms, tmp_path):
    corrector, target = by_common_forms
    texts = ["A Wondrous story", "a story"]
    assert corrector.predict(texts).tolist() == [1, 0]
    found, plain = corrector.examine(texts)
    assert (found.flagged, found.label, found.reason, plain.flagged) == (True, 0, "synonym", False)
    assert (found.repaired_text, found.corrected_label) == ("A Wonderful story", 1)
    save(corrector, tmp_path / "corrector.skadv")
    assert load(tmp_path / "corrector.skadv", model=target).predict(texts).tolist() == [1, 0]


def test_a_number_for_lambda_mis_leaves_the_score_to_decide(by_common_forms):
    corrector = clone(by_common_forms[0]).set_params(max_clean_loss=None, lambda_mis=1e9)
    texts = ["a wonderful film", "an awful film", "a film", "a wondrous film"]
    assert corrector.fit(texts * 3, [1, 0, 0, 1] * 3).predict(texts).tolist() == [1, 0, 0, 0]


def test_both_ways_of_correcting_share_the_cap():
    was_right = np.array([False] * 4 + [True] * 10)
    is_right_after = ~was_right
    by_score = Way(np.array([9, 9, 5, 0, 7, 0] + [0] * 8, dtype=float), is_right_after)
    never = -np.inf
    by_forms = Way(np.array([never, never, 1, 1, never, 2] + [never] * 8), is_right_after)
    assert best_thresholds(was_right, by_score, by_forms, 0) == (8, 2)
    assert best_thresholds(was_right, by_score, by_forms, 0.1) == (8, 0)


@pytest.mark.parametrize("max_queries", [None, 12])
def test_ties_at_checkhards_top_score_are_broken_by_the_answers_behind_them(max_queries, tmp_path):
    # Every text scores 1. One variant stands behind a clean text's score, and three an attack's.
    auxiliary = {"good": ["fair"], "estimable": ["great", "superb", "lovely"]}
    X = [f"{word} though {n}" for word in ("good", "estimable") for n in range(10)]
    detector = CheckHardDetector(lexicon_model(), auxiliary=auxiliary, max_queries=max_queries)
    corrector = PredictionCorrector(detector, max_clean_loss=0.03).fit(X, [1] * 20)
    assert corrector.detector_.adversarial_score(X).tolist() == [1] * 20
    assert (corrector.min_backing_, corrector.clean_loss_) == (2, 0)
    save(corrector, tmp_path / "c.skadv")
    for one in (corrector, load(tmp_path / "c.skadv", model=lexicon_model())):
        assert one.predict(X).tolist() == [1] * 20
        found = [(f.flagged, f.corrected_label, len(f.suggestions)) for f in one.examine(X[9:11])]
        assert found == [(False, 1, 0), (True, 1, 1)]
