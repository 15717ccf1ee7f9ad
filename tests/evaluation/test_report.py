import re

from tests.evaluation.sample_report import sample_report


def test_flagged_texts_come_first_with_their_word_and_both_labels():
    page = sample_report().to_html()
    rows = re.findall(r'<tr class="(\w+)"><td class="number">(\d)', page)
    assert rows == [("flagged", "2"), ("flagged", "4"), ("passed", "1"), ("passed", "3")]
    assert page.count("<mark>meh</mark>") == 2
    assert page.count("<del>&lt;neg&gt;</del> &rarr; <ins>pos</ins>") == 2
    assert "<b>2</b>flagged (50.0%)" in page


def test_users_text_stays_text_in_a_page_and_in_a_notebook():
    report = sample_report()
    for page in (report.to_html(), report._repr_html_()):
        assert not re.search("<script|<img|<b>Scan|\u202e", page)
        assert "&lt;script&gt;" in page
        assert "\u27e8U+202E\u27e9 $rows" in page


def test_a_long_list_keeps_the_highest_scores_and_says_so():
    page = sample_report(max_rows=2).to_html()
    assert page.count('class="flagged"') == 2
    assert "2 texts with lower scores are not listed" in page
