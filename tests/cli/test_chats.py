"""Exports of chats are tables, and lists of words are as moderators keep them."""

import json
from pathlib import Path

import pytest

TELEGRAM = {
    "name": "Club",
    "type": "private_group",
    "messages": [
        {"id": 1, "type": "service", "date": "2026-05-01T09:00:00", "text": ""},
        {
            "id": 2,
            "type": "message",
            "date": "2026-05-01T09:15:00",
            "from": "first",
            "text": "hi\nall: ok",
        },
        {
            "id": 3,
            "type": "message",
            "date": "2026-05-01T09:16:00",
            "from": "second",
            "text": ["fr33 ", {"type": "bold", "text": "prize"}],
        },
    ],
}
DISCORD = {
    "guild": {"name": "Club"},
    "channel": {"name": "hall"},
    "messages": [
        {
            "id": "2",
            "timestamp": "2026-05-01T09:15:00",
            "author": {"name": "first"},
            "content": "hi\nall: ok",
        },
        {
            "id": "3",
            "timestamp": "2026-05-01T09:16:00",
            "author": {"name": "second"},
            "content": "fr33 prize",
        },
    ],
}


def whatsapp(stamp):
    return f"{stamp}Messages are encrypted.\n{stamp}first: hi\nall: ok\n{stamp}second: fr33 prize\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("result.json", json.dumps(TELEGRAM, indent=1)),
        ("result.json", json.dumps(TELEGRAM)),
        ("result.json", json.dumps({"about": "", "chats": {"list": [TELEGRAM]}}, indent=1)),
        ("hall.json", json.dumps(DISCORD, indent=2)),
        ("chat.txt", whatsapp("5/1/26, 9:15\u202fPM - ")),
        ("chat.txt", whatsapp("5/1/26,\xa09:15\xa0PM \u2013 ")),
        ("chat.txt", whatsapp("01.05.26, 21:15 - ").replace("\n", "\r\n")),
        ("chat.txt", whatsapp("\u200e[01/05/2026, 9:15:03 p. m.] ")),
    ],
)
def test_an_export_has_a_row_for_each_message(run, name, content):
    Path(name).write_bytes(content.encode())
    rows = list(map(json.loads, run(f"repair {name}")[1].splitlines()))
    assert [(row["sender"], row["repaired_text"]) for row in rows] == [
        ("first", "hi\nall: ok"),
        ("second", "free prize"),
    ]
    assert ":15" in rows[0]["time"]


@pytest.mark.parametrize("at", [0, 1])
def test_a_message_that_lacks_a_field_is_named(run, at):
    export = json.loads(json.dumps(DISCORD))
    del export["messages"][at]["author"]
    Path("hall.json").write_text(json.dumps(export, indent=2))
    status, _, said = run("repair hall.json")
    assert (status, f"message number {at + 1} has no 'author'" in said) == (1, True)


def test_json_lines_that_start_like_an_export_are_json_lines(run):
    Path("a.jsonl").write_text('{"name": "a", "messages": [], "text": "hi"}\n' * 2)
    assert len(run("repair a.jsonl")[1].splitlines()) == 2


def test_allowed_phrases_reach_the_filter(run):
    Path("words.txt").write_text("film*\n")
    Path("allow.txt").write_text("film school\n")
    Path("new.txt").write_text("two films\nat film school\n")
    assert run("fit texts.csv -m words.txt --allow allow.txt -o g.skadv")[0] == 0
    out = run("scan new.txt -d g.skadv -m words.txt --allow allow.txt")[1]
    assert [json.loads(line)["label"] for line in out.splitlines()] == [1, 0]
    assert "Warning" in run("scan new.txt -d g.skadv -m words.txt")[2]


@pytest.mark.parametrize(
    "command",
    [
        "repair texts.csv --vocabulary v.txt -o v.txt",
        "fit texts.csv -m w.txt --allow v.txt -o v.txt",
    ],
)
def test_no_input_is_overwritten(run, command):
    Path("v.txt").write_text("xbox\n")
    status, _, said = run(command)
    assert (status, "would replace" in said, Path("v.txt").read_text()) == (1, True, "xbox\n")


@pytest.mark.parametrize("code", ["iw", "eng", "ger-AT"])
def test_old_and_three_letter_codes_of_languages(run, code):
    assert run(f"repair texts.csv --no-guess --language {code}")[0] == 0
