"""What matters on a GPU, tested on the CPU where that can be done."""

import gc
import io
import pickle
import shutil
import weakref

import numpy as np
import pytest
import torch
import transformers

from skadvtext import ADDMUDetector, CheckHardDetector, MSPDetector, TamperDetector
from skadvtext.models import TransformerModel, as_model, language, release_models
from skadvtext.models._asking.parallel import _Shipped
from skadvtext.models._asking.rounds import ON_A_GPU, RoundSize
from skadvtext.models._torch import matmul
from skadvtext.models._torch.batching import Batcher
from skadvtext.models._torch.devices import pick_device, seeded, working_copy
from skadvtext.models._torch.tokens import Encoded
from tests.tiny import plain_forward, saved, tiny_model
from tests.toys import TEXTS

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a CUDA device")
UNEVEN = [" ".join(TEXTS[0].split()[:n]) for n in range(1, 7)] + ["good </s>", "film <s>"]


def reference(network, tokenizer, texts):
    return np.array([plain_forward(network, tokenizer, text).logits[0].tolist() for text in texts])


def test_a_users_bfloat16_weights_are_shared_not_copied():
    network, tokenizer = tiny_model()
    own = next(network.to(torch.bfloat16).parameters())
    used = next(
        TransformerModel((network, tokenizer), device="cpu")._classifier.network.parameters()
    )
    assert (used.dtype, used.data_ptr()) == (torch.bfloat16, own.data_ptr())


def test_a_working_copy_moves_every_tensor_and_leaves_the_users():
    network, _ = tiny_model()
    moved = working_copy(network, torch.device("meta"), torch.bfloat16)
    assert {one.device.type for one in [*moved.parameters(), *moved.buffers()]} == {"meta"}
    assert network.device.type == "cpu"


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_keeps_in_float32_what_transformers_does(tmp_path, dtype):
    folder = saved(tmp_path, *tiny_model("t5"))
    own = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype=dtype)
    ours = TransformerModel(folder, dtype=dtype, device="cpu")._classifier.network
    expected = {name: weight.dtype for name, weight in own.named_parameters()}
    assert {name: weight.dtype for name, weight in ours.named_parameters()} == expected
    assert (torch.float32 in expected.values()) == (dtype == "float16")


def test_dropout_seeds_only_the_targets_device_and_leaves_its_state(monkeypatch):
    touched = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    for name in ("get_rng_state", "set_rng_state", "manual_seed_all"):
        monkeypatch.setattr(torch.cuda, name, lambda *_, name=name: touched.append(name))
    network, tokenizer = tiny_model()
    state, draws = torch.get_rng_state(), []
    for _ in range(2):
        with seeded(network, 7):
            draws.append(torch.rand(1))
    model = TransformerModel((network, tokenizer), device="cpu")
    assert model.dropout_variance(TEXTS[:1], 4, 0.1, 0) > 0
    assert (touched, draws[0]) == ([], draws[1])
    assert torch.equal(torch.get_rng_state(), state)


def test_a_card_that_this_machine_lacks(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.warns(UserWarning, match="not available here"):
        assert pick_device("cuda:3", fall_back=True) == torch.device("cuda")
    with pytest.raises(ValueError, match="not available"):
        pick_device("cuda:3")


@pytest.mark.parametrize("family", ["gpt2", "llama", "t5", "bart"])
def test_texts_of_any_length_share_a_batch_and_keep_their_logits(family):
    network, tokenizer = tiny_model(family)
    model, sizes = as_model((network, tokenizer)), []
    model._classifier.network.register_forward_hook(lambda *call: sizes.append(len(call[2].logits)))
    np.testing.assert_allclose(
        model.predict_logits(UNEVEN), reference(network, tokenizer, UNEVEN), atol=1e-3
    )
    assert max(sizes) >= 7


def test_a_decoders_features_are_its_last_tokens():
    network, tokenizer = tiny_model("llama")
    outputs = [
        plain_forward(network, tokenizer, text, output_hidden_states=True) for text in UNEVEN
    ]
    expected = [output.hidden_states[-1][0, -1].tolist() for output in outputs]
    np.testing.assert_allclose(
        as_model((network, tokenizer)).features(UNEVEN, "last_layer"), expected, atol=1e-4
    )


def test_addmu_without_dropout_uses_the_data_term_alone():
    with pytest.warns(UserWarning, match="no dropout"):
        detector = ADDMUDetector(tiny_model("llama"), n_copies=4).fit(TEXTS)
    assert len(detector.clean_uncertainties_) == 1


def test_the_batch_grows_again_after_memory_ran_out():
    batcher, sizes, room = Batcher(torch.device("cpu"), 0), [], [8]

    def forward(inputs, batch):
        if len(batch) > room[0]:
            raise torch.OutOfMemoryError
        sizes.append(len(batch))
        return inputs["input_ids"]

    rows = Encoded.of(input_ids=[[1] * 10] * 64)
    batcher.run(rows, forward)
    assert max(sizes) == 8
    room[0] = 64
    for _ in range(3):
        batcher.run(rows, forward)
    assert sizes[-1] == 64


def test_language_models_follow_the_target(monkeypatch):
    monkeypatch.setattr(language, "_load_once", lambda kind, name, revision, device: (None, device))

    def device_beside(model):
        return language.beside(as_model(model), lambda _: language.cache_of("any", None))(None)

    assert device_beside(TransformerModel(device="cuda:1")) == "cuda:1"
    monkeypatch.setenv("SKADVTEXT_DEVICE", "cpu")
    assert device_beside(len) == "cpu"


def test_a_named_model_can_be_freed_and_loads_again(tmp_path):
    model = TransformerModel(saved(tmp_path, *tiny_model()))
    network = weakref.ref(model._classifier.network)
    release_models()
    gc.collect()
    assert network() is None
    assert len(model.predict(TEXTS)) == len(TEXTS)


def test_an_offloaded_model_runs_as_it_is_and_travels_whole(tmp_path):
    accelerate = pytest.importorskip("accelerate")
    network, tokenizer = tiny_model()
    expected = reference(network, tokenizer, UNEVEN)
    places = {"bert": "disk", "dropout": "cpu", "classifier": "cpu"}
    network = accelerate.dispatch_model(network, places, main_device="cpu", offload_dir=tmp_path)
    assert network.device.type == "meta"
    np.testing.assert_allclose(
        as_model((network, tokenizer)).predict_logits(UNEVEN), expected, atol=1e-4
    )

    sent = pickle.dumps(MSPDetector((network, tokenizer)).fit(TEXTS))
    assert network.device.type == "meta"
    shutil.rmtree(tmp_path)  # a worker has neither the folder nor the devices
    model = pickle.loads(sent).model_
    assert not any(hasattr(layer, "_hf_hook") for layer in model.model.modules())
    np.testing.assert_allclose(model.predict_logits(UNEVEN), expected, atol=1e-4)


@pytest.mark.parametrize("onednn", {False, torch.backends.mkldnn.is_available()})
def test_the_callers_autocast_changes_no_logit_and_stays_on(monkeypatch, onednn):
    monkeypatch.setattr(matmul, "onednn_is_faster", lambda: onednn)
    network, tokenizer = tiny_model()
    model, plain = (TransformerModel((network, tokenizer), device="cpu") for _ in range(2))
    with torch.autocast("cpu", torch.bfloat16):
        logits, variance = model.predict_logits(TEXTS), model.dropout_variance(TEXTS, 3, 0.1, 0)
        assert torch.is_autocast_enabled("cpu")
    np.testing.assert_allclose(logits, reference(network, tokenizer, TEXTS), atol=1e-5)
    np.testing.assert_array_equal(variance, plain.dropout_variance(TEXTS, 3, 0.1, 0))


@pytest.mark.parametrize("precision", ["high", "medium"])
def test_the_callers_matmul_precision_and_cudnn_are_off_for_a_pass_and_then_as_they_were(precision):
    def settings():
        return torch.get_float32_matmul_precision(), torch.backends.cuda.cudnn_sdp_enabled()

    model, inside = as_model(tiny_model()), set()
    model._classifier.network.register_forward_hook(lambda *_: inside.add(settings()))
    torch.set_float32_matmul_precision(precision)
    try:
        model.predict_logits(TEXTS)
        assert (inside, settings()) == ({("highest", False)}, (precision, True))
    finally:
        torch.set_float32_matmul_precision("highest")


@pytest.mark.skipif(not hasattr(torch.backends, "fp32_precision"), reason="it needs torch 2.9")
def test_a_back_ends_own_precision_is_off_for_a_pass_too():
    model, inside, backend = as_model(tiny_model()), set(), torch.backends.cuda.matmul
    model._classifier.network.register_forward_hook(lambda *_: inside.add(backend.fp32_precision))
    earlier, backend.fp32_precision = backend.fp32_precision, "tf32"
    try:
        model.predict_logits(TEXTS)
        assert (inside, backend.fp32_precision) == ({"ieee"}, "tf32")
    finally:
        backend.fp32_precision = earlier


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
def test_a_dynamically_quantised_network_scores_each_text_as_if_alone():
    network, tokenizer = tiny_model()
    network = torch.ao.quantization.quantize_dynamic(network.eval(), {torch.nn.Linear})
    logits = TransformerModel((network, tokenizer), device="cpu").predict_logits(TEXTS)
    np.testing.assert_allclose(logits, reference(network, tokenizer, TEXTS), atol=1e-6)


def test_a_call_copies_back_once_however_many_batches_it_has(monkeypatch):
    model, passes, copies, cpu = as_model(tiny_model()), [], [], torch.Tensor.cpu
    model._classifier.network.register_forward_hook(lambda *_: passes.append(1))
    model._classifier.batcher.budget = model._classifier.batcher._full_budget = 40
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: copies.append(1) or cpu(tensor))
    model.predict_logits(TEXTS)
    assert (len(passes), len(copies)) == (10, 1)


@pytest.mark.parametrize("method", ["predict", "decision_function", "suggest", "correct"])
def test_where_a_pass_is_free_a_lone_text_takes_one_round_and_gets_the_same_answer(
    method, monkeypatch
):
    def run():
        detector, calls = CheckHardDetector(tiny_model(), lambda_adv=0.38).fit(["a"]), []
        batcher = detector.model_.core._classifier.batcher
        batcher.run = lambda *given: calls.append(1) or Batcher.run(batcher, *given)
        return list(getattr(detector, method)(TEXTS[:1])), len(calls)

    monkeypatch.setattr(TransformerModel, "round_size", RoundSize())
    expected, _ = run()
    monkeypatch.setattr(TransformerModel, "round_size", ON_A_GPU)
    assert run() == (expected, 1)


def test_workers_get_the_model_as_one_array_that_joblib_shares():
    shipped = _Shipped(as_model(tiny_model()).labels)
    (_, first), (_, second) = (shipped.__reduce__()[1] for _ in range(2))
    assert first is second
    assert first.nbytes > 10_000


@needs_gpu
def test_a_gpu_gives_the_cpus_answers():
    scores = [
        TamperDetector(TransformerModel(tiny_model(), device=device), language_model=None)
        .fit(TEXTS)
        .adversarial_score(TEXTS)
        for device in ("cpu", "cuda")
    ]
    np.testing.assert_allclose(*scores, atol=1e-2)


@needs_gpu
def test_a_pickle_holds_no_tensor_of_the_gpu():
    devices = set()

    class Watcher(pickle.Pickler):
        def persistent_id(self, value):
            if isinstance(value, torch.Tensor):
                devices.add(value.device.type)

    network, tokenizer = tiny_model()
    Watcher(io.BytesIO()).dump(MSPDetector((network.cuda(), tokenizer)).fit(TEXTS))
    assert devices == {"cpu"}


def test_a_model_that_was_trained_in_mixed_precision_runs_in_float32_and_pickles():
    accelerate = pytest.importorskip("accelerate")
    network, tokenizer = tiny_model()
    expected = reference(network, tokenizer, UNEVEN)
    try:
        trained = accelerate.Accelerator(cpu=True, mixed_precision="bf16").prepare(network)
    finally:
        accelerate.state.AcceleratorState._reset_state(reset_partial_state=True)
    detector = MSPDetector((trained, tokenizer)).fit(TEXTS)
    for one in (detector, pickle.loads(pickle.dumps(detector))):
        np.testing.assert_allclose(one.model_.predict_logits(UNEVEN), expected, atol=1e-5)
    assert "_original_forward" in vars(trained)


def test_a_batch_that_is_too_large_for_mps_is_run_in_halves():
    def forward(inputs, _):
        if len(inputs["input_ids"]) > 2:
            raise RuntimeError("Invalid buffer size: 18.00 GB")
        return inputs["input_ids"]

    rows = Batcher(torch.device("cpu"), 0).run(
        Encoded.of(input_ids=[[n] for n in range(8)]), forward
    )
    assert np.ravel(rows).tolist() == list(range(8))
