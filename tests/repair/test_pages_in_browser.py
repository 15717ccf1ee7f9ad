"""Pages are read as Chromium shows them. Set CHROMIUM to its path, and these run with the rest."""

import re

import pandas as pd
import pytest

from benchmarks.common.browser import chromium_reader, share_lost, tricky_pages, words_of
from skadvtext import TextRepairer
from tests.repair.odd_pages import SHOW_HI
from tests.toys import DATA, needs_data

repair = TextRepairer(guess=False).transform


@pytest.fixture(scope="module")
def read():
    with chromium_reader() as read:
        yield read


def test_made_up_pages_have_the_same_words(read):
    for page in tricky_pages(80, seed=0):
        shown, own = repair([read(page), page])
        assert words_of(own) == words_of(shown), page


@needs_data
def test_real_mails_lose_no_words(read):
    texts = pd.read_json(DATA / "sites" / "mail_en_traffic.jsonl.gz", lines=True).text
    mails = [text for text in texts if re.search("(?i)<body", text)][:60]
    assert len(mails) == 60
    assert max(map(share_lost, map(read, mails), repair(mails))) <= 0.05


def test_chromium_shows_what_we_say_of_the_odd_pages(read):
    assert [page for page in SHOW_HI if words_of(read(page)) != ["hi"]] == []
