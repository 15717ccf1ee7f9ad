"""Tell the host's work from a network's, on any machine."""

import time
import warnings

import torch
import transformers

from skadvtext import TamperDetector

DEFAULT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


class Meter:
    """While it is entered, it counts what every network of transformers takes and does."""

    def __init__(self):
        self.seconds_inside = self.operations = self._depth = 0
        self._weights = {}

    def __enter__(self):
        def call(network, *arguments, **inputs):
            start = time.process_time()
            self._depth += 1
            try:
                return torch.nn.Module.__call__(network, *arguments, **inputs)
            finally:
                self._depth -= 1
                if not self._depth:
                    self.operations += 2 * self._n_weights(network) * inputs["input_ids"].numel()
                    self.seconds_inside += time.process_time() - start

        transformers.PreTrainedModel.__call__ = call
        self._start = time.process_time(), time.perf_counter()
        return self

    def __exit__(self, *_):
        self.host_seconds = time.process_time() - self._start[0] - self.seconds_inside
        self.seconds = time.perf_counter() - self._start[1]
        del transformers.PreTrainedModel.__call__

    def _n_weights(self, network):
        """Count those that multiply each token. Embeddings are only looked up."""
        if (kind := type(network)) not in self._weights:
            layers = (one for one in network.modules() if not isinstance(one, torch.nn.Embedding))
            own = (weight for layer in layers for weight in layer.parameters(recurse=False))
            self._weights[kind] = sum(weight.numel() for weight in own)
        return self._weights[kind]


def tiny_target(tokenizer=DEFAULT_MODEL):
    """Return a network of one small layer, which stands in for a fast GPU, and its tokenizer."""
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer)
    config = transformers.DistilBertConfig(
        vocab_size=len(tokenizer),
        dim=16,
        n_layers=1,
        n_heads=1,
        hidden_dim=16,
        initializer_range=0.5,
    )
    return transformers.DistilBertForSequenceClassification(config).eval(), tokenizer


def operations_a_second(size=8192, repeats=50):
    """Return the arithmetic limit of the CUDA card: its rate on large products in float16."""
    matrix = torch.randn(size, size, device="cuda", dtype=torch.float16)
    for _ in range(2):  # the first run warms the card
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(repeats):
            matrix @ matrix
        torch.cuda.synchronize()
    return 2 * size**3 * repeats / (time.perf_counter() - start)


def seconds_outside_the_network(X, y, texts):
    """Return TamperDetector's own time for each text."""
    warnings.simplefilter("ignore")
    detector = TamperDetector(tiny_target(), language_model=None).fit(X, y)
    with Meter() as meter:
        detector.predict(texts)
    return meter.host_seconds / len(texts)
