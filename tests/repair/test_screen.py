"""The screen in front of the reader, and the names that are found by their skeleton."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skadvtext.repair import (
    ScreenedRepairer,
    SeamRepairer,
    apply_repairs,
    best_apart,
    checked_repairs,
    find_names,
)
from skadvtext.repair._skeleton import skeleton

TELLING = frozenset(
    {"prize", "cash", "claim", "winner", "zorbet", "\u0434\u043e\u0445\u043e\u0434"}
)
SCREENED = ScreenedRepairer(
    ["en", "ru"], min_plausibility=-2.0, telling=TELLING, preference=1.5, cause=5.0
)


def read(repairer, text):
    return apply_repairs(text, best_apart(repairer.propose(text)))


@pytest.mark.parametrize(
    ("hidden", "plain"),
    [
        *((one, "prize") for one in (
            "pr1ze", "pr!z3", "pr*ze", "pr#z#", "p r i z e", "p.r.i.z.e", "p . r . i . z . e",
            "priiize", "prze", "pirze", "prizze", "pri ze", "pr-ize", "pr\u00efze", "pr\u0456ze",
            "pri\u200bze", "pri\u0290\u0258", "\uff50\uff52\uff49\uff5a\uff45",
        )),
        ("kash", "cash"), ("ca$h", "cash"), ("cIaim", "claim"), ("WINNNER", "WINNER"),
        ("yourprize", "your prize"), ("claimthecash", "claim the cash"), ("z0rbet", "zorbet"),
        ("\u0434\u043e\u043e\u043e\u0445\u043e\u0434", "\u0434\u043e\u0445\u043e\u0434"),
        ("\u0434oxo\u0434", "\u0434\u043e\u0445\u043e\u0434"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("frame", ["get {} today", 'hello,\n"{}"!', "{}"])
def test_the_screen_passes_each_disguise_of_a_telling_word(hidden, plain, frame):
    assert read(SCREENED, frame.format(hidden)) == frame.format(plain)


@pytest.mark.parametrize(
    "text",
    [
        "The plumbr is coming on Fridayyy", "don't, it's 7pm: $5 or 10%", "@some_name #tagged",
        "see https://example.com/a1b?c=2", "well-known and/or *really* good...yes",
        "caf\u00e9 \u2764\ufe0f",
        "\u041f\u0440\u0438\u0432\u0435\u0442, iPhone!", "your prize and cash", "",
    ],
)  # fmt: skip
def test_it_passes_nothing_that_is_far_from_them(text):
    assert list(SCREENED.propose(text)) == []


def test_two_plain_disguises_have_the_whole_text_read():
    assert read(SCREENED, "c4sh tomorow") == "cash tomorow"
    assert read(SCREENED, "c4sh pr1ze tomorow") == "cash prize tomorrow"
    assert [read(SCREENED, text) for text in ("fr33", "fr33 c4sh")] == ["fr33", "free cash"]
    assert read(replace(SCREENED, screens=False), "c4sh tomorow") == "cash tomorrow"


PIECES = ["pr", "ize", "prze", "c4sh"]
PIECES += "pri5   \n.('*@\u0130\u200b\u0301\U0001f600\ud800\x1f\u4e2d\xdf"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_every_span_lies_in_the_text(text):
    assert all(text[one.start : one.end] for one in checked_repairs(SCREENED, text))
    assert all(text[one.start : one.end] == one.text for one in find_names(text, ["prize"]))


def test_disguises_share_a_skeleton():
    forms = ["slot", "S L 0 T", "$l\u00f6\u00f6t", "5.1.o.7", "\uff53\uff4c\uff4f\uff54"]
    assert set(map(skeleton, forms)) == {"siot"}
    assert skeleton("\u514d\u8d39") == skeleton("\u514d\u5e9f") == skeleton("mian fei")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("at S L 0 T 8 8!", ["S L 0 T 8 8"]),
        ("a time slot, b", []),
        ("slot8 and slot 88", ["slot 88"]),
        ("pilot88 xslot88", []),
    ],
)
def test_a_short_name_is_found_whole_and_with_its_number(text, found):
    assert [word.text for word in find_names(text, ["slot88"])] == found


def test_comments_are_cut_apart_where_they_were_put_together():
    comments = [
        "so good \U0001f600 ",
        "nice :) ",
        "i love this song ",
        "Check my channel\ufeff ",
        "ok",
    ]
    text = "".join(comments)
    assert [text[one.start : one.end] for one in SeamRepairer(4).propose(text)] == comments
