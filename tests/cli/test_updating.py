import json
from pathlib import Path

import joblib
import pandas as pd
import pytest

from skadvtext import load

FIT = "fit week.csv -m filter.joblib"
UPDATE = f"{FIT} --update guard.skadv -o guard.skadv"
NAME, BAND = "Best evening ever with VEXOLA55", "Our band is called Fr33 Pr1ze"


@pytest.fixture(autouse=True)
def _files(run):
    assert run("demo --sample-files")[0] == 0
    options = "--protect spam --fpr 0.03 --language en,de --max-queries 9 --seed 4"
    rule = "--threshold-label spam --threshold 0.6"
    assert run(f"{FIT} {options} -o guard.skadv")[0] == 0
    assert run(f"{FIT} {rule} --protect 1 -o ruled.skadv")[0] == 0


def guard(name="guard.skadv"):
    return load(name, model=joblib.load("filter.joblib"))


def test_an_update_keeps_the_settings_and_every_file_that_it_replaces(run):
    def settings():
        return {name: one for name, one in guard().get_params().items() if name != "model"}

    run("recalibrate -m filter.joblib -d guard.skadv --fpr 0.04 -o guard.skadv")
    before, contents = settings(), [Path("guard.skadv").read_bytes()]
    status, _, said = run(f"{UPDATE} --reviewed decisions.jsonl")
    assert (status, settings()) == (0, before | {"fpr": 0.04})
    assert "Of these 102 texts" in said
    contents.append(Path("guard.skadv").read_bytes())
    run(f"{UPDATE} --reviewed decisions.jsonl --max-queries 5")
    assert settings() == before | {"fpr": 0.04, "max_queries": 5}
    assert [file.read_bytes() for file in sorted(Path().glob("guard.*.skadv"))] == contents
    assert run(f"{FIT} --update ruled.skadv -o ruled.skadv")[0] == 0
    assert guard("ruled.skadv").model_.threshold == 0.6
    assert "already" in run("demo --sample-files")[2]


def test_it_forgets_no_decision_unless_it_is_told_to(run):
    run(f"{UPDATE} --reviewed decisions.jsonl")
    content = Path("guard.skadv").read_bytes()
    Path("missed.txt").write_text(NAME)
    status, _, said = run(f"{UPDATE} --missed missed.txt")
    assert (status, Path("guard.skadv").read_bytes()) == (1, content)
    assert "2 decisions, and 1 of them" in said
    assert run(f"{UPDATE} --forget")[0] == 0
    assert guard().traffic_.verdicts == {}


@pytest.mark.parametrize(
    ("header", "labels", "options"),
    [
        ("text,label", ("spam", "ham"), ""),
        ("Comment,Verdict", ("SPAM ", "Ham"), ""),
        ("message,decision", ("removed", "approved"), "--label-map removed=spam,approved=ham"),
        ("text,outcome", (1, 0), "--label-column outcome --label-map 1=spam,0=ham"),
    ],
)
def test_reviewed_takes_a_table_of_texts_and_labels(run, header, labels, options):
    Path("export.csv").write_text(f"{header}\n{NAME},{labels[0]}\nundecided,\n{BAND},{labels[1]}\n")
    assert run(f"{UPDATE} --reviewed export.csv {options}")[0] == 0
    assert len(guard().traffic_.verdicts) == 2
    assert guard().predict(["V E X O L A 5 5", BAND]).tolist() == [1, 0]
    scan = "scan week.csv -m filter.joblib -d guard.skadv --report q.html -o out.csv"
    assert run(f"{scan} --reviewed export.csv {options}")[0] == 0
    assert "more-decisions" not in Path("q.html").read_text()


def test_labels_that_no_moderator_gave_or_that_are_unknown_are_refused(run):
    run("scan week.csv -m filter.joblib -d guard.skadv -o out.csv")
    pd.read_csv("out.csv").drop(columns="input_label").to_csv("out.csv", index=False)
    assert "that a moderator wrote" in run(f"{UPDATE} --reviewed out.csv")[2]
    Path("export.csv").write_text(f"text,label\n{NAME},removed\n")
    assert "--label-map removed=" in run(f"{UPDATE} --reviewed export.csv")[2]


@pytest.mark.parametrize("way", ["--report q.html", "--stream"])
def test_explain_gives_parts_that_add_up_for_passed_texts_too(run, way):
    Path("new.txt").write_text("cl41m a fr33 p r i z e\nSee you at six\nclaim your free prize\n")
    out = run(f"scan new.txt -m filter.joblib -d guard.skadv --explain {way}")[1]
    rows = pd.DataFrame(map(json.loads, out.splitlines()))
    assert rows.filter(like="signal_").sum(axis=1).tolist() == pytest.approx(rows.score.tolist())
    assert rows.signal_repair_blocks.gt(0).tolist() == [True, False, False]
    assert way == "--stream" or "<i>repair_blocks</i> +" in Path("q.html").read_text()
    status, _, said = run("scan new.txt -m tests.toys:MODEL -d d.skadv --explain")
    assert (status, "nothing to explain" in said) == (1, True)


def test_a_journal_is_read_in_order_of_time_across_workers(run):
    Path("journal").mkdir()
    for worker, seconds in (("a-1", (1, 4)), ("a-2", (2, 3))):
        lines = [
            {"time": f"2027-01-01T10:00:0{n}", "sender": worker, "text": f"=hi {n}", "label": "ham"}
            | {"action": "pass", "is_unchecked": n == 4}
            for n in seconds
        ]
        content = "".join(json.dumps(line) + "\n" for line in lines) + '{"time": "2027'
        Path(f"journal/journal-2027-01-01-{worker}.jsonl").write_text(content)
    _, out, said = run("scan journal -m filter.joblib -d guard.skadv --sender-column sender")
    rows = pd.DataFrame(map(json.loads, out.splitlines()))
    assert list(rows)[:4] == ["time", "sender", "text", "served_action"]
    assert rows.text.tolist() == [f"=hi {n}" for n in (1, 2, 3, 4)]
    assert (rows.truncated.tolist(), "2 line(s)" in said) == ([0, 0, 0, 1], True)
