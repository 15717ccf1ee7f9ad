import pickle
import zipfile

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV

from skadvtext import (
    CheckHardDetector,
    PredictionCorrector,
    StudentDetector,
    TamperDetector,
    load,
    make_attack_set,
    save,
)
from skadvtext.evaluation import compare
from skadvtext.models import CallableModel, HardLabelAdapter, StudentModel
from skadvtext.student import held_out
from skadvtext.student._windows import windows_of
from skadvtext.testing import check_detector
from tests.tiny import saved, tiny_model
from tests.toys import MANY_TEXTS, ODD_TEXTS, SUBJECTS, lexicon_labels, lexicon_model

MODEL = lexicon_model()
LESSONS, NEW = MANY_TEXTS[:400], MANY_TEXTS[400:]
TYPO = "the film is sueprb though long the cast the plot"


def tuned(model, encoder, steps=5, **options):
    return StudentModel(model, encoder=encoder, fine_tune=True, steps=steps, **options)


@pytest.fixture(scope="module")
def student(tiny_encoder):
    return tuned(HardLabelAdapter(MODEL), tiny_encoder, 400).fit(LESSONS)


@pytest.fixture(scope="module")
def detector(student):
    return StudentDetector(MODEL, student, fpr=0.05).fit(NEW[:300])


@pytest.fixture(scope="module")
def typos():
    return make_attack_set(MODEL, NEW[300:380], attack="deepwordbug")


def test_it_finds_attacks_and_their_words_at_one_query(student, detector, typos):
    MODEL.clear_cache()
    before = MODEL.n_queries_
    findings = detector.examine(typos.X)
    assert MODEL.n_queries_ - before == len(set(typos.X))
    assert roc_auc_score(typos.y, [one.score for one in findings]) > 0.95
    assert detector.suggest([TYPO])[0][0].word == "sueprb"
    assert detector.correct(NEW[:50]).tolist() == lexicon_labels(NEW[:50]).tolist()
    assert student.agreement_ == 1


def test_it_keeps_the_rules_of_all_detectors(student, typos):
    check_detector(StudentDetector(MODEL, student), typos.X, typos.y)


def test_texts_that_it_learned_from_set_no_threshold(student):
    spare = held_out(LESSONS)
    assert student.has_learned(LESSONS).tolist() == [text not in spare for text in LESSONS]
    for one in (
        StudentDetector(MODEL, student),
        CheckHardDetector(MODEL, support_models=[student], auxiliary={"long": ["good", "the"]}),
        TamperDetector(MODEL, support_models=[student], language_model=None),
    ):
        assert len(one.fit(LESSONS).clean_scores_) == len(spare) == 100
        assert len(one.recalibrate(LESSONS + NEW[:7]).clean_scores_) == 107
        with pytest.raises(ValueError, match="199 clean texts that the student did not learn"):
            one.set_params(fpr=0.005).fit(LESSONS)


def test_false_alarms_stay_within_fpr_when_it_makes_its_own_student(tiny_encoder):
    template = tuned(MODEL, tiny_encoder, 100)
    detector = StudentDetector(MODEL, template, fpr=0.1).fit(MANY_TEXTS[:800])
    assert template.weights_ is None
    assert 0.04 < detector.predict(MANY_TEXTS[800:]).mean() < 0.15


def test_attacks_set_the_weights_and_add_the_targets_margin(student, detector, typos):
    with_margin, without = (
        StudentDetector(model, student).fit(typos.X, typos.y)
        for model in (MODEL, HardLabelAdapter(MODEL))
    )
    assert with_margin.signals_ == [*without.signals_, "low_confidence"]
    assert detector.signals_ == without.signals_ == ["disagreement", "edit"]
    assert detector.weights_.tolist() == [1, 1] != without.weights_.tolist()


def test_a_search_a_comparison_and_a_corrector_train_nothing(student, typos, monkeypatch):
    monkeypatch.delattr(StudentModel, "fit")
    detector = StudentDetector(MODEL, student)
    search = GridSearchCV(detector, {"fpr": [0.1, 0.2]}, cv=2).fit(typos.X, typos.y)
    assert search.best_estimator_.student_ is clone(detector).student is student
    assert compare([detector], typos).query("metric == 'auroc'").value.min() > 0.9
    X, y = [*typos.X, *LESSONS[:80]], [*typos.task_labels, *lexicon_labels(LESSONS[:80])]
    assert PredictionCorrector(detector).fit(X, y).clean_loss_ <= 0.01


def test_it_scores_the_same_after_saving_and_pickling(detector, typos, tmp_path):
    save(detector, tmp_path / "d.skadv")
    members = zipfile.ZipFile(tmp_path / "d.skadv").namelist()
    assert {name.split("/")[0] for name in members} == {"manifest.json", "arrays"}
    assert b"the film" not in zipfile.ZipFile(tmp_path / "d.skadv").read("manifest.json")
    detector.student_.clear_cache()
    findings = detector.examine(typos.X)
    for again in (load(tmp_path / "d.skadv", model=MODEL), pickle.loads(pickle.dumps(detector))):
        assert again.examine(typos.X) == findings
        assert again.student_.has_learned(LESSONS).sum() == 300


def test_a_guard_that_protects_no_label_counts_its_marks(student):
    guard = TamperDetector(MODEL, support_models=[student], language_model=None).fit(NEW[:100])
    with_typo, plain = guard.explain([TYPO, NEW[-1]]).student_sees_edit
    assert with_typo > plain + 5


def test_a_guard_counts_its_dissent_and_is_saved_with_it(student, tmp_path):
    guard = TamperDetector(MODEL, protect=1, support_models=[student], max_word_queries=0)
    guard.fit(LESSONS + NEW[:100])
    assert [name for name in guard.signals_ if "disagrees" in name] == ["student_disagrees"]
    # The target knows no capitals, and the student's tokenizer does.
    texts = [
        f"the film is {words} long the cast the plot" for words in ("SUPERB though", "dull yet")
    ]
    shouted, plain = guard.explain(texts).student_disagrees
    assert shouted > plain + 5
    save(guard, tmp_path / "g.skadv")
    assert load(tmp_path / "g.skadv", model=MODEL).explain(texts).equals(guard.explain(texts))


@pytest.fixture(scope="module")
def of_long_texts(tiny_encoder):
    positive, negative = ([text for text in LESSONS if word in text] for word in ("though", "yet"))
    texts = [
        " ".join(own[at : at + 30 + at % 11]) for own in (positive, negative) for at in range(150)
    ]
    return StudentDetector(MODEL, tuned(MODEL, tiny_encoder, 400)).fit(texts)


@pytest.mark.parametrize("n_before", [0, 7, 40])
def test_the_most_suspect_window_of_a_long_text_counts(of_long_texts, n_before):
    detector = of_long_texts
    clean = [text for text in NEW if "superb" in text][:40]
    long = " ".join([*clean[:n_before], TYPO, *clean[n_before:]])
    [word] = detector.suggest([long])[0]
    assert long[word.start : word.end] == "sueprb"
    with_typo, without = detector.explain([long, " ".join(clean)]).edit
    assert with_typo > without + 3


@pytest.mark.parametrize("text", [*ODD_TEXTS, "\u4e2d" * 200, " ".join(NEW[:30])])
def test_windows_hold_all_of_a_text_and_of_a_pair(student, text):
    encoder = student._tuned
    assert "".join(one.fields[0] for one in windows_of([text], encoder)) == text
    for pair in ((text, "the film"), (" ".join(NEW[:9]), text)):
        windows = windows_of([pair], encoder)
        assert max(one.n_tokens for one in windows) <= encoder.room(2)
        for field in (0, 1):
            pieces = {one.starts[field]: one.fields[field] for one in windows}
            assert "".join(pieces.values()) == pair[field]


@pytest.mark.filterwarnings("ignore:X was read as")
def test_pairs_and_several_classes(tiny_encoder):
    model = CallableModel(lambda pairs: [first for first, _ in pairs])
    pairs = [(SUBJECTS[at % 3], text.replace(SUBJECTS[0], "the")) for at, text in enumerate(NEW)]
    pairs = [(first, " ".join(text.split()[2:6])) for first, text in pairs[:24]]
    pairs = [(first, f"{text} {'the ' * n}") for first, text in pairs for n in range(1, 9)]
    detector = StudentDetector(model, tuned(model, tiny_encoder, 400), editable="both").fit(pairs)
    assert detector.student_.agreement_ > 0.9
    [[word]] = detector.suggest([("plot", "is sueprb though long the")])
    assert (word.word, word.field) == ("sueprb", 1)


def test_it_learns_probabilities_where_there_are_any(tiny_encoder):
    def unsure(texts):
        return [[0.4, 0.6] if label else [0.6, 0.4] for label in lexicon_labels(texts)]

    model = CallableModel(unsure, output="probabilities")
    soft, hard = (
        np.abs(np.diff(tuned(one, tiny_encoder, 200).fit(LESSONS).predict_logits(NEW[:50]))).mean()
        for one in (model, HardLabelAdapter(model))
    )
    assert soft < 0.5 < hard


def test_a_fit_is_seeded_and_leaves_torchs_state_alone(tiny_encoder):
    before = torch.get_rng_state()
    with torch.no_grad():
        heads = [
            tuned(MODEL, tiny_encoder, random_state=seed).fit(texts).weights_["head"].tolist()
            for seed, texts in ((0, LESSONS), (0, LESSONS[::-1]), (1, LESSONS))
        ]
    assert heads[0] == heads[1] != heads[2]
    assert torch.equal(before, torch.get_rng_state())


def test_an_encoder_that_fills_no_gaps_serves_too(tmp_path):
    folder = saved(tmp_path, *tiny_model("distilbert", "AutoModel"))
    assert tuned(MODEL, folder, language="ko").fit(LESSONS).predict_logits(NEW[:3]).shape == (3, 2)


def test_the_default_encoder_follows_the_language():
    codes = "en", "en-GB", "ko", ["pt", "en"]
    names = [StudentModel(MODEL, fine_tune=True, language=code).encoder for code in codes]
    assert [name.split("/")[1] for name in names] == ["roberta-base"] * 2 + ["xlm-roberta-base"] * 2


def test_mistakes_are_named_before_anything_is_trained(student, tiny_encoder):
    nowhere = tuned(MODEL, "/no/such/encoder")
    with pytest.raises(ValueError, match="at least 100 distinct texts.*got 80"):
        StudentDetector(MODEL, nowhere).fit(LESSONS[:80])
    with pytest.raises(ValueError, match="at least 199 clean texts.*got 100"):
        StudentDetector(MODEL, nowhere, fpr=0.005).fit(LESSONS)
    with pytest.raises(TypeError, match="fine_tune=True"):
        StudentDetector(MODEL, StudentModel(MODEL)).fit(LESSONS)
    with pytest.raises(ValueError, match="each of two labels"):
        student.fit([text for text in MANY_TEXTS if "good" in text])
    assert student.has_learned(LESSONS).any()
