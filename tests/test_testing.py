import numpy as np
import pytest

from skadvtext.detectors import BaseDetector
from skadvtext.testing import check_detector
from tests.toys import lexicon_model


class Unsure(BaseDetector):
    def score_texts(self, texts):
        return -np.ptp(self.model_.predict_logits(texts), axis=1)


class Centred(Unsure):
    def score_texts(self, texts):
        scores = super().score_texts(texts)
        return scores - scores.mean()


class Backwards(Unsure):
    def score_texts(self, texts):
        return -super().score_texts(texts)


class Renames(Unsure):
    def __init__(self, model=None, *, words=()):
        super().__init__(model)
        self.words = list(words)


class PassesKeywordsOn(Unsure):
    def __init__(self, model=None, **kwargs):
        super().__init__(model, **kwargs)


class HoldsALambda(Unsure):
    def prepare(self, sample):
        self.scale_ = lambda score: score


class Overrides(Unsure):
    def adversarial_score(self, X):
        return 2 * super().adversarial_score(X)


class DividesByLength(Unsure):
    def score_texts(self, texts):
        return super().score_texts(texts) + [1e-3 / len(text) for text in texts]


def test_a_sound_detector_passes_and_stays_unfitted(attacks):
    check_detector(detector := Unsure(lexicon_model()), attacks.X, attacks.y)
    assert not hasattr(detector, "threshold_")


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        (Centred, "batch"),
        (Backwards, "sign"),
        (Renames, "clone"),
        (PassesKeywordsOn, "inherited ones such as fpr"),
        (HoldsALambda, "pickle"),
        (Overrides, "write score_texts"),
        (DividesByLength, "even an empty one"),
    ],
)
def test_a_broken_rule_is_named(attacks, kind, rule):
    with pytest.raises(AssertionError, match=rule):
        check_detector(kind(lexicon_model()), attacks.X, attacks.y)
