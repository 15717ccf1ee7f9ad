"""Watch a stream of texts for the near-copies that a search leaves."""

from skadvtext.monitor._copies import CopyFinder
from skadvtext.monitor._probe_monitor import ProbeMonitor
from skadvtext.monitor._store import Store

__all__ = ["ProbeMonitor"]
