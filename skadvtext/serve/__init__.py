"""The HTTP service behind ``skadvtext serve``.

A request passes the limits of `_gate`, and a route of `_app` hands its texts to `_batches`. That
asks whichever detector `_current` holds. Each worker process has all of these.
"""

from skadvtext.serve._run import run
from skadvtext.serve._settings import Settings
