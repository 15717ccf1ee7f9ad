"""Detection on sentence pairs: PWWS edits the hypothesis of SICK's entailment pairs.

Detectors are fitted on attacks on 300 pairs of `dev`, and measured on those on 500 of `test`.
"""

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from benchmarks.common.data import read_tsv
from benchmarks.common.harness import percent, run_tables, saved
from benchmarks.common.networks import PRETRAINED
from benchmarks.common.targets import fine_tune
from skadvtext import CheckHardDetector, MSPDetector, TamperDetector, make_attack_set
from skadvtext.evaluation import compare
from skadvtext.models import as_model

COLUMNS = ["premise", "hypothesis"]
CLASSES = ["contradiction", "entailment", "neutral"]
ORIGINALS, EPOCHS = {"dev": 300, "test": 500}, 3


def sick(data, split):
    frame = read_tsv(data / "pairs" / f"sick_{split}.tsv.gz").sample(frac=1, random_state=0)
    return frame.assign(label=frame.label.map(CLASSES.index))


def differences(pairs):
    """Return the words that only one of the two has, and how many of each kind there are."""
    for premise, hypothesis in pairs.to_numpy():
        old, new = set(premise.lower().split()), set(hypothesis.lower().split())
        counts = [f"lost:{min(len(old - new), 6)}", f"added:{min(len(new - old), 6)}"]
        yield " ".join([*counts, *(f"-{w}" for w in old - new), *(f"+{w}" for w in new - old)])


def pipeline(arguments):
    train = sick(arguments.data, "train")
    steps = FunctionTransformer(differences), TfidfVectorizer(token_pattern=r"\S+", min_df=2)
    model = make_pipeline(*steps, LogisticRegression(C=10, max_iter=1000))
    return model.fit(train[COLUMNS], train.label)


def cross_encoder(arguments):
    path = arguments.cache / "minilm-sick"
    if not (path / "model.safetensors").exists():
        train = sick(arguments.data, "train").set_axis(["text", "text_pair", "label"], axis=1)
        rows = pd.concat([train[train.text.str.count(" ") >= 4]] * EPOCHS)
        fine_tune(rows, path, "float32", PRETRAINED, len(rows), 1e-4)
    return path


def pairs(arguments):
    for name, make in (("TF-IDF pipeline", pipeline), ("MiniLM cross-encoder", cross_encoder)):
        model, sets = as_model(make(arguments)), {}
        for split, size in ORIGINALS.items():
            rows = sick(arguments.data, split)[:size]
            sets[split] = saved(
                arguments.cache / f"sick-{make.__name__}-{split}.pickle",
                lambda model=model, rows=rows: make_attack_set(model, rows[COLUMNS], rows.label),
            )
        detectors = [kind(model) for kind in (MSPDetector, CheckHardDetector, TamperDetector)]
        results = compare(detectors, sets["test"], fit_on=sets["dev"], max_clean_loss=0.03)
        results = results.query("originals == 'all'").set_index(["detector", "metric"])
        for detector in results.index.unique("detector"):
            own = results.loc[detector]
            yield {
                "Target": name,
                "Its accuracy": percent(
                    (sets["test"].status[sets["test"].y == 0] != "skipped").mean()
                ),
                "Attacks": int(sets["test"].y.sum()),
                "Detector": detector,
                "AUROC": percent(own.value.auroc),
                "95% from": percent(own.low.auroc),
                "to": percent(own.high.auroc),
                "Queries": round(own.value.queries, 1),
            }


if __name__ == "__main__":
    run_tables(__doc__, pairs=pairs)
