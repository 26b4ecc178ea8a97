"""Finds a service that cannot work, as on a lost GPU or volume, while its process answers pings.

A worker may hang. Slow work stops when its call ends, so only work that outlives its call counts.
Or work may fail. The input may be to blame, so an error only makes the service test itself.
"""

import threading
import time
from concurrent.futures import Future
from typing import Any

STUCK_SECONDS = 30.0

_abandoned: dict[Future[Any], float] = {}

error_seen = threading.Event()  # since the last self-test


def abandon(job: Future[Any]) -> None:
    """A call has ended, and this job should soon end too."""
    if job.running():
        _abandoned.setdefault(job, time.monotonic())
        job.add_done_callback(lambda _: _abandoned.pop(job, None))


def is_stuck() -> bool:
    return any(time.monotonic() - since > STUCK_SECONDS for since in _abandoned.copy().values())
