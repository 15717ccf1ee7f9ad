import itertools

import numpy as np
import pandas as pd
import pytest

from skadvtext import AttackSet, FGWSDetector, MSPDetector, make_attack_set
from skadvtext.attacks import Rewrites
from skadvtext.evaluation import attack_quality, compare
from skadvtext.io import read_attack_log, write_attack_log
from tests.pair_toys import PAIRS, agreement_model
from tests.toys import DATA, LABELS, TEXTS, lexicon_labels, lexicon_model, needs_data

MODEL = lexicon_model()
GOOD = "the film is good though long"


def without_adjective(text):
    words = text.split()
    return " ".join(words[:3] + words[4:])


def test_the_first_rewrite_that_flips_wins_and_no_later_one_is_made():
    made = []

    def candidates(text):
        for new in (text, "a good one", "a good one", "it is fine though", "bad"):
            made.append(new)
            yield new

    found = make_attack_set(lexicon_labels, [GOOD], attack=Rewrites(candidates, name="mine"))
    assert (found.X[1], found.attack[1], found.n_queries[1]) == (made[-1], "mine", 3)
    assert [found.X[1][start:end] for start, end in found.perturbed_spans[1]] == ["it", "fine"]


def test_rewrites_keep_to_the_budget_and_check_what_they_are_given():
    endless = Rewrites(lambda text: (f"{text} {n}" for n in itertools.count()))
    found = make_attack_set(MODEL, [GOOD], attack=[endless, Rewrites(str.strip)], max_queries=5)
    assert attack_quality(found).n_attacks.to_dict() == {"rewrites 1": 0, "rewrites 2": 0}
    assert (found.status.tolist(), found.n_queries.tolist()) == (["out_of_budget"], [6])
    with pytest.raises((TypeError, ValueError), match="The rewrites"):
        make_attack_set(MODEL, [GOOD], attack=Rewrites(lambda text: [{"text": text}]))


def test_rewrites_change_one_text_of_a_pair_and_can_be_aimed():
    found = make_attack_set(agreement_model(), PAIRS[:4], attack=Rewrites(without_adjective))
    assert found.X[1] == (PAIRS[0][0], without_adjective(PAIRS[0][1]))
    detector = MSPDetector(MODEL).fit(TEXTS)
    attack = Rewrites(lambda text: [without_adjective(text), "bad dull awful"])
    assert make_attack_set(detector, [GOOD], attack=attack).X[1] == "bad dull awful"


def test_joined_sets_share_originals_and_come_apart_as_they_were():
    sets = {
        "synonyms": make_attack_set(MODEL, TEXTS[:30], [0, *LABELS[1:30]], max_queries=45),
        "typos": make_attack_set(MODEL, TEXTS[20:], attack="deepwordbug"),
        "loose": AttackSet.from_texts(TEXTS[1:4], ["so g00d though"], attacked_labels=[1]),
    }
    joined = AttackSet.concat(sets)
    assert joined.X[joined.y == 0].tolist() == TEXTS
    assert len(set(joined.groups)) == len(TEXTS) + 1
    for name, again in joined.by_attack().items():
        for column in ("X", "y", "status", "n_queries"):
            rows = (
                pd.Series(getattr(one, column), one.X).sort_index() for one in (sets[name], again)
            )
            pd.testing.assert_series_equal(*rows)
    assert list(AttackSet.concat([sets["typos"], sets["loose"]]).by_attack()) == [
        "deepwordbug",
        "attacks 2",
    ]
    with pytest.raises(ValueError, match="both hold pairs"):
        AttackSet.concat([joined, AttackSet.from_pairs(PAIRS[:1], PAIRS[1:2])])


def test_unpaired_texts_are_compared_and_what_is_unknown_is_left_out(tmp_path):
    attacks = AttackSet.from_texts(
        TEXTS, [f"{without_adjective(t)} {n}" for n, t in enumerate(TEXTS)]
    )
    assert np.isnan(attacks.success_rate)
    assert len(attacks.against(MODEL)) == len(attacks)
    results = compare([MSPDetector(MODEL), FGWSDetector(MODEL)], attacks, n_resamples=0)
    values = results.query("originals == 'all'").set_index(["detector", "metric"]).value
    assert values["MSP", "auroc"] == values["FGWS", "clean_accuracy"] == 1
    assert values["FGWS"][["attacked_accuracy", "gets_through"]].isna().all()
    assert "top_1" not in values["FGWS"]
    with pytest.raises(ValueError, match="attacks without one"):
        write_attack_log(attacks.subset(attacks.y == 1), tmp_path / "log.csv", model=MODEL)


def test_quality_tells_a_small_edit_from_another_text():
    rewrites = {"typo": GOOD.replace("good", "godo"), "other": "send the parcel to my aunt today"}
    attacks = [Rewrites(lambda _, new=new: [new], name) for name, new in rewrites.items()]
    table = attack_quality(make_attack_set(MODEL, [GOOD, "bad"], attack=attacks))
    assert table.loc["typo"].tolist()[:4] == pytest.approx([1, 0.5, 2, 1 / 6])
    assert table.words_changed["other"] > 0.8
    assert table.similarity["typo"] > 0.6 > 0.3 > table.similarity["other"]


def table(tmp_path, header, *rows):
    (path := tmp_path / "published.csv").write_text("\n".join([header, *rows]))
    return path


def test_a_row_without_an_original_is_kept_unpaired(tmp_path):
    path = table(
        tmp_path, "clean,perturbed,label", ",so g00d,1", "it is bad,it is b4d,0", " ,d_ll,0"
    )
    found = read_attack_log(path)
    assert found.X.tolist() == ["it is bad", "it is b4d", "so g00d", "d_ll"]
    assert (found.groups.tolist(), found.task_labels.tolist()) == ([0, 0, 1, 2], [0, 0, 1, 0])
    assert (found.names, read_attack_log(path, attack="mine").names) == (["published"], ["mine"])
    with pytest.raises(ValueError, match="that have an original"):
        read_attack_log(table(tmp_path, "clean,perturbed", ",so g00d"))


@pytest.mark.parametrize("labels", ["label,new_label", "Original Label,Perturbed Label"])
def test_pairs_whose_true_label_changed_are_set_aside(tmp_path, labels):
    rows = "it is good,it is g00d,1,1", "it is good,it is bad,1,0"
    with pytest.warns(UserWarning, match="1 of the 2 pairs"):
        found = read_attack_log(table(tmp_path, f"original,perturbed,{labels}", *rows))
    assert found.X.tolist() == ["it is good", "it is g00d"]
    path = table(tmp_path, f"original,perturbed,{labels}", rows[1])
    with pytest.raises(ValueError, match="--label-column"):
        read_attack_log(path)
    assert read_attack_log(path, label_column=labels.split(",")[0]).y.tolist() == [0, 1]


@needs_data
@pytest.mark.filterwarnings("ignore:Only")
def test_published_sets_load_join_and_are_compared_each_under_its_name():
    from benchmarks.common.data import tfidf_target

    model = tfidf_target(DATA, "sms_spam")  # any target of two classes will do
    files = "attacks/sst2_rewrites.tsv.gz evasion/advglue_sst2.tsv.gz attacks/sst2_pwws_val.csv"
    joined = AttackSet.concat([read_attack_log(DATA / name) for name in files.split()])
    results = compare([MSPDetector(model)], joined.by_attack(), n_resamples=0)
    assert set(results.attack) == {"style", "syntax", "advglue_sst2", "sst2_pwws_val"}
    assert sum(one is None for one in joined.originals()) == 17
