"""A moderator's week at the command line, and the slips that must not pass in silence."""

import json
import random
import re
from pathlib import Path

import joblib
import pandas as pd
import pytest
from sklearn.base import clone

from skadvtext.io import write_attack_log
from tests.toys import lexicon_model, spam_filter
from tests.traffic import honest, week

FILTER, HAM, SPAM = spam_filter()
FIT = "fit week.csv -m words.txt -o guard.skadv"
SCAN = "-d guard.skadv -m words.txt"
CLEARED, MISSED = "Our band is called J a c k p o t", "Best evening ever with VEXOLA55"


@pytest.fixture(autouse=True)
def _files(run):
    Path("words.txt").write_text("jackpot\nfree money\n")
    texts = [*week(), CLEARED, MISSED]
    ids = [f"c{n}" for n in range(len(texts))]
    pd.DataFrame({"id": ids, "author": "a reader", "comment": texts}).to_csv(
        "week.csv", index=False
    )
    Path("new.txt").write_text(f"{CLEARED}\nlunch, then Vexola55\nfr33 m0ney\n")


def decide(name, *decisions):
    rows = [{"row": 1, "decision": kind, "text": text, "columns": {}} for text, kind in decisions]
    Path(name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def flags(run):
    return [json.loads(line)["adversarial"] for line in run(f"scan new.txt {SCAN}")[1].splitlines()]


def test_a_list_of_words_is_a_target_and_needs_no_protect(run):
    assert run(FIT)[0] == 0
    status, _, said = run(f"scan week.csv {SCAN} -o out.csv --report r.html")
    assert (status, "Warning" in said) == (0, False)
    assert "<i>id</i> <bdi>c420</bdi></span> <span><i>author</i>" in Path("r.html").read_text()
    assert flags(run) == [1, 0, 1]
    status, out, _ = run(f"audit week.csv {SCAN} --attack leet")
    assert (status, "any flag stops" in out, "Only a corrected" in out) == (0, True, True)


def test_scan_gives_each_row_an_action_and_counts_the_unread(run):
    rng = random.Random(0)
    junk = " ".join("".join(rng.choices("bcdfghjklm", k=7)) for _ in range(700))
    Path("new.txt").write_text(f"a jackpot\nfr33 m0ney\n{honest(1)[0]}\n{junk}\n")
    run(FIT)
    _, out, said = run(f"scan new.txt {SCAN} --report r.html")
    actions = [json.loads(line)["action"] for line in out.splitlines()]
    assert actions == ["block", "block", "pass", "review"]
    assert "2 are to block and 1 to review. Left partly unread: 1" in " ".join(said.split())
    shown = re.findall(r'class="action">(\w+)', Path("r.html").read_text())
    assert set(shown) == {"block", "review"}


def test_compare_defences_gives_false_alarms_by_a_column(run):
    texts = ["fr33 m0ney", "a jackpot", CLEARED, *honest(3, 5)]
    rooms = ["hall", "hall", "<b>band", "hall", "hall", "hall"]
    pd.DataFrame({"text": texts, "label": [1, 1, 0, 0, 0, 0], "Room": rooms}).to_csv("test.csv")
    run(FIT)
    compare = f"compare-defences test.csv {SCAN} --traffic week.csv --by"
    status, out, _ = run(f"{compare} room")
    out = " ".join(out.split())
    assert (status, "Self-training" in out, "False alarms by length" in out) == (0, True, True)
    assert "hall 3 0.00% 0.00% <b>band 1 0.00% 100.00%" in out
    assert "&lt;b&gt;band" in Path("defences.html").read_text()
    status, _, err = run(f"{compare} floor")
    assert (status, "floor" in err) == (1, True)


@pytest.mark.parametrize("given", ["--reviewed d.jsonl", "--missed d.jsonl --cleared d.jsonl"])
def test_decisions_come_back(run, given):
    decide("d.jsonl", (CLEARED, "cleared"), (MISSED, "missed"), ("fr33 m0ney", "right"))
    assert "vexola55" in run(f"{FIT} --text-column comment {given}")[2]
    assert flags(run) == [0, 1, 1]


def test_a_later_review_stands(run):
    decide("a.jsonl", (CLEARED, "cleared"), (MISSED, "missed"))
    decide("b.jsonl", (CLEARED, "missed"))
    assert "2 more to stop and 0 more" in run(f"{FIT} --reviewed a.jsonl --reviewed b.jsonl")[2]
    assert flags(run) == [1, 1, 1]


def download(name, *lines):
    Path(name).write_text("".join(json.dumps({"row": 1, **line}) + "\n" for line in lines))


def test_the_time_of_a_decision_counts_and_not_the_order_of_the_files(run):
    download("a.jsonl", {"decision": "right", "text": CLEARED, "stop": False, "time": "2027-01-02"})
    download("b.jsonl", {"decision": "missed", "text": CLEARED, "time": "2027-01-01T23:00:00.000Z"})
    decide("old.jsonl", (CLEARED, "right"))
    run(f"{FIT} --reviewed a.jsonl --reviewed b.jsonl --reviewed old.jsonl")
    assert flags(run)[0] == 0


def test_a_reviewed_sample_is_told_from_examples_and_gives_intervals(run):
    sample = [
        {"decision": "right", "text": text, "stop": False, "sample": True} for text in week()[:30]
    ]
    download("d.jsonl", *sample, {"decision": "missed", "text": MISSED, "names": ["Best Evening"]})
    said = " ".join(run(f"{FIT} --reviewed d.jsonl")[2].split())
    assert "a sample of 30 texts, and from 1 more to stop and 0 more to pass" in said
    assert "these names: best evening." in said
    assert re.search(r"False alarms: [\d.]+% \([\d.]+% to [\d.]+%\).*lets through: ", said)
    pd.read_json("d.jsonl", lines=True).to_csv("d.csv", sep=";", index=False)
    assert " ".join(run(f"{FIT} --reviewed d.csv")[2].split()).endswith(said[said.index("Wrote") :])
    assert "set without it" in run(f"recalibrate week.csv {SCAN} -o new.skadv")[2]
    assert "as without a review" in " ".join(run(f"{FIT} --cleared new.txt")[2].split())


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{FIT} --reviewed new.txt", "no column 'decision'"),
        (f"{FIT} --reviewed odd.jsonl", "has the decision 'maybe'"),
        ("fit odd.jsonl -m words.txt -o g.skadv", "add --reviewed odd.jsonl"),
        (f"scan new.txt {SCAN} --reviewed odd.jsonl", "add --report"),
        ("fit week.csv -m wrods.txt -o g.skadv", "wrods.txt"),
        ("fit texts.csv --method mine.py:Mine -o g.skadv", "only compare"),
    ],
)
def test_a_slip_is_one_line(run, command, message):
    decide("odd.jsonl", (MISSED, "maybe"))
    status, _, err = run(command)
    assert (status, len(err.splitlines()), message in err) == (1, 1, True)


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl", "out.xlsx"])
def test_the_guards_own_flags_are_not_taken_as_truth(run, output):
    run(FIT)
    run(f"scan week.csv {SCAN} -o {output}")
    for command in (f"fit {output} -m words.txt", f"recalibrate {output} {SCAN}"):
        status, _, err = run(f"{command} -o again.skadv")
        assert (status, "own flags, not the truth" in err, "--reviewed" in err) == (1, True, True)


def test_flags_that_someone_has_edited_are_taken_with_a_warning(run):
    run(FIT)
    run(f"scan week.csv {SCAN} -o out.csv")
    table = pd.read_csv("out.csv")
    table.loc[table.comment == MISSED, "adversarial"] = 1
    table.loc[table.comment == CLEARED, "adversarial"] = 0
    table.to_csv("out.csv", index=False)
    status, _, err = run("fit out.csv -m words.txt -o again.skadv")
    assert (status, "Some have been edited" in err) == (0, True)


def test_a_label_that_the_target_never_gives(run):
    said = run("fit week.csv -m tests.traffic:word_list --protect junk -o g.skadv")[2]
    assert re.search(r"No text had the label 'junk'.*\['ham', 'spam'\]", said)
    status, _, said = run(f"{FIT} --protect junk")
    assert (status, "'junk'" in said, "(blocked)" in said) == (1, True, True)


def test_a_retrained_filter_is_noticed_and_the_advice_ends_the_warning(run):
    joblib.dump(FILTER, "old.joblib")
    texts = HAM[10:] + SPAM[10:]
    joblib.dump(clone(FILTER).fit(texts, FILTER.predict(texts)), "new.joblib")
    run("fit week.csv -m old.joblib --protect spam -o g.skadv")
    assert "Warning" not in run("scan week.csv -d g.skadv -m old.joblib")[2]
    assert "skadvtext recalibrate" in run("scan week.csv -d g.skadv -m new.joblib")[2]
    assert "Warning" not in run("recalibrate week.csv -d g.skadv -m new.joblib -o h.skadv")[2]
    assert "Warning" not in run("scan week.csv -d h.skadv -m new.joblib")[2]


def test_changed_traffic_is_warned_of_once_for_the_whole_file(run):
    run(FIT)
    texts = honest(600, 1) + [f"{text} j4ckp0t" for text in honest(600, 2)]
    Path("siege.txt").write_text("\n".join(texts))
    said = run(f"scan siege.txt {SCAN} -o out.csv")[2]
    assert (said.count("skadvtext recalibrate"), "of 1,200 texts" in said) == (1, True)


def test_compare_gives_counts_and_intervals_of_your_own_method_on_another_file(run, attacks):
    Path("mine.py").write_text(
        "from skadvtext.detectors import BaseDetector\n"
        "class Mine(BaseDetector):\n"
        "    def score_texts(self, texts):\n"
        "        return [-abs(a - b) for a, b in self.model_.predict_logits(texts)]\n"
    )
    is_early = attacks.groups < 30
    write_attack_log(attacks.subset(is_early), "fit.csv", model=lexicon_model())
    write_attack_log(test := attacks.subset(~is_early), "test.csv", model=lexicon_model())
    compare = "compare test.csv --fit-on fit.csv -m tests.toys:MODEL --method mine.py:Mine"
    status, out, _ = run(f"{compare} --method msp")
    out = " ".join(out.split())
    assert (status, "Mine" in out, "MSP" in out) == (0, True, True)
    assert f"Measured on {test.y.sum()} attacks and {len(test) - test.y.sum()} clean texts" in out
    assert re.search(r"Mine 100\.0 .*? 100-100 ", out)
