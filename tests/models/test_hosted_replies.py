"""What hosted services return, and how they fail."""

import time
from email.utils import formatdate
from types import SimpleNamespace
from urllib.error import HTTPError

import pandas as pd
import pytest

from skadvtext import TamperDetector
from skadvtext.models import CallableModel
from tests.toys import Spy
from tests.traffic import honest, word_list

SPAM, HAM = {"label": "spam", "score": 0.9}, {"label": "ham", "score": 0.1}


@pytest.mark.parametrize(
    "reply",
    [
        pd.DataFrame([{"spam": 0.9, "ham": 0.1}]),
        pd.DataFrame([{"SPAM": 0.9, "Ham": 0.1}]),
        pd.DataFrame([[0.1, 0.9]]),
        pd.DataFrame([{"p0": 0.1, "p1": 0.9}]),
        [{"spam": 0.9, "ham": 0.1}],
        [[SPAM, HAM]],
        [SPAM],
    ],
)
def test_scores_are_read_by_name(reply):
    model = CallableModel(lambda _: reply, output="probabilities", classes=["ham", "spam"])
    assert model.predict(["a"]).tolist() == ["spam"]


def test_names_serve_as_classes_and_as_labels_whatever_their_order():
    for output in ("probabilities", "labels"):
        swapped = [{**HAM, "score": 0.9}, {**SPAM, "score": 0.1}]
        model = CallableModel(lambda _, swapped=swapped: [[SPAM, HAM], swapped], output=output)
        assert model.predict(["a", "b"]).tolist() == ["spam", "ham"]


@pytest.mark.parametrize(
    ("reply", "classes"),
    [
        (pd.DataFrame([{"spam": 0.9, "ok": 0.1}]), ["ham", "spam"]),
        ([SPAM], ["a", "b"]),
        ([SPAM], None),
    ],
)
def test_names_that_are_not_the_classes_are_refused(reply, classes):
    with pytest.raises(ValueError, match=r"classes=\[\.\.\.\]"):
        CallableModel(lambda _: reply, output="probabilities", classes=classes).predict(["a"])


def from_urllib(status, headers):
    return HTTPError("", status, "", headers, None)


def from_requests(status, headers):
    error = OSError()
    error.response = SimpleNamespace(status_code=status, headers=headers)
    return error


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr("skadvtext.models._asking.retries.pause", (waits := []).append)
    return waits


def after(*failures):
    left = list(failures)

    def call(texts):
        if isinstance(reply := left.pop(0) if left else ["ham"] * len(texts), Exception):
            raise reply
        return reply

    return CallableModel(call, retries=4)


@pytest.mark.parametrize("error", [from_urllib, from_requests])
def test_it_waits_as_long_as_the_server_says(error, waits):
    values = ["10", formatdate(time.time() + 100, usegmt=True), "soon"]
    after(*(error(429, {"Retry-After": value}) for value in values)).predict(["a"])
    assert waits == [
        pytest.approx(10.2, abs=0.2),
        pytest.approx(90, abs=11),
        pytest.approx(0, abs=1),
    ]


@pytest.mark.parametrize("error", [from_urllib, from_requests])
@pytest.mark.parametrize(("status", "wait"), [(401, ""), (404, ""), (429, "86400")])
def test_what_no_retry_can_mend_fails_at_once(error, status, wait, waits):
    with pytest.raises(OSError):  # noqa: PT011
        after(error(status, {"Retry-After": wait})).predict(["a"])
    assert waits == []


def test_a_short_reply_and_a_servers_error_are_tried_again(waits):
    assert after(["ham"], from_urllib(503, {})).predict(["a", "b"]).tolist() == ["ham", "ham"]
    assert len(waits) == 2


def test_a_guard_asks_about_no_empty_text():
    guard = TamperDetector(spy := Spy(word_list), protect="spam", max_word_queries=0)
    odd = ["<p hidden>see you</p>", "<!-- see you at six tonight -->", "\u200b\u200b", "<b></b>"]
    guard.fit(honest(30) + odd).examine([f"{text} " for text in odd])
    assert all(text.strip() for text in spy.texts)
