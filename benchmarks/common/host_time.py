"""Time TamperDetector's own work beside a transformer."""

import time
import warnings

import torch
import transformers

from skadvtext import TamperDetector

TOKENIZER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def seconds_outside_the_network(X, y, texts):
    """A network of one small layer stands in for a fast GPU. Its own time is not counted."""
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    config = transformers.DistilBertConfig(dim=16, n_layers=1, n_heads=1, hidden_dim=16)
    config.initializer_range = 0.5
    network, inside = transformers.DistilBertForSequenceClassification(config), []
    network.register_forward_pre_hook(lambda *_: inside.append(-time.process_time()))
    network.register_forward_hook(lambda *_: inside.append(time.process_time()))
    model = network, transformers.AutoTokenizer.from_pretrained(TOKENIZER)
    detector = TamperDetector(model, language_model=None).fit(X, y)
    inside.clear()
    start = time.process_time()
    detector.predict(texts)
    return (time.process_time() - start - sum(inside)) / len(texts)
