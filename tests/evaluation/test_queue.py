"""A guard's report is a moderator's queue."""

import json
import pickle
import random
import re
from dataclasses import replace
from functools import cache

import pytest

from skadvtext import TamperDetector
from skadvtext.evaluation import Report
from skadvtext.evaluation._shelf import Shelf
from tests.evaluation.sample_report import CAMPAIGN, QUEUE, queue_guard, sample_queue
from tests.toys import spam_filter
from tests.traffic import honest, week, word_list

FILTER, HAM, SPAM = spam_filter()


@cache
def page():
    return sample_queue().to_html()


def section(html, verdict):
    return re.search(rf'<details id="{verdict}".*?(?=<details id=|<script|\Z)', html, re.S)[0]


def numbers(html):
    return [int(n) for n in re.findall(r'<tr class="\w+"><td class="number">(\d+)', html)]


def test_it_opens_on_the_caught_and_tells_the_three_verdicts_apart():
    assert re.findall(r'<details id="(\w+)"( open)?[^>]*><summary><h2>(.*?)</h2>', page()) == [
        ("flagged", " open", "Caught by the guard: 5"),
        ("passed", "", "Passed: 2"),
        ("blocked", "", "Blocked by the filter: 1"),
    ]
    blocked = section(page(), "blocked")
    assert (numbers(blocked), "Passed" in blocked) == ([2], False)
    assert "<mark>jackpot</mark>" in blocked


def test_a_row_has_its_own_columns_its_reason_and_the_blocked_part():
    flagged = section(page(), "flagged")
    assert "<i>id</i> <bdi>c3</bdi>" in flagged
    assert '<span class="reason">disguise</span>' in flagged
    assert "<mark>j4ckp0t</mark>" in flagged


def test_near_copies_are_one_group():
    groups = [numbers(body) for body in section(page(), "flagged").split("<tbody>")[1:]]
    assert [3, 4, 5] in groups
    assert sorted(map(len, groups)) == [1, 1, 3]
    assert "and 2 near-copies" in page()


def test_of_a_padded_text_the_blocked_part_is_marked():
    guard = TamperDetector(FILTER, protect="spam").fit(HAM + SPAM)
    text = " ".join([*HAM[:5], SPAM[0], *HAM[5:10]])
    assert guard.examine([text])[0].reason == "padding"
    html = Report.from_estimator(guard, [text], sample_size=0).to_html()
    [marked] = re.findall("<mark>(.*?)</mark>", html)
    assert SPAM[0][5:25] in marked
    assert len(marked) < 2 * len(SPAM[0])
    assert '<span class="aside">' in html


def test_texts_and_columns_stay_text_and_come_back_whole():
    assert page().count("<script") == page().count("</script") == 2
    assert not re.search("<img|\u202e", page())
    records = json.loads(re.search(r'id="records"[^>]*>(.*?)</script>', page())[1])
    assert {record["row"]: record["text"] for record in records} == dict(enumerate(QUEUE, 1))
    assert not re.search("<script|<button", sample_queue()._repr_html_())


def test_flagged_rows_are_the_last_to_be_left_out_and_the_page_says_what_is():
    html = sample_queue(max_rows=6).to_html()
    assert len(numbers(section(html, "flagged"))) == 5
    assert (
        "lists 6 of the 8 texts. It leaves out none of those caught by the guard, 1 of those "
        "passed, 1 of those blocked by the filter."
    ) in " ".join(html.split())


def test_a_flood_of_copies_hides_no_other_text_and_takes_bounded_memory():
    [copy, rare] = queue_guard().examine([CAMPAIGN[0], QUEUE[5]])
    report, sizes = Report(queue_guard(), max_rows=20, sample_size=0), []
    for number in range(1, 2001):
        report.add(number, replace(rare, score=copy.score - 1) if number == 900 else copy)
        sizes += [len(pickle.dumps(report._shelves))] if number % 1000 == 0 else []
    assert 900 in numbers(html := report.to_html())
    assert "and 1,998 near-copies, 1,980 of them not listed" in html
    assert sizes[1] < 1.5 * sizes[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_shelf_keeps_the_highest_scores_in_any_order(seed):
    rng, shelf = random.Random(seed), Shelf(10)
    scores = rng.sample(range(1000), 300)
    for score in scores:
        shelf.add(score, rng.randbytes(20).hex(), dict)
    assert [group.score for group in shelf.best(10)] == sorted(scores, reverse=True)[:10]


@pytest.mark.filterwarnings("ignore::skadvtext.exceptions.TrafficChangedWarning")
def test_the_page_says_when_the_share_of_flags_has_moved():
    assert "recalibrate" not in Report.from_estimator(queue_guard(), honest(300, 1)).to_html()
    evasions = [f"{text} j4ckp0t" for text in honest(300, 1)]
    assert "skadvtext recalibrate" in Report.from_estimator(queue_guard(), evasions).to_html()


def test_columns_must_match_the_texts():
    with pytest.raises(ValueError, match="columns has 1 rows, but X has 8"):
        Report.from_estimator(queue_guard(), QUEUE, columns={"id": [1]})


def test_it_opens_on_the_guards_own_sample():
    html = Report.from_estimator(queue_guard(), week(), sample_size=30).to_html()
    assert re.findall(r'<details id="(\w+)" open', html) == ["sample"]
    listed = [week()[number - 1] for number in numbers(section(html, "sample"))]
    assert listed == queue_guard().sample_for_review(week(), 30)


def test_decided_texts_are_set_aside_and_a_reported_one_says_so():
    guard = TamperDetector(word_list, protect="spam").fit(
        week(), missed=QUEUE[7:], cleared=QUEUE[:1]
    )
    html = Report.from_estimator(guard, QUEUE).to_html()
    assert numbers(decided := section(html, "decided")) == [8, 1]
    assert (numbers(html).count(8), numbers(html).count(1)) == (1, 1)
    assert '<span class="reason">reported</span>' in decided
    assert "learned from 2 decisions that this page doesn" in html
    assert 'data-file="more-decisions.jsonl"' in html


@pytest.mark.parametrize("order", [1, -1])
def test_an_honest_comment_is_not_grouped_with_copies_that_add_a_name(order):
    comment = " ".join(HAM[:3])
    texts = [comment, *(f"{comment} VEXOLA55{end}" for end in ("", "!", "!!"))][::order]
    html = Report.from_estimator(queue_guard(), texts, sample_size=0).to_html()
    groups = [numbers(body) for body in section(html, "passed").split("<tbody>")[1:]]
    assert sorted(map(len, groups)) == [1, 3]
    assert html.count('<input value="vexola55"') == 3


@pytest.mark.parametrize(
    ("text", "is_as_written"),
    [
        ("\U0001f469\U0001f3fd\u200d\U0001f4bb", True),
        ("\u2764\ufe0f\u200d\U0001f525", True),
        ("\u0645\u06cc\u200c\u0631\u0648\u0645", True),
        ("PDF\u200c\u0647\u0627", True),
        ("\u0915\u094d\u200d\u0937", True),
        ("fr\u200dee", False),
        ("fr\u200cee", False),
        ("\u0645\u200c\u200c\u200c\u0631", False),
    ],
)
def test_honest_joiners_are_shown_as_written(text, is_as_written):
    assert (text in Report.from_estimator(queue_guard(), [text])._repr_html_()) == is_as_written
