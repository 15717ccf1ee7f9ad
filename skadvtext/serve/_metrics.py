"""Prometheus's metrics. Each worker writes its own files, and whichever is asked adds them up."""

from __future__ import annotations

import os
from collections import Counter as Tally
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead

from skadvtext.detectors import Finding
from skadvtext.guard import change_in_traffic, flags_at_fit
from skadvtext.serve._current import Loaded, log

# Of each worker: how many passed texts are recent, and after how many it looks for drift.
_RECENT, _BETWEEN_LOOKS = 5000, 200
_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        own: dict[str, Any] = {"namespace": "skadvtext", "registry": None}
        live = {**own, "multiprocess_mode": "livesum"}
        self._actions = Counter("texts", "Texts checked, by action.", ["action"], **own)
        self._reasons = Counter("flags", "Texts flagged, by reason.", ["reason"], **own)
        self._queries = Counter("queries", "Texts that the target was asked about.", **own)
        self._batches = Counter("batches", "Batches examined.", **own)
        self.probing = Counter("probing", "Texts that the monitor marked.", **own)
        self.unmonitored = Counter("unmonitored", "Texts for which its store was down.", **own)
        self.requests = Counter("requests", "Requests to check, by status.", ["status"], **own)
        self.seconds = Histogram("request_seconds", "Their latency.", buckets=_SECONDS, **own)
        self._n_recent = Gauge("recent_texts", "Recent texts that the target passed.", **live)
        self._n_flagged = Gauge("recent_flags", "Those of them that were flagged.", **live)
        for action in ("block", "review", "pass"):
            self._actions.labels(action)
        self._recent, self._digest, self._since_look = deque[bool](maxlen=_RECENT), "", 0
        #: How this worker's share of flags differs from that at `fit`, if it does.
        self.drift: str | None = None

    def count_actions(self, findings: list[Finding]) -> None:
        for action, n in Tally(one.action for one in findings).items():
            self._actions.labels(action).inc(n)

    def count_batch(self, loaded: Loaded, findings: list[Finding], n_queries: int) -> None:
        self._batches.inc()
        self._queries.inc(n_queries)
        for finding in (one for one in findings if one.flagged):
            self._reasons.labels(finding.reason or "unknown").inc()
        if loaded.digest != self._digest:
            self._recent.clear()
            self._digest, self.drift = loaded.digest, None
        protected = getattr(loaded.detector, "protected_", ())
        self._recent.extend(
            flags := [one.flagged for one in findings if one.label not in protected]
        )
        self._n_recent.set(len(self._recent))
        self._n_flagged.set(n_flagged := self._recent.count(True))
        self._since_look += len(flags)
        if self._since_look >= _BETWEEN_LOOKS:
            drift = change_in_traffic(loaded.estimator, n_flagged, len(self._recent))
            if drift and not self.drift:
                log.warning(drift)
            self._since_look, self.drift = 0, drift

    def page(self, estimator: Any) -> bytes:
        for file in self._folder.glob("gauge_live*.db"):
            if not psutil.pid_exists(pid := int(file.stem.rpartition("_")[2])):
                with suppress(FileNotFoundError):
                    mark_process_dead(pid, os.fspath(self._folder))
        registry = CollectorRegistry()
        registry.register(
            _WithShares(MultiProcessCollector(None, os.fspath(self._folder)), estimator)
        )
        return generate_latest(registry)


class _WithShares:
    """The workers' sums, and the shares that can only be worked out from those."""

    def __init__(self, sums: MultiProcessCollector, estimator: Any) -> None:
        self._sums, self._estimator = sums, estimator

    def collect(self) -> Iterator[Any]:
        yield from (families := list(self._sums.collect()))
        values = {one.name: int(one.value) for family in families for one in family.samples}
        n_flagged, n_texts = (
            values.get(f"skadvtext_recent_{one}", 0) for one in ("flags", "texts")
        )
        n_then, n_texts_then = flags_at_fit(self._estimator)
        has_changed = n_texts >= _BETWEEN_LOOKS and change_in_traffic(
            self._estimator, n_flagged, n_texts
        )
        for name, meaning, value in (
            (
                "flag_share",
                "The share of recent texts that were flagged.",
                _share(n_flagged, n_texts),
            ),
            ("flag_share_at_fit", "That share at fit.", _share(n_then, n_texts_then)),
            ("traffic_changed", "1 if the two are far apart.", float(bool(has_changed))),
        ):
            yield GaugeMetricFamily(f"skadvtext_{name}", meaning, value)


def _share(n: int, total: int) -> float:
    return n / total if total else float("nan")
