"""A guard notices traffic that is unlike that of `fit`, and a label that never comes."""

import warnings
from functools import cache

import pytest

from skadvtext import TamperDetector
from skadvtext.exceptions import CalibrationWarning, TrafficChangedWarning
from skadvtext.guard import change_in_traffic
from tests.toys import spam_filter
from tests.traffic import honest, week, word_list

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FILTER, HAM, SPAM = spam_filter()
EVASIONS = [f"{text}, j4ckp0t" for text in honest(100, seed=5)]


@cache
def guard():
    return TamperDetector(word_list, protect="spam", fpr=0.02).fit(week())


@pytest.mark.parametrize("method", ["predict", "examine"])
def test_a_far_higher_share_of_flags_is_warned_of_with_what_to_run(method):
    with pytest.warns(TrafficChangedWarning, match=r"% of 400 texts .*skadvtext recalibrate"):
        getattr(guard(), method)(honest(300, seed=1) + EVASIONS)


def test_a_far_lower_share_is_too():
    with pytest.warns(CalibrationWarning):
        besieged = TamperDetector(word_list, protect="spam").fit(week() + EVASIONS)
    with pytest.warns(TrafficChangedWarning, match="Evasion may have ebbed"):
        besieged.predict(honest(400, seed=1))
    assert besieged.predict(honest(300, seed=1) + EVASIONS[:60])[300:].all()


@pytest.mark.parametrize("seed", range(5))
def test_like_traffic_is_not(seed):
    assert guard().predict(honest(400, seed) + week()[400:] * seed).mean() < 0.05


def test_a_few_examples_are_no_sample_of_the_traffic():
    assert guard().predict(EVASIONS).all()


def test_a_change_must_be_both_large_and_beyond_chance():
    fitted = TamperDetector(FILTER, protect="spam").fit(HAM)
    fitted.threshold_, fitted.clean_scores_ = 0, [-1] * 99_000 + [1] * 1000
    said = [bool(change_in_traffic(fitted, *counts)) for counts in ((2000, 10**5), (3, 40), (9, 9))]
    assert said == [False, False, False]
    assert "4.0% of 100,000" in change_in_traffic(fitted, 4000, 10**5)


def test_a_protected_label_that_never_comes():
    with pytest.warns(UserWarning, match=r"No text had the label 'junk'.*\['ham', 'spam'\]"):
        TamperDetector(word_list, protect="junk").fit(week())


def test_a_label_that_only_single_words_get_has_come():
    with warnings.catch_warnings(action="error", category=UserWarning):
        fitted = TamperDetector(
            lambda texts: ["spam" if "casino" in text else "ham" for text in texts],
            protect="spam",
            max_word_queries=30_000,
        ).fit(HAM)
    assert fitted.predict(["c4sino"]).all()
