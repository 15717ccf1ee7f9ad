"""A researcher's round at the command line."""

from pathlib import Path

import pandas as pd
import pytest

from skadvtext import load
from tests.toys import lexicon_model

MODEL = "-m tests.toys:MODEL"
COMPARE = f"compare log.csv {MODEL} --method msp --method fgws"


@pytest.fixture(autouse=True)
def _log(run):
    run(f"attack texts.csv {MODEL} --attack hard_label --attack deepwordbug -o log.csv")


def test_a_matrix_of_transfer_with_differences_and_scores(run):
    status, out, _ = run(
        f"{COMPARE} --transfer --baseline MSP -o all.csv --table t.md --scores s.csv"
    )
    assert (status, "Fitted on hard_label, measured on deepwordbug" in out) == (0, True)
    assert {"difference_low", "fitted_on"} <= set(pd.read_csv("all.csv"))
    assert set(pd.read_csv("s.csv").detector) == {"MSP", "FGWS"}
    head, _, *rows = Path("t.md").read_text().splitlines()
    assert (head.replace(" ", ""), len(rows)) == ("|detector|fitted_on|hard_label|deepwordbug|", 4)
    run(f"{COMPARE} --table t.tex")
    assert r"detector & hard\_label & deepwordbug" in Path("t.tex").read_text()


def test_a_student_is_fitted_and_saved(run):
    fit = f"fit log.csv {MODEL} --method checkhard --max-queries 5 --student texts.csv -o s.skadv"
    assert run(fit)[0] == 0
    assert load("s.skadv", model=lexicon_model()).support_models[0].agreement_ == 1
    assert run(f"scan texts.csv -d s.skadv {MODEL}")[0] == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--table t.pdf", ".md or .tex"),
        ("--baseline rde", "msp, fgws"),
        ("--encoder e", "--student"),
    ],
)
def test_a_slip_is_named(run, flags, message):
    status, _, said = run(f"{COMPARE} {flags}")
    assert (status, message in said) == (1, True)
