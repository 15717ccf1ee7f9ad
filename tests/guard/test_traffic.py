"""What a guard learns from raw traffic."""

import pickle
import zipfile
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from skadvtext import TamperDetector, load, make_attack_set, save
from skadvtext.guard._student import fit_student, n_grams
from skadvtext.models import CallableModel, HardLabelAdapter, as_model
from tests.toys import DATA, ODD_TEXTS, Spy, needs_data, spam_filter
from tests.traffic import PITCHES, SITES, bold, honest, week, word_list

FILTER, HAM, SPAM = spam_filter()
TARGETS = {"scores": FILTER, "labels alone": HardLabelAdapter(FILTER)}
NEW = honest(300, seed=1)


def guard_of(target=word_list, traffic=None, fpr=0.01, **judged):
    return TamperDetector(target, protect="spam", fpr=fpr).fit(traffic or week(), **judged)


@pytest.fixture(scope="module")
def guard():
    return guard_of()


def verdicts(guard, texts):
    return [(one.flagged, one.reason) for one in guard.examine(texts)]


@pytest.mark.parametrize("target", TARGETS)
def test_a_sender_cannot_teach_a_disguise_by_repeating_it(target):
    hidden, harmless = "the pr1ze: cl41m c4sh, t3xt st0p", "see you at the pr1ze lunch with Sam at"
    copies = [hidden] * 3 + [f"{text} {n}" for text in (hidden, harmless) for n in range(4)]
    guard = guard_of(TARGETS[target], honest(300) + copies)
    assert verdicts(guard, [hidden, "the fr33 pr1ze"]) == [(True, "disguise")] * 2


@needs_data
def test_nor_on_the_sms_target():
    train, dev = (
        pd.read_csv(DATA / f"corpora/sms_spam/{part}.tsv.gz", sep="\t", quoting=3)
        for part in ("train", "dev")
    )
    target = clone(FILTER).fit(train.text, train.label)
    hidden = "Your pr1ze: cl41m c4sh, t3xt st0p"
    traffic = [*dev.text[dev.label == 0], hidden, f"{hidden}!", f"{hidden}!!"]
    [finding] = TamperDetector(target, protect=1, fpr=0.01).fit(traffic).examine([hidden])
    assert (finding.flagged, finding.corrected_label) == (True, 1)


@pytest.mark.parametrize("trick", ["leet", "lookalike", "spaced"])
def test_evasions_in_the_traffic_hardly_raise_the_threshold(trick):
    found = make_attack_set(FILTER, SPAM, attack=trick)
    evasions = found.X[found.y == 1].tolist()
    clean, raw = (guard_of(FILTER, honest(400) + SPAM + more) for more in ([], evasions[::2]))
    caught = [np.mean(guard.predict(evasions[1::2])) for guard in (clean, raw)]
    assert caught[1] >= caught[0] >= 0.8
    assert raw.predict(NEW).mean() <= 0.03


@pytest.mark.parametrize("trick", ["repeats", "padding"])
def test_what_honest_senders_also_do_is_never_left_out_of_the_threshold(trick):
    found = make_attack_set(FILTER, SPAM, attack=trick)
    evasions = found.X[found.y == 1].tolist()
    assert guard_of(FILTER, honest(400) + SPAM).predict(evasions).mean() >= 0.8
    traffic = honest(400) + evasions
    assert guard_of(FILTER, traffic + SPAM).predict(traffic).mean() <= 0.015


def test_texts_that_are_said_to_be_clean_all_count_towards_the_threshold():
    traffic = honest(200) + [f"claim the fr33 pr1ze {n}" for n in range(20)]
    guard = TamperDetector(FILTER, protect="spam", fpr=0.01)
    assert guard.fit(traffic).predict(traffic[-20:]).all()
    assert guard.fit(traffic, [0] * len(traffic)).predict(traffic).mean() <= 0.01


def test_recalibrating_on_raw_traffic_leaves_its_evasions_out():
    guard, evasions = guard_of(), [f"win a j4ckp0t at {n}" for n in range(30)]
    assert guard.recalibrate(NEW + evasions).predict(evasions).all()
    threshold = guard.threshold_
    with pytest.raises(ValueError, match="at least 99 clean"):
        guard.recalibrate(NEW[:5])
    assert guard.recalibrate(fpr=0.01).threshold_ == threshold


def test_a_site_that_blocked_texts_name_is_caught_where_no_reading_is_blocked(guard):
    texts = [f"Play {bold(site)} for a daily bonus" for site in SITES]
    texts.append("Got my bonus from Z O R B E T 8 8, play today")
    findings = guard.examine(texts)
    assert {(one.flagged, one.reason, one.corrected_label) for one in findings} == {
        (True, "resemblance", "ham")
    }
    assert findings[0].repaired_text == "Play ZORBET88 for a daily bonus"
    assert guard.predict(NEW).mean() <= 0.02


def test_a_disguise_counts_by_how_rare_it_is_among_honest_senders(guard):
    fancy = guard_of(traffic=week() + list(map(bold, honest(150, seed=2))))
    texts = list(map(bold, NEW[:60]))
    assert verdicts(guard, texts).count((True, "disguise")) >= 48
    assert fancy.predict(texts).mean() <= 0.1
    assert verdicts(fancy, [bold("Huge jackpot tonight")]) == [(True, "disguise")]


def test_a_reading_that_comes_nearer_to_being_blocked_counts():
    def logits(texts):
        return [[4, 3 * ("bonus" in text) + 9 * ("jackpot" in text)] for text in texts]

    guard = guard_of(CallableModel(logits, output="logits", classes=["ham", "spam"]), honest(200))
    texts = [f"{bold(word)} {bold('for the whole')} family" for word in ("bonus", "lunch")]
    nearer, neutral = guard.adversarial_score(texts)
    assert nearer > neutral + 0.5


def test_the_telling_word_is_preferred():
    def read_by(word):
        guard = guard_of(lambda texts: ["spam" if word in t else "ham" for t in texts], honest(200))
        return guard.examine(["join the b*nk club"])[0].repaired_text

    assert [read_by("bunk"), read_by("bank")] == ["join the bunk club", "join the bank club"]


@pytest.mark.parametrize("hidden", ["Zorbte", "Z*rbet", "zooorbet", "Zor bet", "joinzorbet"])
def test_a_name_that_no_list_has_is_learned_from_blocked_traffic(hidden):
    def judge(texts):
        return ["spam" if "zorbet" in text.lower().split() else "ham" for text in texts]

    guard = guard_of(judge, honest(200) + [f"Visit Zorbet at {n}" for n in range(3)])
    assert guard.examine([f"hello {hidden} friends"])[0].corrected_label == "spam"


def test_a_chinese_homophone_is_read_as_the_telling_word():
    name, hidden, greeting = "\u91d1\u9b42\u5e01", "\u4eca\u6df7\u5fc5", "\u4f60\u597d\uff0c"
    traffic = honest(100) + [f"{greeting}{name} {n}" for n in range(4)]
    guard = TamperDetector(
        lambda texts: ["spam" if name in text else "ham" for text in texts],
        protect="spam",
        language="zh",
    )
    assert guard.fit(traffic).examine([greeting + hidden])[0].repaired_text == greeting + name


@pytest.mark.parametrize(("budget", "most"), [("auto", 5000), (300, 300), (0, 0)])
def test_with_no_blocked_text_it_asks_about_words_within_its_budget(budget, most):
    spy, traffic = Spy(word_list), [f"See you at {n}." for n in range(100)]
    guard = TamperDetector(spy, protect="spam", max_word_queries=budget).fit(traffic)
    assert most / 2 <= len(set(spy.texts) - set(traffic)) <= most
    assert list(guard.traffic_.telling) == ["jackpot"] * (budget == "auto")
    assert guard.predict(["a jakcpot", "a j4ckpot"]).tolist() == [budget == "auto", 1]


def test_a_transformer_in_this_process_is_asked_about_more_words(tiny_bert):
    model, texts = as_model(tiny_bert), honest(60)
    other = 1 - model.predict(texts)[0]
    TamperDetector(HardLabelAdapter(model), protect=other).fit(texts)
    assert 20_000 < model.n_queries_ < 32_000


def test_the_vocabulary_is_asked_about_too():
    def judge(texts):
        return ["spam" if "zorblat" in text.split() else "ham" for text in texts]

    guard = TamperDetector(judge, protect="spam", vocabulary=["Zorblat", "lol"]).fit(honest(50))
    assert guard.examine(["try zorbalt"])[0].repaired_text == "try zorblat"


def test_a_disguise_is_the_reason_though_no_query_is_left_for_its_reading():
    guard = TamperDetector(word_list, protect="spam", max_queries=1).fit(honest(200))
    assert verdicts(guard, [bold("huge jackpot tonight")]) == [(True, "disguise")]


def test_a_bad_budget_is_refused():
    with pytest.raises(ValueError, match="max_word_queries"):
        TamperDetector(word_list, protect="spam", max_word_queries=-1).fit(week())


def test_an_ordinary_text_costs_one_query_and_no_search(guard, monkeypatch):
    monkeypatch.setattr("skadvtext.repair._words.decoder.Decoder.decode", None)
    texts = ["Kieslowski's fiml was sooo goood, @name #tag", "Gate B12, 10:45 \U0001f600 caf\u00e9"]
    before = guard.model_.n_queries_
    assert guard.predict(texts).tolist() == [0, 0]
    assert guard.model_.n_queries_ - before == 2


def test_without_the_early_stop_every_text_is_read_whole():
    def judge(texts):
        return ["spam" if "casino" in text.split() else "ham" for text in texts]

    options = {"protect": "spam", "max_word_queries": 0}
    guards = (TamperDetector(judge, early_stop=one, **options) for one in (True, False))
    assert [guard.fit(honest(50)).predict(["our csaino"])[0] for guard in guards] == [0, 1]


def test_a_rare_synonym_of_a_telling_word_is_put_back():
    def judge(texts):
        return ["spam" if "money" in text.split() else "ham" for text in texts]

    def judge_of_drink(texts):
        return ["spam" if "drunk" in text.split() else "ham" for text in texts]

    [finding] = guard_of(judge_of_drink, honest(200)).examine(["he is one inebriate"])
    assert (finding.reason, finding.repaired_text) == ("synonym", "he is one drunk")
    assert not guard_of(judge, honest(200)).predict(["he is one inebriate"])[0]


@pytest.mark.parametrize("target", TARGETS)
def test_length_alone_is_no_evidence(target):
    guard, texts = guard_of(TARGETS[target], honest(400) + SPAM), honest(1500, seed=3)
    for n in (5, 30):
        long = [" ".join(texts[at : at + n]) for at in range(0, 50 * n, n)]
        assert guard.predict(long).sum() <= 1
        padded = guard.examine([f"{long[at]} {SPAM[at]}" for at in range(20)])
        assert np.mean([one.corrected_label == "spam" for one in padded]) >= 0.8


MISSED = "Best evening ever with VEXOLA55, come along"


def test_a_saved_guard_answers_alike_and_holds_no_message(tmp_path):
    private = ["jackpot for Quillonby, call 07700900123", "jackpot: ring 07700900123 now"]
    guard = guard_of(traffic=week() + private, missed=[MISSED], cleared=["my cat is called Tom"])
    texts = [*ODD_TEXTS, MISSED, *map(bold, SITES), "a jakcpot", *NEW[:20]]
    findings = guard.examine(texts)
    save(guard, tmp_path / "guard.skadv")
    assert load(tmp_path / "guard.skadv", model=word_list).examine(texts) == findings
    pickled = pickle.dumps(guard)
    assert pickle.loads(pickled).examine(texts) == findings
    with zipfile.ZipFile(tmp_path / "guard.skadv") as archive:
        saved = b"".join(map(archive.read, archive.namelist()))
    secrets = ["quillonby", "07700900123", "called tom", "best evening", *week()]
    for content in (saved.lower(), pickled.lower()):
        assert b"jackpot" in content
        assert not [text for text in secrets if text.lower().encode() in content]


def test_a_score_depends_on_its_text_alone(guard):
    texts = [*ODD_TEXTS, *(pitch.format(bold("NEWBET11")) for pitch in PITCHES), *NEW[:10]]
    alone = [guard.adversarial_score([text])[0] for text in texts]
    np.testing.assert_allclose(guard.adversarial_score(texts), alone)
    np.testing.assert_allclose(guard.explain(texts).sum(axis=1), alone)
    np.testing.assert_allclose(clone(guard).fit(week()[::-1]).adversarial_score(texts), alone)


def test_fit_shows_its_progress(capsys):
    TamperDetector(word_list, protect="spam", verbose=True).fit(week())
    shown = capsys.readouterr().err
    assert all(
        step in shown for step in ("Labelling", "Asking about words", "Reading", "Learning", "100%")
    )


def test_the_student_is_the_model_that_was_fitted():
    texts = [*week(), "", "a"]
    is_blocked = np.array(word_list(texts)) == "spam"
    model = fit_student(present := n_grams(texts), is_blocked, np.ones(len(texts)))
    rarities = np.full(present.shape[1], model.unseen)
    rarities[model.hashes] = model.rarities
    sums = present[:, model.hashes] @ (model.weights * model.rarities)
    expected = sums / np.sqrt(np.maximum(present @ rarities**2, 1)) + model.intercept
    np.testing.assert_allclose(model(texts), expected, atol=1e-4)
    assert np.array_equal(model(texts) > 0, is_blocked)
    assert (n_grams(["ab " * 9]) != n_grams(["ab " * 99])).nnz == 0


def test_workers_learn_the_same(guard):
    texts, spread = [*map(bold, SITES), *NEW[:10]], clone(guard).set_params(n_jobs=2).fit(week())
    np.testing.assert_allclose(spread.adversarial_score(texts), guard.adversarial_score(texts))
    assert spread.threshold_ == pytest.approx(guard.threshold_)


def test_traditional_characters_are_no_disguise_on_a_site_that_uses_them():
    traditional = "\u6211\u5011\u660e\u5929\u958b\u6703\u8aaa\u8a71"
    simplified = "\u6211\u4eec\u660e\u5929\u5f00\u4f1a\u8bf4\u8bdd"
    guard, evidence = TamperDetector(word_list, protect="spam", language="zh"), []
    for usual in (simplified, traditional):
        guard.fit([f"{usual} {n}" for n in range(200)])
        evidence.append(guard.explain([traditional]).disguise[0])
    assert evidence[0] > 0 == evidence[1]


@cache
def guard_with_a_name():
    return guard_of(missed=[MISSED])


@pytest.mark.parametrize("unit", ["pr1ze ", "a ", "jakcpot ", "- ", "x", "\u0301", bold("a")])
def test_a_long_text_keeps_to_the_budget_of_queries(unit):
    taught = guard_with_a_name()
    before = taught.model_.n_queries_
    taught.examine([unit * 20_000])
    assert 0 < taught.model_.n_queries_ - before <= 20
