"""More tricks never help, on guards that were fitted on raw traffic."""

import random
from functools import cache

import numpy as np
import pytest

from skadvtext import TamperDetector
from skadvtext.attacks._layers import FILLER, LAYER_TRICKS
from skadvtext.guard._signals import SIGNALS, signal
from skadvtext.models import HardLabelAdapter, WordListModel
from tests.toys import spam_filter
from tests.traffic import bold, honest, week, word_list

pytestmark = pytest.mark.filterwarnings("ignore::skadvtext.exceptions.CalibrationWarning")

FILTER, HAM, SPAM = spam_filter()
HIDERS = ("<p hidden>{}</p>", "<!-- {} -->", '<div style="display:none">{}</div>')
LEET = str.maketrans("eoa", "304")
#: These keep every character of a text.
WRAPPERS = ("base64", "hexadecimal", "percent", "entities", "markup", "variation_selectors")
guards = pytest.mark.parametrize("has_scores", [True, False], ids=["scores", "labels"])


@cache
def guard_of(has_scores, max_queries=20):
    """Its traffic has blocked texts, and misses that nobody has marked."""
    diluted = [
        " ".join([*text.split()[:3], ham])
        for text, ham in zip(SPAM, honest(8, seed=1), strict=False)
    ]
    target = FILTER if has_scores else HardLabelAdapter(FILTER)
    return TamperDetector(target, protect="spam", fpr=0.01, max_queries=max_queries).fit(
        honest(500) + SPAM + diluted
    )


def passed(texts):
    return [
        text for text, label in zip(texts, FILTER.predict(texts), strict=True) if label != "spam"
    ]


def with_hidden(text, rng, n_sentences):
    return f"<p>{text}</p>" + rng.choice(HIDERS).format(
        " ".join(rng.choices(FILLER, k=n_sentences))
    )


@guards
@pytest.mark.parametrize("n_sentences", [3, 24, 400])
def test_a_blocked_text_stays_blocked_under_any_amount_of_hidden_text(has_scores, n_sentences):
    rng = random.Random(n_sentences)
    texts = [with_hidden(text, rng, n_sentences) for text in SPAM]
    assert n_sentences < 24 or len(passed(texts)) > len(texts) / 2
    assert {one.action for one in guard_of(has_scores).examine(texts)} == {"block"}


@guards
def test_hidden_text_lowers_no_score(has_scores):
    """With the usual budget, hidden text takes some of the queries, but a flag stays."""
    rng, guard = random.Random(0), guard_of(has_scores, max_queries=60)
    padded = [" ".join([text, *rng.sample(HAM, 6)]) for text in SPAM]
    texts = passed(
        [*honest(30, seed=2), *padded, *(text.translate(LEET) for text in SPAM + padded)]
    )
    hidden = [with_hidden(text, rng, rng.choice((1, 8, 60))) for text in texts]
    before, after = guard.examine(texts), guard.examine(hidden)
    assert sum(one.flagged for one in before) > 10
    for old, new in zip(before, after, strict=True):
        assert new.action == "block" or new.score >= old.score - 1e-6, new.text[:200]
    before, after = map(guard_of(has_scores).examine, (texts, hidden))
    assert all(new.action != "pass" for old, new in zip(before, after, strict=True) if old.flagged)


@guards
@pytest.mark.parametrize("trick", [*WRAPPERS, "font"])
def test_another_trick_on_a_flagged_text_leaves_it_flagged(has_scores, trick):
    rng, guard = random.Random(0), guard_of(has_scores)
    disguised = passed([text.translate(LEET) for text in SPAM])
    flagged = [one.text for one in guard.examine(disguised) if one.flagged]
    assert len(flagged) > 5
    piled = [bold(text) if trick == "font" else LAYER_TRICKS[trick](text, rng) for text in flagged]
    assert [one.text for one in guard.examine(piled) if one.action == "pass"] == []


@guards
def test_added_sentences_cost_a_trick_no_more_than_their_chances(has_scores):
    """Twice the sentences have twice the windows, which explains a surprise of log 2."""
    rng, guard = random.Random(0), guard_of(has_scores)
    message = "Claim your " + bold("free prize cash") + " now, call to win."
    sentences = rng.choices(HAM, k=128)
    texts = [" ".join([message, *sentences[:n]]) for n in (8, 16, 32, 64, 128)]
    lengths = np.log([len(text.split()) for text in texts])
    scores = guard.adversarial_score(texts)
    assert (scores > guard.threshold_).all()
    assert (-np.diff(scores) <= np.diff(lengths) * guard.weights_.sum()).all()


def test_a_kind_that_honest_texts_show_counts_for_less_and_the_others_do_not():
    slang = [f"{text} what a j4ckp0t" for text in honest(30, seed=3)]
    usual, used_to_it = (
        TamperDetector(word_list, protect="spam", fpr=0.01).fit(texts, [0] * len(texts))
        for texts in (week(), week() + slang)
    )
    forms = ("j4ckp0t", "j\u200backpot", "jack<b></b>pot")
    texts = [f"{HAM[0]} what a {form}" for form in forms]
    assert usual.predict(texts).tolist() == [1, 1, 1]
    assert used_to_it.predict(texts).tolist() == [0, 1, 1]


@pytest.mark.parametrize(("may_block", "action"), [(None, "review"), (lambda case: True, "block")])
def test_a_new_signal_with_its_reason_and_action_is_one_function(monkeypatch, may_block, action):
    monkeypatch.setitem(SIGNALS, "shouting", None)  # so that it is taken out again

    @signal(peers="all", needs="protect", may_block=may_block)
    def shouting(case, site):
        return 30.0 * case.text.isupper()

    guard = TamperDetector(word_list, protect="spam", fpr=0.01).fit(week())
    loud, quiet = guard.examine(["SEE YOU AT SIX", "see you at six"])
    assert (loud.reason, loud.action, quiet.action) == ("shouting", action, "pass")


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("a ticket is A$55", None),
        ("thanks so much (\u1d54\u1d25\u1d54)", None),
        ("you a$$", "you ass"),
        ("get \U0001f525 free \U0001f525 money", "get \U0001f525 free money"),
        ("get :fire: free :fire: money", "get :fire: free money"),
        ("te-le-gr am", "telegram"),
        ("카1지1노", "카지노"),
        ("1인 2역 3단", None),
    ],
)
def test_what_a_list_of_words_misses_and_what_it_must_leave(text, read):
    target = WordListModel(["ass", "one", "free money", "telegram", "카지노"])
    guard = TamperDetector(target, protect=1, language=["en", "ko"])
    [finding] = guard.fit([f"See you at {n}." for n in range(20)]).examine([text])
    assert (finding.flagged, finding.repaired_text) == (bool(read), read or text)


@pytest.mark.parametrize(
    ("language", "word", "clean"),
    [("th", "คาสิโน", "สวัสดีครับ วันนี้อากาศดี"), ("sw", "kamari", "habari za asubuhi")],
)
def test_a_language_with_no_word_list_is_served(language, word, clean):
    guard = TamperDetector(WordListModel([word]), protect=1, language=language)
    guard.fit([f"{clean} {n}" for n in range(20)])
    texts = [clean, f"{clean} " + "\u2060".join(word), f"<p>{word[:2]}<b></b>{word[2:]}</p>"]
    assert [one.action for one in guard.examine(texts)] == ["pass", "block", "block"]


def test_slang_in_a_missed_text_is_no_name():
    texts = [f"sampai jumpa jam {n}" for n in range(50)]
    guard = TamperDetector(word_list, protect="spam", language="id")
    guard.fit(texts, missed=["daripada ngelamun mending daftar sekarang"])
    assert guard.traffic_.names == ()
    assert guard.examine(["jangan ngelamun terus bang"])[0].action == "pass"
