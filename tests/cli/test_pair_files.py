"""Sentence pairs on the command line."""

from pathlib import Path

import pandas as pd
import pytest

from skadvtext.io import read_attack_log
from tests import pair_toys
from tests.pair_toys import AGREES, PAIRS

COLUMNS = "--text-column premise --text-column hypothesis"
MODEL = "--model tests.pair_toys:MODEL"
ROWS = [(first.split("\n")[0], second) for first, second in PAIRS]


@pytest.fixture(autouse=True)
def _files(run, monkeypatch):
    monkeypatch.setattr(pair_toys, "MODEL", pair_toys.agreement_model(), raising=False)
    table = pd.DataFrame(ROWS, columns=["Premise", "Hypothesis"]).assign(label=AGREES)
    table[["label", "Hypothesis", "Premise"]].to_csv("pairs.csv", sep=";", index=False)


def test_attack_fit_scan_and_compare(run):
    attack = f"attack pairs.csv {COLUMNS} {MODEL} --attack leet --editable both -o log.csv"
    assert run(attack)[0] == 0
    log = read_attack_log("log.csv")
    assert (log.fields, set(log.X[log.y == 0])) == (("premise", "hypothesis"), set(ROWS))
    assert {field for spans in log.perturbed_spans for *_, field in spans} == {0, 1}
    assert run(f"fit log.csv {MODEL} --method checkhard --editable both -o c.skadv")[0] == 0
    assert run(f"scan log.csv {MODEL} -d c.skadv -o out.csv")[0] == 0
    assert list(pd.read_csv("out.csv"))[:4] == ["premise", "hypothesis", "is_attack", "score"]
    status, out, _ = run(f"compare log.csv {MODEL} --method msp --editable both")
    assert (status, "MSP" in out) == (0, True)


def test_a_guard_from_fit_to_its_pages(run):
    Path("new.csv").write_text("premise,hypothesis,label\ngood,g00d though,1\ngood,so bad,0\n")
    assert run(f"fit pairs.csv {COLUMNS} {MODEL} --protect 1 -o g.skadv")[0] == 0
    given = f"{COLUMNS} {MODEL} -d g.skadv"
    assert run(f"scan new.csv {given} --monitor -o out.csv --report out.html")[0] == 0
    first = pd.read_csv("out.csv").iloc[0]
    assert (first.adversarial, first.repaired_first, first.repaired_second) == (
        1,
        "good",
        "good though",
    )
    assert "Hypothesis" not in (page := Path("out.html").read_text())
    assert "hypothesis</span> <mark>g00d</mark> though" in page
    assert run(f"recalibrate pairs.csv {given} -o h.skadv")[0] == 0
    assert "stops 1 of 1" in run(f"compare-defences new.csv {given}")[1]
    assert run(f"audit pairs.csv {given} --attack leet")[0] == 0
    assert "Hypothesis</span>" in Path("audit.html").read_text()
    assert run(f"repair new.csv {COLUMNS} -o plain.csv")[0] == 0
    assert pd.read_csv("plain.csv").repaired_second.tolist() == ["good though", "so bad"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"scan pairs.csv {COLUMNS} -m tests.toys:MODEL -d d.skadv", "fitted on single texts"),
        (f"fit pairs.csv {MODEL} -o x.skadv", "give --text-column twice"),
        (f"fit pairs.csv {COLUMNS} --text-column label {MODEL} -o x.skadv", "each of two columns"),
        (f"fit pairs.csv {COLUMNS} {MODEL} --editable premise -o x.skadv", "editable"),
        (f"repair pairs.csv {COLUMNS} -o x.txt", "one text a line"),
    ],
)
def test_a_slip_is_explained(run, command, message):
    status, _, err = run(command)
    assert status == 1
    assert message in err
