import json
import os
import shutil
import stat
import threading
import time
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import joblib
import psutil
import pytest

from benchmarks.common.service import REDIS, redis_server, service, wait_for
from skadvtext import ProbeMonitor, save
from skadvtext.io import TextFile, read_labelled
from tests.toys import spam_filter, tfidf_pipeline

_, HAM, SPAM = spam_filter()
DISGUISED = "cl41m a fr33 p r i z e"


def day(n_ago):
    return datetime.now(UTC).date() - timedelta(n_ago)


def texts_in(journal):
    return read_labelled(TextFile(journal), None)[0]


def warnings_of(served):
    return " ".join(served.client().send("/health")[1]["warnings"])


@pytest.fixture(scope="module")
def served(folder):
    (folder / "kept").mkdir()
    for name in (f"journal-{day(4)}-a-1.jsonl", f"journal-{day(3)}-a-1.jsonl", "notes.jsonl"):
        (folder / "kept" / name).write_text('{"text": "old", "time": "2020"}\n{"text": "cut sh')
    shutil.copy(folder / "filter.joblib", folder / "own.joblib")
    shutil.copy(folder / "guard.skadv", folder / "own.skadv")
    save(ProbeMonitor(), folder / "monitor.skadv")
    options = "--journal kept --journal-days 3 --strikes 2 --monitor-file monitor.skadv"
    with service(folder, f"-d own.skadv -m own.joblib {options}") as started:
        yield started


def test_the_journal_is_private_in_order_and_forgets_only_its_own_old_files(served, folder):
    texts = ["half \ud83d an emoji", "two\nlines", DISGUISED]
    reply = served.client().check(*texts, senders=[1, 2, 3])[1]
    wait_for(lambda: texts_in(folder / "kept") == ["old", *texts], 10)
    old, own, other = sorted((folder / "kept").iterdir())
    assert (str(day(3)) in old.name, other.name) == (True, "notes.jsonl")
    assert stat.S_IMODE(own.stat().st_mode) == 0o600
    line = json.loads(own.read_text().splitlines()[-1])
    assert line.items() >= (reply["findings"][-1] | {"guard": reply["guard"], "sender": 3}).items()
    assert read_labelled(TextFile(own), None) == (texts, None)  # the filter's label is no true one


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_fails_no_request(served, folder):
    served.client().check("first")
    own = wait_for(lambda: "first" in texts_in(folder / "kept") and max(folder.glob("kept/j*")))
    time.sleep(0.5)
    own.unlink()
    own.symlink_to("/dev/full")
    assert served.client().check("during")[0] == 200
    wait_for(lambda: "No space left" in warnings_of(served), 10)
    assert served.client().send("/health")[0] == 200
    assert served.metrics()["unjournalled_total"] == 1
    own.unlink()
    own.write_text('{"text": "cut sh')
    served.client().check("after")
    wait_for(lambda: "after" in texts_in(folder / "kept"), 10)
    wait_for(lambda: "journal" not in warnings_of(served), 10)


def test_a_slow_disk_holds_nothing_up_and_bounds_what_waits(tmp_path, monkeypatch):
    from skadvtext.serve import _journal

    metrics, is_quick = Mock(), threading.Event()
    monkeypatch.setattr(_journal, "make_folder", lambda folder: is_quick.wait())
    monkeypatch.setattr(_journal, "_SLOW", 0.3)
    monkeypatch.setattr(_journal, "_MOST_CHARACTERS_WAITING", 10_000)
    journal = _journal.Journal(str(tmp_path), 3, metrics)
    journal.add([{"time": _journal.now(), "text": f"text {n}"} for n in range(30)])
    wait_for(lambda: "slow" in str(journal.problem), 10)
    is_quick.set()
    journal.close()
    assert (texts_in(tmp_path), journal.problem) == ([f"text {n}" for n in range(10)], None)
    assert metrics.count.call_count == 20


def test_strikes_hold_that_senders_next_texts_and_no_others(served):
    texts = [HAM[0], SPAM[0], HAM[1], DISGUISED, HAM[2], HAM[3], HAM[4], SPAM[1], SPAM[2], HAM[5]]
    findings = served.client().check(*texts, senders=[*"aaaaaba", "", "", ""])[1]["findings"]
    assert [one["strikes"] for one in findings] == [0, 1, 1, 2, 2, 0, 2, None, None, None]
    actions = "pass block pass block review pass review block block pass"
    assert [one["action"] for one in findings] == actions.split()
    assert (findings[4]["reason"], served.metrics()["held_total"]) == ("strikes", 2)


def test_the_monitors_file_is_taken_up_and_the_strikes_stay(served, folder):
    def marks(sender, first):
        notices = [
            f"Your parcel {n} has been sent to the depot today" for n in range(first, first + 9)
        ]
        return [
            one["probing"]
            for one in served.client().check(*notices, senders=[sender] * 9)[1]["findings"]
        ]

    served.client().check(SPAM[0], senders=["c"])
    assert any(marks("e", 100))
    routine = [f"Your parcel {n} has been sent to the depot today" for n in range(50)]
    save(ProbeMonitor().fit(routine), folder / "monitor.skadv")
    wait_for(lambda: "taken up the monitor's file" in served.log.read_text(), 20)
    assert not any(marks("d", 200))
    assert served.client().check(HAM[0], senders=["c"])[1]["findings"][0]["strikes"] == 1


def test_a_filter_that_changes_on_disk_shows_in_health(served, folder):
    assert "filter" not in warnings_of(served)
    joblib.dump(tfidf_pipeline(["spam", "ham"] * 24), folder / "own.joblib")
    wait_for(lambda: "changed on disk" in warnings_of(served), 10)
    (folder / "own.skadv").touch()
    wait_for(lambda: "not the one that the guard was fitted on" in warnings_of(served), 60)
    wait_for(lambda: "changed on disk" not in warnings_of(served), 10)


def test_a_candidate_that_hangs_delays_nothing_and_ends_with_its_worker(folder):
    (folder / "hangs.py").write_text(
        (folder / "target.py")
        .read_text()
        .replace('any("HANG" in', 'os.nice(0) > FIRST and any("SLOW" in')
        + f"FIRST = {min(os.nice(0), 18)}\n"
    )
    options = "-d guard.skadv -m hangs.py:model --journal tried --candidate guard.skadv"
    with service(folder, options) as served:
        wait_for(lambda: not warnings_of(served))
        for text in ("SLOW", "next", "and next"):
            assert served.client().check(text)[1]["findings"][0]["strikes"] is None
            time.sleep(0.2)
        wait_for(lambda: served.metrics().get("candidate_skipped_total") == 2, 10)
        assert stat.S_IMODE((folder / "tried").stat().st_mode) == 0o700
        children = psutil.Process(served.process.pid).children(recursive=True)
    assert sorted(texts_in(folder / "tried")) == ["SLOW", "and next", "next"]
    wait_for(lambda: not any(one.is_running() and one.status() != "zombie" for one in children), 20)


@pytest.mark.parametrize("is_shared", [False, True])
def test_strikes_expire_and_are_shared_through_a_store(is_shared, tmp_path, monkeypatch):
    if is_shared and not REDIS:
        pytest.skip("needs redis-server")
    with redis_server(tmp_path) if is_shared else open(os.devnull) as address:
        first = ProbeMonitor(store=address if is_shared else None)
        second = ProbeMonitor(store=address) if is_shared else first
        assert first.count_strikes([7, "7", "b"], [1, 1, 0]).tolist() == [1, 2, 0]
        assert second.count_strikes([7] * 150, [1] * 150)[[0, -1]].tolist() == [3, 100]
        later = time.time() + 3601
        monkeypatch.setattr(time, "time", lambda: later)
        assert first.count_strikes([7, 7], [0, 1]).tolist() == [0, 1]
