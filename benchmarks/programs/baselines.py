"""The detectors of 2023 on the reference rows, and Mahalanobis with a corpus."""

from sklearn.metrics import roc_auc_score

from benchmarks.common.data import corpus, reference_rows
from benchmarks.common.harness import percent, queries_per_text, recorded, run_tables
from benchmarks.programs.field import aurocs
from benchmarks.programs.tuned import news_attacks, sentences
from skadvtext import MahalanobisDetector, MLMDDetector, MSPDetector, VoteTransDetector
from skadvtext.models import as_model

N_CORPUS, N_FIT = 2000, 100


def newer(arguments):
    model = recorded(arguments)
    sets = {name: reference_rows(arguments.data, name.lower()) for name in ("PWWS", "DeepWordBug")}
    for name, kind in (
        ("MSP", MSPDetector),
        ("VoteTRANS", VoteTransDetector),
        ("MLMD", MLMDDetector),
    ):
        detector = kind(model, threshold=0.0).fit(sets["PWWS"].X[:2])
        _, queries = queries_per_text(model, detector.adversarial_score, sets["PWWS"].X)
        yield {"Detector": name, **aurocs(detector, sets), "Queries per text": round(queries, 1)}


def with_a_corpus(arguments):
    news, attacks = news_attacks(arguments)
    articles = corpus(arguments.data, "ag_news", "train").text.sample(4000, random_state=0)
    for task, model, texts, test in (
        ("SST-2", as_model(None), sentences(arguments.data), reference_rows(arguments.data)),
        ("AG News", news, articles.tolist(), attacks["pwws"]),
    ):
        own = texts[:N_CORPUS]
        detectors = {
            "MSP": MSPDetector(model),
            "No corpus": MahalanobisDetector(model),
            "With a corpus": MahalanobisDetector(model, corpus=own),
            'And features="head"': MahalanobisDetector(model, corpus=own, features="head"),
        }
        yield {"Task": task} | {
            name: percent(roc_auc_score(test.y, one.fit(texts[-N_FIT:]).adversarial_score(test.X)))
            for name, one in detectors.items()
        }


if __name__ == "__main__":
    run_tables(__doc__, newer_baselines=newer, mahalanobis_corpus=with_a_corpus)
