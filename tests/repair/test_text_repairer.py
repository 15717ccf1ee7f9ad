import pickle
from itertools import pairwise

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from skadvtext import TextRepairer
from skadvtext.repair import DisguiseRepairer
from tests.toys import LABELS, ODD_TEXTS, TEXTS, tfidf_pipeline


def repaired(text, **options):
    return TextRepairer(**options).transform([text])[0]


@pytest.mark.parametrize(
    ("disguised", "kind"),
    [
        ("fr33 pr!ze", "leet"),
        ("fr\u0435\u0435 pr\u0456z\u0435", "lookalike"),
        ("\U0001d41f\U0001d42b\U0001d41e\U0001d41e \uff50\uff52\uff49\uff5a\uff45", "lookalike"),
        ("fr\u200bee pri\u00adze", "invisible"),
        ("f.r.e.e p.r.i.z.e", "spaced"),
        ("f~r~e~e p r i z e", "spaced"),
        ("freeee priiize", "repeats"),
        ("freeprize", "run_together"),
        ("f.r.3.3 priii\u200bz3", "leet"),
    ],
)
def test_each_trick_is_undone_and_named(disguised, kind):
    text = f"claim your {disguised} now"
    assert repaired(text) == "claim your free prize now"
    assert TextRepairer().find_repairs([text])[0][0].kind == kind


@pytest.mark.parametrize("symbol", "*#%?\u2605")
def test_any_symbol_may_mask_a_letter(symbol):
    assert repaired(f"your passw{symbol}rd") == "your password"


@pytest.mark.parametrize(
    "text",
    [
        "It cost 1,250 in 2004-05, a long-term loss.",
        "See https://example.com/a?b=1 or mail jo_77@example.org",
        "It ca n't be , and it wo n't .",
        "@n00b_king #th4nks",
        "\ufeffSee you at six\u200e",
        "family \U0001f468\u200d\U0001f469\u200d\U0001f467 day",
        "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645 \u0915\u094d\u200d\u0937",
        "\u043f\u0440\u0438\u0432\u0435\u0442, \u043a\u0430\u043a \u0434\u0435\u043b\u0430",
        "The U.S. team met Kieslowski on the 3rd, at 5pm.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert repaired(text) == text


def test_capitals_and_punctuation_stay():
    assert repaired("(W1NN3R Pr1ze!)") == "(WINNER Prize!)"


def test_other_languages():
    assert repaired("dein G3w1nn wartet", language="de") == "dein Gewinn wartet"
    assert repaired("tu pr3mio, your pr1ze", language=["es", "en"]) == "tu premio, your prize"
    with pytest.raises(ValueError, match="language must be one of"):
        repaired("x", language="klingon")
    assert repaired("\u514d\u200b\u8d39", language="zh") == "\u514d\u8d39"


def test_a_vocabulary_is_ordinary_and_may_be_hidden():
    assert repaired("try Monnday") == "try Monday"
    assert repaired("try Monnday and z0rblat", vocabulary=["Monnday", "zorblat"]) == (
        "try Monnday and zorblat"
    )
    learner = TextRepairer(learn_vocabulary=True).fit([f"Monnday {n}" for n in range(3)])
    assert learner.transform(["try Monnday"])[0] == "try Monnday"


def test_it_heads_a_pipeline():
    pipeline = make_pipeline(TextRepairer(), clone(tfidf_pipeline())).fit(pd.Series(TEXTS), LABELS)
    pipeline = pickle.loads(pickle.dumps(pipeline))
    assert pipeline.predict(["the film is l0v3ly", "the film is 4wfu1"]).tolist() == [1, 0]


@given(
    st.text("aeor s.*31\u200b\u0301\u0430\u00df\u0130\n", max_size=30) | st.sampled_from(ODD_TEXTS)
)
def test_repairs_lie_inside_the_text_and_apart(text):
    assert all(0 <= one.start < one.end <= len(text) for one in DisguiseRepairer().propose(text))
    [repairs] = TextRepairer().find_repairs([text])
    assert all(one.end <= following.start for one, following in pairwise(repairs))
