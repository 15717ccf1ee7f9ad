"""What a service is told, and its fixed limits."""

from __future__ import annotations

import ipaddress
import os
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from skadvtext.text import MAX_TEXT_LENGTH

#: Of one request. Mail servers pass messages of up to about 25 MB.
MOST_TEXTS, LARGEST_BODY = 1000, 32 * 2**20
#: Of all the requests that one worker holds.
MOST_BYTES_HELD = 4 * LARGEST_BODY
# The dearest text that we know is read about four times as fast, so others still get their turn.
_CHARACTERS_A_SECOND = 10_000
#: The variable that names the private folder which the workers share.
FOLDER = "SKADVTEXT_SERVICE"


@dataclass(frozen=True)
class Settings:
    path: str
    #: From a path to a detector with its target. Each worker calls it, so it must pickle.
    load: Callable[[str], Any]
    #: The target's files and folders, which may change under the service.
    model_files: Sequence[str] = ()
    monitor_file: str | None = None
    store: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    timeout: float = 30.0
    max_queue: int = 256
    journal: str | None = None
    journal_days: int = 14
    candidate: str | None = None
    #: From so many strikes, a sender's passed texts are held for review.
    strikes: int | None = None

    @property
    def longest_text(self) -> int:
        """How many characters of a text are read."""
        return min(int(self.timeout * _CHARACTERS_A_SECOND), MAX_TEXT_LENGTH)


def service_folder() -> Path:
    return Path(os.environ[FOLDER])


@cache
def shared_settings() -> Settings:
    """Return, in a worker, what the service was started with."""
    settings: Settings = pickle.loads((service_folder() / "settings").read_bytes())
    return settings


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
