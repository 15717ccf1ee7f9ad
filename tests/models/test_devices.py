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

from skadvtext import ADDMUDetector, MSPDetector, TamperDetector
from skadvtext.models import TransformerModel, as_model, language, release_models
from skadvtext.models._asking.parallel import _Shipped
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


def test_the_onednn_path_under_autocast(monkeypatch):
    monkeypatch.setattr(matmul, "onednn_is_faster", torch.backends.mkldnn.is_available)
    network, tokenizer = tiny_model()
    with torch.autocast("cpu", torch.bfloat16):
        logits = TransformerModel((network, tokenizer), device="cpu").predict_logits(TEXTS)
    np.testing.assert_allclose(logits, reference(network, tokenizer, TEXTS), atol=0.3)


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
