import re
import warnings

import numpy as np
import pytest

from skadvtext import CheckHardDetector, MSPDetector, TamperDetector, load, save
from skadvtext.detectors import BaseDetector
from skadvtext.models import Model
from skadvtext.perturb import Constraint, Perturbation
from skadvtext.repair import NeighborRepairer, PaddingRepairer, Repair, Repairer
from tests.toys import TEXTS, Spy, lexicon_labels, lexicon_model, tfidf_pipeline

HIDDEN = [text.replace("good", "doog").replace("great", "taerg") for text in TEXTS[:8]]


class Backwards(Repairer):
    def propose(self, text):
        for match in re.finditer("doog|taerg", text):
            yield Repair(*match.span(), match[0][::-1], 12.0, "backwards")


@pytest.fixture(scope="module")
def guard():
    detector = TamperDetector(lexicon_model(), repairers=[Backwards()], language_model=None)
    return detector.fit(TEXTS)


def test_a_users_repairer_explains_the_flag(guard):
    [finding] = guard.examine(HIDDEN[:1])
    assert (finding.flagged, finding.label, finding.corrected_label) == (True, 0, 1)
    assert (finding.repaired_text, finding.repairs[0].kind) == (TEXTS[0], "backwards")


def test_a_users_repairer_is_left_out_of_a_file_and_passed_to_load(guard, tmp_path):
    save(guard, tmp_path / "d.skadv")
    with pytest.raises(ValueError, match=r"repairers=\[Backwards"):
        load(tmp_path / "d.skadv", model=lexicon_model())
    again = load(tmp_path / "d.skadv", model=lexicon_model(), repairers=[Backwards()])
    assert again.examine(HIDDEN) == guard.examine(HIDDEN)


def test_auto_in_a_list_keeps_the_built_in_repairers(tmp_path):
    options = {"protect": 1, "language": ["de", "en"], "vocabulary": ["gerat"]}
    with warnings.catch_warnings(action="error"):
        guard = TamperDetector(lexicon_model(), repairers=["auto", Backwards()], **options).fit(
            TEXTS
        )
    assert guard.repairers_[:-1] == TamperDetector(lexicon_model(), **options).fit(TEXTS).repairers_
    save(guard, tmp_path / "d.skadv")
    again = load(tmp_path / "d.skadv", model=lexicon_model(), repairers=[Backwards()])
    findings = again.examine(["doog though", "l0v3ly though", "gerat though"])
    assert [one.repaired_text for one in findings] == [
        "good though",
        "lovely though",
        "gerat though",
    ]
    assert [one.corrected_label for one in findings] == [1, 1, 0]


@pytest.mark.parametrize(
    ("options", "lost"),
    [
        ({"language": "de"}, "language"),
        ({"vocabulary": ["x"]}, "vocabulary"),
        ({"protect": 1}, "padding"),
    ],
)
def test_a_list_without_auto_warns_of_what_it_loses(options, lost):
    detector = TamperDetector(lexicon_model(), repairers=[mine := Backwards()], language_model=None)
    with pytest.warns(UserWarning, match=rf'ignores {lost}\..*\["auto", mine\]'):
        assert detector.set_params(**options).fit(TEXTS).repairers_ == [mine]


def test_a_list_that_loses_nothing_is_not_warned_of():
    with warnings.catch_warnings(action="error"):
        TamperDetector(lexicon_model(), protect=1, repairers=[PaddingRepairer()]).fit(TEXTS)
    with pytest.raises(ValueError, match="repairers must be 'auto', or a list"):
        TamperDetector(lexicon_model(), protect=1, repairers=["all"]).fit(TEXTS)


def test_the_arguments_alone_choose_the_repairers(tmp_path, monkeypatch):
    def fitted(**options):
        return TamperDetector(lexicon_model(), language_model=None, **options).fit(TEXTS).repairers_

    with_the_list_on_disk = fitted()
    assert fitted(repairers=["auto", NeighborRepairer()]) == [*fitted(), NeighborRepairer()]
    monkeypatch.setenv("SKADVTEXT_DATA", str(tmp_path))
    assert fitted() == with_the_list_on_disk


def test_a_faulty_repair_names_its_repairer():
    class PastTheEnd(Repairer):
        def propose(self, text):
            yield Repair(0, len(text) + 1, "", 0.0, "other")

    with pytest.raises(ValueError, match="PastTheEnd.propose gave"):
        TamperDetector(lexicon_model(), repairers=[PastTheEnd()], language_model=None).fit(TEXTS)


@pytest.mark.parametrize("scores", [[0.0], [np.nan] * len(TEXTS)])
def test_faulty_scores_name_the_hook(scores):
    class Faulty(BaseDetector):
        def score_texts(self, texts):
            return scores

    with pytest.raises(ValueError, match="Faulty.score_texts must return one number per text"):
        Faulty(lexicon_model()).fit(TEXTS)


def test_a_model_that_writes_labels_alone_offers_them_with_a_cache():
    class Labels(Model):
        compute_labels = Spy()

    model = Labels()
    assert model.predict(["good", "bad", "good"]).tolist() == [1, 0, 1]
    assert (model.offers, model.n_queries_) == ({"labels"}, 2)
    assert Labels.compute_labels.texts == ["good", "bad"]


def test_a_label_and_its_logits_are_one_query():
    detector = MSPDetector(tfidf_pipeline(), threshold=0).fit(TEXTS)
    detector.examine(TEXTS)
    assert detector.model_.n_queries_ == len(TEXTS)


def test_under_a_budget_constraints_see_only_what_may_be_asked():
    checked = []

    class Counts(Constraint):
        def allows(self, edited):
            checked.extend(edited)
            return [True] * len(edited)

    auxiliary = Perturbation(lambda word: [f"{word}{n}" for n in range(50)], [Counts()])
    detector = CheckHardDetector(lexicon_labels, auxiliary=auxiliary, max_queries=9, lambda_adv=0.5)
    assert detector.fit(["a"]).adversarial_score(["long film " * 200]) == 0
    assert 8 <= len(checked) <= 16
