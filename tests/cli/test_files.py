"""Files that were once misread, lost or too slow to refuse."""

import gzip
import io
import json
import random
import shutil
import sys
import tracemalloc
import zipfile
from pathlib import Path

import joblib
import pandas as pd
import pytest

from skadvtext.evaluation import Report
from skadvtext.io import read_attack_log
from skadvtext.models import CallableModel
from tests import toys
from tests.toys import LABELS, TEXTS, lexicon_logits, tfidf_pipeline

CASES = Path(__file__).parent / "cases"
MODEL = "--model tests.toys:MODEL"
WITH = f"-d d.skadv {MODEL}"


@pytest.fixture(autouse=True)
def _cases(tmp_path):
    shutil.copytree(CASES, tmp_path, dirs_exist_ok=True)


def scanned(run, arguments, column="text"):
    status, out, err = run(f"scan {arguments} {WITH}")
    assert status == 0, err
    return [json.loads(line)[column] for line in out.splitlines()]


def refusal(run, command):
    status, out, err = run(command)
    [error] = [line for line in err.splitlines() if not line.startswith(("Read ", "Warning: "))]
    assert (status, out) == (1, "")
    return error


@pytest.mark.parametrize("name", ["lines_with_a_comma.log", "first_line_like_a_header.log"])
def test_lines_are_not_taken_for_a_table(run, monkeypatch, name):
    lines = Path(name).read_text().splitlines()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(name).read_bytes())))
    assert scanned(run, name) == scanned(run, "-") == lines
    assert f"as one text a line: {len(lines)} rows" in run(f"scan {name} {WITH} -q")[2]


def test_a_header_is_not_found_in_the_data(run):
    assert "--text-column" in refusal(run, f"scan pandas_index.csv {WITH}")
    assert len(scanned(run, "pandas_index.csv --text-column feedback", "feedback")) == 3


def test_a_log_is_scanned_without_its_markup(run):
    texts = ["a warm and funny film", "a tepid and funny film", "dull from start to end"]
    assert scanned(run, "attack_log.txt") == texts
    run(f"attack texts.csv {MODEL} -o log.csv")
    log = read_attack_log("log.csv")
    assert scanned(run, "log.csv") == log.X.tolist()
    attacked = scanned(run, "log.csv --text-column perturbed_text", "perturbed_text")
    assert set(log.X[log.y == 1]) <= set(attacked)
    assert run(f"attack log.csv {MODEL} -o again.csv")[0] == 0
    assert read_attack_log("again.csv").X.tolist() == log.X.tolist()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"scan pair_task_log.txt {WITH}", "fitted on single texts"),
        (f"fit openattack_console.txt {MODEL} -o x.skadv", "OpenAttack"),
        (f"scan openattack_console.txt {WITH}", "OpenAttack"),
        (f"attack bad_label_cell.csv {MODEL} -o x.csv", "Line 4 has the label 'n/a'"),
        (f"fit empty_cells.csv {MODEL} -o x.skadv", "only empty cells"),
        (f"scan texts.csv {WITH} -o x.csv --report {'x' * 300}.html", "xxx.html"),
    ],
)
def test_a_file_is_refused_with_its_cause(run, command, message):
    Path("empty_cells.csv").write_text("id,text\n" + "1,\n" * 30)
    assert message in refusal(run, command)
    assert not [*Path().glob("x.*")]


def test_a_table_of_pairs_and_a_label_map(run):
    attacks = read_attack_log("own_pairs.csv")
    assert (attacks.y.tolist(), attacks.task_labels.tolist()) == ([0, 1] * 3, [1, 1, 0, 0, 1, 1])
    frame = pd.DataFrame({"Before": TEXTS[::2], "After": TEXTS[1::2], "label": "fine"})
    frame.to_csv("pairs.csv", index=False)
    columns = "--original-column before --perturbed-column after"
    fit = f"fit pairs.csv {MODEL} -o x.skadv --method msp {columns}"
    assert "--label-map fine=0" in refusal(run, fit)
    assert "24 clean and 24 attacked" in run(f"{fit} --label-map Fine=1")[2]
    frame.drop(columns="label").to_csv("pairs.csv", index=False)
    assert "24 clean and 24 attacked" in run(fit)[2]


def bomb(name):
    if name == "line.txt":
        return b"a" * 20_000_000
    if name == "quote.csv":
        return b'id,text\n1,"' + (b"a" * 999 + b"\n") * 20_000
    if name.endswith(".gz"):
        return gzip.compress((b"a\n" if name == "rows.gz" else b"aa") * 2**23) * 200
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "manifest.json", b"[" + b"[]," * (22_000_000 + 2_000_000 * ("xlsx" in name)) + b"[]]"
        )
        archive.writestr(
            "arrays/0", random.Random(0).randbytes(5_000_000 * (name == "large.skadv"))
        )
    return buffer.getvalue()


@pytest.mark.parametrize(
    "name",
    ["line.txt", "quote.csv", "rows.gz", "line.gz", "sheet.xlsx", "small.skadv", "large.skadv"],
)
def test_oversized_input_is_refused_at_its_limit(run, name):
    Path(name).write_bytes(bomb(name))
    command = (
        f"scan texts.csv -d {name} {MODEL}" if name.endswith("skadv") else f"scan {name} {WITH}"
    )
    tracemalloc.start()
    error, peak = refusal(run, command), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "limit" in error
    assert name in error
    assert peak < 200_000_000


@pytest.mark.parametrize(
    "command",
    [
        "scan line.txt -d d.skadv",
        "recalibrate line.txt -d d.skadv -o x.skadv",
        "fit line.txt -o x.skadv",
        "audit line.txt --protect 1",
        "attack line.txt -o x.csv",
        "compare line.txt",
        "scan texts.csv -d small.skadv",
        "audit texts.csv -d small.skadv",
    ],
)
def test_oversized_input_is_refused_before_the_model_loads(run, command):
    name = "line.txt" if "line.txt" in command else "small.skadv"
    Path(name).write_bytes(bomb(name))
    Path("heavy.py").write_text("raise MemoryError")
    error = refusal(run, f"{command} --model heavy.py:MODEL")
    assert "limit" in error
    assert name in error


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "csv", "jsonl"])
def test_odd_cells_are_written(run, suffix):
    rows = [{"text": "a", "extra": {}, "id": 10**19 + 1, "size": 2**60 + 1}] * 2048
    rows += [{"text": "b", "extra": {}, "id": 1, "size": 0.5}]
    Path("odd.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert run(f"scan odd.jsonl {WITH} -o out.{suffix}")[0] == 0
    assert scanned(run, f"out.{suffix}", "id")[0] in (10**19 + 1, str(10**19 + 1))


def test_a_cell_too_long_for_xlsx_is_refused_before_the_scan(run):
    Path("long.txt").write_text("fine\n" + "a" * 40_000)
    before = toys.MODEL.n_queries_
    assert "out.xlsx. Row 2" in refusal(run, f"scan long.txt {WITH} -o out.xlsx")
    assert toys.MODEL.n_queries_ == before


def test_a_report_that_fails_loses_no_work(run, monkeypatch):
    def full_disk(self, path):
        raise OSError(28, "No space left on device", path)

    command = f"scan texts.csv {WITH} -o out.csv --report out.html"
    with monkeypatch.context() as patch:
        patch.setattr(Report, "save", full_disk)
        assert "out.html. The finished rows are kept: add --resume" in refusal(run, command)
    monkeypatch.setattr(toys, "MODEL", toys.lexicon_model())
    toys.MODEL.function = spy = toys.Spy(toys.lexicon_logits)
    assert run(f"{command} --resume")[0] == 0
    assert [text.split()[0] for text in spy.texts] == ["Probe:"] * 4


def test_resume_knows_the_model_by_its_content(run, monkeypatch):
    def interrupt(self, path):
        raise KeyboardInterrupt

    joblib.dump(tfidf_pipeline(), "first.joblib")
    joblib.dump(tfidf_pipeline(LABELS[::-1]), "second.joblib")
    shutil.copy("first.joblib", "model.joblib")
    command = "scan texts.csv -d d.skadv -o out.csv --report out.html --resume -m"
    with monkeypatch.context() as patch:
        patch.setattr(Report, "save", interrupt)
        assert run(f"{command} model.joblib")[0] == 130
    shutil.copy("second.joblib", "model.joblib")
    assert "another detector or model" in refusal(run, f"{command} model.joblib")
    assert run(f"{command} ./first.joblib")[0] == 0


@pytest.mark.parametrize("error", [TimeoutError(), KeyError("probs"), RuntimeError("busy")])
def test_a_targets_failure_is_one_line(run, monkeypatch, error):
    def failing(texts):
        if TEXTS[20] in texts:
            raise error
        return lexicon_logits(texts)

    monkeypatch.setattr(toys, "MODEL", CallableModel(failing, output="logits"))
    said = f"The target failed with {type(error).__name__}"
    assert said in refusal(run, f"attack texts.csv {MODEL} -o log.csv")
    line = refusal(run, f"scan texts.csv {WITH} -o out.csv")
    assert said in line
    assert "--resume" in line


def test_a_direction_mark_is_escaped_in_json(run):
    Path("turned.txt").write_text("abc\u202edef", "utf-8")
    assert "\u202e" not in run(f"scan turned.txt {WITH}")[1]
    assert scanned(run, "turned.txt") == ["abc\u202edef"]


def test_progress_shows_on_a_terminal_alone(run, monkeypatch):
    assert "Scanning" not in run(f"scan texts.csv {WITH}")[2]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Scanning" in run(f"scan texts.csv {WITH}")[2]
