"""Watch a stream of texts for the near-copies that a search leaves."""

from skadvtext.monitor._copies import CopyFinder
from skadvtext.monitor._probe_monitor import ProbeMonitor

__all__ = ["ProbeMonitor"]
