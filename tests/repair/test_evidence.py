"""What `fit` learns from the traffic, and the languages that can be named."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wordfreq import available_languages

from skadvtext import TamperDetector, TextRepairer
from tests.toys import DATA, lexicon_model, needs_data

PLAIN = [f"see you at the station at {n}" for n in range(200)]
SLIPS = ["a wondreful day", "a wonderfl day", "a wonderfuuul day", "a w0nderful day"]


def repaired_slips(traffic):
    return (TextRepairer().fit(traffic).transform(SLIPS) == "a wonderful day").tolist()


@pytest.mark.parametrize(
    ("habit", "expected"),
    [
        ("plain", [True, True, True, True]),
        ("definitelyyyyy", [True, True, False, True]),
        ("so wonderfl", [True, False, True, True]),
        ("differecne", [False, True, True, True]),
    ],
)
def test_a_habit_of_the_traffic_is_no_evidence_and_other_tricks_still_are(habit, expected):
    assert repaired_slips(PLAIN + [f"{habit} {n}" for n in range(30)]) == expected


def test_a_few_texts_or_disguised_ones_teach_nothing():
    assert all(repaired_slips([f"{slip} {n}" for slip in SLIPS for n in range(10)]))
    assert all(repaired_slips([f"{slip} {n}" for slip in SLIPS for n in range(100)]))


def test_spam_in_the_traffic_cannot_switch_off_a_visible_trick():
    traffic = PLAIN + [f"cl41m your p.r.i.z.e {n}" for n in range(30)]
    assert TextRepairer().fit(traffic).transform(traffic[-1:])[0] == "claim your prize 29"


def test_the_order_of_the_traffic_does_not_matter():
    traffic = PLAIN + [f"{slip} {n}" for n, slip in enumerate(SLIPS * 5)]
    assert TextRepairer().fit(traffic).repairer_ == TextRepairer().fit(traffic[::-1]).repairer_


def test_a_slip_among_unlisted_words_is_less_plausible():
    def plausibility(text):
        return TextRepairer(min_plausibility=-5).find_repairs([text])[0][0].plausibility

    assert plausibility("urgnt zxqvk glorbat") == pytest.approx(plausibility("urgnt news") - 4)


def test_traditional_chinese_stays_where_it_is_the_custom():
    traditional, simplified = "\u514d\u8cbb\u9818\u53d6", "\u514d\u8d39\u9886\u53d6"
    site = [f"\u9019\u500b\u554f\u984c {n}" for n in range(60)]
    assert TextRepairer(language="zh").transform([traditional])[0] == simplified
    assert TextRepairer(language="zh").fit(site).transform([traditional])[0] == traditional
    for repairer in (TextRepairer(language="zh-TW"), TextRepairer(language="zh_Hant").fit(PLAIN)):
        assert (
            repairer.transform([traditional, ".".join(traditional)]).tolist() == [traditional] * 2
        )


def test_every_word_list_can_be_named():
    codes = [*available_languages(), "no", "sr", "hr", "tl"]
    with warnings.catch_warnings(action="error"):
        assert TextRepairer(language=codes).fit([]).repairer_.language == tuple(codes)


def test_a_language_with_no_word_list_says_so_at_fit():
    with pytest.raises(ValueError, match=r"no word list for language='th'.*guess=False"):
        TextRepairer(language="th").fit(PLAIN)
    assert TamperDetector(lexicon_model(), language="th").fit(PLAIN).repairers_[0].language == (
        "th",
    )
    with pytest.raises(ValueError, match="guess must be True or False"):
        TextRepairer(guess="no").fit([])


WORDS = [
    "free",
    "no",
    "ok",
    "zxqv",
    "prize",
    "\ubb34\ub8cc",
    "\u7ea2\u5305",
    "\u0434\u0430",
    "2016",
]


@given(st.lists(st.sampled_from(WORDS), max_size=5, unique=True), st.sampled_from(".,-/*_ "))
def test_a_repair_never_drops_a_word(words, separator):
    [repaired] = TextRepairer().transform([separator.join(words)])
    letters = "".join(re.findall(r"[^\W_]", repaired))
    assert all(word in letters or word[:-1] in letters for word in words if word != "zxqv")
    assert len(letters) >= len("".join(words)) - 1


def posts(name):
    frame = pd.read_csv(
        DATA / "wild" / f"{name}.tsv.gz", sep="\t", quoting=3, keep_default_na=False
    )
    return (frame.query("label == 0") if "label" in frame else frame).text.to_numpy(object)[:1500]


@needs_data
@pytest.mark.parametrize(
    ("code", "fit_on", "others"),
    [
        ("ko", "everyday_ko_val", "everyday_ko_test"),
        ("hi", "everyday_hi_val", "everyday_hi_test"),
        ("ru", "telegram_ru_traffic", "telegram_ru_test"),
    ],
)
def test_few_real_posts_are_changed(code, fit_on, others):
    texts, repairer = posts(others), TextRepairer(language=[code, "en"])
    assert np.mean(repairer.fit(posts(fit_on)).transform(texts) != texts) <= 0.05
    assert np.mean(repairer.set_params(guess=False).fit([]).transform(texts) != texts) <= 0.01


def test_one_stretch_in_an_arabic_word_is_undone_where_the_traffic_has_none():
    plain = "\u0645\u062c\u0627\u0646\u064a"
    stretched = plain[:2] + "\N{ARABIC TATWEEL}" * 4 + plain[2:]
    traffic = [f"{plain} {n}" for n in range(400)]
    headlines = [f"{stretched} {n}" for n in range(40)]
    repairer = TextRepairer(language="ar")
    assert repairer.fit(traffic).transform([stretched])[0] == plain
    assert repairer.fit(traffic + headlines).transform([stretched])[0] == stretched
