"""The detector that is serving. A new one is loaded beside it, and takes over once it is warm."""

from __future__ import annotations

import asyncio
import gc
import hashlib
import logging
import os
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from tqdm.auto import tqdm

from skadvtext import exceptions
from skadvtext.detectors import detector_and_threshold
from skadvtext.io import change_in_target, for_a_stream
from skadvtext.models import is_targets_failure
from skadvtext.serve._settings import Settings
from skadvtext.serve._threads import in_thread

log = logging.getLogger("uvicorn.error")

# They have layers, disguises and slips, so that every table loads before the first request.
_WARM_UP = (
    "<p>h3llo w<b></b>orld, th4nk y0u s\N{CYRILLIC SMALL LETTER O} mcuh</p>",
    "tahnks for the lvoely gazetteer, see y*u at example(dot)de or in **b**ed",
)
_LAST_GOOD, _JOB, _SECONDS_BETWEEN_LOOKS = "last-good.skadv", "job", 0.5
# A call that hangs keeps its detector in memory, so only so many are left behind.
_MOST_HANGING = 4
_WARNED = set[tuple[type, str, int]]()
# Loading may take this many times as long as a request may, and at least so many seconds.
_TIMES_THE_TIMEOUT, _LEAST_TIME_TO_LOAD = 4, 30


class Loaded(NamedTuple):
    estimator: Any
    #: The detector itself, or that of a corrector.
    detector: Any
    #: The start of its file's SHA-256.
    digest: str
    #: The state of the target's files when it was loaded, and whether `fit` had another target.
    model_versions: list[Any]
    has_another_target: bool


def load_warm(settings: Settings, folder: Path, path: str | Path, is_kept: bool = True) -> Loaded:
    """Load a copy, which can't change meanwhile, and keep it for workers that start later."""
    content, versions = Path(path).read_bytes(), model_versions(settings)
    with tempfile.TemporaryDirectory(dir=folder) as own:
        (copy := Path(own, Path(settings.path).name)).write_bytes(content)
        try:
            estimator = for_a_stream(settings.load(str(copy)))
        except ValueError as error:
            error.args = (str(error).replace(str(copy), settings.path),)
            raise
        detector = detector_and_threshold(estimator)[0].set_params(n_jobs=None, verbose=False)
        _check_same_job(detector, folder / _JOB)
        estimator.examine([(text, text) if detector.fields_ else text for text in _WARM_UP])
        if is_kept:
            copy.replace(folder / _LAST_GOOD)
    digest = hashlib.sha256(content).hexdigest()[:12]
    return Loaded(estimator, detector, digest, versions, bool(change_in_target(detector)))


def model_versions(settings: Settings) -> list[Any]:
    paths = (
        one for path in settings.model_files for one in sorted(Path(path).glob("*")) or [Path(path)]
    )
    return [version_of(str(one)) for one in paths]


def _check_same_job(detector: Any, record: Path) -> None:
    """Callers rely on what the first detector blocked and took. Workers that start later do too."""
    protected = sorted(map(str, getattr(detector, "protected_", ())))
    job = f"protects {protected or 'no label'} on {'pairs' if detector.fields_ else 'single texts'}"
    if not record.exists():
        record.write_text(job, "utf-8", "backslashreplace")
    elif (first := record.read_text("utf-8")) != job:
        raise ValueError(
            f"It {job}, but the service {first}. Fit it with the same --protect, or restart."
        )


def cause_of(error: BaseException) -> str:
    """An error's own words may quote a message, so they are neither logged nor sent."""
    who = "The target" if is_targets_failure(error) else "The detector"
    return f"{who} failed with {type(error).__name__}."


class Current:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self.loaded: Loaded
        #: It is clear before the first load, and while the target hangs.
        self.is_ready = asyncio.Event()
        #: Why the file on disk is not the one that is serving, if it isn't.
        self.refusal: str | None = None
        #: Whether the target's files are no longer those that were loaded.
        self.has_stale_target = False
        self._seen: Any = None
        self._hanging: set[asyncio.Future[Any]] = set()

    @property
    def digest(self) -> str:
        return self.loaded.digest if hasattr(self, "loaded") else ""

    def give_up_on(self, call: asyncio.Future[Any], loaded: Loaded) -> None:
        """A call that hangs holds its model's lock, so the model is loaded anew."""
        self._leave(call)
        if loaded is self.loaded:
            log.error("The target hangs, and is being loaded again.")
            self.is_ready.clear()
            call.add_done_callback(lambda _: self.is_ready.set())

    async def watch(self) -> None:
        while True:
            if len(self._hanging) < _MOST_HANGING:
                await self._look()
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _look(self) -> None:
        if (version := version_of(self._settings.path)) != self._seen:
            error = await self._take(self._settings.path)
            # The file may be sound where the target failed, so that is tried again.
            is_final = error is None or not (
                is_targets_failure(error) or isinstance(error, TimeoutError)
            )
            refusal = error and f"{self._settings.path} was not taken up: {harmless(error)}"
            if refusal and refusal != self.refusal:
                log.error(refusal)
            self._seen, self.refusal = version if is_final else None, refusal or None
        if not self.is_ready.is_set():
            await self._take(self._folder / _LAST_GOOD)
        if self.is_ready.is_set():
            self.has_stale_target = model_versions(self._settings) != self.loaded.model_versions

    async def _take(self, path: str | Path) -> Exception | None:
        call = in_thread(load_warm, self._settings, self._folder, path)
        patience = max(_TIMES_THE_TIMEOUT * self._settings.timeout, _LEAST_TIME_TO_LOAD)
        # A first load may have a model to read from a slow disk.
        await asyncio.wait([call], timeout=patience if hasattr(self, "loaded") else None)
        if not call.done():
            self._leave(call)
            return TimeoutError("The target hangs.")
        try:
            self.loaded = call.result()
        except Exception as error:
            return error.with_traceback(None)
        self.is_ready.set()
        _spare_the_collector()
        log.info("Worker %d serves the detector %s.", os.getpid(), self.loaded.digest)
        return None

    def _leave(self, call: asyncio.Future[Any]) -> None:
        self._hanging.add(call)
        call.add_done_callback(self._hanging.discard)
        call.add_done_callback(
            asyncio.Future.exception
        )  # unread, it would be logged with its words


def _spare_the_collector() -> None:
    """It would otherwise stop every request now and then, to walk through the word lists."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def quiet_libraries() -> None:
    """Warnings go to the log. tqdm's usual lock would be reported as leaked at every shutdown."""
    tqdm.set_lock(threading.RLock())
    warnings.showwarning = _log_warning


def _log_warning(
    message: Warning | str, category: type, filename: str, lineno: int, *_: Any, **__: Any
) -> None:
    """A target's warning may quote a text, so only our own kinds are logged with their words."""
    if category.__module__ == exceptions.__name__:
        log.warning("%s", message)
    elif (place := (category, filename, lineno)) not in _WARNED:
        _WARNED.add(place)
        log.warning("A %s came from line %d of %s.", category.__name__, lineno, filename)


def harmless(error: Exception) -> str:
    return cause_of(error) if is_targets_failure(error) else f"{error!s:.300}"


def version_of(path: str) -> Any:
    try:
        status = os.stat(path)
    except OSError as error:
        return error.errno
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
