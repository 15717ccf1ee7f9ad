"""Files and pickles that users have. Never write them again: a new format gets a new folder."""

import gzip
import pickle
import warnings

import numpy as np
import pytest
from sklearn.base import clone

from scripts.freeze_samples import scanned
from skadvtext import Suggestion, load, save
from skadvtext._earlier.guards import migrated
from skadvtext.attacks import ATTACK_NAMES, get_attack
from skadvtext.exceptions import EarlierGuardWarning, TargetChangedWarning
from skadvtext.io import read_archive
from skadvtext.io._saved.codec import decode
from skadvtext.models import TextCutWarning, WordListModel
from tests.io import samples
from tests.pair_toys import agreement_model
from tests.toys import TEXTS, lexicon_model

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*were cut", "ignore:Disguises are now read", "ignore:This guard was saved"
)

REPAIRERS = ("WordOriginRepairer", "SplitWordRepairer")
FOLDERS = sorted(samples.FROZEN.iterdir())
ALL = [
    pytest.param(folder / name, expected, id=f"{folder.name}-{name}")
    for folder in FOLDERS
    for name, expected in samples.expected(folder.name).items()
]
#: The published detectors give the same scores for ever. A guard is laid onto the live method.
GUARDS = [one for one in ALL if "Tamper" in one.id]
EARLIER_GUARDS = [one for one in GUARDS if not one.id.startswith("format_4")]
SAMPLES = [one for one in ALL if one not in EARLIER_GUARDS]


def unpickle(path):
    pytest.importorskip("numpy", "2")  # NumPy 1 can't read the arrays that NumPy 2 pickled
    with gzip.open(f"{path}.pickle.gz") as stream:
        return samples.Unpickler(stream).load()


def models(expected):
    supports = [samples.target("lexicon")] * expected["supports"]
    return {"model": samples.target(expected["target"]), "support_models": supports}


def assert_answers(estimator, expected):
    answers, frozen = samples.answers(estimator), dict(expected["answers"])
    if "decision_function" in frozen:
        # A network's last digits differ between processors.
        has_network = expected["target"] != "lexicon"
        scores = pytest.approx(frozen.pop("decision_function"), 1e-2 if has_network else 1e-9, 1e-6)
        assert answers.pop("decision_function") == scores
    assert answers == frozen


@pytest.mark.parametrize(("path", "expected"), SAMPLES)
def test_a_saved_file_answers_as_it_did(path, expected):
    assert_answers(load(f"{path}.skadv", **models(expected)), expected)


@pytest.mark.parametrize(("path", "expected"), SAMPLES)
def test_a_pickle_answers_as_it_did_and_can_be_saved(path, expected, tmp_path):
    estimator = unpickle(path)
    assert_answers(estimator, expected)
    assert type(clone(estimator)) is type(estimator)
    save(estimator, tmp_path / "again.skadv")
    assert_answers(load(tmp_path / "again.skadv", **models(expected)), expected)


@pytest.mark.parametrize(("path", "expected"), [one for one in SAMPLES if "scan" in one.values[1]])
def test_scan_writes_what_it_did(path, expected):
    for row, frozen in zip(scanned(f"{path}.skadv"), expected["scan"], strict=True):
        frozen = {**frozen, "score": pytest.approx(frozen["score"], abs=1e-3)}
        assert list(row.items())[: len(frozen)] == list(frozen.items())


@pytest.mark.parametrize(("path", "expected"), EARLIER_GUARDS)
def test_a_guard_opens_alike_from_a_file_and_a_pickle_and_is_saved_again(path, expected, tmp_path):
    with pytest.warns(EarlierGuardWarning, match="Run fit"):
        answers = samples.answers(load(f"{path}.skadv", **models(expected)))
    with pytest.warns(EarlierGuardWarning, match="Run fit"):
        estimator = unpickle(path)
    assert type(clone(estimator)) is type(estimator)
    save(estimator, tmp_path / "again.skadv")
    with warnings.catch_warnings(action="error", category=EarlierGuardWarning):
        again = load(tmp_path / "again.skadv", **models(expected))
    if "decision_function" in answers:
        answers["decision_function"] = pytest.approx(answers["decision_function"], 1e-3, 1e-3)
    assert samples.answers(again) == answers


@pytest.mark.parametrize(("folder", "least"), [*zip(FOLDERS, (0.78, 0.9, 0.95, 1), strict=True)])
def test_guards_keep_most_of_their_verdicts(folder, least):
    """Most of these texts lie near the threshold. The upgrade benchmark has real traffic."""
    same = [
        np.equal(
            load(folder / f"{name}.skadv", **models(expected)).predict(samples.TEXTS),
            expected["answers"]["predict"],
        )
        for name, expected in samples.expected(folder.name).items()
        if "Tamper" in name
    ]
    assert np.mean(same) >= least


def test_a_guard_keeps_what_it_learned_and_what_moderators_decided():
    path = samples.FROZEN / "format_3" / "Tamper-traffic"
    state = read_archive(f"{path}.skadv")[0]["detector"]["state"]
    stored = dict(state["traffic_"]["object"][1]["dict"])
    for guard in (load(f"{path}.skadv", model=lexicon_model()), unpickle(path)):
        assert guard.traffic_.telling == dict(stored["telling"]["dict"])
        assert guard.traffic_.names == tuple(stored["names"]["tuple"]) != ()
        assert guard.traffic_.student(["good though"]) > guard.traffic_.student(["bad yet"])
        assert guard.threshold_ == state["threshold_"]
        missed, cleared = samples.TEXTS[10], samples.TEXTS[7]
        assert guard.predict([missed, cleared, f"{cleared}!"]).tolist() == [1, 0, 1]
        assert guard.recalibrate(fpr=0.5).threshold_ in guard.clean_scores_
        assert guard.fit(TEXTS).intercept_ == 0


@pytest.mark.parametrize(("path", "expected"), [one for one in GUARDS if "scan" in one.values[1]])
def test_a_guards_scan_keeps_its_columns_in_their_order(path, expected):
    frozen = list(expected["scan"][0])
    assert list(scanned(f"{path}.skadv")[0])[: len(frozen)] == frozen


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_other_pickled_objects_open(folder):
    others = unpickle(folder / "others")
    names = ATTACK_NAMES[: 10 if folder.name < "format_4" else 11]
    assert others["attacks"] == [get_attack(name) for name in names]
    assert others["suggestion"] == Suggestion("word", 0, 4, 0.5)
    assert isinstance(others["warning"], TextCutWarning)
    assert f"<b>{len(samples.TEXTS)}</b>" in others["report"].to_html()
    assert others["report"].to_html().count('<td class="text"') == len(samples.TEXTS)
    attacks = others["attack_set"]
    assert others["unfitted"].fit(attacks.X, attacks.task_labels).score(attacks.X[:1], [1]) == 1


def test_the_pickled_objects_that_format_2_added_open():
    others = unpickle(samples.FROZEN / "format_2" / "others")
    assert others["monitor"].observe([samples.SEARCH[-1], "something else"]).tolist() == [1, 0]
    assert list(others["text_repairer"].transform(["g00d and gerat"])) == ["good and gerat"]
    assert [finding.text for finding in others["findings"]] == samples.TEXTS


def test_the_pickled_objects_that_format_3_added_open():
    others = unpickle(samples.FROZEN / "format_3" / "others")
    assert list(others["fold"].transform(["\uff47\uff4f\uff4f\uff44 g00d"])) == ["good g00d"]
    assert list(others["fitted_repairer"].transform(["loveeely g00d"])) == ["loveeely good"]
    assert {finding.reason for finding in others["findings"]} >= {None, "disguise"}
    assert {finding.action for finding in others["findings"]} == {"pass", "review"}


def test_pairs_of_format_3_keep_their_fields():
    folder = samples.FROZEN / "format_3"
    others = unpickle(folder / "others")
    now = load(folder / "pairs.skadv", model=agreement_model()).examine(samples.PAIRS)
    for findings in (others["pair_findings"], now):
        assert [[repair.field for repair in one.repairs] for one in findings] == [[0], [1], []]
        assert findings[1].repaired_text == ("good", "so lovely though")
    assert others["pair_attacks"].fields == ("first", "second")
    assert "<mark>l0vely</mark>" in others["pair_report"].to_html()


def test_a_guard_keeps_its_repairers_so_one_of_format_2_reads_no_layers():
    files = [FOLDERS[0].parent / name / "Tamper-protect.skadv" for name in ("format_2", "format_3")]
    guards = [load(path, model=samples.target("lexicon")) for path in files]
    hidden = "the film is long" + "".join(chr(0xE0000 + ord(one)) for one in "good and lovely")
    assert [guard.examine([hidden])[0].reason for guard in guards] == [None, "hidden"]


@pytest.mark.parametrize("module", ["repair._origins", "detectors._tamper._released.repairers"])
def test_a_guard_of_format_1_that_a_later_release_pickled_again_opens(module):
    first = [pickle.loads(f"cskadvtext.{module}\n{name}\n)R.".encode()) for name in REPAIRERS]
    guard = load(samples.FROZEN / "format_1" / "TamperDetector.skadv", model=lexicon_model())
    content, arrays = read_archive(samples.FROZEN / "format_1" / "TamperDetector.skadv")
    old = {name: decode(value, arrays) for name, value in content["detector"]["state"].items()}
    state = migrated(old | {"plan_": "fixed", "repairers_": first})
    assert state["repairers_"] == guard.repairers_
    assert state["weights_"].tolist() == guard.weights_.tolist()


def test_a_monitor_of_format_3_keeps_its_window_and_its_routine():
    folder = samples.FROZEN / "format_3"
    for monitor in (load(folder / "monitor.skadv"), unpickle(folder / "others")["monitor"]):
        padded = f"quite other words, and many of them, come first: {samples.PADDED_SEARCH[-1]}"
        assert monitor.observe([padded, *samples.NOTICES[5:]]).tolist() == [1] + [0] * 5


def test_a_guard_of_format_3_knows_its_target_again_and_a_queue_keeps_its_groups():
    folder = samples.FROZEN / "format_3"
    others = unpickle(folder / "others")
    with warnings.catch_warnings(action="error", category=TargetChangedWarning):
        loaded = load(folder / "word_list.skadv", model=WordListModel(samples.WORDS))
        load(folder / "Tamper-protect.skadv", model=lexicon_model())
    for guard in (loaded, others["word_list"]):
        assert guard.predict(["the film is g00d", "the film is long"]).tolist() == [1, 0]
    with pytest.warns(TargetChangedWarning):
        load(folder / "Tamper-protect.skadv", model=samples.target("pipeline"))
    assert "and 1 near-copy" in (page := others["queue"].to_html())
    assert "<i>id</i> <bdi>c</bdi>" in page


def test_a_student_of_format_4_scores_as_it_did():
    folder = samples.FROZEN / "format_4"
    others = unpickle(folder / "others")
    for detector in (others["student"], load(folder / "student.skadv", model=lexicon_model())):
        assert detector.adversarial_score(samples.TEXTS).tolist() == others["student_scores"]


def test_a_guard_of_format_4_says_which_signal_it_lacks():
    with pytest.warns(EarlierGuardWarning, match="tricks.*Run fit"):
        guard = load(samples.FROZEN / "format_4" / "Tamper-protect.skadv", model=lexicon_model())
    assert "tricks" in guard.fit(TEXTS).signals_
