"""Whatever the reader raises on a text, each command goes on, and marks that row."""

import json
from pathlib import Path

import joblib
import pytest

from skadvtext.repair._fold import Fold
from skadvtext.repair._layers.page.cascade import Cascade
from tests.toys import spam_filter

FILTER, HAM, _ = spam_filter()
ODD = "<p>see y\N{CYRILLIC SMALL LETTER O}u at secret"


@pytest.mark.filterwarnings("default::RuntimeWarning")
@pytest.mark.parametrize("step", [(Cascade, "_rules"), (Fold, "_folded")], ids=["page", "fold"])
def test_a_reader_that_raises(run, monkeypatch, step):
    usual = getattr(*step)

    def failing(own, given):
        if "secret" in getattr(given, "_plain", given):
            raise KeyError("secret")
        return usual(own, given)

    monkeypatch.setattr(*step, failing)
    joblib.dump(FILTER, "filter.joblib")
    Path("week.txt").write_text("\n".join([*HAM, ODD]), "utf-8")
    assert (
        run("fit week.txt -m filter.joblib --protect spam -o g.skadv --monitor-file m.skadv")[0]
        == 0
    )
    scan = "scan week.txt -d g.skadv -m filter.joblib"
    for command in (f"{scan} --report q.html --monitor", f"{scan} --stream", "repair week.txt"):
        status, out, said = run(command)
        assert (status, "KeyError" in said, "secret" in said) == (0, True, False)
        assert [json.loads(line)["truncated"] for line in out.splitlines()] == [0] * len(HAM) + [1]
