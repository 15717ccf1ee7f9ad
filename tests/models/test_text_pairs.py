"""Networks get a pair as a text pair, and cut it as their own library does."""

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from skadvtext import ADDMUDetector, MSPDetector
from skadvtext._utils.pairs import Pair, Side
from skadvtext.models import ThresholdAdapter, TransformerModel, as_model
from tests.tiny import POSITIONS, saved, tiny_model

PAIRS = [
    ("the film is good", "the plot is dull"),
    ("the film is good the plot", "is dull"),
    ("good " * 50, "the cast is weak"),
    ("good " * 50, "bad " * 40),
    ("the plot", "is long yet dull " * 500),
]


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "bart"])
def test_logits_are_those_of_the_tokenizers_own_pair(family):
    network, tokenizer = tiny_model(family)
    model = TransformerModel((network, tokenizer), max_length=POSITIONS - 2)
    for pair, logits in zip(PAIRS, model.predict_logits(PAIRS), strict=True):
        ids = tokenizer(*pair, truncation=True, max_length=POSITIONS - 2)["input_ids"]
        with torch.no_grad():
            expected = network.eval()(input_ids=torch.tensor([ids])).logits[0]
        np.testing.assert_allclose(logits, expected, atol=1e-4)
    assert model.n_queries_ == len(PAIRS)


def test_a_cross_encoder_answers_as_its_own_predict(tmp_path):
    library = pytest.importorskip("sentence_transformers")
    encoder = library.CrossEncoder(saved(tmp_path, *tiny_model(num_labels=3)), max_length=16)
    np.testing.assert_allclose(
        as_model(encoder).predict_logits(PAIRS), encoder.predict(PAIRS), atol=1e-4
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"truncation": True},
        {"truncation": "only_first"},
        {"truncation": True, "add_special_tokens": False},
    ],
)
def test_a_pipeline_keeps_its_own_truncation(settings):
    network, tokenizer = tiny_model()
    pipeline = transformers.pipeline(
        "text-classification", network.eval(), tokenizer=tokenizer, max_length=12, **settings
    )
    pairs = [("good bad " * 20, "the plot is dull yet long")]
    [own] = pipeline([{"text": a, "text_pair": b} for a, b in pairs], top_k=None)
    expected = [one["score"] for one in sorted(own, key=lambda one: one["label"])]
    np.testing.assert_allclose(softmax(as_model(pipeline).predict_logits(pairs)[0]), expected, 1e-4)


@pytest.fixture(scope="module")
def short(tiny_bert):
    return TransformerModel(tiny_bert, max_length=12)


@given(sizes=st.tuples(st.integers(1, 12), st.integers(1, 12)), field=st.sampled_from([0, 1]))
def test_a_window_holds_the_words_that_the_tokenizer_keeps(short, tiny_bert, sizes, field):
    side = Side(Pair(" ".join(["good"] * n) for n in sizes), field)
    kept = tiny_bert[1](*side.pair, truncation=True, max_length=12).sequence_ids().count(field)
    assert side[slice(*short.windows([side])[0])].count("good") == kept


def test_a_finding_is_truncated_if_either_text_is_cut(short):
    with pytest.warns(UserWarning, match="1 of 2 texts"):
        findings = MSPDetector(short, threshold=0).fit(PAIRS[:1]).examine([PAIRS[0], PAIRS[2]])
    assert [one.truncated for one in findings] == [False, True]


def test_dropout_and_a_threshold_read_both_texts(tiny_bert):
    pairs = [("the film is good", "so dull"), ("the cast is weak", "so dull")]
    dropout = ADDMUDetector(tiny_bert, n_copies=2, threshold=1).fit([*pairs, PAIRS[0]])
    assert len(set(dropout.clean_uncertainties_[1])) == 3
    margins = ThresholdAdapter(tiny_bert, 1).predict_logits(pairs)[:, 1]
    np.testing.assert_allclose(
        margins, np.diff(as_model(tiny_bert).predict_logits(pairs))[:, 0], atol=1e-5
    )
