import pickle

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from skadvtext.models import CallableModel, EstimatorModel, HardLabelAdapter, as_model
from skadvtext.models._asking.cache import ReplyCache
from skadvtext.models._asking.rounds import ask_streamed
from skadvtext.models._labels import match_labels
from tests.toys import LABELS, TEXTS, Spy, lexicon_logits, lexicon_model, tfidf_pipeline


def test_only_distinct_new_texts_reach_the_model():
    model = CallableModel(spy := Spy(), batch_size=2)
    assert model.predict(["good", "bad", "good", "dull"]).tolist() == [1, 0, 1, 0]
    model.predict(["bad", "great"])
    assert spy.batches == [["good", "bad"], ["dull"], ["great"]]
    assert model.n_queries_ == 4
    model.clear_cache()
    model.predict(["bad"])
    assert model.n_queries_ == 5


def test_long_texts_that_differ_at_the_end_are_told_apart():
    start = "filler " * 100
    assert lexicon_model().predict([start + "good", start + "bad"]).tolist() == [1, 0]


def test_the_cache_is_bounded_and_keeps_what_is_in_use():
    cache, spy = ReplyCache(max_bytes=30_000), Spy(list)
    for number in range(2000):
        assert cache.fetch("kind", ["hot", str(number)], spy) == ["hot", str(number)]
    assert spy.texts.count("hot") == 1
    assert len(cache.known("kind", [str(number) for number in range(2000)])) <= 110


def test_a_reply_cannot_be_changed_through_an_earlier_result():
    model = lexicon_model()
    model.predict_logits(["good"])[:] = 9
    assert model.predict_logits(["good"]).tolist() == [[0, 2]]


def test_streaming_holds_a_bounded_share_of_the_texts():
    spy = Spy(lambda texts: [len(text) for text in texts])
    requests = (("x" * size for _ in range(50)) for size in (100_000, 0, 200_000))
    assert ask_streamed(requests, spy) == [[100_000] * 50, [0] * 50, [200_000] * 50]
    assert max(sum(map(len, batch)) for batch in spy.batches) <= 2_200_000


@pytest.mark.parametrize(
    ("output", "function"),
    [
        ("logits", lexicon_logits),
        ("logits", lambda texts: lexicon_logits(texts)[:, 1]),
        ("probabilities", lambda texts: softmax(lexicon_logits(texts), axis=1).tolist()),
        ("probabilities", lambda texts: softmax(lexicon_logits(texts), axis=1)[:, 1:]),
    ],
)
def test_scores_in_any_form_mean_the_same(output, function):
    model = CallableModel(function, output=output, classes=["neg", "pos"])
    assert model.predict(["good", "bad"]).tolist() == ["pos", "neg"]
    np.testing.assert_allclose(np.diff(model.predict_logits(["good", "bad"])), [[2], [-2]])


@pytest.mark.parametrize(
    ("options", "reply", "message"),
    [
        ({}, [1], "returned 1 rows for 2 texts"),
        ({}, 1, "one row per text"),
        ({}, np.ones((2, 2)), "output="),
        ({}, [0.3, 0.8], "output="),
        ({}, [{"label": "a"}] * 2, "output="),
        ({}, [1, float("nan")], "NaN.*'b'"),
        ({}, [None, 1], "missing label"),
        ({"classes": [0, 1]}, [0, 2], "label 2, which is not in classes"),
        ({"output": "logits"}, np.ones((3, 2)), "returned 3 rows for 2 texts"),
        ({"output": "logits"}, [[0, 1], [0, np.nan]], "NaN.*'b'"),
        ({"output": "logits"}, ["x", "y"], "row of numbers"),
        ({"output": "logits", "classes": [0, 1, 2]}, np.ones((2, 2)), "one column per class"),
        ({"output": "probabilities"}, [[2, -1], [0, 1]], "output='logits'"),
    ],
)
def test_a_faulty_reply_is_explained_and_not_cached(options, reply, message):
    model = CallableModel(lambda _: reply, **options)
    for _ in range(2):
        with pytest.raises(ValueError, match=message):
            model.predict(["a", "b"])


def test_a_probability_of_zero_gives_a_finite_logit():
    model = CallableModel(lambda texts: [[0, 1]], output="probabilities")
    assert np.isfinite(model.predict_logits(["a"])).all()


def test_a_pipeline_gives_its_own_labels_and_probabilities():
    pipeline = tfidf_pipeline(np.array(["neg", "pos"])[LABELS])
    model = as_model(pipeline)
    assert model.predict(TEXTS).tolist() == pipeline.predict(TEXTS).tolist()
    np.testing.assert_allclose(np.exp(model.predict_logits(TEXTS)), pipeline.predict_proba(TEXTS))


def test_a_decision_function_serves_as_logits():
    pipeline = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(TEXTS, LABELS)
    logits = EstimatorModel(pipeline).predict_logits(TEXTS)
    np.testing.assert_allclose(logits[:, 1] - logits[:, 0], pipeline.decision_function(TEXTS))


def test_a_tuned_threshold_decides_the_labels():
    strict = FixedThresholdClassifier(LogisticRegression(), threshold=0.999)
    pipeline = make_pipeline(TfidfVectorizer(), strict).fit(TEXTS, LABELS)
    assert not as_model(pipeline).predict(TEXTS).any()


def test_hard_labels_hide_the_scores_and_share_the_count():
    hard = pickle.loads(pickle.dumps(HardLabelAdapter(lexicon_model())))
    assert hard.predict(["good"]).tolist() == hard.model.predict(["good"]).tolist() == [1]
    assert hard.n_queries_ == hard.model.n_queries_ == 1
    with pytest.raises(TypeError, match="labels alone"):
        hard.predict_logits(["good"])


def test_an_adapter_is_a_shared_handle():
    model = as_model(tfidf_pipeline())
    assert clone(model) is model
    assert as_model(model) is model


@pytest.mark.parametrize(
    ("model", "message"),
    [(clone(tfidf_pipeline()), "not fitted.*as_model"), (3, "model must be"), (LinearSVC, "class")],
)
def test_what_is_not_a_model_is_refused(model, message):
    with pytest.raises((TypeError, ValueError), match=message):
        as_model(model)


@pytest.mark.parametrize(
    ("theirs", "their_map", "ours", "our_map", "expected"),
    [
        (["POS", "NEG"], None, ["neg", "pos"], None, ["pos", "neg"]),
        ([True, False], None, [0, 1], None, [1, 0]),
        (["a", "b"], {"a": 1, "b": 0}, [0, 1], None, [1, 0]),
        ([0, 1], {0: 1, 1: 0}, [0, 1], None, [1, 0]),
        (["a", "b", "c"], {"a": 0, "b": 1, "c": 1}, [0, 1], None, [0, 1, 1]),
        (["ham", "spam"], None, [0, 1], {0: "ham", 1: "spam"}, [0, 1]),
        (["ham", "spam"], None, [0, 1], {"ham": 0, "spam": 1}, [0, 1]),
    ],
)
def test_labels_match_by_map_then_name_then_value(theirs, their_map, ours, our_map, expected):
    owner = lexicon_model(classes=theirs, label_map=their_map)
    matches = match_labels(theirs, lexicon_model(classes=ours, label_map=our_map), (), "", owner)
    assert [matches[label] for label in theirs] == expected
