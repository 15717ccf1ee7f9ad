"""An adapter gives the logits that PEFT's own loader gives, or is refused."""

import shutil
from functools import partial

import numpy as np
import pytest
import torch
import transformers

from skadvtext.models import TransformerModel, as_model
from tests.tiny import POSITIONS, plain_forward, saved, tiny_model
from tests.toys import TEXTS

peft = pytest.importorskip("peft")

UNEVEN = [" ".join(TEXTS[0].split()[:n]) for n in range(1, 7)]
OLD, NEW = "a" * 40, "b" * 40
classifier = transformers.AutoModelForSequenceClassification.from_pretrained


def adapted(folder, network, config=None, **settings):
    torch.manual_seed(0)
    config = config or peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights=False, **settings)
    network = peft.get_peft_model(network, config)
    for weight in network.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.3)
    network.save_pretrained(folder)
    return str(folder)


def assert_as_peft(name, tokenizer, texts=UNEVEN, max_length=POSITIONS - 2, **settings):
    own = peft.AutoPeftModelForSequenceClassification.from_pretrained(name, **settings)
    expected = [plain_forward(own, tokenizer, text, max_length).logits[0] for text in texts]
    np.testing.assert_allclose(as_model(name).predict_logits(texts), expected, atol=1e-4)
    assert np.ptp(expected, axis=0).min() > 0.01


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Put a folder into an offline cache of the hub, as the newest commit of a name."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    def publish(name, commit, folder):
        repository = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        shutil.copytree(folder, repository / "snapshots" / commit)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / "main").write_text(commit)
        return name

    return publish


def test_the_bases_pinned_revision_is_used(tmp_path, publish):
    network, tokenizer = tiny_model()
    base = publish("tests/base", OLD, saved(tmp_path / "old", network, tokenizer))
    name = adapted(tmp_path / "lora", classifier(base), revision=OLD)
    assert_as_peft(name, tokenizer)
    before = as_model(name).predict_logits(UNEVEN)

    network.bert.pooler.dense.weight.data *= -1
    publish(base, NEW, saved(tmp_path / "new", network, tokenizer))
    afresh = shutil.copytree(name, tmp_path / "copy")
    np.testing.assert_allclose(as_model(afresh).predict_logits(UNEVEN), before, atol=1e-4)


def test_a_base_without_a_pooler_is_refused_unless_the_adapter_has_it(tmp_path):
    network, tokenizer = tiny_model(head="AutoModelForMaskedLM")
    base = saved(tmp_path / "base", network, tokenizer)
    with pytest.raises(ValueError, match="pooler.* would be random"):
        as_model(adapted(tmp_path / "a", classifier(base))).predict(UNEVEN)
    assert_as_peft(adapted(tmp_path / "b", classifier(base), modules_to_save=["pooler"]), tokenizer)


def test_an_added_pad_token(tmp_path):
    network, tokenizer = tiny_model("gpt2")
    network = classifier(saved(tmp_path / "base", network, tokenizer))
    tokenizer.add_special_tokens({"pad_token": "<pad>"})
    network.resize_token_embeddings(len(tokenizer))
    network.config.pad_token_id = tokenizer.pad_token_id
    name = adapted(tmp_path / "lora", network, fan_in_fan_out=True)
    tokenizer.save_pretrained(name)
    assert_as_peft(name, tokenizer)


def test_three_classes_by_hub_name(tmp_path, publish):
    network, tokenizer = tiny_model(head="AutoModel")
    base = publish("tests/encoder", OLD, saved(tmp_path / "base", network, tokenizer))
    name = publish("tests/three", NEW, adapted(tmp_path / "lora", classifier(base, num_labels=3)))
    assert_as_peft(name, tokenizer, num_labels=3)
    assert TransformerModel(name).commit() == NEW


def test_bart(tmp_path):
    network, tokenizer = tiny_model("bart")
    network = classifier(saved(tmp_path / "base", network, tokenizer))
    assert_as_peft(adapted(tmp_path / "lora", network, target_modules=["v_proj"]), tokenizer)


@pytest.mark.filterwarnings("ignore:.*were cut")
@pytest.mark.parametrize(
    "kind", [peft.PromptTuningConfig, partial(peft.PromptEncoderConfig, encoder_hidden_size=8)]
)
def test_virtual_tokens_take_their_part_of_a_full_window(tmp_path, kind):
    network, tokenizer = tiny_model()
    network = classifier(saved(tmp_path / "base", network, tokenizer))
    name = adapted(tmp_path / "prompt", network, kind(task_type="SEQ_CLS", num_virtual_tokens=6))
    assert_as_peft(name, tokenizer, [*UNEVEN, " ".join(TEXTS)], POSITIONS - 6)
