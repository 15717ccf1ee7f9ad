import os
import pickle
import uuid
from collections import Counter
from contextlib import contextmanager

import dask
import joblib
import numpy as np
import pytest
from distributed import Client, KilledWorker, LocalCluster, SchedulerPlugin

from skadvtext import CheckHardDetector, make_attack_set
from skadvtext.models import CallableModel
from skadvtext.models._asking.parallel import map_chunks
from tests.toys import TEXTS, lexicon_labels, lexicon_model


class CountsLoads:
    """Leaves a file each time that it is unpickled. It can kill the first worker that runs it."""

    def __init__(self, folder, fatal_text=None):
        self.folder, self.fatal_text, self.home = folder, fatal_text, os.getpid()

    def __setstate__(self, state):
        vars(self).update(state)
        (self.folder / f"load-{os.getpid()}-{uuid.uuid4().hex}").touch()

    def __call__(self, texts):
        fatal = self.fatal_text in texts and os.getpid() != self.home
        if fatal and not (self.folder / "died").exists():
            (self.folder / "died").touch()
            os._exit(1)
        return lexicon_labels(texts)


def serial_scores(attacks):
    return CheckHardDetector(lexicon_labels, lambda_adv=0.5).fit(TEXTS).adversarial_score(attacks.X)


def loading_workers(folder):
    return [path.name.split("-")[1] for path in folder.glob("load-*")]


@contextmanager
def dask_cluster(workers=1, threads=2, processes=True):
    options = {"dashboard_address": None, "threads_per_worker": threads, "processes": processes}
    with (
        # Dask's profiler can deadlock Python 3.11.
        dask.config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(n_workers=workers, **options) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        yield cluster


def spread(function):
    return map_chunks(function, range(8), n_jobs=2, verbose=False, description="")


def test_each_worker_loads_the_model_once(attacks, tmp_path):
    detector = CheckHardDetector(CountsLoads(tmp_path), lambda_adv=0.5, n_jobs=2).fit(TEXTS)
    np.testing.assert_array_equal(detector.adversarial_score(attacks.X), serial_scores(attacks))
    workers = loading_workers(tmp_path)
    assert 1 <= len(workers) == len(set(workers)) <= 2
    assert detector.model_.n_queries_ == 0


def test_workers_do_not_oversubscribe_the_cores():
    def threads(chunk):
        import torch

        return [(torch.get_num_threads(), int(os.environ["RAYON_NUM_THREADS"]))] * len(chunk)

    assert np.max(spread(threads)) <= max(1, joblib.cpu_count() // 2)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_attacks_do_not_depend_on_the_workers(backend):
    serial = make_attack_set(lexicon_model(), TEXTS, attack="deepwordbug")
    with joblib.parallel_config(backend=backend):
        parallel = make_attack_set(lexicon_model(), TEXTS, attack="deepwordbug", n_jobs=2)
    assert parallel.X.tolist() == serial.X.tolist()


def test_a_backend_that_cannot_stream_its_results_returns_them_all():
    with joblib.parallel_config(backend="multiprocessing"):
        assert spread(list) == list(range(8))


# A cluster's only worker is sure to take every copy of the model with it.
@pytest.mark.parametrize(("workers", "threads"), [(2, 1), (1, 2)])
def test_a_dask_cluster_finishes_although_a_worker_dies(attacks, tmp_path, workers, threads):
    model = CallableModel(CountsLoads(tmp_path, fatal_text=attacks.X[len(attacks) // 2]))
    detector = CheckHardDetector(model, lambda_adv=0.5, n_jobs=-1).fit(TEXTS)
    with dask_cluster(workers, threads):
        scores = detector.adversarial_score(attacks.X)
    assert (tmp_path / "died").exists()
    assert set(Counter(loading_workers(tmp_path)).values()) == {1}
    np.testing.assert_array_equal(scores, serial_scores(attacks))


def test_a_chunk_that_kills_every_dask_worker_ends_in_an_error():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        dask_cluster(),
        pytest.raises(KilledWorker),
    ):
        spread(lambda chunk: os._exit(1))


def test_an_error_on_a_dask_worker_reaches_the_caller():
    with dask_cluster(processes=False), pytest.raises(ZeroDivisionError):
        spread(lambda chunk: [1 / (item - 5) for item in chunk])


def test_dask_tasks_that_fill_every_thread_can_spread_their_own_chunks():
    with dask_cluster():
        results = joblib.Parallel(2, timeout=120)(joblib.delayed(spread)(list) for _ in range(4))
    assert results == [list(range(8))] * 4


class WeighsTasks(SchedulerPlugin):
    name = "scales"

    def __init__(self):
        self.sizes = {}

    def update_graph(self, scheduler, *, tasks, **_):
        self.sizes.update({key: len(pickle.dumps(scheduler.tasks[key].run_spec)) for key in tasks})


def test_a_dask_cluster_is_sent_a_large_model_once_and_without_a_warning(recwarn):
    weights = np.ones(12_000_000, np.uint8)
    scales = WeighsTasks()

    def weigh(chunk):
        return weights[chunk].tolist()

    with dask_cluster(processes=False) as cluster:
        cluster.scheduler.add_plugin(scales)
        assert spread(weigh) == [1] * 8
    assert len(scales.sizes) > 2
    assert weights.nbytes < sum(scales.sizes.values()) < 2 * weights.nbytes
    assert not any("large graph" in str(warning.message) for warning in recwarn)
