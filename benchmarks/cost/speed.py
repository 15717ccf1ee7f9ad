"""CheckHARD's queries and speed on the reference rows, against a plain loop in the same run.

Run it on an idle machine. Every timing starts from a cold cache, with the weights loaded.
"""

import time
from functools import partial

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.common.data import reference_rows
from benchmarks.common.harness import percent, queries_per_text, run_tables
from skadvtext import CheckHardDetector
from skadvtext.models import TransformerModel
from skadvtext.models._torch.devices import pick_device
from skadvtext.models._torch.matmul import onednn_is_faster, speed_up_linear_layers
from skadvtext.perturb import get_perturbation
from skadvtext.text import EditedText

LAMBDA_ADV = 0.38
OPTIONS = {"--every": {"type": int, "default": 1, "help": "time every nth reference row"}}


class PlainLoop:
    """The baseline: one padded float32 batch per word, and every variant asked."""

    def __init__(self, name, device):
        self.network = AutoModelForSequenceClassification.from_pretrained(name).to(device).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.n_queries = 0

    @torch.inference_mode()
    def labels(self, texts):
        self.n_queries += len(texts)
        inputs = self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        return self.network(**inputs.to(self.network.device)).logits.argmax(1).cpu().numpy()

    def score(self, text):
        pwws, [label] = get_perturbation("pwws"), self.labels([text])
        words = pwws.changeable_words(text, (0, len(text)))
        rates = [
            np.mean(self.labels([EditedText(text, {word: new}).text for new in options]) != label)
            for word, options in pwws.options(text, words, 0).items()
            if options
        ]
        return max(rates, default=0.0)

    def score_all(self, texts):
        self.n_queries = 0
        return np.array([self.score(text) for text in texts]), self.n_queries / len(texts)


def speed(arguments):
    test = reference_rows(arguments.data).subset(slice(None, None, arguments.every))
    model = TransformerModel(dtype="float32")
    detector = CheckHardDetector(model, lambda_adv=LAMBDA_ADV).fit(["Warm up."])
    detector.predict(["Load the weights and the table."])

    plain, rows = PlainLoop(model.model, pick_device(model.torch_device)), []

    def measure(name, run, expected=None):
        """Record a run that returns its answers and queries. The first is the baseline."""
        start = time.perf_counter()
        answers, queries = run()
        seconds = (time.perf_counter() - start) / len(test)
        rows.append(
            {
                "Method": name,
                "Texts": len(test),
                "Queries per text": round(queries, 1),
                "Seconds per text": round(seconds, 5),
                "Speed-up": round(rows[0]["Seconds per text"] / seconds, 2) if rows else 1.0,
                "Same answers %": None
                if expected is None
                else percent(np.mean(answers == expected)),
            }
        )
        return answers

    scores = measure("plain loop", partial(plain.score_all, test.X))
    # It shows how much of the gain other processors would get too.
    if onednn_is_faster() and plain.network.device.type == "cpu":
        speed_up_linear_layers(plain.network)
        measure("plain loop on oneDNN", partial(plain.score_all, test.X), scores)
    expected = {"predict": scores > LAMBDA_ADV, "decision_function": scores - LAMBDA_ADV}
    for name, answers in expected.items():
        measure(name, partial(queries_per_text, model, getattr(detector, name), test.X), answers)
    return rows


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, speed=speed)
