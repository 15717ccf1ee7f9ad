import io
import json
import subprocess
import sys
import tracemalloc

import joblib
import pandas as pd
import pytest

from skadvtext import MSPDetector, load, save
from skadvtext.cli._console import marked
from skadvtext.io import read_attack_log
from skadvtext.models import CallableModel
from tests import toys
from tests.toys import ROOT, TEXTS, Spy, lexicon_logits, tfidf_pipeline

MODEL = "--model tests.toys:MODEL"
SCAN = f"scan texts.csv --detector d.skadv {MODEL}"


def test_from_a_file_of_texts_to_a_report(run, tmp_path):
    joblib.dump(tfidf_pipeline(), "model.joblib")
    status, out, err = run("attack texts.csv --model model.joblib --output attacks.csv")
    assert (status, out) == (0, "")
    assert "Read texts.csv as CSV, column 'Text': 48 rows." in err
    attacks = read_attack_log("attacks.csv")
    assert run("fit attacks.csv --model model.joblib --method checkhard --output new.skadv")[0] == 0
    (tmp_path / "new.txt").write_text("\n".join(attacks.X))
    assert run("scan new.txt -d new.skadv -m model.joblib -o out.xlsx --report out.html")[0] == 0
    detector, found = load("new.skadv", model=tfidf_pipeline()), pd.read_excel("out.xlsx")
    assert found.score.to_numpy() == pytest.approx(detector.adversarial_score(attacks.X))
    assert found.adversarial.tolist() == detector.predict(attacks.X).tolist()
    assert (tmp_path / "out.html").read_text().count('class="flagged"') == found.adversarial.sum()
    status, out, _ = run("compare attacks.csv --model model.joblib --output all.csv")
    assert status == 0
    assert all(name in out for name in ("Tamper", "CheckHard", "Mahalanobis", "AUROC"))
    assert "tpr_at_1_fpr" in set(pd.read_csv("all.csv").metric)


def test_scan_keeps_the_inputs_columns_and_adds_its_own(run):
    status, out, err = run(SCAN)
    first, second, *rest = map(json.loads, out.splitlines())
    assert (status, len(rest)) == (0, len(TEXTS) - 2)
    assert first == {
        "id": "0",
        "Text": TEXTS[0],
        "input_label": "1",
        "score": 1.0,
        "adversarial": 1,
        "label": 1,
        "corrected_label": 0,
        "suspect_words": ["good"],
        "action": "review",
    }
    assert (second["adversarial"], second["corrected_label"], second["suspect_words"]) == (0, 0, [])
    assert "'label' is written as 'input_label'" in err


def test_standard_input_and_a_method_without_words(run, monkeypatch):
    save(MSPDetector(toys.MODEL, threshold=-1).fit(TEXTS), "msp.skadv")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"good, yet long\nso so\n")))
    rows = [json.loads(line) for line in run(f"scan - -d msp.skadv {MODEL} -o -")[1].splitlines()]
    assert [(row["text"], row["adversarial"]) for row in rows] == [
        ("good, yet long", 0),
        ("so so", 1),
    ]
    assert list(rows[0]) == ["text", "score", "adversarial", "label", "action"]


def test_fit_takes_clean_texts_or_an_adversarial_column(run, attacks):
    pd.DataFrame({"text": attacks.X, "adversarial": attacks.y}).to_parquet("mixed.parquet")
    for name, y in (("texts.csv", None), ("mixed.parquet", attacks.y)):
        assert run(f"fit {name} {MODEL} --method msp --output new.skadv")[0] == 0
        expected = MSPDetector(toys.MODEL).fit(TEXTS if y is None else attacks.X, y)
        assert load("new.skadv", model=toys.MODEL).threshold_ == expected.threshold_


def test_a_log_made_against_another_model_warns(run, tmp_path):
    rows = ["good,bad,1,0", "great,dull,1,0", "bad,good,0,1", "superb,lovely,1,0"]
    header = "original_text,perturbed_text,original_output,perturbed_output"
    (tmp_path / "log.csv").write_text("\n".join([header, *rows]))
    status, _, err = run(f"fit log.csv {MODEL} --method msp --output new.skadv")
    assert status == 0
    assert "Warning: Only 3 of 4 attacks (75%) fool this model" in err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"fit absent.csv {MODEL} -o x.skadv", "No such file or directory: absent.csv"),
        (f"fit texts.csv {MODEL} -o x.skadv --method magic", "Choose from: tamper, checkhard"),
        (f"fit texts.csv {MODEL} -o x.skadv --method msp --max-queries 5", "doesn't apply"),
        (f"fit texts.csv {MODEL} -o nowhere/x.skadv", "folder doesn't exist"),
        ("fit texts.csv --model absent.joblib -o x.skadv", "No such file or directory"),
        ("fit texts.csv --model tests.toys:ABSENT -o x.skadv", "defines no 'ABSENT'"),
        ("fit texts.csv", "Missing option '--output'"),
        (f"attack texts.csv {MODEL} -o a.csv --attack magic", "Choose from: pwws"),
        (f"attack texts.csv {MODEL} -o texts.csv", "would replace"),
        (f"{SCAN} --text-column body", "no column 'body'"),
        (f"{SCAN} -o out.doc", "Can't tell the format"),
        (f"{SCAN} -o out.csv --report d.skadv", "would replace"),
        (f"{SCAN} --resume", "needs an --output file"),
        ("scan texts.csv --detector d.skadv", "--model"),
        ("scan texts.csv --detector texts.csv", "not a file that skadvtext.save wrote"),
        (f"compare texts.csv {MODEL}", "not an attack log"),
        ("sacn", "No such command"),
    ],
)
def test_a_mistake_is_one_line_and_changes_no_file(run, tmp_path, command, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = run(command)
    assert status in (1, 2)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_interrupted_scan_harms_nothing_and_resumes(run, tmp_path, monkeypatch):
    def interrupted(texts):
        if TEXTS[20] in texts:
            raise KeyboardInterrupt
        return lexicon_logits(texts)

    complete, output = run(SCAN)[1], tmp_path / "out.jsonl"
    output.write_text("earlier")
    monkeypatch.setattr(toys, "MODEL", CallableModel(interrupted, output="logits"))
    status, _, err = run(f"{SCAN} -o out.jsonl")
    assert (status, output.read_text()) == (130, "earlier")
    assert "--resume" in err
    with open("out.jsonl.partial", "a") as journal:
        journal.write("[0.5, fal")

    (tmp_path / "other.csv").write_text("text\nanother")
    assert (
        "other texts" in run(f"{SCAN} -o out.jsonl --resume".replace("texts.csv", "other.csv"))[2]
    )
    monkeypatch.setattr(toys, "MODEL", CallableModel(spy := Spy(lexicon_logits), output="logits"))
    assert run(f"{SCAN} -o out.jsonl --resume --report out.html")[0] == 0
    assert output.read_text() == complete
    assert set(spy.texts) & set(TEXTS) == set(TEXTS[16:])
    assert f"<b>{len(TEXTS)}</b>" in (tmp_path / "out.html").read_text()
    assert not (tmp_path / "out.jsonl.partial").exists()


def test_scan_holds_a_bounded_number_of_rows(run, tmp_path):
    def peak(n_rows):
        (tmp_path / "big.txt").write_text(("!" * 2000 + "\n") * n_rows)
        tracemalloc.start()
        assert run(f"scan big.txt -d d.skadv {MODEL} -o out.csv -q")[0] == 0
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak(1)  # what is imported on first use is no row
    assert peak(20_000) < 1.2 * peak(2000)


def test_control_codes_are_shown_not_sent():
    assert marked("a\x1b[2J \u202eb", [(0, 1)]).plain == "[[a]]\\x1b[2J \\u202eb"


@pytest.mark.parametrize(
    "command", ["", "demo", "attack", "audit", "fit", "recalibrate", "repair", "scan", "compare"]
)
def test_help_shows_an_example_without_loading_the_library(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "skadvtext", *command.split(), "--help"]
    done = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True, check=True)
    assert f"Example:\n    skadvtext {command}" in done.stdout
    assert " numpy" not in done.stderr


def test_the_demo(tmp_path):
    # In a process of its own, since transformers decides on its progress bars when it is imported.
    arguments = [sys.executable, "-m", "skadvtext", "demo"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True)
    out, err = done.stdout, done.stderr
    assert all(name in out for name in ("CheckHard", "MSP", "Doctor", "Mahalanobis"))
    assert out.count("[[") >= out.count("restored to") >= 6
    assert "read as  claim a free prize" in out
    assert "%|" not in err
    assert "<mark>fr33</mark>" in (tmp_path / "skadvtext-demo.html").read_text()
