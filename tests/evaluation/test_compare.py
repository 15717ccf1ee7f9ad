import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from skadvtext import CheckHardDetector, MSPDetector, Suggestion, make_attack_set
from skadvtext.evaluation import AccuracyCostDisplay, ScoreDistributionDisplay, compare
from skadvtext.evaluation._metrics import Answers, word_hits
from skadvtext.evaluation._splits import split_by_original
from tests.toys import LABELS, TEXTS, lexicon_model


@pytest.fixture(scope="module")
def halves():
    labels = [*LABELS[:-4], *LABELS[:-5:-1]]  # the last four are misclassified
    found = make_attack_set(lexicon_model(), TEXTS, labels)
    return found.subset(found.groups < 24), found.subset(found.groups >= 24)


@pytest.fixture(scope="module")
def results(halves):
    detectors = [CheckHardDetector(lexicon_model()), MSPDetector(lexicon_model())]
    return compare(detectors, {"pwws": halves[1]}, fit_on=halves[0], n_resamples=30)


def test_the_figures_are_those_of_a_plain_evaluation(results, halves):
    train, test = halves
    detector = CheckHardDetector(lexicon_model()).fit(train.X, train.y)
    detector.model_.clear_cache()
    before, scores = detector.model_.n_queries_, detector.decision_function(test.X)
    value = results.query("detector == 'CheckHard'").set_index(["originals", "metric"])["value"]
    assert value["all", "auroc"] == pytest.approx(roc_auc_score(test.y, scores))
    assert value["all", "aupr"] == pytest.approx(average_precision_score(test.y, scores))
    assert value["all", "f1"] == pytest.approx(f1_score(test.y, scores > 0))
    assert value["all", "queries"] == (detector.model_.n_queries_ - before) / len(test)
    assert value["all", "clean_accuracy_before"] == pytest.approx(20 / 24)
    assert value["correct", "clean_accuracy_before"] == 1


def test_only_what_a_method_offers_is_measured_and_intervals_hold_the_value(results):
    assert "top_1" not in set(results.query("detector == 'MSP'").metric)
    auroc = results.query("metric == 'auroc' and detector == 'CheckHard'")
    assert ((auroc.low < auroc.value) & (auroc.value < auroc.high)).all()


def test_tpr_at_a_false_positive_rate():
    y, scores = np.array([0] * 100 + [1] * 4), np.array([*range(100), 99.5, 96.5, 90.5, 0])
    measures = Answers(y, scores, scores > 95).measures(np.ones(104))
    assert [measures[f"tpr_at_{percent}_fpr"] for percent in (1, 5, 10)] == [0.25, 0.5, 0.75]
    assert (measures["tpr"], measures["fpr"]) == (0.5, 0.04)


def test_word_hits_beside_chance():
    hits = word_hits(
        ["a b c d"], [[(2, 3)]], [[Suggestion("a", 0, 1, 2), Suggestion("b", 2, 3, 1)]]
    )
    assert (hits["top_1"], hits["top_3"]) == ([0], [1])
    assert [hits[f"random_top_{k}"] for k in (1, 3, 5)] == [[0.25], [0.75], [1]]


def test_an_original_never_straddles_a_split(halves):
    train, test = split_by_original(make_attack_set(lexicon_model(), TEXTS * 2), 0.5, seed=0)
    assert not set(train.groups) & set(test.groups)
    assert not set(train.X[train.y == 0]) & set(test.X[test.y == 0])
    with pytest.raises(ValueError, match="also in fit_on"):
        compare([MSPDetector(lexicon_model())], halves[0], fit_on=halves[0])


def test_the_score_plot_counts_every_text(attacks):
    detector = MSPDetector(lexicon_model()).fit(attacks.X, attacks.y)
    ax = ScoreDistributionDisplay.from_estimator(detector, attacks.X, attacks.y).ax_
    assert [bars.datavalues.sum() for bars in ax.containers] == np.bincount(attacks.y).tolist()
    assert ax.lines[0].get_xdata()[0] == detector.threshold_


def test_the_cost_plot_has_a_point_per_detector(results):
    ax = AccuracyCostDisplay.from_results(results).ax_
    auroc = results.query("detector == 'MSP' and originals == 'all' and metric == 'auroc'").value
    assert [points.get_label() for points in ax.collections] == ["CheckHard", "MSP"]
    assert ax.collections[1].get_offsets().tolist() == [[1, auroc.item()]]
