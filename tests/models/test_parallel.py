import os
import uuid

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster

from skadvtext import CheckHardDetector, make_attack_set
from skadvtext.models import CallableModel
from skadvtext.models._parallel import map_chunks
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


def test_each_worker_loads_the_model_once(attacks, tmp_path):
    detector = CheckHardDetector(CountsLoads(tmp_path), lambda_adv=0.5, n_jobs=2).fit(TEXTS)
    np.testing.assert_array_equal(detector.adversarial_score(attacks.X), serial_scores(attacks))
    workers = [path.name.split("-")[1] for path in tmp_path.iterdir()]
    assert 1 <= len(workers) == len(set(workers)) <= 2
    assert detector.model_.n_queries_ == 0


def test_workers_do_not_oversubscribe_the_cores():
    def threads(chunk):
        import torch

        return [(torch.get_num_threads(), int(os.environ["RAYON_NUM_THREADS"]))] * len(chunk)

    counts = map_chunks(threads, range(8), n_jobs=2, verbose=False, description="")
    assert np.max(counts) <= max(1, joblib.cpu_count() // 2)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_attacks_do_not_depend_on_the_workers(backend):
    serial = make_attack_set(lexicon_model(), TEXTS, attack="deepwordbug")
    with joblib.parallel_config(backend=backend):
        spread = make_attack_set(lexicon_model(), TEXTS, attack="deepwordbug", n_jobs=2)
    assert spread.X.tolist() == serial.X.tolist()


def test_a_dask_cluster_finishes_although_a_worker_dies(attacks, tmp_path):
    model = CallableModel(CountsLoads(tmp_path, fatal_text=attacks.X[len(attacks) // 2]))
    detector = CheckHardDetector(model, lambda_adv=0.5, n_jobs=-1).fit(TEXTS)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        scores = detector.adversarial_score(attacks.X)
    assert (tmp_path / "died").exists()
    np.testing.assert_array_equal(scores, serial_scores(attacks))
