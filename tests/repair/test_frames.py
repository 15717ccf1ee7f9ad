"""`TextRepairer` in front of a filter, when scikit-learn is set to output frames."""

import pandas as pd
import pytest
from sklearn import clone, config_context
from sklearn.pipeline import make_pipeline

from skadvtext import TextRepairer
from tests.toys import spam_filter

FILTER, HAM, SPAM = spam_filter()
TEXTS = ["cl41m the fr33 pr1ze", "See you at six", "w1n fr33 c4sh now"]


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_three_texts_give_three_predictions(output):
    with config_context(transform_output=output):
        pipeline = make_pipeline(TextRepairer(), FILTER)
        assert pipeline.predict(TEXTS).tolist() == ["spam", "ham", "spam"]
        fitted = clone(pipeline).fit(HAM + SPAM, FILTER.predict(HAM + SPAM))
        assert fitted.predict(TEXTS[:2]).tolist()[1:] == ["ham"]


def test_the_output_is_still_a_frame_with_its_index():
    given = pd.Series(TEXTS, index=[7, 8, 9])
    frame = TextRepairer().set_output(transform="pandas").transform(given)
    assert isinstance(frame, pd.DataFrame)
    assert frame.to_dict()["text"][7] == "claim the free prize"
    assert pd.concat([frame, given], axis=1).shape == (3, 2)
    assert "See you at six" in repr(frame) + frame.to_csv()
