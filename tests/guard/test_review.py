"""A reviewed sample: how it is drawn, what it does to the threshold, and what it shows."""

import pickle
import random
from functools import cache

import numpy as np
import pandas as pd
import pytest

from skadvtext import TamperDetector, load, save
from skadvtext.guard import Review, Sampler
from skadvtext.models import CallableModel

# A text's first word is its margin. Bad texts lie nearer to being blocked, in plain spelling.
MODEL = CallableModel(
    lambda texts: [[float(text.split()[0]) if text[:1].isdigit() else 5, 0] for text in texts],
    output="logits",
    classes=["ham", "spam"],
)


@cache
def traffic(seed, n_honest=1800, n_bad=200):
    rng = np.random.default_rng(seed)
    margins = np.abs([*rng.normal(5, 1.2, n_honest), *rng.normal(1.5, 0.7, n_bad)])
    return {f"{margin:.5f} note": at >= n_honest for at, margin in enumerate(margins)}


def guard_of(week, **judged):
    guard = TamperDetector(MODEL, protect="spam", fpr=0.01, max_word_queries=0)
    return guard.fit(list(week), **judged)


@pytest.fixture(scope="module")
def first():
    return guard_of(traffic(0))


@pytest.fixture(scope="module")
def decisions(first):
    return {text: traffic(0)[text] for text in first.sample_for_review(list(traffic(0)))}


@pytest.fixture(scope="module")
def reviewed(decisions):
    return guard_of(traffic(0), reviewed=decisions)


def false_alarms_and_caught(guard):
    flags, is_bad = guard.predict(list(traffic(1))), np.array(list(traffic(1).values()))
    return flags[~is_bad].mean(), flags[is_bad].mean()


def test_a_hundred_decisions_free_the_threshold_of_missed_spam(first, reviewed):
    assert false_alarms_and_caught(first)[1] < 0.2
    false_alarms, caught = false_alarms_and_caught(reviewed)
    assert (false_alarms <= 0.02, caught > 0.7) == (True, True)


def test_five_wrong_decisions_keep_fpr_and_most_of_the_gain(decisions):
    slipping = {text: stop != (at < 5) for at, (text, stop) in enumerate(decisions.items())}
    false_alarms, caught = false_alarms_and_caught(guard_of(traffic(0), reviewed=slipping))
    assert false_alarms <= 0.02
    assert caught > 0.5


def test_where_all_is_honest_a_review_leaves_fpr_as_it_was():
    week = traffic(0, n_bad=0)
    guard = guard_of(week, reviewed=dict.fromkeys(guard_of(week).sample_for_review(list(week)), 0))
    assert 0.004 < false_alarms_and_caught(guard)[0] <= 0.016
    assert guard.review_estimates().high["let_through"] < 0.05


def test_examples_that_someone_looked_for_are_not_counted_twice(decisions):
    missed = [text for text, is_bad in traffic(0).items() if is_bad and text not in decisions]
    guard = guard_of(traffic(0), reviewed=decisions, missed=missed)
    assert false_alarms_and_caught(guard)[0] <= 0.02
    assert guard_of(traffic(0), missed=missed).review_ is None


def test_the_intervals_hold_the_values_of_new_traffic(reviewed):
    false_alarms, caught = false_alarms_and_caught(reviewed)
    right_flags = 200 * caught / (200 * caught + 1800 * false_alarms)
    found = reviewed.review_estimates()
    values = pd.Series([false_alarms, right_flags, 0.1], found.index)
    assert list(found.index) == ["false_alarms", "right_flags", "let_through"]
    assert values.between(found.low, found.high).all()
    assert (found.high - found.low < [0.04, 0.3, 0.12]).all()


def test_a_sample_is_of_distinct_passed_texts_that_are_not_decided(first, decisions, reviewed):
    texts = [*traffic(0), *traffic(0)]
    assert first.sample_for_review(texts[::-1]) == list(decisions)
    again = reviewed.sample_for_review(texts, n=50)
    assert (len(set(again)), decisions.keys() & again) == (50, set())
    assert reviewed.predict(list(decisions)).tolist() == list(decisions.values())
    assert first.sample_for_review(texts[:3] + texts[:3]) == first.sample_for_review(texts[:3])
    assert first.sample_for_review([]) == []


def test_a_chance_falls_with_the_rank():
    drawn = np.zeros(2000)
    for seed in range(20):
        sampler = Sampler(100, seed)
        for rank in range(2000):
            sampler.add(str(rank), -rank, rank)
        drawn[sampler.drawn()] += 1 / 20
    chances = 1 / (np.arange(2000) + 30.5)
    expected = np.add.reduceat(100 * chances / chances.sum(), [0, 50, 300, 1000])
    np.testing.assert_allclose(np.add.reduceat(drawn, [0, 50, 300, 1000]), expected, rtol=0.2)


def test_a_stream_gives_one_sample_in_any_order_and_holds_few_texts():
    ranks, samples = list(range(20_000)), []
    for order in (ranks, ranks[::-1], random.Random(0).sample(ranks, len(ranks))):
        sampler = Sampler(20, seed=0)
        for rank in order:
            sampler.add(str(rank), -rank, rank)
        samples.append(sampler.drawn())
        assert len(sampler._held) <= 400
    assert samples[0] == samples[1] == samples[2]


def test_the_curves_follow_the_decisions():
    scores = -np.arange(1000.0)
    nobody, in_sample = np.zeros(1000, bool), np.arange(1000) % 5 == 0
    review = Review.of(scores, nobody, in_sample, in_sample, in_sample & (scores > -100))
    chances = np.median(review.chances[0], axis=0)[review.cells]
    assert (chances[20] > 0.95, chances[500] < 0.02) == (True, True)


def test_a_sample_of_other_traffic_or_a_small_one_sets_no_threshold(first, decisions):
    few = dict(list(decisions.items())[:10])
    for guard in (guard_of(traffic(2), reviewed=decisions), guard_of(traffic(0), reviewed=few)):
        assert false_alarms_and_caught(guard)[0] <= 0.01
        with pytest.raises(ValueError, match="no reviewed sample"):
            guard.review_estimates()


def test_a_review_is_saved_and_outlives_a_new_fpr_but_not_new_traffic(reviewed, tmp_path):
    save(reviewed, tmp_path / "guard.skadv")
    guard = load(tmp_path / "guard.skadv", model=MODEL)
    assert guard.review_estimates().equals(reviewed.review_estimates())
    estimate = guard.recalibrate(fpr=0.05).review_estimates().estimate["false_alarms"]
    assert estimate == pytest.approx(0.05, abs=0.015)
    assert guard.recalibrate(list(traffic(2))).review_ is None
    assert not any(text.encode() in pickle.dumps(reviewed.review_) for text in traffic(0))


def test_pairs_are_drawn_and_decided_as_pairs():
    def judge(pairs):
        return ["spam" if "prize" in second else "ham" for _, second in pairs]

    pairs = [("Hello", f"See you at {n}") for n in range(60)] + [("Hello", "a prize")]
    guard = TamperDetector(judge, protect="spam", max_word_queries=0).fit(pairs)
    sample = guard.sample_for_review(pairs)
    assert sorted(sample) == sorted(pairs[:60])
    guard.fit(pairs, reviewed={pair: pair == pairs[0] for pair in sample})
    assert (guard.review_.n_decisions, guard.predict(pairs[:2]).tolist()) == (60, [1, 0])


def test_a_sample_needs_protect():
    with pytest.raises(ValueError, match="needs protect"):
        TamperDetector(MODEL, language_model=None).fit(list(traffic(0))[:30]).sample_for_review(
            ["a"]
        )


def test_where_every_flag_is_decided_their_share_is_counted(decisions):
    week, decided = traffic(0), {}
    for _ in range(3):  # decisions move the threshold, and so bring new flags
        missed, cleared = ([t for t in decided if decided[t] == stop] for stop in (True, False))
        guard = guard_of(week, reviewed=decisions, missed=missed, cleared=cleared)
        near = guard.adversarial_score(list(week)) > guard.threshold_ - 2
        decided |= {
            t: week[t]
            for t, is_near in zip(week, near, strict=True)
            if is_near and t not in decisions
        }
    found = guard.review_estimates().loc["right_flags"]
    assert found["of"] >= 0.95 * sum(guard.clean_scores_ > guard.threshold_)
    assert found.estimate == pytest.approx(found.counted / found["of"], abs=0.02)
    assert found.high - found.low < 0.15
