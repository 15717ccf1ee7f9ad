"""From a week of messages to a guard, its audit, and a new threshold."""

import json
from pathlib import Path

import joblib
import pandas as pd
import pytest
from sklearn.base import clone

from skadvtext import load
from tests.tiny import saved, tiny_model
from tests.toys import DATA, needs_data, spam_filter

FILTER, HAM, SPAM = spam_filter()
FIT = "fit messages.csv -m filter.joblib -o guard.skadv --protect spam"


@pytest.fixture(autouse=True)
def _files(run):
    joblib.dump(FILTER, "filter.joblib")
    pd.DataFrame({"message": HAM + SPAM}).to_csv("messages.csv", index=False)
    Path("new.txt").write_text("cl41m the fr33 pr1ze\nSee you at six\n")


def rows(out):
    return [json.loads(line) for line in out.splitlines()]


def test_fit_scan_audit_and_recalibrate(run):
    Path("words.txt").write_text("Xbox\nlol\n")
    assert run(f"{FIT} --language en,de --vocabulary words.txt --vocabulary brb")[0] == 0
    guard = load("guard.skadv", model=FILTER)
    assert (guard.language, guard.vocabulary) == (["en", "de"], ["Xbox", "lol", "brb"])
    found = rows(run("scan new.txt -d guard.skadv -m filter.joblib")[1])
    assert [(row["corrected_label"], row["repaired_text"]) for row in found] == [
        ("spam", "claim the free prize"),
        ("ham", "See you at six"),
    ]
    status, out, said = run("audit messages.csv -d guard.skadv -m filter.joblib --attack leet")
    assert 'classifier is "Digits and signs for letters" (leet)' in " ".join(said.split())
    assert (status, out.split()[-6:-4]) == (0, ["leet", "40"])
    assert "With the guard" in Path("audit.html").read_text()
    assert (
        run("recalibrate messages.csv -d guard.skadv -m filter.joblib -o b.skadv --fpr 0.2")[0] == 0
    )
    assert load("b.skadv", model=FILTER).fpr_ == 0.2


def test_a_threshold_rule_is_kept_in_the_detector(run):
    assert run(f"{FIT} --threshold-label spam --threshold 0.9")[0] == 0
    found = rows(run("scan messages.csv -d guard.skadv -m filter.joblib")[1])
    expected = FILTER.predict_proba(HAM + SPAM)[:, 1] >= 0.9
    assert [row["label"] for row in found] == expected.tolist()


def test_device_and_dtype_reach_a_saved_detectors_model(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SKADVTEXT_DEVICE", "auto")  # so that it is put back
    folder = saved(tmp_path / "model", *tiny_model())
    assert run(f"fit texts.csv -m {folder} --method msp -o msp.skadv")[0] == 0
    usual, half = (
        [row["score"] for row in rows(run(f"scan texts.csv -d msp.skadv {flags}")[1])]
        for flags in ("", "--device cpu --dtype bfloat16")
    )
    assert usual != half == pytest.approx(usual, abs=0.5)


def test_scan_watches_each_senders_near_copies(run):
    run(FIT)
    tries = [f"call this number before noon for your {word}" for word in ("a", "b", "c", "d", "e")]
    pd.DataFrame({"text": tries, "from": list("xxxyx")}).to_csv("tries.csv", index=False)
    scan = "scan tries.csv -d guard.skadv -m filter.joblib"
    assert [row["probing"] for row in rows(run(f"{scan} --monitor")[1])] == [0, 0, 0, 1, 1]
    assert [row["probing"] for row in rows(run(f"{scan} --sender-column from")[1])] == [0] * 4 + [1]


def test_repair_needs_no_model(run):
    assert rows(run("repair new.txt")[1])[0]["repaired_text"] == "claim the free prize"
    assert "Changed 1 of 2" in run("repair new.txt -o plain.txt")[2]
    assert Path("plain.txt").read_text() == "claim the free prize\nSee you at six\n"


def test_repair_may_only_fold_or_learn_from_ordinary_texts(run):
    Path("odd.txt").write_text("\uff46\uff52\uff45\uff45 pr1ze, loveeely\n", encoding="utf-8")
    Path("usual.txt").write_text("".join(f"loveeely {n}\n" for n in range(60)))
    results = [
        rows(run(f"repair odd.txt {flags}")[1])[0]["repaired_text"]
        for flags in ("", "--no-guess", "--ordinary usual.txt")
    ]
    assert results == ["free prize, lovely", "free pr1ze, loveeely", "free prize, loveeely"]
    assert "would replace" in run("repair odd.txt --ordinary usual.txt -o usual.txt")[2]


@needs_data
def test_fit_scan_and_repair_on_russian_chat(run):
    train, traffic, test = (
        DATA / "wild" / f"telegram_ru_{s}.tsv.gz" for s in ("train", "traffic", "test")
    )
    chat = pd.read_csv(train, sep="\t", quoting=3, keep_default_na=False)
    joblib.dump(clone(FILTER).fit(chat.text, chat.label), "chat.joblib")
    assert (
        run(f"fit {traffic} -m chat.joblib --protect 1 --language ru,en --fpr 0.02 -o g.skadv")[0]
        == 0
    )
    found = pd.DataFrame(rows(run(f"scan {test} -d g.skadv -m chat.joblib")[1]))
    is_spam = found.input_label.astype(int) == 1
    assert found.corrected_label[is_spam].mean() > found.label[is_spam].mean() + 0.25
    assert found.adversarial[~is_spam].mean() <= 0.04
    repaired = pd.DataFrame(rows(run(f"repair {test} --language ru,en")[1]))
    assert (repaired.repaired_text != repaired.text)[is_spam].all()


def test_missed_and_cleared_texts_come_back_as_files(run):
    Path("missed.txt").write_text("Best evening ever with VEXOLA55\n")
    pd.DataFrame({"id": [7], "message": ["cl41m the fr33 pr1ze"]}).to_csv("ok.csv", index=False)
    Path("new.txt").write_text("cl41m the fr33 pr1ze\nlunch, then V E X O L A 5 5\na fr33 pr1ze\n")
    status, _, err = run(f"{FIT} --text-column message --missed missed.txt --cleared ok.csv")
    assert (status, "taught these names: vexola55" in err) == (0, True)
    found = rows(run("scan new.txt -d guard.skadv -m filter.joblib --monitor --report r.html")[1])
    assert [row["reason"] for row in found] == [None, "resemblance", "disguise"]
    assert list(found[0])[-4:] == ["truncated", "probing", "reason", "action"]
    assert '<span class="reason">resemblance</span>' in Path("r.html").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit messages.csv -m filter.joblib -o g.skadv --missed new.txt", "need --protect"),
        (f"{FIT} --cleared nowhere.txt", "nowhere.txt"),
        ("fit messages.csv -m filter.joblib -o new.txt --protect spam --missed new.txt", "replace"),
        ("compare-defences messages.csv -m filter.joblib -d d.skadv", "--label-column"),
        ("compare-defences texts.csv -m filter.joblib -d d.skadv --report chart.png", "HTML"),
    ],
)
def test_a_mistake_with_feedback_or_defences_is_one_line(run, command, message):
    status, _, err = run(command)
    assert (status, len(err.splitlines()), message in err) == (1, 1, True)


def test_compare_defences_prints_a_chart_and_a_verdict(run):
    hidden = [text.replace("e", "3").replace("i", "1").replace("o", "0") for text in SPAM]
    labels = ["ham"] * len(HAM) + ["SPAM"] * len(SPAM)
    pd.DataFrame({"text": HAM + hidden, "label": labels}).to_csv("<b>.csv", index=False)
    assert run(FIT)[0] == 0
    status, out, _ = run("compare-defences <b>.csv -m filter.joblib -d guard.skadv")
    assert (status, "####" in out, "stops 40 of 40 bad texts" in out) == (0, True, True)
    page = Path("defences.html").read_text()
    assert (page.count('class="bar '), "&lt;b&gt;.csv" in page) == (5, True)
