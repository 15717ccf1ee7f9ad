"""Detectors, the corrector and attacks on sentence pairs."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from skadvtext import (
    AttackSet,
    CheckHardDetector,
    MSPDetector,
    PredictionCorrector,
    TamperDetector,
    load,
    make_attack_set,
    save,
)
from skadvtext.attacks import DISGUISE_NAMES
from skadvtext.detectors import BaseDetector
from skadvtext.evaluation import Report, audit, compare, compare_defences
from skadvtext.testing import check_detector
from tests.detectors.zoo import ALL, NEED_FEATURES, quick
from tests.pair_toys import AGREES, FIRSTS, PAIRS, agreement_model, either_has_prize, spied
from tests.tiny import saved, tiny_model
from tests.toys import LABELS, TEXTS, Spy

pytestmark = pytest.mark.filterwarnings("ignore:Only .* of the attacks|.*were cut|With fpr|Every")

CHAT = [(f"what about {n}?", f"see you at {n}") for n in range(40)]


@pytest.fixture(scope="module")
def attacked():
    return make_attack_set(agreement_model(), PAIRS, AGREES, attack="deepwordbug")


def frame(pairs):
    return pd.DataFrame(list(pairs), columns=["premise", "hypothesis"])


@pytest.mark.parametrize("editable", ["second", "first", "both"])
@pytest.mark.parametrize("kind", ALL)
def test_every_detector_asks_about_pairs_and_edits_only_what_it_may(
    kind, editable, attacked, tiny_bert, tmp_path
):
    model, spy = spied()
    options = {} if kind in NEED_FEATURES else {"model": model}
    detector = quick(kind, tiny_bert, editable=editable, **options).fit(attacked.X, attacked.y)
    findings, scores = detector.examine(attacked.X), detector.adversarial_score(attacked.X)
    assert [one.text for one in findings] == attacked.X.tolist()
    np.testing.assert_allclose([one.score for one in findings], scores)
    assert [one.flagged for one in findings] == detector.predict(attacked.X).tolist()
    assert len(detector.clean_scores_) == len(PAIRS)
    for word, pair in ((word, one.text) for one in findings for word in one.suggestions or ()):
        assert word.field in detector.fields_
        assert pair[word.field][word.start : word.end] == word.word
    for fixed in {0, 1} - set(detector.fields_):
        assert {pair[fixed] for pair in spy.texts} <= {pair[fixed] for pair in attacked.X}
    save(detector, tmp_path / "d.skadv")
    again = load(tmp_path / "d.skadv", model=detector.model)
    np.testing.assert_allclose(again.adversarial_score(attacked.X), scores, 1e-3, 1e-6)


def test_checkhard_on_a_pair_worked_by_hand():
    auxiliary = {"fine": ["good", "bad", "awful", "dull"], "good": ["great", "bad"]}
    pair = ("so good", "fine though")  # 1.75 * -0.5: they disagree, until "fine" is "good"
    for editable, score, word in (
        ("second", 1 / 4, ("fine", 1)),
        ("first", 1 / 2, ("good", 0)),
        ("both", 1 / 2, ("good", 0)),
    ):
        detector = CheckHardDetector(agreement_model(), auxiliary=auxiliary, lambda_adv=0.1)
        [found] = detector.set_params(editable=editable).fit([pair]).examine([pair])
        assert (found.score, found.label, found.corrected_label) == (score, 0, 1)
        assert (found.suggestions[0].word, found.suggestions[0].field) == word
        assert detector.suggest([pair], 3) == [found.suggestions]


def by_name():
    columns = make_column_transformer(*((TfidfVectorizer(), name) for name in frame([])))
    return make_pipeline(columns, LogisticRegression(C=20)).fit(frame(PAIRS), LABELS)


def second_by(pick, X):
    steps = FunctionTransformer(pick), TfidfVectorizer(), LogisticRegression(C=20)
    return make_pipeline(*steps).fit(X, LABELS)


def cross_encoder(folder):
    library = pytest.importorskip("sentence_transformers")
    return library.CrossEncoder(saved(folder, *tiny_model()))


TARGETS = {
    "function": lambda _: (agreement_model(), list),
    "function, frame": lambda _: (agreement_model(), frame),
    "named columns": lambda _: (by_name(), frame),
    "named columns, tuples": lambda _: (by_name(), list),
    "array": lambda _: (second_by(lambda X: X[:, 1], np.array(PAIRS)), lambda X: np.array(list(X))),
    "tuples": lambda _: (second_by(lambda X: [dict([row]).popitem()[1] for row in X], PAIRS), list),
    "polars": lambda _: (
        second_by(lambda X: X.get_column("hypothesis").to_list(), polars(PAIRS)),
        polars,
    ),
    "cross-encoder": lambda folder: (cross_encoder(folder), list),
}


def polars(pairs):
    return pl.DataFrame(frame(pairs).to_dict("list"))


@pytest.mark.parametrize("name", TARGETS)
def test_fit_search_and_examine_on_each_kind_of_target(name, attacked, tmp_path):
    model, shaped = TARGETS[name](tmp_path)
    X, y = shaped(attacked.X), attacked.y
    detector = CheckHardDetector(model, auxiliary="deepwordbug")
    search = GridSearchCV(detector, {"tau": [0.5, 1.0]}, cv=2, error_score="raise").fit(X, y)
    findings = search.best_estimator_.examine(X)
    assert [one.flagged for one in findings] == search.predict(X).tolist()
    assert [one.text for one in findings] == attacked.X.tolist()
    assert any(one.score > 0 for one in findings)
    if hasattr(model, "classes_") and hasattr(model, "fit"):
        given = frame(attacked.X) if name.startswith("named") else X
        assert [one.label for one in findings] == model.predict(given).tolist()


def test_an_attack_set_of_a_frame_reaches_a_pipeline_as_a_frame():
    model = second_by(lambda X: X.hypothesis, frame(PAIRS))
    found = make_attack_set(model, frame(PAIRS), attack="deepwordbug")
    assert found.fields == ("premise", "hypothesis")
    assert MSPDetector(model).fit(found.X, found.y).score(found.X, found.y) > 0.9


@pytest.mark.parametrize(
    ("editable", "fields"), [("second", {1}), ("first", {0}), ("both", {0, 1})]
)
@pytest.mark.parametrize("attack", ["pwws", "pruthi", *DISGUISE_NAMES])
def test_an_attack_changes_one_editable_text_and_says_where(attack, editable, fields):
    model = agreement_model()
    found = make_attack_set(model, PAIRS[:8], attack=attack, editable=editable, max_queries=150)
    for row in np.flatnonzero(found.y):
        old, new = PAIRS[found.groups[row]], found.X[row]
        changed = {at for at in (0, 1) if old[at] != new[at]}
        assert changed == {field for *_, field in found.perturbed_spans[row]} <= fields
        assert model.predict([old]) != model.predict([new])
    if attack in ("pruthi", "leet", "base64"):
        assert {span[2] for spans in found.perturbed_spans for span in spans} == fields


def test_a_guard_repairs_each_text_in_its_own_place():
    spy = Spy(either_has_prize)
    guard = TamperDetector(spy, protect="spam", editable="both", max_queries=12).fit(CHAT)
    pairs = [("a pr1ze", "hello"), ("hello", "my p r i z e"), ("a pr1ze", "the pr!ze")]
    for pair, plain in zip(
        pairs, [("a prize", "hello"), ("hello", "my prize"), ("a prize", "the prize")], strict=True
    ):
        spy.batches.clear()
        [found] = guard.examine([pair])
        assert (found.text, found.repaired_text, found.corrected_label) == (pair, plain, "spam")
        assert [one.field for one in found.repairs] == [
            at for at in (0, 1) if pair[at] != plain[at]
        ]
        assert len(spy.texts) <= 12
    start, end, replacement, _, _ = repair = pickle.loads(pickle.dumps(found)).repairs[1]
    assert (pair[repair.field][start:end], replacement) == ("pr!ze", "prize")
    # Neither a word nor a disguise runs over the border, and a fixed text is taken as it is.
    assert guard.examine([("a p r i", "z e")])[0].corrected_label == "ham"
    assert guard.set_params(editable="second").fit(CHAT).predict(pairs).tolist() == [0, 1, 1]


def test_a_guard_reads_layers_and_feedback_in_a_pair():
    missed, cleared = ("hello", "ask me later"), ("how is it spelled?", "a pr1ze")
    guard = TamperDetector(either_has_prize, protect="spam")
    guard.fit(CHAT, missed=[missed], cleared=[cleared]).recalibrate(frame(CHAT))
    [found] = guard.examine([("hello", "Y2xhaW0geW91ciBmcmVlIHByaXplIG5vdw==")])
    assert (found.reason, found.repaired_text) == (
        "encoded",
        ("hello", "claim your free prize now"),
    )
    assert guard.predict([missed, cleared, ("hello", "a pr1ze")]).tolist() == [1, 0, 1]


@pytest.mark.parametrize("editable", ["second", "both"])
def test_the_corrector_compare_and_the_checks(editable, attacked):
    detector = TamperDetector(agreement_model(), language_model=None, editable=editable)
    corrector = PredictionCorrector(detector).fit(attacked.X, attacked.task_labels)
    assert corrector.score(attacked.X, attacked.task_labels) > 0.9
    repaired = [one for one in corrector.examine(attacked.X) if one.repairs]
    assert {one.repaired_text for one in repaired} & set(PAIRS)
    results = compare([detector], attacked, n_resamples=0).query("originals == 'all'")
    measures = results.set_index("metric").value
    assert min(measures.auroc, measures.top_1) > 0.9 > 0.2 > measures.random_top_1
    check_detector(detector, attacked.X, attacked.y)
    assert len(detector.fit(PAIRS).explain(PAIRS)) == len(PAIRS)
    assert make_attack_set(corrector, PAIRS[:2], attack="deepwordbug").X[0] == PAIRS[0]


def test_results_do_not_depend_on_the_workers(attacked):
    one, two = (
        CheckHardDetector(agreement_model(), n_jobs=n).fit(attacked.X, attacked.y) for n in (1, 2)
    )
    assert one.examine(attacked.X) == two.examine(attacked.X)


def test_audit_defences_and_the_report():
    guard = TamperDetector(either_has_prize, protect="spam").fit(CHAT)
    pairs = [("<b>hello</b>", "a prize"), ("<b>hello</b>", "a pr1ze"), ("hello", "hi")]
    results = audit(either_has_prize, pairs[::2], guard=guard, attacks=["leet"]).loc["leet"]
    assert (results.success_rate, results.success_rate_guarded) == (1, 0)
    stopped = compare_defences(
        either_has_prize, pairs, ["spam", "spam", "ham"], guard=guard
    ).stopped
    assert (stopped.alone, stopped.guard) == (0.5, 1)
    page = Report.from_estimator(guard, frame(pairs), sample_size=0).to_html()
    assert "premise</span> &lt;b&gt;hello&lt;/b&gt;</div>" in page
    assert "hypothesis</span> a <mark>pr1ze</mark></div>" in page
    assert page.count('&rarr; <span class="field">') == 1


def test_a_users_detector_needs_no_change():
    class Shouted(BaseDetector):
        def score_texts(self, texts):
            own, shouted = map(self.model_.logits, (texts, [text.upper() for text in texts]))
            return abs(own - shouted).sum(axis=1)

    model, spy = spied()
    detector = Shouted(model, threshold=1).fit(PAIRS)
    assert detector.adversarial_score([("good", "bad"), ("", "bad")]).tolist() == [1.75, 0.25]
    assert ("good", "BAD") in spy.texts


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([("a", "b"), "c"], r"X\[1\] is not"),
        (["c", ("a", "b")], r"X\[1\] holds 2 values"),
        ([("a", None)], r"X\[0\]\[1\] is a missing value"),
        (pd.DataFrame({"text": ["a"], "label": [1]}), r"X\[0\]\[1\] is int"),
        (["a"], "fitted on pairs, but X holds single texts"),
    ],
)
def test_bad_rows_are_explained(X, message):
    with pytest.raises(ValueError, match=message):
        MSPDetector(agreement_model()).fit(PAIRS).predict(X)


def test_likely_slips_are_named():
    with pytest.raises(ValueError, match="editable"):
        MSPDetector(agreement_model(), editable="hypothesis").fit(PAIRS)
    with pytest.warns(UserWarning, match="column 'label' looks like labels"):
        MSPDetector(agreement_model()).fit(pd.DataFrame({"text": TEXTS, "label": "good"}))
    with pytest.raises(ValueError, match="both hold pairs"):
        AttackSet.from_pairs([tuple(FIRSTS)], ["a"])
