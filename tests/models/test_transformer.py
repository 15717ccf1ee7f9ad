import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers

from skadvtext import CheckHardDetector
from skadvtext.models import TextCutWarning, TransformerModel, as_model
from skadvtext.models._torch.devices import pick_device
from tests.tiny import CONFIGS, POSITIONS, plain_forward, saved, tiny_model, tiny_tokenizer
from tests.toys import ODD_TEXTS, TEXTS

MIXED = [*TEXTS[:3], "good", "a dull film", "bad </s> plot", "the cast is great " * 30]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize("onednn", {False, torch.backends.mkldnn.is_available()})
@pytest.mark.parametrize("family", CONFIGS)
def test_a_batch_scores_as_each_text_would_alone(family, onednn, monkeypatch):
    monkeypatch.setattr("skadvtext.models._torch.matmul.onednn_is_faster", lambda: onednn)
    network, tokenizer = tiny_model(family, num_labels=3)
    logits = TransformerModel((network, tokenizer), max_length=POSITIONS - 2).predict_logits(MIXED)
    assert network.training
    alone = [plain_forward(network, tokenizer, text).logits[0].numpy() for text in MIXED]
    np.testing.assert_allclose(logits, alone, atol=1e-4)
    assert np.ptp(logits, axis=0).max() > 0.01


@pytest.mark.parametrize("family", CONFIGS)
def test_odd_text_is_scored_within_the_models_own_limit(family):
    assert np.isfinite(as_model(tiny_model(family)).predict_logits([*ODD_TEXTS, "a " * 900])).all()


@pytest.mark.parametrize("family", CONFIGS)
def test_head_features_are_what_enters_the_last_linear_layer(family):
    network, tokenizer = tiny_model(family, num_labels=3)
    model = as_model((network, tokenizer))
    features = torch.tensor(model.features(MIXED, "head"), dtype=torch.float32)
    head = [layer for layer in network.modules() if isinstance(layer, torch.nn.Linear)][-1]
    np.testing.assert_allclose(head(features).detach(), model.predict_logits(MIXED), atol=1e-4)
    assert model.n_queries_ == len(MIXED)


@pytest.mark.parametrize(("family", "position"), [("bert", 0), ("distilbert", 0), ("gpt2", -1)])
def test_hidden_features_come_from_the_summary_token(family, position):
    network, tokenizer = tiny_model(family)
    model = as_model((copy.deepcopy(network), tokenizer))
    layers = plain_forward(network, tokenizer, MIXED[4], output_hidden_states=True).hidden_states
    states = np.array([layer[0, position].numpy() for layer in layers[1:]])
    np.testing.assert_allclose(model.features(MIXED, "last_layer")[4], states[-1], atol=1e-4)
    np.testing.assert_allclose(model.features(MIXED, "layer_mean")[4], states.mean(0), atol=1e-4)
    again = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(again.predict_logits(MIXED), model.predict_logits(MIXED), atol=1e-5)


def test_the_users_weights_are_shared_not_copied(tiny_bert):
    working = TransformerModel(tiny_bert, device="cpu")._classifier.network
    assert working.classifier.weight.data_ptr() == tiny_bert[0].classifier.weight.data_ptr()


def test_every_way_to_name_a_model_agrees(tiny_bert, tmp_path):
    network, tokenizer = copy.deepcopy(tiny_bert)
    pipeline = transformers.pipeline("text-classification", network, tokenizer=tokenizer, device=-1)
    expected = TransformerModel(network, tokenizer=tokenizer).predict_logits(TEXTS)
    for given in (saved(tmp_path, network, tokenizer), tmp_path, pipeline):
        np.testing.assert_allclose(as_model(given).predict_logits(TEXTS), expected, atol=1e-5)


def test_a_named_model_shares_its_cache_until_the_folder_changes(tiny_bert, tmp_path):
    folder = saved(tmp_path, *tiny_bert)
    as_model(folder).predict(TEXTS)
    second = pickle.loads(pickle.dumps(as_model(folder)))
    second.predict(TEXTS)
    assert second.n_queries_ == len(TEXTS)
    assert len(pickle.dumps(second)) < 1000
    saved(tmp_path, *tiny_model("bert", num_labels=3))
    assert as_model(folder).predict_logits(TEXTS).shape[1] == 3


def test_a_headless_checkpoint_is_refused(tmp_path):
    base = tiny_model("bert", head="AutoModel")
    with pytest.raises(ValueError, match="no trained head.*classifier.*fine-tuned"):
        as_model(saved(tmp_path, *base)).predict(["a"])
    with pytest.raises(ValueError, match="no classification head"):
        as_model(base).predict(["a"])


def test_a_missing_tokenizer_or_folder_is_refused(tiny_bert, tmp_path):
    with pytest.raises(FileNotFoundError, match="no model in"):
        as_model(tmp_path).predict(["a"])
    tiny_bert[0].save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="no tokenizer files"):
        as_model(tmp_path).predict(["a"])
    with pytest.raises(TypeError, match=r"pass \(model, tokenizer\)"):
        as_model(tiny_bert[0])


@pytest.mark.parametrize("problem", ["regression", "multi_label_classification"])
def test_heads_that_do_not_pick_one_class_are_refused(problem):
    with pytest.raises(ValueError, match=problem):
        as_model(tiny_model("bert", problem_type=problem)).predict(["a"])


def test_one_logit_is_read_as_two_classes():
    network, tokenizer = tiny_model("bert", num_labels=1)
    model, logit = as_model((network, tokenizer)), plain_forward(network, tokenizer, "good").logits
    np.testing.assert_allclose(model.predict_logits(["good"]), [[0, logit.item()]], atol=1e-5)
    assert model.classes_.tolist() == [0, 1]


def test_support_labels_are_aligned_by_name():
    target = tiny_model("bert", id2label={0: "NEGATIVE", 1: "POSITIVE"})
    support = tiny_model("bert", id2label={0: "positive", 1: "negative"})
    detector = CheckHardDetector(target, support_models=[support], lambda_adv=0.5)
    assert detector.fit(TEXTS[:1]).support_labels_ == [{0: 1, 1: 0}]


@pytest.mark.parametrize("side", ["right", "left"])
def test_words_beyond_the_window_cost_nothing_and_warn_once(tiny_bert, side):
    model = as_model((tiny_bert[0], tiny_tokenizer(truncation_side=side)))
    detector = CheckHardDetector(model, lambda_adv=0.5, auxiliary={"film": ["cast"]}).fit(["a"])
    text, before = "film " * 200_000, model.n_queries_
    with pytest.warns(TextCutWarning) as warned:
        [words] = detector.suggest([text], k=1000)
    assert len(warned) == 1
    assert len(words) == model.n_queries_ - before - 1 == POSITIONS - 2
    assert words[0].start == (0 if side == "right" else len(text) - 5 * (POSITIONS - 2))


def test_cutting_a_text_early_changes_no_logit(tiny_bert):
    text = " " * 20_000 + "the plot is dull " * 5000
    alone = plain_forward(*copy.deepcopy(tiny_bert), text, max_length=POSITIONS).logits
    np.testing.assert_allclose(as_model(tiny_bert).predict_logits([text]), alone, atol=1e-5)


def test_threads_give_the_serial_result(tiny_bert):
    model, expected = as_model(tiny_bert), as_model(tiny_bert).features(TEXTS, "head")
    with ThreadPoolExecutor(4) as threads:
        rows = list(threads.map(lambda text: model.features([text], "head")[0], TEXTS))
    np.testing.assert_allclose(rows, expected, atol=1e-5)


def watch_batches(model, limit=None):
    shapes = []

    def watch(_, args, inputs):
        if limit and len(inputs["input_ids"]) > limit:
            raise torch.cuda.OutOfMemoryError("CUDA out of memory")
        shapes.append(inputs["input_ids"].shape)

    model._classifier.network.register_forward_pre_hook(watch, with_kwargs=True)
    return shapes


def test_batches_are_full_sorted_and_within_the_budget(tiny_bert):
    model = TransformerModel(tiny_bert, device="cpu")
    texts = [f"{number} " + "good " * (number % 3 * 10) for number in range(5000)]
    shapes = watch_batches(model)
    assert np.allclose(
        model.predict_logits(texts)[-3:], as_model(tiny_bert).predict_logits(texts[-3:]), atol=1e-5
    )
    assert max(rows * length for rows, length in shapes) <= model._classifier.batcher.budget
    assert sum(rows * length for rows, length in shapes) < 1.01 * 5000 * 13
    assert len(shapes) < 60


def test_a_batch_that_runs_out_of_memory_is_retried_smaller(tiny_bert):
    model = as_model(tiny_bert)
    shapes = watch_batches(model, limit=5)
    expected = as_model(tiny_bert).predict_logits(TEXTS)
    np.testing.assert_allclose(model.predict_logits(TEXTS), expected, atol=1e-5)
    assert sum(rows for rows, _ in shapes) == len(TEXTS)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_is_close_and_leaves_the_original(tiny_bert, device, dtype):
    half = TransformerModel(tiny_bert, device=device, dtype=dtype).predict_logits(TEXTS)
    full = TransformerModel(tiny_bert, device="cpu").predict_logits(TEXTS)
    assert 0 < np.abs(half - full).max() < 0.3
    assert tiny_bert[0].dtype == torch.float32


@needs_gpu
def test_a_model_on_a_gpu_pickles_for_a_cpu(tiny_bert):
    model = as_model((copy.deepcopy(tiny_bert[0]).cuda(), tiny_bert[1]))
    assert pickle.loads(pickle.dumps(model)).model.device.type == "cpu"


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_prefers_cuda_then_mps(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert pick_device("auto").type == expected


def test_an_absent_gpu_is_an_error_unless_the_model_was_moved_here(tiny_bert, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    model = TransformerModel(tiny_bert, device="cuda")
    with pytest.raises(ValueError, match="not available"):
        model.predict(["a"])
    with pytest.warns(UserWarning, match="not available here"):
        assert len(pickle.loads(pickle.dumps(model)).predict(["a"])) == 1
