import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline

from skadvtext import CheckHardDetector, MSPDetector, make_attack_set
from skadvtext.attacks import Rewrites
from skadvtext.evaluation import Dataset, compare, wide_table
from skadvtext.models import as_model
from tests.pair_toys import FIRSTS, PAIRS, agreement_model
from tests.toys import LABELS, TEXTS, lexicon_model, tfidf_pipeline

MODEL = lexicon_model()


def values(results, metric):
    rows = results.query("metric == @metric and originals == 'all'")
    return rows.set_index([name for name in ("dataset", "detector", "attack") if name in rows])


def test_each_data_set_has_its_own_target_and_the_figures_of_a_run_alone(attacks):
    other = tfidf_pipeline()
    typos = make_attack_set(other, TEXTS, LABELS, attack=["deepwordbug", "pwws"])
    tasks = {"toy": Dataset(MODEL, attacks), "tf-idf": Dataset(other, typos)}
    results = compare([MSPDetector()], tasks, n_resamples=20)
    alone = compare([MSPDetector(other)], typos.by_attack(), n_resamples=20)
    own = results.query("dataset == 'tf-idf'").drop(columns="dataset").reset_index(drop=True)
    pd.testing.assert_frame_equal(*(one.query("metric != 'seconds'") for one in (own, alone)))
    assert wide_table(results).index.tolist() == [("toy", "MSP"), ("tf-idf", "MSP")]
    with pytest.raises(ValueError, match="support_models, which is of one task"):
        compare([CheckHardDetector(support_models=[other])], tasks)


def test_seeds_are_averaged_and_widen_the_interval(attacks):
    def run(seeds):
        detector = CheckHardDetector(MODEL, tau=0.3)
        return compare([detector], attacks, seeds=seeds, n_resamples=30, return_scores=True)

    each = pd.concat([values(run([seed])[0], "f1") for seed in range(3)])
    results, scores = run(3)
    [pooled] = values(results, "f1").itertuples()
    assert (pooled.value, each.value.nunique()) == (pytest.approx(each.value.mean()), 3)
    assert pooled.low <= each.value.min() < each.value.max() <= pooled.high
    assert set(scores.seed) == {0, 1, 2}


def test_an_aimed_attack_gets_past_a_detector_that_a_blind_one_flatters():
    def rewrites(text):
        return ["though", "yet", "bad dull awful", "good great superb"]

    attack = Rewrites(rewrites)
    blind = make_attack_set(MODEL, TEXTS, LABELS, attack=attack).by_attack()
    results = compare([MSPDetector(MODEL)], blind, aimed=attack, baseline="MSP", n_resamples=10)
    assert values(results, "gets_through").value.to_dict() == {
        ("MSP", "rewrites"): 0,
        ("MSP", "rewrites, aimed"): 1,
        ("No defence", "rewrites"): 1,
        ("No defence", "rewrites, aimed"): 1,
    }


def test_an_aimed_attack_edits_the_text_of_a_pair_that_the_detector_guards():
    edited, model = [], agreement_model()
    attack = Rewrites(lambda text: edited.append(text) or ["good great", "bad dull"])
    blind = make_attack_set(model, PAIRS, attack=attack, editable="first")
    edited.clear()
    compare([MSPDetector(model, editable="first")], blind, aimed=attack, n_resamples=0)
    assert set(edited) == set(FIRSTS)


def test_a_search_that_needs_groups_gets_them(attacks):
    search = GridSearchCV(MSPDetector(MODEL), {"temperature": [1, 2]}, cv=StratifiedGroupKFold(3))
    assert values(compare([search], attacks, n_resamples=0), "auroc").value.item() > 0.9


@pytest.mark.parametrize("others", [{}, {"id": 1}, {"id": 1, "subject": "none"}])
def test_a_target_that_reads_one_column_of_a_frame(others):
    columns = ColumnTransformer([("t", TfidfVectorizer(), "body")])
    target = make_pipeline(columns, LogisticRegression(C=20))
    target.fit(pd.DataFrame({**others, "body": TEXTS}), LABELS)
    assert as_model(target).predict(TEXTS).tolist() == LABELS
    assert make_attack_set(target, TEXTS[:4]).y.any()


def test_a_target_that_reads_more_columns_says_how_to_wrap_it():
    columns = ColumnTransformer([("t", TfidfVectorizer(), "body")], remainder="passthrough")
    target = make_pipeline(columns, LogisticRegression())
    target.fit(pd.DataFrame({"body": TEXTS, "age": 1}), LABELS)
    with pytest.raises(TypeError, match=r"\['body', 'age'\].*CallableModel") as raised:
        as_model(target).predict(TEXTS)
    assert TEXTS[0] not in str(raised.value)
