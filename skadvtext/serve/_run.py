"""Check all that can be wrong in one process, so that it is said once, then start the workers."""

from __future__ import annotations

import os
import pickle
import socket
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

from joblib import cpu_count

from skadvtext.io import load_monitor, read_archive
from skadvtext.monitor import Store
from skadvtext.serve._settings import FOLDER, Settings, is_loopback

_SHORTEST_TOKEN = 16
# In seconds. A worker that loads a model may not answer its supervisor for a while.
_SILENCE_OF_A_DEAD_WORKER = 120


def run(settings: Settings, host: str, port: int, workers: int) -> None:
    _check(settings, host, port)
    if workers > 1 and settings.strikes and not settings.store:
        raise ValueError("With several workers, --strikes needs a --store in which all count.")
    if workers > 1 and settings.monitor_file and not settings.store:
        warnings.warn(
            "With no --store, a sender's tries are split among the workers.", stacklevel=2
        )
    import uvicorn

    with tempfile.TemporaryDirectory(prefix="skadvtext-") as folder:
        # Prometheus's client reads this when it is imported, and adds the workers' files up.
        os.environ[FOLDER] = os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        # torch would start a thread for each of the host's cores, whatever a container's quota.
        os.environ.setdefault("OMP_NUM_THREADS", str(max(cpu_count() // workers, 1)))
        if workers == 1:
            _try_loading(settings, Path(folder))
        else:  # the supervisor would otherwise keep a network, and a GPU, that it never uses
            with ProcessPoolExecutor(1, get_context("spawn")) as apart:
                apart.submit(_try_loading, settings, Path(folder)).result()
        Path(folder, "settings").write_bytes(pickle.dumps(settings))
        uvicorn.run(
            "skadvtext.serve._app:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            access_log=False,
            http="skadvtext.serve._protocol:ImpatientProtocol",
            ws="none",
            timeout_graceful_shutdown=int(settings.timeout) + 1,
            timeout_worker_healthcheck=_SILENCE_OF_A_DEAD_WORKER,
        )


def _try_loading(settings: Settings, folder: Path) -> None:
    from skadvtext.serve._candidate import load_candidate
    from skadvtext.serve._current import load_warm
    from skadvtext.serve._journal import make_folder

    load_warm(settings, folder, settings.path)
    if settings.candidate:
        load_candidate(settings, folder)
    if settings.journal:
        make_folder(settings.journal)


def _check(settings: Settings, host: str, port: int) -> None:
    if not all(map(find_spec, ("fastapi", "prometheus_client", "psutil", "redis", "uvicorn"))):
        raise ImportError("The service needs the extra 'serve': pip install '.[serve]'.")
    if settings.token is not None and len(settings.token) < _SHORTEST_TOKEN:
        raise ValueError(f"The token must have {_SHORTEST_TOKEN} characters or more.")
    if settings.token is None and not is_loopback(host):
        raise ValueError(
            f"--host {host} can be reached from other machines, so it needs a token. Set "
            "SKADVTEXT_TOKEN, or give --token-file."
        )
    if settings.store is not None:
        Store(settings.store)
    read_archive(settings.path)
    if settings.monitor_file:
        load_monitor(settings.monitor_file)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise ValueError(f"Can't listen on {host}, port {port}: {error.strerror}.") from error
