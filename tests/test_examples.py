import gc
import json
import random
import runpy
import socket
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.request import ProxyHandler, Request, build_opener

import joblib
import pytest

from skadvtext import TamperDetector, load, save
from tests.toys import ROOT, spam_filter

SERVICE = ROOT / "examples" / "service.py"
SCRIPTS = sorted(set((ROOT / "examples").glob("*.py")) - {SERVICE})
FILTER, HAM, SPAM = spam_filter()


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.name)
def test_example_runs(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out.strip()


@contextmanager
def served(app):
    """Yield a function that sends each sender's texts in order, all senders at once."""
    uvicorn = pytest.importorskip("uvicorn")
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    opener = build_opener(ProxyHandler({}))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/check"

        def ask(sender, text):
            body = json.dumps({"text": text, "sender": sender}).encode()
            with opener.open(Request(address, body, {"Content-Type": "application/json"})) as reply:
                return json.load(reply)

        def send(streams, clients):
            with ThreadPoolExecutor(clients) as threads:
                return list(threads.map(lambda who: [ask(who, t) for t in streams[who]], streams))

        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield send
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def create_app():
    pytest.importorskip("fastapi")
    return runpy.run_path(str(SERVICE))["create_app"]


def test_sixteen_clients_get_the_serial_answers(create_app, tmp_path, monkeypatch):
    save(TamperDetector(FILTER, protect="spam").fit(HAM), tmp_path / "guard.skadv")
    joblib.dump(FILTER, tmp_path / "filter.joblib")
    monkeypatch.setenv("GUARD", str(tmp_path / "guard.skadv"))
    monkeypatch.setenv("MODEL", str(tmp_path / "filter.joblib"))
    streams = {
        str(n): [HAM[n], SPAM[n].translate(str.maketrans("aeio", "4310"))]
        + [f"{SPAM[n]} {word}" for word in ("a", "b", "c", "d")]
        for n in range(16)
    }
    answers = []
    for clients in (1, 16):
        with served(create_app()) as send:
            answers.append(send(streams, clients))
    assert answers[0] == answers[1]
    assert sum(replies[1]["flagged"] for replies in answers[0]) > 8
    assert all(replies[-1]["probing"] for replies in answers[0])


def test_the_services_memory_is_flat_once_its_cache_and_window_are_full(create_app):
    guard = TamperDetector(FILTER, protect="spam").fit(HAM)
    guard.model_.cache.max_bytes = 10_000
    guard.model_.clear_cache()
    rng, words, sizes = random.Random(0), HAM[1].split(), []
    tracemalloc.start()
    with served(create_app(guard, window=20)) as send:
        for _ in range(3):
            send(
                {str(n): [" ".join(rng.choices(words, k=6)) for _ in range(8)] for n in range(16)},
                16,
            )
            gc.collect()
            ours = tracemalloc.Filter(True, str(ROOT / "skadvtext" / "*"))
            sizes.append(
                sum(one.size for one in tracemalloc.take_snapshot().filter_traces([ours]).traces)
            )
    tracemalloc.stop()
    assert sizes[2] - sizes[1] < 4000  # keeping each reply would add five times that


def test_the_service_gives_a_verdict_on_half_an_emoji_and_on_junk(create_app):
    rng = random.Random(0)
    junk = " ".join("".join(rng.choices("abcdefg0134$", k=8)) for _ in range(2200))
    with served(create_app(TamperDetector(FILTER, protect="spam").fit(HAM))) as send:
        [replies] = send({"a": ["hello \ud83d there", junk]}, 1)
    assert (replies[0]["label"], replies[0]["flagged"]) == ("ham", False)
    assert [reply["truncated"] for reply in replies] == [False, True]


def test_the_service_is_warm_before_it_serves(create_app, tmp_path):
    save(TamperDetector(FILTER, protect="spam").fit(HAM), tmp_path / "guard.skadv")
    guard = load(tmp_path / "guard.skadv", model=FILTER)
    create_app(guard)
    assert {"_screen", "_reader", "_quick_reader", "_digger"} <= vars(guard.repairers_[0]).keys()
