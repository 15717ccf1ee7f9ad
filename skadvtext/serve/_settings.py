"""What a service is told, and its fixed limits."""

from __future__ import annotations

import ipaddress
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from skadvtext.monitor import ProbeMonitor

#: Of one request. Mail servers pass messages of up to about 25 MB.
MOST_TEXTS, LARGEST_BODY = 1000, 32 * 2**20
#: Of all the requests that one worker holds.
MOST_BYTES_HELD = 4 * LARGEST_BODY
#: The variable that names the private folder which the workers share.
FOLDER = "SKADVTEXT_SERVICE"


@dataclass(frozen=True)
class Settings:
    path: str
    #: From a path to a detector with its target. Each worker calls it, so it must pickle.
    load: Callable[[str], Any]
    load_monitor: Callable[[], ProbeMonitor] | None = None
    store: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    timeout: float = 30.0
    max_queue: int = 256


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
