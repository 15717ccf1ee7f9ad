"""Files and pickles that users have. Never write them again: a new format gets a new folder."""

import gzip
import json
import pickle
import warnings
from itertools import product
from pathlib import Path
from unittest.mock import ANY

import pytest
from sklearn.base import clone

from scripts.freeze_samples import scanned
from skadvtext import Suggestion, load, save
from skadvtext.attacks import ATTACK_NAMES, get_attack
from skadvtext.exceptions import TargetChangedWarning
from skadvtext.models import TextCutWarning, WordListModel
from tests.detectors.zoo import ALL, quick
from tests.io import samples
from tests.io.samples import EXPECTED, FORMAT_1
from tests.pair_toys import agreement_model
from tests.toys import lexicon_model

pytestmark = pytest.mark.filterwarnings("ignore:.*were cut", "ignore:Disguises are now read")

#: The rows of `samples.TEXTS` that the reader now finds more or less plausible than format 2's did.
#: A guard of that format keeps its verdict on them, and everything on the others.
READ_OTHERWISE = (4, 7, 10)

FOLDERS = sorted(set(FORMAT_1.parent.iterdir()) - {FORMAT_1})
SAMPLES = [
    pytest.param(folder / name, expected, id=f"{folder.name}-{name}")
    for folder in FOLDERS
    for name, expected in json.loads((folder / "expected.json").read_text()).items()
]


def unpickle(path):
    pytest.importorskip("numpy", "2")  # NumPy 1 can't read the arrays that NumPy 2 pickled
    with gzip.open(f"{path}.pickle.gz") as stream:
        return samples.Unpickler(stream).load()


def models(expected):
    supports = [samples.target("lexicon")] * expected["supports"]
    return {"model": samples.target(expected["target"]), "support_models": supports}


def rows_read_otherwise(path):
    return READ_OTHERWISE if path.parent.name == "format_2" and "Tamper" in path.name else ()


def assert_answers(estimator, path, expected):
    answers, frozen = samples.answers(estimator), dict(expected["answers"])
    for said, name in product((answers, frozen), {"decision_function", "suggest"} & set(frozen)):
        said[name] = [
            one for at, one in enumerate(said[name]) if at not in rows_read_otherwise(path)
        ]
    if expected["target"] == "tiny" and getattr(estimator, "plan_", None) == "fixed":
        # Format 1 gave this text either of two scores, by the rounding in its batch. The sample
        # caught one; the other, which it gave from a cold cache, is the right one.
        frozen["decision_function"] = [*frozen["decision_function"]]
        frozen["decision_function"][4] = 2.2562
    if "decision_function" in frozen:
        # A network's last digits differ between processors.
        has_network = expected["target"] != "lexicon" or getattr(estimator, "language_model_", None)
        scores = pytest.approx(frozen.pop("decision_function"), 1e-2 if has_network else 1e-9, 1e-6)
        assert answers.pop("decision_function") == scores
    assert answers == frozen


@pytest.mark.parametrize(("path", "expected"), SAMPLES)
def test_a_saved_file_answers_as_it_did(path, expected):
    assert_answers(load(f"{path}.skadv", **models(expected)), path, expected)


@pytest.mark.parametrize(("path", "expected"), SAMPLES)
def test_a_pickle_answers_as_it_did_and_can_be_saved(path, expected, tmp_path):
    estimator = unpickle(path)
    assert_answers(estimator, path, expected)
    assert type(clone(estimator)) is type(estimator)
    save(estimator, tmp_path / "again.skadv")
    assert_answers(load(tmp_path / "again.skadv", **models(expected)), path, expected)


@pytest.mark.parametrize(("path", "expected"), [one for one in SAMPLES if "scan" in one.values[1]])
def test_scan_writes_what_it_did(path, expected):
    for at, (row, frozen) in enumerate(
        zip(scanned(f"{path}.skadv"), expected["scan"], strict=True)
    ):
        frozen = {**frozen, "score": pytest.approx(frozen["score"], abs=1e-3)}
        if at in rows_read_otherwise(path):
            frozen |= {"score": ANY, "suspect_words": ANY}
        assert list(row.items())[: len(frozen)] == list(frozen.items())


@pytest.mark.parametrize("kind", ALL)
def test_format_1_keeps_loading_and_scoring_the_same(kind, tiny_bert):
    detector = load(FORMAT_1 / f"{kind.__name__}.skadv", model=quick(kind, tiny_bert).model)
    assert type(detector) is kind
    expected = EXPECTED[kind.__name__]
    assert detector.decision_function(EXPECTED["texts"]) == pytest.approx(expected, 1e-2, 1e-6)


def test_format_1_of_the_corrector():
    models = {"model": lexicon_model(), "support_models": [lexicon_model()]}
    corrector = load(FORMAT_1 / "PredictionCorrector.skadv", **models)
    assert corrector.predict(EXPECTED["texts"]).tolist() == EXPECTED["PredictionCorrector"]


def test_format_1_of_a_named_model():
    detector = load(FORMAT_1 / "named.skadv")
    assert detector.decision_function(EXPECTED["texts"]) == pytest.approx(
        EXPECTED["named"], abs=1e-3
    )


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_other_pickled_objects_open(folder):
    others = unpickle(folder / "others")
    assert others["attacks"] == [get_attack(name) for name in ATTACK_NAMES[:10]]
    assert others["suggestion"] == Suggestion("word", 0, 4, 0.5)
    assert isinstance(others["warning"], TextCutWarning)
    assert f"<b>{len(samples.TEXTS)}</b>" in others["report"].to_html()
    assert others["report"].to_html().count('<td class="text"') == len(samples.TEXTS)
    attacks = others["attack_set"]
    assert others["unfitted"].fit(attacks.X, attacks.task_labels).score(attacks.X[:1], [1]) == 1


def test_the_pickled_objects_that_format_2_added_open():
    others = unpickle(Path(__file__).parent / "frozen" / "format_2" / "others")
    assert others["monitor"].observe([samples.SEARCH[-1], "something else"]).tolist() == [1, 0]
    assert list(others["text_repairer"].transform(["g00d and gerat"])) == ["good and gerat"]
    assert [finding.text for finding in others["findings"]] == samples.TEXTS


def test_the_pickled_objects_that_format_3_added_open():
    others = unpickle(Path(__file__).parent / "frozen" / "format_3" / "others")
    assert list(others["fold"].transform(["\uff47\uff4f\uff4f\uff44 g00d"])) == ["good g00d"]
    assert list(others["fitted_repairer"].transform(["loveeely g00d"])) == ["loveeely good"]
    assert {finding.reason for finding in others["findings"]} >= {None, "disguise"}


def test_pairs_of_format_3_keep_their_fields():
    folder = Path(__file__).parent / "frozen" / "format_3"
    others = unpickle(folder / "others")
    now = load(folder / "pairs.skadv", model=agreement_model()).examine(samples.PAIRS)
    for findings in (others["pair_findings"], now):
        assert [[repair.field for repair in one.repairs] for one in findings] == [[0], [1], []]
        assert findings[1].repaired_text == ("good", "so lovely though")
    assert others["pair_attacks"].fields == ("first", "second")
    assert "<mark>l0vely</mark>" in others["pair_report"].to_html()


def test_a_guard_of_format_3_reads_layers_and_an_earlier_one_keeps_its_plan():
    files = [FOLDERS[0].parent / name / "Tamper-protect.skadv" for name in ("format_2", "format_3")]
    guards = [load(path, model=samples.target("lexicon")) for path in files]
    hidden = "the film is long" + "".join(chr(0xE0000 + ord(one)) for one in "good and lovely")
    assert [guard.examine([hidden])[0].reason for guard in guards] == [None, "hidden"]


@pytest.mark.parametrize("name", ["WordOriginRepairer", "SplitWordRepairer"])
def test_a_pickle_may_name_the_first_repairers_by_their_old_module(name):
    repairer = pickle.loads(f"cskadvtext.repair._origins\n{name}\n)R.".encode())
    assert "lovely" in {repair.replacement for repair in repairer.propose("lov ely lovley")}


def test_a_monitor_of_format_3_keeps_its_window_and_its_routine():
    folder = Path(__file__).parent / "frozen" / "format_3"
    for monitor in (load(folder / "monitor.skadv"), unpickle(folder / "others")["monitor"]):
        padded = f"quite other words, and many of them, come first: {samples.PADDED_SEARCH[-1]}"
        assert monitor.observe([padded, *samples.NOTICES[5:]]).tolist() == [1] + [0] * 5


def test_a_guard_of_format_3_knows_its_target_again_and_a_queue_keeps_its_groups():
    folder = Path(__file__).parent / "frozen" / "format_3"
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
