import _thread
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest

from skadvtext import TamperDetector
from skadvtext.models import CallableModel
from tests.models.server import FAULTS, serving
from tests.toys import TEXTS, Spy, lexicon_labels, lexicon_logits, spam_filter

FILTER, HAM, SPAM = spam_filter()


def findings(function, **options):
    model = CallableModel(function, output="probabilities", classes=["ham", "spam"], **options)
    guard = TamperDetector(model, protect="spam").fit(HAM[:30])
    return guard.examine([text.replace("e", "3").replace("i", "1") for text in SPAM[:15]])


def test_a_slow_and_failing_server_gives_the_same_findings_and_answers_each_text_once():
    with serving(FILTER.predict_proba, fails_every=5) as server:
        found = findings(server.ask, batch_size=4, max_concurrency=8, retries=8)
    assert found == findings(FILTER.predict_proba)
    assert set(server.faults) == set(FAULTS)
    assert set(server.answered.values()) == {1}
    assert 1 < server.most_in_flight <= 8


@pytest.mark.parametrize("max_concurrency", [1, 4])
def test_replies_outlive_a_failure(max_concurrency):
    with serving(lexicon_labels, fails_every=4) as server:
        server.n_requests = 1  # so that the third request fails
        model = CallableModel(server.ask, batch_size=8, max_concurrency=max_concurrency)
        with pytest.raises((HTTPError, ConnectionError)):
            model.predict(TEXTS)
        assert model.n_queries_ == len(server.answered) >= 16
        server.fails_every = 0
        assert model.predict(TEXTS).tolist() == lexicon_labels(TEXTS).tolist()
    assert server.answered == dict.fromkeys(TEXTS, 1)


def test_threads_share_the_limit():
    together = threading.Barrier(2, timeout=30)

    def in_pairs(texts):
        together.wait()
        return lexicon_labels(texts)

    with serving(in_pairs) as server, ThreadPoolExecutor(4) as threads:
        slow = CallableModel(server.ask, max_concurrency=2)
        labels = list(threads.map(lambda text: slow.predict([text])[0], TEXTS[:4]))
    assert labels == lexicon_labels(TEXTS[:4]).tolist()
    assert server.most_in_flight <= 2


def test_a_malformed_reply_is_not_tried_again():
    with pytest.raises(ValueError, match="missing label"):
        CallableModel(spy := Spy(lambda texts: [None]), retries=3).predict(["a"])
    assert len(spy.batches) == 1


def test_a_lazy_reply_is_tried_again():
    faults = [ConnectionError(), ConnectionError()]

    def ask(text):
        if text == "b" and faults:
            raise faults.pop()
        return text.upper()

    model = CallableModel(lambda texts: map(ask, texts), retries=3)
    assert (model.predict(["a", "b"]).tolist(), faults) == (["A", "B"], [])


@pytest.fixture
def _ctrl_c_works():
    """A shell's background job starts with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_ctrl_c_works")
@pytest.mark.parametrize("error", [ConnectionError, KeyboardInterrupt])
def test_a_failure_or_ctrl_c_stops_at_once_and_keeps_the_replies(error):
    texts, hung, released = [str(n) for n in range(3000)], threading.Event(), threading.Event()

    def ask(batch):
        if batch == ["11"]:
            hung.wait(30)
            if error is ConnectionError:
                raise error
            _thread.interrupt_main()
        if int(batch[0]) >= 10:
            hung.set()
            released.wait(30)
            released.set()
        return [0]

    model = CallableModel(spy := Spy(ask), batch_size=1, max_concurrency=4)
    before = set(threading.enumerate())
    with pytest.raises(error):
        model.predict(texts)
    still_asking = set(threading.enumerate()) - before
    released.set()
    for thread in still_asking:
        thread.join()
    assert still_asking, "it waited for the calls that hung"
    assert len(spy.texts) <= 14
    model.predict(texts[:10])
    assert len(spy.texts) == len(set(spy.texts))


def test_it_pickles():
    model = CallableModel(lexicon_logits, output="logits", max_concurrency=3, retries=1)
    assert (
        pickle.loads(pickle.dumps(model)).predict(TEXTS).tolist() == lexicon_labels(TEXTS).tolist()
    )
