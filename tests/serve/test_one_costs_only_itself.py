"""One costly or broken request among ordinary ones, against a real service on loopback."""

import json
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.common.service import service, wait_for
from skadvtext import TamperDetector, save
from tests.io.planted import multipart, part
from tests.toys import spam_filter
from tests.traffic import honest

FILTER, HAM, _ = spam_filter()
ORDINARY = honest(200)


def nested_mail():
    message = part("text/plain", "see you at six\n" * 70_000)
    for _ in range(300):
        message = multipart("mixed", message)
    return message


def texts(text):
    return "/check", {"texts": [text]}


#: Each request, its status, and whether its text comes back as truncated.
ODD = {
    "a colour": (lambda: texts('<p style="color:color()">hi</p>'), 200, False),
    "an escape": (lambda: texts("<style>\\d800{color:red}</style><p>hi"), 200, False),
    "a number": (lambda: texts(f"<p style='top:{'1' * 4301}px'>hi"), 200, False),
    "a rule": (
        lambda: texts("<style>p{" + "top:0;" * 30000 + "}</style>" + "<p>hi" * 19990),
        200,
        True,
    ),
    "attributes": (
        lambda: texts(f"<p {' '.join(f'a{at}' for at in range(40_000))}>hi</p>"),
        200,
        True,
    ),
    "a nested mail": (lambda: ("/check/mail", nested_mail()), 200, True),
    "prose": (lambda: texts((" ".join(HAM) * 5000)[:5_000_000]), 200, True),
    "keys": (lambda: ("/check", json.dumps(dict.fromkeys(range(10**6), 0)).encode()), 422, None),
}


@pytest.fixture(scope="module")
def served(folder):
    shutil.copy(folder / "guard.skadv", folder / "live.skadv")
    with service(folder, "-d live.skadv -m target.py:model") as started:
        yield started
        started.process.send_signal(signal.SIGTERM)
        started.process.wait(40)


def assert_all_get_their_verdicts(served, guard):
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda text: served.client().check(text), ORDINARY))
    assert {status for status, _ in replies} == {200}
    actions = [reply["findings"][0]["action"] for _, reply in replies]
    assert actions == [one.action for one in guard.examine(ORDINARY)]
    status, health = served.client().send("/health")
    assert (status, health["status"]) == (200, "ok")
    assert not any("target" in warning for warning in health["warnings"])


@pytest.mark.parametrize("kind", ODD)
def test_among_two_hundred_ordinary_requests(served, guard, kind):
    make, expected, is_cut = ODD[kind]
    request = make()
    with ThreadPoolExecutor(1) as thread:
        odd = thread.submit(served.client().send, *request)
        assert_all_get_their_verdicts(served, guard)
    status, reply = odd.result()
    assert status == expected
    if status == 200:
        [finding] = reply["findings"]
        assert finding["truncated"] == is_cut
        assert finding["action"] == "review" or kind not in ("a nested mail", "prose")
    else:
        assert "too many values" in reply["error"]


def test_half_a_header_gets_408_and_a_client_that_leaves_frees_its_place(folder, guard):
    def connected():
        return socket.create_connection(("127.0.0.1", served.port), timeout=60)

    body = b'{"texts": ["hello"]}'
    head = b"POST /check HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with service(folder, "-d guard.skadv -m target.py:model --max-queue 5 --timeout 8") as served:
        with connected() as slow, ThreadPoolExecutor(1) as thread:
            slow.sendall(head[:30])
            waiting = thread.submit(served.client().check, "WAIT")
            wait_for((folder / "waiting").exists)
            leavers = [connected() for _ in range(4)]
            for one in leavers:
                one.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body) + body)
            wait_for(lambda: served.client().check()[0] == 503)
            for one in leavers:
                one.close()
            wait_for(lambda: served.client().check()[0] == 200)
            (folder / "waiting").unlink()
            assert waiting.result()[0] == 200  # so it was not the time-out that freed them
            assert_all_get_their_verdicts(served, guard)
            assert slow.recv(100).startswith(b"HTTP/1.1 408")
        served.process.send_signal(signal.SIGTERM)
        served.process.wait(40)


def test_a_targets_warning_is_logged_without_its_words(served):
    assert served.client().check("WARN secret")[0] == 200
    assert "A UserWarning came from" in served.log.read_text()
    assert "secret" not in served.log.read_text()


def test_a_guard_that_protects_nothing_does_not_replace_one_that_does(served, folder):
    save(TamperDetector(FILTER).fit(HAM), folder / "live.skadv")
    wait_for(lambda: "not taken up" in str(served.client().send("/health")[1]["warnings"]))
    assert "protects no label" in served.log.read_text()
    assert served.client().check("Claim your free prize now")[1]["findings"][0]["action"] == "block"
