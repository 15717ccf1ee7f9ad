"""Pipelines that are asked through their own call."""

import numpy as np
import pytest
import transformers
from scipy.special import expit

from skadvtext import MSPDetector
from skadvtext.models import TextCutWarning, ThresholdAdapter, as_model, is_local
from tests.models.test_decision_rules import zero_shot
from tests.tiny import POSITIONS, tiny_model
from tests.toys import TEXTS

LONG = " ".join(TEXTS)
EXTRA_KEYWORDS = [{}, {"add_special_tokens": True}, {"return_attention_mask": True}]


def pipeline_with(keywords, **head):
    network, tokenizer = tiny_model(**head)
    return transformers.pipeline(
        "text-classification", network.eval(), tokenizer=tokenizer, **keywords
    )


@pytest.mark.parametrize("knows_its_window", [True, False])
def test_a_zero_shot_pipeline_says_which_part_it_reads(knows_its_window):
    own, _ = zero_shot()
    if knows_its_window:
        own.tokenizer.model_max_length = POSITIONS
    model = as_model(own)
    [(start, end)] = model.windows([LONG])
    # The hypothesis has two tokens, and a pair three special ones.
    assert (start, len(LONG[:end].split())) == (0, POSITIONS - 5)

    detector = MSPDetector(model).fit(TEXTS)
    with pytest.warns(TextCutWarning):
        findings = detector.examine([LONG, TEXTS[0]])
    assert [finding.truncated for finding in findings] == [True, False]
    assert findings[0].score == pytest.approx(detector.adversarial_score([LONG[:end]])[0], abs=1e-5)


@pytest.mark.parametrize("keywords", EXTRA_KEYWORDS)
def test_a_multi_label_head_is_read_as_one_whatever_the_keywords(keywords):
    own = pipeline_with(keywords, problem_type="multi_label_classification", num_labels=3)
    with pytest.raises(ValueError, match="ThresholdAdapter"):
        as_model(own).predict(TEXTS)
    chances = [
        one["score"] for row in own(TEXTS, top_k=None) for one in row if one["label"] == "LABEL_2"
    ]
    margins = np.diff(ThresholdAdapter(own, "LABEL_2").predict_logits(TEXTS))[:, 0]
    np.testing.assert_allclose(expit(margins), chances, atol=1e-4)


@pytest.mark.parametrize("keywords", EXTRA_KEYWORDS)
def test_a_regression_head_is_refused_whatever_the_keywords(keywords):
    with pytest.raises(ValueError, match="regression"):
        as_model(pipeline_with(keywords, problem_type="regression", num_labels=1)).predict(TEXTS)


@pytest.mark.parametrize("keywords", EXTRA_KEYWORDS)
def test_a_long_text_is_cut_alike_whatever_the_keywords(keywords):
    model, plain = as_model(pipeline_with(keywords)), as_model(tiny_model())
    assert model.windows([LONG]) == plain.windows([LONG]) != [(0, len(LONG))]
    margins = [np.diff(one.predict_logits([LONG])) for one in (model, plain)]
    np.testing.assert_allclose(*margins, atol=1e-4)


def test_a_zero_shot_pipeline_gets_a_local_budget_of_word_queries():
    assert is_local(as_model(zero_shot()[0]))
    assert not is_local(as_model(lambda texts: texts))
