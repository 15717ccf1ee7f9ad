"""Read, ask, measure and judge: each alone, on cases that can be worked out by hand."""

import math
import re

import numpy as np
import pytest
from scipy.special import expit

from skadvtext import TamperDetector
from skadvtext.detectors import fit_weights
from skadvtext.guard._ask import Asker
from skadvtext.guard._case import Guesses, Reading, Role
from skadvtext.guard._honesty import estimate_honesty, threshold_for
from skadvtext.guard._judge import Judge, Rows, usual_weights
from skadvtext.guard._read import disguises
from skadvtext.guard._signals import SIGNALS, Row, Signal, measure, site_for
from skadvtext.guard._traffic import TrafficSummary
from skadvtext.repair import Repair, Repairer
from tests.test_package import SOURCE
from tests.toys import TEXTS, lexicon_model

GOOD, GOD = Repair(0, 4, "good", 5.0, "leet"), Repair(0, 4, "god", 4.0, "leet")


def asker(budget=5):
    return Asker(lexicon_model(), [], budget, 1.0, [1])


def rows(values, lengths=10, disguised=False):
    columns = np.broadcast_arrays(values, lengths, disguised)
    made = zip(*columns, strict=True)
    return Rows.of([Row((one,), n, frozenset(["leet"] * int(is_so))) for one, n, is_so in made], 1)


def surprises(name, honest, new):
    judge = Judge.of([name], honest, np.ones(len(honest.signals)))
    return judge.surprises(new)[:, 0]


def test_reading_asking_and_measuring():
    [case] = asker().open(["g00d though"])  # a margin of 0.5, which "good" turns into -1.5
    case = case._replace(guesses=Guesses(disguises.with_rivals([GOD, GOOD]), evident=(GOOD,)))
    readings = disguises.together(case)
    assert [one.repairs for one in readings] == [(GOOD,), (GOD,)]

    [answered] = asker().ask([case], [readings])
    assert [(one.reply.label, one.swing) for one in answered.answers] == [(1, 2.0), (0, 0.0)]
    assert (case.answers, case.left, answered.left) == ((), 5, 3)

    names = ["low_confidence", "repair_blocks", "repair_flips", "disguise", "padding"]
    [row] = measure([answered], site_for([answered], TrafficSummary()), names)
    blocks = math.exp(0.4 * 5 + 3) * expit(1.5 / 0.2) * (2 / 5) ** 2
    flips = math.exp(0.4 * 5 + 2.5) * expit(1.5 / 0.4) + math.exp(0.4 * 4 + 2.5) * expit(-0.5 / 0.4)
    assert row.signals == pytest.approx([0, math.log1p(blocks), math.log1p(flips), 4, 0])
    assert (row.n_words, row.disguises) == (2, {"leet"})


def test_asking_keeps_to_its_budget_and_pays_for_a_text_once():
    one = asker(budget=1)
    readings = [Reading.of([repair], Role.ALONE) for repair in (GOOD, GOOD, GOD)]
    [case] = one.ask(one.open(["g00d though"]), [readings])
    assert (len(case.answers), case.left, one.model.n_queries_) == (2, 0, 2)


def test_of_the_four_steps_only_one_asks_the_target():
    for path in (SOURCE / "guard").rglob("*.py"):
        asks = bool(re.search(r"model\.(labels|logits)\b", path.read_text()))
        assert asks == (path.name in ("_ask.py", "_setup.py", "_common_forms.py")), path


def test_a_surprise_is_minus_the_log_of_the_share_that_reaches_the_value():
    honest = rows([0] * 90 + [100] * 9 + [200])
    expected = [0, math.log(10), math.log(100), math.log(100) + 3]
    assert surprises("low_confidence", honest, rows([0, 100, 200, 203])) == pytest.approx(expected)


def test_a_signal_that_no_honest_text_has_counts_as_it_stands():
    assert surprises("padding", rows([0] * 24), rows([0, 2.5, 9])).tolist() == [0, 2.5, 9]


def test_a_signal_is_compared_among_texts_of_like_length():
    honest = rows([0] * 200 + [9] * 200, [5] * 200 + [500] * 200)
    short, long = surprises("padding", honest, rows([9, 9], [5, 500]))
    assert long < 0.1 < 3 < short


def test_a_text_longer_than_the_honest_ones_has_had_more_chances():
    usual, long = surprises("padding", rows([0] * 50), rows([9, 9], [10, 1000]))
    assert usual - long == pytest.approx(math.log(100))


def test_a_repair_is_less_of_a_surprise_where_honest_disguised_texts_have_it_too():
    honest = rows([0] * 900 + [9] * 100, disguised=[False] * 900 + [True] * 100)
    plain, disguised = surprises("repair_blocks", honest, rows([9, 9], disguised=[False, True]))
    assert disguised < 0.2 < 3 < plain


@pytest.mark.parametrize(("suspect", "n_kept"), [(60, 0), (20, 60), (0, 60)])
def test_disguised_texts_are_left_out_only_where_most_are_otherwise_suspect(suspect, n_kept):
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.normal(size=1060 - suspect), rng.normal(9, size=suspect)])
    kinds = [()] * 1000 + [("leet",)] * 60
    shares, _ = estimate_honesty(["resemblance"], rows(values, 10, list(map(bool, kinds))), kinds)
    assert shares[:1000].min() == 1
    assert shares[1000:].sum() == pytest.approx(n_kept, abs=0.1)


def test_the_threshold_is_conformal_and_ignores_what_was_left_out():
    scores, ones = np.arange(120.0), np.ones(120)
    assert threshold_for(0.05, scores[:99], ones[:99], ones[:99]) == 94
    assert threshold_for(0.05, scores, 1.0 * (scores < 99), ones) == 94


def test_no_signal_counts_in_a_text_s_favour():
    y, names = np.arange(2000) % 2, ["low_confidence", "fragility", "padding"]
    values = np.random.default_rng(0).normal(size=(2000, 3)) + np.outer(y, [-2, 3, -2])
    weights = fit_weights(usual_weights(names), values, y)
    assert 0 < weights[0] == pytest.approx(math.exp(-1.2))
    assert 0 < weights[2] < 1 < weights[1]
    assert fit_weights(usual_weights(names), values, 0 * y).tolist() == [1, 1, 1]


def test_a_new_kind_of_evidence_is_one_more_function(monkeypatch):
    shouting = Signal(lambda case, site: 9.0 * case.text.isupper(), "all", "", 1)
    monkeypatch.setitem(SIGNALS, "shouting", shouting)
    guard = TamperDetector(lexicon_model(), protect=1).fit(TEXTS)
    assert guard.explain(["SO LONG", "so long"]).shouting.tolist() == [9, 0]


@pytest.mark.parametrize("protect", [1, None])
def test_fit_reads_each_text_once(protect):
    read = []

    class Counting(Repairer):
        def propose(self, text):
            read.append(text)
            return ()

    options = {"protect": protect, "repairers": ["auto", Counting()], "language_model": None}
    TamperDetector(lexicon_model(), **options).fit(TEXTS * 2)
    assert sorted(read) == sorted(TEXTS[1::2] if protect else TEXTS)
