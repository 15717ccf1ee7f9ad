"""CheckHARD's queries and speed on the reference rows, against a plain loop in the same run.

Run it on an idle machine. Every timing starts from a cold cache, with the weights loaded.
"""

import time

import numpy as np
import torch
from common import parse, parser, percent, queries_per_text, reference_rows, report
from sklearn.metrics import roc_auc_score
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from skadvtext import CheckHardDetector
from skadvtext.models import as_model
from skadvtext.perturb import get_perturbation
from skadvtext.text import EditedText

LAMBDA_ADV = 0.38


class PlainLoop:
    """The baseline: one padded float32 batch per word, and every variant asked."""

    def __init__(self, name):
        self.network = AutoModelForSequenceClassification.from_pretrained(name).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.n_queries = 0

    @torch.inference_mode()
    def labels(self, texts):
        self.n_queries += len(texts)
        inputs = self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        return self.network(**inputs).logits.argmax(1).numpy()

    def score(self, text):
        pwws, [label] = get_perturbation("pwws"), self.labels([text])
        words = pwws._words(text, (0, len(text)))
        rates = [
            np.mean(self.labels([EditedText(text, {word: new}).text for new in options]) != label)
            for word, options in zip(words, pwws._options(text, words, 0), strict=True)
            if options
        ]
        return max(rates, default=0.0)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, help="use only this many of the reference rows")
    arguments = parse(arguments)
    test, model = reference_rows(arguments.data).subset(slice(arguments.rows)), as_model(None)
    detector = CheckHardDetector(model, lambda_adv=LAMBDA_ADV).fit(["Warm up."])
    detector.predict(["Load the weights and the table."])

    plain, start = PlainLoop(model.model), time.perf_counter()
    scores = np.array([plain.score(text) for text in test.X])
    baseline = time.perf_counter() - start

    def row(name, queries, seconds, same):
        return {
            "Method": name,
            "Texts": len(test),
            "Queries a text": round(queries, 1),
            "Seconds a text": round(seconds / len(test), 3),
            "Speed-up": round(baseline / seconds, 2),
            "Same answers %": percent(np.mean(same)),
        }

    rows = [row("plain loop", plain.n_queries / len(test), baseline, True)]
    expected = {"predict": scores > LAMBDA_ADV, "decision_function": scores - LAMBDA_ADV}
    for name, answers in expected.items():
        start = time.perf_counter()
        result, queries = queries_per_text(model, getattr(detector, name), test.X)
        rows.append(row(name, queries, time.perf_counter() - start, result == answers))
    print(f"AUROC of the plain loop: {percent(roc_auc_score(test.y, scores))}")
    report("speed", rows)


if __name__ == "__main__":
    main()
