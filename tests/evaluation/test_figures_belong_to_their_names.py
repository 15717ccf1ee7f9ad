"""A figure belongs to what it names, and input that has two readings is refused."""

import json
import random

import numpy as np
import pandas as pd
import pytest

from skadvtext import MSPDetector, TamperDetector, load, make_attack_set, save
from skadvtext.cli._console import Notices
from skadvtext.cli._reading import Reading
from skadvtext.cli._reviews import arguments_of_fit
from skadvtext.evaluation import compare, compare_defences, wide_table
from skadvtext.io import TextFile, latest, read_attack_log, read_decided
from skadvtext.models import CallableModel, ThresholdAdapter
from tests.toys import LABELS, TEXTS, lexicon_logits, lexicon_model
from tests.traffic import honest, week, word_list


def test_each_attack_has_its_own_figures_in_any_order():
    def figures(one):
        return one.X.tolist(), one.status.tolist(), one.n_queries.tolist()

    names, options = ["pwws", "hard_label", "deepwordbug"], {"max_queries": 40}
    alone = {
        name: make_attack_set(lexicon_model(), TEXTS, attack=name, **options) for name in names
    }
    assert set(alone["pwws"].X[alone["pwws"].y == 1]) & set(alone["hard_label"].X)
    for order in (names, names[::-1]):
        sets = make_attack_set(lexicon_model(), TEXTS, attack=order, **options).by_attack()
        assert {name: figures(sets[name]) for name in names} == {
            name: figures(one) for name, one in alone.items()
        }


def test_joined_results_keep_their_own_rows(attacks):
    first = compare([MSPDetector(lexicon_model())], attacks, n_resamples=0)
    second = first.assign(value=0.25)
    by_column = pd.concat([first.assign(dataset="one"), second.assign(dataset="two")])
    by_index = pd.concat({"one": first, "two": second}, names=["dataset", None])
    for table in map(wide_table, (by_column, by_index)):
        assert table.loc[("one", "MSP"), "attacks"] == wide_table(first).loc["MSP", "attacks"]
        assert table.loc[("two", "MSP"), "attacks"] == "25.0"
    with pytest.raises(ValueError, match="several values for 'MSP'"):
        wide_table(pd.concat([first, second]))


def test_a_target_that_answers_at_random_is_warned_of():
    def forgetful(texts, rng=random.Random(0)):  # noqa: B008
        kept = [" ".join(word for word in text.split() if rng.random() > 0.3) for text in texts]
        return lexicon_logits(kept)

    with pytest.warns(UserWarning, match="answers at random"):
        make_attack_set(CallableModel(forgetful, output="logits"), TEXTS, LABELS)


@pytest.mark.parametrize("outputs", [True, False])
@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("status", ["success", "failed"]),
        ("attack", ["success", "fail"]),
        ("success", [True, False]),
    ],
)
def test_a_logs_status_and_lists_of_scores_are_read(tmp_path, outputs, column, cells):
    table = {
        "original_text": ["a fine film", "a dull film"],
        "perturbed_text": ["a f1ne film", "a dul film"],
        column: cells,
    }
    table |= {"attack_name": "typos"} if column != "attack" else {}
    table["ground_truth"] = [1, 0]
    if outputs:
        table |= {
            "original_output": ["[0.1, 0.9]", "[0.8 0.2]"],
            "perturbed_output": ["[6e-1, 4e-1]", "[0.7 0.3]"],
        }
    pd.DataFrame(table).to_csv(tmp_path / "log.csv", index=False)
    log = read_attack_log(tmp_path / "log.csv")
    assert log.X[log.y == 1].tolist() == ["a f1ne film"]
    assert (log.task_labels.tolist(), log.success_rate) == ([1, 1, 0], 0.5)
    assert log.predictions.tolist() == ([1, 0, 0] if outputs else [None] * 3)
    assert list(log.by_attack()) == ["log" if column == "attack" else "typos"]


def test_an_unknown_status_is_refused(tmp_path):
    (tmp_path / "log.csv").write_text("original,perturbed,status\nfine,f1ne,timed out\n")
    with pytest.raises(ValueError, match="status 'timed out'"):
        read_attack_log(tmp_path / "log.csv")


@pytest.mark.parametrize(
    "reply",
    [
        {"harassment": False, "hate": False},
        {"harassment": np.True_, "hate": np.True_},
        {"harassment": 0.01, "hate": 0.002},
        {"label": "toxic", "score": 0.0007},
        [{"label": "toxic", "score": 0.3}],
    ],
    ids=str,
)
def test_scores_that_choose_no_class_are_no_label(reply):
    with pytest.raises(ValueError, match="ThresholdAdapter"):
        CallableModel(lambda texts: [reply] * len(texts)).predict(["hi"])
    model = CallableModel(lambda texts: [reply] * len(texts), output="multilabel")
    name = "hate" if "hate" in reply else "toxic"
    assert ThresholdAdapter(model, name).predict(["hi"]).tolist() == ["True" in str(reply)]


def test_the_best_of_several_classes_is_a_label():
    model = CallableModel(
        lambda texts: [{"label": "b", "score": 0.4}] * len(texts), classes=[*"abc"]
    )
    assert model.predict(["hi"]).tolist() == ["b"]


def decided(tmp_path, *times):
    rows = [
        f"hi;{decision};{time}" for decision, time in zip(("missed", "cleared"), times, strict=True)
    ]
    (tmp_path / "d.csv").write_text("\n".join(["text;decision;time", *rows]))
    [last] = latest(read_decided(TextFile(tmp_path / "d.csv"))).values()
    return last.decision


@pytest.mark.parametrize(
    "times",
    [("15.03.2026 10:02:00", "04.03.2026 10:02:00"), ("2.4.2026 9:02", "2026-03-30T10:02:00Z")],
)
def test_the_later_of_a_spreadsheets_dates_stands(tmp_path, times):
    assert (decided(tmp_path, *times), decided(tmp_path, *times[::-1])) == ("missed", "cleared")


@pytest.mark.parametrize("time", ["03/04/2026 10:02", "46096.4", "Monday"])
def test_a_time_with_no_one_reading_is_named_where_it_matters(tmp_path, time):
    with pytest.raises(ValueError, match=f"{time}.* doesn't tell which is the later"):
        decided(tmp_path, "2026-03-15", time)


def test_defences_are_not_compared_on_what_the_guard_knows(tmp_path):
    missed = [f"{text} for you" for text in honest(5, seed=3)]
    save(TamperDetector(word_list, protect="spam").fit(week(), missed=missed), tmp_path / "g.skadv")
    guard = load(tmp_path / "g.skadv", model=word_list)
    with pytest.raises(ValueError, match="fitted on most of these texts"):
        compare_defences(word_list, week()[200:], word_list(week()[200:]), guard=guard)
    new = [f"{text} then" for text in week()[::4]] + ["a j4ckp0t"]
    labels = [*word_list(new[:-1]), "spam"]
    with pytest.warns(UserWarning, match="5 of the 111 texts are left out"):
        both = compare_defences(word_list, new + missed, labels + ["spam"] * 5, guard=guard)
    pd.testing.assert_frame_equal(both, compare_defences(word_list, new, labels, guard=guard))


@pytest.mark.parametrize("told_apart_by", ["draw", "time"])
def test_last_weeks_sample_is_not_this_weeks(tmp_path, told_apart_by):
    def fitted(*samples):
        lines = [
            {
                "decision": "right",
                "text": text,
                "stop": False,
                "sample": True,
                told_apart_by: f"2026-03-0{day}",
            }
            for day, sample in enumerate(samples, start=1)
            for text in sample
        ]
        (tmp_path / "d.jsonl").write_text("\n".join(map(json.dumps, lines)))
        decisions = arguments_of_fit(Reading(), [str(tmp_path / "d.jsonl")], [], [], Notices())
        return TamperDetector(word_list, protect="spam").fit(week(), **decisions)

    last_weeks = week()[:22] + [f"{text} then" for text in honest(78, seed=5)]
    assert fitted(last_weeks).review_ is None
    assert fitted(last_weeks, week()[100:130]).review_.n_decisions == 30
