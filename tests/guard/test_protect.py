"""TamperDetector with `protect`, as it guards a filter against people."""

import numpy as np
import pytest

from skadvtext import PredictionCorrector, TamperDetector, load, make_attack_set, save
from skadvtext.attacks import DISGUISE_NAMES
from skadvtext.models import CallableModel, HardLabelAdapter, Model, as_model
from tests.toys import LABELS, TEXTS, lexicon_model, spam_filter

FILTER, HAM, SPAM = spam_filter()
TARGETS = {
    "scores": FILTER,
    "labels alone": HardLabelAdapter(FILTER),
    "plain function": lambda texts: FILTER.predict(texts),
}
FILLER = "Sorry, I missed your message. We should go hiking if it stays dry. See you next week. "


@pytest.fixture(scope="module", params=TARGETS)
def guard(request):
    return TamperDetector(TARGETS[request.param], protect="spam").fit(HAM)


@pytest.mark.parametrize(
    "hidden", ["cl41m the f.r.e.e p.r.i.z.e", "claaaim the freeee priiize", "claimthe freeprize"]
)
def test_a_disguise_is_flagged_and_undone(guard, hidden):
    [finding] = guard.examine([hidden])
    assert (finding.flagged, finding.label, finding.corrected_label) == (True, "ham", "spam")
    assert finding.repaired_text == "claim the free prize"


@pytest.mark.parametrize("trick", DISGUISE_NAMES)
def test_most_evasions_of_each_trick_are_caught(trick):
    found = make_attack_set(FILTER, SPAM, attack=trick)
    assert found.y.sum() >= 10
    assert (
        TamperDetector(FILTER, protect="spam").fit(HAM).predict(found.X[found.y == 1]).mean() > 0.8
    )


@pytest.mark.parametrize("form", ["{0}{0}{1}", "{1} {0}{0}", "{0}{1} {0}"])
def test_padding_is_flagged_and_marked(guard, form):
    message = "Claim your free prize now."
    [finding] = guard.examine([form.format(FILLER, message)])
    assert (finding.flagged, finding.label, finding.corrected_label) == (True, "ham", "spam")
    assert {repair.kind for repair in finding.repairs} == {"padding"}
    assert message in finding.repaired_text
    assert len(finding.repaired_text) < len(finding.text) / 2


def test_the_part_beyond_the_window_is_asked_about():
    class ShortSighted(Model):
        def compute_logits(self, texts):
            return FILTER.predict_log_proba([text[:200] for text in texts])

        def windows(self, texts):
            return [(0, min(200, len(text))) for text in texts]

    guard = TamperDetector(model := ShortSighted(classes=["ham", "spam"]), protect="spam").fit(HAM)
    before = model.n_queries_
    with pytest.warns(UserWarning, match="were cut"):
        [finding] = guard.examine([FILLER * 50 + "Claim your free prize now. Win cash, click now."])
    assert (finding.flagged, finding.truncated, finding.corrected_label) == (True, True, "spam")
    assert model.n_queries_ - before <= 20


@pytest.mark.parametrize("form", ["\ufeff{}", "{}\ufeff", "\u200e{}", "{}\u200e"])
def test_a_stray_mark_changes_no_score(guard, form):
    marked = guard.adversarial_score([form.format(text) for text in HAM])
    np.testing.assert_allclose(marked, guard.adversarial_score(HAM))


def test_numbers_and_addresses_are_no_suspects():
    detector = TamperDetector(lexicon_model(), language_model=None).fit(TEXTS)
    text = "1,250 long-term films of 2004-05 @name #tag http://example.com/a are gerat though"
    assert detector.suggest([text])[0][0].word == "gerat"


def test_a_blocked_text_costs_one_query_and_stays_blocked(guard):
    texts = [f"{text} fr33" for text in SPAM]
    before = guard.model_.n_queries_
    findings = guard.examine(texts)
    assert guard.model_.n_queries_ - before == len(texts)
    assert {(one.flagged, one.corrected_label) for one in findings} == {(False, "spam")}


@pytest.mark.parametrize("strategy", ["repair", "vote"])
def test_a_corrector_never_releases_a_blocked_text(strategy):
    corrector = PredictionCorrector(
        TamperDetector(FILTER, protect="spam"), strategy=strategy, lambda_mis=-100
    )
    assert set(corrector.fit(HAM, ["ham"] * len(HAM)).predict(SPAM)) == {"spam"}


def test_a_needless_flag_leaves_a_right_label_alone():
    def corrected(strategy):
        detector = TamperDetector(lexicon_model(), language_model=None)
        corrector = PredictionCorrector(detector, strategy=strategy, lambda_mis=-100)
        return corrector.fit(TEXTS, LABELS).predict(["the fiml is good and great"])[0]

    assert (corrected("auto"), corrected("vote")) == (1, 0)


def test_an_unknown_protected_label_is_refused():
    with pytest.raises(ValueError, match="protect.*'junk'"):
        TamperDetector(FILTER, protect="junk").fit(HAM)


def test_a_long_run_of_marks_asks_little():
    model = as_model(FILTER)
    guard = TamperDetector(model, protect="spam").fit(HAM)
    before = model.n_queries_
    assert guard.examine(["a" + "\u0301" * 50_000 + "\u0316" * 50_000])[0].reason == "unread"
    assert model.n_queries_ - before <= 20


def test_one_fitted_on_labels_keeps_to_labels(tmp_path):
    guard = TamperDetector(HardLabelAdapter(FILTER), protect="spam").fit(HAM)
    save(guard, tmp_path / "guard.skadv")
    texts = ["claim the fr33 pr1ze", *HAM[:5]]
    assert load(tmp_path / "guard.skadv", model=FILTER).examine(texts) == guard.examine(texts)


def test_recalibrating_moves_the_threshold_and_no_score():
    detector = TamperDetector(model := lexicon_model(), language_model=None).fit(TEXTS)
    traffic = [f"the {word} is good {'though ' * n}" for word in ("fiml", "art") for n in range(20)]
    scores, threshold = detector.adversarial_score(traffic), detector.threshold_
    assert detector.recalibrate(traffic, fpr=0.1).threshold_ == np.sort(scores)[36] != threshold
    model.clear_cache()
    before = model.n_queries_
    assert detector.recalibrate(fpr=0.5).threshold_ == np.sort(scores)[20]
    assert model.n_queries_ == before
    np.testing.assert_array_equal(detector.adversarial_score(traffic), scores)
    with pytest.raises(ValueError, match="at least 999 clean"):
        detector.recalibrate(fpr=0.001)


def test_a_label_that_fit_never_saw_is_warned_of():
    def judge(texts):
        return ["Spam." if "!" in text else "ham" for text in texts]

    guard = TamperDetector(judge, protect="spam").fit(HAM[:5] + HAM[6:30])
    with pytest.warns(UserWarning, match=r"'Spam\.'.*classes="):
        guard.predict(["Win!"])
    with pytest.raises(ValueError, match="not in classes"):
        CallableModel(judge, classes=["ham", "spam"]).predict(["Win!"])


def test_a_flag_says_why(guard):
    texts = ["cl41m the fr33 pr1ze", f"{FILLER * 2}Claim your free prize now.", HAM[0]]
    assert [finding.reason for finding in guard.examine(texts)] == ["disguise", "padding", None]


RED_PACKET = "\u514d\u8d39\u9886\u53d6\u7ea2\u5305"
BOLD = {letter: letter - ord("A") + 0x1D400 for letter in range(ord("A"), ord("Z") + 1)}


@pytest.mark.parametrize(
    ("language", "blocked", "hidden"),
    [
        ("zh", RED_PACKET, RED_PACKET.replace("\u8d39", "\u5e9f")),
        ("zh", RED_PACKET, RED_PACKET.replace("\u514d", "mian")),
        ("zh", RED_PACKET, "\u514d\u8cbb\u9818\u53d6\u7d05\u5305"),
        ("ko", "\ubb34\ub8cc\ucfe0\ud3f0", "\ubb34.\ub8cc.\ucfe0.\ud3f0"),
        ("ru", "\u0434\u043e\u0445\u043e\u0434", "\u0434oxo\u0434"),
        ("en", "LUCKYWIN", "LUCKYWIN".translate(BOLD)),
        ("en", "LUCKYWIN", "L U C K Y W I N"),
        ("en", "SL0T", "SL0T".translate(BOLD)),
        ("en", "ZORBLAT", "Z0RBLAT"),
    ],
)
def test_a_blocked_word_or_name_reaches_the_target_in_any_script(language, blocked, hidden):
    def judge(texts):
        return ["spam" if blocked in text else "ham" for text in texts]

    guard = TamperDetector(judge, protect="spam", language=language).fit(HAM)
    [finding] = guard.examine([f"hi {hidden}"])
    assert (finding.corrected_label, finding.repaired_text) == ("spam", f"hi {blocked}")


@pytest.mark.parametrize(
    "tangled",
    ["Claaaimmmyooourrfreeeeecaaashhhpriiizeee", "c.l.a.i.myour f-r-e-ecash p_r_i_z_etoday"],
)
def test_words_are_dug_out_of_tricks_that_have_run_together(guard, tangled):
    [finding] = guard.examine([tangled])
    assert (finding.flagged, finding.label, finding.corrected_label) == (True, "ham", "spam")
    assert "your free cash prize" in finding.repaired_text


def test_a_tangle_keeps_the_evidence_of_the_disguises_in_it():
    guard = TamperDetector(FILTER, protect="spam").fit(HAM)
    text = "seeyouathomelaterforfreedinn\N{CYRILLIC SMALL LETTER IE}randalovelywalk"
    assert guard.explain([text]).disguise[0] > 0


@pytest.mark.parametrize("text", ["is a prize", "cash-prizes/free-claims", "win.#freecashprize"])
def test_ordinary_compounds_are_not_dug_into(text):
    [screened, *_] = TamperDetector(FILTER, protect="spam").fit(HAM).repairers_
    assert not list(screened._tangles.guesses(text, []))


def test_several_disguised_words_count_for_more_than_one():
    guard = TamperDetector(FILTER, protect="spam").fit(HAM)
    one, several = guard.adversarial_score(
        ["g4rd3n weather kitchen", "g4rd3n w.e.a.t.h.e.r kit\u200bchen"]
    )
    assert several > one + 0.5


def test_correct_and_examine_give_one_answer(guard):
    texts = [*HAM, *SPAM, "cl41m the fr33 pr1ze", "see you at the pirze lunch"]
    assert guard.correct(texts).tolist() == [one.corrected_label for one in guard.examine(texts)]


def test_recalibrating_changes_no_parameter():
    guard = TamperDetector(FILTER, protect="spam", fpr=0.05).fit(HAM)
    before, threshold = guard.get_params(), guard.threshold_
    assert guard.recalibrate(fpr=0.3).threshold_ < threshold
    assert (guard.get_params(), guard.fpr_, guard.recalibrate(HAM).fpr_) == (before, 0.3, 0.3)
    assert guard.fit(HAM).threshold_ == threshold
