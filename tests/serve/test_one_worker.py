"""A real service on loopback: its replies, its limits, and a target that fails."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.common.service import Client, service, wait_for
from skadvtext.cli import main
from skadvtext.io import read_mail
from tests.toys import ROOT, spam_filter

_, HAM, SPAM = spam_filter()
DISGUISED, TOKEN = "cl41m a fr33 p r i z e", "a-token-of-some-length"
TRIES = [
    f"call this number before noon to claim your {one}" for one in ("gift", "pay", "win", "car")
]


@pytest.fixture(scope="module")
def served(folder):
    with service(folder, "-d guard.skadv -m target.py:model --max-queue 6") as started:
        yield started


def test_findings_are_those_of_examine(served, guard):
    texts = [DISGUISED, "", *HAM, *SPAM, "word " * 30_000]
    status, reply = served.client().check(*texts)
    assert (status, reply["monitor"], reply["findings"][0]["action"]) == (200, "off", "block")
    for name in ("action", "reason", "label", "repaired_text", "truncated"):
        expected = [getattr(one, name) for one in guard.examine(texts)]
        assert [one[name] for one in reply["findings"]] == expected
    assert served.client().check()[1]["findings"] == []


def test_the_manuals_request_works(served):
    page = (ROOT / "docs" / "serving.md").read_text()
    [(path, body)] = re.findall(r"curl http://127.0.0.1:8000(\S+) --json '(.*)'", page)
    [finding] = served.client().send(path, body)[1]["findings"]
    assert (finding["action"], finding["repaired_text"]) == ("block", "claim a free prize")


def test_half_an_emoji_and_junk_get_a_verdict(served):
    rng = random.Random(0)
    junk = " ".join("".join(rng.choices("abcdefg0134$", k=8)) for _ in range(2200))
    half, long = served.client().check("hello \ud83d there", junk, senders=["\ud83d", 7])[1][
        "findings"
    ]
    assert (half["action"], half["truncated"], long["truncated"]) == ("pass", False, True)


def test_a_senders_search_is_marked_and_the_action_stays(served, guard):
    reply = served.client().check(*TRIES, TRIES[0] + "!", senders=[*"aaaab"])[1]
    assert [one["probing"] for one in reply["findings"]] == [False, False, False, True, False]
    assert reply["findings"][3]["action"] == guard.examine(TRIES)[3].action


def test_a_raw_mail_is_read_as_scan_reads_it(served, guard):
    mail = (
        b"From: a@example.org\nSubject: Hi\nContent-Type: multipart/mixed; boundary=b\n\n"
        b"--b\n\n"
        + DISGUISED.encode()
        + b"\n--b\nContent-Type: application/pdf; name=a.pdf\n\n.\n--b--\n"
    )
    reply = served.client().send("/check/mail", mail, **{"Content-Type": "message/rfc822"})[1]
    [expected] = guard.examine([read_mail(mail)])
    assert reply["findings"][0]["repaired_text"] == expected.repaired_text != expected.text
    assert ("a.pdf" in reply["problem"], reply["monitor"]) == (True, "on")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"text": "hi"}, "texts: Field required"),
        ({"texts": "hi"}, "valid list"),
        ({"texts": [None]}, "texts.0"),
        ({"texts": ["hi"], "sender": ["a"]}, "sender: Extra"),
        ({"texts": ["hi"], "senders": []}, "1 texts, but 0 senders"),
        ({"texts": [["a", "b"]]}, "fitted on single texts"),
        ({"texts": ["hi"] * 1001}, "at most 1000"),
        (b'{"texts": [', "JSON"),
    ],
)
def test_a_request_of_the_wrong_form_is_told_why(served, body, cause):
    status, reply = served.client().send("/check", body)
    assert (status, list(reply)) == (422, ["error"])
    assert cause in reply["error"]


@pytest.mark.parametrize(
    ("path", "body"), [("/nothing", None), ("/check", b"[" * 100_000)], ids=[0, 1]
)
def test_every_refusal_has_one_form(served, path, body):
    status, reply = served.client().send(path, body)
    assert (status // 100, list(reply)) == (4, ["error"])


def test_a_large_request_is_refused_before_it_is_sent(served):
    assert served.client().send("/check", b"", **{"Content-Length": str(2**25 + 1)})[0] == 413
    assert served.client().send("/check/mail", (b"a" * 2**20 for _ in range(33)))[0] == 413


@pytest.mark.parametrize("header", [{"Host": "site.example"}, {"Origin": "http://site.example"}])
def test_a_web_page_cannot_use_it(served, header):
    assert served.client().send("/check", {"texts": ["hi"]}, **header)[0] == 403


def test_waiting_requests_share_a_batch_and_more_are_refused(served, folder):
    before = served.metrics()["batches_total"] if served.client().check("hi") else None
    with ThreadPoolExecutor(7) as threads:
        first = threads.submit(served.client().check, "WAIT")
        wait_for((folder / "waiting").exists)
        others = [threads.submit(served.client().check, text) for text in HAM[:6]]
        wait_for(lambda: any(one.done() for one in others))
        (folder / "waiting").unlink()
    assert sorted(one.result()[0] for one in [first, *others]) == [200] * 6 + [503]
    assert served.metrics()["batches_total"] - before <= 3


def test_a_text_that_fails_the_target_fails_alone_and_is_not_logged(served, folder):
    with ThreadPoolExecutor(3) as threads:
        threads.submit(served.client().check, "WAIT too")
        wait_for((folder / "waiting").exists)
        bad, good = (
            threads.submit(served.client().check, one) for one in ("FAIL secret", HAM[0] + "!")
        )
        served.metrics()  # which gives both the time to arrive
        (folder / "waiting").unlink()
    assert bad.result() == (502, {"error": "The target failed with RuntimeError."})
    assert good.result()[1]["findings"][0]["action"] == "pass"
    assert "RuntimeError" in served.log.read_text()
    assert "secret" not in served.log.read_text()


def test_the_routes_are_described(served):
    paths = served.client().send("/openapi.json")[1]["paths"]
    assert sorted(paths) == ["/check", "/check/mail", "/health", "/metrics"]
    assert served.client().send("/docs")[0] == 200


def test_a_target_that_hangs_is_said_to_and_is_loaded_again(folder):
    with service(folder, "-d guard.skadv -m target.py:model --timeout 2", token=TOKEN) as served:
        assert Client(served.port).check("hi")[0] == Client(served.port).send("/metrics")[0] == 401
        assert Client(served.port, {"Authorization": "Bearer wrong"}).check("hi")[0] == 401
        assert Client(served.port).send("/health")[0] == 200
        status, reply = served.client().check("HANG")
        assert (status, list(reply)) == (504, ["error"])
        wait_for(lambda: served.client().check("hello")[0] == 200)
        assert "hangs" in served.log.read_text()
    assert TOKEN not in served.log.read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--host 0.0.0.0", "needs a token"),
        ("--token-file target.py --store localhost", "redis://"),
        ("--store redis://localhost:port", "an address such as"),
        ("--store redis://localhost/0?ssl=false", "an option that can't be used"),
        ("--store redis://localhost/0?decode_responses=true", "an option that can't be used"),
        ("--monitor-file guard.skadv", "holds no monitor"),
        ("-d target.py", "target.py"),
    ],
)
def test_it_does_not_start_on_a_mistake(folder, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(folder)
    with pytest.raises(SystemExit, match="1"):
        main(f"serve -d guard.skadv -m filter.joblib {arguments}".split())
    assert cause in capsys.readouterr().err
