"""Several processes: their metrics, reloads, a worker's death, and one store."""

import hashlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from copy import deepcopy

import pytest

from benchmarks.common.service import REDIS, free_port, redis_server, service, wait_for
from skadvtext import save
from tests.toys import spam_filter
from tests.traffic import honest

_, HAM, SPAM = spam_filter()
DISGUISED = "cl41m a fr33 p r i z e"


@pytest.fixture(scope="module")
def served(folder):
    shutil.copy(folder / "guard.skadv", folder / "live.skadv")
    with service(folder, "-d live.skadv -m filter.joblib", workers=2) as started:
        yield started


@contextmanager
def under_load(served):
    """Yield a list that gets the status of each request, while two clients keep asking."""
    statuses, is_over = [], threading.Event()

    def keep_asking():
        while not is_over.wait(0.01):
            statuses.append(served.client().check(DISGUISED)[0])

    with ThreadPoolExecutor(2) as threads:
        asking = [threads.submit(keep_asking) for _ in range(2)]
        try:
            yield statuses
        finally:
            is_over.set()
    assert [one.exception() for one in asking] == [None, None]


def test_eight_clients_get_examines_actions_and_the_metrics_add_up(served, guard):
    texts, before = [DISGUISED, *HAM, *SPAM], served.metrics()
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda text: served.client().check(text)[1], texts))
    actions = [one.action for one in guard.examine(texts)]
    assert [reply["findings"][0]["action"] for reply in replies] == actions
    wait_for(lambda: served.metrics()["request_seconds_count"] >= len(texts))
    added = {name: n - before.get(name, 0) for name, n in served.metrics().items()}
    assert added['texts_total{action="block"}'] == actions.count("block")
    assert added['flags_total{reason="disguise"}'] >= 1
    assert added["queries_total"] > len(set(texts)) - 1


def test_drift_shows_though_texts_come_one_at_a_time(served):
    assert served.metrics()["traffic_changed"] == 0
    client = served.client()
    for text in honest(400):
        client.check(f"{text} {DISGUISED}"[-len(DISGUISED) - 6 :])
    metrics = served.metrics()
    assert metrics["flag_share"] > 0.5 > metrics["flag_share_at_fit"]
    assert metrics["traffic_changed"] == 1
    assert "far from" in client.send("/health")[1]["warnings"][0]
    assert "recalibrate" in served.log.read_text()


def test_a_new_file_is_taken_up_and_a_damaged_one_is_not_even_by_a_new_worker(
    served, folder, guard
):
    path, lax = folder / "live.skadv", deepcopy(guard)
    lax.threshold_ = 1e9
    with under_load(served) as statuses:
        save(lax, path)
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
        wait_for(lambda: served.log.read_text().count(digest) == 2)
        path.write_bytes(path.read_bytes()[:500])
        wait_for(lambda: served.log.read_text().count("not taken up") >= 2)
    assert set(statuses) == {200}
    for worker in served.workers():
        worker.kill()
    served.wait_for_workers(4)
    assert served.client().check(DISGUISED)[1]["findings"][0]["action"] == "pass"
    health = served.client().send("/health")[1]
    assert (health["detector"], "not taken up" in health["warnings"][0]) == (digest, True)
    assert served.metrics()["recent_texts"] == 1


@pytest.mark.skipif(not REDIS, reason="it needs redis-server or valkey-server")
def test_two_services_share_a_store_and_go_on_without_it(folder):
    tries = [f"call this number before noon to claim your {one}" for one in "abcdef"]
    port = free_port()
    arguments = f"-d guard.skadv -m filter.joblib --store redis://127.0.0.1:{port}/0"
    with ExitStack() as stack:
        with redis_server(folder, port):
            both = [stack.enter_context(service(folder, arguments)) for _ in range(2)]
            replies = [both[at % 2].client().check(tries[at], senders=["a"])[1] for at in range(4)]
            assert [one["findings"][0]["probing"] for one in replies] == [False] * 3 + [True]
        status, reply = both[0].client().check(DISGUISED, senders=["a"])
        assert (status, reply["monitor"]) == (200, "left out")
        assert [reply["findings"][0][name] for name in ("action", "probing")] == ["block", None]
        with redis_server(folder, port):
            wait_for(lambda: both[0].client().check("hi")[1]["monitor"] == "on")
            assert both[0].client().check(tries[4], senders=["a"])[1]["findings"][0]["probing"]


def test_the_supervisor_never_loads_the_target_and_threads_follow_the_quota(folder, monkeypatch):
    note = "\nopen('loads', 'a').write(f'{os.getpid()} {os.environ[\"OMP_NUM_THREADS\"]}\\n')"
    (folder / "noting.py").write_text((folder / "target.py").read_text() + note)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # joblib reads it beside a container's quota
    monkeypatch.setenv("PYTHON_CPU_COUNT", "64")
    with service(folder, "-d guard.skadv -m noting.py:model", workers=2) as started:
        loads = dict(map(str.split, (folder / "loads").read_text().splitlines()))
        assert str(started.process.pid) not in loads
    assert list(loads.values()) == ["1"] * 3
