"""The HTTP service behind ``skadvtext serve``.

A request passes the limits of `_gate`, and a route of `_app` hands its texts to `_worker`. There,
`_batches` asks whichever detector `_current` holds, and `_watch` the monitor. After the reply they
go to `_candidate` and `_journal`. Each worker process has all of these.
"""

from skadvtext.serve._run import run
from skadvtext.serve._settings import Settings
