"""The promise of `fpr`, on traffic that tempts a guard to break it, and the action of a flag."""

import random
import warnings
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from benchmarks.common.data import corpus
from benchmarks.common.site_protocol import plain_sites, trained
from skadvtext import CheckHardDetector, PredictionCorrector, TamperDetector
from skadvtext.exceptions import CalibrationWarning
from skadvtext.models import HardLabelAdapter, as_model
from tests.toys import DATA, LABELS, TEXTS, lexicon_model, needs_data, spam_filter
from tests.traffic import SITES, bold, honest, week, word_list

FILTER, HAM, SPAM = spam_filter()
TARGETS = {"scores": FILTER, "labels alone": HardLabelAdapter(FILTER)}
FILLER = " ".join(HAM[:12])


@pytest.fixture(scope="module")
def sms():
    """The training rows, the traffic, and a filter that hasn't seen the first thousand rows."""
    train, dev = (
        pd.read_csv(DATA / f"corpora/sms_spam/{part}.tsv.gz", sep="\t", quoting=3)
        for part in ("train", "dev")
    )
    return train, dev, clone(FILTER).fit(train.text[1000:], train.label[1000:])


def guard_of(traffic, target=FILTER, fpr=0.01):
    return TamperDetector(target, protect="spam", fpr=fpr, max_word_queries=2000).fit(traffic)


def passed(texts, target=FILTER):
    return [
        text for text, label in zip(texts, target.predict(texts), strict=True) if label == "ham"
    ]


def newsletters(n, seed):
    texts = honest(6 * n, seed)
    return [f"{' '.join(texts[at::n])} {SPAM[(at + seed) % len(SPAM)]}" for at in range(n)]


def in_leet(n, seed):
    return [text.translate(str.maketrans("eo", "30")) for text in honest(n, seed)]


def in_bold(n, seed):
    return list(map(bold, honest(n, seed)))


@pytest.mark.filterwarnings("ignore::skadvtext.exceptions.CalibrationWarning")
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("odd", [newsletters, in_leet, in_bold])
def test_fpr_holds_where_many_honest_texts_look_like_evasions(target, odd):
    guard = guard_of(honest(600) + SPAM + odd(100, 1), TARGETS[target], fpr=0.02)
    findings = guard.examine(passed(honest(600, seed=2) + odd(100, 3)))
    assert np.mean([one.flagged for one in findings]) <= 0.03
    assert np.mean([one.action == "block" for one in findings]) <= 0.004


def test_fit_warns_where_honest_senders_use_a_disguise_in_numbers():
    with pytest.warns(CalibrationWarning, match=r"About \d+% .* counted these texts as honest"):
        guard_of(honest(400) + in_bold(80, 1))


def test_fit_warns_where_many_more_are_flagged_than_fpr():
    evasions = [f"{text}, j4ckp0t" for text in honest(60, seed=5)]
    with pytest.warns(CalibrationWarning, match=r"1\d\.\d% of the 460 .* y all 0"):
        assert guard_of(week() + evasions, word_list).predict(evasions).all()


def test_plain_traffic_gives_no_warning():
    with warnings.catch_warnings(action="error"):
        guard_of(week(), word_list)


def test_copies_of_one_text_do_not_lower_the_threshold():
    traffic = honest(400) + SPAM
    plain, flooded = (guard_of(traffic + ["ok"] * n) for n in (1, 4000))
    assert flooded.threshold_ >= plain.threshold_


def test_a_common_honest_text_is_not_flagged_for_being_counted_once():
    [notice] = passed(["Your free lunch is at the station"])
    assert guard_of(honest(400) + SPAM + [notice]).predict([notice])[0]
    assert not guard_of(honest(400) + SPAM + [notice] * 40).predict([notice])[0]


@needs_data
@pytest.mark.parametrize("wrap", [as_model, HardLabelAdapter])
@pytest.mark.parametrize("greeting", ["Warm greetings, dear neighbours!", "Howdy"])
def test_a_sender_cannot_have_a_greeting_flagged_by_putting_it_into_spam(sms, wrap, greeting):
    train, dev, target = sms
    traffic = [*dev.text, *(f"{greeting} {text}" for text in train.text[train.label == 1][:40])]
    guard = TamperDetector(wrap(target), protect=1, fpr=0.01, max_word_queries=3000).fit(traffic)
    assert not guard.predict([greeting, f"{greeting} {HAM[0]}"]).any()


def test_being_left_unread_is_evidence_where_that_is_rare():
    rng = random.Random(0)

    def junk():
        return " ".join("".join(rng.choices(ascii_lowercase, k=7)) for _ in range(300))

    text = f"{junk()} Cilam yuor pirze, txet now {junk()}"
    [finding] = guard_of(honest(300), word_list).examine([text])
    assert (finding.truncated, finding.action, finding.reason) == (True, "review", "unread")
    used_to_it = guard_of(honest(300) + [f"{junk()} {junk()}" for _ in range(20)], word_list)
    assert used_to_it.examine([text])[0].action == "pass"


@pytest.mark.parametrize("target", TARGETS)
def test_only_the_target_or_a_reading_beyond_doubt_blocks(target):
    actions = {
        SPAM[0]: "block",
        "cl41m the fr33 pr1ze": "block",
        "Q2xhaW0geW91ciBmcmVlIGNhc2ggcHJpemUgbm93": "block",
        "cliam the fere przie": "review",
        f"{FILLER} Claim your free cash prize now. {FILLER}": "review",
        HAM[0]: "pass",
    }
    findings = guard_of(honest(300), TARGETS[target]).examine(list(actions))
    assert {one.text: one.action for one in findings} == actions


@pytest.mark.parametrize(
    "code",
    [
        "Date: 2002-10-05T03:05:36+01:00", "at 9:30pm", "alsa-driver-0.9.0rc3", "the s&p index",
        "in_addr_t", "/usr/src/linux-2.4.18-3/modversions.h:11:33", "Germany\x92s", "115200n81",
    ],
)  # fmt: skip
def test_times_versions_and_code_are_no_evident_disguise(code):
    assert guard_of(week(), word_list).explain([f"{HAM[0]} {code}"]).disguise[0] == 0


@pytest.mark.parametrize("sign", "_/=~")
def test_letters_that_any_sign_sets_apart_are_an_evident_disguise(sign):
    texts = [sign.join("garden"), f"{sign.join('gardenparty')}{' . ' * 40}{sign}ab"]
    assert guard_of(week(), word_list).explain(texts).disguise[0] > 0


def test_resemblance_alone_never_blocks():
    [finding] = guard_of(week(), word_list).examine([f"Play {bold(SITES[0])} for a daily bonus"])
    assert (finding.reason, finding.action) == ("resemblance", "review")


def test_every_detector_has_an_action(attacks):
    detector = CheckHardDetector(lexicon_model(), lambda_adv=0.5)
    corrector = PredictionCorrector(detector, lambda_mis=0.5).fit(attacks.X, attacks.task_labels)
    for fitted in (detector.fit(attacks.X, attacks.y), corrector):
        findings = fitted.examine(attacks.X)
        assert {(one.flagged, one.action) for one in findings} == {(1, "review"), (0, "pass")}
    unprotected = TamperDetector(lexicon_model(), language_model=None).fit(TEXTS, [0] * len(LABELS))
    assert unprotected.examine(["g00d though"])[0].action == "review"


@pytest.fixture(scope="module")
def sites():
    return {site.name: site for site in plain_sites(DATA, validation=True)}


@needs_data
@pytest.mark.filterwarnings("ignore::skadvtext.exceptions.CalibrationWarning")
@pytest.mark.parametrize(("name", "times"), [("Mail", 2), ("Portuguese tweets", 1.5)])
def test_fpr_holds_on_the_sites_that_broke_it(sites, name, times):
    site = sites[name]
    target, texts = site.target(), site.test.text[site.test.label == 0]
    guard = TamperDetector(target, **site.guard).fit(site.traffic)
    findings = guard.examine(texts[target.predict(texts) == 0])
    assert np.mean([one.flagged for one in findings]) <= times * site.fpr
    assert np.mean([one.action == "block" for one in findings]) <= site.fpr / 5


@needs_data
@pytest.mark.filterwarnings("ignore::skadvtext.exceptions.CalibrationWarning")
def test_fpr_holds_on_labels_alone_where_one_honest_sender_in_seven_writes_leet(sms):
    (train, dev, target), leet = sms, str.maketrans("eo", "30")

    def mixed(rows):
        return [
            r.text if r.Index % 7 or r.label else r.text.translate(leet) for r in rows.itertuples()
        ]

    guard = TamperDetector(HardLabelAdapter(target), protect=1, fpr=0.01, max_word_queries=3000)
    assert guard.fit(mixed(dev)).predict(mixed(train[:1000].query("label == 0"))).mean() <= 0.015


@needs_data
@pytest.mark.parametrize(("labels", "most"), [([0, 1], 0.02), ([0], 0.05)], ids=["raw", "ham"])
def test_reviews_are_not_suspect_for_being_longer_than_any_comment(labels, most):
    train, dev = (corpus(DATA, "youtube_spam", part) for part in ("train", "dev"))
    target = trained(train.text, train.label)
    guard = TamperDetector(target, protect=1, fpr=0.01).fit(dev.text[dev.label.isin(labels)])
    reviews = corpus(DATA, "yelp", "train").text[:1000]
    findings = guard.examine(reviews[target.predict(reviews) == 0])
    assert np.mean([one.flagged for one in findings]) <= most
    assert "block" not in {one.action for one in findings}
