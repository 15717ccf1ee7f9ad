"""What the design promises of every detector."""

import copy
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from skadvtext import CheckHardDetector, MLMDDetector, TamperDetector, VoteTransDetector
from skadvtext.detectors import BaseDetector
from skadvtext.testing import check_detector
from tests.detectors.zoo import ALL, NEED_FEATURES, quick
from tests.toys import ODD_TEXTS, ROOT, TEXTS, WEIGHTS, lexicon_labels

pytestmark = pytest.mark.filterwarnings("ignore:Only .* of the attacks|.*were cut|With fpr")

WORDS = [*WEIGHTS, "film", "the", "gerat", "estimable", "muffle", "?", "\u00e9"]
sentences = st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join)


@pytest.fixture(scope="module", params=ALL)
def fitted(request, attacks, tiny_bert):
    return quick(request.param, tiny_bert).fit(attacks.X, attacks.y)


class Negated(BaseDetector):
    def __init__(self, model=None, *, inner=None):
        super().__init__(model)
        self.inner = inner

    def prepare(self, sample):
        self.inner_ = clone(self.inner).fit(sample.texts, sample.y)

    def score_texts(self, texts):
        return -self.inner_.adversarial_score(texts)


def test_the_public_checks(fitted, attacks):
    X, y = attacks.X.tolist(), attacks.y
    if isinstance(fitted, NEED_FEATURES):  # a network with random weights sees only what is far off
        X = [" ".join(text[::-1]) if own else text for text, own in zip(X, y, strict=True)]
    elif isinstance(fitted, MLMDDetector):  # its toy fills flip only what is barely positive
        X = [f"{text[:16]} yet" if own else text for text, own in zip(X, y, strict=True)]
    elif hasattr(fitted, "auxiliary"):  # the toy model knows none of WordNet's synonyms
        rows = zip(X, attacks.perturbed_spans, attacks.groups, strict=True)
        origins = {
            text[slice(*span)]: [TEXTS[at].split()[3]] for text, spans, at in rows for span in spans
        }
        fitted = clone(fitted).set_params(auxiliary=origins).fit(X, y)
    check_detector(fitted, X, y)
    with pytest.raises(AssertionError, match="The sign must"):
        check_detector(Negated(fitted.model, inner=fitted), X, y)
    scores = fitted.adversarial_score(X)
    assert scores.dtype == np.float64
    assert np.ptp(scores) > 0


def test_examine_says_what_the_other_methods_do_for_no_more_queries(fitted, attacks):
    fitted = copy.copy(fitted)
    fitted.threshold_ = fitted.adversarial_score(attacks.X).mean()  # so that both verdicts occur

    def cost(*methods):
        fitted.model_.clear_cache()
        before = fitted.model_.n_queries_
        results = [getattr(fitted, name)(attacks.X) for name in methods if hasattr(fitted, name)]
        return results[0], fitted.model_.n_queries_ - before

    findings, queries = cost("examine")
    assert queries <= cost("predict", "suggest")[1]
    assert 0 < sum(one.flagged for one in findings) < len(findings)
    for one in findings:
        if hasattr(fitted, "suggest"):
            assert one.suggestions == (fitted.suggest([one.text], 3)[0] if one.flagged else [])
        else:
            assert one.suggestions is None
        assert (one.corrected_label is None) != hasattr(fitted, "correct")
        assert one.flagged or one.corrected_label in (None, one.label)
        assert one.flagged or (one.repairs, one.repaired_text) in ((None, None), ([], one.text))


def test_parameters_set_after_fit_wait_for_the_next_fit(fitted, attacks):
    changed = pickle.loads(pickle.dumps(fitted))
    changed.set_params(**dict.fromkeys(fitted.get_params().keys() - {"n_jobs", "verbose"}, "other"))
    np.testing.assert_allclose(
        changed.decision_function(attacks.X), fitted.decision_function(attacks.X), 1e-3, 1e-6
    )
    assert [one.flagged for one in changed.examine(attacks.X)] == fitted.predict(attacks.X).tolist()


@given(texts=st.lists(sentences, min_size=1, max_size=5))
def test_a_result_depends_on_its_text_alone(fitted, texts):
    fitted.model_.cache.clear()
    together, flags = fitted.decision_function(texts), fitted.predict(texts)
    np.testing.assert_array_equal(flags, together > 0)
    fitted.model_.cache.clear()
    alone = [fitted.decision_function([text])[0] for text in reversed(texts)]
    np.testing.assert_allclose(alone[::-1], together, rtol=1e-3, atol=1e-6)


def test_odd_text_gets_a_finite_score(fitted):
    assert np.isfinite(fitted.adversarial_score(ODD_TEXTS)).all()
    assert fitted.predict([]).shape == fitted.decision_function([]).shape == (0,)


def test_suggestions_are_ranked_spans_and_corrections_are_labels(fitted, attacks):
    texts = [*attacks.X[:8], *ODD_TEXTS]
    if hasattr(fitted, "suggest"):
        suggested = fitted.suggest(texts, k=2)
        assert any(suggested)
        for text, words in zip(texts, suggested, strict=True):
            assert len(words) <= 2
            assert all(text[word.start : word.end] == word.word for word in words)
            assert [w.score for w in words] == sorted((w.score for w in words), reverse=True)
    if hasattr(fitted, "correct"):
        assert set(fitted.correct(texts).tolist()) == {0, 1}
    assert fitted.predict(texts).shape == (len(texts),)


def test_clones_pickles_and_workers_give_the_same_scores(fitted, attacks):
    expected = fitted.decision_function(attacks.X)
    twin = clone(fitted)
    assert twin.model is fitted.model
    twin.fit(pd.Series(attacks.X), attacks.y.astype(bool))
    for other in (twin, pickle.loads(pickle.dumps(fitted)).set_params(n_jobs=2)):
        np.testing.assert_allclose(other.decision_function(attacks.X), expected, 1e-3, 1e-6)


def test_clean_text_alone_sets_a_threshold(fitted):
    detector = clone(fitted).set_params(fpr=0.25).fit(TEXTS)
    assert detector.predict(TEXTS).mean() <= 0.25
    assert clone(detector).fit(TEXTS, [0] * len(TEXTS)).threshold_ == detector.threshold_
    with pytest.raises(ValueError, match="needs at least 19 clean texts, but got 18"):
        clone(fitted).fit(TEXTS[:18])


def test_a_numeric_threshold_is_used_as_given(fitted, attacks):
    name = "lambda_adv" if isinstance(fitted, CheckHardDetector) else "threshold"
    detector = clone(fitted).set_params(**{name: 0.25})
    assert detector.fit(attacks.X, attacks.y).threshold_ == 0.25
    with pytest.raises(ValueError, match=f"fpr and a numeric {name}"):
        detector.set_params(fpr=0.1).fit(attacks.X, attacks.y)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ("a text", None, "single string"),
        ([], None, "X is empty"),
        (["a", None], [0, 1], r"X\[1\] is a missing value"),
        (["a", "b"], ["original", "adversarial"], "string 'original'.*== 'adversarial'"),
        (["a", "b"], [0, 2], r"y\[1\] is 2"),
        (["a", "b"], [0, np.nan], r"y\[1\] is a missing value"),
        (["a", "b"], [1, 1], "Add clean texts"),
        (["a", "b"], [0, 1, 1], "one label per text"),
    ],
)
def test_bad_input_is_explained_and_keeps_the_earlier_fit(fitted, X, y, message):
    before = dict(vars(fitted))
    with pytest.raises(ValueError, match=message):
        fitted.fit(X, y)
    assert all(vars(fitted)[name] is value for name, value in before.items())


def test_a_model_that_offers_too_little_names_what_would_work(fitted, attacks):
    detector = clone(fitted).set_params(model=lexicon_labels)
    if isinstance(detector, CheckHardDetector | MLMDDetector | VoteTransDetector):
        assert detector.fit(attacks.X, attacks.y).threshold_ == fitted.threshold_
        return
    if isinstance(detector, TamperDetector):
        check_detector(detector, attacks.X, attacks.y)
        return
    with pytest.raises(ValueError, match="needs .* use CheckHardDetector"):
        detector.fit(attacks.X, attacks.y)
    with pytest.raises(NotFittedError):
        detector.predict(TEXTS)


def test_results_do_not_depend_on_the_hash_seed():
    program = """
from skadvtext import make_attack_set
from skadvtext.testing import check_detector
from tests.detectors.zoo import ALL, NEED_FEATURES, quick
from tests.toys import TEXTS, lexicon_model
found = make_attack_set(lexicon_model(), TEXTS[:16], attack=["deepwordbug", "pso", "iga"])
print(found.X)
for kind in ALL:
    if kind not in NEED_FEATURES:
        print(quick(kind, None).fit(found.X, found.y).decision_function(found.X).round(6))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=ROOT, env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    )
    assert first == second
