import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from string import ascii_lowercase

import pandas as pd
import pytest

from skadvtext import ProbeMonitor, load, save
from skadvtext.io._saved.archive import read_archive, write_archive
from tests.toys import DATA, needs_data, spam_filter

_, HAM, _ = spam_filter()
WORDS = ["prize", "pr1ze", "gift", "award", "bonus", "reward"]
TRIES = [f"call this number before noon to claim your free {word}" for word in WORDS]
NOTICED = [False] * 3 + [True] * 3


def test_a_search_is_noticed_among_other_texts_however_the_stream_is_cut():
    stream = [text for at, one in enumerate(TRIES) for text in (one, *HAM[10 * at : 10 * at + 10])]
    whole, monitor = ProbeMonitor().observe(stream).tolist(), ProbeMonitor()
    assert (whole[::11], sum(whole)) == (NOTICED, 3)
    assert [monitor.observe([text])[0] for text in stream] == whole


def test_exact_repeats_do_not_count():
    assert not ProbeMonitor().observe(TRIES[:3] * 5).any()


def test_only_a_senders_own_texts_count():
    assert not ProbeMonitor().observe(TRIES, senders=range(6)).any()
    assert ProbeMonitor().observe(TRIES, senders=["a"] * 6).tolist() == NOTICED
    with pytest.raises(ValueError, match="senders"):
        ProbeMonitor().observe(TRIES, senders=["a"])


def test_it_forgets_beyond_its_window_and_never_grows():
    monitor = ProbeMonitor(window=20)
    monitor.observe(TRIES[:3])
    size = len(pickle.dumps(monitor))
    monitor.observe(HAM)
    assert not monitor.observe(TRIES[3:]).any()
    assert len(pickle.dumps(monitor)) == size


def test_a_pickle_goes_on_and_holds_no_text():
    monitor = ProbeMonitor(window=100)
    monitor.observe(TRIES[:3])
    assert b"claim" not in pickle.dumps(monitor)
    assert pickle.loads(pickle.dumps(monitor)).observe(TRIES[3:]).all()


def test_threads_may_share_it():
    monitor = ProbeMonitor(window=1000)
    with ThreadPoolExecutor(8) as threads:
        found = threads.map(lambda who: monitor.observe(TRIES, [who] * 6).tolist(), range(40))
    assert list(found) == [NOTICED] * 40


def mixed_with_words(text, times, rng):
    words = text.split()
    for _ in range(times * len(words)):
        words.insert(rng.randint(0, len(words)), "".join(rng.choices(ascii_lowercase, k=6)))
    return " ".join(words)


@pytest.mark.parametrize("times", [1, 3])
def test_added_words_do_not_hide_a_search(times):
    rng = random.Random(0)
    tries = [mixed_with_words(text, times, rng) for text in TRIES]
    assert ProbeMonitor().observe(tries).tolist() == NOTICED
    assert not ProbeMonitor().observe([mixed_with_words(one, times, rng) for one in HAM]).any()


def test_texts_are_compared_after_the_fold():
    shifts = (0, 0xFF41 - 97, 0x24D0 - 97, 0x1D41A - 97)
    fonts = [TRIES[0].translate({n: n + shift for n in range(97, 123)}) for shift in shifts]
    assert ProbeMonitor().observe(fonts).tolist() == NOTICED[:4]


@pytest.mark.parametrize(
    "template",
    [
        "Great video, loved part {} of the series, thanks!",
        "Your code is {}",
        "您的订单{}已发货请注意查收",
    ],
)
def test_wording_that_fit_saw_is_routine(template):
    earlier, later = ([template.format(n) for n in range(at, at + 30)] for at in (5000, 7000))
    assert ProbeMonitor().observe(later, ["a"] * 30).mean() > 0.5
    monitor = ProbeMonitor().fit([*HAM, *earlier])
    assert not monitor.observe(later, ["a"] * 30).any()
    assert monitor.observe([f"{later[0]} {text}" for text in TRIES]).tolist() == NOTICED


def test_fit_leaves_the_window_alone():
    monitor = ProbeMonitor().fit(TRIES[:1])
    assert monitor.observe(TRIES[1:4]).tolist() == [False] * 3
    assert monitor.fit([]).observe(TRIES[4:]).all()


def test_a_saved_monitor_remembers_its_window_and_what_is_routine(tmp_path):
    notices = [f"Your order {n} has been sent, and is on its way." for n in range(40)]
    monitor, rng = ProbeMonitor(language=["en", "ru"]).fit(notices[:20]), random.Random(0)
    monitor.observe(TRIES[:3])
    save(monitor, tmp_path / "monitor.skadv")
    assert (tmp_path / "monitor.skadv").stat().st_size < 1_000_000
    loaded = load(tmp_path / "monitor.skadv")
    assert repr(loaded) == repr(monitor)
    assert loaded.observe([mixed_with_words(text, 1, rng) for text in TRIES[3:]]).all()
    assert not loaded.observe(notices[20:]).any()


@pytest.mark.parametrize("window", [51, 10**9])
def test_a_file_whose_arrays_are_not_of_its_window_is_refused(tmp_path, window):
    save(ProbeMonitor(window=50), path := tmp_path / "monitor.skadv")
    content, arrays = read_archive(path)
    content["monitor"]["parameters"]["window"] = window
    write_archive(path, content, arrays)
    with pytest.raises(ValueError, match="damaged"):
        load(path)


def test_what_was_set_on_it_later_is_kept(tmp_path):
    monitor = ProbeMonitor(window=100)
    monitor.observe(TRIES[:4])
    monitor.min_copies, monitor.note = 5, "mine"
    save(monitor, tmp_path / "monitor.skadv")
    unpickled = pickle.loads(pickle.dumps(monitor))
    assert unpickled.note == "mine"
    for restored in (unpickled, load(tmp_path / "monitor.skadv")):
        assert restored.observe(TRIES[4:]).tolist() == [False, True]


def stories(n, rng):
    """Those of one event share some of its names, among words of their own."""
    words = ["".join(rng.choices(ascii_lowercase, k=7)) for _ in range(20_000)]
    events = [words[at : at + 8] for at in range(0, 8 * n // 10, 8)]
    named = ([one for one in events[at // 10] if rng.random() < 0.6] for at in range(n))
    return [" ".join(names + rng.choices(words, k=20)) for names in named]


@pytest.mark.parametrize("fpr", [0.01, 0.05])
def test_fit_sets_the_share_of_like_traffic_that_is_marked(fpr, tmp_path):
    earlier, later = stories(2000, random.Random(0)), stories(2000, random.Random(1))
    save(ProbeMonitor(fpr=fpr, window=5000).fit(earlier), tmp_path / "monitor.skadv")
    monitor = load(tmp_path / "monitor.skadv")
    assert fpr / 2 < monitor.observe(later).mean() < 1.5 * fpr
    assert monitor.observe(TRIES).tolist() == NOTICED


@needs_data
def test_news_is_seldom_marked_with_no_fit():
    news = pd.read_csv(DATA / "corpora/ag_news/train.tsv.gz", sep="\t", quoting=3).text[:4000]
    assert ProbeMonitor().observe(news).mean() <= 0.005
