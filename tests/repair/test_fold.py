"""The fold, and the way from a text that was read in steps back to the original."""

import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from skadvtext import TextRepairer
from skadvtext.repair import Repair, apply_repairs
from skadvtext.repair._draft import Draft
from tests.toys import LABELS, TEXTS, tfidf_pipeline

HIDDEN = (
    "\u200b\u200c\u200d\u2060\ufeff\u00ad\u034f\u180e\u202e\u2800\u3164\uffa0\ufe0f\x1c\x1f\x00"
)
PIECES = [
    *"aeo rs.3\n\u0430\u0448\u03b1\u0301\u0336\u200b\u2800\u3164\x1f\u514d\u8d39\ubb34\u0633\u0640",
    *"\U0001d41f\u2776\U0001f175\ufe0f\u20e3\ud800",
    "mian",
    "free",
]


def folded(text, **options):
    return TextRepairer(guess=False, **options).transform([text])[0]


@pytest.mark.parametrize("hidden", HIDDEN, ids=ascii)
@pytest.mark.parametrize("guess", [False, True])
def test_any_hidden_character_leaves_a_word(hidden, guess):
    text = f"claim your {hidden.join('prize')} now"
    assert TextRepairer(guess=guess).transform([text])[0] == "claim your prize now"


@pytest.mark.parametrize("hidden", "\u200b\u2060\ufeff\u2800\u3164\uffa0\x1f", ids=ascii)
@pytest.mark.parametrize("guess", [False, True])
def test_a_hidden_character_for_each_space_gives_the_spaces(hidden, guess):
    text = "Call now, and claim a free prize!"
    assert TextRepairer(guess=guess).transform([text.replace(" ", hidden)])[0] == text


@pytest.mark.parametrize(
    "first", [0x1D400, 0x1D5D4, 0x1D670, 0xFF21, 0x24B6, 0x1F130, 0x1F150, 0x1F170]
)
def test_every_letter_of_a_font_is_folded(first):
    assert folded("".join(map(chr, range(first, first + 26)))) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def test_a_word_of_both_scripts_follows_the_text():
    either = "c\u043ep"
    assert folded(f"the {either} stopped", language=["ru", "en"]) == "the cop stopped"
    russian = "\u0443\u0431\u0435\u0440\u0438 \u0441\u043e\u0440"
    assert folded(russian[:-3] + either, language=["en", "ru"]) == russian


def test_it_never_guesses():
    assert folded("fr33 p r i z e, freeee przie") == "fr33 p r i z e, freeee przie"


def test_it_loads_no_word_list():
    program = """
import sys
from skadvtext import TextRepairer
repairer = TextRepairer(language=["ru", "zh", "th"], guess=False).fit(["x"] * 99)
text, _ = repairer.transform(["\\u0431e\\u200b\\u0437", "Congratulations on the new job"])
print(ascii(text), {"wordfreq", "pypinyin"} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip() == r"'\u0431\u0435\u0437' set()"


def test_it_heads_a_pipeline():
    pipeline = make_pipeline(TextRepairer(guess=False), clone(tfidf_pipeline())).fit(TEXTS, LABELS)
    assert pipeline.predict(["l\u043ev\u0435ly", "\uff42\uff41\uff44"]).tolist() == [1, 0]


@pytest.mark.parametrize("guess", [False, True])
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_repairs_lie_inside_the_text_and_apart(guess, text):
    [repairs] = TextRepairer(language=["ru", "zh", "en"], guess=guess).find_repairs([text])
    assert all(0 <= one.start < one.end <= len(text) for one in repairs)
    assert all(one.replacement != text[one.start : one.end] for one in repairs)
    assert all(one.end <= following.start for one, following in pairwise(repairs))


@given(st.text("abc", max_size=12), st.data())
def test_a_draft_leads_back_to_its_original(text, data):
    draft = Draft(text)
    for _ in range(3):
        bounds = sorted(data.draw(st.sets(st.integers(0, len(draft.text)), max_size=6)))
        spans = [span for span in pairwise(bounds) if data.draw(st.booleans())]
        repairs = [Repair(*span, data.draw(st.text("xy", max_size=3)), 1, "") for span in spans]
        expected = apply_repairs(draft.text, repairs)
        draft = draft.then(repairs, lambda *_: (1, ""))
        assert apply_repairs(text, draft.repairs) == draft.text == expected
        assert all(one.end <= following.start for one, following in pairwise(draft.repairs))
