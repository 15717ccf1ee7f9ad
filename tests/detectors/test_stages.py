"""Propose, probe and weigh: each alone, and what may depend on what."""

import math

import pytest
from scipy.special import expit
from skadvtext.detectors._tamper.probe import Probe
from skadvtext.detectors._tamper.propose import disguises
from skadvtext.detectors._tamper.protect_plan import ProtectPlan
from skadvtext.detectors._tamper.records import Guesses, Reading, Role
from skadvtext.detectors._tamper.weigh import weigh

from skadvtext import TamperDetector
from skadvtext.repair import Repair
from tests.test_package import SOURCE, imports
from tests.toys import TEXTS, lexicon_model

FOLDER = SOURCE / "detectors" / "_tamper"
SETTINGS = ProtectPlan.usual_settings(has_scores=True)
GOOD, GOD = Repair(0, 4, "good", 5.0, "leet"), Repair(0, 4, "god", 4.0, "leet")


def probe(budget=5):
    return Probe(lexicon_model(), [], budget, 1.0, SETTINGS, lambda own, label: label == 1)


def test_the_three_stages_on_a_case_worked_by_hand():
    [case] = probe().open(["g00d though"])  # a margin of 0.5, which "good" turns into -1.5
    case = case._replace(guesses=Guesses(disguises.with_rivals([GOD, GOOD], SETTINGS)))
    readings = disguises.together(case, SETTINGS)
    assert [one.repairs for one in readings] == [(GOOD,), (GOD,)]

    [answered] = probe().ask([case], [readings])
    assert [(one.reply.label, one.swing) for one in answered.answers] == [(1, 2.0), (0, 0.0)]
    assert (case.answers, case.left, answered.left) == ((), 5, 3)

    evidence = weigh(answered, SETTINGS)
    blocking = math.exp(0.4 * 5 + 1.5) * expit(1.5 / 0.2) * (2 / 5) ** 2
    assert evidence.signals()["repair_blocks"] == pytest.approx(math.log(blocking + math.exp(-6)))
    assert evidence.explanation() == ([GOOD], 1, "disguise")


def test_a_probe_keeps_to_its_budget_and_pays_for_a_text_once():
    asker = probe(budget=1)
    readings = [Reading.of([one], Role.ALONE, SETTINGS) for one in (GOOD, GOOD, GOD)]
    [case] = asker.ask(asker.open(["g00d though"]), [readings])
    assert (len(case.answers), case.left, asker.model.n_queries_) == (2, 0, 2)


def test_only_the_probe_asks_the_target_and_no_live_plan_knows_of_released_files():
    for path in FOLDER.rglob("*.py"):
        if path.name not in ("__init__.py", "detector.py") and path.parent.name != "_released":
            assert not any("_released" in name for name in imports(path)), path
            asks = any(f"model.{way}(" in path.read_text() for way in ("labels", "logits"))
            assert asks == (path.name == "probe.py"), path


@pytest.mark.parametrize(("protect", "plan"), [(1, "protect"), (None, "any_label")])
def test_protect_chooses_the_plan(protect, plan):
    detector = TamperDetector(lexicon_model(), protect=protect, language_model=None).fit(TEXTS)
    assert detector.plan_ == plan
    detector.plan_ = "later"
    with pytest.raises(ValueError, match="'later' is from a newer release"):
        detector.predict(TEXTS)
