"""Scans that stay open, that are damaged halfway, or that meet another."""

import csv
import io
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import joblib
import pytest

from skadvtext.io._journal import only_scan
from skadvtext.models import CallableModel
from tests import toys
from tests.toys import ROOT, TEXTS, lexicon_logits, spam_filter

SCAN = "scan texts.csv -d d.skadv -m tests.toys:MODEL"
STREAM = SCAN.replace("texts.csv", "- --stream")
FILTER, HAM, _ = spam_filter()


def streamed(run, monkeypatch, data, options=""):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    status, out, _ = run(f"{STREAM} {options}")
    assert status == 0
    return list(map(json.loads, out.splitlines()))


@pytest.fixture
def week(run):
    joblib.dump(FILTER, "filter.joblib")
    notices = [f"Your order {n} has left us, and is on its way home." for n in range(60)]
    Path("week.txt").write_text("\n".join(HAM + notices[:30]))
    Path("new.txt").write_text("\n".join(notices[30:]))
    fit = "fit week.txt -m filter.joblib --protect spam -o g.skadv --monitor-file m.skadv"
    assert run(fit)[0] == 0


def test_each_line_is_answered_before_the_next_is_sent(week):
    command = [sys.executable, "-m", "skadvtext", "scan", "-", "--stream", "-d", "g.skadv"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    variables = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": ""}
    with subprocess.Popen([*command, "-m", "filter.joblib"], env=variables, **pipes) as scan:
        for line, action in ((HAM[0], "pass"), ("cl41m a fr33 p r i z e", "block")):
            scan.stdin.write(f"{line}\n".encode())
            scan.stdin.flush()
            assert json.loads(scan.stdout.readline())["action"] == action
    assert scan.returncode == 0


def test_a_fitted_monitor_knows_the_routine(run, week):
    def n_marked(option):
        out = run(f"scan new.txt -d g.skadv -m filter.joblib {option}")[1]
        return sum(json.loads(line)["probing"] for line in out.splitlines())

    assert n_marked("--monitor") > 20
    assert n_marked("--monitor-file m.skadv") == n_marked("--monitor-file m.skadv --stream") == 0


def test_a_stream_has_the_rows_of_a_scan(run, monkeypatch):
    expected = list(map(json.loads, run(SCAN)[1].splitlines()))
    data = Path("texts.csv").read_bytes().replace(b"\n", b"\r\n")
    title, *rows = streamed(run, monkeypatch, b"Last week\n" + data, "--format csv")
    assert ("No header" in title["problem"], rows) == (True, expected)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": ', "not JSON"),
        (b"", "not JSON"),
        (b"[1]", "no JSON object"),
        (b'{"id": 1}', "no 'text'"),
        (b'{"text": [1]}', "no string"),
        (b'{"text": "\xff"}', "not valid UTF-8"),
        (b'{"text": "fail"}', "The target failed with RuntimeError"),
        (b"a" * 10_000_001, "over the limit"),
    ],
    ids=range(8),
)
def test_a_bad_line_costs_only_itself_and_never_passes(run, monkeypatch, line, cause):
    def failing(texts):
        if "fail" in texts:
            raise RuntimeError
        return lexicon_logits(texts)

    monkeypatch.setattr(toys, "MODEL", CallableModel(failing, output="logits"))
    good = b'{"id": 7, "Message": "a good film"}'
    first, bad, last = streamed(run, monkeypatch, b"\n".join([good, line, good]))
    assert (first, first["id"], first["label"]) == (last, 7, 1)
    assert (bad["line"], bad["action"], cause in bad["problem"]) == (2, "review", True)


@pytest.fixture
def journal(run, monkeypatch):
    """Interrupt a scan after 16 rows."""

    def interrupted(texts):
        if TEXTS[20] in texts:
            raise KeyboardInterrupt
        return lexicon_logits(texts)

    with monkeypatch.context() as patch:
        patch.setattr(toys, "MODEL", CallableModel(interrupted, output="logits"))
        assert run(f"{SCAN} -o out.jsonl")[0] == 130
    return Path("out.jsonl.partial")


@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: lines[:5] + lines[6:],
        lambda lines: lines[:5] + lines[4:],
        lambda lines: [*lines[:5], b"\0" * 40 + b"\n", *lines[6:]],
        lambda lines: [*lines[:5], lines[5].replace(b"false", b"true"), *lines[6:]],
    ],
)
def test_a_damaged_journal_is_noticed_and_the_rows_are_right(run, journal, damage):
    assert stat.S_IMODE(journal.stat().st_mode) == 0o600 or os.name == "nt"
    journal.write_bytes(b"".join(damage(journal.read_bytes().splitlines(keepends=True))))
    status, _, said = run(f"{SCAN} -o out.jsonl --resume")
    assert (status, "out.jsonl.partial is damaged after row 4" in said) == (0, True)
    assert Path("out.jsonl").read_text() == run(SCAN)[1]
    assert [path.name for path in Path().glob("out*")] == ["out.jsonl"]


def test_a_second_scan_to_one_output_is_refused(run, journal):
    before = journal.read_bytes()
    with only_scan("out.jsonl"):
        status, _, said = run(f"{SCAN} -o out.jsonl")
    assert (status, "Another scan is writing out.jsonl" in said) == (1, True)
    assert journal.read_bytes() == before


def test_a_zeroed_journal_is_named(run, journal):
    journal.write_bytes(bytes(journal.stat().st_size))
    assert "out.jsonl.partial is damaged" in run(f"{SCAN} -o out.jsonl --resume")[2]


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.95])
@pytest.mark.parametrize("compress", [0, 3])
def test_a_cut_model_is_named(run, kept, compress):
    joblib.dump(FILTER, path := Path("filter.joblib"), compress=compress)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    status, _, said = run("fit texts.csv -m filter.joblib -o g.skadv")
    assert (status, "filter.joblib" in said) == (1, True)


def test_a_file_that_grows_too_large_is_named(week):
    resource = pytest.importorskip("resource")
    scan = subprocess.run(
        [
            sys.executable,
            "-m",
            "skadvtext",
            *["scan", "week.txt", "-d", "g.skadv", "-m", "filter.joblib", "-o", "out.csv"],
        ],
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert "File too large: out.csv.partial" in scan.stderr


@pytest.mark.parametrize("first", [b"# exported today", b"// today", b"#today", b"Last week"])
def test_json_after_a_comment_is_never_read_as_plain_text(run, monkeypatch, first):
    top, row = streamed(run, monkeypatch, first + b'\n{"id": 7, "text": "a good film"}')
    if b" " in first[:3]:
        assert ("may be a comment" in top["problem"], row["id"]) == (True, 7)
    else:
        assert (top["text"], "--format" in row["problem"]) == (first.decode(), True)


def test_a_stream_takes_a_long_cell_and_any_name(run, monkeypatch):
    long, limit = "x" * 140_000, csv.field_size_limit(131_072)
    assert streamed(run, monkeypatch, f"text\n{long}".encode(), "--format csv")[0]["text"] == long
    csv.field_size_limit(limit)
    Path("x.log").write_text("a good film\n")
    assert json.loads(run(STREAM.replace(" - ", " x.log "))[1])["label"] == 1
