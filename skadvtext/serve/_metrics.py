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
from skadvtext.serve._current import Current, Loaded, log

# Of each worker: how many passed texts are recent, and after how many it looks for drift.
_RECENT, _BETWEEN_LOOKS = 5000, 200
_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


#: Each counter's meaning, and its labels besides the guard.
_COUNTERS = {
    "texts": ("Texts checked, by action.", "action"),
    "flags": ("Texts flagged, by reason.", "reason"),
    "queries": ("Texts that the target was asked about.",),
    "batches": ("Batches examined.",),
    "requests": ("Requests to check, by status.", "status"),
    "probing": ("Texts that the monitor marked.",),
    "held": ("Passed texts that were held for their sender's strikes.",),
    "unmonitored": ("Texts for which its store was down.",),
    "unjournalled": ("Texts that the journal left out.",),
    "candidate_texts": ("Texts by both actions.", "candidate", "action", "candidate_action"),
    "candidate_skipped": ("Texts that got no verdict from the candidate.",),
}


class Metrics:
    def __init__(self, folder: Path, current: Current) -> None:
        self._folder, self._current = folder, current
        own: dict[str, Any] = {"namespace": "skadvtext", "registry": None}
        self._counters = {
            name: Counter(name, meaning, ["guard", *labels], **own)
            for name, (meaning, *labels) in _COUNTERS.items()
        }
        own["labelnames"] = ["guard"]
        live = {**own, "multiprocess_mode": "livesum"}
        self._seconds = Histogram("request_seconds", "Their latency.", buckets=_SECONDS, **own)
        self._n_recent = Gauge("recent_texts", "Recent texts that the target passed.", **live)
        self._n_flagged = Gauge("recent_flags", "Those of them that were flagged.", **live)
        self._recent, self._digest, self._since_look = deque[bool](maxlen=_RECENT), "", 0
        #: How this worker's share of flags differs from that at `fit`, if it does.
        self.drift: str | None = None

    def count(self, name: str, n: int = 1, *labels: Any, guard: str | None = None) -> None:
        self._counters[name].labels(guard or self._current.digest, *labels).inc(n)

    def count_request(self, status: Any, seconds: float) -> None:
        self.count("requests", 1, status)
        self._seconds.labels(self._current.digest).observe(seconds)

    def count_candidate(self, entries: list[dict[str, Any]]) -> None:
        names = "guard", "candidate", "guard_action", "candidate_action"
        for (guard, *labels), n in Tally(tuple(map(one.get, names)) for one in entries).items():
            name, own = ("candidate_texts", labels) if labels[0] else ("candidate_skipped", [])
            self.count(name, n, *own, guard=guard)

    def start_at_zero(self, guard: str) -> None:
        """A rate needs its counter's first value."""
        for name in (name for name, (_, *labels) in _COUNTERS.items() if not labels):
            self.count(name, 0, guard=guard)
        for action in ("block", "review", "pass"):
            self.count("texts", 0, action, guard=guard)

    def count_batch(self, loaded: Loaded, findings: list[Finding], n_queries: int) -> None:
        if (guard := loaded.digest) != self._digest:
            self.start_at_zero(guard)
            self._recent.clear()
            if self._digest:
                self._set_recent()
            self._digest, self.drift = guard, None
        self.count("batches", guard=guard)
        self.count("queries", n_queries, guard=guard)
        for finding in (one for one in findings if one.flagged):
            self.count("flags", 1, finding.reason or "unknown", guard=guard)
        protected = getattr(loaded.detector, "protected_", ())
        flags = [one.flagged for one in findings if one.label not in protected]
        self._recent.extend(flags)
        n_flagged = self._set_recent()
        self._since_look += len(flags)
        if self._since_look >= _BETWEEN_LOOKS:
            drift = change_in_traffic(loaded.estimator, n_flagged, len(self._recent))
            if drift and not self.drift:
                log.warning(drift)
            self._since_look, self.drift = 0, drift

    def _set_recent(self) -> int:
        self._n_recent.labels(self._digest).set(len(self._recent))
        self._n_flagged.labels(self._digest).set(n_flagged := self._recent.count(True))
        return n_flagged

    def page(self) -> bytes:
        for file in self._folder.glob("gauge_live*.db"):
            if not psutil.pid_exists(pid := int(file.stem.rpartition("_")[2])):
                with suppress(FileNotFoundError):
                    mark_process_dead(pid, os.fspath(self._folder))
        registry = CollectorRegistry()
        sums = MultiProcessCollector(None, os.fspath(self._folder))
        registry.register(_WithShares(sums, self._current.loaded) if self._current.digest else sums)
        return generate_latest(registry)


class _WithShares:
    """The workers' sums, and the shares that can only be worked out from those."""

    def __init__(self, sums: MultiProcessCollector, loaded: Loaded) -> None:
        self._sums, self._estimator, self._guard = sums, loaded.estimator, loaded.digest

    def collect(self) -> Iterator[Any]:
        yield from (families := list(self._sums.collect()))
        samples = (one for family in families for one in family.samples)
        values = {one.name: int(one.value) for one in samples if one.labels["guard"] == self._guard}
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
            family = GaugeMetricFamily(f"skadvtext_{name}", meaning, labels=["guard"])
            family.add_metric([self._guard], value)
            yield family


def _share(n: int, total: int) -> float:
    return n / total if total else float("nan")
