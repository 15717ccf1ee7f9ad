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


def read(run, name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    status, out, said = run(f"repair {name}")
    assert status == 0, said
    return list(map(json.loads, out.splitlines())), said


def test_a_message_that_lacks_a_field_keeps_its_row(run):
    export = json.loads(json.dumps(DISCORD))
    del export["messages"][0]["author"]
    rows, _ = read(run, "hall.json", export)
    assert [(row["sender"], row["text"]) for row in rows] == [
        (None, "hi\nall: ok"),
        ("second", "fr33 prize"),
    ]


def test_discords_forwards_and_embeds_are_read(run):
    embed = {"title": "a", "url": "http://b.example", "color": "#FFFFFF", "timestamp": "2026"}
    embed |= {"fields": [{"name": "c", "value": "d", "isInline": True}], "author": {"name": "e"}}
    embed |= {"footer": {"text": "f", "iconUrl": "http://g.example"}}
    forward = {"timestamp": "2026", "content": "h", "attachments": [{"fileName": "i.png"}]}
    message = {"content": "see http://b.example", "embeds": [embed], "forwardedMessage": forward}
    [row], said = read(run, "hall.json", DISCORD | {"messages": [DISCORD["messages"][0] | message]})
    assert row["text"].split("\n") == ["see http://b.example", *"acdefh"]
    assert "Not read: 1 attachment(s)." in said


def test_telegrams_other_kinds_of_message_are_read_or_counted(run):
    button = {"type": "url", "text": "d", "data": "http://e.example"}
    rich = {"blocks": [{"type": "paragraph", "text": ["fr", {"type": "bold", "text": "ee"}]}]}
    messages = [
        {"id": 1, "text": "", "poll": {"question": "a", "answers": [{"text": "b", "voters": 1}]}},
        {"id": 2, "type": "unsupported"},
        {"text": "c", "text_entities": [{"text": "c"}], "inline_bot_buttons": [[button]]},
        {"id": 4, "type": "message", "rich_message": rich},
        {"id": 5, "type": "service", "action": "edit_group_title", "title": "f"},
        7,
    ]
    export = {"about": "", "chats": {"list": []}, "left_chats": {"list": [{"messages": messages}]}}
    rows, said = read(run, "result.json", export)
    assert [row["text"] for row in rows] == ["a\nb", "c\nd\nhttp://e.example", "free", "f"]
    assert "Not read: 1 item(s) of an unknown form, 1 unsupported message(s)." in said


@pytest.mark.parametrize(
    ("stamp", "texts"),
    [
        ("5/1/26, 9:15 PM - ", ["hi\n01/04/2026 18:00 - live draw\nat six", "ok"]),
        ("01/04/2026 09:15 - ", ["hi", "live draw\nat six", "ok"]),
    ],
)
def test_a_whatsapp_line_that_begins_with_a_date_is_in_some_row(run, stamp, texts):
    chat = f"{stamp}first: hi\n01/04/2026 18:00 - live draw\nat six\n{stamp}second: ok\n"
    assert [row["text"] for row in read(run, "chat.txt", chat)[0]] == texts


@pytest.mark.parametrize(
    "times", [("9:00 vorm.", "3:00 nachm."), ("9:00 da manh\xe3", "3:00 da tarde")]
)
def test_whatsapps_words_for_the_time_of_day(run, times):
    chat = "".join(f"01.04.26, {time} - first: hi\n" for time in times * 3)
    assert [row["text"] for row in read(run, "chat.txt", chat)[0]] == ["hi"] * 6


@pytest.mark.parametrize("stamp", ["2024-02-01 10:00:00 - ", "[2024-02-01 10:00:00] "])
def test_a_log_is_no_chat(run, stamp):
    lines = [f"{stamp}INFO: x", f"{stamp}started", "  more", f"{stamp}WARNING: y"]
    assert [row["text"] for row in read(run, "a.log", "\n".join(lines))[0]] == lines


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
