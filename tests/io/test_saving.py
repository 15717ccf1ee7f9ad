import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from skadvtext import CheckHardDetector, MSPDetector, PredictionCorrector, load, perturb, save
from skadvtext.attacks import ATTACK_NAMES, get_attack
from skadvtext.io._saved.archive import read_archive, write_archive
from skadvtext.io._saved.codec import decode, encode
from tests.detectors.zoo import ALL, quick
from tests.io import samples
from tests.tiny import saved
from tests.toys import TEXTS, lexicon_model, tfidf_pipeline

pytestmark = pytest.mark.filterwarnings("ignore:Only .* of the attacks")


@pytest.mark.parametrize("kind", ALL)
def test_a_round_trip_keeps_parameters_state_and_scores(kind, attacks, tiny_bert, tmp_path):
    detector = quick(kind, tiny_bert, fpr=0.2, random_state=np.int64(3)).fit(attacks.X, attacks.y)
    save(detector, tmp_path / "d.skadv")
    again = load(tmp_path / "d.skadv", model=detector.model_)
    assert vars(again).keys() == vars(detector).keys()
    assert {**again.get_params(), "model": None} == {**detector.get_params(), "model": None}
    np.testing.assert_array_equal(again.decision_function(TEXTS), detector.decision_function(TEXTS))


def test_named_models_need_no_argument(attacks, tiny_bert, tmp_path):
    folder = saved(tmp_path / "model", *tiny_bert)
    corrector = PredictionCorrector(CheckHardDetector(folder, support_models=[folder], tau=0.3))
    X, y = attacks.X[:9], attacks.task_labels[:9]
    save(corrector.fit(X, y), tmp_path / "c.skadv")
    again = load(tmp_path / "c.skadv")
    assert again.predict(X).tolist() == corrector.predict(X).tolist()
    assert clone(again).fit(X, y).lambda_mis_ == corrector.lambda_mis_


@pytest.mark.parametrize(
    "auxiliary",
    [*map(get_attack, ATTACK_NAMES), ["pwws", {"a": ("b",)}], perturb.Perturbation({"a": {"b"}})],
)
def test_an_auxiliary_of_data_is_stored(auxiliary):
    assert decode(json.loads(json.dumps(encode(auxiliary, []))), []) == auxiliary


@pytest.fixture
def path(tmp_path):
    save(MSPDetector(lexicon_model(), threshold=-1).fit(TEXTS), tmp_path / "d.skadv")
    return tmp_path / "d.skadv"


def test_what_cannot_be_saved_leaves_the_earlier_file(path):
    earlier = path.read_bytes()
    with pytest.raises(NotFittedError):
        save(MSPDetector(), path)
    with pytest.raises(TypeError, match="auxiliary can't be saved"):
        save(
            CheckHardDetector(lexicon_model(), auxiliary=str.split, lambda_adv=0.5).fit(TEXTS), path
        )
    assert path.read_bytes() == earlier


def test_a_model_that_was_left_out_must_be_passed_and_must_fit(path):
    with pytest.raises(ValueError, match="fitted with CallableModel.*model="):
        load(path)
    with pytest.raises(ValueError, match=r"classes are \[0, 1\]"):
        load(path, model=tfidf_pipeline(list("ab") * 24))
    with pytest.raises(ValueError, match="needs probabilities"):
        load(path, model=lambda texts: [0] * len(texts))


def zipped(path, name, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-30]), "truncated or damaged"),
        (lambda path: path.write_bytes(pickle.dumps(MSPDetector())), "not a file that skadvtext"),
        (lambda path: path.write_bytes(b""), "not a file that skadvtext"),
        (lambda path: zipped(path, "other.xml", ""), "not a file that skadvtext"),
        (lambda path: zipped(path, "manifest.json", " " * (2**26 + 1)), "too large"),
        (lambda path: zipped(path, "manifest.json", "[" * 10**5), "damaged"),
        (
            lambda path: zipped(path, "manifest.json", '{"format": "skadvtext", "version": 99}'),
            "version 99.*upgrade",
        ),
    ],
)
def test_a_bad_file_gets_a_clear_error(path, spoil, message):
    spoil(path)
    with pytest.raises(ValueError, match=message):
        load(path, model=lexicon_model())


@pytest.mark.parametrize(
    "change",
    [
        lambda content: content.update({"class": "os.system"}),
        lambda content: content["detector"]["state"].update(predict=1),
        lambda content: content["detector"]["state"].update(__class__=1),
        lambda content: content["detector"]["state"].update(a_={"object": ["Popen", {"dict": []}]}),
        lambda content: content["detector"]["state"].update(a_={"array": [0, "|O", [2]]}),
    ],
)
def test_a_file_cannot_name_code(path, change):
    content, arrays = read_archive(path)
    change(content)
    write_archive(path, content, arrays)
    with pytest.raises(ValueError, match="doesn't know"):
        load(path, model=lexicon_model())


@settings(max_examples=500)
@given(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3))
def test_damaged_bytes_are_refused_or_harmless(tmp_path, where, length, filler):
    content, path = (
        (samples.FROZEN / "format_1/MahalanobisDetector.skadv").read_bytes(),
        tmp_path / "d.skadv",
    )
    at = int(where * len(content))
    path.write_bytes(content[:at] + filler + content[at + length :])
    try:
        detector = load(path, model=lexicon_model())
    except ValueError as error:
        assert "d.skadv" in str(error)  # noqa: PT017
    else:
        expected = samples.expected("format_1")["MahalanobisDetector"]["answers"][
            "decision_function"
        ]
        assert detector.decision_function(samples.TEXTS) == pytest.approx(expected)


json_values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["dict", "array", "tuple", "float", "<f8", "inf"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["dict", "array", "object", "set", "state"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.data())
def test_a_mangled_manifest_raises_nothing_but_a_value_error(tmp_path, data):
    content, arrays = read_archive(samples.FROZEN / "format_1/Corrector-CheckHard.skadv")
    node = content
    while True:
        key = data.draw(
            st.sampled_from(sorted(node) if isinstance(node, dict) else range(len(node)))
        )
        if not (node[key] and isinstance(node[key], dict | list)) or data.draw(st.booleans()):
            break
        node = node[key]
    node[key] = data.draw(json_values)
    write_archive(tmp_path / "d.skadv", content, arrays)
    try:
        loaded = load(tmp_path / "d.skadv", model=lexicon_model())
    except ValueError:
        return
    assert isinstance(loaded, PredictionCorrector | CheckHardDetector)
