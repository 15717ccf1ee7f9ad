"""`load` notices another target, and is silent about the same one."""

import warnings
from functools import cache

import pytest
from sklearn.base import clone

from skadvtext import MSPDetector, PredictionCorrector, TamperDetector, load, save
from skadvtext.exceptions import TargetChangedWarning
from skadvtext.models import CallableModel, TransformerModel, WordListModel
from tests.io.samples import PAIRS
from tests.pair_toys import agreement_model
from tests.tiny import saved, tiny_model
from tests.toys import LABELS, TEXTS, Spy, lexicon_model, spam_filter, tfidf_pipeline

pytestmark = pytest.mark.filterwarnings("error::skadvtext.exceptions.TargetChangedWarning")

FILTER, HAM, SPAM = spam_filter()
RETRAINED = clone(FILTER).fit(HAM[10:] + SPAM[10:], FILTER.predict(HAM[10:] + SPAM[10:]))


@cache
def guard_of(target):
    return TamperDetector(target, protect="spam").fit(HAM + SPAM)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "guard.skadv"


@pytest.mark.parametrize("as_target", [lambda own: own, lambda own: own.predict])
def test_a_retrained_target_is_noticed_until_the_guard_is_recalibrated(path, as_target):
    save(guard_of(as_target(FILTER)), path)
    load(path, model=as_target(clone(FILTER).fit(HAM + SPAM, FILTER.predict(HAM + SPAM))))
    with pytest.warns(TargetChangedWarning, match="probe texts otherwise.*skadvtext recalibrate"):
        guard = load(path, model=as_target(RETRAINED))

    save(guard.recalibrate(fpr=0.1), path)  # which asks the new target nothing
    with pytest.warns(TargetChangedWarning):
        load(path, model=as_target(RETRAINED))
    save(guard.recalibrate(HAM), path)
    load(path, model=as_target(RETRAINED))


def test_a_remote_target_is_asked_few_texts_and_none_of_a_user(path):
    save(guard_of(FILTER.predict), path)
    load(path, model=(spy := Spy(FILTER.predict)))
    assert len(spy.batches) == 1
    assert 4 < len(spy.texts) <= 16
    assert all(text.startswith("Probe: ") for text in spy.texts)
    assert not [text for text in HAM + SPAM if text.lower() in " ".join(spy.texts).lower()]


def test_a_target_that_is_down_costs_neither_the_save_nor_the_load(path):
    def is_down(texts):
        raise ConnectionError

    detector = MSPDetector(model := lexicon_model()).fit(TEXTS)
    save(detector, path)
    assert (
        load(path, model=CallableModel(is_down, output="logits")).threshold_ == detector.threshold_
    )

    model.function = is_down
    model.clear_cache()
    with pytest.warns(UserWarning, match="won't notice another target"):
        save(detector, path)
    assert load(path, model=lexicon_model()).threshold_ == detector.threshold_


def test_a_folder_is_the_same_in_half_precision_but_not_with_other_weights(path, tmp_path):
    network, tokenizer = tiny_model()
    folder = saved(tmp_path / "model", network, tokenizer)
    with warnings.catch_warnings(action="error", category=UserWarning):
        save(MSPDetector(folder).fit(TEXTS), path)
        load(path)
    load(path, model=TransformerModel(folder, dtype="bfloat16"))
    network.classifier.bias.data[0] += 0.5
    saved(folder, network, tokenizer)
    with pytest.warns(TargetChangedWarning):
        load(path)


def test_any_change_to_a_list_is_noticed_but_not_its_order_or_case(path):
    save(guard_of(WordListModel(["prize", "cash"])), path)
    load(path, model=WordListModel(["Cash", "prize"]))
    with pytest.warns(TargetChangedWarning, match="other entries"):
        load(path, model=WordListModel(["prize", "cash", "zorbet"]))


def test_a_corrector_is_checked_too(path):
    own = tfidf_pipeline()
    save(PredictionCorrector(TamperDetector(own)).fit(TEXTS, LABELS), path)
    load(path, model=own)
    with pytest.warns(TargetChangedWarning):
        load(path, model=tfidf_pipeline([0] * 10 + LABELS[10:]))


def test_a_target_of_pairs_is_asked_about_pairs(path):
    save(MSPDetector(agreement_model(), threshold=0).fit(PAIRS), path)
    load(path, model=agreement_model())
    spy = Spy(lambda pairs: [[0.0, 5.0]] * len(pairs))
    with pytest.warns(TargetChangedWarning):
        load(path, model=CallableModel(spy, output="logits"))
    assert {len(pair) for pair in spy.texts} == {2}
