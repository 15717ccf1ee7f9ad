"""Whether checked half precision gives CheckHARD float32's scores, and how much sooner."""

import time

import numpy as np

from benchmarks.common.data import corpus, reference_rows
from benchmarks.common.harness import percent, run_tables
from skadvtext import CheckHardDetector
from skadvtext.models import TransformerModel

OPTIONS = {"--every": {"type": int, "default": 1, "help": "take every nth reference row"}}
N_REVIEWS, BUDGET = 20, 50
#: A BERT of six narrow layers with one logit, which says if a passage answers a question.
RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def half_precision(arguments):
    sentences = reference_rows(arguments.data).X[:: arguments.every].tolist()
    reviews = corpus(arguments.data, "imdb", "test").text[:N_REVIEWS].tolist()
    pairs = [("is the film good", text) for text in sentences[::2]]
    jobs = {
        ("DistilBERT", "Reference rows"): (None, sentences, None),
        ("DistilBERT", f"IMDB, max_queries={BUDGET}"): (None, reviews, BUDGET),
        ("MiniLM", "Half of the reference rows, as pairs"): (RANKER, pairs, None),
    }
    for (target, name), (source, texts, budget) in jobs.items():
        scores, seconds = [], []
        for dtype in ("float32", "auto"):
            model = TransformerModel(source, dtype=dtype)
            detector = CheckHardDetector(model, lambda_adv=0.38, max_queries=budget).fit(texts[:8])
            check = model._classifier.check
            before, start = np.array([check.n_texts, check.n_asked_again]), time.process_time()
            scores.append(detector.decision_function(texts))
            seconds.append(time.process_time() - start)
        n_texts, n_again = [check.n_texts, check.n_asked_again] - before
        yield {
            "Target": target,
            "Texts": name,
            "Count": len(texts),
            "Equal scores": percent(np.mean(scores[0] == scores[1])),
            "Asked again": percent(n_again / max(n_texts, 1)),
            "Speed against float32": round(seconds[0] / seconds[1], 2),
        }


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, half_precision=half_precision)
