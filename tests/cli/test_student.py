import json

import pandas as pd
import pytest

from skadvtext import make_attack_set
from skadvtext.io import write_attack_log
from tests.toys import MANY_TEXTS, lexicon_model

MODEL = "--model tests.toys:MODEL"
TYPO = "the film is sueprb though long the cast the plot"


@pytest.fixture(autouse=True)
def _files(run):
    pd.DataFrame({"text": MANY_TEXTS[:200]}).to_csv("many.csv", index=False)
    pd.DataFrame({"text": [TYPO, *MANY_TEXTS[-40:]]}).to_csv("new.csv", index=False)


def test_a_student_detector_is_fitted_and_scans(run, tiny_encoder):
    fit = f"fit many.csv {MODEL} --method student --encoder {tiny_encoder} -o s.skadv"
    assert run(fit)[0] == 0
    status, out, _ = run(f"scan new.csv {MODEL} -d s.skadv -o -")
    rows = list(map(json.loads, out.splitlines()))
    typo, *clean = (row["action"] for row in rows)
    assert (status, typo, rows[0]["suspect_words"][0]) == (0, "review", "sueprb")
    assert clean.count("review") <= 4


def test_one_student_serves_all_that_are_compared(run, tiny_encoder):
    attacks = make_attack_set(lexicon_model(), MANY_TEXTS[-40:], attack="deepwordbug")
    write_attack_log(attacks, "log.csv", model=lexicon_model())
    options = f"--student many.csv --encoder {tiny_encoder} --method student --method checkhard"
    status, out, _ = run(f"compare log.csv {MODEL} {options}")
    assert (status, "Student" in out, "CheckHard" in out) == (0, True, True)
