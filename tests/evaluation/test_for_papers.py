"""Ensembles of detectors, transfer between attacks, paired differences and tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.metrics import roc_auc_score

from skadvtext import CheckHardDetector, DoctorDetector, FGWSDetector, MSPDetector, make_attack_set
from skadvtext.evaluation import AccuracyCostDisplay, compare, wide_table
from skadvtext.io import read_attack_log, write_attack_log
from tests.toys import LABELS, TEXTS, lexicon_model, tfidf_pipeline

MODEL = lexicon_model()
NAMES = ["pwws", "deepwordbug"]


@pytest.fixture(scope="module")
def both():
    return make_attack_set(MODEL, TEXTS, LABELS, attack=NAMES)


def value(results, detector, metric, column="value"):
    chosen = results.query("detector == @detector and metric == @metric and originals == 'all'")
    return chosen[column].item()


@pytest.mark.parametrize("kind", [StackingClassifier, VotingClassifier])
def test_an_attack_on_an_ensemble_must_fool_the_target_and_pass(kind, attacks):
    members = [("fgws", FGWSDetector(MODEL)), ("again", FGWSDetector(MODEL, fpr=0.1))]
    defence = kind(members).fit(attacks.X, attacks.y)
    found = make_attack_set(defence, TEXTS, LABELS, attack="deepwordbug")
    won = found.subset(found.y == 1)
    assert len(won)
    assert not defence.predict(won.X).any()
    assert (MODEL.predict(won.X) != won.task_labels).all()


def test_an_ensemble_around_two_models_is_refused(attacks):
    vote = VotingClassifier([("a", MSPDetector(MODEL)), ("b", MSPDetector(tfidf_pipeline()))])
    with pytest.raises(ValueError, match="different models"):
        make_attack_set(vote.fit(attacks.X, attacks.y), TEXTS, LABELS)


def test_a_stack_costs_the_queries_that_its_members_share():
    target = tfidf_pipeline()
    attacks, fgws = make_attack_set(target, TEXTS, LABELS), FGWSDetector(target)
    stack = StackingClassifier([("msp", MSPDetector(target)), ("fgws", fgws)], cv=3)
    results = compare({"stack": stack, "fgws": fgws}, attacks, n_resamples=0)
    assert value(results, "stack", "queries") == value(results, "fgws", "queries") >= 1


def test_rows_keep_their_attack_in_a_log_too(both, tmp_path):
    write_attack_log(both, tmp_path / "log.csv", model=MODEL)
    for found in (both, read_attack_log(tmp_path / "log.csv")):
        sets = found.by_attack()
        assert list(sets) == NAMES
        for name, one in sets.items():
            alone = make_attack_set(MODEL, TEXTS, LABELS, attack=name)
            assert (one.X.tolist(), one.status.tolist()) == (
                alone.X.tolist(),
                alone.status.tolist(),
            )


@pytest.mark.filterwarnings("error:.*rows are left out")
def test_a_matrix_of_transfer(both):
    sets, detector = both.by_attack(), {"FGWS": FGWSDetector(MODEL)}
    early, late = (
        {n: s.subset((s.groups < 24) == first) for n, s in sets.items()} for first in (1, 0)
    )
    for attacks, fit_on in ((late, early), (sets, "each")):
        table = wide_table(
            results := compare(detector, attacks, fit_on=fit_on, n_resamples=0), "f1"
        )
        assert (list(table.index), list(table)) == ([("FGWS", name) for name in NAMES], NAMES)
    one = compare(detector, late["pwws"], fit_on=early["deepwordbug"], n_resamples=0)
    results = compare(detector, late, fit_on=early, n_resamples=0)
    cell = results.query("fitted_on == 'deepwordbug' and attack == 'pwws'")
    assert value(cell, "FGWS", "f1") == value(one, "FGWS", "f1")


def test_differences_are_paired_and_scores_give_the_figures():
    target = tfidf_pipeline()
    attacks = make_attack_set(target, TEXTS, LABELS, attack=NAMES)
    detectors = [MSPDetector(target), DoctorDetector(target), FGWSDetector(target)]
    results, scores = compare(
        detectors, attacks, baseline="MSP", return_scores=True, n_resamples=30
    )
    # With two classes, DOCTOR ranks texts as MSP does in every sample.
    ends = [value(results, "Doctor", "auroc", f"difference_{end}") for end in ("low", "high")]
    assert ends == pytest.approx([0, 0])
    own = scores[scores.detector == "FGWS"]
    lead = roc_auc_score(own.y, own.score) - value(results, "MSP", "auroc")
    assert value(results, "FGWS", "auroc", "difference") == pytest.approx(lead)
    assert (
        wide_table(results, difference=True)
        .loc["FGWS", "attacks"]
        .startswith(f"{100 * lead:+.1f} [")
    )
    with pytest.raises(ValueError, match="baseline must be one of"):
        compare(detectors, attacks, baseline="RDE")


def test_it_says_why_ties_give_no_true_positives(attacks):
    detector = CheckHardDetector(MODEL, lambda_adv=0.5, auxiliary=lambda word: ["the"])
    with pytest.warns(
        UserWarning, match=r"gives \d+% of the clean texts its highest.*tpr_at_1_fpr"
    ):
        results = compare([detector], attacks, n_resamples=0)
    assert value(results, "CheckHard", "tpr_at_1_fpr") == 0


def results_by_hand():
    rows = [
        (detector, attack, "all", metric, *numbers)
        for detector in ("MSP", "RS&V")
        for attack, auroc in (("a", 0.8), ("b", 0.9))
        for metric, numbers in (("auroc", (auroc, 0.7, 0.95)), ("queries", (1, np.nan, np.nan)))
    ]
    return pd.DataFrame(
        rows, columns=["detector", "attack", "originals", "metric", "value", "low", "high"]
    )


def test_a_wide_table_for_markdown_and_latex():
    table = wide_table(results_by_hand())
    assert "| MSP        | 80.0 [70.0, 95.0] | 90.0 [70.0, 95.0] |" in table.to_markdown()
    assert r"RS\&V & 80.0 [70.0, 95.0]" in table.to_latex(escape=True)
    assert wide_table(results_by_hand(), "queries").loc["MSP", "a"] == "1.0"
    with pytest.raises(ValueError, match="Choose from: auroc, queries"):
        wide_table(results_by_hand(), "f2")


def test_the_plot_names_its_mean_and_shows_intervals_and_points_that_coincide():
    ax = AccuracyCostDisplay.from_results(results_by_hand()).ax_
    first, second = ax.collections
    assert ax.get_ylabel() == "AUROC, mean of 2 attacks"
    assert ax.lines[0].get_xydata().tolist() == [[1, 0.7], [1, 0.95]]
    assert (len(second.get_facecolors()), second.get_sizes() > first.get_sizes()) == (0, True)
