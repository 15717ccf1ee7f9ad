from dataclasses import replace

import pytest

from skadvtext import TamperDetector
from skadvtext.attacks import DISGUISE_NAMES
from skadvtext.evaluation import audit, audit_page, run_trials, summarise
from skadvtext.evaluation._readable import is_readable
from tests.toys import spam_filter

FILTER, HAM, SPAM = spam_filter()


def keyword_filter(texts):
    return ["spam" if "prize" in text.split() else "ham" for text in texts]


def test_rates_on_a_case_worked_by_hand():
    texts = ["a prize", "my prize", "no prize here", *HAM]
    labels = ["spam", "spam", "ham", *["ham"] * len(HAM)]
    guard = TamperDetector(keyword_filter, protect="spam").fit(HAM)
    results = audit(keyword_filter, texts, labels, guard=guard)
    assert list(results.index) == list(DISGUISE_NAMES)
    columns = ["attacked", "success_rate", "success_rate_guarded", "success_rate_corrected"]
    assert results.loc["spaced", columns].tolist() == [2, 1, 0, 0]
    assert results.loc["padding", columns].tolist() == [2, 0, 0, 0]


def test_a_guard_that_flags_nothing_stops_nothing():
    guard = TamperDetector(FILTER, protect="spam", threshold=1e9).fit(HAM)
    results = audit(FILTER, SPAM[:8], guard=guard)
    assert list(results.index[-2:]) == ["deepwordbug", "pwws"]
    assert results.success_rate_guarded.tolist() == results.success_rate.tolist()
    assert results.success_rate.max() == 1


def test_nothing_to_attack_is_explained():
    with pytest.raises(ValueError, match="nothing to attack"):
        audit(FILTER, HAM, protect="spam")


def test_the_page_keeps_text_as_text():
    trials = run_trials(keyword_filter, ["<script> prize", "hi"], None, None, "leet", "spam", False)
    page = audit_page(trials, "<b>Title")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<b>Title" not in page


def test_the_worst_result_stands_beside_its_queries_and_the_false_alarms():
    guard = TamperDetector(keyword_filter, protect="spam").fit(HAM)
    texts = ["a prize", "my prize", "a pr1ze", *HAM[:9]]
    trials = run_trials(keyword_filter, texts, None, guard, ["spaced", "padding"], None, False)
    assert summarise(trials).false_alarms.tolist() == [0.1, 0.1]
    page = audit_page(trials, "Audit")
    assert "classifier is &#34;Letters set apart&#34; (spaced): 100% of texts get through" in page
    assert "No attack beat the guard. The guard flags 10.0% of the honest texts." in page


def test_what_beats_the_guard_comes_first_and_is_the_example():
    guard = TamperDetector(keyword_filter, protect="spam").fit(HAM)
    texts = ["a prize", "my prize", "a big prize", "prize"]
    leet, spaced = run_trials(keyword_filter, texts, None, guard, ["leet", "spaced"], None, False)
    missed = [replace(one, flagged=not one.text.startswith("my")) for one in spaced.findings]
    page = audit_page([leet, replace(spaced, findings=missed)], "Audit")
    assert page.rindex("Letters set apart") < page.rindex("Digits and signs")
    assert '<th>Beat the guard</th><td class="text">my ' in page


def test_the_adaptive_row_is_measured_against_the_guard():
    with pytest.warns(UserWarning, match="replaces the built-in"):
        guard = TamperDetector(FILTER, protect="spam", repairers=[]).fit([*HAM, *SPAM])
    row = audit(FILTER, SPAM[:20], guard=guard, attacks="adaptive").loc["adaptive"]
    assert row.queries_guarded > row.queries
    assert 0 < row.success_rate_guarded <= row.success_rate_corrected <= row.success_rate


def test_a_flag_that_leaves_the_label_stops_a_text_by_one_count_only():
    texts = ["a prize", "my prize"]
    guard = TamperDetector(keyword_filter, protect="spam", threshold=-100, repairers=[])
    with pytest.warns(UserWarning, match="replaces the built-in"):
        guard.fit(HAM)
    trials = run_trials(keyword_filter, texts, None, guard, ["spaced"], None, False)
    row = summarise(trials).loc["spaced"]
    assert (row.success_rate_guarded, row.success_rate_corrected) == (0, 1)
    both = "Of all 2 attacks, 0 get through if any flag stops a text, and 2 if only a corrected"
    assert both in audit_page(trials, "Audit")


@pytest.mark.parametrize(
    ("attacked", "readable"),
    [
        ("cl4im y0ur fr33 p r i z e", True),
        ("See you at six. claim your free prize It rained all night, and the garden is wet.", True),
        ("<p>claim your fr<b></b>ee pr&#105;ze</p><p hidden>It rained all night.</p>", True),
        ("c***m y**r f**e p***e", False),
        ("claim", False),
        ("Y2xhaW0geW91ciBmcmVlIHByaXpl", False),
        ("<p>Hello</p><p hidden>claim your free prize</p>", False),
    ],
)
def test_what_a_person_could_still_read(attacked, readable):
    assert is_readable("claim your free prize", attacked) == readable
    assert is_readable(("Hi", "claim your free prize"), ("Hi", attacked)) == readable


def test_only_wins_count_as_readable():
    texts, names = ["claim your free prize today", *HAM], ["spaced", "base64"]
    bare = audit(keyword_filter, texts, protect="spam", attacks=names)
    assert bare[["success_rate", "success_rate_readable"]].values.tolist() == [[1, 1], [1, 0]]
    guard = TamperDetector(keyword_filter, protect="spam").fit(HAM)
    assert not audit(keyword_filter, texts, guard=guard, attacks=names).success_rate_readable.any()
