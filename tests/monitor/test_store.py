"""The window in a real server, which these tests start on loopback."""

import copy
import multiprocessing
import os
import pickle

import pytest
import redis

from benchmarks.common.service import REDIS, free_port, redis_server
from skadvtext import ProbeMonitor, load, save
from tests.traffic import honest

pytestmark = pytest.mark.skipif(not REDIS, reason="it needs redis-server or valkey-server")
TRIES = [f"call this number before noon to claim your {one}" for one in "abcdef"]


def test_monitors_with_one_store_mark_what_one_monitor_would(tmp_path):
    stream, senders = honest(300), [at % 2 for at in range(300)]
    expected = ProbeMonitor().observe(stream, senders).tolist()
    with redis_server(tmp_path) as address:
        three = [ProbeMonitor(store=address) for _ in range(3)]
        marks = [three[at % 3].observe([stream[at]], [senders[at]])[0] for at in range(300)]
    assert marks == expected
    assert any(expected)


def test_the_window_outlives_the_monitor_and_the_server_and_holds_no_text(tmp_path):
    with redis_server(tmp_path, port := free_port()) as address:
        (first := ProbeMonitor(store=address)).observe(TRIES[:2])
        assert pickle.loads(pickle.dumps(first)).observe(TRIES[2:3]).tolist() == [False]
    with pytest.raises(ConnectionError, match=str(port)):
        first.observe(TRIES[3:4])
    with redis_server(tmp_path, port):
        assert ProbeMonitor(store=address).observe(TRIES[3:]).all()
        client = redis.Redis.from_url(address)
        assert "claim" not in str([client.xrange(key) for key in client.scan_iter()])


def test_the_store_keeps_about_one_window(tmp_path):
    with redis_server(tmp_path) as address:
        ProbeMonitor(store=address, window=50).observe(honest(600))
        client = redis.Redis.from_url(address)
        assert 50 <= client.xlen(next(client.scan_iter())) <= 200


def test_a_password_is_never_shown_or_saved(tmp_path):
    monitor = ProbeMonitor(window=10, store=f"redis://:secret@127.0.0.1:{free_port()}/0")
    with pytest.raises(ConnectionError) as failure:
        monitor.observe(["hi"])
    assert "secret" not in f"{monitor!r} {failure.value}"
    save(monitor, tmp_path / "monitor.skadv")
    assert load(tmp_path / "monitor.skadv").store is None


@pytest.mark.parametrize("address", ["redis://me:secret@host/2", "redis://host/2?password=secret"])
def test_a_pickle_has_no_password_and_a_copy_has(address):
    monitor = ProbeMonitor(window=10, store=address)
    assert b"secret" not in pickle.dumps(monitor)
    assert pickle.loads(pickle.dumps(monitor)).store == "redis://host/2"
    assert copy.copy(monitor).store == copy.deepcopy(monitor).store == address


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
def test_forked_copies_see_each_others_tries(tmp_path):
    with redis_server(tmp_path) as address:
        (monitor := ProbeMonitor(store=address)).observe(TRIES[:1])
        for text in TRIES[1:3]:
            child = multiprocessing.get_context("fork").Process(
                target=monitor.observe, args=[[text]]
            )
            child.start()
            child.join()
        assert monitor.observe(TRIES[3:4]).tolist() == [True]


@pytest.mark.parametrize(
    ("trouble", "cure"),
    [
        ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"),
        ("REPLICAOF 127.0.0.1 {}", "REPLICAOF NO ONE"),
    ],
)
def test_a_store_that_only_reads_is_down_until_it_writes_and_is_connected_anew(
    tmp_path, monkeypatch, trouble, cure
):
    monkeypatch.setattr("skadvtext.monitor._store._PAUSE", 0)
    with redis_server(tmp_path) as address:
        monitor, client = ProbeMonitor(store=address), redis.Redis.from_url(address)
        monitor.observe(TRIES[:1])
        client.execute_command(*trouble.format(free_port()).split())
        connections = client.info()["total_connections_received"]
        for texts in (TRIES[1:2], []):  # the service asks with no texts, for its health
            with pytest.raises(ConnectionError):
                monitor.observe(texts)
        assert client.info()["total_connections_received"] > connections
        client.execute_command(*cure.split())
        assert monitor.observe(TRIES[2:]).tolist() == [False, True, True, True]


def test_what_the_store_holds_expires(tmp_path):
    with redis_server(tmp_path) as address:
        monitor, client = ProbeMonitor(store=address), redis.Redis.from_url(address)
        monitor.observe([])
        client.xadd(key := "skadvtext:monitor:1", {"from": "", "trace": bytes(18)}, id="1-1")
        monitor.observe(TRIES[:1])
        assert (client.xlen(key), 0 < client.ttl(key) <= 7 * 24 * 3600) == (1, True)
        assert -1 not in map(client.ttl, client.scan_iter())
