"""What single missed and cleared texts teach a guard, and what they must not."""

import random

import numpy as np
import pytest

from skadvtext import TamperDetector
from tests.guard.test_traffic import NEW, guard_of, verdicts
from tests.traffic import bold, honest, week, word_list


@pytest.fixture(scope="module")
def guard():
    return guard_of()


MISSED = "Best evening ever with VEXOLA55, come along"


@pytest.fixture(scope="module")
def taught():
    return guard_of(missed=[MISSED])


@pytest.mark.parametrize(
    "name",
    [
        "vexola55", bold("VEXOLA55"), "V E X O L A 5 5", "v.e.x.o.l.a.5.5", "V3X0L455",
        "VEXOOOLA55", "V\u0415X\u041eLA55", "VEX\u200bOLA55", "Vexola 55", "V*XOLA55",
        "visitvexola55now",
    ],
)  # fmt: skip
def test_one_missed_example_teaches_a_name_in_its_other_disguises(taught, name):
    [finding] = taught.examine([f"we had lunch and then {name} for a while"])
    assert (finding.flagged, finding.reason) == (True, "resemblance")
    assert finding.suspects[0].word == name.removeprefix("visit").removesuffix("now")


def test_a_missed_example_teaches_its_name_alone(guard, taught):
    assert taught.traffic_.names == ("vexola55",)
    others = ["Best evening ever, come along", "we vex old lasses", *NEW]
    assert taught.predict(others).mean() <= 0.02
    assert not taught.explain(others).taught.any()
    assert not guard.predict(["we had lunch and then vexola55 for a while"])[0]


@pytest.mark.parametrize(
    ("missed", "names"),
    [
        ("come to V E X O L A today", ("vexola",)),
        (f"come to {bold('Vexola')} today", ("vexola",)),
        ("come to vexola.com today", ("vexola",)),
        ("come and see the Golden Dragon today", ()),
        ("Earn cash from home. Thank You", ()),
        ("you jsut lost, uninstall", ()),
        ("cmon stop restartng", ()),
        ("haloooo-z o r b l a t 138-semua", ("zorblat138",)),
        (f"play {bold('sl0t')} <TBODY>", ()),
        ("try zorblat or vexola or luxwin or megaquix", ()),
        ("WOWZERZ, come to VEXOLA55, Thxalot", ("vexola55",)),
        ("come and see us today", ()),
    ],
)
def test_the_name_is_found_however_the_example_writes_it(missed, names):
    guard = guard_of(traffic=honest(150), missed=[missed])
    assert guard.traffic_.names == names
    assert verdicts(guard, [missed, f" {missed}\n"]) == [(True, "reported")] * 2


def test_the_sites_own_slang_is_no_name_in_capitals_but_a_campaigns_name_is():
    def names(word):
        traffic = honest(150) + [f"{text} {word}" for text in honest(9, seed=3)]
        return guard_of(traffic=traffic, missed=["come and see VEXOLA today"]).traffic_.names

    assert (names("vexola"), names("VEXOLA"), names("Vexola")) == ((), ("vexola",), ())


def test_clearing_the_false_alarms_does_not_let_the_threshold_sink():
    slips = ["jakpot", "jackpto", "jacpot", "jackpoy", "jsckpot", "jackot", "jaxkpot", "jackppot"]
    typos = [f"{text} {slip}" for text, slip in zip(honest(8, seed=4), slips, strict=True)]
    before, after = (guard_of(traffic=week() + typos, cleared=some) for some in ([], typos))
    assert before.predict(typos).any()
    assert not after.predict(typos).any()
    assert after.threshold_ == pytest.approx(before.threshold_, abs=0.5)
    assert before.threshold_ > np.median(before.clean_scores_) + 1


def test_a_cleared_text_passes_and_so_does_its_spelling(guard):
    texts = ["Our dog Jakpot is two today", "I walked Jakpot at noon"]
    assert guard.predict(texts).tolist() == [1, 1]
    cleared = guard_of(cleared=texts[:1])
    assert cleared.predict([texts[0], "a jakcpot"]).tolist() == [0, 1]
    assert [one.explain(texts).repair_blocks[1] > 0 for one in (guard, cleared)] == [True, False]


def test_clearing_a_quoted_disguise_lets_no_other_text_use_it():
    quoted = "They keep writing j4ckpot, please ban them"
    assert guard_of(cleared=[quoted]).predict([quoted, "win a j4ckpot"]).tolist() == [0, 1]


def test_a_cleared_text_is_known_with_split_accents_and_other_spaces():
    guard = guard_of(cleared=["the caf\u00e9 j4ckpot"])
    assert guard.predict([" the cafe\u0301  j4ckpot\n", "the cafe j4ckpot"]).tolist() == [0, 1]


def test_a_cleared_text_passes_and_the_name_that_it_quotes_stays():
    guard = guard_of(missed=[MISSED], cleared=[asked := "Is VEXOLA55 a scam?"])
    assert guard.predict([f"{text} VEXOLA55" for text in NEW[:50]]).all()
    assert not guard.predict([asked])[0]


def test_one_example_stops_a_campaign_that_is_in_the_traffic():
    campaign = [f"{text} VEXOLA55" for text in honest(50, seed=7)]
    guard = guard_of(traffic=week() + campaign, missed=campaign[:1])
    assert guard.predict(campaign).all()
    assert guard.predict(NEW).mean() <= 0.02


@pytest.mark.parametrize(("n_honest_uses", "names"), [(0, ("zorblat",)), (1, ()), (5, ())])
def test_a_plain_word_is_no_name_if_honest_traffic_has_it(n_honest_uses, names):
    traffic = week() + [f"{text} zorblat" for text in honest(n_honest_uses, seed=7)]
    assert guard_of(traffic=traffic, missed=["come to zorblat"]).traffic_.names == names


def test_names_that_honest_texts_have_by_chance_count_within_fpr():
    rng = random.Random(0)
    slang = ["".join(rng.sample("bdgkvxz", 3)) + "ola" + rng.choice("xqz") for _ in range(150)]

    def chat(n, seed):
        return [f"{t} {rng.choice(slang)}" if at % 4 else t for at, t in enumerate(honest(n, seed))]

    guard = guard_of(traffic=chat(150, 0), fpr=0.05, missed=[f"go away {word}" for word in slang])
    assert len(guard.traffic_.names) > 30
    assert guard.predict(chat(400, 1)).mean() <= 0.1


@pytest.mark.parametrize(
    ("chosen", "names"), [([], ()), ("Golden  Dragon", ("golden dragon",)), (["the station"], ())]
)
def test_a_moderator_chooses_what_a_text_teaches(chosen, names):
    assert guard_of(missed=[MISSED], names={MISSED: chosen}).traffic_.names == names


def test_only_what_sets_copies_apart_from_an_honest_comment_is_learned():
    comment = "What a lovely song, it reminds me of my grandmother"
    copies = [f"{comment} VEXOLA55{end}" for end in ("", "!", "!!", " now", "...")]
    after = guard_of(traffic=[*week(), comment, *copies], missed=copies)
    assert after.traffic_.names == ("vexola55",)
    like_it = ["A lovely song, it reminds me of my grandmother"]
    assert after.traffic_.student(like_it)[0] <= after.traffic_.student(NEW).max()


@pytest.mark.parametrize(
    ("options", "judged", "message"),
    [
        ({}, {"missed": ["a"]}, "need protect"),
        ({"protect": "spam"}, {"missed": ["a b"], "cleared": ["a  b"]}, "both missed and cleared"),
        ({}, {"reviewed": {"a": True}}, "need protect"),
        ({"protect": "spam"}, {"reviewed": ["a"]}, "must be a dict"),
        ({"protect": "spam"}, {"reviewed": {"a": "ham"}}, "True, if it should be stopped"),
        ({"protect": "spam"}, {"reviewed": {"a": None}}, "not None"),
        ({"protect": "spam"}, {"reviewed": {"a": True}, "cleared": ["a"]}, "reviewed otherwise"),
        ({"protect": "spam"}, {"missed": "one text"}, "missed"),
        ({"protect": "spam"}, {"cleared": ["a", None]}, "cleared"),
    ],
)
def test_bad_feedback_is_refused(options, judged, message):
    with pytest.raises((ValueError, TypeError), match=message):
        TamperDetector(word_list, language_model=None, **options).fit(week(), **judged)
