import json
import sys

import pandas as pd

from tests.tiny import saved, tiny_encoder
from tests.toys import MANY_TEXTS, lexicon_labels


def test_the_full_size_switch_runs_from_training_to_its_table(tmp_path, monkeypatch):
    from benchmarks.common import harness, networks, targets
    from benchmarks.papers import experiments

    for data, split, texts in (
        ("sst2", "train", MANY_TEXTS[:640]),
        ("sst2", "dev", MANY_TEXTS[640:660]),
        ("sst2", "test", MANY_TEXTS[660:690]),
    ):
        (folder := tmp_path / "corpora" / data).mkdir(parents=True, exist_ok=True)
        frame = pd.DataFrame({"text": texts, "label": lexicon_labels(texts)})
        frame.to_csv(folder / f"{split}.tsv.gz", sep="\t", index=False)
    encoder = saved(tmp_path / "encoder", *tiny_encoder())
    monkeypatch.setattr(targets, "FULL_SIZE", dict.fromkeys(("bert", "roberta"), (encoder, 1e-2)))
    monkeypatch.setattr(targets, "BATCHES", {"sst2": (16, 32)})
    monkeypatch.setattr(networks, "PRETRAINED", encoder)
    monkeypatch.setattr(networks, "WIDTH", 32)
    monkeypatch.setattr(harness, "RESULTS", tmp_path)
    monkeypatch.setattr(harness, "provenance", lambda arguments: {})
    monkeypatch.setenv("SKADVTEXT_DATA", str(tmp_path))
    cells = "sst2 (cnn deepwordbug|roberta pwws)"
    options = ["--cache", str(tmp_path / "cache"), "--full-size", "--cells", cells]
    monkeypatch.setattr(sys, "argv", ["experiments", str(tmp_path), *options])
    experiments.main()
    rows = json.loads((tmp_path / "full_size.json").read_text())["rows"]
    assert [row["Originals: fit, test"] for row in rows] == ["20, 30"] * 2
    assert all(row["F1"] > 50 for row in rows)
    assert {path.name for path in (tmp_path / "cache").glob("*full*")} == {
        "bert-sst2-full",
        "roberta-sst2-full",
    }
