"""Tiny transformers, built from configs with no download."""

import re
import string

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from tests.toys import TEXTS

POSITIONS = 34
_BERT = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "max_position_embeddings": POSITIONS,
}
CONFIGS = {
    "bert": _BERT,
    "roberta": _BERT,
    "albert": {**_BERT, "embedding_size": 8},
    "distilbert": {
        "dim": 16,
        "n_layers": 2,
        "n_heads": 2,
        "hidden_dim": 32,
        "max_position_embeddings": POSITIONS,
    },
    "xlnet": {"d_model": 16, "n_layer": 2, "n_head": 2, "d_head": 8, "d_inner": 32},
    "gpt2": {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_positions": POSITIONS},
    "llama": {**_BERT, "num_key_value_heads": 2},
    "t5": {
        "d_model": 16,
        "d_kv": 8,
        "d_ff": 32,
        "num_layers": 1,
        "num_heads": 2,
        "decoder_start_token_id": 1,
    },
    "bart": {
        "d_model": 16,
        **{f"{side}_layers": 1 for side in ("encoder", "decoder")},
        **{f"{side}_attention_heads": 2 for side in ("encoder", "decoder")},
        **{f"{side}_ffn_dim": 32 for side in ("encoder", "decoder")},
        "max_position_embeddings": POSITIONS,
    },
}


def tiny_tokenizer(family="bert", **options):
    words = sorted(set(re.findall(r"\w+", " ".join(TEXTS))))
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    pieces = dict.fromkeys(["<s>", "[PAD]", "</s>", "[UNK]", "[MASK]", *words, *letters])
    core = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(pieces)}))
    core.normalizer = normalizers.BertNormalizer()
    core.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    specials = {"unk_token": "[UNK]", "bos_token": "<s>", "eos_token": "</s>"}
    if family != "gpt2":  # which adds no token, and has none for padding
        core.post_processor = processors.TemplateProcessing(
            single="$A </s> <s>" if family == "xlnet" else "<s> $A </s>",
            pair="<s> $A </s> $B </s>",
            special_tokens=[("<s>", 0), ("</s>", 2)],
        )
        specials |= {"pad_token": "[PAD]", "cls_token": "<s>", "mask_token": "[MASK]"}
    else:  # transformers 4 would add token types, which GPT-2's own tokenizer never gives
        options["model_input_names"] = ["input_ids", "attention_mask"]
    side = "left" if family == "xlnet" else "right"
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, padding_side=side, **specials, **options
    )


def tiny_model(family="bert", head="AutoModelForSequenceClassification", **settings):
    """Return (network, tokenizer), with weights that are the same in every release of torch."""
    tokenizer = tiny_tokenizer(family)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        bos_token_id=0,
        eos_token_id=2,
        **CONFIGS[family],
        **settings,
    )
    network, rng = getattr(transformers, head).from_config(config), np.random.RandomState(0)
    for name, weight in sorted(network.named_parameters()):
        is_scale = re.search(r"(norm|ln_\w+)\w*\.weight", name, re.IGNORECASE)
        spread = 0.4 if weight.ndim > 1 else 0.02
        values = rng.normal(1 if is_scale else 0, spread, tuple(weight.shape))
        weight.data = torch.tensor(values, dtype=torch.float32)
    return network, tokenizer


def tiny_encoder():
    """Its layers start near the identity, so that its tokens stay apart as a trained one's do."""
    tokenizer = tiny_tokenizer()
    sizes = {**_BERT, "hidden_size": 48, "num_hidden_layers": 1}
    config = transformers.BertConfig(vocab_size=len(tokenizer), pad_token_id=1, **sizes)
    torch.manual_seed(0)
    return transformers.BertForMaskedLM(config), tokenizer


def saved(folder, network, tokenizer):
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def plain_forward(network, tokenizer, text, max_length=POSITIONS - 2, **options):
    """Run one text with nothing of this package, as the reference."""
    ids = tokenizer(text, truncation=True, max_length=max_length)["input_ids"]
    with torch.no_grad():
        return network.eval()(input_ids=torch.tensor([ids]), **options)
