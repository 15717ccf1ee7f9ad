"""Labels are found in half precision, and are those of float32."""

import numpy as np
import pytest

from skadvtext import CheckHardDetector
from skadvtext.models import TransformerModel
from skadvtext.models._torch.half import CheckedHalf
from tests.toys import TEXTS


class Network:
    """Each text is the number of its row of logits. Half precision adds that row's error."""

    def __init__(self, logits, errors):
        self.logits, self.errors, self.n_exact = logits, errors, 0

    def half(self, texts):
        return (self.logits + self.errors)[texts]

    def exact(self, texts):
        self.n_exact += len(texts)
        return self.logits[texts]

    def run(self, check, size=500):
        texts = np.arange(len(self.logits))
        batches = (texts[at : at + size] for at in range(0, len(texts), size))
        return np.concatenate([check.winners(some, self.half, self.exact) for some in batches])


def network(n_classes=2, noise=0.02, n=5000):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 1, (n, n_classes))
    logits[:, 0] += rng.choice([-8, 8, 0], n, p=[0.46, 0.46, 0.08])
    return Network(logits, rng.laplace(0, noise, (n, n_classes)))


@pytest.mark.parametrize("size", [7, 500, 5000])
def test_the_labels_are_exact_for_a_few_more_queries_in_any_batch(size):
    net = network()
    assert np.any((net.logits + net.errors).argmax(1) != net.logits.argmax(1))
    np.testing.assert_array_equal(net.run(CheckedHalf(), size), net.logits.argmax(1))
    assert net.n_exact < 0.08 * len(net.logits)


def test_the_band_widens_when_the_errors_grow():
    net, check = network(), CheckedHalf()
    net.errors[2500:] *= 15
    np.testing.assert_array_equal(net.run(check), net.logits.argmax(1))
    assert check.band > 2


@pytest.mark.parametrize("trouble", ["noise", "overflow"])
def test_it_falls_back_where_most_texts_must_be_asked_again(trouble):
    net, check = network(n_classes=4, noise=1.0 if trouble == "noise" else 0.02), CheckedHalf()
    if trouble == "overflow":
        net.errors[::2] = np.nan
    np.testing.assert_array_equal(net.run(check), net.logits.argmax(1))
    assert not check.pays


def test_float16_has_a_band_that_suits_its_smaller_errors():
    asked_again = []
    for precision in ("bfloat16", "float16"):
        net = network(noise=0.004)
        np.testing.assert_array_equal(net.run(CheckedHalf(precision)), net.logits.argmax(1))
        asked_again.append(net.n_exact)
    assert asked_again[1] < 0.6 * asked_again[0]


@pytest.fixture
def _any_machine_gains(monkeypatch):
    monkeypatch.setattr("skadvtext.models._torch.devices.has_bfloat16", lambda: True)
    monkeypatch.setattr("skadvtext.models._torch.devices._FEWEST_WEIGHTS", 0)


@pytest.mark.usefixtures("_any_machine_gains")
def test_checkhard_has_float32s_scores_and_logits_stay_exact(tiny_bert):
    exact, auto = (TransformerModel(tiny_bert, device="cpu", dtype=d) for d in ("float32", "auto"))
    scores = [
        CheckHardDetector(m, lambda_adv=0.5).fit(TEXTS).decision_function(TEXTS)
        for m in (exact, auto)
    ]
    np.testing.assert_array_equal(*scores)
    assert (exact._classifier.check.n_texts, auto._classifier.check.n_texts > 100) == (0, True)
    assert auto.n_queries_ == exact.n_queries_
    np.testing.assert_allclose(auto.predict_logits(TEXTS), exact.predict_logits(TEXTS), atol=1e-6)
    assert auto.n_queries_ == exact.n_queries_


@pytest.mark.usefixtures("_any_machine_gains")
def test_a_network_that_fails_in_half_precision_is_run_in_float32(tiny_bert):
    def fail():
        raise RuntimeError("out of memory")

    model = TransformerModel(tiny_bert, device="cpu")
    model._classifier._make_half = fail
    assert model.predict(TEXTS).tolist() == model.predict_logits(TEXTS).argmax(1).tolist()
    assert not model._classifier.gains_from_half


@pytest.mark.usefixtures("_any_machine_gains")
def test_a_processor_without_bfloat16_runs_float32_alone(tiny_bert, monkeypatch):
    monkeypatch.setattr("skadvtext.models._torch.devices.has_bfloat16", lambda: False)
    (model := TransformerModel(tiny_bert, device="cpu")).predict(TEXTS)
    assert model._classifier.check.n_texts == 0
